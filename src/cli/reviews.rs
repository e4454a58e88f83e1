//! `assent inbox`, `approve`, `reject`, `comment` and `retract`.

use anyhow::Result;
use clap::Args;

use super::client::Client;
use super::exit::Exit;
use super::{Globals, plans, print};
use crate::domain::inbox::InboxItem;
use crate::domain::page::Page;
use crate::domain::plan::Plan;
use crate::domain::review::{Decision, NewReview, ReviewReceipt};

#[derive(Args)]
pub struct Review {
    /// The plan's id, or its first characters
    #[arg(value_parser = plans::id_prefix)]
    plan: String,
    /// Why
    #[arg(short = 'm', long)]
    note: Option<String>,
    /// Accept a suspicious finding, by its id. It needs a note
    #[arg(long, value_name = "FINDING")]
    accept: Vec<String>,
    /// The digest of the packet that you read [default: the plan's]
    #[arg(long)]
    digest: Option<String>,
}

impl Review {
    pub async fn run(self, globals: &Globals, decision: Decision) -> Result<Exit> {
        let client = Client::new(globals)?;
        let id = plans::resolve(&client, &self.plan).await?;
        let digest = match self.digest {
            None => client.get::<Plan>(&["plans", &id], &[]).await?.digest.map(String::from),
            given => given,
        };
        let new = NewReview {
            decision,
            digest,
            note: self.note,
            accept: self.accept.into_iter().collect(),
        };
        let receipt: ReviewReceipt = client.post(&["plans", &id, "reviews"], &new).await?;
        globals.print(&receipt, print::receipt);
        Ok(Exit::Passed)
    }
}

pub async fn inbox(globals: &Globals) -> Result<Exit> {
    let page: Page<InboxItem> =
        Client::new(globals)?.get_global(&["inbox"], &[("limit", "500")]).await?;
    globals.print(&page, |page| print::inbox(&page.items));
    Ok(Exit::Passed)
}
