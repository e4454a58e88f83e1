//! Asks about queries without storing anything: their columns, and a few of their rows.

use async_trait::async_trait;
use serde_json::{Map, Value};
use tokio::sync::mpsc::Sender;

use super::client::{Client, Effect};
use super::types::{self, INSTANT, Type};
use super::value;
use crate::compiler::name::{RESERVED_PREFIX, quote_identifier};
use crate::compiler::{Column, Name, lexer};
use crate::domain::diff::Row;
use crate::domain::packet::FailingRows;
use crate::domain::words;
use crate::warehouse::{
    Error, Loan, MAX_CHARACTERS, MAX_ROWS, Probe, Result, SAMPLE_CHARACTERS, SAMPLE_ROWS, refusal,
    too_many_rows,
};

/// A query's columns, with the types that it gives them. No row is read.
pub async fn columns(client: &Client, query: &str) -> Result<Vec<Column>> {
    let sql = format!("SELECT * FROM (\n{query}\n) LIMIT 0");
    let mut columns = client.post(&sql, Effect::Reads).await?.finish().await?.columns.clone();
    columns.iter_mut().for_each(|column| column.name = column.name.to_lowercase());
    Ok(columns)
}

/// A query of one row of NULLs in these columns.
pub fn nulls(columns: &[Column]) -> String {
    let null =
        |it: &Column| format!("CAST(NULL AS {}) AS {}", it.data_type, quote_identifier(&it.name));
    format!("SELECT {}", words::list(columns.iter().map(null), ", "))
}

/// No such relation is ever made: a probe that names it gets a query of that shape in its place.
pub fn scratch_name(number: usize) -> Name {
    Name::new(format!("{RESERVED_PREFIX}_scratch"), number.to_string())
}

pub async fn describe(
    client: &Client,
    probes: &[Probe],
) -> Result<Vec<Result<Vec<Column>, String>>> {
    let mut described: Vec<Result<Vec<Column>, String>> = vec![];
    for probe in probes {
        let (mut query, mut shapes) = (probe.query.clone(), vec![]);
        for (number, earlier) in described.iter().enumerate() {
            let (name, stand_in) =
                (scratch_name(number).sql(), format!("{RESERVED_PREFIX}_{number}"));
            if let Some(columns) = earlier.as_ref().ok().filter(|_| query.contains(&name)) {
                query = query.replace(&name, &stand_in);
                shapes.push(format!("{stand_in} AS ({})", nulls(columns)));
            }
        }
        if !shapes.is_empty() {
            query = format!("WITH {} SELECT * FROM (\n{query}\n)", shapes.join(", "));
        }
        let found = refusal(columns(client, &query).await)?;
        described.push(found.map(|columns| columns.iter().map(types::stored).collect()));
    }
    Ok(described)
}

pub async fn rows(client: &Client, query: &str, wanted: &[Column]) -> Result<Vec<Row>> {
    let comparable = |it, of: &Type| match of.name() {
        "decimal" => value::plain(it, of).map(|text| value::trimmed(&text).into()),
        _ => value::plain(it, of),
    };
    let (names, rows) = few(client, query, comparable).await?;
    let place = |column: &Column| {
        let found = names.iter().position(|name| *name == column.name.to_lowercase());
        found.ok_or_else(|| Error::Refused(format!("it has no column `{}`", column.name)))
    };
    let places: Vec<_> = wanted.iter().map(place).collect::<Result<_>>()?;
    Ok(rows.iter().map(|row| places.iter().map(|at| row[*at].clone()).collect()).collect())
}

pub async fn answer(client: &Client, query: &str) -> Result<Vec<Row>> {
    let text = |it, of: &Type| value::text(it, of).map(|text| value::cut(text, MAX_CHARACTERS));
    Ok(few(client, query, text).await?.1)
}

