//! A plan's packet: the overview first, the detail after it, and what to do next at the end.

use anstyle::Style;

use super::text::*;
use crate::compiler::{Category, ChangeKind};
use crate::domain::diff::{Row, RowCounts, RowDiff};
use crate::domain::finding::Grade;
use crate::domain::governance::anyone_of;
use crate::domain::packet::{AuditOutcome, Change, Packet};
use crate::domain::plan::{Plan, PlanReport, Status};
use crate::domain::words;

/// Past this many characters a value is cut, unless it is one that changed.
const VALUE_WIDTH: usize = 28;

/// `full` also shows what is new and so has nothing to be compared with.
pub fn packet(report: &PlanReport, full: bool) -> Text {
    let PlanReport { plan, packet, .. } = report;
    let mut text = Text::default();
    let base =
        plan.base_release.map_or("as its first release".into(), |n| format!("against release {n}"));
    text.line(
        0,
        STRONG,
        format!("Plan {} for {} in {}, {base}", short_id(plan), plan.project, plan.environment),
    );
    text.line(0, FAINT, format!("submitted by {}", plan.submitter.sub));
    plan.intent.summary.iter().for_each(|summary| text.line(2, PLAIN, summary));

    if let Some(digest) = plan.digest {
        overview(&mut text, packet);
        let shown =
            packet.changes.iter().filter(|change| full || change.change != ChangeKind::Added);
        shown.for_each(|change| detail(&mut text, change));
        for file in packet.files.iter().filter(|_| full || plan.base_release.is_some()) {
            text.heading(&file.path);
            unified(&mut text, &file.diff);
        }
        super::runs::backfills(&mut text, &packet.backfills);
        for cleared in &packet.cleared {
            text.line(
                2,
                FAINT,
                format!(
                    "{} builds those intervals again in {}",
                    cleared.model, cleared.environment
                ),
            );
        }
        audits(&mut text, packet);
        if !packet.tests.is_empty() {
            text.heading("Unit tests");
            super::records::test_failures(&mut text, 2, &packet.tests);
        }
        findings(&mut text, packet);
        approvals(&mut text, report);
        text.heading("Rollback");
        text.line(2, PLAIN, &packet.rollback.how);
        packet.rollback.limits.iter().for_each(|limit| text.line(2, FAINT, limit));
        text.gap();
        text.line(0, FAINT, format!("digest {digest}"));
    }
    conclude(&mut text, report);
    text
}

/// Where the plan stands, without its evidence.
pub fn outcome(report: &PlanReport) -> Text {
    let mut text = Text::default();
    conclude(&mut text, report);
    text
}

pub fn short_id(plan: &Plan) -> String {
    plan.id.to_string()[..8].to_owned()
}

pub fn status_style(status: Status) -> Style {
    match status {
        Status::Approved | Status::Released => GOOD,
        Status::Building | Status::InReview | Status::Promoting => NOTABLE,
        Status::Blocked | Status::Failed | Status::Rejected => BAD,
        Status::Stale | Status::Superseded | Status::Withdrawn => FAINT,
    }
}

fn conclude(text: &mut Text, PlanReport { plan, missing, .. }: &PlanReport) {
    let (id, style) = (short_id(plan), status_style(plan.status));
    match plan.release {
        Some(number) => text.line(
            0,
            style,
            format!("Plan {id} is live in {} as release {number}.", plan.environment),
        ),
        None => text.line(
            0,
            style,
            format!("Plan {id} is {}.", plan.status.to_string().replace('_', " ")),
        ),
    }
    plan.error.iter().for_each(|error| text.line(2, REMOVED, error));
    match plan.status {
        Status::Approved => text.commands(&[(&format!("assent promote {id}"), "makes it live")]),
        Status::Blocked | Status::Rejected => {
            missing.iter().for_each(|what| text.line(2, PLAIN, what))
        }
        Status::InReview => {
            missing.iter().for_each(|what| text.line(2, PLAIN, what));
            text.commands(&[(&format!("assent approve {id}"), "or `reject`, as an owner")]);
        }
        _ => {}
    }
}

