//! Measures the rows of each changed model against those that are served.

use std::collections::BTreeSet;

use super::{Subject, preview, rowset, takeover};
use crate::compiler::Name;
use crate::domain::change::Change;
use crate::domain::diff::{self, DiffRules, RowCounts, RowDiff};
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::interval::Interval;
use crate::domain::lineup::{Lineup, When};
use crate::domain::schema::SchemaDiff;
use crate::warehouse::{Result, Rowset, refusal};

/// Fills in each change's `rows` and `diff`. A diff that cannot run is a finding.
pub async fn measure(subject: &Subject<'_>, changes: &mut [Change]) -> Result<Vec<Finding>> {
    let is_measured = |change: &&mut Change| {
        subject.replaces(&change.model) || subject.choices.forward_only.contains(&change.model)
    };
    let work = changes.iter_mut().filter(is_measured).map(|change| measure_one(subject, change));
    let failures = subject.step("comparing rows", work.collect()).await?;
    mark_followers(subject, changes);
    Ok(failures.into_iter().flatten().collect())
}

/// A preview without rows shows nothing, so it too is taken to move what lies below.
fn mark_followers(subject: &Subject, changes: &mut [Change]) {
    let moves_later = |it: &&Change| {
        it.preview.is_some() && it.rows.is_some_and(|rows| rows.moved() || rows.before() == 0)
    };
    let causes: Vec<_> = changes.iter().filter(moves_later).map(|it| it.model.clone()).collect();
    for cause in causes {
        let below = subject.proposed().project.graph.downstream(&cause);
        for change in changes.iter_mut().filter(|it| it.model != cause && below.contains(&it.model))
        {
            change.follows.get_or_insert_with(|| cause.clone());
        }
    }
}

async fn measure_one(subject: &Subject<'_>, change: &mut Change) -> Result<Option<Finding>> {
    let model = &change.model;
    change.preview = preview::interval(subject, model);
    match refusal(
        compare(subject, model, [subject.served, subject.candidate], change.preview).await,
    )? {
        Ok((rows, diff)) => {
            let is_edited = |column: &&String| {
                let [old, new] = [subject.released(), subject.proposed()]
                    .map(|code| code.project.graph.column_fingerprint(model, column));
                old != new
            };
            change.unmeasured = diff.ignored.iter().filter(is_edited).cloned().collect();
            (change.rows, change.diff) = (Some(rows), Some(diff));
            Ok(None)
        }
        Err(cause) => {
            let message = format!("its rows could not be compared: {cause}");
            Ok(Some(Finding::new(Check::Diff, Grade::Suspicious, Some(model), "error", message)))
        }
    }
}

pub async fn compare(
    subject: &Subject<'_>,
    model: &Name,
    [before, after]: [&Lineup; 2],
    preview: Option<Interval>,
) -> Result<(RowCounts, RowDiff)> {
    let rows = async |lineup| match preview {
        Some(interval) => preview::rows(subject, lineup, model, interval).await,
        None => rowset(lineup, model, When::at(subject.time)),
    };
    let (before, after) = (rows(before).await?, rows(after).await?);
    let before = before.or(takeover::rows(subject, model)?);
    let rules = rules(subject, model, &Vec::from_iter(before.iter().chain(&after)));
    subject.warehouse.diff(subject.login, before.as_ref(), after.as_ref(), &rules).await
}

/// Only what both versions of the rules pass over is passed over, so a plan cannot hide its own effect.
fn rules(subject: &Subject, model: &Name, sides: &[&Rowset]) -> DiffRules {
    let codes = [subject.proposed(), subject.released()]
        .into_iter()
        .filter(|code| code.model(model).is_some());
    let versions: Vec<_> = codes.clone().filter_map(|code| code.model(model)).collect();
    let limits = codes
        .map(|code| code.governance.promises(model).map(|it| it.diff.clone()).unwrap_or_default());
    let limits = limits.reduce(|mut both, other| {
        both.ignore.retain(|column| other.ignore.contains(column));
        both.tolerance.retain(|column, amount| {
            other.tolerance.get(column).inspect(|it| *amount = amount.min(**it)).is_some()
        });
        both
    });
    let mut limits = limits.unwrap_or_default();

    let columns = || sides.iter().flat_map(|side| &side.columns);
    let is_shared =
        |name: &&str| sides.iter().all(|side| side.columns.iter().any(|it| it.name == *name));
    let shared: BTreeSet<_> =
        columns().map(|column| column.name.as_str()).filter(is_shared).collect();
    limits.ignore.retain(|column| shared.contains(column.as_str()));
    limits.tolerance.retain(|column, _| shared.contains(column.as_str()));
    let mut restricted = subject.secrets.among(model, columns().map(|it| it.name.as_str()));
    if let Some(handover) =
        subject.choices.handovers.get(model).filter(|_| !subject.secrets.is_empty())
    {
        // No lineage tells what is in a column that only the incumbent has.
        let unknown = SchemaDiff::between(&handover.incumbent.columns, &handover.gives).removed;
        restricted.extend(unknown.into_iter().map(|column| column.name));
    }
    DiffRules {
        key: diff::key(&versions, &shared),
        ignore: limits.ignore,
        tolerance: limits.tolerance,
        time_column: diff::time_column(&versions),
        restricted,
    }
}
