//! The macros of a project and its packages. Each is a template of its own, so that it can `return`
//! a value, and so that one which nobody calls cannot fail.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::blocks::{self, Block};
use super::rewrite::{parameters, rewrite};
use crate::compiler::text::{Report, Text};

/// The package of the macros that every project has.
pub const BUILT_IN: &str = "dbt";

#[derive(Debug)]
pub struct Macro {
    pub package: String,
    pub name: String,
    pub parameters: Vec<String>,
    /// Its body, after the statements that give the parameters their defaults.
    pub source: Text,
}

/// By package, then by name.
#[derive(Debug, Default)]
pub struct Library(BTreeMap<String, BTreeMap<String, Arc<Macro>>>);

impl Library {
    /// `native` is the adapter's dialect, if the warehouse runs that as it is.
    pub fn with_built_ins(native: Option<&str>) -> Self {
        const RESPELT: [(&str, &str); 1] = [("trino", include_str!("built_in_trino.sql"))];
        let mut library = Self::default();
        let respelt = RESPELT.into_iter().filter(|(dialect, _)| native == Some(dialect));
        for text in [include_str!("built_in.sql")].into_iter().chain(respelt.map(|(_, text)| text))
        {
            library.add(BUILT_IN, &Text::of_file(BUILT_IN, text), &Report::default());
        }
        library
    }

    pub fn add(&mut self, package: &str, file: &Text, report: &Report) {
        let macros = self.0.entry(package.into()).or_default();
        for block in report.keep(blocks::blocks(file)).unwrap_or_default() {
            let name = match block.kind {
                "macro" => block.name.as_str().to_owned(),
                "test" | "data_test" => format!("test_{}", block.name.as_str()),
                "materialization" => format!("materialization {}", block.name.as_str()),
                _ => continue,
            };
            let earlier = macros.insert(name.clone(), Arc::new(Macro::new(package, name, &block)));
            if let Some(earlier) = earlier.filter(|it| it.source.path() != file.path())
                && block.kind != "materialization"
            {
                let (name, path) = (&earlier.name, earlier.source.path());
                report.add(block.name.error(format!("`{name}` is already defined in {path}")));
            }
        }
    }

    pub fn get(&self, package: &str, name: &str) -> Option<&Arc<Macro>> {
        self.0.get(package)?.get(name)
    }

    pub fn has_package(&self, package: &str) -> bool {
        self.0.contains_key(package)
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Macro>> {
        self.0.values().flat_map(BTreeMap::values)
    }
}

impl Macro {
    fn new(package: &str, name: String, block: &Block) -> Self {
        let parameters = parameters(&block.signature);
        let mut source = block.name.replaced("");
        for (name, default) in &parameters {
            let Some(default) = default else { continue };
            source.push(&format!("{{% if {name} is undefined %}}{{% set {name} = "));
            source.append(default);
            source.push(" %}{% endif %}");
        }
        source.append(&block.body);
        // Jinja drops a template's last line break, but not a macro's.
        source.push("\n");
        let parameters = parameters.into_iter().map(|(name, _)| name).collect();
        Self { package: package.into(), name, parameters, source: rewrite(&source) }
    }

    /// Its template's name.
    pub fn id(&self) -> String {
        format!("{}.{}", self.package, self.name)
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.source.as_str().contains(word)
    }
}
