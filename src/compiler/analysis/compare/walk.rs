//! Carries changes downstream, part by part, along with their causes.

use std::collections::{BTreeMap, BTreeSet};

use super::difference::{self, Difference, list};
use super::edit::Edit;
use super::{Category, ChangeKind, ModelChange, Spared, Version};
use crate::compiler::analysis::node::Node;
use crate::compiler::analysis::trace::{Part, Read};
use crate::compiler::{Kind, Name};

pub(super) struct Walk<'a> {
    before: Version<'a>,
    after: Version<'a>,
    categories: &'a BTreeMap<Name, Category>,
    moves: BTreeMap<&'a Name, Moves<'a>>,
}

/// What a changed model passes on to its children.
enum Moves<'a> {
    All(Cause),
    Parts(BTreeMap<Part, Cause>),
    /// A person marked the change non-breaking.
    Waived,
    /// A person marked the edit of this model breaking. It takes every descendant.
    Forced(&'a Name),
}

#[derive(Clone, Copy)]
enum Cause {
    Added,
    Removed,
    NewColumn,
    Expression,
    Values,
    Type,
    Upstream,
    Rebuild,
}

/// The parts of a model that something upstream moves, and what that is.
#[derive(Default)]
struct Reached {
    parts: BTreeSet<Part>,
    reasons: Vec<String>,
}

impl<'a> Walk<'a> {
    pub fn new(
        before: Version<'a>,
        after: Version<'a>,
        categories: &'a BTreeMap<Name, Category>,
    ) -> Self {
        Self { before, after, categories, moves: BTreeMap::new() }
    }

    pub fn removed(&mut self, name: &'a Name) -> ModelChange {
        self.moves.insert(name, Moves::All(Cause::Removed));
        let reasons = vec!["the project no longer has it".to_owned()];
        ModelChange { reasons, ..ModelChange::new(name, ChangeKind::Removed) }
    }

    /// The change to a model of the new version. Its parents must have had their turn.
    pub fn change(&mut self, name: &'a Name) -> Option<ModelChange> {
        let node = self.after.graph.nodes.get(name)?;
        let Some(edit) = Edit::of(name, self.before, self.after) else {
            return Some(self.added(name, node));
        };
        let reached = self.reached(name, node, &edit.reshaped);
        let found = edit.category();
        let kind = match found {
            Some(_) => ChangeKind::Direct,
            None if !reached.reasons.is_empty() => ChangeKind::Indirect,
            None if !edit.properties.is_empty() => ChangeKind::Metadata,
            None => return None,
        };
        let mut change = ModelChange {
            reasons: [&edit.reasons[..], &reached.reasons].concat(),
            properties: edit.properties,
            ..ModelChange::new(name, kind)
        };
        if kind == ChangeKind::Metadata {
            return Some(change);
        }

        let mut inherited: BTreeMap<_, _> =
            node.unsteady().map(|it| (it, Cause::Rebuild)).collect();
        let is_steady = inherited.is_empty();
        inherited.extend(reached.parts.into_iter().map(|part| (part, Cause::Upstream)));
        let is_seed = matches!(self.after.models.get(name)?.kind, Kind::Seed(_));
        let cause = if is_seed { Cause::Values } else { Cause::Expression };
        let mut moved = inherited.clone();
        moved.extend(edit.own.changed.into_iter().map(|part| (part, cause)));
        let added = edit.own.added.into_iter().chain(edit.reshaped.added);
        moved.extend(added.map(|part| (part, Cause::NewColumn)));

        let asked = found.and(self.categories.get(name).copied());
        let is_waived = asked == Some(Category::NonBreaking) && (asked != found || !is_steady);
        change.rebuild = node.has_table;
        change.category = asked.or(found);
        change.overridden = is_waived || change.category != found;
        change.row_set = moved.contains_key(&Part::Rows);
        change.columns = columns(node, |part| change.row_set || moved.contains_key(part));
        let marked = (asked == Some(Category::Breaking)).then_some(name);
        let moves = if let Some(origin) = marked.or(self.forced_by(name)) {
            Moves::Forced(origin)
        } else if is_waived && reached.reasons.is_empty() {
            Moves::Waived
        } else {
            // A waiver covers the model's own edit, and not what reaches it from upstream.
            Moves::Parts(if is_waived { inherited } else { moved })
        };
        self.moves.insert(name, moves);
        Some(change)
    }

    /// Why an unchanged model needs nothing, if it has a changed parent.
    pub fn spared(&self, name: &Name) -> Option<Spared> {
        let inputs = self.after.graph.inputs(name);
        let changed: Vec<_> = inputs.filter(|input| self.moves.contains_key(input)).collect();
        let reason = match changed.iter().find(|it| matches!(self.moves[**it], Moves::Waived)) {
            Some(parent) => format!("the change to `{parent}` was marked non-breaking"),
            None if changed.is_empty() => return None,
            None => format!("reads nothing that changed in {}", list(&changed)),
        };
        Some(Spared { model: name.clone(), reason })
    }

