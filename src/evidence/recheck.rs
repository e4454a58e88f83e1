//! Just before the swap: the checks that can block, and whose answer can have changed since the review.

use std::collections::BTreeSet;

use super::{Subject, audit, changes, constraint, contract, eval, obstacle, policy, standalone};
use crate::compiler::Name;
use crate::domain::break_glass::BreakGlass;
use crate::domain::finding::{Finding, Grade};
use crate::domain::packet::{AuditOutcome, AuditResult, Packet};
use crate::domain::swap::Obstacle;
use crate::warehouse::Result;

/// What stands in a promotion's way.
#[derive(Default)]
pub struct Stops {
    /// New evidence against the plan.
    pub blockers: Vec<Finding>,
    /// Checks that could not run, and rights that are lacking. They say nothing about the plan.
    pub hindrances: Vec<Finding>,
}

impl Stops {
    pub fn of_audits<'a>(results: impl IntoIterator<Item = &'a AuditResult>) -> Self {
        let mut stops = Self::default();
        for result in results.into_iter().filter(|result| result.blocking) {
            let could_not_run = matches!(result.outcome, AuditOutcome::Error { .. });
            stops.list(could_not_run).extend(audit::finding(result));
        }
        stops
    }

    pub fn of_obstacles(obstacles: &[Obstacle]) -> Self {
        let mut stops = Self::default();
        for it in obstacles {
            stops.list(it.mend.is_some()).push(obstacle::finding(it));
        }
        stops
    }

    /// Glass is broken for what its breaker could see, and for nothing blocked that has come up since.
    pub fn past(mut self, glass: Option<&BreakGlass>, seen: &Packet) -> Self {
        for list in
            [&mut self.blockers, &mut self.hindrances].into_iter().filter(|_| glass.is_some())
        {
            list.retain(|found| {
                found.grade == Grade::Blocked && seen.blockers().all(|known| known.id != found.id)
            });
        }
        self
    }

    fn list(&mut self, is_hindrance: bool) -> &mut Vec<Finding> {
        if is_hindrance { &mut self.hindrances } else { &mut self.blockers }
    }
}

/// `written` are the models that catching up has added rows to.
pub async fn recheck(subject: &Subject<'_>, written: &[&Name], reviewed: &Packet) -> Result<Stops> {
    let mut stops = Stops::of_obstacles(&subject.warehouse.obstacles(subject.swap).await?);
    let is_blocked = |found: &Finding| found.grade == Grade::Blocked;

    let mut scope = audit::scope(subject);
    let is_written = BTreeSet::from_iter(written);
    scope.retain(|model| is_written.contains(model) || !audit::is_settled(subject, model));
    for (results, findings) in
        [audit::check(subject, &scope).await?, standalone::check(subject).await?]
    {
        let unrun = Stops::of_audits(&results).hindrances;
        for found in findings.into_iter().filter(is_blocked) {
            stops.list(unrun.iter().any(|it| it.id == found.id)).push(found);
        }
    }
    stops.blockers.extend(constraint::check(subject).await?);
    let changes = changes::of_models(subject);
    // A policy blocks only where it cannot be evaluated.
    stops
        .hindrances
        .extend(policy::check(subject, &changes).await?.1.into_iter().filter(is_blocked));

    // An eval that failed before the change too was for its owner to judge.
    let known = |found: &Finding| reviewed.findings.iter().find(|known| known.id == found.id);
    let evals = eval::recheck(subject, &changes, written).await?;
    let evals = evals.into_iter().filter(|found| known(found).is_none());
    for found in contract::check(subject).await?.1.into_iter().chain(evals) {
        match found.grade {
            Grade::Blocked => stops.blockers.push(found),
            // It could be checked for the review, and now cannot.
            Grade::Suspicious if known(&found).is_none_or(|it| it.grade < found.grade) => {
                stops.hindrances.push(found)
            }
            _ => {}
        }
    }
    Ok(stops)
}
