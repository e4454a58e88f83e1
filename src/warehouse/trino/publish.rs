//! Publishing: what turns staged rows, or a query, into a snapshot.
//!
//! Rows are published by one statement, which is one Iceberg commit. It is never sent twice. If its
//! end is not heard of, the table's own history says whether it happened.

use serde::{Deserialize, Serialize};

use super::client::Effect;
use super::journal::{Entry, Lease, Scope};
use super::{Trino, catalog, query, removal, scratch, stage, types};
use crate::compiler::name::quote_literal;
use crate::compiler::{Column, Name};
use crate::domain::job::Fence;
use crate::domain::snapshot::Contents;
use crate::failure;
use crate::warehouse::postgres::bookkeeping;
use crate::warehouse::{Error, Publication, Removal, Result, naming};

/// A publish that is under way.
#[derive(Clone, Serialize, Deserialize)]
pub struct Commit {
    /// Trino's id of the statement.
    query: String,
    staging: Name,
    table: Name,
    /// The table's record, should the statement succeed.
    contents: Contents,
}

pub async fn publish(warehouse: &Trino, fence: Fence, publication: Publication<'_>) -> Result<()> {
    let Publication { staging, removal, table, contents, marker, .. } = publication;
    let environment = marker.map(|marker| marker.environment);
    let scope = Scope { tables: vec![table], environment, ..Scope::default() };
    warehouse.settle(&scope).await?;
    let sql = match contents.writes {
        0 => format!("ALTER TABLE {} RENAME TO {}", staging.sql(), table.sql()),
        _ => {
            let removal = needed(warehouse, table, removal).await?;
            removal::replacement(&warehouse.publisher, table, removal, staging).await?
        }
    };
    // Posted, it has an id, but does not start until it is followed.
    let lease = Lease::new();
    let query = warehouse.writer.post(&lease.tagged(&sql), Effect::Writes).await?;
    let (staging, table, contents) = (staging.clone(), table.clone(), contents.clone());
    let commit = Commit { query: query.id.clone(), staging, table, contents };

    let mut session = warehouse.begin_alone(fence, &scope).await?;
    if let Some(expected) = marker
        && bookkeeping::marker(&mut session, expected.environment).await? != expected
    {
        return Err(Error::MarkerMoved);
    }
    let recorded = bookkeeping::published(&mut session, &scope.tables).await?.remove(&commit.table);
    if recorded.unwrap_or_default().writes != commit.contents.writes {
        return Err(Error::Unavailable(format!("another job wrote {} meanwhile", commit.table)));
    }
    if commit.table.table.starts_with(&naming::prefix(fence)) {
        scratch::note(&mut session, Some(fence), &commit.table, false).await?;
    }
    lease.enter(&mut session, fence.job, &scope, &Entry::Publish(commit.clone())).await?;
    session.commit().await?;
    drop(session);
    failure::point("journal.entered");

    let work = async {
        match query.uncancellable().finish().await.map(drop) {
            Ok(()) => {
                failure::point("batch.written");
                close(warehouse, lease, &commit, true).await
            }
            Err(error) => settle(warehouse, lease, &commit).await?.then_some(()).ok_or(error),
        }
    };
    warehouse.holding(lease, work).await?;
    failure::point("batch.published");
    stage::discard(warehouse, &commit.staging).await
}

/// Most batches are of new time. They take no row away, and so need no join.
async fn needed<'a>(warehouse: &Trino, table: &Name, removal: &'a Removal) -> Result<&'a Removal> {
    let Removal::Where(condition) = removal else { return Ok(removal) };
    let takes_any = warehouse.has_any(&warehouse.publisher, table, condition).await?;
    Ok(if takes_any { removal } else { &Removal::Nothing })
}

/// Finds out whether a publish happened, and records that. Afterwards it no longer can.
pub async fn settle(warehouse: &Trino, lease: Lease, commit: &Commit) -> Result<bool> {
    let client = &warehouse.publisher;
    warehouse.outwait(lease).await?;
    // Its worker may only be paused. Without its rows, it cannot start the statement later.
    client.write(&format!("DROP TABLE IF EXISTS {}", commit.staging.sql())).await?;
    warehouse.outwait(lease).await?;
    let mut has_happened = !catalog::kinds(client, &[&commit.table]).await?.is_empty();
    if has_happened && commit.contents.writes > 0 {
        let sql = format!(
            "SELECT count(*) > 0 FROM {} WHERE element_at(summary, 'trino_query_id') = {}",
            catalog::snapshots_of(&commit.table),
            quote_literal(&commit.query)
        );
        (has_happened,) = client.fetch_one(&sql).await?;
    }
    close(warehouse, lease, commit, has_happened).await.map(|()| has_happened)
}

async fn close(warehouse: &Trino, lease: Lease, commit: &Commit, has_happened: bool) -> Result<()> {
    let mut session = warehouse.books.session().await?;
    session.begin("").await?;
    lease.strike_out(&mut session).await?;
    if has_happened {
        bookkeeping::record(&mut session, &commit.table, &commit.contents).await?;
        if commit.contents.writes == 0 {
            scratch::forget(&mut session, &commit.staging).await?;
        }
    }
    session.commit().await
}

/// The builder describes the query first, so it reads nothing that the builder may not.
pub async fn create_view(
    warehouse: &Trino,
    fence: Fence,
    name: &Name,
    sql: &str,
    declared: &[Column],
) -> Result<()> {
    let given = query::columns(&warehouse.builder, sql).await?;
    let columns = match declared {
        [] => given.clone(),
        _ => query::columns(&warehouse.builder, &query::nulls(declared)).await?,
    };
    let shaped =
        stage::shaped(sql, &given, &Vec::from_iter(columns.iter().map(types::stored)), &[]);
    warehouse.begin_fenced(fence).await?.commit().await?;
    let create = format!("CREATE OR REPLACE VIEW {} SECURITY INVOKER AS {shaped}", name.sql());
    warehouse.publisher.write(&create).await?;
    let mut session = warehouse.begin_fenced(fence).await?;
    bookkeeping::record(&mut session, name, &Contents::default()).await?;
    session.commit().await.inspect(|()| failure::point("view.created"))
}
