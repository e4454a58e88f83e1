//! `external_models.yaml`: the sources' columns, for compiling without a warehouse, and their audits.

use std::collections::BTreeMap;

use serde_json::json;

use super::{Reader, Role};
use crate::compiler::name::{quote_literal, show_identifier};
use crate::compiler::text::{Report, Text};
use crate::compiler::yaml::{self, Node, Yaml};
use crate::compiler::{Column, Destination, Diagnostic, Name};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "audits", "column_descriptions", "columns", "cron", "description", "dialect", "gateway", "grain",
    "grains", "name", "owner", "references", "start", "tags",
];

#[derive(Clone, Debug)]
pub struct External {
    /// Empty where they are not listed.
    pub columns: Vec<Column>,
    pub owner: Option<String>,
    /// As a header would write them.
    pub audits: Vec<Text>,
}

pub fn read(reader: &Reader) -> BTreeMap<Name, External> {
    let Reader { bundle, config, globals, report, .. } = reader;
    let mut found = Vec::new();
    for file in super::files(bundle, config, Role::ExternalModels) {
        let root = report.keep(yaml::parse_within(&file, reader.budget()));
        for node in root.iter().flat_map(Node::list) {
            let gateway = node.get("gateway").and_then(|name| report.keep(name.text(&file)));
            if gateway
                .as_ref()
                .is_none_or(|name| name.eq_ignore_ascii_case(&globals.default_gateway))
            {
                found.extend(
                    report
                        .keep(external(node, &file, &globals.destination, report))
                        .map(|it| (gateway.is_some(), it)),
                );
            }
        }
    }
    // An entry for this gateway wins over one for all.
    found.sort_by_key(|(for_gateway, _)| *for_gateway);
    found.into_iter().map(|(_, external)| external).collect()
}

fn external(
    node: &Node,
    file: &Text,
    destination: &Destination,
    report: &Report,
) -> Result<(Name, External), Diagnostic> {
    node.unknown_keys(file, KEYS).into_iter().for_each(|unknown| report.add(unknown.warning()));
    let mut columns = Vec::new();
    for entry in node.get("columns").map_or(Ok(&[][..]), |columns| columns.entries(file))? {
        let data_type = entry.node.text(file).unwrap_or_else(|_| "unknown".into()).to_lowercase();
        columns.push(Column { name: destination.target.fold(&column_name(&entry.key)), data_type });
    }
    let audits = node.get("audits").map_or(&[][..], Node::list).iter().map(|it| audit(it, file));
    let owner = node.get("owner").map(|owner| owner.text(file)).transpose()?;
    Ok((
        name(node, file, destination)?,
        External { columns, owner, audits: audits.collect::<Result<_, _>>()? },
    ))
}

fn name(node: &Node, file: &Text, destination: &Destination) -> Result<Name, Diagnostic> {
    let name =
        node.get("name").ok_or_else(|| node.error(file, "an external model needs a `name`"))?;
    destination.name(&name.sql(file)?)
}

/// A key is read as SQL would read it, where it is one name.
pub fn column_name(key: &str) -> String {
    match crate::compiler::lexer::significant(key).as_slice() {
        [token] if token.text == key => token.spelling().map_or(key.into(), String::from),
        _ => key.to_owned(),
    }
}

/// Turns `{name: not_null, columns: "[id]"}` into `not_null(columns := [id])`.
fn audit(node: &Node, file: &Text) -> Result<Text, Diagnostic> {
    fn argument(node: &Node, file: &Text) -> Result<String, Diagnostic> {
        let Yaml::List(items) = &node.value else { return node.text(file) };
        let items: Result<Vec<_>, _> = items.iter().map(|item| argument(item, file)).collect();
        Ok(format!("({})", items?.join(", ")))
    }
    let Yaml::Map(entries) = &node.value else { return node.sql(file) };
    let name = node.get("name").ok_or_else(|| node.error(file, "an audit needs a `name`"))?;
    let mut arguments = Vec::new();
    for entry in entries.iter().filter(|entry| entry.key != "name") {
        let value = match (&entry.node.value, entry.key.as_str()) {
            // These hold values, where the others hold SQL.
            (Yaml::List(items), "is_in" | "patterns") => {
                let literal = |item: &Node| match &item.value {
                    Yaml::Text(text) if !text.starts_with('\'') => Ok(quote_literal(text)),
                    _ => item.text(file),
                };
                format!(
                    "({})",
                    items.iter().map(literal).collect::<Result<Vec<_>, _>>()?.join(", ")
                )
            }
            _ => argument(&entry.node, file)?,
        };
        arguments.push(format!("{} := {value}", entry.key));
    }
    Ok(file.generate(name.span.clone(), format!("{}({})", name.text(file)?, arguments.join(", "))))
}

/// The text of `external_models.yaml` for `relations`. Whatever else `existing` says of one of
/// them is kept, and so is an entry that is for one gateway or has audits.
pub fn external_models_yaml(
    relations: &BTreeMap<Name, Vec<Column>>,
    existing: Option<&str>,
) -> String {
    let file = Text::of_file(
        "external_models.yaml",
        existing.unwrap_or_default().trim_start_matches('\u{feff}'),
    );
    let root = yaml::parse(&file).ok();
    let (mut described, mut kept) = (BTreeMap::new(), Vec::new());
    for node in root.iter().flat_map(Node::list) {
        match name(node, &file, &Destination::default()) {
            Ok(name) if relations.contains_key(&name) && node.get("gateway").is_none() => {
                described.insert(name, node);
            }
            _ if node.get("gateway").or(node.get("audits")).is_some() => kept.push(node),
            _ => {}
        }
    }
    let mut text = String::new();
    for (name, columns) in relations {
        text += &format!("- name: {}\n", scalar(&name.to_string()));
        let entries =
            described.get(name).and_then(|node| node.entries(&file).ok()).unwrap_or_default();
        for entry in
            entries.iter().filter(|entry| !matches!(entry.key.as_str(), "name" | "columns"))
        {
            text += &format!("  {}:{}", scalar(&entry.key), block(&entry.node, 4));
        }
        text += "  columns:\n";
        for Column { name, data_type } in columns {
            text += &format!("    {}: {}\n", scalar(&show_identifier(name)), scalar(data_type));
        }
    }
    kept.into_iter().fold(text, |text, node| text + "- " + block(node, 2).trim_start())
}

/// A node as it follows a `:` or a `-`, with its lines indented by `indent`.
fn block(node: &Node, indent: usize) -> String {
    let margin = " ".repeat(indent);
    match &node.value {
        Yaml::Null => "\n".into(),
        Yaml::Bool(value) => format!(" {value}\n"),
        Yaml::Number(number) => format!(" {number}\n"),
        Yaml::Text(text) => format!(" {}\n", scalar(text)),
        Yaml::List(items) if items.is_empty() => " []\n".into(),
        Yaml::List(items) => items.iter().fold("\n".into(), |text, item| {
            format!("{text}{margin}- {}\n", block(item, indent + 2).trim())
        }),
        Yaml::Map(entries) => entries.iter().fold("\n".into(), |text, entry| {
            format!("{text}{margin}{}:{}", scalar(&entry.key), block(&entry.node, indent + 2))
        }),
    }
}

fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || "_. (),[]".contains(c))
        && !text.ends_with(' ')
        && !["null", "true", "false"].contains(&text.to_lowercase().as_str());
    if is_plain { text.to_owned() } else { json!(text).to_string() }
}
