//! Asks about queries without storing anything: their columns, and a few of their rows.

use serde_json::json;

use super::catalog::{self, ATTRIBUTE};
use super::session::Session;
use crate::compiler::name::quote_identifier;
use crate::compiler::{self, Column, Name};
use crate::domain::diff::Row;
use crate::domain::words;
use crate::warehouse::{Error, MAX_CHARACTERS, MAX_ROWS, Probe, Result, refusal, too_many_rows};

pub fn scratch_name(number: usize) -> Name {
    Name::new("pg_temp", format!("_assent_scratch_{number}"))
}

/// The views last until the session is wiped, so a later probe can read an earlier one.
pub async fn describe(
    mut session: Session,
    probes: &[Probe],
) -> Result<Vec<std::result::Result<Vec<Column>, String>>> {
    let mut described = vec![];
    for (number, probe) in probes.iter().enumerate() {
        described.push(refusal(describe_one(&mut session, &scratch_name(number), probe).await)?);
    }
    Ok(described)
}

async fn describe_one(session: &mut Session, view: &Name, probe: &Probe) -> Result<Vec<Column>> {
    for statement in probe.pre.iter().filter(|statement| !statement.uses_this_model) {
        session.execute(&statement.sql).await?;
    }
    session.execute(&format!("CREATE VIEW {} AS\n{}\n", view.sql(), probe.query)).await?;
    let sql = format!(
        "SELECT {ATTRIBUTE} FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
         WHERE a.attrelid = ($1->>0)::regclass AND a.attnum > 0 ORDER BY a.attnum"
    );
    Ok(catalog::columns(session.fetch(&sql, &json!([view.sql()])).await?))
}

pub async fn rows(mut session: Session, query: &str, columns: &[Column]) -> Result<Vec<Row>> {
    let values = columns.iter().map(|column| {
        let name = quote_identifier(&column.name);
        match column.data_type.split('(').next() {
            Some("json") => format!("{name}::jsonb::text"),
            Some("numeric") if !column.data_type.ends_with("[]") => {
                format!("trim_scale({name}::numeric)::text")
            }
            _ => format!("{name}::text"),
        }
    });
    let sql = format!(
        "SELECT to_json(ARRAY[{}]::text[]) FROM (\n{query}\n) AS result LIMIT {MAX_ROWS} + 1",
        words::list(values, ", ")
    );
    fetch_few(&mut session, &sql).await
}

/// By way of JSON, since the query's columns need have neither names of their own nor known types.
pub async fn answer(mut session: Session, query: &str) -> Result<Vec<Row>> {
    let sql = format!(
        "SELECT to_json(ARRAY(SELECT left(value, {MAX_CHARACTERS}) FROM json_each_text(to_json(result.*))))
         FROM (\n{query}\n) AS result LIMIT {MAX_ROWS} + 1"
    );
    fetch_few(&mut session, &sql).await
}

async fn fetch_few(session: &mut Session, sql: &str) -> Result<Vec<Row>> {
    session.begin("READ ONLY").await?;
    let rows: Vec<Row> = session.fetch(sql, &json!(null)).await?;
    session.roll_back().await?;
    if rows.len() > MAX_ROWS { Err(too_many_rows()) } else { Ok(rows) }
}

pub async fn type_named(mut session: Session, written: &str) -> Result<String> {
    let query = format!(
        "SELECT CAST(NULL AS {}) AS value",
        compiler::Target::Postgres.data_type(written).map_err(Error::Refused)?
    );
    let columns =
        describe_one(&mut session, &scratch_name(0), &Probe { pre: vec![], query }).await?;
    Ok(columns.into_iter().map(|column| column.data_type).collect())
}
