//! Merges a batch with the rows that a table has, for the kinds that keep state.
//!
//! Keys and conditions are submitted SQL, so all of this runs as the builder or the runner. It
//! leaves the publisher only a list of rows to delete, by their places, and rows to insert.

use super::catalog::column_list;
use crate::compiler::incremental::{Detection, Scd};
use crate::compiler::lexer::{self, Token};
use crate::compiler::name::quote_identifier;
use crate::compiler::{Column, Name};
use crate::domain::{DateTime, words};
use crate::warehouse::Merge;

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
    let names = || tables.columns.iter().map(|column| quote_identifier(&column.name));
    let assignments = tables.columns.iter().map(|column| {
        let side = if kept.contains(&column.name) { "target" } else { "source" };
        format!("{0} = {side}.{0}", quote_identifier(&column.name))
    });
    let update = when_matched.map_or_else(
        || format!("WHEN MATCHED THEN UPDATE SET {}", words::list(assignments, ", ")),
        unqualify_assignments,
    );
    format!(
        "MERGE INTO {} AS target USING {BATCH} AS source ON {on}\n{update}\nWHEN NOT MATCHED THEN INSERT VALUES ({})",
        tables.staging.sql(),
        words::list(names().map(|column| format!("source.{column}")), ", ")
    )
}

/// SQLMesh writes `SET target.a = …`, where PostgreSQL takes only `SET a = …`.
fn unqualify_assignments(clauses: &str) -> String {
    let tokens = lexer::significant(clauses);
    let (mut text, mut depth, mut cuts) = (clauses.to_owned(), 0, vec![]);
    for window in tokens.windows(3) {
        let [before, alias, dot]: [Token; 3] = [window[0], window[1], window[2]];
        depth += i32::from(matches!(before.text, "(" | "["))
            - i32::from(matches!(before.text, ")" | "]"));
        let starts_assignment = depth == 0 && (before.is_word("set") || before.is_symbol(","));
        if starts_assignment
            && alias.identifier().as_deref() == Some("target")
            && dot.is_symbol(".")
        {
            cuts.push(alias.start..dot.span().end);
        }
    }
    cuts.into_iter().rev().for_each(|span| text.replace_range(span, ""));
    text
}

/// Closes the open row of each key that changed or went, and opens one for each that changed or came.
fn history(tables: &Tables, scd: &Scd, time: DateTime) -> String {
    let [from, to] = [&scd.valid_from, &scd.valid_to].map(|name| quote_identifier(name));
    let instant = |time: DateTime| format!("TIMESTAMP '{}'", time.format("%F %T%.6f"));
    let (epoch, now) = (instant(DateTime::UNIX_EPOCH), instant(time));
    let is_validity = |column: &Column| [&scd.valid_from, &scd.valid_to].contains(&&column.name);
    let stamp = |column: &String| format!("new.{}", quote_identifier(column));

    // What tells two versions apart, when a change took effect, and when a new or returning key did.
    let (version, differs, changed_at, born_at, back_at) = match &scd.detection {
        Detection::ByTime { updated_at, updated_at_as_valid_from } => {
            let at = stamp(updated_at);
            let born = if *updated_at_as_valid_from { at.clone() } else { epoch };
            (
                quote_identifier(updated_at),
                ">",
                at.clone(),
                born,
                format!("greatest({at}, closed.at)"),
            )
        }
        Detection::ByColumn { columns, updated_at, execution_time_as_valid_from } => {
            let all =
                || column_list(tables.columns.iter().filter(|c| !is_validity(c)).map(|c| &c.name));
            let watched = columns.as_ref().map_or_else(all, |columns| words::list(columns, ", "));
            let at = updated_at.as_ref().map_or(now.clone(), stamp);
            let born =
                if tables.is_first && !execution_time_as_valid_from { epoch } else { at.clone() };
            // As JSON, since some types have no equality of their own.
            (format!("to_jsonb(ROW({watched}))"), "<>", at.clone(), born, at)
        }
    };
    let row = |side: &str, valid_from: &str, valid_to: &str| {
        let values = tables.columns.iter().map(|column| match &column.name {
            name if *name == scd.valid_from => {
                format!("CAST({valid_from} AS {})", column.data_type)
            }
            name if *name == scd.valid_to => format!("CAST({valid_to} AS {})", column.data_type),
            name => format!("{side}.{}", quote_identifier(name)),
        });
        words::list(values, ", ")
    };
    let (key, keyed) = (&scd.key, keyed(&scd.key));
    let parts = words::list((0..key.len()).map(|at| format!("_assent_k{at}")), ", ");
    let (table, changed) =
        (tables.table.sql(), format!("new._assent_version {differs} old._assent_version"));
    let closes = format!(
        "FROM old LEFT JOIN new ON {} WHERE {changed} OR (new._assent_present IS NULL AND {})",
        same_key(key, "old", "new"),
        scd.invalidate_hard_deletes
    );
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
         SELECT {} {closes}
         UNION ALL
         SELECT {} FROM new LEFT JOIN old ON {} LEFT JOIN closed ON {}
         WHERE old._assent_place IS NULL OR {changed}",
        tables.list.sql(),
        tables.staging.sql(),
        row("old", &format!("old.{from}"), &format!("CASE WHEN new._assent_present THEN coalesce({changed_at}, {now}) ELSE {now} END")),
        row(
            "new",
            &format!("CASE WHEN old._assent_place IS NOT NULL THEN coalesce({changed_at}, {now}) WHEN closed.at IS NOT NULL THEN {back_at} ELSE {born_at} END"),
            "NULL"
        ),
        same_key(key, "old", "new"),
        same_key(key, "closed", "new"),
    )
}
