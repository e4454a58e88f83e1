//! `assent products`, `consumers`, `contract` and `notes`.

use anyhow::Result;
use clap::Subcommand;

use super::client::Client;
use super::exit::Exit;
use super::{Globals, print};
use crate::domain::environment::PRODUCTION;
use crate::domain::page::Page;

#[derive(Subcommand)]
pub enum Command {
    /// List the products that are released, or describe one
    Products {
        name: Option<String>,
        #[arg(long, default_value = PRODUCTION)]
        environment: String,
    },
    /// List the consumers that are declared
    Consumers {
        /// Print those that nobody declared, from the warehouse's views and grants, as YAML
        #[arg(long)]
        suggest: bool,
        #[arg(long, default_value = PRODUCTION)]
        environment: String,
    },
    /// Print a product's contract in the Open Data Contract Standard
    Contract {
        product: String,
        /// Only its views in this schema
        #[arg(long)]
        schema: Option<String>,
        #[arg(long, default_value = PRODUCTION)]
        environment: String,
    },
    /// Print the notes of a release, or of a product's latest releases, as Markdown
    Notes {
        #[arg(value_name = "RELEASE_OR_PRODUCT")]
        of: String,
        #[arg(long, default_value = PRODUCTION)]
        environment: String,
    },
}

impl Command {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        let (client, out) = (Client::new(globals)?, &mut std::io::stdout());
        let (Self::Products { environment, .. }
        | Self::Consumers { environment, .. }
        | Self::Contract { environment, .. }
        | Self::Notes { environment, .. }) = &self;
        let mut query = vec![("environment", environment.as_str())];
        match &self {
            Self::Products { name: Some(name), .. } => {
                globals.print(&client.get(&["products", name], &query).await?, print::product)
            }
            Self::Products { .. } => {
                let page: Page<_> = client.get(&["products"], &query).await?;
                globals.print(&page, |page| print::products(&page.items));
            }
            Self::Consumers { suggest: true, .. } => {
                let page: Page<_> = client.get(&["consumers", "suggested"], &query).await?;
                globals.print(&page, |page| print::suggestions(&page.items));
            }
            Self::Consumers { .. } => {
                let page: Page<_> = client.get(&["consumers"], &query).await?;
                globals.print(&page, |page| print::consumers(&page.items));
            }
            Self::Contract { product, schema, .. } => {
                query.extend(schema.iter().map(|schema| ("schema", schema.as_str())));
                client.download(&["products", product, "contract.yaml"], &query, out).await?;
            }
            Self::Notes { of, .. } => {
                let list = if of.parse::<u32>().is_ok() { "releases" } else { "products" };
                client.download(&[list, of, "notes.md"], &query, out).await?;
            }
        }
        Ok(Exit::Passed)
    }
}
