//! A warehouse as an admin registers it. Its logins are the operator's settings, and no part of this.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{DateTime, project};

/// The warehouse that the server was started with.
pub const DEFAULT_WAREHOUSE: &str = "default";

pub const MAX_CONCURRENCY: u32 = 256;

/// It leaves room for what the names of its roles and schemas add.
const MAX_NAME_BYTES: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Registration {
    pub name: String,
    pub engine: Engine,
    /// How many statements its builder, and its runner, may have going at once on each replica.
    /// Null leaves it to `ASSENT_CONCURRENCY`.
    pub concurrency: Option<u32>,
    pub created_at: DateTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    Postgres,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWarehouse {
    /// Up to 40 letters, digits, `_`, `-` and `.`. The logins of `x` are the server's variables
    /// `ASSENT_WAREHOUSE_X_PUBLISHER_URL`, `…_BUILDER_URL` and `…_RUNNER_URL`.
    pub name: String,
    /// `postgres`.
    pub engine: String,
    #[schema(minimum = 1, maximum = 256)]
    pub concurrency: Option<u32>,
    /// Not for `postgres`.
    pub url: Option<String>,
    /// Not for `postgres`.
    pub catalog: Option<String>,
    /// Not for `postgres`.
    pub user: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WarehouseSettings {
    /// Null leaves it to `ASSENT_CONCURRENCY`.
    #[schema(minimum = 1, maximum = 256)]
    pub concurrency: Option<u32>,
}

/// The JSON Pointer of a field, and what is wrong with it.
pub type Fault = (&'static str, String);

impl NewWarehouse {
    pub fn registration(&self, created_at: DateTime) -> Result<Registration, Fault> {
        let Self { name, engine, concurrency, url, catalog, user } = self;
        check_name(name).map_err(|rule| ("/name", rule))?;
        if engine != "postgres" {
            return Err((
                "/engine",
                format!("this server's only engine is `postgres`, not `{engine}`"),
            ));
        }
        let places = [("/url", url), ("/catalog", catalog), ("/user", user)];
        if let Some((pointer, _)) = places.into_iter().find(|(_, given)| given.is_some()) {
            let rule =
                "the address and logins of a `postgres` warehouse are the server's own settings";
            return Err((pointer, rule.into()));
        }
        check_concurrency(*concurrency)?;
        Ok(Registration {
            name: name.clone(),
            engine: Engine::Postgres,
            concurrency: *concurrency,
            created_at,
        })
    }
}

pub fn check_name(name: &str) -> Result<(), String> {
    if project::is_valid_name(name) && name.len() <= MAX_NAME_BYTES {
        return Ok(());
    }
    Err(format!(
        "a warehouse's name is 1 to {MAX_NAME_BYTES} letters, digits, `_`, `-` and `.`, and starts with neither of the last two"
    ))
}

pub fn check_concurrency(concurrency: Option<u32>) -> Result<(), Fault> {
    match concurrency.is_none_or(|it| (1..=MAX_CONCURRENCY).contains(&it)) {
        true => Ok(()),
        false => Err(("/concurrency", format!("it is from 1 to {MAX_CONCURRENCY}"))),
    }
}

/// The name as it stands in those of variables, roles and schemas. No two warehouses share one.
pub fn key(name: &str) -> String {
    name.to_ascii_lowercase().replace(['-', '.'], "_")
}
