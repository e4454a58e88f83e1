//! Turns a model, a seed or a snapshot into a definition.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::compiled::Compiled;
use super::constraints;
use super::index::Index;
use super::jinja::Scene;
use super::jinja::blocks::pattern;
use super::kind::{self, Materialized};
use super::node::{Node, Resource};
use super::reading::Reading;
use super::settings::Setting;
use super::template::{Role, Template};
use crate::compiler::Diagnostic;
use crate::compiler::format::definition::{self, Definition};
use crate::compiler::format::header::Header;
use crate::compiler::format::script::Body;
use crate::compiler::incremental::Strategy;
use crate::compiler::name::{quote_identifier, quote_literal};
use crate::compiler::text::Text;

/// The settings that are followed, or that change nothing in the warehouse.
#[rustfmt::skip]
const KNOWN: &[&str] = &[
    "access", "alias", "batch_size", "begin", "check_cols", "column_types", "concurrent_batches",
    "contract", "database", "dbt_valid_to_current", "delimiter", "description", "docs", "enabled",
    "event_time", "full_refresh", "grants", "group", "hard_deletes", "incremental_predicates",
    "incremental_strategy", "indexes", "invalidate_hard_deletes", "lookback", "materialized",
    "merge_exclude_columns", "merge_update_columns", "meta", "on_configuration_change",
    "on_schema_change", "persist_docs", "post_hook", "pre_hook", "predicates", "quote_columns",
    "schema", "snapshot_meta_column_names", "sql_header", "static_analysis", "start", "strategy", "tags", "time_column",
    "target_database", "target_schema", "unique_key", "updated_at",
];
/// What `meta: {assent: …}` can put in a model's header.
const OWN: [&str; 7] = ["cron", "cron_tz", "end", "grain", "owner", "stamp", "start"];

/// The values of a header, by key.
pub type Values = BTreeMap<&'static str, Text>;

pub fn lower(reading: &Reading, index: &Arc<Index>, node: &Node) -> Option<Definition> {
    let report = reading.report;
    check_settings(reading, node);
    let mut values = Values::new();
    let materialized = report.keep(kind::read(reading, node, &mut values));
    let contract = report.keep(constraints::contract(reading, node, &mut values));
    report.keep(describe(reading, node, &mut values));
    let scene = Scene { index: Some(index.clone()), ..node.scene() };
    report.keep(depends_on(reading, node, &scene, &mut values));

    let mut is_frozen = false;
    let mut body = Body::default();
    // One with a fault is still defined, so that those who read it are not blamed as well.
    let materialized = materialized.filter(|_| node.is_sound);
    let kind = materialized.as_ref().map(|it| it.kind.clone());
    if let Some(Materialized { kind, snapshot, is_microbatch }) = materialized {
        let has_time_range = matches!(kind.strategy(), Some(Strategy::TimeRange { .. }));
        let scene = Scene { cuts_inputs: is_microbatch, ..scene };
        let template = |role| Template {
            has_batches: kind.incremental().is_some(),
            is_by_time: is_microbatch || has_time_range,
            reads: index.names(&node.references, &node.package.name),
            ..Template::new(&reading.engine, scene.clone(), role)
        };
        let hooks = |keys: &[&str]| {
            let hooks = keys.iter().flat_map(|key| node.settings.each(key));
            let hooks = hooks.filter_map(|hook| report.keep(hook.get("sql").unwrap_or(hook).sql()));
            hooks.map(|hook| template(Role::Hook).piece(hook)).collect::<Vec<_>>()
        };
        // Nothing is built for an ephemeral model, so dbt runs none of its hooks.
        if node.materialized() != "ephemeral" {
            (body.pre, body.post) = (hooks(&["pre_hook", "sql_header"]), hooks(&["post_hook"]));
        }
        if kind.has_table() {
            body.post
                .extend(report.keep(constraints::statements(reading, node)).unwrap_or_default());
        }
        if node.resource != Resource::Seed {
            let role = snapshot.map_or(Role::Model(contract.unwrap_or_default()), Role::Snapshot);
            let version = node.version.as_ref().map(|it| format!(".v{}", it.number));
            let id = format!("{}.{}{}", node.package.name, node.name, version.unwrap_or_default());
            let compiled = Compiled::find(reading, &id, &node.at);
            is_frozen = compiled.is_some();
            body.query = Some(Template { compiled, ..template(role) }.piece(node.body.clone()));
        }
    }
    let header = Header { at: node.at.replaced("MODEL"), values, report };
    let mut definition = definition::of_kind(reading.reader, header, &body, kind)?;
    definition.model.is_frozen = is_frozen;
    Some(definition)
}

