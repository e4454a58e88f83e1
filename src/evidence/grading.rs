//! Grades what the diff measured: against lineage, the plan's intent and the product's thresholds.

use std::collections::BTreeSet;

use super::{Subject, fold};
use crate::compiler::{ChangeKind, Direction, Name};
use crate::domain::change::{Change, Movement};
use crate::domain::code::Code;
use crate::domain::diff::{RowCounts, RowDiff};
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::governance::DiffLimits;
use crate::domain::{due, words};

/// A grade, and the end of the sentence that says why.
type Verdict = (Grade, String);

pub fn check(subject: &Subject, changes: &[Change]) -> Vec<Finding> {
    let each = |check: fn(&Subject, &Change) -> Option<Finding>| {
        fold::by_cause(
            subject,
            changes.iter().filter_map(|change| check(subject, change)).collect(),
        )
    };
    let mut findings = [each(moved), each(drifted), each(note)].concat();
    for change in changes {
        if change.preview.is_some() {
            findings.extend(fold::by_cause(subject, moves_later(change, changes)));
        }
        findings.extend(unmeasured(change));
        findings.extend(left_behind(subject, change));
    }
    findings
}

fn finding(grade: Grade, model: &Name, about: &str, message: String) -> Finding {
    Finding::new(Check::Diff, grade, Some(model), about, message)
}

fn moved(subject: &Subject, change: &Change) -> Option<Finding> {
    let (model, diff) = (&change.model, change.diff.as_ref()?);
    subject.served.relation(model).and(subject.candidate.relation(model))?;
    let movement = change.caused().filter(|it| it.rows.moved())?;
    let unexplained =
        Some(change.unexplained(&movement)).filter(|it| !it.is_empty() && subject.is_proposal());
    let verdicts = [
        threshold(subject, model, &movement.rows),
        unexplained.map(|what| {
            let has_no_control = subject.released().model(model).is_some_and(due::builds_in_order);
            let hint = if has_no_control { ", though its sources may have moved" } else { "" };
            (
                Grade::Suspicious,
                format!("nothing in the code's change explains {}{hint}", words::list(what, ", ")),
            )
        }),
        (diff.repeated_keys_after > 0 && diff.repeated_keys_before == 0).then(|| {
            let keys = words::count(diff.repeated_keys_after, "value");
            (
                Grade::Suspicious,
                format!(
                    "its key ({}) was unique, and now rows share {keys}",
                    words::list(&diff.key, ", ")
                ),
            )
        }),
        Some(intent(subject, model, &movement, diff)),
    ];
    let verdicts: Vec<_> = verdicts.into_iter().flatten().collect();
    let grade = verdicts.iter().map(|(grade, _)| *grade).max()?;

    let scope =
        change.preview.map(|interval| format!("in a preview of {interval}, ")).unwrap_or_default();
    let aside = change.drift.as_ref().map_or("", |_| "apart from source drift, ");
    let places =
        diff.concentration.iter().filter(|_| change.drift.is_none()).map(ToString::to_string);
    let keyless = diff
        .key
        .is_empty()
        .then(|| "without a grain, a changed row counts as removed and added".into());
    let reasons = verdicts
        .into_iter()
        .filter(|it| it.0 >= grade.min(Grade::Review) && !it.1.is_empty())
        .map(|it| it.1);
    let parts = [format!("{scope}{aside}{movement}")]
        .into_iter()
        .chain(places)
        .chain(keyless)
        .chain(reasons);
    Some(finding(subject.tempered(grade), model, "rows", words::list(parts, "; ")))
}

/// A limit that the plan raises or removes still makes passing it suspicious.
fn threshold(subject: &Subject, model: &Name, rows: &RowCounts) -> Option<Verdict> {
    let share = rows.share_changed();
    let passed = |code: &Code, limit: fn(&DiffLimits) -> Option<f64>| {
        limit(&code.governance.promises(model)?.diff).filter(|limit| share > *limit)
    };
    let (released, proposed) = (subject.released(), subject.proposed());
    let limits = [
        (Grade::Blocked, "`blocked_above`", passed(proposed, |it| it.blocked_above)),
        (Grade::Suspicious, "released `blocked_above`", passed(released, |it| it.blocked_above)),
        (
            Grade::Suspicious,
            "`suspicious_above`",
            passed(released, |it| it.suspicious_above)
                .or(passed(proposed, |it| it.suspicious_above)),
        ),
    ];
    limits.into_iter().find_map(|(grade, name, limit)| {
        Some((
            grade,
            format!(
                "that is {}, and the product's {name} is {}",
                words::percent(share),
                words::percent(limit?)
            ),
        ))
    })
}

