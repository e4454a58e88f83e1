//! `assent releases` and `rollback`.

use anyhow::Result;
use clap::Args;

use super::client::Client;
use super::exit::Exit;
use super::{Globals, follow, print};
use crate::domain::document::Detail;
use crate::domain::page::Page;
use crate::domain::release::{NewRollback, Release, ReleaseNumber};

#[derive(Args)]
pub struct List {
    /// Print this release's record
    number: Option<ReleaseNumber>,
    /// Only this environment's
    #[arg(long)]
    environment: Option<String>,
    /// How many, newest first
    #[arg(long, default_value_t = 20)]
    limit: u32,
}

impl List {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        if let Some(number) = self.number {
            globals
                .print(&client.get(&["releases", &number.to_string()], &[]).await?, print::release);
            return Ok(Exit::Passed);
        }
        let limit = self.limit.to_string();
        let environment = self.environment.iter().map(|name| ("environment", name.as_str()));
        let query: Vec<_> = environment.chain([("limit", &*limit)]).collect();
        let page: Page<Release> = client.get(&["releases"], &query).await?;
        globals.print(&page, |page| print::releases(&page.items));
        Ok(Exit::Passed)
    }
}

#[derive(Args)]
pub struct Rollback {
    /// The release to undo. Unless it is its environment's latest, the plan is reviewed
    number: ReleaseNumber,
    /// Why
    #[arg(short = 'm', long)]
    reason: Option<String>,
}

impl Rollback {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        let new = NewRollback { reason: self.reason, execution_time: None };
        let report = client.post(&["releases", &self.number.to_string(), "rollback"], &new).await?;
        let report = follow::plan(&client, report).await?;
        globals.print(&report, |report| print::packet(report, Detail::Changes));
        Ok(report.plan.status.into())
    }
}
