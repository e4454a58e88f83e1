//! The row work of a swap: patches go into their tables, and other environments' intervals are cleared.

use super::session::Session;
use super::{Postgres, bookkeeping};
use crate::warehouse::{Removal, Result, RowPatch};

/// Readers are not held up: they see the old rows until the swap commits.
pub async fn apply(warehouse: &Postgres, session: &mut Session, patch: &RowPatch) -> Result<()> {
    bookkeeping::record_patch(session, patch).await?;
    if patch.removal == Removal::Nothing {
        return Ok(());
    }
    let [to, from, aside] = [&patch.table, &patch.rows, &patch.displaced].map(|name| name.sql());
    let script = format!(
        "CREATE TABLE {aside} (LIKE {to}); GRANT SELECT ON {aside} TO {};
         WITH gone AS (DELETE FROM {to} AS old WHERE {} RETURNING *) INSERT INTO {aside} TABLE gone;
         INSERT INTO {to} TABLE {from}; DROP TABLE {from}",
        warehouse.readers(),
        patch.removal.takes()
    );
    session.script(&script).await
}
