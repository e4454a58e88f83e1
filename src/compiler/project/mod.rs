//! A whole project: read as a `Draft`, compiled against a catalog, and rendered to SQL.

mod checks;
mod columns;
mod draft;
mod expand;
mod lint;
mod loose;
mod render;
mod testing;

use std::collections::{BTreeMap, BTreeSet};

pub use draft::Draft;
pub use lint::Lint;
pub use loose::{Hook, HookContext, LooseAudit};
pub use render::{Context, Rendered, RenderedAudit, Statement};

use super::audit::Checked;
use super::dbt::People;
use super::format::script::Body;
use super::macros::{Globals, Locals};
use super::python::Answers;
use super::text::Text;
use super::{
    BotSettings, Destination, Diagnostic, Digest, Graph, Metric, Model, Name, SuffixTarget, Target,
    UnitTest,
};

/// A project that compiles. The default is the empty project.
#[derive(Clone, Debug, Default)]
pub struct Project {
    /// The config's `project`.
    pub name: Option<String>,
    /// Those that are enabled, and not external.
    pub models: BTreeMap<Name, Model>,
    pub graph: Graph,
    pub warnings: Vec<Diagnostic>,
    /// Code that belongs to no model, by a label for people: `before_all`, `audit NAME`.
    pub properties: BTreeMap<String, Digest>,
    pub tests: Vec<UnitTest>,
    pub metrics: Vec<Metric>,
    pub lints: Vec<Lint>,
    pub environment_suffix: SuffixTarget,
    pub bot: BotSettings,
    pub people: People,
    /// What Python was asked, to compile it.
    pub answers: Answers,
    recipes: BTreeMap<Name, Recipe>,
    loose: loose::Loose,
    globals: Globals,
    /// The columns that macros were given at compile time, so that they expand the same again.
    columns: BTreeMap<Name, Vec<String>>,
}

/// What it takes to render a model.
#[derive(Clone, Debug)]
struct Recipe {
    /// Its name in its header.
    at: Text,
    locals: Locals,
    body: Body,
    audits: Vec<Checked>,
}

impl Project {
    pub fn destination(&self) -> &Destination {
        &self.globals.destination
    }

    /// The SQL that it is rendered in.
    pub fn target(&self) -> Target {
        self.globals.destination.target
    }

    /// Other relations that the model's audits read. They are not its parents, and make no cycle.
    pub fn audit_reads(&self, model: &Model) -> BTreeSet<Name> {
        let audits = self.recipes.get(&model.name).into_iter().flat_map(|recipe| &recipe.audits);
        audits.flat_map(|audit| audit.reads.iter().cloned()).collect()
    }

    /// An error at the model's name in its header.
    pub fn error_at(&self, model: &Model, message: impl Into<String>) -> Diagnostic {
        match self.recipes.get(&model.name) {
            Some(recipe) => recipe.at.error(message),
            None => Diagnostic::in_file(&model.file, message),
        }
    }

    fn recipe(&self, model: &Model) -> Result<&Recipe, Diagnostic> {
        let missing = || self.error_at(model, format!("`{}` is not in this project", model.name));
        self.recipes.get(&model.name).ok_or_else(missing)
    }

    fn columns_of(&self, relation: &Name) -> Option<Vec<String>> {
        self.columns.get(relation).cloned()
    }
}

#[cfg(test)]
pub(super) mod tests;