pub fn movement(rows: Option<RowCounts>) -> String {
    let Some(rows) = rows else { return String::new() };
    let parts = [
        (rows.added, "added"),
        (rows.removed, "removed"),
        (rows.changed, "changed"),
        (rows.unchanged, "unchanged"),
    ];
    let parts = parts.iter().filter(|(count, _)| *count > 0);
    let text =
        words::list(parts.map(|(count, what)| format!("{} {what}", words::number(*count))), ", ");
    if text.is_empty() { "no rows".into() } else { text }
}

fn overview(text: &mut Text, packet: &Packet) {
    text.heading("Changes");
    if packet.changes.is_empty() {
        text.line(2, PLAIN, "No model changes.");
    }
    let changed = packet.changes.iter().map(|change| {
        let category = change
            .category
            .map(|c| if c == Category::Breaking { ", breaking" } else { ", non-breaking" });
        vec![
            cell(STRONG, &change.model),
            cell(
                PLAIN,
                format!("{}{}", words::label(&change.change), category.unwrap_or_default()),
            ),
            cell(
                FAINT,
                format!("{}{}", change.kind, if change.rebuild { ", new table" } else { "" }),
            ),
            cell(if change.moved() { NOTABLE } else { PLAIN }, movement(change.rows)),
            cell(
                FAINT,
                change.preview.map(|interval| format!("preview of {interval}")).unwrap_or_default(),
            ),
        ]
    });
    text.table(2, changed);
    if !packet.downstream.is_empty() {
        text.heading("Downstream, and not affected");
        text.table(
            2,
            packet
                .downstream
                .iter()
                .map(|model| vec![cell(PLAIN, &model.model), cell(FAINT, &model.reason)]),
        );
    }
}

fn detail(text: &mut Text, change: &Change) {
    text.heading(format!("{} ({})", change.model, change.product));
    change.reasons.iter().for_each(|reason| text.line(2, FAINT, reason));
    change.sql_diff.iter().for_each(|diff| unified(text, diff));
    if let Some(schema) = &change.schema {
        schema
            .added
            .iter()
            .for_each(|c| text.line(2, ADDED, format!("+ column {} {}", c.name, c.data_type)));
        schema
            .removed
            .iter()
            .for_each(|c| text.line(2, REMOVED, format!("- column {} {}", c.name, c.data_type)));
        schema.retyped.iter().for_each(|c| {
            text.line(2, NOTABLE, format!("~ column {} {} → {}", c.name, c.before, c.after))
        });
    }
    if let Some((rows, diff)) =
        change.rows.zip(change.diff.as_ref()).filter(|(rows, _)| rows.moved())
    {
        let matched = if diff.key.is_empty() {
            "compared whole".into()
        } else {
            format!("matched on {}", diff.key.join(", "))
        };
        text.gap();
        text.line(2, PLAIN, format!("Rows, {matched}: {}. Samples:", movement(Some(rows))));
        samples(text, diff);
    }
}

fn unified(text: &mut Text, diff: &str) {
    for line in diff.lines().skip(2) {
        let style = match line.as_bytes().first() {
            Some(b'+') => ADDED,
            Some(b'-') => REMOVED,
            Some(b' ') => PLAIN,
            _ => FAINT,
        };
        text.line(2, style, line);
    }
}

