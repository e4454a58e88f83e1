//! `assent env` and `janitor`.

use anyhow::Result;
use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::json;

use super::client::Client;
use super::exit::Exit;
use super::{Globals, print};
use crate::domain::environment::{Environment, EnvironmentReport};
use crate::domain::housekeeping::{NewSweep, Sweep};
use crate::domain::page::Page;

#[derive(Subcommand)]
pub enum Command {
    /// List them, with the storage that each holds
    List,
    /// Create one. Planning an unknown name does that too
    Create(Settings),
    /// Protect or pin one
    Set(Settings),
    /// Drop an unprotected one's views. The janitor takes its tables
    Delete { name: String },
}

#[derive(Args)]
pub struct Settings {
    name: String,
    /// Its plans need review, and the scheduler runs it
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    protected: Option<bool>,
    /// It never expires
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    pinned: Option<bool>,
}

impl Command {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        let one = async |method, name: &str, body| {
            client
                .change::<Environment>(
                    method,
                    &["projects", &client.project, "environments", name],
                    &body,
                )
                .await
        };
        let (environment, what) = match self {
            Self::List => {
                let page: Page<EnvironmentReport> =
                    client.get(&["environments"], &[("limit", "500")]).await?;
                globals.print(&page, |page| print::environments(&page.items));
                return Ok(Exit::Passed);
            }
            Self::Create(Settings { name, protected, pinned }) => {
                let new = json!({"name": name, "protected": protected, "pinned": pinned});
                (client.post(&["environments"], &new).await?, "created")
            }
            Self::Set(Settings { name, protected, pinned }) => (
                one(Method::PATCH, &name, json!({"protected": protected, "pinned": pinned}))
                    .await?,
                "changed",
            ),
            Self::Delete { name } => {
                (one(Method::DELETE, &name, json!({})).await?, "being deleted")
            }
        };
        globals.print(&environment, |environment| {
            print::Text::of(format!("`{}` is {what}.", environment.name))
        });
        Ok(Exit::Passed)
    }
}

#[derive(Args)]
pub struct Janitor {
    /// Only say what would go
    #[arg(long)]
    dry_run: bool,
}

impl Janitor {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let sweep: Sweep =
            Client::new(globals)?.post(&["janitor"], &NewSweep { dry_run: self.dry_run }).await?;
        globals.print(&sweep, print::sweep);
        Ok(Exit::Passed)
    }
}
