//! Reads SQLMesh's state, where that is kept in the warehouse.

use serde_json::json;

use super::session::Session;
use crate::compiler::name::quote_identifier;
use crate::domain::environment::PRODUCTION;
use crate::domain::takeover::sqlmesh::{Built, UNFINISHED, replay};
use crate::warehouse::{Error, Result};

pub async fn built(mut session: Session, schema: &str) -> Result<Built> {
    let (schema, production) = (quote_identifier(schema), &json!([PRODUCTION]));
    session.begin("ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
    let sql = format!(
        "SELECT to_json(finalized_ts IS NOT NULL) FROM {schema}._environments WHERE name = $1->>0"
    );
    match session.fetch(&sql, production).await?.pop() {
        Some(true) => {}
        Some(false) => return Err(Error::Refused(UNFINISHED.into())),
        None => return Err(Error::Refused("it has no environment `prod`".into())),
    }
    let sql = format!(
        "SELECT json_build_object(
             'model', i.name, 'span', json_build_array(start_ts, end_ts), 'is_removed', is_removed)
         FROM {schema}._environments e, json_to_recordset(e.snapshots::json) s (name text, version text)
         JOIN {schema}._intervals i USING (name, version)
         WHERE e.name = $1->>0 AND NOT is_dev AND is_pending_restatement IS NOT TRUE
         ORDER BY created_ts, is_removed"
    );
    let entries = session.fetch(&sql, production).await?;
    session.roll_back().await?;
    Ok(replay(entries))
}
