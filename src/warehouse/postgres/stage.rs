//! Staging: the publisher makes a table and lends it to the login that computes its rows.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::catalog::{self, ATTRIBUTE, Attribute};
use super::removal::instant;
use super::session::{Pool, Session};
use super::{Postgres, frames, merge};
use crate::compiler::model::{Seed, SeedRow};
use crate::compiler::name::quote_identifier;
use crate::compiler::{Column, Name, Statement};
use crate::domain::job::Fence;
use crate::domain::words;
use crate::failure;
use crate::warehouse::{Batch, Error, Merge, Removal, Result, Rows, Shape, Staged, naming, slice};

const SEED_ROWS_PER_STATEMENT: usize = 5000;

pub async fn stage(
    warehouse: &Postgres,
    fence: Fence,
    login: &Pool,
    batch: Batch<'_>,
) -> Result<Staged> {
    let (staging, role) = (batch.staging.sql(), quote_identifier(&login.role));
    let mut session = login.session().await?;
    let attributes = shape(warehouse, &mut session, &batch).await?;
    let columns = catalog::columns(attributes.clone());

    // Fenced, or an overtaken attempt could leave a table after the last one had cleared up.
    let mut publisher = warehouse.begin_fenced(fence).await?;
    let removal = removal(&mut publisher, &batch, &columns).await?;
    let definitions =
        columns.iter().map(|c| format!("{} {}", quote_identifier(&c.name), c.data_type));
    let mut create = format!("CREATE TABLE {staging} ({});", words::list(definitions, ", "));
    let mut lent = staging.clone();
    if let Removal::Listed { list, .. } = &removal {
        create += &format!("CREATE TABLE {} (place tid);", list.sql());
        lent += &format!(", {}", list.sql());
    }
    let lend = format!(
        "GRANT SELECT ON {lent} TO {}; GRANT INSERT, UPDATE, DELETE, TRUNCATE ON {lent} TO {role}",
        warehouse.readers()
    );
    publisher.script(&(create + &lend)).await?;
    publisher.commit().await?;
    drop(publisher);
    failure::point("batch.lent");

    let filled = fill(&mut session, &batch, &attributes, &removal).await;
    drop(session);
    failure::point("batch.filled");

    let mut publisher = warehouse.publisher.session().await?;
    if let Err(error) = filled {
        discard(&mut publisher, batch.staging).await?;
        return Err(error);
    }
    // A write that is under way has passed its check of rights; the lock waits for it to end.
    publisher.begin("").await?;
    publisher
        .script(&format!(
            "LOCK TABLE {lent}; REVOKE INSERT, UPDATE, DELETE, TRUNCATE ON {lent} FROM {role}"
        ))
        .await?;
    if let Removal::Where(in_range) = &removal {
        // A post-statement may have put rows outside the range, where no later batch would replace them.
        publisher.script(&format!("DELETE FROM {staging} WHERE ({in_range}) IS NOT TRUE")).await?;
    }
    publisher.script(&format!("ANALYZE {lent}")).await?;
    let rows = publisher
        .fetch_one(&format!("SELECT to_json(count(*)) FROM {staging}"), &json!(null))
        .await?;
    publisher.commit().await?;
    Ok(Staged { rows, columns, removal })
}

pub async fn discard(publisher: &mut Session, staging: &Name) -> Result<()> {
    publisher
        .script(&format!("DROP TABLE IF EXISTS {}, {}", staging.sql(), list_of(staging).sql()))
        .await
}

fn list_of(staging: &Name) -> Name {
    naming::beside(staging, 'l')
}

async fn removal(
    publisher: &mut Session,
    batch: &Batch<'_>,
    columns: &[Column],
) -> Result<Removal> {
    Ok(match &batch.merge {
        Merge::Replace => Removal::All,
        Merge::Append => Removal::Nothing,
        Merge::Slice(slice) => Removal::Where(slice::condition(slice, columns, instant)?),
        Merge::Key { .. }
        | Merge::DeleteInsert { .. }
        | Merge::Partitions(_)
        | Merge::History { .. } => {
            let file = match batch.onto {
                Some(table) => Some(catalog::file_of(publisher, table).await?),
                None => None,
            };
            Removal::Listed { list: list_of(batch.staging), place: "old.ctid".into(), file }
        }
    })
}

async fn shape(
    warehouse: &Postgres,
    session: &mut Session,
    batch: &Batch<'_>,
) -> Result<Vec<Attribute>> {
    let nulls = |columns: &[Column]| Vec::from_iter(columns.iter().map(null));
    let probed = match batch.shape {
        Shape::Like(table) => {
            return catalog::attributes_of(&mut warehouse.publisher.session().await?, table).await;
        }
        Shape::OfQuery { query, then: [] } => probe(session, batch.pre, query).await?,
        Shape::OfQuery { query, then } => {
            probe(
                session,
                batch.pre,
                &format!("SELECT *, {} FROM (\n{query}\n) AS model", nulls(then).join(", ")),
            )
            .await?
        }
        Shape::Declared(columns) => {
            probe(session, &[], &format!("SELECT {}", nulls(columns).join(", "))).await?
        }
    };
    // The session has run submitted SQL, so only numbers are taken from it. The text that goes
    // into the publisher's statements comes from the publisher's own view of the catalog.
    let sql = format!(
        "SELECT {ATTRIBUTE}
         FROM jsonb_to_recordset($1)
              a (attnum int, attname text, atttypid oid, atttypmod int, attcollation oid)
         JOIN pg_type t ON t.oid = a.atttypid AND NOT pg_is_other_temp_schema(t.typnamespace)
         ORDER BY a.attnum"
    );
    let attributes = warehouse.publisher.session().await?.fetch(&sql, &json!(probed)).await?;
    if attributes.len() < probed.len() {
        return Err(Error::Refused("a column has the type of a temporary object".into()));
    }
    Ok(attributes)
}

