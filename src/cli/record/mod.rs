//! `assent export`, `verify`, `provenance` and `key`.

pub mod archive;
mod key;
mod provenance;
mod verify;

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;

use super::Globals;
use super::client::Client;
use super::exit::Exit;

#[derive(Subcommand)]
pub enum Command {
    /// Write the project's signed release records to standard output
    Export {
        /// Write a new folder instead, with production's code, the packets, the log and the key too
        #[arg(long, value_name = "DIR")]
        to: Option<PathBuf>,
    },
    /// Check an export against a public key, without a service
    Verify(verify::Verify),
    /// Say which release, code and approvers stood behind a model or a column
    Provenance(provenance::Ask),
    /// Make, list or rotate the keys that sign releases
    #[command(subcommand)]
    Key(key::Command),
}

impl Command {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        match self {
            Self::Export { to: Some(folder) } => {
                archive::write(&Client::new(globals)?, &folder).await.map(|_| Exit::Passed)
            }
            Self::Export { to: None } => {
                Client::new(globals)?.download(&["record"], &[], &mut std::io::stdout()).await?;
                Ok(Exit::Passed)
            }
            Self::Verify(verify) => verify.run(globals),
            Self::Provenance(ask) => ask.run(globals).await,
            Self::Key(command) => command.run(globals).await,
        }
    }
}
