//! Opens a Trino warehouse, and finds what would keep it from working.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;

use super::access::{Access, Account};
use super::client::Client;
use super::{Trino, query};
use crate::compiler::name::quote_literal;
use crate::domain::checkup::{Ailment, Bearing, Needs};
use crate::warehouse::postgres::guest::{self, Host};
use crate::warehouse::{Error, Naming, Result, refusal};

/// The oldest that Assent is tested on. `CREATE OR REPLACE TABLE` is not much older.
const OLDEST_VERSION: u32 = 434;

pub struct Settings {
    pub naming: Naming,
    pub access: Arc<Access>,
    pub catalog: String,
    /// How many statements the builder, and the runner, may have going at once.
    pub concurrency: u32,
    /// The limit on one statement of submitted SQL.
    pub statement_timeout: Duration,
}

impl Trino {
    /// Trino itself is not asked, so what needs only the books works while it is down.
    pub async fn open(settings: &Settings, state: &Host) -> Result<Self> {
        let warehouse = Self::new(settings, state)?;
        guest::set_up(&warehouse.books, &warehouse.naming).await.map(|()| warehouse)
    }

    fn new(settings: &Settings, state: &Host) -> Result<Self> {
        let Settings { naming, access, catalog, statement_timeout, .. } = settings;
        let (http, size) = (access.http()?, settings.concurrency as usize);
        let client = |login: &Account, size| {
            let signer = if login.credential.is_some() { login } else { &access.publisher };
            Client::new(http.clone(), (&access.url, catalog), (signer, &login.user), size)
        };
        Ok(Self {
            publisher: client(&access.publisher, 2 * size + 2),
            writer: client(&access.publisher, 2 * size + 2),
            builder: client(&access.builder, size).limited(*statement_timeout),
            runner: client(&access.runner, size).limited(*statement_timeout),
            books: guest::books(state, naming),
            functions: Arc::default(),
            url: access.url.clone(),
            catalog: catalog.clone(),
            naming: naming.clone(),
            concurrency: size,
        })
    }

    /// Sets up a new one, unless it is not an Iceberg catalog that each login can reach.
    pub async fn admit(settings: &Settings, state: &Host) -> Result<()> {
        let warehouse = Self::new(settings, state)?;
        let Self { publisher, catalog, naming, .. } = &warehouse;
        let sql = format!(
            "SELECT version(), (SELECT connector_name FROM system.metadata.catalogs WHERE catalog_name = {})",
            quote_literal(catalog)
        );
        let (version, connector): (String, Option<String>) = publisher.fetch_one(&sql).await?;
        let number =
            version.split(|c: char| !c.is_ascii_digit()).next().and_then(|it| it.parse().ok());
        let cause = match connector.as_deref() {
            _ if number.is_some_and(|number: u32| number < OLDEST_VERSION) => {
                format!("it is Trino {version}; upgrade it to {OLDEST_VERSION} or later")
            }
            None => format!("Trino shows `{}` no catalog `{catalog}`", publisher.user()),
            Some("iceberg") => {
                warehouse.greet().await?;
                let own = [
                    naming.records_schema(),
                    naming.data_schema(),
                    naming.stage_schema(),
                    naming.shown_schema(),
                ];
                let creations = own.map(|schema| format!("CREATE SCHEMA IF NOT EXISTS {schema}"));
                try_join_all(creations.each_ref().map(|sql| publisher.write(sql))).await?;
                return guest::set_up(&warehouse.books, naming).await;
            }
            Some(other) => {
                format!("the catalog `{catalog}` has the connector `{other}`, not `iceberg`")
            }
        };
        Err(Error::Refused(cause))
    }

    pub(super) async fn greet(&self) -> Result<()> {
        let logins = [&self.publisher, &self.builder, &self.runner];
        try_join_all(logins.map(|login| login.fetch_one::<(u8,)>("SELECT 1"))).await.map(drop)
    }
}

pub async fn ailments(warehouse: &Trino, needs: &Needs<'_>) -> Result<Vec<Ailment>> {
    let Trino { publisher, builder, runner, naming, .. } = warehouse;
    let mut logins = vec![builder, runner];
    logins.dedup_by_key(|login| login.user().to_owned());
    let readings =
        logins.iter().flat_map(|login| needs.sources.iter().map(move |source| (*login, source)));
    let readings = readings.map(|(login, source)| async move {
        let cause = refusal(query::columns(login, &format!("TABLE {}", source.sql())).await)?.err();
        Result::<_>::Ok(cause.map(|cause| {
            let message = format!("`{}` cannot read the source `{source}`: {cause}", login.user());
            Bearing::Work.step(message, "Create it, or allow that in Trino's access control.")
        }))
    });
    let mut ailments =
        Vec::from_iter(try_join_all(Vec::from_iter(readings)).await?.into_iter().flatten());
    if builder.user() == publisher.user() {
        ailments.push(Bearing::Risk.step(
            format!("unreviewed SQL runs as `{}`, who also writes released data", builder.user()),
            format!(
                "Set {} to a user who may write only `{}`.",
                naming.variable("builder_user"),
                naming.stage_schema()
            ),
        ));
    }
    Ok(ailments)
}
