//! Work that waits in the queue.

use serde::{Deserialize, Serialize};

use super::id::{EjectionId, EnvironmentId, InquiryId, JobId, PlanId, RunId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Build(PlanId),
    Promote(PlanId),
    Run(RunId),
    Delete(EnvironmentId),
    Eject(EjectionId),
    Diff(InquiryId),
    Audit(InquiryId),
}

/// Names one attempt at a job. Every write carries it, to the state database and the warehouse
/// alike, and both refuse it once a later attempt has begun.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct Fence {
    pub job: JobId,
    pub attempt: i32,
}

/// A job that a worker holds a lease on.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Job {
    #[serde(flatten)]
    pub fence: Fence,
    pub task: Task,
    /// Earlier attempts that ended in an error. A restart is not one.
    pub failures: u32,
}
