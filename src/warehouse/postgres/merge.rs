//! Merges a batch with the rows that a table has, for the kinds that keep state.
//!
//! Keys and conditions are submitted SQL, so all of this runs as the builder or the runner. It
//! leaves the publisher only a list of rows to delete, by their places, and rows to insert.

use crate::compiler::incremental::Scd;
use crate::compiler::name::quote_identifier;
use crate::compiler::{Column, Name, lexer};
use crate::domain::{DateTime, words};
use crate::warehouse::Merge;
use crate::warehouse::merge::{self, History, Version};

/// The temporary table that holds the query's result.
pub const BATCH: &str = "pg_temp._assent_batch";

pub struct Tables<'a> {
    /// The table as it is.
    pub table: &'a Name,
    pub staging: &'a Name,
    pub list: &'a Name,
    pub columns: &'a [Column],
    /// Whether the table has had no batch yet.
    pub is_first: bool,
}

/// The statements that fill staging and the list from [`BATCH`].
pub fn statements(merge: &Merge, tables: &Tables) -> Vec<String> {
    let (staging, list) = (tables.staging.sql(), tables.list.sql());
    match merge {
        Merge::Key { key, when_matched, filter, kept } => vec![
            list_matches(tables, key),
            format!(
                "INSERT INTO {staging} SELECT old.* FROM {} old WHERE old.ctid IN (TABLE {list})",
                tables.table.sql()
            ),
            upsert(tables, key, when_matched.as_deref(), filter.as_deref(), kept),
        ],
        Merge::DeleteInsert { key, filter } => {
            let (key, filter) = (key.join(", "), filter.as_deref().unwrap_or("true"));
            let listed = format!(
                "INSERT INTO {list} SELECT ctid FROM {} AS target
                 WHERE ({key}) IN (SELECT {key} FROM {BATCH}) AND (\n{filter}\n)",
                tables.table.sql()
            );
            vec![listed, format!("INSERT INTO {staging} TABLE {BATCH}")]
        }
        Merge::Partitions(by) => {
            vec![list_matches(tables, by), format!("INSERT INTO {staging} TABLE {BATCH}")]
        }
        Merge::History { scd, time } => vec![history(tables, scd, *time)],
        Merge::Replace | Merge::Append | Merge::Slice(_) => vec![],
    }
}

/// `, expression AS _assent_k0, …`. Such names stand beside the table's own, so all have that prefix.
fn keyed(key: &[String]) -> String {
    key.iter().enumerate().map(|(at, part)| format!(", ({part}) AS _assent_k{at}")).collect()
}

/// NULL matches NULL, in a form that can drive a hash join.
fn same_key(key: &[String], left: &str, right: &str) -> String {
    words::list(
        (0..key.len())
            .map(|at| format!("ARRAY[{left}._assent_k{at}] = ARRAY[{right}._assent_k{at}]")),
        " AND ",
    )
}

/// Whole keys go through the table's index. Only a batch with a NULL in a key costs a scan.
fn list_matches(tables: &Tables, key: &[String]) -> String {
    let parts = words::list((0..key.len()).map(|at| format!("_assent_k{at}")), ", ");
    let keyed = keyed(key);
    format!(
        "WITH new AS (SELECT DISTINCT true{keyed} FROM {BATCH}),
              old AS NOT MATERIALIZED (SELECT ctid AS place{keyed} FROM {}),
              partial AS (SELECT * FROM new WHERE num_nulls({parts}) > 0)
         INSERT INTO {} SELECT place FROM old JOIN new USING ({parts})
         UNION ALL SELECT place FROM old JOIN partial ON {} WHERE EXISTS (TABLE partial)",
        tables.table.sql(),
        tables.list.sql(),
        same_key(key, "old", "partial")
    )
}

fn upsert(
    tables: &Tables,
    key: &[String],
    when_matched: Option<&str>,
    filter: Option<&str>,
    kept: &[String],
) -> String {
    let of = |side: &str, part: &str| match lexer::lone_identifier(part) {
        Some(_) => format!("{side}.{part}"),
        None => format!("(SELECT {part} FROM (SELECT {side}.*) AS {side})"),
    };
    let on = key
        .iter()
        .map(|part| format!("ARRAY[{}] = ARRAY[{}]", of("target", part), of("source", part)));
    let on = words::list(on.chain(filter.map(|filter| format!("(\n{filter}\n)"))), " AND ");
    format!(
        "MERGE INTO {} AS target USING {BATCH} AS source ON {on}\n{}",
        tables.staging.sql(),
        merge::clauses(tables.columns, when_matched, kept)
    )
}

/// Closes the open row of each key that changed or went, and opens one for each that changed or came.
fn history(tables: &Tables, scd: &Scd, time: DateTime) -> String {
    let to = quote_identifier(&scd.valid_to);
    let history = History::new(scd, tables.columns, tables.is_first, time);
    let version = match &history.version {
        Version::Time(column) => column.clone(),
        // As JSON, since some types have no equality of their own.
        Version::Values(watched) => format!("to_jsonb(ROW({}))", watched.join(", ")),
    };
    let (key, keyed) = (&scd.key, keyed(&scd.key));
    let parts = words::list((0..key.len()).map(|at| format!("_assent_k{at}")), ", ");
    let table = tables.table.sql();
    let closes = history.closes(&same_key(key, "old", "new"));
    format!(
        "WITH new AS (
             SELECT DISTINCT ON ({parts}) *, true AS _assent_present, {version} AS _assent_version{keyed}
             FROM {BATCH} ORDER BY {parts}, _assent_version DESC NULLS LAST),
         old AS (SELECT *, ctid AS _assent_place, {version} AS _assent_version{keyed} FROM {table} WHERE {to} IS NULL),
         closed AS (
             SELECT {parts}, max(at) AS at FROM (SELECT {to} AS at{keyed} FROM {table} WHERE {to} IS NOT NULL) c
             GROUP BY {parts}),
         listed AS (INSERT INTO {} SELECT old._assent_place {closes})
         INSERT INTO {}
         {}",
        tables.list.sql(),
        tables.staging.sql(),
        history.rows(&same_key(key, "old", "new"), &same_key(key, "closed", "new")),
    )
}
