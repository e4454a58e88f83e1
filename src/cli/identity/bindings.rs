//! `assent binding`.

use anyhow::{Context as _, Result};
use clap::{ArgGroup, Args, Subcommand};
use reqwest::Method;
use uuid::Uuid;

use super::{Scope, print};
use crate::cli::Globals;
use crate::cli::client::Client;
use crate::cli::exit::Exit;
use crate::cli::token::role;
use crate::domain::access::Role;
use crate::domain::identity::binding::{Holder, NewBinding};
use crate::domain::identity::workflow::WorkflowRule;

#[derive(Subcommand)]
pub enum Command {
    /// List the bindings
    List(Scope),
    /// Give a role to an issuer's group, subject, address or workflow
    Add {
        #[arg(value_parser = role)]
        role: Role,
        /// The issuer's name in the operator's file
        #[arg(long)]
        issuer: String,
        #[command(flatten)]
        to: Box<Recipient>,
        #[command(flatten)]
        scope: Scope,
    },
    /// Remove one
    Remove {
        id: Uuid,
        #[command(flatten)]
        scope: Scope,
    },
}

#[derive(Args)]
#[command(group = ArgGroup::new("holder").required(true))]
pub struct Recipient {
    /// A group, as the issuer names it
    #[arg(long, group = "holder")]
    group: Option<String>,
    /// A subject, without the issuer's name before it
    #[arg(long, group = "holder")]
    subject: Option<String>,
    /// A verified address
    #[arg(long, group = "holder")]
    email: Option<String>,
    /// The workflows of the GitHub repository with this id
    #[arg(long, group = "holder", requires = "repository_owner_id", value_name = "ID")]
    repository_id: Option<String>,
    /// The id of that repository's owner
    #[arg(long, conflicts_with_all = PEOPLE, value_name = "ID")]
    repository_owner_id: Option<String>,
    /// Only runs on this ref, such as refs/heads/main
    #[arg(long = "ref", conflicts_with_all = PEOPLE, value_name = "REF")]
    git_ref: Option<String>,
    /// Only jobs in this GitHub environment
    #[arg(long, conflicts_with_all = PEOPLE)]
    environment: Option<String>,
    /// Only this workflow, as OWNER/REPOSITORY/PATH@REF
    #[arg(long, conflicts_with_all = PEOPLE)]
    workflow_ref: Option<String>,
}

const PEOPLE: [&str; 3] = ["group", "subject", "email"];

impl Command {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        match self {
            Self::List(scope) => {
                globals.print(&scope.list(&client, "bindings").await?, print::bindings);
            }
            Self::Add { role, issuer, to, scope } => {
                let holder = to.holder().context("say who gets the role")?;
                let (path, new) =
                    (scope.path(&client, &["bindings"]), NewBinding { issuer, holder, role });
                let added = client.change(Method::POST, &path, &new).await?;
                globals.print(&added, |binding| print::binding("Added", binding));
            }
            Self::Remove { id, scope } => {
                let id = id.to_string();
                let path = scope.path(&client, &["bindings", &id]);
                let removed = client.change(Method::DELETE, &path, &()).await?;
                globals.print(&removed, |binding| print::binding("Removed", binding));
            }
        }
        Ok(Exit::Passed)
    }
}

impl Recipient {
    fn holder(self) -> Option<Holder> {
        let workflow = || {
            Some(Holder::Workflow(WorkflowRule {
                repository_id: self.repository_id?,
                repository_owner_id: self.repository_owner_id?,
                r#ref: self.git_ref,
                environment: self.environment,
                workflow_ref: self.workflow_ref,
            }))
        };
        (self.group.map(Holder::Group))
            .or(self.subject.map(Holder::Subject))
            .or(self.email.map(Holder::Email))
            .or_else(workflow)
    }
}
