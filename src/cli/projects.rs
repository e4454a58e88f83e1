//! `assent project`.

use anyhow::{Context as _, Result};
use clap::{Args, Subcommand};
use reqwest::Method;

use super::client::{self, Client};
use super::exit::Exit;
use super::{Globals, print};
use crate::domain::project::{NewProject, Project, ProjectSettings};

#[derive(Subcommand)]
pub enum Command {
    /// Create it, with a protected prod
    Create {
        #[command(flatten)]
        settings: Settings,
        /// The registered warehouse that it is in, for good [default: default]
        #[arg(long, value_name = "NAME")]
        warehouse: Option<String>,
    },
    /// Print its settings
    Show,
    /// Change its settings
    Set {
        #[command(flatten)]
        settings: Settings,
        /// Limit the scheduler to these models; with none, lift the limit
        #[arg(long, value_name = "SELECTOR", num_args = 0..)]
        scheduler_select: Option<Vec<String>>,
    },
}

#[derive(Args)]
pub struct Settings {
    /// Let a plan's submitter and authors approve it. Every release made under this records it
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    allow_self_approval: Option<bool>,
    /// Let the service start the runs of protected environments
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    scheduler: Option<bool>,
}

impl Command {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        let project: Project = match self {
            Self::Show => client.get(&[], &[]).await?,
            Self::Create { settings: Settings { allow_self_approval, scheduler }, warehouse } => {
                let new = NewProject {
                    name: client.project.clone(),
                    allow_self_approval,
                    scheduler,
                    warehouse,
                };
                client.change(Method::POST, &["projects"], &new).await?
            }
            Self::Set {
                settings: Settings { allow_self_approval, scheduler },
                scheduler_select,
            } => {
                let settings = ProjectSettings { allow_self_approval, scheduler, scheduler_select };
                client.change(Method::PATCH, &["projects", &client.project], &settings).await?
            }
        };
        globals.print(&project, |project| {
            let allowed = if project.allow_self_approval { "allowed" } else { "not allowed" };
            let runs = if project.scheduler { "the scheduler" } else { "the caller" };
            print::Text::of(format!(
                "Project `{}`, in the warehouse `{}`: self-approval is {allowed}, and {runs} starts runs.",
                project.name, project.warehouse
            ))
        });
        Ok(Exit::Passed)
    }
}

/// An admin's first use creates the project.
pub async fn ensure(client: &Client) -> Result<()> {
    match client.get::<Project>(&[], &[]).await {
        Err(error) if client::status(&error) == Some(404) => {
            let new = NewProject { name: client.project.clone(), ..NewProject::default() };
            let created: Result<Project> = client.change(Method::POST, &["projects"], &new).await;
            created.with_context(|| format!("{error}, and it cannot be created"))?;
            print::note(&format!("Created the project `{}`.", client.project));
            Ok(())
        }
        found => found.map(drop),
    }
}
