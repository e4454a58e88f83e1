//! Commands.

use anyhow::Result;
use clap::Subcommand;

use super::Globals;
use super::exit::Exit;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub async fn run(self, _: &Globals) -> Result<Exit> {
        match self {}
    }
}
