//! From a registration, and the operator's settings, to a warehouse.

use std::sync::Arc;

use super::postgres::{Identity, Naming, Postgres, Settings};
use super::{Result, Warehouse};
use crate::domain::registration::{Engine, Registration};

/// No request names an address, so none can have a password sent where the operator did not.
pub struct Connector {
    /// The default warehouse's. Its limits hold for the others too.
    pub default: Settings,
}

impl Connector {
    /// `state` is the state database, which no login of the warehouse may be able to reach.
    pub async fn open(
        &self,
        registration: &Registration,
        state: &Identity,
    ) -> Result<Arc<dyn Warehouse>> {
        match registration.engine {
            Engine::Postgres => {
                Ok(Arc::new(Postgres::connect(&self.settings(registration)?, state).await?))
            }
        }
    }

    /// Refuses one that could not be opened, or could not be kept apart from the others.
    pub async fn admit(&self, registration: &Registration, state: &Identity) -> Result<()> {
        match registration.engine {
            Engine::Postgres => Postgres::admit(&self.settings(registration)?, state).await,
        }
    }

    fn settings(&self, Registration { name, concurrency, .. }: &Registration) -> Result<Settings> {
        let concurrency = concurrency.unwrap_or(self.default.concurrency);
        let settings = match Naming::of(name) {
            naming if naming.is_default() => self.default.clone(),
            naming => Settings::of_variables(naming, self.default.statement_timeout)?,
        };
        Ok(Settings { concurrency, ..settings })
    }
}
