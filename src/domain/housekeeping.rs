//! What the janitor clears away.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::compiler::Name;

/// Both count real time, whatever a plan's `execution_time`.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    /// How long an unprotected environment lives after its last plan, unless it is pinned.
    pub environment: Duration,
    /// How long a release can be undone, and so how long what it replaced is kept.
    pub rollback: Duration,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewSweep {
    /// Only says what would go.
    pub dry_run: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Sweep {
    pub dry_run: bool,
    /// Expired, and now being deleted. Their tables go in a later sweep.
    pub environments: Vec<String>,
    /// Tables and views that nothing needs.
    pub dropped: Vec<Name>,
    pub bytes: u64,
    /// What could not go this time, and why.
    pub kept: Vec<String>,
}
