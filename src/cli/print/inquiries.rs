//! Diffs and audits on demand.

use super::diff::{row_diff, values};
use super::text::*;
use crate::domain::inquiry::{AuditReport, DiffReport, TableDiff};
use crate::domain::packet::AuditOutcome;
use crate::domain::schema::SchemaDiff;
use crate::domain::words;

pub fn diff(DiffReport { summary, tables }: &DiffReport) -> Text {
    let mut text = Text::default();
    for TableDiff { source, target, schema, rows, diff } in tables {
        let [source, target] =
            [source, target].map(|it| it.as_ref().map_or("nothing".into(), ToString::to_string));
        text.line(0, STRONG, format!("From {source} to {target}"));
        columns(&mut text, schema);
        row_diff(&mut text, *rows, diff);
        text.gap();
    }
    match (summary.rows, tables.len() as u64) {
        (None, _) => summary.inquiry.error.iter().for_each(|error| text.line(0, BAD, error)),
        (_, 0) => text.line(0, GOOD, "Both environments serve the same snapshots."),
        (_, 1) => {}
        (Some(rows), count) => {
            text.line(0, STRONG, format!("In {}: {rows}.", words::count(count, "model")))
        }
    }
    text
}

fn columns(text: &mut Text, schema: &SchemaDiff) {
    for (mark, style, columns) in [("+", ADDED, &schema.added), ("-", REMOVED, &schema.removed)] {
        for column in columns {
            text.line(2, style, format!("{mark} column {} {}", column.name, column.data_type));
        }
    }
    for column in &schema.retyped {
        text.line(
            2,
            NOTABLE,
            format!("~ column {} {} → {}", column.name, column.before, column.after),
        );
    }
}

pub fn audit(AuditReport { inquiry, request, passed, audits }: &AuditReport) -> Text {
    let mut text = Text::default();
    for audit in audits {
        let (style, kind) =
            if audit.blocking { (BAD, "blocking") } else { (NOTABLE, "non-blocking") };
        let on = audit.model.as_ref().map(|model| format!(" on {model}")).unwrap_or_default();
        let name = format!("The {kind} audit {}{on}", audit.audit);
        match &audit.outcome {
            AuditOutcome::Passed => {}
            AuditOutcome::Error { error } => {
                text.line(0, style, format!("{name} could not run: {error}"))
            }
            AuditOutcome::Failed(failing) => {
                text.line(
                    0,
                    style,
                    format!("{name} fails on {}:", words::count(failing.rows, "row")),
                );
                let header = failing.columns.iter().map(|column| cell(FAINT, column)).collect();
                let samples = failing.samples.iter().map(|row| values(PLAIN, row));
                text.table(2, [header].into_iter().chain(samples));
            }
        }
    }
    if let Some(passed) = *passed {
        let good = audits.iter().filter(|it| matches!(it.outcome, AuditOutcome::Passed)).count();
        let all = words::count(audits.len() as u64, "audit");
        let style = if passed { GOOD } else { BAD };
        text.line(0, style, format!("{good} of {all} passed in {}.", request.environment));
    }
    inquiry.error.iter().for_each(|error| text.line(0, BAD, error));
    text
}
