//! Staging: a login computes a batch into a table of its own, which no view reads.

use serde_json::json;

use super::client::Client;
use super::journal::Scope;
use super::types::{self, Type};
use super::{Trino, catalog, merge, query, removal, scratch};
use crate::compiler::model::{Seed, SeedRow};
use crate::compiler::name::{quote_identifier, quote_literal};
use crate::compiler::{Column, Name};
use crate::domain::diff::Row;
use crate::domain::job::Fence;
use crate::domain::words;
use crate::failure;
use crate::warehouse::{
    Batch, Error, Frames, Merge, Removal, Result, Rows, Shape, Staged, naming, slice,
};

/// Half of what Trino allows a statement by default, since quotes are doubled.
const BYTES_AT_ONCE: usize = 480_000;

/// A table that is made by the first statement that has rows for it. Each statement takes a while.
pub struct Table<'a> {
    pub name: Name,
    pub columns: &'a [Column],
    partitioned_by: &'a [String],
    is_made: bool,
    rows: u64,
}

impl<'a> Table<'a> {
    pub fn new(name: Name, columns: &'a [Column]) -> Self {
        Self { name, columns, partitioned_by: &[], is_made: false, rows: 0 }
    }

    /// `query` has the table's very columns.
    pub async fn add(&mut self, client: &Client, query: &str) -> Result<()> {
        let name = self.name.sql();
        let start = match (self.is_made, self.partitioned_by) {
            (true, _) => format!("INSERT INTO {name}"),
            (false, []) => format!("CREATE TABLE {name} AS"),
            (false, by) => format!("CREATE TABLE {name} WITH ({}) AS", partitioning(by)),
        };
        self.rows += client.write(&format!("{start}\n{query}")).await?;
        self.is_made = true;
        Ok(())
    }

    async fn make(&mut self, client: &Client) -> Result<()> {
        match self.is_made {
            true => Ok(()),
            false => {
                self.add(client, &format!("{} WITH NO DATA", query::nulls(self.columns))).await
            }
        }
    }

    /// A query that reads rows of text as the table's. As one JSON value they are planned at once,
    /// where `VALUES` would be planned row by row.
    fn reading<'r>(&self, rows: impl Iterator<Item = &'r Row>) -> String {
        let value = |(column, at): (&Column, usize)| {
            let read = Type::parse(&column.data_type).read(&format!("r[{at}]"));
            format!("{read} AS {}", quote_identifier(&column.name))
        };
        format!(
            "SELECT {} FROM UNNEST(CAST(json_parse({}) AS array(array(varchar)))) AS given (r)",
            words::list(self.columns.iter().zip(1..).map(value), ", "),
            quote_literal(&json!(Vec::from_iter(rows)).to_string())
        )
    }
}

pub fn partitioning(by: &[String]) -> String {
    format!("partitioning = ARRAY[{}]", words::list(by.iter().map(|it| quote_literal(it)), ", "))
}

pub async fn stage(
    warehouse: &Trino,
    fence: Fence,
    login: &Client,
    batch: Batch<'_>,
) -> Result<Staged> {
    let mut session = warehouse.begin_fenced(fence).await?;
    let needs_helpers = matches!(batch.rows, Rows::Frames(_)) || merge::needs_table(&batch);
    for name in family(batch.staging).iter().take(if needs_helpers { usize::MAX } else { 1 }) {
        scratch::note(&mut session, Some(fence), name, false).await?;
    }
    session.commit().await?;
    drop(session);
    failure::point("batch.lent");

    let staged = fill(warehouse, login.clone(), &batch).await;
    failure::point("batch.filled");
    if staged.is_err() {
        discard(warehouse, batch.staging).await?;
    }
    // Whoever copied a table asks next whether it was written meanwhile.
    if let Shape::Like(table) = batch.shape {
        warehouse.settle(&Scope { tables: vec![table], ..Scope::default() }).await?;
    }
    staged
}

pub async fn discard(warehouse: &Trino, staging: &Name) -> Result<()> {
    scratch::discard(warehouse, &Vec::from_iter(&family(staging))).await
}

/// A staging table, and those for a program's frames, the batch before its merge, and the list.
fn family(staging: &Name) -> [Name; 4] {
    let [frames, batch, list] = ['f', 'b', 'l'].map(|letter| naming::beside(staging, letter));
    [staging.clone(), frames, batch, list]
}

