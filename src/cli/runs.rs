//! `assent run`.

use anyhow::Result;
use clap::Args;

use super::client::Client;
use super::exit::Exit;
use super::{Globals, follow, print};
use crate::domain::DateTime;
use crate::domain::environment::PRODUCTION;
use crate::domain::run::{NewRun, RunStatus};

#[derive(Args)]
pub struct Start {
    #[arg(default_value = PRODUCTION)]
    environment: String,
    /// Stands in for the clock, as in 2024-01-02T00:30:00Z
    #[arg(long, value_name = "TIME")]
    execution_time: Option<DateTime>,
}

impl Start {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        let new = NewRun { execution_time: self.execution_time };
        let run = client.post(&["environments", &self.environment, "runs"], &new).await?;
        let run = follow::run(&client, run).await?;
        globals.print(&run, print::run);
        Ok(if run.status == RunStatus::Succeeded { Exit::Passed } else { Exit::Failed })
    }
}
