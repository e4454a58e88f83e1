//! What a model promises of its columns: its contract, constraints and indexes, and its key.

use super::kind::expressions;
use super::model::Values;
use super::node::{Node, Resource};
use super::properties::Entry;
use super::reading::Reading;
use crate::compiler::format::script::Piece;
use crate::compiler::name::quote_identifier;
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, lexer};

/// As the table has it.
pub fn column_name(reading: &Reading, node: &Node, column: Entry) -> Option<String> {
    let name = column.name()?;
    let name = name.as_str();
    // Only a seed's own columns keep their case unasked.
    let quoted = match node.resource {
        Resource::Seed => node.settings.flag("quote_columns").ok().flatten(),
        _ => column.flag("quote").or(Some(name.starts_with('"'))),
    };
    Some(reading.engine.target.adapter.fold(name.trim_matches('"'), quoted))
}

fn is_enforced(node: &Node) -> Result<bool, Diagnostic> {
    let enforced = node.settings.within("contract", "enforced").map(|it| it.flag()).transpose()?;
    Ok(enforced == Some(true)
        && node.resource == Resource::Model
        && node.materialized() != "ephemeral")
}

/// The names of the contract's columns, which go into `header` with their types.
pub fn contract(
    reading: &Reading,
    node: &Node,
    header: &mut Values,
) -> Result<Vec<String>, Diagnostic> {
    if !is_enforced(node)? {
        return Ok(Vec::new());
    }
    let columns = node.columns();
    let Some(first) = columns.first() else {
        return Err(node.at.error("its contract is enforced, and no YAML file lists its columns"));
    };
    let (mut names, mut list) = (Vec::new(), first.at().replaced("("));
    for column in columns {
        let Some(name) = column_name(reading, node, column) else { continue };
        let missing = || column.error(format!("the contract needs a `data_type` for `{name}`"));
        let data_type = column.get("data_type").ok_or_else(missing)?.sql()?;
        list.push(if names.is_empty() { "" } else { ", " });
        list.append(&data_type.replaced(format!(
            "{} {}",
            reading.engine.target.adapter.spell(&name),
            data_type.as_str()
        )));
        names.push(name);
    }
    list.push(")");
    header.insert("columns", list);
    Ok(names)
}

/// Each constraint, with the columns that it is on.
fn constraints<'a>(reading: &Reading, node: &Node<'a>) -> Vec<(Entry<'a>, Vec<String>)> {
    let mut found = Vec::new();
    for column in node.columns() {
        let name = || Vec::from_iter(column_name(reading, node, column));
        found.extend(column.list("constraints").map(|constraint| (constraint, name())));
    }
    let own = node.entries().filter(|entry| entry.child("constraints").is_some()).last();
    for constraint in own.into_iter().flat_map(|entry| entry.list("constraints")) {
        let columns = constraint.get("columns").and_then(|it| reading.report.keep(it.texts()));
        let fold = |name: &String| lexer::lone_identifier(name).map_or(name.clone(), String::from);
        found.push((constraint, columns.iter().flatten().map(fold).collect()));
    }
    found
}

/// Those that give its table its constraints and indexes.
pub fn statements(reading: &Reading, node: &Node) -> Result<Vec<Piece>, Diagnostic> {
    let adapter = reading.engine.target.adapter;
    let table = adapter.path(&node.relation);
    let mut statements = Vec::<Text>::new();
    let constraints = if is_enforced(node)? { constraints(reading, node) } else { Vec::new() };
    for (constraint, columns) in constraints {
        let columns: Vec<_> = columns.iter().map(|name| adapter.spell(name)).collect();
        let actions = match constraint.text("type").unwrap_or_default().as_str() {
            "not_null" => columns.iter().map(|it| format!("ALTER {it} SET NOT NULL")).collect(),
            "unique" => vec![format!("ADD UNIQUE ({})", columns.join(", "))],
            "primary_key" => vec![format!("ADD PRIMARY KEY ({})", columns.join(", "))],
            "check" => {
                Vec::from_iter(constraint.text("expression").map(|it| format!("ADD CHECK ({it})")))
            }
            other => {
                let warning = constraint.error(format!("a `{other}` constraint is not enforced"));
                reading.report.add(warning.hint("a data test can check the same").warning());
                continue;
            }
        };
        let statement = |action| constraint.at().replaced(format!("ALTER TABLE {table} {action}"));
        statements.extend(actions.into_iter().map(statement));
    }
    for index in node.settings.get("indexes").map(|it| it.items()).unwrap_or_default() {
        let columns =
            index.get("columns").ok_or_else(|| index.at.error("an index needs `columns`"))?;
        let unique =
            if index.get("unique").map_or(Ok(false), |it| it.flag())? { "UNIQUE" } else { "" };
        let method = index.get("type").map(|it| it.sql()?.identifier()).transpose()?;
        let method =
            method.map(|it| format!("USING {}", quote_identifier(&it))).unwrap_or_default();
        let columns = expressions(&columns)?.join(", ");
        statements.push(
            index.at.replaced(format!("CREATE {unique} INDEX ON {table} {method} ({columns})")),
        );
    }
    Ok(statements.into_iter().map(Piece::sql).collect())
}

/// The columns on which a diff matches its rows: its primary key, or else what is tested as unique.
pub fn grain(reading: &Reading, node: &Node) -> Option<Vec<String>> {
    let is_key = |it: &(Entry, _)| it.0.text("type").as_deref() == Some("primary_key");
    let primary = constraints(reading, node).into_iter().find(is_key).map(|(_, columns)| columns);
    let tested = || {
        let is_unique = |column: &Entry| {
            column.tests().any(|test| test.node.text(test.file()).is_ok_and(|it| it == "unique"))
        };
        let column = node.columns().into_iter().find(is_unique)?;
        column_name(reading, node, column)
            .filter(|name| !name.contains(['(', '|']))
            .map(|name| vec![name])
    };
    let combined = || {
        let mut tests = node.entries().flat_map(Entry::tests);
        let test = tests.find_map(|test| test.child("dbt_utils.unique_combination_of_columns"))?;
        let columns = test.child("arguments").unwrap_or(test).list("combination_of_columns");
        columns.map(|it| it.node.sql(it.file()).ok()?.identifier().ok()).collect()
    };
    let merged = || {
        let key = expressions(&node.settings.get("unique_key")?).ok()?;
        let key = key.iter().map(|part| lexer::lone_identifier(part).map(String::from));
        key.collect::<Option<_>>().filter(|_| node.materialized() == "incremental")
    };
    // A snapshot's rows are told apart by their ids.
    let key = primary.or_else(tested).or_else(combined).or_else(merged);
    key.filter(|_| node.resource != Resource::Snapshot)
}
