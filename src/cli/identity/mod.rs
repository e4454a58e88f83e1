//! `assent whoami`, `sign-in`, `binding`, `tokens` and `token`.

mod bindings;
mod print;
mod tokens;

use anyhow::Result;
use clap::{Args, Subcommand};
use reqwest::Method;
use serde::de::DeserializeOwned;

use super::Globals;
use super::client::Client;
use super::exit::Exit;
use crate::domain::identity::session::SignInLink;
use crate::domain::page::Page;

#[derive(Subcommand)]
pub enum Command {
    /// Say who your token is, and which roles it has
    Whoami,
    /// Print a link that signs a browser in as you, once
    SignIn,
    /// List, add or remove the roles of an issuer's people and workflows
    #[command(subcommand)]
    Binding(bindings::Command),
    /// List, issue or revoke tokens on the service
    #[command(subcommand)]
    Tokens(tokens::Command),
    /// Sign a token with the shared secret
    Token(super::token::Issue),
}

impl Command {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        match self {
            Self::Whoami => {
                let profile = Client::new(globals)?.get_global(&["me"], &[]).await?;
                globals.print(&profile, print::profile);
                Ok(Exit::Passed)
            }
            Self::SignIn => {
                let client = Client::new(globals)?;
                let link: SignInLink = client.change(Method::POST, &["sign-in-links"], &()).await?;
                globals.print(&link, |link| super::print::Text::of(&link.url));
                Ok(Exit::Passed)
            }
            Self::Binding(command) => command.run(globals).await,
            Self::Tokens(command) => command.run(globals).await,
            Self::Token(issue) => issue.run(globals),
        }
    }
}

#[derive(Args)]
pub struct Scope {
    /// Of the whole service, not of this project
    #[arg(long)]
    global: bool,
}

impl Scope {
    /// `rest` as a path under `/v1`.
    fn path<'a>(&self, client: &'a Client, rest: &[&'a str]) -> Vec<&'a str> {
        if self.global { rest.to_vec() } else { [&["projects", &client.project], rest].concat() }
    }

    /// Every page as one: a list of who has access must leave nobody out.
    async fn list<T: DeserializeOwned>(&self, client: &Client, what: &str) -> Result<Page<T>> {
        let path = self.path(client, &[what]);
        let mut all: Page<T> = client.get_global(&path, &[]).await?;
        while let Some(cursor) = &all.next {
            let page: Page<T> = client.get_global(&path, &[("cursor", cursor)]).await?;
            all.items.extend(page.items);
            all.next = page.next;
        }
        Ok(all)
    }
}
