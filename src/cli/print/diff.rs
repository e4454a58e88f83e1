//! How the rows of two tables differ.

use super::text::*;
use crate::domain::diff::{ColumnDiff, Row, RowCounts, RowDiff};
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
    if !diff.ignored.is_empty() {
        text.line(2, FAINT, format!("Left out: {}.", diff.ignored.join(", ")));
    }
    for (name, amount) in diff.columns.iter().filter_map(|it| Some((&it.name, it.tolerance?))) {
        text.line(2, FAINT, format!("Values of {name} within {amount} count as equal."));
    }
    if diff.upper_bound {
        text.line(2, NOTABLE, "Near values made some rows hard to pair, so fewer may differ.");
    }
    diff.concentration.iter().for_each(|place| text.line(4, PLAIN, place));
    if rows.moved() {
        columns(text, &diff.columns);
        samples(text, diff);
    }
}

/// Those that moved, each with what moved in it.
fn columns(text: &mut Text, columns: &[ColumnDiff]) {
    let rows = columns.iter().filter_map(|column| {
        let (old, new) = column.before.as_ref().zip(column.after.as_ref())?;
        let [old_nulls, new_nulls] = [old, new].map(|it| format!("{:.1}%", it.null_share * 100.0));
        let mut shifts = vec![("NULL", &old_nulls, &new_nulls)];
        if let Some((old, new)) = old.numbers.as_ref().zip(new.numbers.as_ref()) {
            shifts.extend([
                ("sum", &old.sum, &new.sum),
                ("min", &old.min, &new.min),
                ("max", &old.max, &new.max),
            ]);
        }
        let shifts = shifts.iter().filter(|(_, old, new)| old != new);
        let shifts = shifts.map(|(what, old, new)| format!("{what} {old} → {new}"));
        let changed =
            (column.changed > 0).then(|| format!("{} changed", words::number(column.changed)));
        let moves = words::list(changed.into_iter().chain(shifts), "; ");
        (!moves.is_empty()).then(|| vec![cell(STRONG, &column.name), cell(PLAIN, moves)])
    });
    text.table(4, rows);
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