    fn added(&mut self, name: &'a Name, node: &Node) -> ModelChange {
        self.moves
            .insert(name, self.forced_by(name).map_or(Moves::All(Cause::Added), Moves::Forced));
        ModelChange {
            rebuild: node.has_table,
            reasons: vec!["it is new".to_owned()],
            columns: columns(node, |_| true),
            row_set: true,
            ..ModelChange::new(name, ChangeKind::Added)
        }
    }

    fn reached(&self, name: &Name, node: &Node, reshaped: &Difference) -> Reached {
        if let Some(origin) = self.forced_by(name) {
            let reason = format!("is downstream of `{origin}`, whose edit was marked breaking");
            let parts = node.shape.parts().map(|(part, _)| part).collect();
            return Reached { parts, reasons: vec![reason] };
        }
        let mut reached = Reached::default();
        let mut causes: BTreeMap<&Name, BTreeMap<&Part, Cause>> = BTreeMap::new();
        for (part, trace) in node.shape.parts() {
            for read in trace.reads.iter().filter(|read| *read.relation != *name) {
                if let Some(cause) = self.cause(read) {
                    reached.parts.insert(part.clone());
                    causes.entry(&read.relation).or_default().insert(&read.part, cause);
                }
            }
        }
        for (relation, parts) in &causes {
            // The rows sort first. Once they can change, that the columns can is no news.
            let shown = if parts.contains_key(&Part::Rows) { 1 } else { parts.len() };
            let parts = parts.iter().take(shown);
            reached.reasons.extend(parts.map(|(part, cause)| cause.reason(relation, part)));
        }
        if !reshaped.is_empty() {
            reached.parts.extend(reshaped.changed.iter().chain(&reshaped.added).cloned());
            let is_explained =
                |input: &Name| causes.get(input).is_some_and(|it| it.contains_key(&Part::Rows));
            let inputs = self
                .after
                .graph
                .inputs(name)
                .filter(|input| !is_explained(input) && self.is_reshaped(input));
            reached.reasons.extend(inputs.map(|it| format!("reads `{it}`, whose columns changed")));
            if reached.reasons.is_empty() {
                reached.reasons.push("a function that it relies on changed".to_owned());
            }
        }
        reached
    }

    fn cause(&self, Read { relation, part, .. }: &Read) -> Option<Cause> {
        match self.moves.get(&**relation) {
            Some(Moves::All(cause)) => Some(*cause),
            Some(Moves::Forced(_)) => Some(Cause::Upstream),
            Some(Moves::Waived) => None,
            Some(Moves::Parts(parts)) => parts.get(part).copied().or_else(|| {
                let cause = parts.get(&Part::Rest)?;
                (!self.after.graph.nodes.get(relation)?.has(part)).then_some(*cause)
            }),
            None => {
                let [old, new] =
                    [self.before, self.after].map(|it| it.graph.source_type(relation, part));
                (old.is_some() && old != new).then_some(Cause::Type)
            }
        }
    }

    fn forced_by(&self, name: &Name) -> Option<&'a Name> {
        self.after.graph.inputs(name).find_map(|input| match self.moves.get(input) {
            Some(Moves::Forced(origin)) => Some(*origin),
            _ => None,
        })
    }

    fn is_reshaped(&self, relation: &Name) -> bool {
        let [old, new] = [self.before, self.after].map(|it| it.graph.shape_of(relation).fields);
        !old.iter().map(|field| &field.name).eq(new.iter().map(|field| &field.name))
    }
}

impl Cause {
    fn reason(self, relation: &Name, part: &Part) -> String {
        let clause = match (self, part) {
            (Self::NewColumn, _) => "which is new",
            (Self::Added, _) => "which is now a model",
            (Self::Removed, _) => "which is no longer a model",
            (Self::Rebuild, Part::Rows) => "whose rows can differ after a rebuild",
            (Self::Rebuild, _) => "which can differ after a rebuild",
            (_, Part::Rows) => "whose rows can change",
            (Self::Expression, _) => "whose expression changed",
            (Self::Values, _) => "whose values changed",
            (Self::Type, _) => "whose type changed",
            (Self::Upstream, _) => "whose inputs changed",
        };
        let column = difference::column(part).map(|it| format!(".{it}")).unwrap_or_default();
        format!("reads `{relation}{column}`, {clause}")
    }
}

fn columns(node: &Node, keep: impl Fn(&Part) -> bool) -> Vec<String> {
    let fields = node.shape.fields.iter().filter(|field| keep(&field.part()));
    fields.map(|field| field.name.as_deref().unwrap_or("*").to_owned()).collect()
}
