//! Reads a dbt project into the models, audits and unit tests that the rest of the compiler knows.
//! `docs/dbt.md` says what becomes what.

mod compiled;
mod constraints;
mod data_test;
mod discover;
mod gather;
mod generic;
mod index;
mod jinja;
mod kind;
mod layout;
mod model;
mod node;
mod outside;
mod properties;
mod reading;
mod seed;
mod settings;
mod snapshot;
mod source;
mod target;
mod template;
mod unit_test;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use compiled::{Compilation, Errand};
pub use gather::{gather, settle};
pub use layout::{IGNORE_FILE, PROJECT_FILE, name};
pub use outside::Exposure;
pub use target::{PROFILES_FILE, TARGET_FILE};
pub use template::{Template, either, increment};

use self::index::Index;
use self::reading::Reading;
use super::audit::Library;
use super::format::Reader;
use super::format::definition::Definition;
use super::format::external::External;
use super::format::script::Piece;
use super::{Name, UnitTest};

/// What a dbt project holds. The default is for a project in another format.
#[derive(Debug, Default)]
pub struct Lowered {
    pub definitions: Vec<Definition>,
    /// Those that belong to a source, or to nothing.
    pub audits: Library,
    pub externals: BTreeMap<Name, External>,
    pub tests: Vec<UnitTest>,
    /// Those before each plan and run, and those after.
    pub hooks: [Vec<Piece>; 2],
    pub people: People,
}

/// Who a dbt project says is behind its models, and who reads them.
#[derive(Clone, Debug, Default)]
pub struct People {
    /// By a group's name: the addresses of its owner.
    pub groups: BTreeMap<String, BTreeSet<String>>,
    pub exposures: Vec<Exposure>,
}

pub fn read(reader: &Reader) -> Lowered {
    let Some(reading) = &Reading::new(reader) else { return Lowered::default() };
    let documents = &properties::documents(reading);
    let (nodes, disabled) = discover::nodes(reading, documents);
    let sources = source::read(reading, documents);
    let index = &Arc::new(Index::new(reading, &nodes, disabled, &sources));

    let mut lowered = Lowered::default();
    lowered.externals.extend(sources.iter().map(source::Source::external));
    lowered.definitions.extend(nodes.iter().filter_map(|node| model::lower(reading, index, node)));
    data_test::attach(reading, index, documents, (&nodes, &sources), &mut lowered);
    lowered.tests = unit_test::read(reading, index, documents, &nodes);
    lowered.hooks = ["on-run-start", "on-run-end"].map(|key| outside::hooks(reading, index, key));
    lowered.people = outside::people(reading, index, documents);
    lowered
}

#[cfg(test)]
mod tests;
