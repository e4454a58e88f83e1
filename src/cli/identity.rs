//! Commands.

use anyhow::Result;
use clap::Subcommand;

use super::Globals;
use super::exit::Exit;

#[derive(Subcommand)]
pub enum Command {
    /// Sign a token with the shared secret
    Token(super::token::Issue),
}

impl Command {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        match self {
            Self::Token(issue) => issue.run(globals),
        }
    }
}
