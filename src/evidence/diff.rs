//! The row diff of each changed model, graded against the plan's intent.

use super::{Subject, concurrently, preview, rowset};
use crate::compiler::incremental::Strategy;
use crate::compiler::{ChangeKind, Name, lexer};
use crate::domain::diff::{DiffRules, RowCounts, RowDiff};
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::interval::Interval;
use crate::domain::lineup::When;
use crate::domain::packet::Change;
use crate::domain::plan::Intent;
use crate::domain::words;
use crate::warehouse::{Result, Rowset, refusal};

/// Fills in each change's `rows` and `diff`.
pub async fn check(subject: &Subject<'_>, changes: &mut [Change]) -> Result<Vec<Finding>> {
    let is_measured = |change: &&mut Change| {
        subject.replaces(&change.model) || subject.choices.forward_only.contains(&change.model)
    };
    let work = changes.iter_mut().filter(is_measured).map(|change| measure(subject, change));
    let mut findings = concurrently(subject.concurrency, work.collect()).await?.concat();

    // What reads a forward-only model moves only after the next run, but its owner must hear now.
    let graph = &subject.candidate.code.project.graph;
    for cause in changes.iter().filter(|change| {
        change.preview.is_some()
            && change.rows.is_some_and(|rows| rows.moved() || rows.before() == 0)
    }) {
        let below = graph.downstream(&cause.model);
        let reached = changes
            .iter()
            .filter(|c| c.change == ChangeKind::Indirect && !c.moved() && below.contains(&c.model));
        findings.extend(reached.map(|change| {
            let message = format!("it can move from the next run on, with `{}`", cause.model);
            Finding::new(Check::Diff, Grade::Review, Some(&change.model), "later", message)
        }));
    }
    Ok(findings)
}

async fn compare(
    subject: &Subject<'_>,
    model: &Name,
    preview: Option<Interval>,
) -> Result<(RowCounts, RowDiff)> {
    let rows = async |lineup| match preview {
        Some(interval) => preview::rows(subject, lineup, model, interval).await,
        None => rowset(lineup, model, When::at(subject.time)),
    };
    let (before, after) = (rows(subject.served).await?, rows(subject.candidate).await?);
    let rules = DiffRules { key: key(subject, model, [&before, &after]), ..DiffRules::default() };
    subject.warehouse.diff(subject.login, before.as_ref(), after.as_ref(), &rules).await
}

async fn measure(subject: &Subject<'_>, change: &mut Change) -> Result<Vec<Finding>> {
    let model = &change.model;
    let finding =
        |grade, about: &str, message| Finding::new(Check::Diff, grade, Some(model), about, message);
    change.preview = preview::interval(subject, model);
    let (rows, diff) = match refusal(compare(subject, model, change.preview).await)? {
        Ok(measured) => measured,
        Err(cause) => {
            let message = format!("its rows could not be compared: {cause}");
            return Ok(vec![finding(Grade::Suspicious, "error", message)]);
        }
    };

    let mut findings = vec![];
    if let Some(interval) = change.preview.filter(|_| rows == RowCounts::default()) {
        let message =
            format!("a preview of {interval} has no rows, so it shows nothing of the new code");
        findings.push(finding(Grade::Review, "empty", message));
    }
    if diff.repeated_keys > 0 {
        let message = format!(
            "its key ({}) is not unique: rows share {}, and those were compared as multisets",
            words::list(&diff.key, ", "),
            words::count(diff.repeated_keys, "value")
        );
        findings.push(finding(Grade::Expected, "key", message));
    }
    if subject.served.relation(model).and(subject.candidate.relation(model)).is_some()
        && rows.moved()
    {
        let (grade, remark) = grade(&subject.plan.intent, model, &rows, &diff);
        let scope = change
            .preview
            .map(|interval| format!("in a preview of {interval}, "))
            .unwrap_or_default();
        findings.push(finding(grade, "rows", format!("{scope}{}{remark}", movement(&rows, &diff))));
    }
    (change.rows, change.diff) = (Some(rows), Some(diff));
    Ok(findings)
}

/// The first grain or unique key, proposed or released, whose columns both versions have.
fn key(subject: &Subject, model: &Name, sides: [&Option<Rowset>; 2]) -> Vec<String> {
    let is_shared = |name: &String| {
        sides.iter().copied().flatten().all(|side| side.columns.iter().any(|c| c.name == *name))
    };
    let column = |sql: &String| lexer::lone_identifier(sql).map_or(sql.clone(), String::from);
    let versions = [subject.candidate, subject.served].map(|side| side.code.model(model));
    let mut keys = versions.into_iter().flatten().flat_map(|model| {
        let unique = match model.kind.strategy() {
            Some(Strategy::UniqueKey { key, .. }) => vec![key.iter().map(column).collect()],
            Some(Strategy::Scd(scd)) => {
                let key: Vec<_> = scd.key.iter().map(column).collect();
                vec![[&key[..], std::slice::from_ref(&scd.valid_from)].concat(), key]
            }
            _ => vec![],
        };
        // A dimension's grain repeats in its history.
        if matches!(model.kind.strategy(), Some(Strategy::Scd(_))) {
            unique
        } else {
            [model.grains.clone(), unique].concat()
        }
    });
    keys.find(|key| key.iter().all(is_shared)).unwrap_or_default()
}

fn moved_columns(diff: &RowDiff) -> impl Iterator<Item = &String> {
    diff.columns.iter().filter(|column| column.changed > 0).map(|column| &column.name)
}

fn movement(rows: &RowCounts, diff: &RowDiff) -> String {
    let changed = format!("changed in {}", words::names(moved_columns(diff)));
    let parts = [(rows.changed, &*changed), (rows.added, "added"), (rows.removed, "removed")];
    let parts = parts.iter().filter(|(count, _)| *count > 0);
    let parts = parts.map(|(count, what)| format!("{} {what}", words::count(*count, "row")));
    let keyless = if diff.key.is_empty() {
        "; without a grain, a changed row counts as removed and added"
    } else {
        ""
    };
    format!("{}, of {} before{keyless}", words::list(parts, ", "), words::number(rows.before()))
}

fn grade(intent: &Intent, model: &Name, rows: &RowCounts, diff: &RowDiff) -> (Grade, String) {
    let declared: Vec<_> =
        intent.expect.iter().filter(|e| e.model.as_ref().is_none_or(|m| m == model)).collect();
    if declared.is_empty() {
        return (Grade::Review, String::new());
    }
    let is_declared =
        |name: &&String| declared.iter().any(|e| e.columns.is_empty() || e.columns.contains(name));
    let undeclared: Vec<_> = moved_columns(diff).filter(|name| !is_declared(name)).collect();
    let limit = declared.iter().filter_map(|expectation| expectation.max_changed).reduce(f64::min);
    match limit {
        _ if !undeclared.is_empty() => {
            (Grade::Suspicious, format!("; the intent does not name {}", words::names(undeclared)))
        }
        Some(limit) if rows.share_changed() > limit => {
            let (share, limit) = (rows.share_changed() * 100.0, limit * 100.0);
            (Grade::Suspicious, format!("; that is {share:.1}%, and the intent allows {limit:.1}%"))
        }
        // Rows that do not match cannot show which of their columns moved.
        _ if diff.key.is_empty()
            && declared.iter().all(|expectation| !expectation.columns.is_empty()) =>
        {
            (Grade::Review, "; so the intent's columns cannot be checked".into())
        }
        _ => (Grade::Expected, "; within the intent".into()),
    }
}
