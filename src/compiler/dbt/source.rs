//! The tables that `source` names.

use super::properties::{Document, Entry, section};
use super::reading::Reading;
use super::settings::Settings;
use crate::compiler::Name;
use crate::compiler::format::external::External;

pub struct Source<'a> {
    /// The name of its source, and its own.
    pub names: (String, String),
    pub relation: Name,
    pub entry: Entry<'a>,
    pub settings: Settings,
    pub is_enabled: bool,
}

pub fn read<'a>(reading: &'a Reading, documents: &'a [Document]) -> Vec<Source<'a>> {
    let (report, adapter) = (reading.report, reading.engine.target.adapter);
    let (overrides, all): (Vec<_>, Vec<_>) =
        section(reading, documents, "sources").partition(|it| it.child("overrides").is_some());
    let mut sources = Vec::new();
    for source in all {
        let Some(name) = source.name() else { continue };
        let name = name.as_str();
        let applies = |it: &&Entry| {
            it.is_named(name) && it.text("overrides").as_deref() == Some(source.package())
        };
        let over = overrides.iter().find(applies).copied();
        let schema = over.and_then(|it| it.text("schema")).or(source.text("schema"));
        if let Some(database) = source.get("database").filter(|_| over.is_none()) {
            reading.check_database(&database);
        }
        let mut freshness = None;
        for entry in source.list("tables") {
            let Some(table) = entry.name() else { continue };
            let table = table.as_str();
            let renamed = over.and_then(|it| it.list("tables").find(|it| it.is_named(table)));
            let identifier =
                renamed.and_then(|it| it.text("identifier")).or(entry.text("identifier"));
            let fold = |name: &str, part: &str| {
                let quoted = [entry, source].iter().find_map(|it| it.child("quoting")?.flag(part));
                reading.reader.target().fold(&adapter.fold(name, quoted))
            };
            let relation = Name::new(
                fold(schema.as_deref().unwrap_or(name), "schema"),
                fold(identifier.as_deref().unwrap_or(table), "identifier"),
            );
            let mut own = source.settings(&["freshness"]);
            own.overlay(entry.settings(&["freshness"]));
            let path = source.path(&[name, table]);
            let settings = reading.layered(source.document.package, &["sources"], &path, own);
            let is_enabled = report.keep(settings.flag("enabled")).flatten().unwrap_or(true);
            freshness = freshness.or(settings.get("freshness").filter(|_| is_enabled));
            let names = (name.into(), table.into());
            sources.push(Source { names, relation, entry, settings, is_enabled });
        }
        if let Some(freshness) = freshness {
            let warning = freshness.at.error(format!("the freshness of `{name}` is not checked"));
            let hint = "in governance.yaml, a product can promise `freshness` and a source say when it is `ready`";
            report.add(warning.hint(hint).warning());
        }
    }
    sources
}

impl Source<'_> {
    /// Its described columns are seldom all that it has, so they are not taken for that.
    pub fn external(&self) -> (Name, External) {
        (self.relation.clone(), External { columns: Vec::new(), owner: None, audits: Vec::new() })
    }
}
