//! A warehouse as an admin registers it. Its credentials are the operator's settings, and no part of this.

use serde::{Deserialize, Serialize};
use url::Url;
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
    #[serde(flatten)]
    pub engine: Engine,
    /// How many statements its builder, and its runner, may have going at once on each replica.
    /// Null leaves it to `ASSENT_CONCURRENCY`.
    pub concurrency: Option<u32>,
    pub created_at: DateTime,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "engine", rename_all = "snake_case")]
pub enum Engine {
    Postgres,
    Trino {
        /// The coordinator's.
        url: String,
        /// An Iceberg catalog.
        catalog: String,
        user: String,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWarehouse {
    /// Up to 40 letters, digits, `_`, `-` and `.`. The logins of `x` are the server's variables
    /// `ASSENT_WAREHOUSE_X_PUBLISHER_URL`, `…_BUILDER_URL` and `…_RUNNER_URL`, or for
    /// `trino`, if it needs any, `ASSENT_WAREHOUSE_X_URL` with `…_PASSWORD` or `…_TOKEN`.
    pub name: String,
    /// `postgres` or `trino`.
    pub engine: String,
    #[schema(minimum = 1, maximum = 256)]
    pub concurrency: Option<u32>,
    /// For `trino`: the coordinator, as `https://trino.example:8443`.
    pub url: Option<String>,
    /// For `trino`: the Iceberg catalog that holds the models.
    pub catalog: Option<String>,
    /// For `trino`.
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
        check_name(&self.name).map_err(|rule| ("/name", rule))?;
        let engine = match self.engine.as_str() {
            "postgres" => self.postgres()?,
            "trino" => self.trino()?,
            other => {
                return Err(("/engine", format!("it is `postgres` or `trino`, not `{other}`")));
            }
        };
        check_concurrency(self.concurrency)?;
        Ok(Registration {
            name: self.name.clone(),
            engine,
            concurrency: self.concurrency,
            created_at,
        })
    }

    fn places(&self) -> [(&'static str, Option<&str>); 3] {
        let places = [("/url", &self.url), ("/catalog", &self.catalog), ("/user", &self.user)];
        places.map(|(pointer, given)| (pointer, given.as_deref()))
    }

    fn postgres(&self) -> Result<Engine, Fault> {
        let rule = "the address and logins of a `postgres` warehouse are the server's own settings";
        match self.places().into_iter().find(|(_, given)| given.is_some()) {
            Some((pointer, _)) => Err((pointer, rule.into())),
            None => Ok(Engine::Postgres),
        }
    }

    fn trino(&self) -> Result<Engine, Fault> {
        let [url, catalog, user] = self.places().map(|(pointer, given)| {
            given.ok_or_else(|| (pointer, "a `trino` warehouse needs this".to_owned()))
        });
        let url = coordinator(url?).map_err(|rule| ("/url", rule.into()))?;
        let (catalog, user) = (catalog?.to_ascii_lowercase(), user?.to_owned());
        if !project::is_valid_name(&catalog) {
            return Err(("/catalog", "a catalog's name is letters, digits, `_` and `-`".into()));
        }
        // It travels in a header, and before a password.
        if !(1..=255).contains(&user.len())
            || !user.bytes().all(|b| b.is_ascii_graphic() && b != b':')
        {
            let rule = "a user's name is 1 to 255 ASCII characters, without spaces and `:`";
            return Err(("/user", rule.into()));
        }
        Ok(Engine::Trino { url: url.as_str().trim_end_matches('/').into(), catalog, user })
    }
}

/// The address of a Trino. No error repeats it, as it may hold a password.
pub fn coordinator(text: &str) -> Result<Url, &'static str> {
    let url = text.trim().parse::<Url>().ok().filter(|it| matches!(it.scheme(), "http" | "https"));
    let url = url.ok_or("it is a URL like `https://trino.example:8443`")?;
    let has_more = url.password().or(url.query()).or(url.fragment()).is_some();
    match has_more || !url.username().is_empty() {
        true => Err("it has no user, password or parameters; those are the server's own settings"),
        false => Ok(url),
    }
}

impl Engine {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Postgres => "postgres",
            Self::Trino { .. } => "trino",
        }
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
