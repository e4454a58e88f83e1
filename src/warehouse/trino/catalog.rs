//! Reads Trino's catalog: relations, their columns and sizes, views' queries, and what functions do.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::try_join_all;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::Trino;
use super::client::Client;
use super::types::Type;
use crate::compiler::name::{RESERVED_PREFIX, quote_literal};
use crate::compiler::{self, Catalog, Column, Function, Name, Wants};
use crate::domain::takeover::RelationKind;
use crate::domain::words;
use crate::warehouse::{Result, refusal};

/// Asked about more names than a hundred, Trino loads every table of the schema.
const NAMES_AT_ONCE: usize = 50;

/// The rows that a view of `information_schema` has for these relations, after their table's name.
async fn about<T: DeserializeOwned>(
    client: &Client,
    names: &[&Name],
    (view, value): (&str, &str),
) -> Result<Vec<(Name, T)>> {
    let mut schemas: BTreeMap<&str, Vec<&Name>> = BTreeMap::new();
    names.iter().for_each(|name| schemas.entry(&name.schema).or_default().push(name));
    let chunks = schemas.values().flat_map(|names| names.chunks(NAMES_AT_ONCE));
    let found = try_join_all(Vec::from_iter(chunks.map(|names| async move {
        let sql = format!(
            "SELECT table_name, {value} FROM information_schema.{view}
             WHERE table_schema = {} AND table_name IN ({})",
            quote_literal(&names[0].schema.to_lowercase()),
            words::list(names.iter().map(|name| quote_literal(&name.table.to_lowercase())), ", ")
        );
        let named = |(table, value): (String, T)| {
            let name = names.iter().find(|name| name.table.to_lowercase() == table)?;
            Some((Name::clone(name), value))
        };
        Result::<_>::Ok(Vec::from_iter(client.fetch(&sql).await?.into_iter().filter_map(named)))
    })));
    Ok(found.await?.into_iter().flatten().collect())
}

/// The columns of those of `names` that exist.
pub async fn shapes(client: &Client, names: &[&Name]) -> Result<BTreeMap<Name, Vec<Column>>> {
    let column = "ROW(ordinal_position, column_name, data_type)";
    let mut found: Vec<(Name, (u32, String, String))> =
        about(client, names, ("columns", column)).await?;
    found.sort();
    found.dedup();
    let mut shapes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (relation, (_, name, data_type)) in found {
        let data_type = Type::parse(&data_type).to_string();
        shapes.entry(relation).or_default().push(Column { name, data_type });
    }
    Ok(shapes)
}

/// What those of `names` that exist are.
pub async fn kinds(client: &Client, names: &[&Name]) -> Result<BTreeMap<Name, RelationKind>> {
    let found = about(client, names, ("tables", "table_type = 'VIEW'")).await?;
    let kind = |is_view| if is_view { RelationKind::View } else { RelationKind::Table };
    Ok(found.into_iter().map(|(name, is_view)| (name, kind(is_view))).collect())
}

/// The query of each of `names` that is a view, as Trino prints it.
pub async fn queries(client: &Client, names: &[&Name]) -> Result<BTreeMap<Name, String>> {
    Ok(about(client, names, ("views", "view_definition")).await?.into_iter().collect())
}

/// The views of the whole catalog whose query may name one of these relations, with that query.
/// Trino itself keeps no record of what depends on what.
pub async fn views_on(client: &Client, names: &[&Name]) -> Result<Vec<(Name, String)>> {
    if names.is_empty() {
        return Ok(vec![]);
    }
    let tables =
        names.iter().map(|it| quote_literal(&it.table.to_lowercase().replace('"', "\"\"")));
    let sql = format!(
        "SELECT table_schema, table_name, view_definition FROM information_schema.views
         WHERE any_match(ARRAY[{}], name -> strpos(lower(view_definition), name) > 0) ORDER BY 1, 2",
        words::list(tables, ", ")
    );
    let found: Vec<(String, String, String)> = client.fetch(&sql).await?;
    Ok(found.into_iter().map(|(schema, view, query)| (Name::new(schema, view), query)).collect())
}

/// The relations that a view's query names. One without a schema is taken to be beside the view.
pub fn read_by(view: &Name, query: &str) -> BTreeSet<Name> {
    let named = compiler::relations(&query.to_lowercase(), &|_| false);
    let bare = named.iter().filter(|name| name.schema == compiler::name::DEFAULT_SCHEMA);
    let beside: Vec<_> = bare.map(|name| Name::new(&view.schema, &name.table)).collect();
    named.into_iter().chain(beside).collect()
}

pub async fn look_up(warehouse: &Trino, wants: &Wants) -> Result<Catalog> {
    let (client, names) = (&warehouse.publisher, Vec::from_iter(&wants.relations));
    let all_functions = warehouse.functions.get_or_try_init(|| functions(client));
    let (relations, views, functions) = tokio::try_join!(
        shapes(client, &names),
        views_under(client, &wants.relations),
        all_functions
    )?;
    let wanted = functions.iter().filter(|(name, _)| wants.functions.contains(*name));
    let functions = wanted.map(|(name, function)| (name.clone(), *function)).collect();
    Ok(Catalog { relations, views, functions, ..Catalog::default() })
}

/// The views among some relations, and those that they read in turn. Assent's own lead to no source.
async fn views_under(
    client: &Client,
    relations: &BTreeSet<Name>,
) -> Result<BTreeMap<Name, String>> {
    let (mut views, mut seen, mut next) = (BTreeMap::new(), BTreeSet::new(), relations.clone());
    while !next.is_empty() {
        let found = queries(client, &Vec::from_iter(&next)).await?;
        seen.append(&mut next);
        for (view, query) in found {
            let read = read_by(&view, &query);
            if !read.iter().any(|name| name.schema.starts_with(RESERVED_PREFIX)) {
                next.extend(read.difference(&seen).cloned());
                views.insert(view, query);
            }
        }
    }
    Ok(views)
}

async fn functions(client: &Client) -> Result<BTreeMap<String, Function>> {
    type Listed = (String, IgnoredAny, IgnoredAny, String, bool, IgnoredAny);
    let mut functions: BTreeMap<String, Function> = BTreeMap::new();
    for (name, _, _, kind, is_deterministic, _) in client.fetch::<Listed>("SHOW FUNCTIONS").await? {
        let function = functions.entry(name.to_lowercase()).or_default();
        function.aggregate |= kind == "aggregate";
        function.volatile |= !is_deterministic;
    }
    Ok(functions)
}

/// One of the totals in the latest Iceberg snapshot of each of `names` that has any.
pub async fn totals(client: &Client, names: &[&Name], total: &str) -> Result<BTreeMap<Name, u64>> {
    let found = try_join_all(Vec::from_iter(names.iter().map(|&name| async move {
        let sql = format!(
            "SELECT CAST(max_by(element_at(summary, '{total}'), committed_at) AS bigint) FROM {}",
            snapshots_of(name)
        );
        let found = refusal(client.fetch_one::<(Option<u64>,)>(&sql).await)?;
        Result::<_>::Ok(found.ok().and_then(|(total,)| Some((name.clone(), total?))))
    })));
    Ok(found.await?.into_iter().flatten().collect())
}

/// The relation that lists a table's commits.
pub fn snapshots_of(table: &Name) -> String {
    Name::new(&table.schema, format!("{}$snapshots", table.table)).sql()
}
