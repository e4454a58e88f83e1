//! What this process has done since it started.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use super::{Labels, labels};
use crate::domain::job::Outcome;
use crate::domain::review::Decision;
use crate::domain::subscription::{Channel, DeliveryStatus};
use crate::domain::words::label;

const REQUEST_SECONDS: [f64; 8] = [0.002, 0.01, 0.05, 0.25, 1.0, 5.0, 30.0, 120.0];
const JOB_SECONDS: [f64; 8] = [1.0, 5.0, 15.0, 60.0, 300.0, 900.0, 3600.0, 14_400.0];
const REVIEW_SECONDS: [f64; 6] = [300.0, 3600.0, 14_400.0, 86_400.0, 259_200.0, 604_800.0];

pub struct Meters {
    requests: Family<Labels, Histogram>,
    jobs: Family<Labels, Histogram>,
    reviews: Family<Labels, Histogram>,
    deliveries: Family<Labels, Counter>,
}

impl Default for Meters {
    fn default() -> Self {
        Self {
            requests: Family::new_with_constructor(|| Histogram::new(REQUEST_SECONDS)),
            jobs: Family::new_with_constructor(|| Histogram::new(JOB_SECONDS)),
            reviews: Family::new_with_constructor(|| Histogram::new(REVIEW_SECONDS)),
            deliveries: Family::default(),
        }
    }
}

impl Meters {
    pub(super) fn register(&self, registry: &mut Registry) {
        for (name, help, family) in [
            ("http_request_seconds", "Time to answer a request", &self.requests),
            ("job_seconds", "Time of one attempt at a job", &self.jobs),
            ("review_seconds", "Time from a plan's submission to a decision", &self.reviews),
        ] {
            registry.register(name, help, family.clone());
        }
        registry.register("deliveries", "Attempts to deliver an event", self.deliveries.clone());
    }

    pub fn request(&self, method: &str, route: &str, status: u16, time: Duration) {
        let of = labels([("method", method), ("route", route), ("status", &status.to_string())]);
        self.requests.get_or_create(&of).observe(time.as_secs_f64());
    }

    pub fn job(&self, project: &str, task: &str, outcome: Outcome, time: Duration) {
        let of = |it| labels([("project", project), ("task", task), ("outcome", &label(&it))]);
        // Prometheus sees no increase in a series that starts at 1.
        for other in [Outcome::Succeeded, Outcome::Failed, Outcome::Retried] {
            self.jobs.get_or_create_owned(&of(other));
        }
        self.jobs.get_or_create(&of(outcome)).observe(time.as_secs_f64());
    }

    pub fn review(&self, project: &str, decision: Decision, wait: Duration) {
        if matches!(decision, Decision::Approve | Decision::Reject) {
            let of = labels([("project", project), ("decision", &label(&decision))]);
            self.reviews.get_or_create(&of).observe(wait.as_secs_f64());
        }
    }

    pub fn delivery(&self, channel: Channel, status: DeliveryStatus) {
        let outcome = match status {
            DeliveryStatus::Delivered => Outcome::Succeeded,
            DeliveryStatus::Failed => Outcome::Failed,
            DeliveryStatus::Pending => Outcome::Retried,
        };
        let of = labels([("channel", &label(&channel)), ("outcome", &label(&outcome))]);
        self.deliveries.get_or_create(&of).inc();
    }
}