fn samples(text: &mut Text, diff: &RowDiff) {
    let marked = |mark: &str, style, cells: Vec<Cell>| [vec![cell(style, mark)], cells].concat();
    let header =
        marked("", FAINT, diff.columns.iter().map(|column| cell(FAINT, &column.name)).collect());
    let changed = diff.samples.changed.iter().map(|row| {
        let cells =
            row.before.iter().zip(&row.after).map(|(before, after)| match before == after {
                true => cell(PLAIN, brief(after)),
                false => cell(NOTABLE, format!("{} → {}", whole(before), whole(after))),
            });
        marked("~", NOTABLE, cells.collect())
    });
    let added = diff.samples.added.iter().map(|row| marked("+", ADDED, values(ADDED, row)));
    let removed = diff.samples.removed.iter().map(|row| marked("-", REMOVED, values(REMOVED, row)));
    text.table(2, [header].into_iter().chain(changed).chain(added).chain(removed));
}

fn values(style: Style, row: &Row) -> Vec<Cell> {
    row.iter().map(|value| cell(style, brief(value))).collect()
}

fn whole(value: &Option<String>) -> &str {
    value.as_deref().map_or("NULL", |value| if value.is_empty() { "''" } else { value })
}

fn brief(value: &Option<String>) -> String {
    let value = whole(value);
    value
        .char_indices()
        .nth(VALUE_WIDTH)
        .map_or(value.into(), |(at, _)| format!("{}…", &value[..at]))
}

fn audits(text: &mut Text, packet: &Packet) {
    if packet.audits.is_empty() {
        return;
    }
    text.heading("Audits");
    let passed =
        packet.audits.iter().filter(|audit| matches!(audit.outcome, AuditOutcome::Passed)).count();
    text.line(2, PLAIN, format!("{passed} of {} passed.", packet.audits.len()));
    for audit in &packet.audits {
        let style = if audit.blocking { BAD } else { NOTABLE };
        let place = audit
            .model
            .as_ref()
            .map_or(audit.audit.clone(), |model| format!("{} on {model}", audit.audit));
        match &audit.outcome {
            AuditOutcome::Passed => {}
            AuditOutcome::Error { error } => {
                text.line(2, style, format!("{place} could not run: {error}"))
            }
            AuditOutcome::Failed(failing) => {
                text.line(
                    2,
                    style,
                    format!("{place} fails on {}:", words::count(failing.rows, "row")),
                );
                let header = failing.columns.iter().map(|column| cell(FAINT, column)).collect();
                text.table(
                    4,
                    [header]
                        .into_iter()
                        .chain(failing.samples.iter().map(|row| values(PLAIN, row))),
                );
            }
        }
    }
}

fn findings(text: &mut Text, packet: &Packet) {
    if packet.findings.is_empty() {
        return;
    }
    text.heading("Findings");
    let rows = packet.findings.iter().map(|finding| {
        let (style, accept) = match finding.grade {
            Grade::Expected => (FAINT, String::new()),
            Grade::Review => (NOTABLE, String::new()),
            Grade::Suspicious => (ODD, format!(" [--accept {}]", finding.id)),
            Grade::Blocked => (BAD, String::new()),
        };
        let model = finding.model.as_ref().map(ToString::to_string).unwrap_or_default();
        vec![
            cell(style, words::label(&finding.grade)),
            cell(PLAIN, model),
            cell(PLAIN, format!("{}{accept}", finding.message)),
        ]
    });
    text.table(2, rows);
}

fn approvals(text: &mut Text, report: &PlanReport) {
    text.heading("Approvals");
    if report.approvals.is_empty() {
        text.line(2, PLAIN, "None needed.");
    }
    let rows = report.approvals.iter().map(|approval| {
        let state = match (approval.satisfied, approval.rejected_by.is_empty()) {
            (true, _) => cell(GOOD, "approved"),
            (_, true) => cell(NOTABLE, "waiting"),
            (_, false) => cell(BAD, "rejected"),
        };
        let count = format!(
            "{} of {} from {}",
            approval.approved_by.len(),
            approval.needed,
            anyone_of(&approval.owners)
        );
        vec![state, cell(PLAIN, &approval.product), cell(PLAIN, count)]
    });
    text.table(2, rows);
    super::records::reviews(text, &report.reviews);
}
