//! The YAML files beside the models, which describe and test them.

use super::jinja::Scene;
use super::layout::{Folder, Package};
use super::reading::Reading;
use super::settings::{Setting, Settings};
use crate::compiler::Diagnostic;
use crate::compiler::text::{Report, Text};
use crate::compiler::yaml::{self, Node};

#[rustfmt::skip]
const READ: &[&str] = &[
    "analyses", "anchors", "data_tests", "exposures", "groups", "macros", "models", "seeds",
    "snapshots", "sources", "tests", "unit_tests", "version",
];
const SEMANTIC: &[&str] = &["metrics", "saved_queries", "semantic_models"];

pub struct Document<'a> {
    pub package: &'a Package,
    pub file: Text,
    pub folders: Vec<String>,
    root: Node,
}

/// A map in such a file.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub reading: &'a Reading<'a>,
    pub document: &'a Document<'a>,
    pub node: &'a Node,
}

pub fn documents<'a>(reading: &'a Reading) -> Vec<Document<'a>> {
    let (files, report) = (reading.reader.bundle.files(), reading.report);
    let mut documents = Vec::new();
    for package in &reading.packages {
        for found in package.files(files, &Folder::ALL, &["yml", "yaml"]) {
            let file = found.file;
            let root = yaml::parse_for_dbt(&file, reading.reader.budget(), report);
            let Some(root) = report.keep(root) else { continue };
            for entry in report.keep(root.entries(&file)).unwrap_or_default() {
                let key = entry.key.as_str();
                let at = |message: String| file.error_at(entry.key_span.clone(), message).warning();
                if SEMANTIC.contains(&key) {
                    let warning = at(format!("`{key}` of the semantic layer are not measured"));
                    report.add(warning.hint("declare `metrics` in governance.yaml"));
                } else if !READ.contains(&key) {
                    report.add(at(format!("`{key}` is not read")).suggest(key, READ));
                }
            }
            documents.push(Document { package, file, folders: found.folders, root });
        }
    }
    documents
}

/// The entries of one section, such as `models`, in every file.
pub fn section<'a>(
    reading: &'a Reading,
    documents: &'a [Document],
    name: &'a str,
) -> impl Iterator<Item = Entry<'a>> {
    let root = move |document: &'a Document| Entry { reading, document, node: &document.root };
    documents.iter().flat_map(move |document| root(document).list(name))
}

impl<'a> Entry<'a> {
    pub fn file(self) -> &'a Text {
        &self.document.file
    }

    pub fn package(self) -> &'a str {
        &self.document.package.name
    }

    pub fn child(self, key: &str) -> Option<Self> {
        Some(Self { node: self.node.get(key)?, ..self })
    }

    pub fn list(self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.node.get(key).into_iter().flat_map(Node::list).map(move |node| Self { node, ..self })
    }

    pub fn tests(self) -> impl Iterator<Item = Self> {
        self.list("data_tests").chain(self.list("tests"))
    }

    pub fn get(self, key: &str) -> Option<Setting> {
        let child = self.child(key)?;
        let value = self.reading.value(child.node, self.file(), self.package());
        Some(Setting { value, at: child.at() })
    }

    pub fn text(self, key: &str) -> Option<String> {
        self.reading.report.keep(self.get(key)?.text())
    }

    pub fn flag(self, key: &str) -> Option<bool> {
        self.reading.report.keep(self.get(key)?.flag())
    }

    /// Its `name`, which it must have.
    pub fn name(self) -> Option<Text> {
        let name = self.get("name").ok_or_else(|| self.error("this needs a `name`"));
        self.reading.report.keep(name.and_then(|name| name.sql()))
    }

    pub fn is_named(self, name: &str) -> bool {
        self.node.get("name").is_some() && self.text("name").as_deref() == Some(name)
    }

    /// One that cannot be rendered is left out, with a warning.
    pub fn description(self) -> Option<Text> {
        let written = self.node.get("description")?.sql(self.file()).ok()?;
        let faults = Report::default();
        let value = self.reading.evaluate(&written, Scene::of(self.package()), &faults);
        faults.into_vec().into_iter().for_each(|fault| self.reading.report.add(fault.warning()));
        Some(written.replaced(value?.text()?.trim())).filter(|text| !text.as_str().is_empty())
    }

    /// Its `config`, over those of `keys` that stand beside it.
    pub fn settings(self, keys: &[&str]) -> Settings {
        let beside = self.node.entries(self.file()).unwrap_or_default().iter();
        let config = self.node.get("config");
        let config = config.and_then(|it| self.reading.report.keep(it.entries(self.file())));
        let mut settings = Settings::default();
        for entry in beside.filter(|it| keys.contains(&&*it.key)).chain(config.unwrap_or_default())
        {
            self.reading.set(&mut settings, &entry.key, &entry.node, self.file(), self.package());
        }
        settings
    }

    /// Its package, its file's folders, and then `names`.
    pub fn path(self, names: &[&str]) -> Vec<String> {
        let folders = self.document.folders.iter().map(String::as_str);
        let path = [self.package()].into_iter().chain(folders).chain(names.iter().copied());
        path.map(String::from).collect()
    }

    pub fn at(self) -> Text {
        self.file().generate(self.node.span.clone(), "")
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        self.node.error(self.file(), message)
    }
}
