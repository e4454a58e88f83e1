//! How things stand, going by the databases.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use futures_util::{StreamExt as _, stream};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use tokio::time::{Instant, timeout_at};

use super::{Labels, labels};
use crate::domain::environment::Environment;
use crate::domain::project::Project;
use crate::domain::status::ProductStatus;
use crate::service::products::Served;
use crate::service::{Result, Service, now};
use crate::store::Tally;

/// Half of what Prometheus waits by default, so that a slow warehouse hides no other metric.
const PATIENCE: Duration = Duration::from_secs(5);
const AT_ONCE: usize = 4;

/// A name, and its help.
type Kind = (&'static str, &'static str);

const JOBS: [Kind; 2] =
    [("jobs", "Jobs in the queue"), ("jobs_oldest_seconds", "Age of the oldest of those jobs")];
const PLANS: [Kind; 2] = [
    ("plans", "Open plans of protected environments"),
    ("plans_oldest_seconds", "Age of the oldest of those plans"),
];
const OUTBOX: [Kind; 2] = [
    ("outbox", "Events that wait to be delivered"),
    ("outbox_oldest_seconds", "Age of the oldest of those events"),
];
const DISABLED: Kind = ("subscriptions_disabled", "Subscriptions to which nothing is sent");
const KNOWN: Kind = ("products_known", "Whether the status of the products could be read");
const SAFE: Kind = ("product_safe", "Whether the product is safe to use");
const AGE: Kind = ("product_age_seconds", "Age of the data of the product's least recent model");
const PROMISE: Kind = ("product_freshness_seconds", "The age that the product promises at most");

#[derive(Default)]
pub struct Gauges(BTreeMap<Kind, Family<Labels, Gauge<f64, AtomicU64>>>);

impl Gauges {
    pub fn register(self, registry: &mut Registry) {
        for ((name, help), family) in self.0 {
            registry.register(name, help, family);
        }
    }

    fn set(&mut self, kind: Kind, of: &Labels, value: impl Into<f64>) {
        self.0.entry(kind).or_default().get_or_create(of).set(value.into());
    }

    fn tally(&mut self, [count, oldest]: [Kind; 2], by: &'static str, tallies: Vec<Tally>) {
        for tally in tallies {
            let of = labels([("project", &tally.project), (by, &tally.group)]);
            self.set(count, &of, tally.count);
            self.set(oldest, &of, tally.oldest_seconds);
        }
    }

    fn product(&mut self, place: &Labels, status: ProductStatus) {
        let of = [place.clone(), labels([("product", &status.product)])].concat();
        self.set(SAFE, &of, status.safe_to_use);
        if let Some(through) = status.through {
            self.set(AGE, &of, (now() - through).num_seconds().max(0) as f64);
        }
        if let Some(seconds) = status.freshness_seconds {
            self.set(PROMISE, &of, seconds as f64);
        }
    }
}

impl Service {
    pub(super) async fn gauges(&self) -> Result<Gauges> {
        let (mut gauges, deadline) = (Gauges::default(), Instant::now() + PATIENCE);
        let mut db = self.store.read().await?;
        gauges.tally(JOBS, "state", db.tally_jobs().await?);
        gauges.tally(PLANS, "status", db.tally_plans().await?);
        gauges.tally(OUTBOX, "subscription", db.tally_outbox().await?);
        for (project, count) in db.disabled_subscriptions().await? {
            gauges.set(DISABLED, &labels([("project", &project)]), count);
        }
        let watched = db.protected_environments().await?;
        drop(db);

        let read = stream::iter(watched).map(|(project, environment)| async move {
            let place = labels([("project", &project.name), ("environment", &environment.name)]);
            let statuses = timeout_at(deadline, self.all_statuses(project, environment)).await;
            (place, statuses.ok().and_then(Result::ok))
        });
        let mut read = read.buffer_unordered(AT_ONCE);
        while let Some((place, statuses)) = read.next().await {
            gauges.set(KNOWN, &place, statuses.is_some());
            statuses.into_iter().flatten().for_each(|status| gauges.product(&place, status));
        }
        Ok(gauges)
    }

    async fn all_statuses(
        &self,
        project: Project,
        environment: Environment,
    ) -> Result<Vec<ProductStatus>> {
        let lineup = self.lineup(project.id, environment.release).await?;
        let facts = self.facts(&Served { project, environment, lineup }).await?;
        Ok(facts.code.products().iter().map(|product| facts.status(&product.name)).collect())
    }
}
