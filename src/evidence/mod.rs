//! The checks. Each has a file of its own and returns findings; [`examine`] makes the packet.

mod analysis;
pub mod audit;
mod changes;
mod consumer;
mod diff;
mod lint;
mod rollback;
mod rule;
mod schema;
mod standalone;
pub mod test;

use futures_util::{StreamExt as _, TryStreamExt as _, stream};

use crate::compiler::{Comparison, ModelChange, Name};
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::lineup::Lineup;
use crate::domain::packet::Packet;
use crate::domain::plan::Plan;
use crate::domain::swap::Swap;
use crate::domain::{DateTime, requirement};
use crate::warehouse::{Login, Result, Warehouse};

pub use self::consumer::finding as obstacle_finding;

/// What is examined: a plan's candidate, built, beside what its environment serves.
pub struct Subject<'a> {
    pub warehouse: &'a dyn Warehouse,
    pub login: Login,
    pub concurrency: usize,
    pub time: DateTime,
    pub plan: &'a Plan,
    pub protected: bool,
    pub served: &'a Lineup,
    pub candidate: &'a Lineup,
    pub comparison: &'a Comparison,
    pub swap: &'a Swap,
}

impl Subject<'_> {
    fn change(&self, model: &Name) -> Option<&ModelChange> {
        self.comparison.changes.iter().find(|change| change.model == *model)
    }

    /// Whether the candidate holds `model` in another table or view than the one being served.
    fn replaces(&self, model: &Name) -> bool {
        self.served.relation(model) != self.candidate.relation(model)
    }
}

pub async fn examine(subject: &Subject<'_>) -> Result<Packet> {
    let mut packet = changes::describe(subject);
    let scope = audit::scope(subject);
    let (audits, audit_findings) = audit::check(subject, &scope).await?;
    let (standalone, standalone_findings) = standalone::check(subject).await?;
    let (tests, test_findings) = test::check(subject, &scope).await?;
    (packet.audits, packet.tests) = ([audits, standalone].concat(), tests);
    let findings = [
        audit_findings,
        standalone_findings,
        test_findings,
        lint::check(subject),
        diff::check(subject, &mut packet.changes).await?,
        schema::check(subject, &packet.changes),
        rule::check(subject),
        consumer::check(subject).await?,
        analysis::check(subject),
    ];
    packet.add(findings.into_iter().flatten());
    packet.rollback = rollback::describe(subject, &packet.changes);
    if needs_review(subject, &packet.findings) {
        let (released, proposed) = (&subject.served.code, &subject.candidate.code);
        packet.requirements =
            requirement::required(released, proposed, &packet.changes, &packet.findings);
    }
    Ok(packet)
}

/// Reruns, just before the swap, the checks that can block and whose answer can have changed.
pub async fn blockers_now(subject: &Subject<'_>) -> Result<Vec<Finding>> {
    let mut scope = audit::scope(subject);
    scope.retain(|model| !audit::is_settled(subject, model));
    let mut findings = audit::check(subject, &scope).await?.1;
    findings.extend(standalone::check(subject).await?.1);
    findings.extend(consumer::check(subject).await?);
    findings.retain(|finding| finding.grade == Grade::Blocked);
    Ok(findings)
}

/// A rollback returns to code that was approved before. It needs no second approval unless it
/// loosens a rule or takes a risk.
fn needs_review(subject: &Subject, findings: &[Finding]) -> bool {
    let risky = |finding: &Finding| {
        finding.grade == Grade::Suspicious
            || (finding.check == Check::Rule && finding.grade >= Grade::Review)
    };
    subject.protected && (subject.plan.rollback_of.is_none() || findings.iter().any(risky))
}

/// The results of `work`, in its order, with at most `limit` going on at once.
pub async fn concurrently<T>(
    limit: usize,
    work: Vec<impl Future<Output = Result<T>>>,
) -> Result<Vec<T>> {
    let numbered: Vec<_> =
        work.into_iter().enumerate().map(|(at, work)| numbered(at, work)).collect();
    let mut done: Vec<_> = stream::iter(numbered).buffer_unordered(limit).try_collect().await?;
    done.sort_by_key(|(at, _)| *at);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}

async fn numbered<T>(at: usize, work: impl Future<Output = Result<T>>) -> Result<(usize, T)> {
    Ok((at, work.await?))
}