fn check_settings(reading: &Reading, node: &Node) {
    for (key, Setting { at, .. }) in node.settings.all().filter(|(key, _)| !KNOWN.contains(key)) {
        reading
            .report
            .add(at.error(format!("`{key}` has no effect")).suggest(key, KNOWN).warning());
    }
    let databases = ["database", "target_database"].map(|key| node.settings.get(key));
    databases.iter().flatten().for_each(|database| reading.check_database(database));
}

/// `(item, …)`, blamed on `at`.
pub fn list(at: &Text, items: impl IntoIterator<Item = String>) -> Text {
    at.replaced(format!("({})", items.into_iter().collect::<Vec<_>>().join(", ")))
}

pub fn literal(text: &Text) -> Text {
    text.replaced(quote_literal(text.as_str()))
}

fn describe(reading: &Reading, node: &Node, values: &mut Values) -> Result<(), Diagnostic> {
    let (settings, at, adapter) = (&node.settings, &node.at, reading.engine.target.adapter);
    values.insert("name", at.replaced(adapter.path(&node.relation)));
    values.insert("dialect", reading.project().file.generate(0..0, adapter.dialect));
    let description = node.entries().filter_map(|entry| entry.description()).last();
    values.extend(description.map(|text| ("description", literal(&text))));
    let described = node.columns().into_iter().filter_map(|column| {
        let name = quote_identifier(&constraints::column_name(reading, node, column)?);
        Some(format!("{name} = {}", quote_literal(column.description()?.as_str())))
    });
    values.insert("column_descriptions", list(at, described));

    if let Some(tags) = settings.get("tags") {
        values.insert("tags", list(&tags.at, tags.texts()?.iter().map(|tag| quote_literal(tag))));
    }
    if let Some(grants) = settings.get("grants") {
        let mut granted = Vec::new();
        for (privilege, _) in grants.value.entries() {
            let roles = grants.get(privilege).map_or(Ok(Vec::new()), |roles| roles.texts())?;
            let role = |role: &String| {
                if role.starts_with('"') { role.clone() } else { quote_literal(role) }
            };
            let roles = list(at, roles.iter().map(role));
            granted.push(format!("{} = {}", quote_literal(privilege), roles.as_str()));
        }
        values.insert("grants", list(&grants.at, granted));
    }
    let owner = settings.get("group").or(settings.within("meta", "owner"));
    values.extend(owner.and_then(|owner| owner.sql().ok()).map(|owner| ("owner", literal(&owner))));
    if let Some(grain) = constraints::grain(reading, node) {
        values.insert("grain", list(at, grain.iter().map(|column| adapter.spell(column))));
    }
    let Some(own) = settings.within("meta", "assent") else { return Ok(()) };
    for (key, _) in own.value.entries() {
        let unknown = || own.at.error(format!("`meta.assent` has no `{key}`")).suggest(key, OWN);
        let key = OWN.into_iter().find(|known| known == key).ok_or_else(unknown)?;
        let Some(setting) = own.get(key) else { continue };
        let value = match key {
            "grain" => list(&own.at, setting.texts()?),
            _ => literal(&setting.sql()?),
        };
        values.insert(key, value);
    }
    Ok(())
}

/// From comments like `-- depends_on: {{ ref('a') }}`.
fn depends_on(
    reading: &Reading,
    node: &Node,
    scene: &Scene,
    values: &mut Values,
) -> Result<(), Diagnostic> {
    static HINT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"--\s*depends[_ ]on:?\s*(\{\{\s*(ref|source)\(['"\w\s,]*\)\s*\}\})"#)
    });
    let mut names = Vec::new();
    for hint in HINT.captures_iter(node.body.as_str()).filter_map(|found| found.get(1)) {
        let Some(outcome) = reading.render(&node.body.slice(hint.range()), scene.clone()) else {
            break;
        };
        // One in a branch that is not taken may name a model that is disabled.
        if outcome.references.is_subset(&node.references) {
            names.push(outcome.text.map_err(|fault| fault.error)?.as_str().to_owned());
        }
    }
    values.extend((!names.is_empty()).then(|| ("depends_on", list(&node.at, names))));
    Ok(())
}
