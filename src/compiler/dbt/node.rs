//! A model, a seed or a snapshot, with its settings and its name.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::index::Reference;
use super::jinja::{Fault, Outcome, Scene};
use super::layout::Package;
use super::properties::Entry;
use super::reading::Reading;
use super::settings::Settings;
use crate::compiler::macros::Value;
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resource {
    Model,
    Seed,
    Snapshot,
}

pub struct Node<'a> {
    pub resource: Resource,
    pub package: &'a Package,
    pub name: String,
    pub version: Option<Version<'a>>,
    /// Its package, its folders and its name.
    pub path: Vec<String>,
    /// Its Jinja, or a seed's rows.
    pub body: Text,
    /// Where it is defined.
    pub at: Text,
    pub entry: Option<Entry<'a>>,
    pub settings: Settings,
    pub references: BTreeSet<Reference>,
    pub relation: Name,
    /// Whether it could be parsed.
    pub is_sound: bool,
}

#[derive(Clone)]
pub struct Version<'a> {
    pub number: String,
    pub is_latest: bool,
    pub entry: Entry<'a>,
}

impl Resource {
    /// In a project file, and in the files that describe it.
    pub fn section(self) -> &'static str {
        match self {
            Self::Model => "models",
            Self::Seed => "seeds",
            Self::Snapshot => "snapshots",
        }
    }

    pub fn word(self) -> &'static str {
        self.section().trim_end_matches('s')
    }
}

/// Renders a template as dbt parses one, to learn what it sets and what it reads.
pub fn parse(
    reading: &Reading,
    body: &Text,
    scene: Scene,
) -> (Settings, BTreeSet<Reference>, Option<Diagnostic>) {
    let mut own = Settings::default();
    let Some(Outcome { text, settings, references, .. }) = reading.render(body, scene) else {
        return Default::default();
    };
    let call = body.as_str().find("config");
    // What only dbt can render is left to it, unless the settings were still to come.
    let is_complete = call.is_none() || !settings.is_empty();
    let fault = text.err().filter(|Fault { needs_dbt, .. }| !(*needs_dbt && is_complete));
    for (key, value) in settings {
        let start = call.unwrap_or(0);
        let written =
            body.as_str()[start..].find(&key).map(|at| start + at..start + at + key.len());
        own.set(&key, value, body.generate(written.unwrap_or(start..start), ""));
    }
    (own, references, fault.map(|fault| fault.error))
}

impl<'a> Node<'a> {
    pub fn new(
        resource: Resource,
        package: &'a Package,
        path: Vec<String>,
        at: Text,
        body: Text,
    ) -> Self {
        let name = path.last().cloned().unwrap_or_default();
        let (relation, settings, references) =
            (Name::new("", &name), Settings::default(), BTreeSet::new());
        Self {
            resource,
            package,
            name,
            version: None,
            path,
            body,
            at,
            entry: None,
            settings,
            references,
            relation,
            is_sound: false,
        }
    }

    /// Says whether it is enabled.
    pub fn configure(&mut self, reading: &Reading) -> Result<bool, Diagnostic> {
        let mut own = Settings::default();
        for entry in self.entries() {
            own.overlay(entry.settings(&["access", "group", "meta", "tags"]));
        }
        let sections = [self.resource.section()];
        self.relation.schema.clone_from(&reading.engine.target.schema);
        let is_python = self.body.path().ends_with(".py");
        let mut fault = is_python.then(|| {
            let error = self.at.error("Assent cannot run a dbt model that is written in Python");
            error.hint("write it in SQL, or set `enabled: false` for it")
        });
        if self.resource != Resource::Seed && !is_python {
            self.settings = reading.layered(self.package, &sections, &self.path, own.clone());
            let inline;
            (inline, self.references, fault) = parse(reading, &self.body, self.scene());
            own.overlay(inline);
        }
        self.settings = reading.layered(self.package, &sections, &self.path, own);
        if self.settings.flag("enabled")? == Some(false) {
            return Ok(false);
        }
        let named = self.find_name(reading).map(|name| self.relation = name);
        self.is_sound = fault.is_none();
        fault.map_or(named, Err).map(|()| true)
    }

