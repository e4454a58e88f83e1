//! Runs a project's Python in a subprocess. It holds no login: its queries and its rows go
//! through the session that would have run a SQL model's.

mod call;
mod process;
#[cfg(target_os = "linux")]
pub mod sandbox;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::Mutex;

pub use self::call::{Call, Caller, Link, link};
use self::process::Process;
use crate::compiler::python::{Answer, Conversation, Files, Interpreter};

/// For one question of the compiler's: importing a file, a macro's call, or a translation.
const PATIENCE: Duration = Duration::from_secs(60);
/// How long a Python waits for the next question before it is ended.
const IDLE: Duration = Duration::from_secs(20);

#[derive(Clone, Debug)]
pub struct Settings {
    pub interpreter: PathBuf,
    /// For one batch of a model, or one call of a signal.
    pub time_limit: Duration,
    /// All the environment that a project's code sees.
    pub variables: Vec<(String, String)>,
    /// `None` on a person's own machine, and where the interpreter confines itself.
    pub sandbox: Option<Limits>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    pub mebibytes: u64,
    pub network: bool,
}

/// What the sandbox is told to allow.
#[derive(Debug, Serialize, Deserialize)]
pub struct Confinement {
    limits: Limits,
    /// The interpreter and its packages.
    readable: Vec<PathBuf>,
    writable: PathBuf,
}

/// An interpreter that is known to work.
#[derive(Clone)]
pub struct Runtime(Arc<Installed>);

struct Installed {
    settings: Settings,
    libraries: Vec<PathBuf>,
    tasks: Handle,
}

impl Runtime {
    /// Asks the interpreter where it is installed. No project's code runs yet.
    pub async fn find(mut settings: Settings) -> Result<Self, String> {
        const SURVEY: &str = "import json, sys, sysconfig
paths = [sys.executable, sysconfig.get_config_var('LIBDIR'), *sys.path]
paths += [root + part for root in (sys.prefix, sys.base_prefix) for part in ('/lib', '/pyvenv.cfg')]
print(json.dumps([sys.version_info[:2], sys.executable, [path for path in paths if path]]))";
        let shown = settings.interpreter.display().to_string();
        let mut command = tokio::process::Command::new(&settings.interpreter);
        let output = command.args(["-I", "-c", SURVEY]).output().await;
        let output = output.map_err(|error| format!("cannot run {shown}: {error}"))?;
        let (version, executable, libraries): ((u32, u32), PathBuf, _) =
            serde_json::from_slice(&output.stdout)
                .map_err(|_| format!("{shown} is no Python 3"))?;
        if version < (3, 11) {
            return Err(format!(
                "{shown} is Python {}.{}; 3.11 or later is needed",
                version.0, version.1
            ));
        }
        // A launcher, such as pyenv's, could not start it from inside the sandbox.
        if settings.sandbox.is_some() {
            settings.interpreter = executable;
        } else if settings.interpreter.components().count() > 1 {
            settings.interpreter = std::path::absolute(&settings.interpreter).unwrap_or(executable);
        }
        Ok(Self(Arc::new(Installed { settings, libraries, tasks: Handle::current() })))
    }

    /// Starts one as a project's code would be, to find out early what is missing.
    pub async fn rehearse(&self) -> Result<(), String> {
        let mut process = Process::start(&self.0, &Files::new())?;
        process.send(&serde_json::json!({"ask": "nothing"})).await?;
        process.within(PATIENCE, async |process| process.receive::<Value>().await).await.map(drop)
    }

    pub fn interpreter(&self) -> Arc<dyn Interpreter> {
        Arc::new(self.clone())
    }
}

impl Interpreter for Runtime {
    fn open(&self, files: Files) -> Box<dyn Conversation> {
        Box::new(Standby { runtime: self.clone(), files, current: Arc::default() })
    }
}

/// A Python that is started for the first question, and ended when they stop coming.
struct Standby {
    runtime: Runtime,
    files: Files,
    current: Arc<Mutex<Option<Process>>>,
}

impl Conversation for Standby {
    fn ask(&self, question: &Value) -> Result<Answer, String> {
        let answer = async {
            let mut current = self.current.lock().await;
            let mut process = match current.take() {
                Some(process) => process,
                None => {
                    self.end_when_idle();
                    Process::start(&self.runtime.0, &self.files)?
                }
            };
            let exchange = async |process: &mut Process| {
                process.send(question).await?;
                process.receive().await
            };
            let answer = process.within(PATIENCE, exchange).await?;
            *current = Some(process);
            Ok(answer)
        };
        // The compiler is not async, and may be called from a task that is.
        tokio::task::block_in_place(|| self.runtime.0.tasks.block_on(answer))
    }
}

impl Standby {
    fn end_when_idle(&self) {
        let current = Arc::downgrade(&self.current);
        self.runtime.0.tasks.spawn(async move {
            loop {
                tokio::time::sleep(IDLE).await;
                let Some(current) = current.upgrade() else { return };
                let mut current = current.lock().await;
                if current.as_ref().is_none_or(|process| process.idle() >= IDLE) {
                    return *current = None;
                }
            }
        });
    }
}
