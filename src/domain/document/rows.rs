//! Rows and columns: how two tables differ, and the rows that fail an audit.

use super::Tone::{self, *};
use super::{Block, Cell, Document, cell};
use crate::domain::diff::{ColumnDiff, Row, RowCounts, RowDiff};
use crate::domain::packet::{AuditOutcome, AuditResult};
use crate::domain::schema::SchemaDiff;
use crate::domain::words;

/// Past this many characters a value is cut, unless it is one that changed.
const VALUE_WIDTH: usize = 28;

impl Document {
    pub fn schema_diff(&mut self, schema: &SchemaDiff) {
        for (mark, tone, columns) in [("+", Added, &schema.added), ("-", Removed, &schema.removed)]
        {
            columns.iter().for_each(|it| {
                self.line(tone, format!("{mark} column {} {}", it.name, it.data_type))
            });
        }
        schema.retyped.iter().for_each(|it| {
            self.line(Notable, format!("~ column {} {} → {}", it.name, it.before, it.after))
        });
    }

    pub fn row_diff(&mut self, rows: RowCounts, diff: &RowDiff) {
        let matched = if diff.key.is_empty() {
            "compared whole".into()
        } else {
            format!("matched on {}", diff.key.join(", "))
        };
        self.line(Plain, format!("Rows, {matched}: {rows}."));
        if diff.repeated_keys > 0 {
            self.item(
                Notable,
                format!(
                    "the rows of {} were compared whole",
                    words::count(diff.repeated_keys, "repeated key")
                ),
            );
        }
        if diff.upper_bound {
            self.item(Notable, "near values made some rows hard to pair, so fewer may differ");
        }
        diff.concentration.iter().for_each(|place| self.item(Plain, place));
        if !diff.ignored.is_empty() {
            self.item(Faint, format!("left out: {}", words::names(&diff.ignored)));
        }
        for (name, amount) in diff.columns.iter().filter_map(|it| Some((&it.name, it.tolerance?))) {
            self.item(Faint, format!("values of `{name}` within {amount} count as equal"));
        }
        if rows.moved() {
            self.table(
                &["column", "changed", "NULL", "sum", "min", "max"],
                diff.columns.iter().filter_map(shifts),
            );
            self.samples(diff);
        }
    }

    fn samples(&mut self, RowDiff { columns, samples, .. }: &RowDiff) {
        let marked = |mark: &str, tone, cells: Vec<Cell>| [vec![cell(tone, mark)], cells].concat();
        let changed = samples.changed.iter().map(|row| {
            let cells =
                row.before.iter().zip(&row.after).map(|(before, after)| match before == after {
                    true => cell(Plain, words::brief(whole(after), VALUE_WIDTH)),
                    false => cell(Notable, format!("{} → {}", whole(before), whole(after))),
                });
            marked("~", Notable, cells.collect())
        });
        let added = samples.added.iter().map(|row| marked("+", Added, values(Added, row)));
        let removed = samples.removed.iter().map(|row| marked("-", Removed, values(Removed, row)));
        let header =
            [String::new()].into_iter().chain(columns.iter().map(|column| column.name.clone()));
        self.0.push(Block::Table {
            is_data: true,
            header: header.collect(),
            rows: changed.chain(added).chain(removed).collect(),
        });
    }

    /// What is wrong with those that did not pass.
    pub fn failed_audits(&mut self, audits: &[AuditResult]) {
        for audit in audits {
            let (tone, kind) =
                if audit.blocking { (Bad, "blocking") } else { (Notable, "non-blocking") };
            let on = audit.model.as_ref().map(|model| format!(" on {model}")).unwrap_or_default();
            let name = format!("The {kind} audit {}{on}", audit.audit);
            match &audit.outcome {
                AuditOutcome::Passed => {}
                AuditOutcome::Error { error } => {
                    self.line(tone, format!("{name} could not run: {error}"))
                }
                AuditOutcome::Failed(failing) => {
                    self.line(
                        tone,
                        format!("{name} fails on {}:", words::count(failing.rows, "row")),
                    );
                    let header: Vec<_> = failing.columns.iter().map(String::as_str).collect();
                    self.data(&header, failing.samples.iter().map(|row| values(Plain, row)));
                }
            }
        }
    }
}

/// `None` for a column in which nothing moved.
fn shifts(column: &ColumnDiff) -> Option<Vec<Cell>> {
    let (old, new) = column.before.as_ref().zip(column.after.as_ref())?;
    let shift = |old: String, new: String| {
        if old == new { String::new() } else { format!("{old} → {new}") }
    };
    let changed = if column.changed > 0 { words::number(column.changed) } else { String::new() };
    let mut moves =
        vec![changed, shift(words::percent(old.null_share), words::percent(new.null_share))];
    let numbers = old.numbers.as_ref().zip(new.numbers.as_ref());
    let numbers = numbers
        .map(|(old, new)| [(&old.sum, &new.sum), (&old.min, &new.min), (&old.max, &new.max)]);
    moves.extend(
        numbers
            .into_iter()
            .flatten()
            .map(|(old, new)| shift(words::value(Some(old)), words::value(Some(new)))),
    );
    moves.resize(5, String::new());
    let has_moved = moves.iter().any(|it| !it.is_empty());
    has_moved.then(|| {
        [cell(Strong, &column.name)]
            .into_iter()
            .chain(moves.into_iter().map(|it| (Plain, it)))
            .collect()
    })
}

fn values(tone: Tone, row: &Row) -> Vec<Cell> {
    row.iter().map(|value| cell(tone, words::brief(whole(value), VALUE_WIDTH))).collect()
}

/// A value as it is shown, where nothing at all could not be seen.
pub fn whole(value: &Option<String>) -> &str {
    value.as_deref().map_or("NULL", |value| if value.is_empty() { "''" } else { value })
}
