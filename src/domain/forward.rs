//! Forward-only changes: which models keep their history, and what that does to their columns.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::code::Code;
use super::lineup::Lineup;
use super::schema::{Retyping, SchemaDiff};
use crate::compiler::incremental::{Incremental, OnChange, Strategy};
use crate::compiler::{ChangeKind, Column, Comparison, Model, Name};

/// Something that a plan does to history, and how that was settled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SchemaDecision {
    pub model: Name,
    /// Such as "drops the column `n`".
    pub what: String,
    /// Whether values are lost.
    pub destructive: bool,
    pub ruling: Ruling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    /// The model's `on_…_change` is `error`, and the plan does not override that.
    Refused,
    /// By the plan's `allow_destructive`.
    AllowedByPlan,
    /// The model lets itself be restated, and the plan does that.
    Restated,
    /// By the model's `allow`.
    Allowed,
    /// By the model's `warn`.
    Warned,
    /// By the model's `ignore`: the column stays as it was.
    Ignored,
}

/// The changed models that keep their rows: by their kind, by the plan's option, or because all
/// that changed upstream of them does.
pub fn models(
    served: &Lineup,
    code: &Code,
    comparison: &Comparison,
    by_option: bool,
) -> BTreeSet<Name> {
    let (mut forward, mut rewritten) = (BTreeSet::new(), BTreeSet::new());
    // Models without a table of history, through which only forward-only changes pass.
    let mut passing = BTreeSet::new();
    for change in comparison.changes.iter().filter(|change| change.kind != ChangeKind::Metadata) {
        let Some(model) = code.model(&change.model) else { continue };
        let parents = code.project.graph.parents(&model.name);
        let follows = change.kind == ChangeKind::Indirect
            && parents.iter().any(|parent| forward.contains(*parent) || passing.contains(parent))
            && parents.iter().all(|parent| !rewritten.contains(parent));
        // A dimension whose validity columns are renamed could no longer tell its closed rows.
        let form = |model: &Model| {
            (model.kind.name(), model.kind.strategy().map(|it| it.added_columns().join(",")))
        };
        let same_kind = served.code.model(&model.name).is_some_and(|old| form(old) == form(model));
        match model.kind.incremental() {
            Some(options) if same_kind && (options.forward_only || by_option || follows) => {
                forward.insert(model.name.clone())
            }
            None if follows => passing.insert(&model.name),
            _ => rewritten.insert(&model.name),
        };
    }
    forward
}

/// Whether building it afresh would not bring its rows back.
pub fn has_history(model: &Model) -> bool {
    model.kind.incremental().is_some_and(|options| match options.strategy {
        Strategy::Scd(_) | Strategy::Unmanaged { .. } | Strategy::Partition { .. } => true,
        Strategy::UniqueKey { .. } | Strategy::DeleteInsert { .. } => options.disable_restatement,
        Strategy::TimeRange { .. } => false,
    })
}

/// A table's columns after a forward-only change.
pub struct Reshaped {
    pub columns: Vec<Column>,
    /// Those that the query no longer gives.
    pub vestigial: Vec<String>,
    pub decisions: Vec<SchemaDecision>,
}

/// Columns keep their places and new ones go last, so the model's readers are not disturbed.
pub fn reshape(
    model: &Name,
    options: &Incremental,
    (old, vestigial): (&[Column], &[String]),
    new: &[Column],
    plan_allows: bool,
) -> Reshaped {
    let diff = SchemaDiff::between(old, new);
    let mut reshaped = Reshaped { columns: old.to_vec(), vestigial: vec![], decisions: vec![] };
    let mut decide = |what: String, destructive: bool| {
        let ruling = match if destructive {
            options.on_destructive_change
        } else {
            options.on_additive_change
        } {
            OnChange::Error if plan_allows => Ruling::AllowedByPlan,
            OnChange::Error => Ruling::Refused,
            OnChange::Warn => Ruling::Warned,
            OnChange::Allow => Ruling::Allowed,
            OnChange::Ignore => Ruling::Ignored,
        };
        reshaped.decisions.push(SchemaDecision { model: model.clone(), what, destructive, ruling });
        ruling != Ruling::Ignored
    };
    for Column { name, .. } in &diff.removed {
        if !vestigial.contains(name) && decide(format!("drops the column `{name}`"), true) {
            reshaped.columns.retain(|column| column.name != *name);
        } else {
            reshaped.vestigial.push(name.clone());
        }
    }
    for retyped in diff.retyped {
        let what =
            format!("changes `{}` from {} to {}", retyped.name, retyped.before, retyped.after);
        if decide(what, retyped.how != Retyping::Widened) {
            let column = reshaped.columns.iter_mut().filter(|column| column.name == retyped.name);
            column.for_each(|column| column.data_type.clone_from(&retyped.after));
        }
    }
    let added = diff
        .added
        .into_iter()
        .filter(|column| decide(format!("adds the column `{}`", column.name), false));
    reshaped.columns.extend(added);
    reshaped
}
