//! `assent log`.

use anyhow::Result;
use clap::Args;

use super::client::Client;
use super::exit::Exit;
use super::{Globals, print};
use crate::compiler::schedule::Moment;
use crate::domain::log::Entry;
use crate::domain::page::Page;

#[derive(Args)]
pub struct Log {
    /// Only what this person did, by subject or email
    #[arg(long)]
    actor: Option<String>,
    /// Only this operation, such as review_plan
    #[arg(long)]
    action: Option<String>,
    /// Only what was done to this, such as the start of a plan's id
    #[arg(long)]
    subject: Option<String>,
    /// Only what was refused
    #[arg(long)]
    refused: bool,
    #[arg(long, value_name = "TIME")]
    since: Option<Moment>,
    /// A date includes that day
    #[arg(long, value_name = "TIME")]
    until: Option<Moment>,
    /// How many, newest first
    #[arg(long, default_value_t = 50)]
    limit: u32,
    /// Write all that match to standard output
    #[arg(long, value_parser = ["jsonl", "csv"], value_name = "FORMAT", conflicts_with = "limit")]
    export: Option<String>,
}

impl Log {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let (client, now) = (Client::new(globals)?, chrono::Utc::now());
        let query = [
            ("actor", self.actor),
            ("action", self.action),
            ("subject", self.subject),
            ("refused", self.refused.then(|| "true".into())),
            ("since", self.since.map(|since| since.as_start(now).to_rfc3339())),
            ("until", self.until.map(|until| until.as_end(now).to_rfc3339())),
            ("limit", Some(self.limit.to_string())),
            ("format", self.export.clone()),
        ];
        let query: Vec<_> =
            query.iter().filter_map(|(name, value)| Some((*name, value.as_deref()?))).collect();
        match self.export {
            Some(_) => client.download(&["log", "export"], &query, &mut std::io::stdout()).await?,
            None => globals.print(&client.get(&["log"], &query).await?, |page: &Page<Entry>| {
                print::log(&page.items)
            }),
        }
        Ok(Exit::Passed)
    }
}
