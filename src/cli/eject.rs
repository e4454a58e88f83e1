//! `assent eject`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;

use super::client::Client;
use super::exit::Exit;
use super::record::archive;
use super::{Globals, print};
use crate::domain::ejection::{Ejection, NewEjection};
use crate::domain::run::RunStatus;

#[derive(Args)]
pub struct Eject {
    /// The warehouse role that gets the tables
    #[arg(long, value_name = "ROLE")]
    owner: String,
    /// A new folder for the code, the signed records, the packets and the log
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    to: Option<PathBuf>,
    /// Only say what it would leave, or what stands in the way
    #[arg(long, conflicts_with = "to")]
    dry_run: bool,
}

impl Eject {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        let trial = NewEjection { owner: self.owner, release: None, dry_run: true };
        let mut ejection: Ejection = client.post(&["ejections"], &trial).await?;
        if let Some(folder) = &self.to {
            // The export comes first, so that nothing is let go of without one.
            let release = Some(archive::write(&client, folder).await?);
            let new = NewEjection { release, dry_run: false, ..trial };
            ejection = client.post(&["ejections"], &new).await?;
            print::note("copying the tables");
            while ejection.status == RunStatus::Running {
                let id = ejection.id.to_string();
                ejection = client.get(&["ejections", &id], &[("wait", "30")]).await?;
            }
            if let Some(error) = &ejection.error {
                bail!("nothing was ejected: {error}");
            }
            archive::write_log(&client, folder).await?;
        }
        globals.print(&ejection, |ejection| print::ejection(ejection, self.to.as_deref()));
        Ok(Exit::Passed)
    }
}