/// A NULL of the column's type and collation, under its name.
fn null(column: &Column) -> String {
    let collation = column.data_type.find(" COLLATE ").unwrap_or(column.data_type.len());
    let (data_type, collation) = column.data_type.split_at(collation);
    format!("CAST(NULL AS {data_type}){collation} AS {}", quote_identifier(&column.name))
}

#[derive(Serialize, Deserialize)]
struct Probed {
    attnum: i16,
    attname: String,
    atttypid: u32,
    atttypmod: i32,
    attcollation: u32,
}

/// A query's columns, without running it. A view also refuses a query that writes.
async fn probe(session: &mut Session, pre: &[Statement], query: &str) -> Result<Vec<Probed>> {
    session.begin("").await?;
    // The query may read a temporary table that these make.
    for statement in pre.iter().filter(|statement| !statement.uses_this_model) {
        session.execute(&statement.sql).await?;
    }
    session.execute(&format!("CREATE TEMPORARY VIEW _assent_probe AS\n{query}\n")).await?;
    let sql = "SELECT to_json(a) FROM (
                   SELECT attnum, attname, atttypid::int8, atttypmod, attcollation::int8
                   FROM pg_catalog.pg_attribute
                   WHERE attrelid = 'pg_temp._assent_probe'::regclass AND attnum > 0) a";
    let probed = session.fetch(sql, &json!(null)).await?;
    session.roll_back().await?;
    Ok(probed)
}

async fn fill(
    session: &mut Session,
    batch: &Batch<'_>,
    attributes: &[Attribute],
    removal: &Removal,
) -> Result<()> {
    for statement in batch.pre {
        session.execute(&statement.sql).await?;
    }
    let staging = batch.staging.sql();
    let query = match batch.rows {
        Rows::Nothing => None,
        Rows::Seed(seed) => load(session, &staging, attributes, seed).await.map(|()| None)?,
        Rows::Frames(rows) => Some(frames::load(session, rows).await?),
        Rows::Query(query) => Some(query.to_owned()),
    };
    match (query.as_deref(), removal) {
        (None, _) => {}
        (Some(query), Removal::Listed { list, .. }) => {
            session.script(&format!("CREATE TABLE {} (LIKE {staging})", merge::BATCH)).await?;
            session
                .execute(&format!(
                    "INSERT INTO {} {}",
                    merge::BATCH,
                    shaped(query, attributes, batch.absent)
                ))
                .await?;
            session.script(&format!("ANALYZE {}", merge::BATCH)).await?;
            // With no table yet, the staging table stands in for an empty one.
            let table = batch.onto.unwrap_or(batch.staging);
            let columns = &catalog::columns(attributes.to_vec());
            let tables = merge::Tables {
                table,
                staging: batch.staging,
                list,
                columns,
                is_first: batch.onto.is_none(),
            };
            for statement in merge::statements(&batch.merge, &tables) {
                session.execute(&statement).await?;
            }
        }
        (Some(query), _) => {
            let rows = shaped(query, attributes, batch.absent);
            let in_range = if let Removal::Where(condition) = removal { condition } else { "true" };
            session
                .execute(&format!(
                    "INSERT INTO {staging} SELECT * FROM ({rows}) AS batch WHERE {in_range}"
                ))
                .await?;
        }
    }
    for statement in batch.post {
        session.execute(&statement.sql).await?;
    }
    Ok(())
}

/// The query's columns by name, in the table's order and types.
fn shaped(query: &str, attributes: &[Attribute], absent: &[String]) -> String {
    let value = |a: &Attribute| {
        if absent.contains(&a.name) {
            "NULL".into()
        } else {
            format!("model.{}", quote_identifier(&a.name))
        }
    };
    format!("{} FROM (\n{query}\n) AS model", select(attributes, attributes.iter().map(value)))
}

fn select(attributes: &[Attribute], values: impl Iterator<Item = String>) -> String {
    let casts = values.zip(attributes).map(|(value, a)| {
        format!("CAST({value} AS {}) AS {}", a.cast_type, quote_identifier(&a.name))
    });
    format!("SELECT {}", words::list(casts, ", "))
}

async fn load(
    session: &mut Session,
    table: &str,
    attributes: &[Attribute],
    seed: &Seed,
) -> Result<()> {
    let values = (0..attributes.len()).map(|index| format!("r->>{index}"));
    let sql = format!(
        "INSERT INTO {table} {} FROM jsonb_array_elements($1) r",
        select(attributes, values)
    );
    let mut pending: Vec<&[SeedRow]> = seed.rows.chunks(SEED_ROWS_PER_STATEMENT).rev().collect();
    while let Some(rows) = pending.pop() {
        let parameters = rows.iter().map(|row| json!(row.values)).collect();
        match (session.execute_with(&sql, &parameters).await, rows) {
            (Err(Error::Refused(cause)), [row]) => {
                return Err(Error::Refused(format!("{}:{}: {cause}", seed.file, row.line)));
            }
            // PostgreSQL names the value but not its row. Halving finds that.
            (Err(Error::Refused(_)), _) => {
                let (first, second) = rows.split_at(rows.len() / 2);
                pending.extend([second, first]);
            }
            (done, _) => drop(done?),
        }
    }
    Ok(())
}
