//! A run: builds what has come due in one environment. It changes no code.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::access::Person;
use super::id::RunId;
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
    /// The models that were due.
    pub models: Vec<ModelRun>,
    pub execution_time: DateTime,
    pub starter: Person,
    pub created_at: DateTime,
    pub finished_at: Option<DateTime>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Running,
    Succeeded,
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ModelRun {
    pub model: Name,
    pub status: ModelRunStatus,
    /// How many rows were published.
    pub rows: u64,
    pub audits: Vec<AuditResult>,
    pub error: Option<String>,
}

impl ModelRun {
    pub fn held(model: &Name) -> Self {
        Self {
            model: model.clone(),
            status: ModelRunStatus::Held,
            rows: 0,
            audits: vec![],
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
    Failed,
    /// A model upstream of it failed.
    Held,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewRun {
    /// Stands in for the clock. Now, unless given.
    pub execution_time: Option<DateTime>,
}
