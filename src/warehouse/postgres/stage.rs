//! Staging: the publisher makes a table and lends it to the login that computes its rows.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Postgres;
use super::catalog::{self, ATTRIBUTE, Attribute};
use super::session::{Pool, Session};
use crate::compiler::model::{Seed, SeedRow};
use crate::compiler::name::quote_identifier;
use crate::compiler::{Name, Statement};
use crate::domain::words;
use crate::warehouse::{Batch, Error, Result, Rows, Shape};

const SEED_ROWS_PER_STATEMENT: usize = 5000;

pub async fn stage(warehouse: &Postgres, login: &Pool, batch: Batch<'_>) -> Result<u64> {
    let (table, role) = (batch.staging.sql(), quote_identifier(&login.role));
    let mut session = login.session().await?;
    let attributes = shape(warehouse, &mut session, &batch).await?;
    let columns =
        attributes.iter().map(|a| format!("{} {}", quote_identifier(&a.name), a.data_type));
    let create = format!(
        "CREATE TABLE {table} ({});
         GRANT SELECT ON {table} TO {};
         GRANT INSERT, UPDATE, DELETE, TRUNCATE ON {table} TO {role}",
        words::list(columns, ", "),
        warehouse.readers()
    );
    warehouse.publisher.session().await?.script(&create).await?;

    let filled = fill(&mut session, &batch, &attributes).await;
    drop(session);

    let mut publisher = warehouse.publisher.session().await?;
    if let Err(error) = filled {
        discard(&mut publisher, batch.staging).await?;
        return Err(error);
    }
    // A write that is under way has passed its check of rights; the lock waits for it to end.
    publisher.begin("").await?;
    let take_back = format!(
        "LOCK TABLE {table};
         REVOKE INSERT, UPDATE, DELETE, TRUNCATE ON {table} FROM {role};
         ANALYZE {table}"
    );
    publisher.script(&take_back).await?;
    let rows = publisher
        .fetch_one(&format!("SELECT to_json(count(*)) FROM {table}"), &json!(null))
        .await?;
    publisher.commit().await?;
    Ok(rows)
}

pub async fn discard(publisher: &mut Session, staging: &Name) -> Result<()> {
    publisher.script(&format!("DROP TABLE IF EXISTS {}", staging.sql())).await
}

async fn shape(
    warehouse: &Postgres,
    session: &mut Session,
    batch: &Batch<'_>,
) -> Result<Vec<Attribute>> {
    let probed = match batch.shape {
        Shape::Like(table) => {
            return catalog::attributes_of(&mut warehouse.publisher.session().await?, table).await;
        }
        Shape::OfQuery(query) => probe(session, batch.pre, query).await?,
        Shape::Declared(columns) => {
            let nulls = columns.iter().map(|column| {
                format!("CAST(NULL AS {}) AS {}", column.data_type, quote_identifier(&column.name))
            });
            probe(session, &[], &format!("SELECT {}", words::list(nulls, ", "))).await?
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

async fn fill(session: &mut Session, batch: &Batch<'_>, attributes: &[Attribute]) -> Result<()> {
    for statement in batch.pre {
        session.execute(&statement.sql).await?;
    }
    match batch.rows {
        Rows::Query(query) => {
            let value = |a: &Attribute| format!("model.{}", quote_identifier(&a.name));
            let insert = insert(batch.staging, attributes, attributes.iter().map(value));
            session.execute(&format!("{insert} FROM (\n{query}\n) AS model")).await?;
        }
        Rows::Seed(seed) => load(session, batch.staging, attributes, seed).await?,
    }
    for statement in batch.post {
        session.execute(&statement.sql).await?;
    }
    Ok(())
}

fn insert(table: &Name, attributes: &[Attribute], values: impl Iterator<Item = String>) -> String {
    let casts =
        values.zip(attributes).map(|(value, a)| format!("CAST({value} AS {})", a.cast_type));
    format!("INSERT INTO {} SELECT {}", table.sql(), words::list(casts, ", "))
}

async fn load(
    session: &mut Session,
    table: &Name,
    attributes: &[Attribute],
    seed: &Seed,
) -> Result<()> {
    let values = (0..attributes.len()).map(|index| format!("r->>{index}"));
    let sql = format!("{} FROM jsonb_array_elements($1) r", insert(table, attributes, values));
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
