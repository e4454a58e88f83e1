//! Compares two versions of a project: what changed, what that reaches, and why.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::difference::{self, Difference, list};
use super::graph::Graph;
use super::node::{Node, named_by};
use super::trace::{Part, Read};
use crate::compiler::{Kind, Model, Name};

/// Walks the models parents first, and carries each change to the parts that read it.
pub fn compare(
    before: Version,
    after: Version,
    categories: &BTreeMap<Name, Category>,
) -> Comparison {
    let removed = before.graph.order().iter().filter(|name| !after.models.contains_key(name));
    let mut walk = Walk { before, after, categories, moves: BTreeMap::new() };
    walk.moves.extend(removed.clone().map(|name| (name, Moves::All(Cause::Removed))));
    let mut comparison = Comparison::default();
    for name in after.graph.order() {
        let (Some(model), Some(node)) = (after.models.get(name), after.graph.nodes.get(name))
        else {
            continue;
        };
        let change = match before.models.get(name).zip(before.graph.nodes.get(name)) {
            Some(old) => walk.change(old, (model, node)),
            None => Some(walk.added(model, node)),
        };
        match change {
            Some(change) => comparison.changes.push(change),
            None => comparison.spared.extend(walk.spared(name)),
        }
    }
    comparison.changes.extend(removed.map(|name| ModelChange {
        reasons: vec!["the project no longer has it".to_owned()],
        ..ModelChange::new(name, ChangeKind::Removed)
    }));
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
    /// The model's own edited properties. `query` is one, unless the edit is only cosmetic.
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
}

/// An edit is breaking if it changes the model's rows, or changes or drops an existing column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    Breaking,
    NonBreaking,
}

impl ModelChange {
    fn new(model: &Name, kind: ChangeKind) -> Self {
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

/// What a changed model passes on to its children.
enum Moves {
    All(Cause),
    Parts(BTreeMap<Part, Cause>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    Forced,
    Added,
    Removed,
    Expression,
    Values,
    Type,
    Upstream,
    Rebuild,
}

impl Cause {
    fn clause(self, part: &Part) -> &'static str {
        match (self, part) {
            (Self::Forced, _) => "which is under a change that was marked breaking",
            (Self::Added, _) => "which is now a model",
            (Self::Removed, _) => "which is no longer a model",
            (Self::Rebuild, Part::Rows) => "whose rows can differ after a rebuild",
            (Self::Rebuild, _) => "which can differ after a rebuild",
            (_, Part::Rows) => "whose rows can change",
            (Self::Expression, _) => "whose expression changed",
            (Self::Values, _) => "whose values changed",
            (Self::Type, _) => "whose type changed",
            (Self::Upstream, _) => "whose inputs changed",
        }
    }
}

struct Walk<'a> {
    before: Version<'a>,
    after: Version<'a>,
    categories: &'a BTreeMap<Name, Category>,
    moves: BTreeMap<&'a Name, Moves>,
}

/// The parts of a model that something upstream moves, and what that is.
#[derive(Default)]
struct Reached {
    parts: BTreeSet<Part>,
    reasons: Vec<String>,
    forced: bool,
}

impl<'a> Walk<'a> {
    fn added(&mut self, model: &'a Model, node: &Node) -> ModelChange {
        let forced = self.forcing_parent(&model.name).is_some();
        self.moves
            .insert(&model.name, Moves::All(if forced { Cause::Forced } else { Cause::Added }));
        ModelChange {
            rebuild: node.has_table,
            reasons: vec!["it is new".to_owned()],
            columns: columns(node, |_| true),
            row_set: true,
            ..ModelChange::new(&model.name, ChangeKind::Added)
        }
    }

