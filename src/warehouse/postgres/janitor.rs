//! Measures and drops Assent's own tables and views.

use std::collections::BTreeMap;

use serde_json::json;

use super::session::Session;
use super::{bookkeeping, catalog};
use crate::compiler::Name;
use crate::compiler::name::quote_identifier;
use crate::warehouse::{Result, refusal};

pub async fn sizes(session: &mut Session, relations: &[&Name]) -> Result<BTreeMap<Name, u64>> {
    let sql = "SELECT json_build_array(schema, name, size)
               FROM jsonb_to_recordset($1) w (schema text, name text),
                    pg_total_relation_size(to_regclass(format('%I.%I', schema, name))) size
               WHERE size IS NOT NULL";
    let found: Vec<(String, String, u64)> =
        session.fetch(sql, &catalog::parameters(relations.iter().copied())).await?;
    Ok(found.into_iter().map(|(schema, table, size)| (Name::new(schema, table), size)).collect())
}

/// There is no `CASCADE`, so whatever a view still reads refuses to go.
pub async fn drop_snapshot(session: &mut Session, relation: &Name) -> Result<()> {
    session.begin("; SET LOCAL lock_timeout = '500ms'").await?;
    let sql = "SELECT to_json(CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'TABLE' END) FROM pg_class WHERE oid = to_regclass($1->>0)";
    if let Some(kind) = session.fetch::<String>(sql, &json!([relation.sql()])).await?.pop() {
        session.script(&format!("DROP {kind} {}", relation.sql())).await?;
    }
    bookkeeping::forget(session, relation).await?;
    session.commit().await
}

/// A schema that holds anything, or is someone else's, refuses to go, and that is as it should be.
pub async fn drop_empty_schemas(session: &mut Session, schemas: &[&str]) -> Result<()> {
    for schema in schemas {
        refusal(
            session.script(&format!("DROP SCHEMA IF EXISTS {}", quote_identifier(schema))).await,
        )?
        .ok();
    }
    Ok(())
}
