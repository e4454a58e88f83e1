//! Merges a batch with the rows that a table has, for the kinds that keep state.
//!
//! Keys and conditions are submitted SQL, so all of this runs as the builder or the runner. It
//! leaves the publisher only a list of rows to delete, and rows to insert. A row has no address
//! that SQL could name, so it is listed by its values in the columns that decided its fate.

use super::client::Client;
use super::query;
use super::stage::Table;
use super::types::{self, Type};
use crate::compiler::incremental::Scd;
use crate::compiler::lexer::{self, TokenKind};
use crate::compiler::name::quote_identifier;
use crate::compiler::{Column, Name};
use crate::domain::{DateTime, words};
use crate::warehouse::merge::{self, History, Version};
use crate::warehouse::{Batch, Merge, Removal, Result};

pub struct Tables<'a, 'b> {
    /// It holds the query's result.
    pub batch: &'a Name,
    pub staging: &'a mut Table<'b>,
    pub list: Name,
}

/// Whether the query's result must stand in a table before it can be staged.
pub fn needs_table(batch: &Batch) -> bool {
    match batch.merge {
        Merge::Replace | Merge::Append | Merge::Slice(_) => false,
        Merge::History { .. } => true,
        Merge::Key { .. } | Merge::DeleteInsert { .. } | Merge::Partitions(_) => {
            batch.onto.is_some()
        }
    }
}

/// Fills staging and the list.
pub async fn merge(client: &Client, of: &Batch<'_>, tables: Tables<'_, '_>) -> Result<Removal> {
    let Tables { batch, staging, list } = tables;
    let (batch, columns) = (batch.sql(), staging.columns);
    let table = match of.onto {
        Some(table) => table.sql(),
        None => format!("({} LIMIT 0)", query::nulls(columns)),
    };
    let (key, condition) = match &of.merge {
        Merge::Key { key, .. } => (key.to_vec(), "true".into()),
        Merge::Partitions(by) => (by.iter().map(|it| partition(it)).collect(), "true".into()),
        Merge::DeleteInsert { key, filter } => {
            let whole = key.iter().map(|part| format!("({part}) IS NOT NULL"));
            (
                key.to_vec(),
                words::list(whole.chain(filter.iter().map(|it| format!("(\n{it}\n)"))), " AND "),
            )
        }
        Merge::History { scd, .. } => (scd.key.clone(), quote_identifier(&scd.valid_to)),
        Merge::Replace | Merge::Append | Merge::Slice(_) => return Ok(Removal::Nothing),
    };
    let deciding = &format!("{}\n{condition}", key.join("\n"));
    let place = |row: &str| place(row, columns, deciding);
    let key = Key::of(client, &key, &batch, columns).await?;
    let matching = format!(
        "FROM {table} AS target WHERE {} IN (SELECT {} FROM {batch} AS source)",
        key.spelling("target"),
        key.spelling("source")
    );

    let listed = match &of.merge {
        Merge::History { scd, time } => {
            let dimension = Dimension { scd, time: *time, is_first: of.onto.is_none(), key: &key };
            let (listed, rows) =
                dimension.queries(client, [&table, &batch], &place("source")).await?;
            staging.add(client, &rows).await?;
            listed
        }
        Merge::Key { when_matched, filter, kept, .. } => {
            staging.add(client, &format!("SELECT * {matching}")).await?;
            let upsert = format!(
                "MERGE INTO {} AS target USING {batch} AS source ON {} = {} AND (\n{}\n)\n{}",
                staging.name.sql(),
                key.spelling("target"),
                key.spelling("source"),
                filter.as_deref().unwrap_or("true"),
                merge::clauses(columns, when_matched.as_deref(), kept)
            );
            client.write(&upsert).await?;
            format!("SELECT DISTINCT {} AS place {matching}", place("target"))
        }
        _ => {
            staging.add(client, &format!("SELECT * FROM {batch}")).await?;
            format!("SELECT DISTINCT {} AS place {matching} AND {condition}", place("target"))
        }
    };
    if of.onto.is_none() {
        return Ok(Removal::All);
    }
    Ok(match client.write(&format!("CREATE TABLE {} AS {listed}", list.sql())).await? {
        0 => Removal::Nothing,
        _ => Removal::Listed { list, place: place("old"), file: None },
    })
}

/// The values of `row` in the columns that `sql` may read.
fn place(row: &str, columns: &[Column], sql: &str) -> String {
    let names =
        Vec::from_iter(lexer::lex(sql).filter_map(|it| Some(it.spelling()?.to_lowercase())));
    let read = columns.iter().filter(|column| names.contains(&column.name));
    let read =
        Vec::from_iter(read.map(|it| (quote_identifier(&it.name), Type::parse(&it.data_type))));
    types::spelling(read.iter().map(|(name, of)| (format!("{row}.{name}"), of)))
}

