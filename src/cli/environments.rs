//! `assent env`, `drift`, `reconcile` and `janitor`.

use anyhow::Result;
use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::json;

use super::client::Client;
use super::exit::Exit;
use super::{Globals, print};
use crate::domain::DateTime;
use crate::domain::drift::{DriftReport, NewRestoration};
use crate::domain::environment::{Environment, EnvironmentReport, PRODUCTION};
use crate::domain::housekeeping::{NewSweep, Sweep};
use crate::domain::page::Page;
use crate::domain::reconciliation::Reconciliation;

#[derive(Subcommand)]
pub enum Command {
    /// List them, with the storage that each holds
    List,
    /// Create one. Planning an unknown name does that too
    Create(Settings),
    /// Protect or pin one
    Set(Settings),
    /// Stop releases to one. Plans, reviews and runs go on
    Freeze {
        name: String,
        /// Why
        #[arg(short = 'm', long)]
        reason: String,
        /// When it ends by itself, as in 2030-01-02T08:00:00Z
        #[arg(long, value_name = "TIME")]
        until: Option<DateTime>,
    },
    /// Lift a freeze
    Unfreeze { name: String },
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
        let one = async |method, path: &[&str], body| {
            client
                .alter::<Environment>(method, &[&["environments"], path].concat(), &[], &body)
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
                one(Method::PATCH, &[&name], json!({"protected": protected, "pinned": pinned}))
                    .await?,
                "changed",
            ),
            Self::Freeze { name, reason, until } => {
                let body = json!({"reason": reason, "until": until});
                (one(Method::POST, &[&name, "freeze"], body).await?, "frozen")
            }
            Self::Unfreeze { name } => {
                (one(Method::DELETE, &[&name, "freeze"], json!({})).await?, "no longer frozen")
            }
            Self::Delete { name } => {
                (one(Method::DELETE, &[&name], json!({})).await?, "being deleted")
            }
        };
        globals.print(&environment, |environment| {
            print::Text::of(format!("`{}` is {what}.", environment.name))
        });
        Ok(Exit::Passed)
    }
}

#[derive(Args)]
pub struct Drift {
    #[arg(default_value = PRODUCTION)]
    environment: String,
    /// Put them back as they were released
    #[arg(long)]
    restore: bool,
    /// Also revoke the grants that a model's own do not include
    #[arg(long, requires = "restore")]
    revoke: bool,
}

impl Drift {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let (client, new) = (Client::new(globals)?, NewRestoration { revoke: self.revoke });
        let report: DriftReport = match self.restore {
            true => client.post(&["environments", &self.environment, "restore"], &new).await?,
            false => client.get(&["environments", &self.environment, "drift"], &[]).await?,
        };
        globals.print(&report, print::drift);
        Ok(if report.drift.is_empty() { Exit::Passed } else { Exit::Blocked })
    }
}

#[derive(Args)]
pub struct Reconcile {
    /// Forget what they serve: prod's views stay for `adopt --from assent`, and any other's are dropped
    #[arg(long)]
    let_go: bool,
}

impl Reconcile {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        let report: Reconciliation = match self.let_go {
            true => client.post(&["reconciliation", "let-go"], &json!({})).await?,
            false => client.get(&["reconciliation"], &[]).await?,
        };
        globals.print(&report, print::reconciliation);
        Ok(if report.disagreements.is_empty() { Exit::Passed } else { Exit::Blocked })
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
