//! `assent warehouse`.

use anyhow::Result;
use clap::Subcommand;
use reqwest::Method;

use super::client::Client;
use super::exit::Exit;
use super::{Globals, print};
use crate::domain::page::Page;
use crate::domain::registration::{NewWarehouse, Registration, WarehouseSettings};

#[derive(Subcommand)]
pub enum Command {
    /// List them
    List,
    /// Register one, whose credentials the service has in its ASSENT_WAREHOUSE_NAME_… variables
    Add {
        name: String,
        /// `postgres` or `trino`
        #[arg(long, default_value = "postgres")]
        engine: String,
        /// For Trino: the coordinator's URL
        #[arg(long, value_name = "URL")]
        coordinator: Option<String>,
        /// For Trino: the Iceberg catalog that holds the models
        #[arg(long)]
        catalog: Option<String>,
        /// For Trino: the user that Assent acts as
        #[arg(long)]
        user: Option<String>,
        /// How many statements its builder, and its runner, may have going at once
        #[arg(long, value_name = "N")]
        concurrency: Option<u32>,
    },
    /// Change one's concurrency
    Set {
        name: String,
        /// With no number, it is the service's again
        #[arg(long, value_name = "N", num_args = 0..=1, required = true)]
        concurrency: Option<u32>,
    },
}

impl Command {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let client = Client::new(globals)?;
        let changed: Registration = match self {
            Self::List => {
                let page: Page<Registration> =
                    client.get_global(&["warehouses"], &[("limit", "200")]).await?;
                globals.print(&page, |page| print::warehouses(&page.items));
                return Ok(Exit::Passed);
            }
            Self::Add { name, engine, coordinator: url, catalog, user, concurrency } => {
                let new = NewWarehouse { name, engine, concurrency, url, catalog, user };
                client.change(Method::POST, &["warehouses"], &new).await?
            }
            Self::Set { name, concurrency } => {
                client
                    .change(
                        Method::PATCH,
                        &["warehouses", &name],
                        &WarehouseSettings { concurrency },
                    )
                    .await?
            }
        };
        globals.print(&changed, |it| print::warehouses(std::slice::from_ref(it)));
        Ok(Exit::Passed)
    }
}