    fn find_name(&self, reading: &Reading) -> Result<Name, Diagnostic> {
        let part = |what: &str, key: &str| {
            let custom = self.settings.get(what);
            let at = custom.as_ref().map_or(&self.at, |custom| &custom.at);
            let call = at.replaced(format!("{{{{ generate_{what}_name(custom, model) }}}}"));
            let mut scene = self.scene();
            scene.locals.insert("custom".into(), custom.map_or(Value::Null, |it| it.value));
            let name = match self.settings.text(&format!("target_{what}"))? {
                Some(name) => name,
                None => reading
                    .evaluate(&call, scene, reading.report)
                    .and_then(|it| it.text())
                    .unwrap_or(self.name.clone()),
            };
            let quoting =
                reading.project().root.get("quoting").and_then(|quoting| quoting.get(key));
            let quoted = quoting.map(|flag| flag.boolean(&reading.project().file)).transpose()?;
            match name.trim() {
                "" => {
                    Err(call
                        .error(format!("`generate_{what}_name` gives no name for `{}`", self.name)))
                }
                name => Ok(reading.engine.target.adapter.fold(name, quoted)),
            }
        };
        Ok(Name::new(part("schema", "schema")?, part("alias", "identifier")?))
    }

    /// Its own, then its version's.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        self.entry.into_iter().chain(self.version.as_ref().map(|version| version.entry))
    }

    /// The columns that are described. A version may leave some out, and add or replace others.
    pub fn columns(&self) -> Vec<Entry<'a>> {
        let mut columns: Vec<_> =
            self.entry.into_iter().flat_map(|it| it.list("columns")).collect();
        let own: Vec<_> = self.version.iter().flat_map(|it| it.entry.list("columns")).collect();
        let (choices, own): (Vec<_>, Vec<_>) =
            own.into_iter().partition(|it| it.child("name").is_none());
        let listed = |key: &str| Some(choices.first()?.get(key)?.texts().unwrap_or_default());
        let included =
            listed("include").filter(|names| !names.iter().any(|it| it == "all" || it == "*"));
        let excluded = listed("exclude").unwrap_or_default();
        columns.retain(|column| {
            let is_among = |names: &Vec<String>| names.iter().any(|name| column.is_named(name));
            let is_replaced =
                column.text("name").is_some_and(|name| own.iter().any(|it| it.is_named(&name)));
            included.as_ref().is_none_or(is_among) && !is_among(&excluded) && !is_replaced
        });
        [columns, own].concat()
    }

    pub fn materialized(&self) -> String {
        let written = self.settings.get("materialized").and_then(|it| it.value.text());
        match self.resource {
            Resource::Model => written.unwrap_or("view".into()),
            other => other.word().into(),
        }
    }

    /// What its templates are parsed in.
    pub fn scene(&self) -> Scene {
        let text = |text: &str| Value::Text(text.into());
        let setting = |key, default| self.settings.get(key).map_or(default, |it| it.value);
        let described = |column: Entry| {
            let plain = Value::from(column.node);
            Some((plain.get("name")?.text()?, plain))
        };
        let (package, word) = (&self.package.name, self.resource.word());
        let file = self.body.path();
        let name = file.rsplit('/').next().unwrap_or(file).to_owned();
        let folders = self.path[1..self.path.len() - 1].iter();
        let mut config = self.settings.value().entries().to_vec();
        config.extend(
            self.settings
                .get("materialized")
                .is_none()
                .then(|| ("materialized".into(), text(&self.materialized()))),
        );
        let node = Value::map([
            ("name", text(&self.name)),
            ("alias", text(&self.relation.table)),
            ("schema", text(&self.relation.schema)),
            ("resource_type", text(word)),
            ("package_name", text(package)),
            ("unique_id", text(&format!("{word}.{package}.{}", self.name))),
            ("fqn", Value::List(self.path.iter().map(|part| text(part)).collect())),
            ("path", text(&folders.cloned().chain([name]).collect::<Vec<_>>().join("/"))),
            ("original_file_path", text(file)),
            ("version", self.version.as_ref().map_or(Value::Null, |it| text(&it.number))),
            ("tags", setting("tags", Value::List(Vec::new()))),
            ("meta", setting("meta", Value::map([]))),
            ("columns", Value::Map(self.columns().into_iter().filter_map(described).collect())),
            ("config", Value::Map(config)),
        ]);
        Scene { node: Arc::new(node), this: Some(self.relation.clone()), ..Scene::of(package) }
    }
}