/// Iceberg's `month(at)` is a month of one year, where SQL's is that month of every year.
fn partition(by: &str) -> String {
    match lexer::significant(by).as_slice() {
        [unit, open, column, _]
            if open.text == "("
                && ["year", "month", "day", "hour"].iter().any(|it| unit.is_word(it)) =>
        {
            format!("date_trunc('{}', {})", unit.text, column.text)
        }
        _ => by.into(),
    }
}

/// Expressions over a table's columns, with their types.
struct Key<'a> {
    parts: Vec<(String, Type)>,
    columns: &'a [Column],
}

impl<'a> Key<'a> {
    async fn of(
        client: &Client,
        parts: &[String],
        table: &str,
        columns: &'a [Column],
    ) -> Result<Self> {
        let found =
            query::columns(client, &format!("SELECT {} FROM {table}", parts.join(", "))).await?;
        let types = found.iter().map(|column| Type::parse(&column.data_type));
        Ok(Self { parts: parts.iter().cloned().zip(types).collect(), columns })
    }

    fn spelling(&self, row: &str) -> String {
        types::spelling(
            self.parts.iter().map(|(part, of)| (format!("({})", self.qualified(part, row)), of)),
        )
    }

    /// `part`, with `row.` before each of the table's columns.
    fn qualified(&self, part: &str, row: &str) -> String {
        let (tokens, mut sql) = (lexer::significant(part), part.to_owned());
        for (at, token) in tokens.iter().enumerate().rev() {
            let name = token.spelling().map(|name| name.to_lowercase());
            let is_column = self.columns.iter().any(|it| Some(&it.name) == name.as_ref());
            // A function, a literal's type, a cast's, or a field may share its name.
            let opens =
                tokens.get(at + 1).is_some_and(|it| it.text == "(" || it.kind == TokenKind::String);
            let follows = tokens[..at].last().is_some_and(|it| it.text == "." || it.is_word("as"));
            if is_column && !opens && !follows {
                sql.insert_str(token.start, &format!("{row}."));
            }
        }
        sql
    }
}

struct Dimension<'a> {
    scd: &'a Scd,
    time: DateTime,
    is_first: bool,
    key: &'a Key<'a>,
}

impl Dimension<'_> {
    /// The query of the open rows that are closed, and that of the rows to stage.
    async fn queries(
        &self,
        client: &Client,
        [table, batch]: [&str; 2],
        place: &str,
    ) -> Result<(String, String)> {
        let Self { scd, time, is_first, key: Key { columns, .. } } = *self;
        let history = History::new(scd, columns, is_first, time);
        let version = match &history.version {
            Version::Time(column) => column.clone(),
            Version::Values(watched) => {
                Key::of(client, watched, batch, columns).await?.spelling("source")
            }
        };
        let (key, to) = (self.key.spelling("source"), quote_identifier(&scd.valid_to));
        let marks = format!("{key} AS _assent_key, {version} AS _assent_version");
        let with = format!(
            "WITH new AS (
                 SELECT * FROM (
                     SELECT *, true AS _assent_present, {marks},
                            row_number() OVER (PARTITION BY {key} ORDER BY {version} DESC) AS _assent_rank
                     FROM {batch} AS source)
                 WHERE _assent_rank = 1),
             old AS (SELECT *, {place} AS _assent_place, {marks} FROM {table} AS source WHERE {to} IS NULL),
             closed AS (
                 SELECT {key} AS _assent_key, max({to}) AS at FROM {table} AS source
                 WHERE {to} IS NOT NULL GROUP BY 1)"
        );
        let [is_old, is_closed] =
            ["old", "closed"].map(|it| format!("{it}._assent_key = new._assent_key"));
        Ok((
            format!(
                "{with} SELECT DISTINCT old._assent_place AS place {}",
                history.closes(&is_old)
            ),
            format!("{with} {}", history.rows(&is_old, &is_closed)),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_columns_are_qualified() {
        let columns =
            ["date", "id", "lower"].map(|name| Column { name: name.into(), data_type: "".into() });
        let key = Key { parts: vec![], columns: &columns };
        assert_eq!(
            key.qualified(
                r#"coalesce(CAST("Date" AS date), DATE '2024-01-01', lower(ID.lower))"#,
                "t"
            ),
            r#"coalesce(CAST(t."Date" AS date), DATE '2024-01-01', lower(t.ID.lower))"#
        );
    }

    #[test]
    fn a_month_that_partitions_is_of_one_year() {
        assert_eq!(partition("month(at)"), "date_trunc('month', at)");
        assert_eq!(partition("lower(region)"), "lower(region)");
    }
}
