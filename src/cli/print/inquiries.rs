//! Diffs and audits on demand.

use super::text::Text;
use crate::domain::document::{Document, Tone};
use crate::domain::inquiry::{AuditReport, DiffReport, TableDiff};
use crate::domain::packet::AuditOutcome;
use crate::domain::words;

pub fn diff(DiffReport { summary, tables }: &DiffReport) -> Text {
    let mut page = Document::default();
    for TableDiff { source, target, schema, rows, diff } in tables {
        let [source, target] =
            [source, target].map(|it| it.as_ref().map_or("nothing".into(), ToString::to_string));
        page.heading(format!("From {source} to {target}"));
        page.schema_diff(schema);
        page.row_diff(*rows, diff);
    }
    match (summary.rows, tables.len() as u64) {
        (None, _) => summary.inquiry.error.iter().for_each(|error| page.line(Tone::Bad, error)),
        (_, 0) => page.line(Tone::Good, "Both environments serve the same snapshots."),
        (_, 1) => {}
        (Some(rows), count) => {
            page.heading(format!("In {}: {rows}.", words::count(count, "model")))
        }
    }
    Text::from(&page)
}

pub fn audit(AuditReport { inquiry, request, passed, audits }: &AuditReport) -> Text {
    let mut page = Document::default();
    page.failed_audits(audits);
    if let Some(passed) = *passed {
        let good = audits.iter().filter(|it| matches!(it.outcome, AuditOutcome::Passed)).count();
        let all = words::count(audits.len() as u64, "audit");
        page.line(
            if passed { Tone::Good } else { Tone::Bad },
            format!("{good} of {all} passed in {}.", request.environment),
        );
    }
    inquiry.error.iter().for_each(|error| page.line(Tone::Bad, error));
    Text::from(&page)
}
