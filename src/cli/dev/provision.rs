//! The secrets, roles and databases of one data directory.

use std::path::Path;

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, Connection as _, PgConnection};

use super::write_private;
use crate::cli::serve::Connections;
use crate::compiler::name::quote_literal;
use crate::domain::record::key::{Keyring, PublicKey};
use crate::warehouse::postgres::{ROLES_SQL, SANDBOX_SQL, VIEW_OWNER, password_sql};

const FILE: &str = "secrets.json";
const STATE: &str = "assent_state";
const WAREHOUSE: &str = "warehouse";

/// Random, and made once for each data directory.
#[derive(Serialize, Deserialize)]
pub struct Secrets {
    pub jwt: String,
    signing: String,
    pub superuser: String,
    state: String,
    publisher: String,
    builder: String,
    runner: String,
    /// PostgreSQL's. It is kept while it is free, so that `WAREHOUSE_URL` outlasts a restart.
    pub port: u16,
}

impl Secrets {
    pub fn load(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        if path.exists() {
            let read = std::fs::read(&path).map_err(anyhow::Error::from);
            let parsed = read.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
            return parsed.with_context(|| format!("cannot read {}", path.display()));
        }
        let [jwt, signing, superuser, state, publisher, builder, runner] =
            std::array::from_fn(|_| hex::encode(rand::random::<[u8; 32]>()));
        let secrets = Self { jwt, signing, superuser, state, publisher, builder, runner, port: 0 };
        secrets.save(folder).map(|()| secrets)
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        write_private(&folder.join(FILE), &serde_json::to_string_pretty(self)?)
    }

    pub fn public_key(&self) -> Result<PublicKey> {
        Ok(self.signing.parse::<Keyring>()?.first().public())
    }

    pub fn warehouse_url(&self) -> String {
        address("postgres", &self.superuser, self.port, WAREHOUSE)
    }

    pub fn connections(&self) -> Connections {
        let [publisher_url, builder_url, runner_url] =
            self.logins().map(|(role, password)| url(role, password, self.port, WAREHOUSE));
        Connections {
            database_url: url(STATE, &self.state, self.port, STATE),
            publisher_url,
            builder_url,
            runner_url,
            view_owner: VIEW_OWNER.into(),
            jwt_secret: self.jwt.clone(),
            signing_key: self.signing.clone(),
            lost_key: None,
        }
    }

    fn logins(&self) -> [(&str, &String); 3] {
        [
            ("assent_publisher", &self.publisher),
            ("assent_builder", &self.builder),
            ("assent_runner", &self.runner),
        ]
    }
}

fn address(role: &str, password: &str, port: u16, database: &str) -> String {
    format!("postgresql://{role}:{password}@127.0.0.1:{port}/{database}")
}

/// It overrides any `PGSSLMODE` that the user has set for other servers.
pub fn url(role: &str, password: &str, port: u16, database: &str) -> String {
    format!("{}?sslmode=disable", address(role, password, port, database))
}

/// Each step is safe to repeat, so a first start that was killed is finished by the next.
pub async fn provision(secrets: &Secrets) -> Result<()> {
    let connect = async |database| {
        PgConnection::connect(&url("postgres", &secrets.superuser, secrets.port, database)).await
    };
    let mut server = connect("postgres").await?;
    let role = format!(
        "DO $$ BEGIN CREATE ROLE {STATE} LOGIN PASSWORD {}; EXCEPTION WHEN duplicate_object THEN END $$",
        quote_literal(&secrets.state)
    );
    script(&mut server, role).await?;
    let existing: Vec<String> =
        sqlx::query_scalar("SELECT datname::text FROM pg_database").fetch_all(&mut server).await?;
    for (database, owner) in [(STATE, STATE), (WAREHOUSE, "postgres")] {
        if !existing.iter().any(|name| name == database) {
            script(&mut server, format!("CREATE DATABASE {database} OWNER {owner}")).await?;
        }
    }
    script(&mut server, format!("REVOKE ALL ON DATABASE {STATE}, postgres, template1 FROM PUBLIC"))
        .await?;
    server.close().await?;

    let mut warehouse = connect(WAREHOUSE).await?;
    let passwords = secrets.logins().map(|(role, password)| password_sql(role, password));
    script(&mut warehouse, [ROLES_SQL, SANDBOX_SQL, &passwords.concat()].concat()).await?;
    Ok(warehouse.close().await?)
}

async fn script(connection: &mut PgConnection, sql: String) -> sqlx::Result<()> {
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(connection).await.map(drop)
}
