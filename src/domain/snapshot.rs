//! Snapshots: one version of a model, and the object in the warehouse that holds it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::DateTime;
use super::id::{EnvironmentId, PlanId, SnapshotId};
use super::interval::{Interval, Intervals};
use crate::compiler::{Column, Digest, Name};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Snapshot {
    pub id: SnapshotId,
    pub model: Name,
    /// The model's kind, such as `FULL`.
    pub kind: String,
    /// Names the code that it was built from, not the rows.
    pub fingerprint: Option<Digest>,
    /// The table that holds its rows, or the view that holds its query.
    pub relation: Name,
    /// As the warehouse reports them, once it is built.
    pub columns: Vec<Column>,
    /// Columns that were kept when the query stopped giving them. New rows have NULL there.
    pub vestigial: Vec<String>,
    /// The snapshots that its query read when it was built.
    pub inputs: BTreeSet<SnapshotId>,
    /// The sum of the generations of the tables behind those. Any patch to one of them raises it.
    pub basis: i64,
    /// The table that its first rows were copied from.
    pub origin: Option<Origin>,
    /// Set on a preview, which lacks the intervals before this and so is never adopted.
    pub preview_start: Option<DateTime>,
    /// The plan that built it.
    pub plan_id: PlanId,
    /// The one environment whose runs may write it.
    pub environment_id: EnvironmentId,
    /// The janitor has found it unused, and drops it.
    #[serde(default)]
    pub expired: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Origin {
    pub snapshot: SnapshotId,
    pub relation: Name,
    /// True where the same code built it, in development or before a rebase; false where it is this model's history.
    pub adopted: bool,
    /// Time that is left out of the copy, to be computed again.
    pub redo: Option<Interval>,
}

/// The snapshot of each model. An embedded model has none.
pub type Snapshots = BTreeMap<Name, Snapshot>;

/// What the warehouse records about a published table or view. It commits with the rows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contents {
    /// The time that its rows cover. For a table that is refreshed whole, as far as its inputs reached.
    pub intervals: Intervals,
    /// The `execution_time` at which rows were last computed.
    pub computed_at: Option<DateTime>,
    /// The `execution_time` of its last automatic restatement, or of its making.
    pub restated_at: Option<DateTime>,
    /// Raised whenever intervals that were built are replaced.
    pub generation: i64,
    /// Raised by every write. A writer names the count that it saw, so none is ever repeated.
    pub writes: i64,
    /// For a copy: its origin's `writes` when it was taken, or the checksum of an incumbent's rows.
    pub copied_at: Option<i64>,
}

/// By relation.
pub type Tables = BTreeMap<Name, Contents>;
