//! Work that waits in the queue.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::id::{EjectionId, EnvironmentId, InquiryId, JobId, PlanId, ProjectId, RunId};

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

impl Task {
    /// Its name, and the id of what it works on.
    pub fn parts(self) -> (&'static str, Uuid) {
        match self {
            Self::Build(plan) => ("build", plan.0),
            Self::Promote(plan) => ("promote", plan.0),
            Self::Run(run) => ("run", run.0),
            Self::Delete(environment) => ("delete", environment.0),
            Self::Eject(ejection) => ("eject", ejection.0),
            Self::Diff(diff) => ("diff", diff.0),
            Self::Audit(audit) => ("audit", audit.0),
        }
    }
}

/// How one attempt ended.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Succeeded,
    Failed,
    Retried,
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
    pub project: ProjectId,
    pub task: Task,
    /// Earlier attempts that ended in an error. A restart is not one.
    pub failures: u32,
}
