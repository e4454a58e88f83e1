//! Indexes and constraints on a snapshot's table.
//!
//! Their expressions are the only submitted SQL that the publisher's writes can trigger. So they
//! may call only immutable functions, which can neither read nor write the database.

use std::collections::BTreeMap;

use serde_json::json;

use super::session::Session;
use crate::compiler::model::{Fittings, Index};
use crate::compiler::name::{DEFAULT_SCHEMA, quote_identifier};
use crate::compiler::{Digest, Name};
use crate::warehouse::Result;

const PREFIX: &str = "fitting_";

enum Fitting<'a> {
    Index(&'a Index),
    Check(&'a str),
}

/// Each is named after what it is, so one that exists under its name needs no second look.
fn named<'a>(table: &Name, fittings: &'a Fittings) -> BTreeMap<String, Fitting<'a>> {
    let name = |kind: &str, sql: &str| {
        format!(
            "{PREFIX}{}",
            hex::encode(&Digest::of_parts([&table.table, kind, sql]).as_ref()[..16])
        )
    };
    let indexes = fittings.indexes.iter().map(|index| {
        (
            name(if index.unique { "unique" } else { "index" }, &index.definition),
            Fitting::Index(index),
        )
    });
    let checks = fittings.checks.iter().map(|check| (name("check", check), Fitting::Check(check)));
    indexes.chain(checks).collect()
}

/// For a new table, which has none.
pub async fn add_all(session: &mut Session, table: &Name, fittings: &Fittings) -> Result<()> {
    add(session, table, named(table, fittings)).await
}

pub async fn rehearse(mut session: Session, rows: &str, fittings: &Fittings) -> Result<()> {
    let copy = Name::new("pg_temp", "_assent_copy");
    session.begin("").await?;
    session
        .execute(&format!("CREATE TABLE {} AS SELECT * FROM {rows} AS model", copy.sql()))
        .await?;
    add_all(&mut session, &copy, fittings).await?;
    session.roll_back().await
}

pub async fn fit(session: &mut Session, table: &Name, fittings: &Fittings) -> Result<()> {
    let sql = "
        SELECT json_build_array(name, is_index) FROM (
            SELECT relname, true FROM pg_index JOIN pg_class c ON c.oid = indexrelid
            WHERE indrelid = ($1->>0)::regclass
            UNION ALL SELECT conname, false FROM pg_constraint WHERE conrelid = ($1->>0)::regclass
        ) f (name, is_index) WHERE name ^@ ($1->>1)";
    let present: Vec<(String, bool)> = session.fetch(sql, &json!([table.sql(), PREFIX])).await?;
    let mut wanted = named(table, fittings);
    let unwanted: Vec<_> =
        present.into_iter().filter(|(name, _)| wanted.remove(name).is_none()).collect();
    // Dropping comes last, as it shuts readers out until the commit.
    add(session, table, wanted).await?;
    for (name, is_index) in unwanted {
        let name = Name::new(&table.schema, name);
        let drop = if is_index {
            format!("DROP INDEX {}", name.sql())
        } else {
            let constraint = quote_identifier(&name.table);
            format!("ALTER TABLE {} DROP CONSTRAINT {constraint}", table.sql())
        };
        session.script(&drop).await?;
    }
    Ok(())
}

async fn add(
    session: &mut Session,
    table: &Name,
    fittings: BTreeMap<String, Fitting<'_>>,
) -> Result<()> {
    if fittings.is_empty() {
        return Ok(());
    }
    let table = table.sql();
    session.script(&format!("SET LOCAL search_path = {DEFAULT_SCHEMA}")).await?;
    for (name, fitting) in fittings {
        match fitting {
            Fitting::Index(Index { unique, definition }) => {
                let unique = if *unique { "UNIQUE" } else { "" };
                session
                    .execute(&format!("CREATE {unique} INDEX {name} ON {table} {definition}\n"))
                    .await?;
            }
            Fitting::Check(check) => {
                // PostgreSQL asks immutability of an index's predicate, but not of a constraint.
                session
                    .script(&format!("CREATE TEMPORARY TABLE _assent_empty (LIKE {table})"))
                    .await?;
                session
                    .execute(&format!("CREATE INDEX ON _assent_empty ((1)) WHERE (\n{check}\n)"))
                    .await?;
                session.script("DROP TABLE _assent_empty").await?;
                let constraint =
                    format!("ALTER TABLE {table} ADD CONSTRAINT {name} CHECK (\n{check}\n)");
                session.execute(&constraint).await?;
            }
        }
    }
    session.script("RESET search_path").await
}
