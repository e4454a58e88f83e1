//! The binary, as a child process.

use std::collections::BTreeMap;
use std::process::{Child, Command, ExitStatus, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use tempfile::NamedTempFile;

use super::eventually;

/// With none of the settings of whoever runs the tests, and no local service.
pub fn assent() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_assent"));
    command
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("ASSENT_HOME", "/dev/null");
    command.envs(std::env::var_os("ASSENT_PG_BIN").map(|folder| ("ASSENT_PG_BIN", folder)));
    command
}

pub struct Process {
    child: Child,
    log: NamedTempFile,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let child = command.stdout(Stdio::null()).stderr(log.reopen().unwrap()).spawn().unwrap();
        Self { child, log }
    }

    /// `assent serve`, and the URL at which it answers.
    pub fn serve(settings: &BTreeMap<String, String>) -> (Self, String) {
        let arguments = ["serve", "--listen", "127.0.0.1:0", "--log-format", "json"];
        let mut process = Self::spawn(assent().args(arguments).envs(settings));
        let address = eventually("the service to listen", || {
            process.assert_running();
            let log = process.log();
            let mut events =
                log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
            events.find_map(|event| event["address"].as_str().map(String::from))
        });
        (process, format!("http://{address}"))
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn assert_running(&mut self) {
        assert!(!self.has_ended(), "it ended:\n{}", self.log());
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
    }

    pub fn end(&mut self, signal: Signal) -> ExitStatus {
        self.signal(signal);
        self.child.wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.log()
                .lines()
                .filter(|line| !line.contains("INFO"))
                .for_each(|line| eprintln!("{line}"));
        }
        if let Ok(None) = self.child.try_wait() {
            self.signal(Signal::SIGCONT);
            self.end(Signal::SIGTERM);
        }
    }
}
