//! One Python process, in a folder of its own, with a line of JSON for each message.

use std::os::unix::process::ExitStatusExt as _;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{fs, io};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt as _, AsyncReadExt as _, AsyncWriteExt as _, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use super::watch::Watch;
use super::{Confinement, Installed, Settings};
use crate::compiler::python::Files;

const MAX_MESSAGE_BYTES: u64 = 32 << 20;

macro_rules! package {
    ($($module:literal)*) => {
        &[$((concat!($module, ".py"), include_str!(concat!("assent_runtime/", $module, ".py")))),*]
    };
}

const PACKAGE: &[(&str, &str)] = package!(
    "__init__" "__main__" "arguments" "cells" "channel" "dates" "facts" "faults" "for_postgres"
    "for_trino" "frames" "header" "macros" "mend" "registry" "relations" "settings" "shim" "translate"
);
/// With a fixed hash seed, a macro that walks a set writes the same SQL each time.
const VARIABLES: [(&str, &str); 8] = [
    ("MALLOC_ARENA_MAX", "2"),
    ("OMP_NUM_THREADS", "1"),
    ("OPENBLAS_NUM_THREADS", "1"),
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("PYTHONHASHSEED", "0"),
    ("PYTHONNOUSERSITE", "1"),
    ("PYTHONUTF8", "1"),
    ("TZ", "UTC"),
];

/// Dropping it kills it, and removes its folder.
pub struct Process {
    watch: Option<Watch>,
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    last_heard: Option<Instant>,
    _folder: TempDir,
}

impl Process {
    pub fn start(installed: &Installed, files: &Files) -> Result<Self, String> {
        Self::spawn(installed, files).map_err(|error| format!("Python cannot be started: {error}"))
    }

    fn spawn(Installed { settings, libraries, .. }: &Installed, files: &Files) -> io::Result<Self> {
        let Settings { interpreter, variables, sandbox, .. } = settings;
        let folder = tempfile::Builder::new().prefix("assent-python-").tempdir()?;
        let root = folder.path().canonicalize()?;
        write(&root.join("assent_runtime"), PACKAGE.iter().copied())?;
        write(&root.join("project"), files.iter().map(|(path, text)| (&**path, &**text)))?;

        let mut command = match sandbox {
            Some(limits) => {
                let confinement = Confinement {
                    limits: *limits,
                    readable: libraries.clone(),
                    writable: root.clone(),
                };
                // This very binary, even if an upgrade has replaced its file.
                let mut command = Command::new("/proc/self/exe");
                command
                    .arg("sandbox")
                    .arg(json!(confinement).to_string())
                    .arg("--")
                    .arg(interpreter);
                command
            }
            None => Command::new(interpreter),
        };
        // Started from the project's folder, Python would let the project's files stand for its own.
        command.args(["-m", "assent_runtime"]).current_dir(&root);
        command.args(sandbox.filter(|limits| !limits.network).map(|_| "--offline"));
        command.env_clear().envs(VARIABLES).envs([("HOME", &root), ("TMPDIR", &root)]);
        command.envs(
            std::env::var_os("PATH").filter(|_| sandbox.is_none()).map(|path| ("PATH", path)),
        );
        command.envs(variables.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::piped()).kill_on_drop(true).spawn()?;
        let (input, output) =
            child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let watch =
            sandbox.zip(child.id()).map(|(limits, id)| Watch::start(id, root, limits.mebibytes));
        Ok(Self {
            watch,
            child,
            input,
            output: BufReader::new(output),
            last_heard: None,
            _folder: folder,
        })
    }

    pub async fn send(&mut self, message: &Value) -> Result<(), String> {
        match self.input.write_all(format!("{message}\n").as_bytes()).await {
            Ok(()) => Ok(()),
            Err(_) => Err(self.ending().await),
        }
    }

    pub async fn receive<T: DeserializeOwned>(&mut self) -> Result<T, String> {
        let mut line = vec![];
        let read = (&mut self.output).take(MAX_MESSAGE_BYTES).read_until(b'\n', &mut line).await;
        if line.len() as u64 == MAX_MESSAGE_BYTES {
            return Err(format!(
                "it gave more than {} MB in one row or one answer",
                MAX_MESSAGE_BYTES >> 20
            ));
        }
        if read.is_err() || !line.ends_with(b"\n") {
            return Err(self.ending().await);
        }
        self.last_heard = Some(Instant::now());
        // serde's own message would quote what it could not read.
        serde_json::from_slice(&line).map_err(|_| "its answer cannot be read".into())
    }

    pub async fn within<T>(
        &mut self,
        limit: Duration,
        work: impl AsyncFnOnce(&mut Self) -> Result<T, String>,
    ) -> Result<T, String> {
        let late = |_| format!("it took more than {} seconds", limit.as_secs());
        tokio::time::timeout(limit, work(self)).await.map_err(late)?
    }

    pub fn idle(&self) -> Duration {
        self.last_heard.map_or(Duration::ZERO, |heard| heard.elapsed())
    }

    /// Why it stopped answering.
    async fn ending(&mut self) -> String {
        if let Some(offence) = self.watch.take().and_then(Watch::stop) {
            return offence;
        }
        let status = tokio::time::timeout(Duration::from_secs(1), self.child.wait()).await;
        let how = match status.ok().and_then(Result::ok).map(|it| (it.code(), it.signal())) {
            Some((Some(code), _)) => format!("Python exited with the code {code}"),
            Some((_, Some(signal))) => format!("Python was ended by the signal {signal}"),
            _ => "Python stopped answering".into(),
        };
        // Only the sandbox and the interpreter write here: it is closed before a project's code runs.
        let mut printed = String::new();
        if let Some(errors) = self.child.stderr.take() {
            let mut errors = errors.take(1000);
            let _ =
                tokio::time::timeout(Duration::from_secs(1), errors.read_to_string(&mut printed))
                    .await;
        }
        match printed.trim() {
            "" => format!("{how}, perhaps for want of memory"),
            printed => format!("{how}: {printed}"),
        }
    }
}

fn write<'a>(folder: &Path, files: impl Iterator<Item = (&'a str, &'a str)>) -> io::Result<()> {
    fs::create_dir(folder)?;
    for (path, text) in files {
        let path = folder.join(path);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, text)?;
    }
    Ok(())
}
