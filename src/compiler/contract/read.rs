//! Reads a contract's schema and service levels.

use std::time::Duration;

use super::quality::{self, Site};
use super::{Contract, Object, Term, keys};
use crate::compiler::limits::Budget;
use crate::compiler::text::{Report, Text};
use crate::compiler::yaml::{self, Node};
use crate::compiler::{Diagnostic, Target};

/// The contract as far as it could be read, and its faults.
pub fn read(
    path: &str,
    text: &str,
    target: Target,
    budget: &Budget,
) -> (Contract, Vec<Diagnostic>) {
    let (file, report) = (&Text::of_file(path, text), Report::default());
    let contract = Contract { file: path.into(), ..Contract::default() };
    let mut reader = Reader { file, target, report: &report, contract };
    if let Some(root) = report.keep(yaml::parse_within(file, budget)) {
        reader.root(&root);
    }
    (reader.contract, report.into_vec())
}

pub(super) struct Reader<'a> {
    pub file: &'a Text,
    pub target: Target,
    pub report: &'a Report,
    pub contract: Contract,
}

impl Reader<'_> {
    fn root(&mut self, root: &Node) {
        if !self.text(root, "apiVersion").is_some_and(|version| version.starts_with("v3")) {
            let error = root.error(self.file, "this is not a contract of ODCS version 3");
            return self.report.add(error.hint("it needs `apiVersion: v3.1.0`"));
        }
        self.only(root, keys::CONTRACT);
        self.contract.version = self.text(root, "version");
        for node in list(root, "schema") {
            let object = self.object(node);
            self.contract.objects.extend(object);
        }
        let default = self.text(root, "slaDefaultElement");
        for node in list(root, "slaProperties") {
            self.service_level(node, root, default.as_deref());
        }
    }

    fn object(&mut self, node: &Node) -> Option<Object> {
        self.only(node, &[keys::ELEMENT, keys::OBJECT].concat());
        let name = self.physical_name(node)?;
        let (mut terms, mut key) = (vec![], vec![]);
        for property in list(node, "properties") {
            self.only(property, &[keys::ELEMENT, keys::PROPERTY].concat());
            let Some(column) = self.physical_name(property) else { continue };
            let site = Site { object: node, name: &name, column: Some(&column) };
            terms.extend(self.property(property, &column));
            terms.extend(self.options(property, site));
            terms.extend(self.quality(property, site));
            key.extend(self.flag(property, "primaryKey").then_some(column));
        }
        terms.extend((!key.is_empty()).then(|| quality::unique(&key)));
        terms.extend(self.quality(node, Site { object: node, name: &name, column: None }));
        Some(Object { name, terms })
    }

    fn property(&self, node: &Node, column: &str) -> Vec<Term> {
        let mut terms = vec![Term::Column(column.into())];
        if let Some(logical) = self.choice(node, "logicalType", keys::LOGICAL_TYPES) {
            terms.push(Term::LogicalType { column: column.into(), logical });
        }
        if let Some(physical) = self.text(node, "physicalType") {
            terms.push(Term::PhysicalType {
                column: column.into(),
                physical: physical.to_lowercase(),
            });
        }
        let is_required = self.flag(node, "required") || self.flag(node, "primaryKey");
        terms.extend(is_required.then(|| quality::required(column)));
        terms.extend(self.flag(node, "unique").then(|| quality::unique(&[column.into()])));
        terms
    }

    fn service_level(&mut self, node: &Node, root: &Node, default: Option<&str>) -> Option<()> {
        self.only(node, keys::SERVICE_LEVEL);
        let property = self.required(node, "property")?;
        let elements = self.text(node, "element").or(default.map(String::from));
        let term: fn(String, Duration) -> Term = match (&*property.to_lowercase(), &elements) {
            ("frequency" | "fy", _) | ("latency" | "ly" | "freshness", None) => {
                // A cron says when, and not how often.
                if self.text(node, "value").is_some_and(|it| it.split(' ').count() >= 5) {
                    self.contract.unchecked.push(format!("the service level `{property}`"));
                    return Some(());
                }
                let age = self.age(node)?;
                self.contract.freshness =
                    Some(self.contract.freshness.map_or(age, |other| other.min(age)));
                return Some(());
            }
            ("latency" | "ly" | "freshness", _) => |column, age| Term::Latency { column, age },
            ("retention" | "re", Some(_)) => |column, age| Term::Retention { column, age },
            _ => {
                self.contract.unchecked.push(format!("the service level `{property}`"));
                return Some(());
            }
        };
        let age = self.age(node)?;
        for element in elements?.split(',').map(str::trim) {
            let (table, column) = element.rsplit_once('.').unwrap_or(("", element));
            let objects = list(root, "schema");
            let bare = table.rsplit('.').next();
            let is_named = |it: &&Node| {
                (table.is_empty() && objects.len() == 1)
                    || ["name", "physicalName"]
                        .iter()
                        .any(|key| [Some(table), bare].contains(&self.text(it, key).as_deref()))
            };
            let Some(object) = objects.iter().find(is_named) else {
                let message = format!("`{element}` is not a property of an object in `schema`");
                self.report.add(node.get("element").unwrap_or(node).error(self.file, message));
                continue;
            };
            let (name, column) = (self.physical_name(object)?, self.column(object, column));
            let object = self.contract.objects.iter_mut().find(|object| object.name == name)?;
            object.terms.push(term(column, age));
        }
        Some(())
    }

    fn age(&self, node: &Node) -> Option<Duration> {
        let written = self.required(node, "value")? + &self.text(node, "unit").unwrap_or_default();
        let age = crate::compiler::schedule::duration(&plain_duration(&written));
        self.report.keep(age.map_err(|cause| node.error(self.file, cause)))
    }

    /// The column behind one of an object's properties.
    pub fn column(&self, object: &Node, property: &str) -> String {
        let found = list(object, "properties")
            .iter()
            .find(|it| self.text(it, "name").as_deref() == Some(property));
        found.and_then(|it| self.physical_name(it)).unwrap_or_else(|| self.target.fold(property))
    }

    fn physical_name(&self, node: &Node) -> Option<String> {
        let name = self.text(node, "physicalName").or_else(|| self.required(node, "name"))?;
        Some(self.target.fold(&name))
    }

    pub fn text(&self, node: &Node, key: &str) -> Option<String> {
        self.report.keep(node.get(key)?.text(self.file))
    }

    pub fn required(&self, node: &Node, key: &str) -> Option<String> {
        if node.get(key).is_none() {
            self.report.add(node.error(self.file, format!("this needs `{key}`")));
        }
        self.text(node, key)
    }

    pub fn choice(&self, node: &Node, key: &str, known: &[&str]) -> Option<String> {
        let word = self.text(node, key)?;
        if !known.contains(&word.as_str()) {
            let error =
                node.get(key)?.error(self.file, format!("`{word}` is no `{key}` of the standard"));
            self.report.add(error.suggest(&word, known));
            return None;
        }
        Some(word)
    }

    fn flag(&self, node: &Node, key: &str) -> bool {
        node.get(key).and_then(|flag| self.report.keep(flag.boolean(self.file))).unwrap_or(false)
    }

    pub fn only(&self, node: &Node, known: &[&str]) {
        self.report.keep(node.entries(self.file));
        node.unknown_keys(self.file, known).into_iter().for_each(|error| self.report.add(error));
    }
}

pub(super) fn list<'a>(node: &'a Node, key: &str) -> &'a [Node] {
    node.get(key).map_or(&[], Node::list)
}

/// `daily`, and one unit of ISO 8601 such as `PT24H`, as a number and a unit.
fn plain_duration(written: &str) -> String {
    let text = written.to_lowercase();
    match text.as_str() {
        "hourly" | "daily" | "weekly" | "yearly" => format!("1{}", &text[..1]),
        "monthly" => "1mo".into(),
        _ => match (text.strip_prefix("pt"), text.strip_prefix('p')) {
            (Some(time), _) => time.into(),
            (_, Some(date)) => date.replace('m', "mo"),
            _ => written.into(),
        },
    }
}
