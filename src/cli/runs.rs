//! `assent run`, `runs`, `cancel` and `loaded`.

use anyhow::{Context as _, Result};
use clap::Args;

use super::client::Client;
use super::exit::Exit;
use super::{Globals, follow, print};
use crate::compiler::Name;
use crate::compiler::schedule::Moment;
use crate::domain::DateTime;
use crate::domain::environment::PRODUCTION;
use crate::domain::page::Page;
use crate::domain::run::{NewRun, Run, RunStatus};
use crate::domain::source::Loaded;

#[derive(Args)]
pub struct Start {
    #[arg(default_value = PRODUCTION)]
    environment: String,
    /// Only these models. `+shop.orders` takes its parents too
    #[arg(short, long, value_name = "SELECTOR")]
    select: Vec<String>,
    /// Stands in for the clock, as in 2024-01-02T00:30:00Z
    #[arg(long, value_name = "TIME")]
    execution_time: Option<DateTime>,
}

impl Start {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        let new = NewRun { execution_time: self.execution_time, select: self.select };
        let run = client.post(&["environments", &self.environment, "runs"], &new).await?;
        let run = follow::run(&client, run).await?;
        globals.print(&run, print::run);
        Ok(if run.status == RunStatus::Succeeded { Exit::Passed } else { Exit::Failed })
    }
}

#[derive(Args)]
pub struct List {
    /// Print the run whose id starts with this
    run: Option<String>,
}

impl List {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        match &self.run {
            Some(prefix) => globals.print(&find(&client, prefix).await?, print::run),
            None => globals
                .print(&client.get(&["runs"], &[("limit", "20")]).await?, |page: &Page<Run>| {
                    print::runs(&page.items)
                }),
        }
        Ok(Exit::Passed)
    }
}

#[derive(Args)]
pub struct Cancel {
    /// The run's id, or its first characters
    #[arg(value_parser = super::plans::id_prefix)]
    run: String,
}

impl Cancel {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        let id = find(&client, &self.run).await?.id.to_string();
        let run = client.post(&["runs", &id, "cancel"], &serde_json::json!({})).await?;
        globals.print(&follow::run(&client, run).await?, print::run);
        Ok(Exit::Passed)
    }
}

async fn find(client: &Client, prefix: &str) -> Result<Run> {
    let found = client.find("runs", |run: &Run| run.id.to_string().starts_with(prefix)).await?;
    found.with_context(|| format!("`{}` has no run {prefix}", client.project))
}

#[derive(Args)]
pub struct MarkLoaded {
    source: Name,
    /// It has every row up to this time. A date includes that day
    through: Moment,
}

impl MarkLoaded {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let (source, through) = (self.source.to_string(), self.through.as_end(chrono::Utc::now()));
        let loaded: Loaded = Client::new(globals)?
            .post(&["sources", &source, "loaded"], &Loaded { through })
            .await?;
        globals.print(&loaded, |loaded| {
            print::Text::of(format!("`{source}` is loaded up to {}.", loaded.through))
        });
        Ok(Exit::Passed)
    }
}
