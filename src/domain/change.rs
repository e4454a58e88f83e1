//! What a plan does to one model: what lineage predicts, and what the diff measured.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::diff::{RowCounts, RowDiff};
use super::interval::Interval;
use super::reads::Reads;
use super::schema::SchemaDiff;
use super::words;
use crate::compiler::{ANY_COLUMN, Category, ChangeKind, Name};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Change {
    pub model: Name,
    /// The model's kind, such as `FULL`.
    pub kind: String,
    pub product: String,
    pub change: ChangeKind,
    /// Whether it needs a new table.
    pub rebuild: bool,
    /// Whether an edit can change what the model's readers already use.
    pub category: Option<Category>,
    pub reasons: Vec<String>,
    /// The columns that lineage says can move. `*` stands for those whose names are not known.
    pub columns: Vec<String>,
    /// Whether lineage says that the set of rows can change.
    pub row_set: bool,
    /// A unified diff of its file; and of its query, where Python wrote or translated that, or a
    /// variable or a macro changed it.
    pub sql_diff: Option<String>,
    pub schema: Option<SchemaDiff>,
    /// Whether another tool holds its name. `schema` and `rows` are then against that relation.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_incumbent: bool,
    /// Against the table that is served. Null where the rows cannot have changed, or could not be compared.
    pub rows: Option<RowCounts>,
    pub diff: Option<RowDiff>,
    /// Set where some of `rows` is not the change's doing.
    pub drift: Option<Drift>,
    /// Set where no row moves until the next run. `rows` then compares the released and the
    /// proposed code over this interval.
    pub preview: Option<Interval>,
    /// The forward-only model upstream with which it can move, from the next run on.
    pub follows: Option<Name>,
    /// Columns that the plan edits and the diff ignores. They are taken to move.
    pub unmeasured: Vec<String>,
}

/// What a control build, the released code on today's sources, makes of a diff.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Drift {
    /// From the table that is served to the control.
    pub source: Movement,
    /// From the control to the candidate.
    pub change: Movement,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Movement {
    pub rows: RowCounts,
    /// Those in which matched rows differ.
    pub columns: Vec<String>,
}

impl Movement {
    pub fn of(rows: RowCounts, diff: &RowDiff) -> Self {
        let moved = diff.columns.iter().filter(|column| column.changed > 0);
        Self { rows, columns: moved.map(|column| column.name.clone()).collect() }
    }

    pub fn size(&self) -> u64 {
        self.rows.added + self.rows.removed + self.rows.changed
    }
}

/// "120 rows changed in `total`, 3 rows removed, of 10,000 before".
impl fmt::Display for Movement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, changed) =
            (self.rows, format!("changed in {}", words::some_names(&self.columns)));
        let parts = [(rows.changed, &*changed), (rows.added, "added"), (rows.removed, "removed")];
        let parts = parts.iter().filter(|(count, _)| *count > 0);
        let parts = parts.map(|(count, what)| format!("{} {what}", words::count(*count, "row")));
        write!(f, "{}, of {} before", words::list(parts, ", "), words::number(rows.before()))
    }
}

impl Change {
    /// Whether it is new, and no different from anything that its readers have today.
    pub fn is_only_new(&self) -> bool {
        self.change == ChangeKind::Added && !(self.has_incumbent && self.moved())
    }

    /// All that differs from the table that is served.
    pub fn measured(&self) -> Option<Movement> {
        Some(Movement::of(self.rows?, self.diff.as_ref()?))
    }

    /// The part of that which the plan causes.
    pub fn caused(&self) -> Option<Movement> {
        self.drift.as_ref().map(|drift| drift.change.clone()).or_else(|| self.measured())
    }

    /// Whether a reader of the model sees a difference because of the plan.
    pub fn moved(&self) -> bool {
        self.caused().is_some_and(|it| it.rows.moved())
            || self.schema.is_some()
            || !self.unmeasured.is_empty()
    }

    fn predicts(&self, column: &str) -> bool {
        self.row_set || self.columns.iter().any(|it| it == column || it == ANY_COLUMN)
    }

    /// Whether what `reads` takes from this model can differ, going by lineage or by the diff.
    pub fn reaches(&self, reads: &Reads) -> bool {
        self.is_predicted_for(reads)
            || self.breaks(reads)
            || self.measured().is_some_and(|it| self.shows(&it, reads))
    }

    /// Whether it does differ because of the plan. What was not measured is taken to.
    pub fn moves(&self, reads: &Reads) -> bool {
        self.breaks(reads)
            || self.may_move_unseen(reads)
            || self
                .caused()
                .map_or_else(|| self.is_predicted_for(reads), |it| self.shows(&it, reads))
    }

    /// Whether rows that stay have other values in what `reads` takes.
    pub fn moves_values(&self, reads: &Reads) -> bool {
        self.may_move_unseen(reads)
            || self.caused().is_some_and(|it| {
                let is_edited = it.rows.added.min(it.rows.removed) > 0
                    && !self.row_set
                    && self.is_predicted_for(reads);
                is_edited || it.columns.iter().any(|column| reads.has(&self.model, column))
            })
    }

    fn may_move_unseen(&self, reads: &Reads) -> bool {
        (self.follows.is_some() && self.is_predicted_for(reads))
            || self.unmeasured.iter().any(|column| reads.has(&self.model, column))
    }

    /// Whether what `reads` takes moves only from the next run on.
    pub fn moves_later(&self, reads: &Reads) -> bool {
        (self.preview.is_some() || self.follows.is_some()) && self.moves(reads)
    }

    /// The columns that `reads` takes, and that go or lose their type.
    pub fn broken_for<'a>(&'a self, reads: &'a Reads) -> impl Iterator<Item = &'a str> {
        self.schema
            .iter()
            .flat_map(SchemaDiff::broken)
            .filter(|column| reads.has(&self.model, column))
    }

    fn breaks(&self, reads: &Reads) -> bool {
        (self.change == ChangeKind::Removed && self.is_read_by(reads))
            || self.broken_for(reads).next().is_some()
    }

    fn is_read_by(&self, reads: &Reads) -> bool {
        reads.relations().any(|name| *name == self.model)
    }

    fn is_predicted_for(&self, reads: &Reads) -> bool {
        (self.row_set && self.is_read_by(reads))
            || self.columns.iter().any(|column| reads.has(&self.model, column))
    }

    /// Whether `movement` is in what `reads` takes.
    fn shows(&self, movement: &Movement, reads: &Reads) -> bool {
        let RowCounts { added, removed, .. } = movement.rows;
        // Rows that do not match may be the same rows with other values, and then only lineage can say where.
        let are_edited = added == removed && !self.row_set && self.edits_shared_column();
        movement.columns.iter().any(|column| reads.has(&self.model, column))
            || (added + removed > 0
                && if are_edited { self.is_predicted_for(reads) } else { self.is_read_by(reads) })
    }

    fn edits_shared_column(&self) -> bool {
        self.diff.iter().flat_map(|diff| &diff.columns).any(|column| self.predicts(&column.name))
    }

    /// What of `movement` lineage did not predict, in words.
    pub fn unexplained(&self, movement: &Movement) -> Vec<String> {
        let columns = movement.columns.iter().filter(|column| !self.predicts(column));
        let RowCounts { added, removed, .. } = movement.rows;
        let rows = added + removed > 0
            && !self.row_set
            && !(added == removed && self.edits_shared_column());
        columns
            .map(|column| format!("`{column}`"))
            .chain(rows.then(|| "the set of rows".into()))
            .collect()
    }
}