fn intent(
    subject: &Subject,
    model: &Name,
    Movement { rows, columns }: &Movement,
    diff: &RowDiff,
) -> Verdict {
    let expected = subject.plan.intent.expect.iter();
    let declared: Vec<_> =
        expected.filter(|it| it.model.as_ref().is_none_or(|name| name == model)).collect();
    if declared.is_empty() {
        return (Grade::Review, String::new());
    }
    let is_declared = |name: &&String| {
        declared.iter().any(|it| it.columns.is_empty() || it.columns.contains(name))
    };
    let undeclared: Vec<_> = columns.iter().filter(|name| !is_declared(name)).collect();
    let names_columns = declared.iter().all(|it| !it.columns.is_empty());
    let gained = rows.added.saturating_sub(rows.removed) as f64 / rows.before().max(1) as f64;
    match declared.iter().filter_map(|it| it.max_changed).reduce(f64::min) {
        _ if !undeclared.is_empty() => {
            (Grade::Suspicious, format!("the intent does not name {}", words::names(undeclared)))
        }
        Some(limit) if rows.share_changed() > limit => {
            let [share, limit] = [rows.share_changed(), limit].map(words::percent);
            (Grade::Suspicious, format!("that is {share}, and the intent allows {limit}"))
        }
        // Rows that do not match cannot show which of their columns moved.
        _ if diff.key.is_empty() && names_columns => {
            (Grade::Review, "so the intent's columns cannot be checked".into())
        }
        limit if limit.map_or(names_columns && gained > 0.0, |limit| gained > limit) => {
            (Grade::Review, "the intent does not cover so many more rows".into())
        }
        _ => (Grade::Expected, "within the intent".into()),
    }
}

/// The next run would bring a whole table the same drift. No run would rewrite an incremental one's history.
fn drifted(subject: &Subject, change: &Change) -> Option<Finding> {
    let source = &change.drift.as_ref()?.source;
    let is_history = subject.released().model(&change.model)?.kind.incremental().is_some();
    let (grade, effect) = match is_history {
        true => (Grade::Review, "the rebuild brings that into intervals that were already built"),
        false => (Grade::Expected, "the released code gives the same on today's sources"),
    };
    Some(finding(
        grade,
        &change.model,
        "drift",
        format!("source drift, and not this change: {source}; {effect}"),
    ))
}

/// What a reader of the counts should know.
fn note(_: &Subject, change: &Change) -> Option<Finding> {
    let (model, diff) = (&change.model, change.diff.as_ref()?);
    if let Some(interval) = change.preview.filter(|_| change.rows == Some(RowCounts::default())) {
        let message =
            format!("a preview of {interval} has no rows, so it shows nothing of the new code");
        return Some(finding(Grade::Review, model, "empty", message));
    }
    let message = format!(
        "its key ({}) is not unique: rows share {}, and those were compared as multisets",
        words::list(&diff.key, ", "),
        words::count(diff.repeated_keys, "value")
    );
    (diff.repeated_keys_before > 0).then(|| finding(Grade::Expected, model, "key", message))
}

/// A forward-only change moves no row of today's, but its readers will follow it.
fn moves_later(cause: &Change, changes: &[Change]) -> Vec<Finding> {
    let followers = changes.iter().filter(|it| it.follows.as_ref() == Some(&cause.model));
    let reached = followers.filter(|it| it.change == ChangeKind::Indirect && !it.moved());
    let message = format!("it can move from the next run on, with `{}`", cause.model);
    reached.map(|change| finding(Grade::Review, &change.model, "later", message.clone())).collect()
}

fn unmeasured(change: &Change) -> Option<Finding> {
    let columns = words::names(&change.unmeasured);
    let message = format!("the plan changes how {columns} is computed, which the diff ignores");
    (!columns.is_empty()).then(|| finding(Grade::Review, &change.model, "unmeasured", message))
}

/// Tables that read what moved in `parent`, and keep the rows that they computed from its old values.
fn left_behind(subject: &Subject, parent: &Change) -> Vec<Finding> {
    // New rows from a source reach a child with its next run, as they always do.
    let is_news = |it: &Movement| {
        it.size() > it.rows.added || parent.caused().is_some_and(|own| own.rows.moved())
    };
    let movement = parent.measured().filter(|it| it.rows.moved() && is_news(it));
    let is_rebuilt =
        parent.rebuild && parent.change != ChangeKind::Added && subject.choices.roots.is_empty();
    let Some(movement) = movement.filter(|_| is_rebuilt && subject.is_proposal()) else {
        return vec![];
    };

    let (code, graph) = (subject.proposed(), &subject.proposed().project.graph);
    let mut kept = due::readers(code, &parent.model);
    kept.retain(|name| subject.change(name).is_none_or(|it| it.kind == ChangeKind::Metadata));
    if kept.is_empty() {
        return vec![];
    }
    let are_rows_moved =
        movement.rows.removed > 0 || parent.caused().is_some_and(|own| own.rows.added > 0);
    let by_rows = parent
        .columns
        .iter()
        .filter(|_| are_rows_moved && !parent.row_set && parent.drift.is_none());
    let columns: Vec<_> = movement.columns.iter().chain(by_rows).collect();
    let fed =
        columns.iter().flat_map(|column| graph.trace(&parent.model, column, Direction::Downstream));
    let fed: BTreeSet<_> = fed.map(|edge| edge.to).collect();
    let is_whole =
        are_rows_moved && (parent.row_set || parent.drift.is_some() || columns.is_empty());

    let what = if is_whole { "rows".into() } else { words::names(columns) };
    let cause = parent.drift.as_ref().map_or("", |_| ", by source drift");
    let message =
        format!("it is not rebuilt, but {what} of `{}` moved under it{cause}", parent.model);
    kept.into_iter()
        .filter(|name| is_whole || fed.contains(name))
        .map(|child| finding(Grade::Suspicious, child, "stale", message.clone()))
        .collect()
}
