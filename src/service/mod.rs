//! The use cases. Each authorises its caller, so no entrance can forget to.

mod acts;
mod attach;
mod board;
mod break_glass;
mod briefing;
mod builder;
mod cache;
mod caller;
mod choose;
mod code;
mod courier;
mod doctor;
mod drift;
mod eject;
mod elsewhere;
mod endpoints;
mod environments;
mod error;
mod events;
mod examine;
mod follow_up;
mod forecast;
mod freeze;
mod gate;
mod github;
pub mod identity;
mod inbox;
mod inquiries;
mod inspect;
mod janitor;
mod jobs;
mod limits;
mod metrics;
mod notes;
mod patience;
mod plans;
mod products;
mod progress;
mod projects;
mod promote;
mod rebase;
mod reconcile;
mod record;
mod releases;
mod reviews;
mod rollback;
mod running;
mod runs;
mod scheduler;
mod secrets;
mod shapes;
mod sides;
mod snapshots;
mod status;
mod submit;
mod subscriptions;
mod swap;
mod takeover;
mod upload;
mod warehouses;

use std::time::Duration;

use chrono::SubsecRound as _;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

pub use self::briefing::Briefing;
pub use self::caller::Caller;
pub use self::doctor::check_up;
pub use self::error::{Error, Result};
use self::identity::Identity;
pub use self::inspect::Released;
use self::limits::Allowances;
pub use self::limits::{Demand, Limits};
use self::metrics::Meters;
pub use self::rollback::Fate;
pub use self::snapshots::SnapshotFilter;
use self::warehouses::Warehouses;
use crate::domain::DateTime;
use crate::domain::access::Action;
use crate::domain::housekeeping::Retention;
use crate::domain::links::Links;
use crate::domain::project::Project;
use crate::domain::record::key::Keyring;
use crate::integrations::github::App;
use crate::integrations::mail::Mailer;
use crate::integrations::outbound::Outbound;
use crate::python::Runtime;
pub use crate::store::PlanFilter;
use crate::store::{Db, News, Store, Topic};
use crate::warehouse::Connector;

pub struct Service {
    store: Store,
    warehouses: Warehouses,
    outside: Outside,
    identity: Identity,
    keyring: Keyring,
    settings: Settings,
    news: News,
    compiled: cache::Cache,
    boards: board::Boards,
    allowances: Allowances,
    pub meters: Meters,
    stopping: CancellationToken,
}

/// How the service reaches the world, and is reached by it.
pub struct Outside {
    pub links: Links,
    pub outbound: Outbound,
    pub mailer: Option<Mailer>,
    pub github: Option<App>,
    pub python: Option<Runtime>,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// How long a promotion keeps trying for the locks that readers hold.
    pub swap_patience: Duration,
    pub retention: Retention,
    pub limits: Limits,
}

impl Service {
    /// Requests that are waiting for work to end return early once `stopping` is cancelled.
    pub fn new(
        store: Store,
        connector: Connector,
        outside: Outside,
        identity: Identity,
        keyring: Keyring,
        settings: Settings,
        stopping: CancellationToken,
    ) -> Self {
        Self {
            store,
            warehouses: Warehouses::new(connector),
            outside,
            identity,
            keyring,
            settings,
            stopping,
            news: News::default(),
            compiled: Default::default(),
            boards: Default::default(),
            allowances: Allowances::new(&settings.limits),
            meters: Meters::default(),
        }
    }

    pub fn links(&self) -> &Links {
        &self.outside.links
    }

    /// Whether the state database and the default warehouse answer, and the service is not shutting down.
    pub async fn ready(&self) -> Result<()> {
        if self.stopping.is_cancelled() {
            return Err(Error::Unavailable("the service is shutting down".into()));
        }
        let both = async {
            self.store.ping().await.map_err(|error| Error::Unavailable(error.to_string()))?;
            self.default_warehouse()
                .await?
                .ping()
                .await
                .map_err(|error| Error::Unavailable(error.to_string()))
        };
        let late = |_| Error::Unavailable("a database did not answer within 3 seconds".into());
        tokio::time::timeout(Duration::from_secs(3), both).await.map_err(late)?
    }

    /// Authorises first, so that a caller without a role cannot learn which projects exist.
    async fn enter(&self, caller: &Caller, project: &str, action: Action) -> Result<Project> {
        caller.authorize(project, action)?;
        find_project(&mut self.store.read().await?, project).await
    }

    /// Reads a plan, a run or an inquiry until its work is over, for at most `wait`.
    async fn settled<T, F: Future<Output = Result<T>>>(
        &self,
        id: Uuid,
        wait: Duration,
        read: impl Fn() -> F,
        is_working: impl Fn(&T) -> bool,
    ) -> Result<T> {
        let deadline = Instant::now() + wait;
        let mut news = self.news.subscribe(Topic::Status(id));
        loop {
            let value = read().await?;
            if !is_working(&value) || Instant::now() >= deadline {
                return Ok(value);
            }
            tokio::select! {
                _ = tokio::time::timeout_at(deadline, news.next()) => {}
                () = self.stopping.cancelled() => return Ok(value),
            }
        }
    }
}

async fn find_project(db: &mut Db, name: &str) -> Result<Project> {
    db.project(name).await?.ok_or_else(|| Error::NotFound(format!("there is no project `{name}`")))
}

/// The clock, to the precision that PostgreSQL stores.
fn now() -> DateTime {
    chrono::Utc::now().trunc_subsecs(6)
}
