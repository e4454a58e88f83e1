//! The row diff of each changed model, graded against the plan's intent.

use super::{Subject, concurrently};
use crate::compiler::{ChangeKind, Name};
use crate::domain::diff::{RowCounts, RowDiff};
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::packet::Change;
use crate::domain::plan::Intent;
use crate::domain::words;
use crate::warehouse::{Result, refusal};

/// Fills in each change's `rows` and `diff`.
pub async fn check(subject: &Subject<'_>, changes: &mut [Change]) -> Result<Vec<Finding>> {
    let measurable = changes.iter_mut().filter(|change| change.change != ChangeKind::Metadata);
    let work =
        measurable.filter(|change| subject.replaces(&change.model)).map(|c| measure(subject, c));
    Ok(concurrently(subject.concurrency, work.collect()).await?.concat())
}

async fn measure(subject: &Subject<'_>, change: &mut Change) -> Result<Vec<Finding>> {
    let model = &change.model;
    let finding =
        |grade, about: &str, message| Finding::new(Check::Diff, grade, Some(model), about, message);
    let (before, after) =
        (subject.served.snapshots.get(model), subject.candidate.snapshots.get(model));
    let measured = subject.warehouse.diff(subject.login, before, after, key(subject, model)).await;
    let (rows, diff) = match refusal(measured)? {
        Ok(measured) => measured,
        Err(cause) => {
            let message = format!("its rows could not be compared: {cause}");
            return Ok(vec![finding(Grade::Suspicious, "error", message)]);
        }
    };

    let mut findings = vec![];
    if diff.repeated_keys > 0 {
        let message = format!(
            "its key ({}) is not unique: rows share {}, and those were compared as multisets",
            words::list(&diff.key, ", "),
            words::count(diff.repeated_keys, "value")
        );
        findings.push(finding(Grade::Expected, "key", message));
    }
    if before.is_some() && after.is_some() && rows.moved() {
        let (grade, remark) = grade(&subject.plan.intent, model, &rows, &diff);
        findings.push(finding(grade, "rows", format!("{}{remark}", movement(&rows, &diff))));
    }
    (change.rows, change.diff) = (Some(rows), Some(diff));
    Ok(findings)
}

/// The first grain, proposed or released, whose columns both versions have.
fn key<'a>(subject: &Subject<'a>, model: &Name) -> &'a [String] {
    let sides = [subject.candidate, subject.served];
    let is_shared = |name: &String| {
        let mut snapshots = sides.iter().filter_map(|side| side.snapshots.get(model));
        snapshots.all(|snapshot| snapshot.columns.iter().any(|column| column.name == *name))
    };
    let mut grains =
        sides.iter().filter_map(|side| side.code.model(model)).flat_map(|model| &model.grains);
    grains.find(|grain| grain.iter().all(is_shared)).map_or(&[], Vec::as_slice)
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
        _ => (Grade::Expected, "; within the intent".into()),
    }
}
