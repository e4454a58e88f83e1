//! How the rows of two tables differ.

use super::text::*;
use crate::domain::diff::{Row, RowCounts, RowDiff};
use crate::domain::words;

pub fn row_diff(text: &mut Text, rows: RowCounts, diff: &RowDiff) {
    let matched = if diff.key.is_empty() {
        "compared whole".into()
    } else {
        format!("matched on {}", diff.key.join(", "))
    };
    text.line(2, PLAIN, format!("Rows, {matched}: {rows}."));
    if diff.repeated_keys > 0 {
        let keys = words::count(diff.repeated_keys, "repeated key");
        text.line(2, NOTABLE, format!("The rows of {keys} were compared whole."));
    }
    if rows.moved() {
        samples(text, diff);
    }
}

fn samples(text: &mut Text, RowDiff { columns, samples, .. }: &RowDiff) {
    let marked = |mark: &str, style, cells: Vec<Cell>| [vec![cell(style, mark)], cells].concat();
    let header =
        marked("", FAINT, columns.iter().map(|column| cell(FAINT, &column.name)).collect());
    let changed = samples.changed.iter().map(|row| {
        let cells =
            row.before.iter().zip(&row.after).map(|(before, after)| match before == after {
                true => cell(PLAIN, value(after)),
                false => cell(NOTABLE, format!("{} → {}", value(before), value(after))),
            });
        marked("~", NOTABLE, cells.collect())
    });
    let added = samples.added.iter().map(|row| marked("+", ADDED, values(ADDED, row)));
    let removed = samples.removed.iter().map(|row| marked("-", REMOVED, values(REMOVED, row)));
    text.gap();
    text.table(2, [header].into_iter().chain(changed).chain(added).chain(removed));
}

pub fn values(style: anstyle::Style, row: &Row) -> Vec<Cell> {
    row.iter().map(|it| cell(style, value(it))).collect()
}

fn value(value: &Option<String>) -> &str {
    value.as_deref().map_or("NULL", |value| if value.is_empty() { "''" } else { value })
}
