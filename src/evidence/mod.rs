//! The checks. Each has a file of its own and returns findings; [`examine`] makes the packet.

mod analysis;
pub mod audit;
mod changes;
mod constraint;
mod consumer;
mod diff;
mod history;
mod lint;
mod preview;
mod rollback;
mod rule;
mod schema;
mod standalone;
pub mod test;

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::{StreamExt as _, TryStreamExt as _, stream};

use crate::compiler::{Comparison, Diagnostic, ModelChange, Name};
use crate::domain::candidate::Choices;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::interval::Intervals;
use crate::domain::lineup::{Lineup, Overlays, When};
use crate::domain::packet::Packet;
use crate::domain::plan::Plan;
use crate::domain::snapshot::Tables;
use crate::domain::swap::Swap;
use crate::domain::{DateTime, requirement};
use crate::warehouse::{Error, Login, Result, RowPatch, Rowset, Warehouse};

pub use self::consumer::finding as obstacle_finding;

/// What is examined: a plan's candidate, built, beside what its environment serves.
pub struct Subject<'a> {
    pub warehouse: &'a dyn Warehouse,
    pub login: Login,
    pub concurrency: usize,
    pub time: DateTime,
    pub plan: &'a Plan,
    pub protected: bool,
    pub rollback_window: Duration,
    pub served: &'a Lineup,
    pub candidate: &'a Lineup,
    pub comparison: &'a Comparison,
    pub choices: &'a Choices,
    pub tables: &'a Tables,
    pub patches: &'a BTreeMap<Name, RowPatch>,
    pub swap: &'a Swap,
}

impl Subject<'_> {
    fn change(&self, model: &Name) -> Option<&ModelChange> {
        self.comparison.changes.iter().find(|change| change.model == *model)
    }

    /// Whether the candidate shows `model` from another table or view, or with a patch under it.
    fn replaces(&self, model: &Name) -> bool {
        self.served.relation(model) != self.candidate.relation(model)
            || self.candidate.overlays.contains_key(model)
    }

    /// The intervals of `model` that the plan computes, as opposed to keeping or copying.
    fn computed(&self, model: &Name) -> Intervals {
        let built = |table: &Name| {
            self.tables.get(table).map(|it| it.intervals.clone()).unwrap_or_default()
        };
        match (self.patches.get(model), self.candidate.snapshots.get(model)) {
            (Some(patch), _) => built(&patch.rows),
            (_, Some(own)) if own.plan_id == self.plan.id => {
                match own.origin.as_ref().filter(|it| !it.adopted) {
                    Some(origin) => origin
                        .redo
                        .map(|redo| built(&own.relation).within(redo))
                        .unwrap_or_default(),
                    None => built(&own.relation),
                }
            }
            _ => Intervals::default(),
        }
    }
}

/// A model's rows in `lineup`. An embedded model has none.
fn rowset(lineup: &Lineup, model: &Name, when: When) -> Result<Option<Rowset>> {
    let sql = lineup.renderer(when, &Overlays::new()).rows(model).map_err(unrendered)?;
    Ok(sql
        .zip(lineup.snapshots.get(model))
        .map(|(sql, snapshot)| Rowset { sql, columns: snapshot.columns.clone() }))
}

fn unrendered(error: Diagnostic) -> Error {
    Error::Refused(error.to_string())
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
        constraint::check(subject).await?,
        history::check(subject),
        lint::check(subject),
        diff::check(subject, &mut packet.changes).await?,
        schema::check(subject, &packet.changes),
        rule::check(subject),
        consumer::check(subject).await?,
        analysis::check(subject),
    ];
    packet.add(findings.into_iter().flatten());
    (packet.backfills, packet.decisions) =
        (history::backfills(subject), subject.choices.decisions.clone());
    packet.rollback = rollback::describe(subject, &packet.changes);
    if needs_review(subject, &packet.findings) {
        let (released, proposed) = (&subject.served.code, &subject.candidate.code);
        packet.requirements =
            requirement::required(released, proposed, &packet.changes, &packet.findings);
    }
    Ok(packet)
}

/// Reruns, just before the swap, the checks that can block and whose answer can have changed.
/// `written` are the models that catching up has added rows to.
pub async fn blockers_now(subject: &Subject<'_>, written: &[&Name]) -> Result<Vec<Finding>> {
    let mut scope = audit::scope(subject);
    scope.retain(|model| written.contains(model) || !audit::is_settled(subject, model));
    let mut findings = audit::check(subject, &scope).await?.1;
    findings.extend(standalone::check(subject).await?.1);
    findings.extend(constraint::check(subject).await?);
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
