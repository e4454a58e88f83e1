//! Reads the files of a project in SQLMesh's format. `docs/models.md` describes it.

mod bot;
mod comments;
mod config;
pub mod csv;
pub mod definition;
mod description;
pub mod external;
pub mod header;
mod kind;
mod partitions;
pub mod projection;
mod properties;
pub mod python;
pub mod script;
pub mod seed;
pub mod spelling;
pub mod statement;
mod timing;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use bot::{BotSettings, MergeMethod};
pub use comments::column_comments;
pub use config::{Config, SuffixTarget};
use encoding_rs::Encoding;

use super::limits::{self, Budget};
use super::macros::Globals;
use super::macros::jinja::Library;
use super::python::{Oracle, Python};
use super::text::{Report, Text};
use super::{Bundle, Diagnostic, Target, unit_test};

/// What a file is for, going by its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Model,
    PythonModel,
    Audits,
    JinjaMacros,
    /// Macros and signals.
    PythonFunctions,
    Metrics,
    UnitTests,
    ExternalModels,
    /// Kept in the bundle for others to read.
    Governance,
}

impl Role {
    pub fn of(path: &str, config: &Config) -> Option<Self> {
        let name = path.rsplit('/').next().unwrap_or_default();
        let folder = path.split_once('/').map_or("", |(folder, _)| folder);
        let (stem, extension) = name.rsplit_once('.')?;
        let role = match (folder, extension) {
            // A dbt project names its own folders.
            ("models" | "audits" | "macros" | "signals" | "metrics" | "tests", _)
                if config.is_dbt && !stem.ends_with(".odcs") =>
            {
                return None;
            }
            ("models", "sql") => Self::Model,
            ("models", "py") => Self::PythonModel,
            ("audits", "sql") => Self::Audits,
            ("macros", "sql") => Self::JinjaMacros,
            ("macros" | "signals", "py") => Self::PythonFunctions,
            ("metrics", "sql") => Self::Metrics,
            ("tests", "yaml" | "yml") if name.starts_with("test") => Self::UnitTests,
            ("external_models", "yaml" | "yml") => Self::ExternalModels,
            ("", "yaml" | "yml")
                if stem == "external_models" || stem == "schema" && !config.is_dbt =>
            {
                Self::ExternalModels
            }
            // No pattern may hide the rules.
            ("", "yaml" | "yml") if stem == "governance" => return Some(Self::Governance),
            ("contracts", "yaml" | "yml" | "json") => return Some(Self::Governance),
            (_, "yaml" | "yml") if stem.ends_with(".odcs") => return Some(Self::Governance),
            _ => return None,
        };
        // Editors and operating systems leave hidden copies beside the real files.
        let is_hidden = path.split('/').any(|part| part.starts_with('.'));
        (!is_hidden && !config.ignores(path)).then_some(role)
    }
}

/// A bundle, with what all of its files are read against.
pub struct Reader<'a> {
    pub bundle: &'a Bundle,
    pub config: &'a Config,
    pub globals: &'a Globals,
    pub report: &'a Report,
}

impl Reader<'_> {
    pub fn budget(&self) -> &Budget {
        &self.globals.budget
    }

    pub fn target(&self) -> Target {
        self.globals.destination.target
    }

    /// Accounts for `bytes` that `at` causes to be read again, as each blueprint does its file.
    pub fn repeat(&self, bytes: usize, at: &Text) -> Result<(), Diagnostic> {
        self.budget().spend(limits::REPEATED_BYTES, bytes, |message| at.error(message))
    }
}

pub fn files<'a>(bundle: &'a Bundle, config: &'a Config, role: Role) -> impl Iterator<Item = Text> {
    let files = bundle.files().iter().filter(move |(path, _)| Role::of(path, config) == Some(role));
    files.map(|(path, text)| Text::of_file(path, text))
}

/// The config's variables, with the project's macros.
pub fn globals(bundle: &Bundle, config: &Config, python: Python, report: &Report) -> Globals {
    let mut globals = config.globals.clone();
    globals.jinja = Library::new(files(bundle, config, Role::JinjaMacros), report);
    globals.budget = Budget::new(bundle.bytes());
    globals.python = Arc::new(Oracle::new(bundle, python, globals.destination.target));
    globals
}

/// The files that seeds and unit tests name, with their encodings. Faults are left for `Draft`.
pub fn data_files(bundle: &Bundle, config: &Config) -> BTreeMap<String, &'static Encoding> {
    let report = &Report::default();
    let globals = globals(bundle, config, Python::default(), report);
    let reader = Reader { bundle, config, globals: &globals, report };
    let may_be_seed = |file: &Text| file.as_str().to_ascii_lowercase().contains("seed");
    let seeds = files(bundle, config, Role::Model).filter(may_be_seed);
    let seeds = seeds.flat_map(|file| definition::read(&reader, &file));
    seeds.filter_map(|seed| seed.data_file).chain(unit_test::data_files(&reader)).collect()
}
