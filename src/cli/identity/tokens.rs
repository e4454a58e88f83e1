//! `assent tokens`.

use anyhow::Result;
use clap::{Args, Subcommand};
use reqwest::Method;
use uuid::Uuid;

use super::{Scope, print};
use crate::cli::Globals;
use crate::cli::client::Client;
use crate::cli::exit::Exit;
use crate::cli::print::{Text, note};
use crate::cli::token::{grant, role};
use crate::domain::identity::issued::{
    IssuedToken, NewProjectToken, NewRevocation, NewToken, SignedToken,
};
use crate::domain::words;

#[derive(Subcommand)]
pub enum Command {
    /// List the tokens that admins issued
    List(Scope),
    /// Issue one for a pipeline of this project; or, with --global, for anyone
    Issue(Issue),
    /// Revoke one
    Revoke {
        id: Uuid,
        #[command(flatten)]
        scope: Scope,
    },
    /// Revoke every token that a subject has, or has issued, up to now
    RevokeSubject { sub: String },
}

#[derive(Args)]
pub struct Issue {
    /// The pipeline's name; with --global, the subject
    name: String,
    /// A role; with --global, as PROJECT:ROLE or *:ROLE
    #[arg(long, required = true)]
    role: Vec<String>,
    /// A group, which can be a product's owner
    #[arg(long, requires = "global")]
    group: Vec<String>,
    /// Their address, which can be a product's owner or a change's author
    #[arg(long, requires = "global")]
    email: Option<String>,
    /// How long it lasts [default: 24]
    #[arg(long)]
    hours: Option<u32>,
    #[command(flatten)]
    scope: Scope,
}

impl Command {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        match self {
            Self::List(scope) => {
                globals.print(&scope.list(&client, "tokens").await?, print::tokens)
            }
            Self::Issue(issue) => {
                let signed = issue.send(&client).await?;
                let IssuedToken { id, expires_at, .. } = signed.record;
                note(&format!("Token {id} lasts until {}.", words::minute(expires_at)));
                globals.print(&signed, |signed| Text::of(&signed.token));
            }
            Self::Revoke { id, scope } => {
                let id = id.to_string();
                let path = scope.path(&client, &["tokens", &id]);
                let token: IssuedToken = client.change(Method::DELETE, &path, &()).await?;
                globals.print(&token, |token| Text::of(format!("Revoked {}.", token.person)));
            }
            Self::RevokeSubject { sub } => {
                let done =
                    client.change(Method::POST, &["revocations"], &NewRevocation { sub }).await?;
                globals.print(&done, print::revocation);
            }
        }
        Ok(Exit::Passed)
    }
}

impl Issue {
    async fn send(self, client: &Client) -> Result<SignedToken> {
        let Self { name, role: roles, group, email, hours, scope } = self;
        let (path, roles) = (scope.path(client, &["tokens"]), roles.iter().map(String::as_str));
        if scope.global {
            let roles = roles.map(grant).collect::<Result<_>>()?;
            let new =
                NewToken { sub: name, email, groups: group.into_iter().collect(), roles, hours };
            client.change(Method::POST, &path, &new).await
        } else {
            let new =
                NewProjectToken { name, roles: roles.map(role).collect::<Result<_>>()?, hours };
            client.change(Method::POST, &path, &new).await
        }
    }
}
