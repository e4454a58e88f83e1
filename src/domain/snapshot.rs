//! Snapshots: one version of a model, and the object in the warehouse that holds it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::id::{EnvironmentId, PlanId, SnapshotId};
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
    /// As the warehouse reports them. Empty until it is built.
    pub columns: Vec<Column>,
    /// The snapshots that its query read when it was built.
    pub inputs: BTreeSet<SnapshotId>,
    /// The plan that built it.
    pub plan_id: PlanId,
    /// The one environment whose runs may write it.
    pub environment_id: EnvironmentId,
}

/// The snapshot of each model. An embedded model has none.
pub type Snapshots = BTreeMap<Name, Snapshot>;
