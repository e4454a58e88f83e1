//! Where the state database and the warehouse disagree about what is live, as they do once either
//! is restored from a backup.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::environment::PRODUCTION;
use super::id::{EnvironmentId, PlanId};
use super::job::Task;
use super::release::ReleaseNumber;
use super::swap::Marker;

/// What the state database takes an environment to show.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Belief {
    pub id: EnvironmentId,
    pub name: String,
    pub release: Option<ReleaseNumber>,
    pub plan: Option<PlanId>,
    /// Its jobs. One of them may have swapped, and not yet recorded that.
    pub tasks: Vec<Task>,
}

impl Belief {
    fn allows(&self, live: Option<PlanId>) -> bool {
        let leads_there = |task: &Task| match *task {
            Task::Promote(plan) => live == Some(plan),
            Task::Delete(_) | Task::Eject(_) => live.is_none(),
            Task::Build(_) | Task::Run(_) | Task::Diff(_) | Task::Audit(_) => false,
        };
        self.plan == live || self.tasks.iter().any(leads_there)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Disagreement {
    pub environment_id: EnvironmentId,
    /// Null for one that the state database has never heard of.
    pub environment: Option<String>,
    /// The release that the state database takes to be live.
    pub release: Option<ReleaseNumber>,
    /// The plan that the warehouse's views show.
    pub live_plan: Option<PlanId>,
}

/// What becomes of an environment's views when it is let go of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Views {
    /// For their readers, and for an adoption to take up again.
    Kept,
    Dropped,
}

impl Disagreement {
    pub fn marker(&self) -> Marker {
        Marker { environment: self.environment_id, plan: self.live_plan }
    }

    /// Only `prod` can adopt. Any other environment's views would block its next plan for ever.
    pub fn views(&self) -> Views {
        if self.environment.as_deref() == Some(PRODUCTION) { Views::Kept } else { Views::Dropped }
    }
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.environment, self.release) {
            (Some(name), Some(number)) => write!(f, "`{name}` should serve release {number}")?,
            (Some(name), None) => write!(f, "`{name}` should serve no release")?,
            (None, _) => write!(f, "there should be no environment {}", self.environment_id)?,
        }
        match self.live_plan {
            Some(plan) => write!(f, ", but its release marker in the warehouse names plan {plan}"),
            None => write!(f, ", but the warehouse has no release marker for it"),
        }
    }
}

/// The two databases cannot be read at one instant, so the state is read before the markers and
/// after them. An environment that moved in between is at work, and not out of step.
pub fn disagreements(before: &[Belief], markers: &[Marker], after: &[Belief]) -> Vec<Disagreement> {
    let known = after.iter().map(|belief| belief.id);
    let all: BTreeSet<_> = known.chain(markers.iter().map(|marker| marker.environment)).collect();
    let found = all.into_iter().filter_map(|id| {
        let live = markers.iter().find(|marker| marker.environment == id).and_then(|it| it.plan);
        let [then, now] = [before, after].map(|beliefs| beliefs.iter().find(|it| it.id == id));
        let has_moved = then.map(|it| it.release) != now.map(|it| it.release);
        let is_allowed = then.into_iter().chain(now).any(|belief| belief.allows(live));
        (!has_moved && !is_allowed).then(|| Disagreement {
            environment_id: id,
            environment: now.map(|belief| belief.name.clone()),
            release: now.and_then(|belief| belief.release),
            live_plan: live,
        })
    });
    found.collect()
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Reconciliation {
    /// While there is any, the project takes no plan, and its janitor drops nothing.
    pub disagreements: Vec<Disagreement>,
    /// Those that this request has ended.
    pub let_go: Vec<Disagreement>,
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;

    fn plan(number: ReleaseNumber) -> PlanId {
        Uuid::from_u128(number as u128).into()
    }

    /// Each side is a release, whose plan has the same number, and the environment's jobs.
    fn disagree(
        before: (ReleaseNumber, &[Task]),
        live: Option<ReleaseNumber>,
        after: (ReleaseNumber, &[Task]),
    ) -> bool {
        let id = Uuid::nil().into();
        let [before, after] = [before, after].map(|(number, tasks)| {
            let (release, plan, tasks) = (Some(number), Some(plan(number)), tasks.to_vec());
            [Belief { id, name: PRODUCTION.into(), release, plan, tasks }]
        });
        let markers = live.map(|number| Marker { environment: id, plan: Some(plan(number)) });
        !disagreements(&before, markers.as_slice(), &after).is_empty()
    }

    #[test]
    fn work_that_is_going_on_is_no_disagreement() {
        let (promoting, deleting) = ([Task::Promote(plan(2))], [Task::Delete(Uuid::nil().into())]);
        assert!(!disagree((1, &[]), Some(1), (1, &[])));
        assert!(!disagree((1, &[]), Some(2), (1, &promoting)));
        assert!(!disagree((1, &[]), Some(2), (3, &[])));
        assert!(!disagree((1, &deleting), None, (1, &deleting)));

        assert!(disagree((1, &[]), Some(2), (1, &[])));
        assert!(disagree((2, &[]), Some(1), (2, &[])));
        assert!(disagree((1, &[]), None, (1, &[])));
        assert!(disagree((1, &promoting), Some(3), (1, &promoting)));
    }
}