/// The rows of a query that Assent wrote, as people read them.
pub async fn samples(client: &Client, query: &str) -> Result<Vec<Row>> {
    let text = |it, of: &Type| value::plain(it, of).map(|text| value::cut(text, SAMPLE_CHARACTERS));
    Ok(few(client, query, text).await?.1)
}

pub async fn failing_rows(client: &Client, query: &str) -> Result<FailingRows> {
    let (rows,) = client.fetch_one(&format!("SELECT count(*) FROM (\n{query}\n)")).await?;
    let mut failing = FailingRows { rows, ..FailingRows::default() };
    if rows > 0 {
        let sample = format!("SELECT * FROM (\n{query}\n) LIMIT {SAMPLE_ROWS}");
        let text =
            |it, of: &Type| value::text(it, of).map(|text| value::cut(text, SAMPLE_CHARACTERS));
        (failing.columns, failing.samples) = few(client, &sample, text).await?;
    }
    Ok(failing)
}

/// The names of a small query's columns, and its rows.
async fn few(
    client: &Client,
    query: &str,
    text: impl Fn(Value, &Type) -> Option<String>,
) -> Result<(Vec<String>, Vec<Row>)> {
    let (mut query, mut rows) = (client.post(only_reading(query)?, Effect::Reads).await?, vec![]);
    while let Some(page) = query.rows().await? {
        if rows.len() + page.len() > MAX_ROWS {
            return Err(too_many_rows());
        }
        let types = types_of(&query.columns);
        let row =
            |row: Vec<Value>| row.into_iter().zip(&types).map(|(it, of)| text(it, of)).collect();
        rows.extend(page.into_iter().map(row));
    }
    Ok((query.columns.iter().map(|column| column.name.to_lowercase()).collect(), rows))
}

/// Inside another query it would lose its order. Trino has no query that writes, so it is enough
/// that it starts as one.
fn only_reading(sql: &str) -> Result<&str> {
    let first = lexer::lex(sql).find(|token| !token.is_trivia() && token.text != "(");
    match first
        .is_some_and(|it| ["select", "with", "values", "table"].iter().any(|w| it.is_word(w)))
    {
        true => Ok(sql),
        false => Err(Error::Refused("it is not a query".into())),
    }
}

fn types_of(columns: &[Column]) -> Vec<Type> {
    columns.iter().map(|column| Type::parse(&column.data_type)).collect()
}

#[async_trait]
impl Loan for Client {
    async fn read(&mut self, query: &str, parts: Sender<String>) -> Result<Vec<Column>> {
        let mut query = self.post(only_reading(query)?, Effect::Reads).await?;
        while let Some(page) = query.rows().await? {
            let types = types_of(&query.columns);
            // By their places, since two columns may share a name. The keys sort as the places do.
            let object = |row: Vec<Value>| {
                let values = row.into_iter().zip(&types).map(|(it, of)| value::json(it, of));
                Map::from_iter(values.enumerate().map(|(at, it)| (format!("{at:05}"), it)))
            };
            let part = Value::from_iter(page.into_iter().map(object)).to_string();
            parts.send(part).await.map_err(|_| Error::Refused("its program has stopped".into()))?;
        }
        let column = |(column, of): (&Column, Type)| Column {
            name: column.name.clone(),
            data_type: reader_of(&of),
        };
        Ok(query.columns.iter().zip(types_of(&query.columns)).map(column).collect())
    }
}

/// The name by which a program knows how to read a type's JSON.
fn reader_of(of: &Type) -> String {
    match (of, of.name()) {
        (Type::Array(item), _) => format!("{}[]", reader_of(item).trim_end_matches("[]")),
        (_, "decimal") => "NUMERIC".into(),
        (_, "real" | "double") => "FLOAT8".into(),
        (_, "varbinary") => "BYTEA".into(),
        (_, INSTANT) => "TIMESTAMPTZ".into(),
        (_, name) => name.to_uppercase(),
    }
}
