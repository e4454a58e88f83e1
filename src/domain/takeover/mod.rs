//! Taking over from another tool: what it has under the models' names, and what becomes of that.

pub mod sqlmesh;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::environment::shortened;
use super::forward;
use super::interval::{Interval, Intervals};
use super::schema::{Retyped, Retyping, SchemaDiff, type_parts};
use super::snapshot::Snapshot;
use super::words;
use crate::compiler::incremental::Strategy;
use crate::compiler::{Column, Model, Name};

/// Sets a plan's new models against the relations that another tool has under their names.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Takeover {
    pub mode: Mode,
    pub from: Predecessor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = TakeoverMode)]
pub enum Mode {
    /// Only builds and compares. The plan is never promoted.
    Shadow,
    /// The release takes the names.
    Adopt,
}

/// The tool that builds production today, and where its record of built intervals is.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Predecessor {
    /// With its state in this schema of the warehouse.
    Sqlmesh { schema: String },
    /// With its state elsewhere: what an export of that says each model of `prod` has built.
    SqlmeshExport { built: BTreeMap<Name, Vec<Interval>> },
    /// It records no intervals.
    Dbt,
    /// Views that were let go of after a restore. The warehouse still records their intervals.
    Assent,
}

impl Predecessor {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Sqlmesh { .. } | Self::SqlmeshExport { .. } => "SQLMesh",
            Self::Dbt => "dbt",
            Self::Assent => "the earlier Assent",
        }
    }
}

impl Mode {
    /// Whether the model starts from a copy of its incumbent. A shadow is there to try the code, so
    /// it copies only what cannot be computed again.
    pub fn keeps_rows(self, model: &Model) -> bool {
        match self {
            Self::Shadow => forward::has_history(model),
            Self::Adopt => model.kind.incremental().is_some(),
        }
    }
}

/// Whether it merges on a key, one stretch of time after another, as dbt's microbatch does. Its query
/// cannot find its own place, but a batch can safely be merged twice.
pub fn merges_batches(model: &Model) -> bool {
    model.kind.incremental().is_some_and(|it| {
        it.batch_size.is_some() && matches!(it.strategy, Strategy::UniqueKey { .. })
    })
}

/// A relation that holds a model's name, and is not Assent's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Incumbent {
    pub name: Name,
    pub kind: RelationKind,
    pub owner: String,
    pub columns: Vec<Column>,
    /// Roles that may write it, besides its owner.
    pub writers: BTreeSet<String>,
    /// For a view that can be redefined where it stands: the SQL that puts it back as it is.
    pub restoration: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RelationKind {
    Table,
    View,
    MaterializedView,
}

impl fmt::Display for RelationKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&words::phrase(self))
    }
}

/// What a plan has settled about one incumbent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handover {
    pub incumbent: Incumbent,
    /// Whether the model's table starts as a copy of it.
    pub keeps_rows: bool,
    /// The columns that the model's own code gives.
    pub gives: Vec<Column>,
    /// Where it goes, if the model's view cannot be put in its very place.
    pub aside: Name,
}

impl Handover {
    /// `plan` is its short id.
    pub fn new(plan: &str, keeps_rows: bool, incumbent: Incumbent, gives: Vec<Column>) -> Self {
        let Name { schema, table } = &incumbent.name;
        let aside = Name::new(shortened(schema, &format!("__before_{plan}")), table);
        Self { incumbent, keeps_rows, gives, aside }
    }

    /// Rows that are kept keep every column and type. A table that is built afresh takes the
    /// incumbent's type where that holds every value or differs only in size, so that its readers
    /// are not disturbed.
    pub fn columns(&self) -> Vec<Column> {
        let had = &self.incumbent.columns;
        let diff = SchemaDiff::between(&self.gives, had);
        if self.keeps_rows {
            return [&had[..], &diff.removed].concat();
        }
        let mut columns = self.gives.clone();
        let is_near = |it: &Retyped| {
            it.how == Retyping::Widened || type_parts(&it.before).0 == type_parts(&it.after).0
        };
        for near in diff.retyped.into_iter().filter(is_near) {
            let column = columns.iter_mut().filter(|column| column.name == near.name);
            column.for_each(|column| column.data_type.clone_from(&near.after));
        }
        columns
    }

    /// A new snapshot of the model's table, with those columns.
    pub fn shape(&self, snapshot: Snapshot) -> Snapshot {
        let columns = self.columns();
        let vestigial = SchemaDiff::between(&self.gives, &columns).added.into_iter();
        Snapshot { vestigial: vestigial.map(|column| column.name).collect(), columns, ..snapshot }
    }

    /// Whether a view with these columns can be put in the incumbent's very place.
    pub fn is_in_place(&self, columns: &[Column]) -> bool {
        self.incumbent.restoration.is_some() && columns.starts_with(&self.incumbent.columns)
    }
}

/// An incumbent, and the view that would take its name.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    pub handover: &'a Handover,
    pub columns: &'a [Column],
    pub has_filters: bool,
}

/// The rows that a table starts with, as they stand at one attempt at the plan.
#[derive(Clone, Debug)]
pub struct Legacy {
    pub columns: Vec<Column>,
    /// The time that they cover.
    pub built: Intervals,
    pub basis: Basis,
}

/// How it is known what time an incumbent's rows cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = IntervalBasis)]
pub enum Basis {
    /// From the tool's state, as it is now.
    Recorded,
    /// From an export of that, which the tool may have overtaken.
    Exported,
    /// Nothing records it, so it is taken from the rows and the clock.
    Assumed,
}

/// A packet's account of a takeover.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TakeoverReport {
    pub mode: Mode,
    /// The tool's name.
    pub from: String,
    pub models: Vec<TakenOver>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TakenOver {
    pub model: Name,
    /// What holds its name today, and whose that is.
    pub kind: RelationKind,
    pub owner: String,
    /// Null where the model is built afresh.
    pub kept: Option<Kept>,
    /// Null in a shadow.
    pub fate: Option<Fate>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = KeptRows)]
pub struct Kept {
    pub intervals: Vec<Interval>,
    pub basis: Basis,
}

/// What the release does with an incumbent. Each `restoration` is the SQL that undoes it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = IncumbentFate)]
pub enum Fate {
    /// The view is pointed at Assent's rows.
    Redefined { restoration: String },
    /// It is moved to this name, whole.
    SetAside { name: Name, restoration: String },
}
