//! `assent github`.

use anyhow::Result;
use clap::Subcommand;
use reqwest::Method;

use super::client::Client;
use super::exit::Exit;
use super::{Globals, print, projects};
use crate::domain::access::Grant;
use crate::domain::page::Page;
use crate::domain::pull::{Link, Mapping, NewLink, NewMapping};

#[derive(Subcommand)]
pub enum Command {
    /// Have the bot tend the project's pull requests in this repository
    Link {
        #[arg(value_name = "OWNER/NAME")]
        repository: String,
        /// The protected environment that they are planned for [default: prod]
        #[arg(long)]
        environment: Option<String>,
        /// Leave promoting and merging to people
        #[arg(long)]
        no_deploy: bool,
        /// Keep values from the data out of comments, as in a public repository
        #[arg(long)]
        no_values: bool,
    },
    /// Stop that
    Unlink,
    /// Say who a GitHub user is, so that their reviews count
    Map {
        login: String,
        /// Their subject, as in their tokens
        sub: String,
        #[arg(long)]
        email: Option<String>,
        /// A group that they are in, such as an owner of products
        #[arg(long)]
        group: Vec<String>,
        /// Such as shop:reviewer
        #[arg(long, required = true, value_parser = |text: &str| Grant::try_from(text.to_owned()))]
        role: Vec<Grant>,
    },
    /// Remove a user's mapping
    Unmap { login: String },
    /// List the users who are mapped
    Users,
}

impl Command {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        let (project, say) = (&client.project, print::Text::of);
        match self {
            Self::Link { repository, environment, no_deploy, no_values } => {
                projects::ensure(&client).await?;
                let (deploy, values) = (Some(!no_deploy), Some(!no_values));
                let link: Link = client
                    .post(&["github"], &NewLink { repository, environment, deploy, values })
                    .await?;
                globals
                    .print(&link, |it| say(format!("`{project}` is linked to {}.", it.repository)));
            }
            Self::Unlink => {
                let link: Link = client.alter(Method::DELETE, &["github"], &[], &()).await?;
                globals.print(&link, |it| {
                    say(format!("`{project}` is no longer linked to {}.", it.repository))
                });
            }
            Self::Map { login, sub, email, group, role } => {
                let new = NewMapping {
                    login,
                    sub,
                    email,
                    groups: group.into_iter().collect(),
                    roles: role,
                };
                let mapping: Mapping =
                    client.change(Method::POST, &["github", "users"], &new).await?;
                globals.print(&mapping, |it| say(format!("@{} is {}.", it.login, it.person.sub)));
            }
            Self::Unmap { login } => {
                let mapping: Mapping =
                    client.change(Method::DELETE, &["github", "users", &login], &()).await?;
                globals.print(&mapping, |it| say(format!("@{} is no longer mapped.", it.login)));
            }
            Self::Users => {
                let page: Page<Mapping> =
                    client.get_global(&["github", "users"], &[("limit", "500")]).await?;
                globals.print(&page, |page| print::mappings(&page.items));
            }
        }
        Ok(Exit::Passed)
    }
}
