//! Which rows of a table are about to be replaced, as SQL.

use super::catalog::column_list;
use crate::compiler::{Column, Name};
use crate::domain::{DateTime, words};
use crate::warehouse::Removal;

/// A literal without a type takes the column's.
pub fn instant(time: DateTime, data_type: &str) -> String {
    format!("'{}'", time.format(if data_type == "date" { "%F" } else { "%F %T%.6f+00" }))
}

/// `table` as it would look with `rows` in place of what `removal` takes.
pub fn overlay(table: &Name, columns: &[Column], removal: &Removal, rows: &Name) -> String {
    let kept = match removal {
        Removal::All => return rows.sql(),
        Removal::Listed { list, place, .. } => {
            format!("NOT EXISTS (SELECT FROM {} l WHERE l.place = {place})", list.sql())
        }
        other => format!("{} IS NOT TRUE", other.takes()),
    };
    let columns = column_list(columns.iter().map(|column| &column.name));
    let parts = [format!("{} AS old WHERE {kept}", table.sql()), rows.sql()];
    format!(
        "({})",
        words::list(
            parts.iter().map(|from| format!("SELECT {columns} FROM {from}")),
            " UNION ALL "
        )
    )
}
