//! The checks. Each has a file of its own and returns findings; [`examine`] makes the packet.

mod ability;
mod agent;
mod analysis;
pub mod audit;
mod changes;
mod constraint;
mod consumer;
mod contract;
mod control;
mod diff;
mod eval;
mod fold;
mod forecast;
mod freshness;
mod grading;
mod history;
mod lint;
mod metric;
mod obstacle;
mod policy;
mod preview;
mod promise;
pub mod recheck;
mod require;
mod revert;
mod rollback;
mod rule;
mod schema;
mod spared;
mod standalone;
mod subject;
mod tag;
mod takeover;
pub mod test;
mod version;

use futures_util::{StreamExt as _, TryStreamExt as _, stream};

pub use self::changes::unified;
pub use self::forecast::forecast;
pub use self::subject::Subject;
use self::subject::{rowset, unrendered};
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::packet::Packet;
use crate::domain::plan::Plan;
use crate::domain::requirement;
use crate::warehouse::Result;

pub async fn examine(subject: &Subject<'_>) -> Result<Packet> {
    let mut packet = changes::describe(subject);
    let unmeasured = diff::measure(subject, &mut packet.changes).await?;
    let control = control::separate_drift(subject, &mut packet.changes).await?;
    let (changes, scope) = (&packet.changes, audit::scope(subject));

    let mut findings = [
        unmeasured,
        grading::check(subject, changes),
        schema::check(subject, changes),
        tag::check(subject),
        history::check(subject),
        rule::check(subject),
        revert::check(subject),
        promise::check(subject),
        version::check(subject, changes),
        lint::check(subject),
        analysis::check(subject),
        constraint::check(subject).await?,
        obstacle::check(subject).await?,
    ]
    .concat();
    findings.extend(spared::check(subject, changes, &findings));
    let found = &mut findings;
    packet.audits = keep(found, audit::check(subject, &scope).await?);
    packet.audits.extend(keep(found, standalone::check(subject).await?));
    packet.tests = keep(found, test::check(subject, &scope).await?);
    packet.contracts = keep(found, contract::check(subject).await?);
    packet.metrics = keep(found, metric::check(subject, changes, &control).await?);
    packet.freshness = keep(found, freshness::check(subject).await?);
    packet.policies = keep(found, policy::check(subject, changes).await?);
    packet.consumers = keep(found, consumer::check(subject, changes));
    packet.evals = keep(found, eval::check(subject, changes, &control).await?);
    packet.takeover = keep(found, takeover::check(subject, changes));
    packet.caveats = keep(found, ability::check(subject));
    packet.awaited = keep(found, require::check(subject, &packet));
    packet.add(findings);

    (packet.backfills, packet.decisions) =
        (history::backfills(subject), subject.choices.decisions.clone());
    packet.rollback = match &packet.takeover {
        Some(report) => takeover::way_back(report),
        None => rollback::describe(subject, &packet.changes),
    };
    let (released, proposed) = (subject.released(), subject.proposed());
    if needs_review(subject, &packet.findings) {
        packet.requirements = requirement::required(released, proposed, &packet);
    }
    if subject.protected {
        packet.told = requirement::told(released, proposed, &packet);
    }
    Ok(packet)
}

/// Gives a check's results, and keeps its findings with the others.
fn keep<T>(findings: &mut Vec<Finding>, (results, found): (T, Vec<Finding>)) -> T {
    findings.extend(found);
    results
}

/// A rollback of the latest release returns to code that was approved as a whole. It needs no
/// second approval unless it loosens a rule or takes a risk.
fn needs_review(subject: &Subject, findings: &[Finding]) -> bool {
    let risky = |finding: &Finding| {
        finding.grade == Grade::Suspicious
            || (finding.check == Check::Rule && finding.grade >= Grade::Review)
    };
    let Plan { rollback_of, base_release, .. } = subject.plan;
    let undoes_latest = rollback_of.is_some() && rollback_of == base_release;
    subject.protected && (!undoes_latest || findings.iter().any(risky))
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

/// The same for work that gives results and findings.
async fn gather<T>(
    subject: &Subject<'_>,
    work: Vec<impl Future<Output = Result<(T, Vec<Finding>)>>>,
) -> Result<(Vec<T>, Vec<Finding>)> {
    let (results, findings): (_, Vec<_>) =
        concurrently(subject.concurrency, work).await?.into_iter().unzip();
    Ok((results, findings.concat()))
}

async fn numbered<T>(at: usize, work: impl Future<Output = Result<T>>) -> Result<(usize, T)> {
    Ok((at, work.await?))
}
