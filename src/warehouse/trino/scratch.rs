//! Relations that are of use for a while. Each is noted before it is made, so that none is left behind.

use futures_util::future::try_join_all;
use serde_json::json;
use uuid::Uuid;

use super::Trino;
use super::journal::Scope;
use crate::compiler::Name;
use crate::domain::job::Fence;
use crate::warehouse::Result;
use crate::warehouse::postgres::session::Session;
use crate::warehouse::postgres::{bookkeeping, fence};

/// A statement whose client has died may make its table this much later.
const LONGEST_STATEMENT: &str = "interval '1 day'";

pub async fn note(
    session: &mut Session,
    fence: Option<Fence>,
    name: &Name,
    is_view: bool,
) -> Result<()> {
    let sql = "INSERT INTO scratch (name, is_view, job, attempt)
               VALUES ($1->>0, ($1->>1)::bool, ($1->>2)::uuid, ($1->>3)::int) ON CONFLICT DO NOTHING";
    let (job, attempt) = fence.map(|fence| (fence.job, fence.attempt)).unzip();
    session.execute_with(sql, &json!([name, is_view, job, attempt])).await.map(drop)
}

pub async fn forget(session: &mut Session, name: &Name) -> Result<()> {
    session.execute_with("DELETE FROM scratch WHERE name = $1->>0", &json!([name])).await.map(drop)
}

/// Lends `work` the name of a table that is dropped afterwards.
pub async fn with_table<T, F>(warehouse: &Trino, work: impl FnOnce(Name) -> F) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    let table =
        Name::new(warehouse.naming.stage_schema(), format!("t_{}", Uuid::new_v4().simple()));
    note(&mut warehouse.books.session().await?, None, &table, false).await?;
    let outcome = work(table.clone()).await;
    discard(warehouse, &[&table]).await?;
    outcome
}

/// Drops those of `names` that are noted.
pub async fn discard(warehouse: &Trino, names: &[&Name]) -> Result<()> {
    sweep(warehouse, "$1 ? name", "true", json!(names)).await
}

pub async fn raise_fence(warehouse: &Trino, fence: Fence) -> Result<()> {
    fence::record(&mut warehouse.books.session().await?, fence).await?;
    warehouse.settle(&Scope { job: Some(fence.job), ..Scope::default() }).await?;
    // Up to its own attempt: by now a later one may have begun.
    let own = "job = ($1->>0)::uuid AND attempt <= ($1->>1)::int";
    sweep(warehouse, own, "attempt = ($1->>1)::int", json!([fence.job, fence.attempt])).await
}

pub async fn tidy(warehouse: &Trino) -> Result<()> {
    warehouse.settle_lapsed(&Scope { is_all: true, ..Scope::default() }).await?;
    let (is_old, lifetime) = (format!("noted_at < now() - {LONGEST_STATEMENT}"), fence::LIFETIME);
    let is_over = format!(
        "CASE WHEN job IS NULL THEN {is_old} ELSE NOT EXISTS (
             SELECT FROM fences f WHERE (f.job, f.attempt) = (s.job, s.attempt)
                                    AND raised_at > now() - {lifetime}) END"
    );
    sweep(warehouse, &is_over, &is_old, json!(null)).await?;
    let forget = format!("DELETE FROM fences WHERE raised_at < now() - {lifetime}");
    warehouse.books.session().await?.script(&forget).await
}

/// Drops the relations for which `condition` holds. A note stays unless `is_final` holds too.
async fn sweep(
    warehouse: &Trino,
    condition: &str,
    is_final: &str,
    parameters: serde_json::Value,
) -> Result<()> {
    let sql = format!(
        "SELECT json_build_array(name, is_view, {is_final}) FROM scratch s WHERE {condition}"
    );
    let found: Vec<(Name, bool, bool)> =
        warehouse.books.session().await?.fetch(&sql, &parameters).await?;
    let drops = found.iter().map(|(name, is_view, is_final)| async move {
        let kind = if *is_view { "VIEW" } else { "TABLE" };
        warehouse.publisher.write(&format!("DROP {kind} IF EXISTS {}", name.sql())).await?;
        let mut session = warehouse.books.session().await?;
        bookkeeping::forget(&mut session, name).await?;
        if *is_final { forget(&mut session, name).await } else { Ok(()) }
    });
    try_join_all(Vec::from_iter(drops)).await.map(drop)
}
