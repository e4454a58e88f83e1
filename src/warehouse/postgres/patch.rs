//! The row work of a swap: patches go into their tables, and other environments' intervals are cleared.

use super::session::Session;
use super::{Postgres, bookkeeping, slice};
use crate::domain::interval::Intervals;
use crate::domain::snapshot::Contents;
use crate::warehouse::{Error, Removal, Result, RowPatch};

/// Readers are not held up: they see the old rows until the swap commits.
pub async fn apply(warehouse: &Postgres, session: &mut Session, patch: &RowPatch) -> Result<()> {
    let RowPatch { table, rows, displaced, removal, interval } = patch;
    let mut found = bookkeeping::published(session, &[table, rows]).await?;
    let gone = || Error::Refused(format!("the table {table}, or the rows of its patch, are gone"));
    let old = found.remove(table).ok_or_else(gone)?;
    let mut new = Contents { generation: old.generation + 1, ..old.clone() };

    if *removal != Removal::Nothing {
        let patch = found.remove(rows).ok_or_else(gone)?;
        let [to, from, aside] = [table, rows, displaced].map(|name| name.sql());
        let script = format!(
            "CREATE TABLE {aside} (LIKE {to}); GRANT SELECT ON {aside} TO {};
             WITH gone AS (DELETE FROM {to} AS old WHERE {} RETURNING *) INSERT INTO {aside} TABLE gone;
             INSERT INTO {to} TABLE {from}; DROP TABLE {from}",
            warehouse.readers(),
            slice::taken(removal)
        );
        session.script(&script).await?;
        new.intervals = old.intervals.minus(&Intervals::from(*interval)).plus(&patch.intervals);
        if *removal == Removal::All {
            new.computed_at = patch.computed_at;
        }
        let kept = Contents { intervals: old.intervals.within(*interval), writes: 0, ..old };
        bookkeeping::record(session, displaced, &kept).await?;
        bookkeeping::forget(session, rows).await?;
    }
    bookkeeping::record(session, table, &new).await
}
