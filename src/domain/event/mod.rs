//! Events: what has happened in a project, for the feed and for notifications.
//!
//! They leave the service, so they hold names and counts and never a value from the data: no
//! finding's message and no error's. Lists are cut short to keep a body under 20 KB.

mod happening;
mod notice;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

pub use self::happening::{Affected, Happening, News};
pub use self::notice::Notice;
use super::DateTime;
use super::links::Links;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Event {
    pub id: Uuid,
    /// Counted from 1 in each project, without gaps, in the order in which events commit.
    pub sequence: i64,
    pub timestamp: DateTime,
    pub project: String,
    pub environment: String,
    /// The page that shows it.
    #[serde(default)]
    pub url: String,
    #[serde(flatten)]
    pub happening: Happening,
}

impl Event {
    /// The address is not stored, so that it follows the service when that moves.
    pub fn linked(self, links: &Links) -> Self {
        let project = &self.project;
        let url = match &self.happening {
            Happening::ReviewNeeded(plan)
            | Happening::PlanApproved(plan)
            | Happening::PlanRejected(plan)
            | Happening::PlanBlocked(plan) => links.plan(project, plan.plan_id),
            Happening::GlassBroken(glass) => links.plan(project, glass.plan_id),
            Happening::Released(release) => links.release(project, release.number),
            Happening::RunSucceeded(run) | Happening::RunFailed(run) => {
                links.run(project, run.run_id)
            }
            Happening::Held(hold) | Happening::Unheld(hold) => {
                links.product(project, &hold.product)
            }
            Happening::Drifted(_) => links.environment(project, &self.environment),
        };
        Self { url, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub enum EventType {
    #[serde(rename = "plan.review_needed")]
    ReviewNeeded,
    #[serde(rename = "plan.approved")]
    PlanApproved,
    #[serde(rename = "plan.rejected")]
    PlanRejected,
    #[serde(rename = "plan.blocked")]
    PlanBlocked,
    #[serde(rename = "glass.broken")]
    GlassBroken,
    #[serde(rename = "release.published")]
    Released,
    #[serde(rename = "run.succeeded")]
    RunSucceeded,
    #[serde(rename = "run.failed")]
    RunFailed,
    #[serde(rename = "product.held")]
    Held,
    #[serde(rename = "product.unheld")]
    Unheld,
    #[serde(rename = "environment.drifted")]
    Drifted,
}

impl EventType {
    /// Those about plans that are not live, which a catalog may not read.
    pub const OF_PLANS: [Self; 4] =
        [Self::ReviewNeeded, Self::PlanApproved, Self::PlanRejected, Self::PlanBlocked];

    /// Those that OpenLineage has words for.
    pub const OF_LINEAGE: [Self; 3] = [Self::Released, Self::RunSucceeded, Self::RunFailed];

    /// Those that are worth a person's attention.
    pub const FOR_PEOPLE: [Self; 6] = [
        Self::ReviewNeeded,
        Self::GlassBroken,
        Self::Released,
        Self::RunFailed,
        Self::Held,
        Self::Drifted,
    ];
}

/// Events, oldest first.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Feed {
    pub items: Vec<Event>,
    /// The `after` that goes on from here. It is never null, since a feed has no end.
    pub next: String,
}

/// The owners whom an event concerns, as subscriptions are matched with them.
pub fn audience<'a>(owners: impl IntoIterator<Item = &'a String>) -> BTreeSet<String> {
    owners.into_iter().map(|owner| owner.to_lowercase()).collect()
}
