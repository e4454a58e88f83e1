//! Registering warehouses, and opening each when this replica first needs it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::future::BoxFuture;
use tokio::sync::OnceCell;

use super::{Caller, Error, Result, Service, now};
use crate::domain::access::Action;
use crate::domain::job::Fence;
use crate::domain::log::Act;
use crate::domain::page::{Page, Window};
use crate::domain::project::Project;
use crate::domain::registration::{
    self, DEFAULT_WAREHOUSE, Fault, NewWarehouse, Registration, WarehouseSettings,
};
use crate::warehouse::{self, Connector, Warehouse};

pub struct Warehouses {
    connector: Connector,
    slots: Mutex<BTreeMap<String, Arc<Slot>>>,
}

/// One for each warehouse, so that waiting for one holds up no other. A failure is not kept.
struct Slot {
    registration: Registration,
    opened: OnceCell<Arc<dyn Warehouse>>,
}

impl Warehouses {
    pub fn new(connector: Connector) -> Self {
        Self { connector, slots: Mutex::default() }
    }

    fn slots(&self) -> MutexGuard<'_, BTreeMap<String, Arc<Slot>>> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A new one if the registration has changed. Work that is under way keeps its connections.
    fn slot(&self, registration: Registration) -> Arc<Slot> {
        let mut slots = self.slots();
        if let Some(slot) =
            slots.get(&registration.name).filter(|it| it.registration == registration)
        {
            return slot.clone();
        }
        let slot = Arc::new(Slot { registration, opened: OnceCell::new() });
        slots.insert(slot.registration.name.clone(), slot.clone());
        slot
    }
}

impl Service {
    pub async fn register_warehouse(
        &self,
        caller: &Caller,
        new: NewWarehouse,
    ) -> Result<Registration> {
        caller.authorize("*", Action::Administer)?;
        let registration = new.registration(now()).map_err(invalid)?;
        let state = self.store.identity().await?;
        // Admitting one sets it up, which must not be done under another's name.
        let is_taken = self.store.read().await?.is_registered(&new.name).await?;
        let admitted = match is_taken {
            true => Ok(()),
            false => self.warehouses.connector.admit(&registration, &state).await,
        };
        let blamed = if new.url.is_some() { "/url" } else { "/name" };
        self.change(caller, Act::new("register_warehouse").on(&new.name).with(&new), async |db| {
            if !db.insert_registration(&registration).await? {
                return Err(Error::Conflict(format!(
                    "there is already a warehouse `{}`, or one that differs only in case or punctuation",
                    new.name
                )));
            }
            admitted.map_err(|error| Error::invalid(blamed, unusable(&new.name, error)))?;
            Ok(registration)
        })
        .await
    }

    /// Each replica takes the change up with its next job there.
    pub async fn configure_warehouse(
        &self,
        caller: &Caller,
        name: &str,
        settings: WarehouseSettings,
    ) -> Result<Registration> {
        caller.authorize("*", Action::Administer)?;
        registration::check_concurrency(settings.concurrency).map_err(invalid)?;
        self.change(caller, Act::new("configure_warehouse").on(name).with(&settings), async |db| {
            db.set_concurrency(name, settings.concurrency).await?.ok_or_else(|| absent(name))
        })
        .await
    }

    pub async fn registration(&self, caller: &Caller, name: &str) -> Result<Registration> {
        caller.authorize("*", Action::Administer)?;
        self.find_registration(name).await
    }

    pub async fn registrations(
        &self,
        caller: &Caller,
        window: Window,
    ) -> Result<Page<Registration>> {
        caller.authorize("*", Action::Administer)?;
        Ok(self.store.read().await?.registrations(window).await?)
    }

    pub async fn default_warehouse(&self) -> Result<Arc<dyn Warehouse>> {
        self.warehouse_named(DEFAULT_WAREHOUSE).await
    }

    pub(super) async fn warehouse(&self, project: &Project) -> Result<Arc<dyn Warehouse>> {
        Ok(self.warehouse_named(&project.warehouse).await?.for_project(project.id))
    }

    /// Boxed, because most use cases come through here, and opening makes a large future.
    pub(super) fn warehouse_named<'a>(
        &'a self,
        name: &'a str,
    ) -> BoxFuture<'a, Result<Arc<dyn Warehouse>>> {
        let known = self.warehouses.slots().get(name).cloned();
        Box::pin(async {
            let slot = match known {
                Some(slot) => slot,
                None => self.warehouses.slot(self.find_registration(name).await?),
            };
            self.open(&slot).await
        })
    }

    pub(super) async fn warehouse_of_job(&self, fence: Fence) -> Result<Arc<dyn Warehouse>> {
        let registration = self.store.read().await?.registration_of_job(fence.job).await?;
        self.open(&self.warehouses.slot(registration.ok_or(Error::Fenced)?)).await
    }

    async fn open(&self, Slot { registration, opened }: &Slot) -> Result<Arc<dyn Warehouse>> {
        if let Some(warehouse) = opened.get() {
            return Ok(warehouse.clone());
        }
        let state = self.store.identity().await?;
        let opening =
            opened.get_or_try_init(|| self.warehouses.connector.open(registration, &state));
        // Even a fault in its settings may pass: another replica may have them right.
        let fault = |error| Error::Unavailable(unusable(&registration.name, error));
        opening.await.cloned().map_err(fault)
    }

    async fn find_registration(&self, name: &str) -> Result<Registration> {
        self.store.read().await?.registration(name).await?.ok_or_else(|| absent(name))
    }
}

fn unusable(name: &str, error: warehouse::Error) -> String {
    let cause = match error {
        warehouse::Error::Unavailable(cause) => cause,
        other => other.to_string(),
    };
    format!("the warehouse `{name}` cannot be used: {cause}")
}

fn absent(name: &str) -> Error {
    Error::NotFound(format!("there is no warehouse `{name}`"))
}

fn invalid((pointer, message): Fault) -> Error {
    Error::invalid(pointer, message)
}
