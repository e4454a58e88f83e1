//! Compares two versions of a project: what changed, what that reaches, and why.

mod difference;
mod edit;
mod walk;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::graph::Graph;
use crate::compiler::{Model, Name};
use walk::Walk;

/// Walks the models parents first, and carries each change to the parts that read it.
pub fn compare(
    before: Version,
    after: Version,
    categories: &BTreeMap<Name, Category>,
) -> Comparison {
    let mut walk = Walk::new(before, after, categories);
    let removed = before.graph.order().iter().filter(|name| !after.models.contains_key(name));
    let removed: Vec<_> = removed.map(|name| walk.removed(name)).collect();
    let mut comparison = Comparison::default();
    for name in after.graph.order() {
        match walk.change(name) {
            Some(change) => comparison.changes.push(change),
            None => comparison.spared.extend(walk.spared(name)),
        }
    }
    comparison.changes.extend(removed);
    comparison
}

#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub models: &'a BTreeMap<Name, Model>,
    pub graph: &'a Graph,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Comparison {
    /// Parents first, removed models last.
    pub changes: Vec<ModelChange>,
    pub spared: Vec<Spared>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelChange {
    pub model: Name,
    pub kind: ChangeKind,
    /// Whether it needs a new table.
    pub rebuild: bool,
    /// Of a direct edit, after any override.
    pub category: Option<Category>,
    /// Whether a person changed the category.
    pub overridden: bool,
    pub reasons: Vec<String>,
    /// Output columns that can move, or are new. `*` stands for those whose names are unknown.
    pub columns: Vec<String>,
    /// Whether the set of rows can change.
    pub row_set: bool,
    /// The model's own edited properties, with `query` and a seed's `values` among them.
    pub properties: Vec<&'static str>,
}

/// A child of a changed model that needs nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Spared {
    pub model: Name,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Removed,
    Direct,
    Indirect,
    Metadata,
    /// The same code computes some of its rows again. A plan asks for this; no comparison finds it.
    Restated,
}

/// An edit is breaking if it changes the model's rows, or changes or drops an existing column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    Breaking,
    NonBreaking,
}

impl ModelChange {
    pub fn new(model: &Name, kind: ChangeKind) -> Self {
        Self {
            model: model.clone(),
            kind,
            rebuild: false,
            category: None,
            overridden: false,
            reasons: Vec::new(),
            columns: Vec::new(),
            row_set: false,
            properties: Vec::new(),
        }
    }
}