    fn change(
        &mut self,
        (old_model, old): (&Model, &Node),
        (model, node): (&'a Model, &Node),
    ) -> Option<ModelChange> {
        let name = &model.name;
        // The new code over the old inputs tells an edit from what comes in through `*`.
        let edited = (old.written != node.written).then(|| self.over_old_inputs(model));
        let edited = edited.as_ref().unwrap_or(old);
        let own = Difference::between(&old.shape, &edited.shape);
        let reached = self.reached(name, node, &Difference::between(&edited.shape, &node.shape));

        let mut data = difference::edited(&old_model.data_properties, &model.data_properties);
        if old_model.kind.name() != model.kind.name() && !data.contains(&"kind") {
            data.push("kind");
        }
        if old_model.depends_on != model.depends_on && !data.contains(&"depends_on") {
            data.push("depends_on");
        }
        let mut properties = data;
        properties
            .extend(difference::edited(&old_model.metadata_properties, &model.metadata_properties));
        let kind = match (own.is_empty(), reached.reasons.is_empty()) {
            (false, _) => ChangeKind::Direct,
            (true, false) => ChangeKind::Indirect,
            (true, true) => ChangeKind::Metadata,
        };
        let is_query_edited = model.query.is_some()
            && (old.whole != edited.whole || (!own.is_empty() && old.text != edited.text));
        let mut reasons = own_reasons(model, node, &own, is_query_edited);
        reasons.extend((!properties.is_empty()).then(|| format!("{} changed", list(&properties))));
        properties.extend(is_query_edited.then_some("query"));
        reasons.extend(reached.reasons.iter().cloned());
        let mut change = ModelChange { reasons, properties, ..ModelChange::new(name, kind) };
        if kind == ChangeKind::Metadata {
            return (!change.properties.is_empty()).then_some(change);
        }

        let asked = self.categories.get(name).copied().filter(|_| kind == ChangeKind::Direct);
        let found = if own.is_breaking() { Category::Breaking } else { Category::NonBreaking };
        change.category = (kind == ChangeKind::Direct).then(|| asked.unwrap_or(found));
        change.overridden = asked.is_some_and(|asked| asked != found);
        change.rebuild = node.has_table;

        let is_seed = matches!(model.kind, Kind::Seed(_));
        let edit = if is_seed { Cause::Values } else { Cause::Expression };
        let mut moved: BTreeMap<_, _> = node.unsteady().map(|it| (it, Cause::Rebuild)).collect();
        moved.extend(reached.parts.iter().map(|part| (part.clone(), Cause::Upstream)));
        let inherited = moved.clone();
        moved.extend(own.changed.iter().chain(&own.added).map(|part| (part.clone(), edit)));
        change.row_set = moved.contains_key(&Part::Rows);
        change.columns = columns(node, |part| change.row_set || moved.contains_key(part));
        let moves = match asked {
            _ if reached.forced => Moves::All(Cause::Forced),
            Some(Category::Breaking) => Moves::All(Cause::Forced),
            Some(Category::NonBreaking) if change.overridden && reached.reasons.is_empty() => {
                Moves::Parts(BTreeMap::new())
            }
            Some(Category::NonBreaking) if change.overridden => Moves::Parts(inherited),
            _ => Moves::Parts(moved),
        };
        self.moves.insert(name, moves);
        Some(change)
    }

    fn over_old_inputs(&self, model: &Model) -> Node {
        let (before, after) = (self.before.graph, self.after.graph);
        let shape_of = |name: &Name| {
            let was_read = before.inputs(&model.name).any(|input| input == name);
            if was_read { before } else { after }.shape_of(name)
        };
        Node::new(
            model,
            named_by(model).keys(),
            &shape_of,
            &after.catalog.functions,
            &mut Vec::new(),
        )
    }

    /// `reshaped` is what other columns in its inputs did to the model's own code.
    fn reached(&self, name: &Name, node: &Node, reshaped: &Difference) -> Reached {
        if let Some(parent) = self.forcing_parent(name) {
            let reason = format!("reads `{parent}`, {}", Cause::Forced.clause(&Part::Rows));
            let parts = node.shape.parts().map(|(part, _)| part).collect();
            return Reached { parts, reasons: vec![reason], forced: true };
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
        for (relation, parts) in causes {
            // Once the rows can change, which columns can as well is no news.
            let shown = if parts.contains_key(&Part::Rows) { 1 } else { parts.len() };
            reached.reasons.extend(parts.into_iter().take(shown).map(|(part, cause)| {
                let column =
                    difference::column(part).map(|it| format!(".{it}")).unwrap_or_default();
                format!("reads `{relation}{column}`, {}", cause.clause(part))
            }));
        }
        if !reshaped.is_empty() {
            reached.parts.extend(reshaped.changed.iter().chain(&reshaped.added).cloned());
            let inputs = self.after.graph.inputs(name).filter(|input| self.is_reshaped(input));
            let reasons: Vec<_> =
                inputs.map(|it| format!("reads `{it}`, whose columns changed")).collect();
            if reasons.is_empty() && reached.reasons.is_empty() {
                reached.reasons.push("a function that it relies on changed".to_owned());
            }
            reached.reasons.extend(reasons);
        }
        reached
    }

    fn cause(&self, Read { relation, part, .. }: &Read) -> Option<Cause> {
        let Some(moves) = self.moves.get(&**relation) else {
            let [old, new] =
                [self.before, self.after].map(|it| it.graph.source_type(relation, part));
            return (old.is_some() && old != new).then_some(Cause::Type);
        };
        match moves {
            Moves::All(cause) => Some(*cause),
            Moves::Parts(parts) => parts.get(part).copied().or_else(|| {
                let cause = parts.get(&Part::Rest)?;
                let mut own = self.after.graph.nodes.get(relation)?.shape.parts();
                own.all(|(own, _)| own != *part).then_some(*cause)
            }),
        }
    }

    fn forcing_parent(&self, name: &Name) -> Option<&'a Name> {
        let forces = |it: &&Name| matches!(self.moves.get(it), Some(Moves::All(Cause::Forced)));
        self.after.graph.inputs(name).find(forces)
    }

    fn is_reshaped(&self, relation: &Name) -> bool {
        let [old, new] = [self.before, self.after].map(|it| it.graph.shape_of(relation).fields);
        !old.iter().map(|field| &field.name).eq(new.iter().map(|field| &field.name))
    }

    fn spared(&self, name: &Name) -> Option<Spared> {
        let changed = self.after.graph.inputs(name).filter(|input| self.moves.contains_key(input));
        let changed: Vec<_> = changed.collect();
        let is_waived = |input: &&&Name| self.categories.get(input) == Some(&Category::NonBreaking);
        let reason = match changed.iter().find(is_waived) {
            _ if changed.is_empty() => return None,
            Some(parent) => format!("the change to `{parent}` was marked non-breaking"),
            None => format!("reads nothing that changed in {}", list(&changed)),
        };
        Some(Spared { model: name.clone(), reason })
    }
}

fn own_reasons(model: &Model, node: &Node, own: &Difference, is_query_edited: bool) -> Vec<String> {
    let is_seed = matches!(model.kind, Kind::Seed(_));
    let changes_rows = own.changed.contains(&Part::Rows);
    let reason = match &node.unanalysed {
        Some(why) if is_query_edited => format!("its query changed, and is not analysed: {why}"),
        _ if own.is_empty() && is_query_edited => {
            "its query changed where no output depends on it".into()
        }
        _ if changes_rows => {
            let mut reasons = vec!["its rows can change".to_owned()];
            let rest = Difference { changed: BTreeSet::new(), ..own.clone() };
            reasons.extend(rest.of_columns(""));
            return reasons;
        }
        _ => return own.of_columns(if is_seed { "values" } else { "expression" }),
    };
    vec![reason]
}

fn columns(node: &Node, keep: impl Fn(&Part) -> bool) -> Vec<String> {
    let fields = node.shape.fields.iter().filter(|field| keep(&field.part()));
    fields.map(|field| field.name.as_deref().unwrap_or("*").to_owned()).collect()
}
