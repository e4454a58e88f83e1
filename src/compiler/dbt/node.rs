//! Finds the models, seeds and snapshots, and works out each one's settings and name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::index::Reference;
use super::jinja::blocks::blocks;
use super::jinja::{Fault, Outcome, Scene};
use super::layout::{Folder, Found, Package};
use super::properties::{Document, Entry, section};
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
    fn section(self) -> &'static str {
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

/// Those that are enabled, and the names of the others.
pub fn read<'a>(
    reading: &'a Reading,
    documents: &'a [Document],
) -> (Vec<Node<'a>>, BTreeSet<String>) {
    let mut nodes = Vec::new();
    for package in &reading.packages {
        find(reading, package, &mut nodes);
    }
    describe(reading, documents, &mut nodes);
    let (mut enabled, mut disabled) = (Vec::new(), BTreeSet::new());
    for mut node in nodes {
        match reading.report.keep(node.configure(reading)) {
            Some(false) => drop(disabled.insert(node.name)),
            _ => enabled.push(node),
        }
    }
    (enabled, disabled)
}

fn find<'a>(reading: &Reading, package: &'a Package, nodes: &mut Vec<Node<'a>>) {
    let report = reading.report;
    let node = |resource, Found { file, folders, stem }| {
        let path = [vec![package.name.clone()], folders, vec![stem]].concat();
        Node::new(resource, package, path, file.slice(0..0), file)
    };
    let models = ["sql", "py"].map(|extension| reading.files(package, Folder::Models, extension));
    let is_model =
        |it: &Found| !it.file.path().ends_with(".py") || it.file.as_str().contains("def model");
    nodes.extend(models.into_iter().flatten().filter(is_model).map(|it| node(Resource::Model, it)));
    let seeds = reading.files(package, Folder::Seeds, "csv");
    nodes.extend(seeds.into_iter().map(|found| node(Resource::Seed, found)));
    for Found { file, folders, stem } in reading.files(package, Folder::Snapshots, "sql") {
        let blocks = report.keep(blocks(&file)).unwrap_or_default();
        for block in blocks.into_iter().filter(|block| block.kind == "snapshot") {
            let own = vec![stem.clone(), block.name.as_str().into()];
            let path = [vec![package.name.clone()], folders.clone(), own].concat();
            nodes.push(Node::new(Resource::Snapshot, package, path, block.name, block.body));
        }
    }
    for found in ["sql", "py"].iter().flat_map(|it| reading.files(package, Folder::Functions, it)) {
        let warning = Diagnostic::in_file(found.file.path(), "this function is not created");
        report.add(warning.hint("create it in the warehouse, outside the project").warning());
    }
}

/// Gives each node its entry in a YAML file, and adds the snapshots that have nothing else.
fn describe<'a>(reading: &'a Reading, documents: &'a [Document], nodes: &mut Vec<Node<'a>>) {
    let mut by_file = BTreeMap::<_, Vec<usize>>::new();
    nodes
        .iter()
        .enumerate()
        .for_each(|(at, it)| by_file.entry(it.name.clone()).or_default().push(at));
    for resource in [Resource::Model, Resource::Seed, Resource::Snapshot] {
        for entry in section(reading, documents, resource.section()) {
            let Some(name) = entry.name() else { continue };
            if let Some(relation) =
                entry.child("relation").filter(|_| resource == Resource::Snapshot)
            {
                let Some(relation) = reading.report.keep(relation.node.sql(entry.file())) else {
                    continue;
                };
                let mut body = relation.replaced("select * from {{ ");
                body.append(&relation);
                body.push(" }}");
                let path = entry.path(&[name.as_str()]);
                let node = Node::new(resource, entry.document.package, path, name, body);
                nodes.push(Node { entry: Some(entry), ..node });
                continue;
            }
            for (files, version) in versions(entry, name.as_str()) {
                let found = files.iter().find_map(|file| by_file.get(file)).into_iter().flatten();
                let is_own = |at: &usize| nodes[*at].package.name == entry.package();
                let any_own = found.clone().any(is_own);
                let found: Vec<_> = found.copied().filter(|at| is_own(at) || !any_own).collect();
                if found.is_empty() {
                    let message = format!(
                        "there is no {} `{}`, so this is not used",
                        resource.word(),
                        files[0]
                    );
                    reading
                        .report
                        .add(name.error(message).suggest(&files[0], by_file.keys()).warning());
                }
                for at in found {
                    let node = &mut nodes[at];
                    if let Some(other) = node.entry.replace(entry) {
                        let message = format!(
                            "`{}` is already described in {}",
                            node.name,
                            other.file().path()
                        );
                        reading.report.add(name.error(message));
                    }
                    (node.name, node.version) = (name.as_str().into(), version.clone());
                }
            }
        }
    }
}

/// For each version of a model, or else for itself: the names that its file may have.
fn versions<'a>(entry: Entry<'a>, name: &str) -> Vec<(Vec<String>, Option<Version<'a>>)> {
    let all: Vec<_> = entry.list("versions").filter_map(|it| Some((it.text("v")?, it))).collect();
    let rank = |number: &&String| number.parse::<f64>().map_or(0, f64::to_bits);
    let highest = all.iter().map(|(number, _)| number).max_by_key(rank).cloned();
    let Some(latest) = entry.text("latest_version").or(highest).filter(|_| !all.is_empty()) else {
        return vec![(vec![name.into()], None)];
    };
    let version = |(number, entry): (String, Entry<'a>)| {
        let is_latest = number == latest;
        let file = entry.text("defined_in").unwrap_or_else(|| format!("{name}_v{number}"));
        let files = [file].into_iter().chain(is_latest.then(|| name.into())).collect();
        (files, Some(Version { number, is_latest, entry }))
    };
    all.into_iter().map(version).collect()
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
    fn new(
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
    fn configure(&mut self, reading: &Reading) -> Result<bool, Diagnostic> {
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
