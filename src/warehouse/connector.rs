//! From a registration, and the operator's settings, to a warehouse.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::postgres::guest::Host;
use super::postgres::{self, Identity, Postgres};
use super::trino::{self, Trino};
use super::{Error, Naming, Result, Warehouse};
use crate::domain::registration::{Engine, Registration};

/// How long a warehouse gets to open, since an address that leads nowhere never refuses.
const PATIENCE: Duration = Duration::from_secs(10);
/// A coordinator that has just started is slow to answer its first statements.
const FIRST_PATIENCE: Duration = Duration::from_secs(60);

/// No request can have a credential sent to an address that the operator did not name.
pub struct Connector {
    /// The default warehouse's. Its limits hold for the others too.
    pub default: postgres::Settings,
    /// The state database, for an engine that cannot keep its own books.
    pub state: Host,
}

impl Connector {
    /// `state` is the state database, which no login of the warehouse may be able to reach.
    pub async fn open(
        &self,
        registration: &Registration,
        state: &Identity,
    ) -> Result<Arc<dyn Warehouse>> {
        Ok(match self.settings(registration)? {
            Settings::Postgres(it) => {
                Arc::new(within(PATIENCE, Postgres::connect(&it, state)).await?)
            }
            Settings::Trino(it) => Arc::new(within(PATIENCE, Trino::open(&it, &self.state)).await?),
        })
    }

    /// Refuses one that could not be opened, or could not be kept apart from the others.
    pub async fn admit(&self, registration: &Registration, state: &Identity) -> Result<()> {
        match self.settings(registration)? {
            Settings::Postgres(it) => within(PATIENCE, Postgres::admit(&it, state)).await,
            Settings::Trino(it) => within(FIRST_PATIENCE, Trino::admit(&it, &self.state)).await,
        }
    }

    fn settings(&self, registration: &Registration) -> Result<Settings> {
        let concurrency = registration.concurrency.unwrap_or(self.default.concurrency);
        let (naming, statement_timeout) =
            (Naming::of(&registration.name), self.default.statement_timeout);
        Ok(match &registration.engine {
            Engine::Postgres => {
                let settings = match naming.is_default() {
                    true => self.default.clone(),
                    false => postgres::Settings::of_variables(naming, statement_timeout)?,
                };
                Settings::Postgres(postgres::Settings { concurrency, ..settings })
            }
            Engine::Trino { url, catalog, user } => Settings::Trino(trino::Settings {
                access: trino::Access::of_variables(&naming, url, user)?.into(),
                catalog: catalog.clone(),
                naming,
                concurrency,
                statement_timeout,
            }),
        })
    }
}

enum Settings {
    Postgres(postgres::Settings),
    Trino(trino::Settings),
}

async fn within<T>(patience: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    let late =
        |_| Error::Refused(format!("it did not answer within {} seconds", patience.as_secs()));
    timeout(patience, work).await.map_err(late)?
}
