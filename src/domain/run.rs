//! A run: builds what has come due in one environment. It changes no code.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::access::Person;
use super::id::RunId;
use super::interval::Interval;
use super::packet::AuditResult;
use super::{DateTime, words};
use crate::compiler::Name;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Run {
    pub id: RunId,
    pub project: String,
    pub environment: String,
    pub status: RunStatus,
    pub error: Option<String>,
    /// The selectors that it is limited to. Empty is every model.
    pub selectors: Vec<String>,
    /// The models that were due, as each is done.
    pub models: Vec<ModelRun>,
    /// The audits of sources, and the standalone ones.
    pub audits: Vec<AuditResult>,
    pub execution_time: DateTime,
    /// Null for the scheduler.
    pub starter: Option<Person>,
    pub cancelled_by: Option<Person>,
    pub created_at: DateTime,
    pub finished_at: Option<DateTime>,
}

impl Run {
    pub fn redact(&mut self) {
        let of_models = self.models.iter_mut().flat_map(|model| &mut model.audits);
        of_models.chain(&mut self.audits).for_each(AuditResult::redact);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Running,
    Succeeded,
    /// Also where it was cancelled.
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ModelRun {
    pub model: Name,
    pub status: ModelRunStatus,
    /// What was published, even if a later batch failed.
    pub intervals: Vec<Interval>,
    /// What is due, but not yet to be had from a parent or a source.
    pub waiting: Vec<Interval>,
    /// How many rows were written.
    pub rows: u64,
    pub milliseconds: u64,
    /// Those of its last batch.
    pub audits: Vec<AuditResult>,
    pub error: Option<String>,
}

impl ModelRun {
    pub fn new(model: &Name, status: ModelRunStatus) -> Self {
        let (intervals, waiting, audits) = Default::default();
        Self {
            model: model.clone(),
            status,
            intervals,
            waiting,
            rows: 0,
            milliseconds: 0,
            audits,
            error: None,
        }
    }
}

/// Each failed model with its cause, or `None` if none failed.
pub fn failures(runs: &[ModelRun]) -> Option<String> {
    let failed =
        runs.iter().filter_map(|run| Some(format!("`{}`: {}", run.model, run.error.as_ref()?)));
    Some(words::list(failed, "; ")).filter(|text| !text.is_empty())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ModelRunStatus {
    Built,
    /// Nothing could be built yet.
    Waiting,
    Failed,
    /// Something upstream of it failed.
    Held,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewRun {
    /// Stands in for the clock. Now, unless given.
    #[serde(default, deserialize_with = "super::era::optional")]
    pub execution_time: Option<DateTime>,
    /// Only these models, as selectors. `+shop.orders` takes its parents too.
    pub select: Vec<String>,
}
