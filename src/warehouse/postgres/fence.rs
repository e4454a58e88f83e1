//! Fences, which shut overtaken attempts out, and the tables that belong to one attempt.

use serde_json::json;

use super::session::Session;
use super::{Naming, show};
use crate::compiler::Name;
use crate::compiler::name::quote_literal;
use crate::domain::job::Fence;
use crate::warehouse::naming::prefix;
use crate::warehouse::{Error, Result};

/// No attempt is taken to be going on this long after it raised its fence.
pub const LIFETIME: &str = "interval '30 days'";

pub async fn record(session: &mut Session, fence: Fence) -> Result<()> {
    // This waits for any transaction of an earlier attempt that has already passed its check.
    let sql = "INSERT INTO fences AS f (job, attempt) VALUES (($1->>0)::uuid, ($1->>1)::int)
               ON CONFLICT (job) DO UPDATE SET attempt = excluded.attempt, raised_at = now()
               WHERE f.attempt <= excluded.attempt";
    match session.execute_with(sql, &json!([fence.job, fence.attempt])).await? {
        0 => Err(Error::Fenced),
        _ => Ok(()),
    }
}

pub async fn raise(session: &mut Session, naming: &Naming, fence: Fence) -> Result<()> {
    record(session, fence).await?;
    show::withdraw(session, naming, fence).await?;
    // Up to its own attempt: by now a later one may have begun.
    let prefix = quote_literal(&prefix(fence));
    let own = format!(
        "relname BETWEEN {prefix} AND ({prefix} || '~')::name
         AND substring(relname FROM '^.{{32}}_([0-9]{{1,9}})_')::int <= {}",
        fence.attempt
    );
    drop_tables(session, naming, &own).await
}

pub async fn check(session: &mut Session, fence: Fence) -> Result<()> {
    let sql = "SELECT FROM fences WHERE job = ($1->>0)::uuid AND attempt = ($1->>1)::int FOR SHARE";
    match session.execute_with(sql, &json!([fence.job, fence.attempt])).await? {
        0 => Err(Error::Fenced),
        _ => Ok(()),
    }
}

pub async fn tidy(session: &mut Session, naming: &Naming) -> Result<()> {
    let is_its_job = "replace(job::text, '-', '') = left(relname, 32)";
    let is_over = format!(
        "EXISTS (SELECT FROM fences WHERE {is_its_job}
                 AND (split_part(relname, '_', 2) <> attempt::text OR raised_at < now() - {LIFETIME}))"
    );
    drop_tables(session, naming, &is_over).await?;
    let forget = format!(
        "DELETE FROM fences WHERE raised_at < now() - {LIFETIME}
         AND NOT EXISTS (SELECT FROM pg_class WHERE {is_its_job})"
    );
    session.script(&forget).await
}

/// A stalled worker's session may hold one for good, which must not hold up its successor.
async fn drop_tables(session: &mut Session, naming: &Naming, condition: &str) -> Result<()> {
    let (stage, data) = (naming.stage_schema(), naming.data_schema());
    let sql = format!(
        "SELECT json_build_array(nspname, relname) FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
         WHERE nspname IN ('{stage}', '{data}') AND relkind = 'r' AND {condition}"
    );
    for (schema, table) in session.fetch::<(String, String)>(&sql, &json!(null)).await? {
        let drop = format!(
            "SET LOCAL lock_timeout = '3s'; DROP TABLE IF EXISTS {};
             DELETE FROM snapshots WHERE name = {}",
            Name::new(schema, &table).sql(),
            quote_literal(&table)
        );
        if let Err(error) = session.script(&drop).await {
            tracing::warn!(%error, table, "a staging table is left to the janitor");
        }
    }
    Ok(())
}
