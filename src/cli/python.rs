//! The settings of Python, which is off unless one of them names an interpreter.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Error, Result, ensure};
use clap::{Args, value_parser};

use super::exit::Exit;
use crate::python::{Limits, Runtime, Settings};

const INTERPRETER: &str = "ASSENT_PYTHON";

#[derive(Args)]
pub struct Python {
    /// An interpreter with sqlglot and pandas. It turns on Python models and macros, and other dialects
    #[arg(long = "python", env = INTERPRETER, value_name = "FILE")]
    interpreter: Option<OsString>,
    /// The limit on one batch of a Python model
    #[arg(long, env = "ASSENT_PYTHON_SECONDS", default_value_t = 3600, value_parser = value_parser!(u64).range(1..=2_000_000))]
    python_seconds: u64,
    /// The limit on the memory of one Python process, and on its files together
    #[arg(long, env = "ASSENT_PYTHON_MEBIBYTES", default_value_t = 4096, value_parser = value_parser!(u64).range(256..=1 << 24))]
    python_mebibytes: u64,
    /// Let Python open network connections, in unreviewed code too
    #[arg(long, env = "ASSENT_PYTHON_NETWORK")]
    python_network: bool,
    /// Variables of this process that Python may read, in unreviewed code too
    #[arg(long, env = "ASSENT_PYTHON_VARIABLES", value_delimiter = ',', value_name = "NAMES")]
    python_variables: Vec<String>,
    /// Use no sandbox: the interpreter is a launcher that confines Python itself, as another user
    #[arg(long, env = "ASSENT_PYTHON_UNCONFINED")]
    python_unconfined: bool,
}

impl Python {
    /// For the service, which runs other people's code.
    pub async fn confined(&self) -> Result<Option<Runtime>> {
        const OTHERWISE: &str =
            "name a launcher that runs Python as another user, and set ASSENT_PYTHON_UNCONFINED";
        let Some(interpreter) = self.interpreter.as_ref().filter(|it| !it.is_empty()) else {
            return Ok(None);
        };
        ensure!(
            self.python_unconfined || cfg!(target_os = "linux"),
            "the sandbox needs Linux; {OTHERWISE}"
        );
        let variable = |name: &String| {
            ensure!(!name.starts_with("ASSENT_"), "ASSENT_PYTHON_VARIABLES cannot pass on {name}");
            Ok((
                name.clone(),
                std::env::var(name).with_context(|| format!("ASSENT_PYTHON_VARIABLES: {name}"))?,
            ))
        };
        let limits = Limits { mebibytes: self.python_mebibytes, network: self.python_network };
        let settings = Settings {
            interpreter: interpreter.into(),
            time_limit: Duration::from_secs(self.python_seconds),
            variables: self.python_variables.iter().map(variable).collect::<Result<_>>()?,
            sandbox: (!self.python_unconfined).then_some(limits),
        };
        let runtime = Runtime::find(settings).await.map_err(Error::msg).context(INTERPRETER)?;
        let rehearsed = runtime.rehearse().await.map_err(Error::msg);
        rehearsed.with_context(|| {
            format!("{INTERPRETER} does not start; where the sandbox is the cause, {OTHERWISE}")
        })?;
        Ok(Some(runtime))
    }
}

/// For commands that run a person's own code on their own machine.
pub fn own() -> Result<Option<Runtime>> {
    let Some(interpreter) = std::env::var_os(INTERPRETER).filter(|it| !it.is_empty()) else {
        return Ok(None);
    };
    let interpreter = PathBuf::from(interpreter);
    let settings =
        Settings { interpreter, time_limit: Duration::ZERO, variables: vec![], sandbox: None };
    let find = || tokio::runtime::Handle::current().block_on(Runtime::find(settings));
    tokio::task::block_in_place(find).map(Some).map_err(Error::msg).context(INTERPRETER)
}

#[derive(Args)]
pub struct Sandbox {
    confinement: String,
    program: OsString,
    arguments: Vec<OsString>,
}

impl Sandbox {
    pub fn run(self) -> Result<Exit> {
        #[cfg(target_os = "linux")]
        crate::python::sandbox::enter(&self.confinement, &self.program, &self.arguments)?;
        anyhow::bail!("the sandbox needs Linux")
    }
}
