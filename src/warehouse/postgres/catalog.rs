//! Reads PostgreSQL's catalog: columns, their types, and what functions do.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use super::session::Session;
use crate::compiler::name::quote_identifier;
use crate::compiler::{Catalog, Column, Function, Name, Wants};
use crate::domain::words;
use crate::warehouse::Result;

#[derive(Clone, Debug, Deserialize)]
pub struct Attribute {
    pub name: String,
    /// As `CREATE TABLE` takes it: with any length, and any collation that is not the type's own.
    pub data_type: String,
    /// Without either. A cast to `varchar(3)` would cut a value that storing it would refuse.
    pub cast_type: String,
}

impl From<Attribute> for Column {
    fn from(attribute: Attribute) -> Self {
        Self { name: attribute.name, data_type: attribute.data_type }
    }
}

/// The JSON of an [`Attribute`], given `a` (shaped like `pg_attribute`) and its type `t`.
pub const ATTRIBUTE: &str = "json_build_object(
    'name', a.attname,
    'data_type', format_type(a.atttypid, a.atttypmod) || CASE WHEN a.attcollation <> t.typcollation
                 THEN ' COLLATE ' || a.attcollation::regcollation ELSE '' END,
    'cast_type', format_type(a.atttypid, -1))";

/// Names as parameters: `[{"schema": …, "name": …}]`.
pub fn parameters<'a>(names: impl IntoIterator<Item = &'a Name>) -> serde_json::Value {
    names.into_iter().map(|name| json!({"schema": name.schema, "name": name.table})).collect()
}

pub fn column_list<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    words::list(names.into_iter().map(|name| quote_identifier(name)), ", ")
}

/// The columns of those of `names` that exist.
pub async fn attributes(
    session: &mut Session,
    names: &[&Name],
) -> Result<BTreeMap<Name, Vec<Attribute>>> {
    let sql = format!(
        "SELECT json_build_array(w.schema, w.name, ARRAY(
             SELECT {ATTRIBUTE} FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
             WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum))
         FROM jsonb_to_recordset($1) w (schema text, name text)
         JOIN pg_namespace n ON n.nspname = w.schema::name
         JOIN pg_class c ON (c.relnamespace, c.relname) = (n.oid, w.name::name)
         WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')"
    );
    let found: Vec<(String, String, _)> =
        session.fetch(&sql, &parameters(names.iter().copied())).await?;
    Ok(found
        .into_iter()
        .map(|(schema, table, columns)| (Name::new(schema, table), columns))
        .collect())
}

pub async fn columns_of(
    session: &mut Session,
    names: &[&Name],
) -> Result<BTreeMap<Name, Vec<Column>>> {
    let found = attributes(session, names).await?;
    Ok(found.into_iter().map(|(name, attributes)| (name, columns(attributes))).collect())
}

/// From the planner's statistics, for the tables that have them and that this login may read.
pub async fn row_estimates(
    session: &mut Session,
    reader: &str,
    names: &[&Name],
) -> Result<BTreeMap<Name, u64>> {
    let sql = "SELECT json_build_array(w.schema, w.name, c.reltuples::int8)
               FROM jsonb_to_recordset($1->1) w (schema text, name text)
               JOIN pg_namespace n ON n.nspname = w.schema::name
               JOIN pg_class c ON (c.relnamespace, c.relname) = (n.oid, w.name::name)
               WHERE c.relkind <> 'v' AND c.reltuples >= 0
                 AND has_any_column_privilege(($1->>0)::name, c.oid, 'SELECT')";
    let asked = json!([reader, parameters(names.iter().copied())]);
    let found: Vec<(String, String, u64)> = session.fetch(sql, &asked).await?;
    Ok(found.into_iter().map(|(schema, table, rows)| (Name::new(schema, table), rows)).collect())
}

pub async fn attributes_of(session: &mut Session, name: &Name) -> Result<Vec<Attribute>> {
    Ok(attributes(session, &[name]).await?.remove(name).unwrap_or_default())
}

pub fn columns(attributes: Vec<Attribute>) -> Vec<Column> {
    attributes.into_iter().map(Column::from).collect()
}

/// The views among some relations, and those that they read in turn. Assent's own lead to no source.
const VIEWS: &str = "
    WITH RECURSIVE found (id) AS (
        SELECT c.oid FROM jsonb_to_recordset($1) w (schema text, name text)
        JOIN pg_namespace n ON n.nspname = w.schema::name
        JOIN pg_class c ON (c.relnamespace, c.relname) = (n.oid, w.name::name)
        WHERE pg_get_userbyid(c.relowner) <> current_user AND n.nspname NOT IN ('pg_catalog', 'information_schema')
        UNION SELECT d.refobjid FROM found JOIN pg_rewrite r ON r.ev_class = found.id
        JOIN pg_depend d ON (d.classid, d.objid, d.refclassid) = ('pg_rewrite'::regclass, r.oid, 'pg_class'::regclass))
    SELECT json_build_array(n.nspname, c.relname, rtrim(pg_get_viewdef(c.oid), ';'))
    FROM found JOIN pg_class c ON c.oid = found.id JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('v', 'm') AND n.nspname !~ '^_assent'";

pub async fn look_up(session: &mut Session, wants: &Wants) -> Result<Catalog> {
    let relations = columns_of(session, &Vec::from_iter(&wants.relations)).await?;
    let views: Vec<(String, String, String)> =
        session.fetch(VIEWS, &parameters(&wants.relations)).await?;
    let views = views.into_iter().map(|(schema, name, query)| (Name::new(schema, name), query));
    let sql = "
        SELECT json_build_array(proname, json_build_object(
            'aggregate', bool_or(prokind = 'a'),
            'returns_set', bool_or(proretset),
            'volatile', bool_or(provolatile = 'v')))
        FROM pg_proc WHERE proname = ANY (ARRAY(SELECT jsonb_array_elements_text($1)::name))
        GROUP BY proname";
    let functions: Vec<(String, Function)> = session.fetch(sql, &json!(wants.functions)).await?;
    Ok(Catalog {
        relations,
        views: views.collect(),
        functions: functions.into_iter().collect(),
        ..Catalog::default()
    })
}

/// The number of the file that holds a table. Rows keep their places until it changes.
pub async fn file_of(session: &mut Session, table: &Name) -> Result<u64> {
    session
        .fetch_one(
            "SELECT to_json(pg_relation_filenode(($1->>0)::regclass)::int8)",
            &json!([table.sql()]),
        )
        .await
}