async fn fill(warehouse: &Trino, mut client: Client, batch: &Batch<'_>) -> Result<Staged> {
    let [staging, frames, merged, list] = family(batch.staging);
    // The query may need what these set, unless they need the table first.
    let early = batch.pre.iter().take_while(|statement| !statement.uses_this_model).count();
    for statement in &batch.pre[..early] {
        client.execute(&statement.sql).await?;
    }
    let (columns, given) = shape(warehouse, &client, batch.shape).await?;
    let partitioned_by = if batch.onto.is_none() { batch.partitioned_by } else { &[] };
    let mut table = Table { partitioned_by, ..Table::new(staging, &columns) };
    if early < batch.pre.len()
        || matches!(batch.rows, Rows::Query(it) if it.contains(&table.name.table))
    {
        table.make(&client).await?;
    }
    for statement in &batch.pre[early..] {
        client.execute(&statement.sql).await?;
    }

    let mut removal = match &batch.merge {
        Merge::Slice(slice) => Removal::Where(slice::condition(slice, &columns, removal::instant)?),
        Merge::Append => Removal::Nothing,
        Merge::Replace => Removal::All,
        _ if batch.onto.is_none() => Removal::All,
        _ => Removal::Nothing,
    };
    let source = match batch.rows {
        Rows::Nothing => None,
        Rows::Seed(seed) => sow(&client, &mut table, seed).await.map(|()| None)?,
        Rows::Frames(rows) => Some(load(&mut client, frames, rows).await?),
        Rows::Query(query) => Some(query.to_owned()),
    };
    if let Some(source) = source {
        let given = match given {
            Some(given) => given,
            None => query::columns(&client, &source).await?,
        };
        let rows = shaped(&source, &given, &columns, batch.absent);
        if merge::needs_table(batch) {
            let mut merged = Table::new(merged, &columns);
            merged.add(&client, &rows).await?;
            let tables = merge::Tables { batch: &merged.name, list, staging: &mut table };
            removal = merge::merge(&client, batch, tables).await?;
        } else if let Removal::Where(in_range) = &removal {
            table.add(&client, &format!("SELECT * FROM ({rows}) WHERE {in_range}")).await?;
        } else {
            table.add(&client, &rows).await?;
        }
    }
    table.make(&client).await?;

    for statement in batch.post {
        client.execute(&statement.sql).await?;
    }
    let (name, mut rows) = (table.name.sql(), table.rows);
    let is_touched = batch.pre.iter().chain(batch.post).any(|it| it.uses_this_model);
    if is_touched && let Removal::Where(in_range) = &removal {
        // They may have put rows outside the range, where no later batch would replace them.
        client.write(&format!("DELETE FROM {name} WHERE NOT coalesce({in_range}, false)")).await?;
    }
    if is_touched || merge::needs_table(batch) {
        (rows,) = client.fetch_one(&format!("SELECT count(*) FROM {name}")).await?;
    }
    Ok(Staged { rows, columns, removal })
}

/// The staging table's columns, and the query's own where they were asked for on the way.
async fn shape(
    warehouse: &Trino,
    client: &Client,
    shape: Shape<'_>,
) -> Result<(Vec<Column>, Option<Vec<Column>>)> {
    let declared = async |columns: &[Column]| match columns {
        [] => Ok(vec![]),
        _ => query::columns(client, &query::nulls(columns)).await,
    };
    let (columns, given) = match shape {
        Shape::Like(table) => {
            let found = catalog::shapes(&warehouse.publisher, &[table]).await?.remove(table);
            (found.ok_or_else(|| Error::Refused(format!("the table {table} is gone")))?, None)
        }
        Shape::Declared(columns) => (declared(columns).await?, None),
        Shape::OfQuery { query, then } => {
            let given = query::columns(client, query).await?;
            ([given.clone(), declared(then).await?].concat(), Some(given))
        }
    };
    Ok((columns.iter().map(types::stored).collect(), given))
}

/// The query's columns by name, in the table's order and types. `given` has its own.
pub fn shaped(query: &str, given: &[Column], columns: &[Column], absent: &[String]) -> String {
    let value = |column: &Column| {
        let (name, wanted) = (quote_identifier(&column.name), Type::parse(&column.data_type));
        let value = match given.iter().find(|it| it.name == column.name) {
            _ if absent.contains(&column.name) => format!("CAST(NULL AS {wanted})"),
            Some(own) => Type::parse(&own.data_type).cast(&format!("model.{name}"), &wanted),
            None => format!("model.{name}"),
        };
        format!("{value} AS {name}")
    };
    format!("SELECT {} FROM (\n{query}\n) AS model", words::list(columns.iter().map(value), ", "))
}

async fn sow(client: &Client, table: &mut Table<'_>, seed: &Seed) -> Result<()> {
    let mut pending = portions(&seed.rows, |row| &row.values);
    pending.reverse();
    while let Some(rows) = pending.pop() {
        let query = table.reading(rows.iter().map(|row| &row.values));
        match (table.add(client, &query).await, rows) {
            (Err(Error::Refused(cause)), [SeedRow { line, .. }]) => {
                return Err(Error::Refused(format!("{}:{line}: {cause}", seed.file)));
            }
            // Trino names the value but not its row. Halving finds that.
            (Err(Error::Refused(_)), _) => {
                let (first, second) = rows.split_at(rows.len() / 2);
                pending.extend([second, first]);
            }
            (done, _) => done?,
        }
    }
    Ok(())
}

/// Puts a program's rows into a table, and gives the query that reads it.
async fn load(client: &mut Client, name: Name, frames: &dyn Frames) -> Result<String> {
    let columns = query::columns(client, &query::nulls(frames.columns())).await?;
    let columns = Vec::from_iter(columns.iter().map(types::stored));
    let mut table = Table::new(name, &columns);
    while let Some(rows) = frames.next(client).await? {
        for rows in portions(&rows, |row| row) {
            table.add(client, &table.reading(rows.iter())).await?;
        }
    }
    table.make(client).await?;
    Ok(format!("SELECT * FROM {}", table.name.sql()))
}

/// Runs of rows that each fit in a statement.
fn portions<T>(mut rows: &[T], values: impl Fn(&T) -> &Row) -> Vec<&[T]> {
    let mut portions = vec![];
    while !rows.is_empty() {
        let mut bytes = 0;
        let fitting = rows.iter().take_while(|row| {
            bytes += json!(values(row)).to_string().len() + 1;
            bytes <= BYTES_AT_ONCE
        });
        let (portion, rest) = rows.split_at(fitting.count().max(1));
        portions.push(portion);
        rows = rest;
    }
    portions
}
