//! `assent endpoint` and `attach`.

use anyhow::Result;
use clap::{Args, Subcommand};
use reqwest::Method;

use super::client::Client;
use super::exit::Exit;
use super::{Globals, plans, print, projects};
use crate::domain::endpoint::Endpoint;
use crate::domain::eval::NewEval;
use crate::domain::page::Page;
use crate::domain::plan::PlanReport;

#[derive(Subcommand)]
pub enum Command {
    /// List the agents that evals may ask
    List,
    /// Register one, in place of any of that name
    Add {
        name: String,
        #[arg(value_name = "URL")]
        address: String,
        /// The warehouse role that it reads as
        #[arg(long)]
        role: Option<String>,
        /// How long to wait for each answer [default: 30]
        #[arg(long)]
        timeout_seconds: Option<u16>,
        /// Sent to it as a bearer token
        #[arg(long, env = "ASSENT_AGENT_TOKEN", hide_env_values = true)]
        agent_token: Option<String>,
    },
    /// Remove one
    Remove { name: String },
}

impl Command {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        match self {
            Self::List => {
                let page: Page<Endpoint> = client.get(&["endpoints"], &[("limit", "200")]).await?;
                globals.print(&page, |page| print::endpoints(&page.items));
            }
            Self::Add { name, address, role, timeout_seconds, agent_token } => {
                projects::ensure(&client).await?;
                let new =
                    Endpoint { name, url: address, role, timeout_seconds, token: agent_token };
                let endpoint: Endpoint = client.post(&["endpoints"], &new).await?;
                globals
                    .print(&endpoint, |it| print::Text::of(format!("Registered `{}`.", it.name)));
            }
            Self::Remove { name } => {
                let endpoint: Endpoint = client
                    .change(Method::DELETE, &["projects", &client.project, "endpoints", &name], &())
                    .await?;
                globals.print(&endpoint, |it| print::Text::of(format!("Removed `{}`.", it.name)));
            }
        }
        Ok(Exit::Passed)
    }
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("result").required(true))]
pub struct Attach {
    /// The plan's id, or its first characters
    #[arg(value_parser = plans::id_prefix)]
    plan: String,
    /// The eval's name
    name: String,
    #[arg(long, group = "result")]
    passed: bool,
    /// This blocks the plan
    #[arg(long, group = "result")]
    failed: bool,
    #[arg(long)]
    score: Option<f64>,
    #[arg(short = 'm', long)]
    summary: Option<String>,
    /// A link to its details
    #[arg(long)]
    link: Option<String>,
}

impl Attach {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        let id = plans::resolve(&client, &self.plan).await?;
        let new = NewEval {
            name: self.name,
            passed: self.passed,
            score: self.score,
            summary: self.summary,
            url: self.link,
        };
        let report: PlanReport = client.post(&["plans", &id, "evals"], &new).await?;
        globals.print(&report, print::outcome);
        Ok(report.plan.status.into())
    }
}
