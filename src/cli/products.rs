//! `assent status`, `hold` and `unhold`.

use anyhow::Result;
use clap::Args;
use reqwest::Method;
use serde_json::json;

use super::client::Client;
use super::exit::Exit;
use super::{Globals, print};
use crate::domain::environment::PRODUCTION;
use crate::domain::status::ProductStatus;

#[derive(Args)]
pub struct Product {
    product: String,
    #[arg(long, default_value = PRODUCTION)]
    environment: String,
}

#[derive(Args)]
pub struct Hold {
    #[command(flatten)]
    product: Product,
    /// Why it is not safe to use
    #[arg(short = 'm', long)]
    reason: String,
}

impl Product {
    pub async fn status(self, globals: &Globals) -> Result<Exit> {
        let (path, query) = (["products", &self.product, "status"], self.query());
        let status: ProductStatus = Client::new(globals)?.get(&path, &query).await?;
        globals.print(&status, print::status);
        Ok(if status.safe_to_use { Exit::Passed } else { Exit::Blocked })
    }

    pub async fn unhold(self, globals: &Globals) -> Result<Exit> {
        self.set_hold(globals, Method::DELETE, json!({})).await
    }

    async fn set_hold(
        self,
        globals: &Globals,
        how: Method,
        body: serde_json::Value,
    ) -> Result<Exit> {
        let path = ["products", &self.product, "hold"];
        let status = Client::new(globals)?.alter(how, &path, &self.query(), &body).await?;
        globals.print(&status, print::status);
        Ok(Exit::Passed)
    }

    fn query(&self) -> [(&str, &str); 1] {
        [("environment", &self.environment)]
    }
}

impl Hold {
    pub async fn run(self, globals: &Globals) -> Result<Exit> {
        self.product.set_hold(globals, Method::POST, json!({"reason": self.reason})).await
    }
}
