//! Which release, code and approvers stood behind a model or a column at some time.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::approvers::Approver;
use crate::compiler::schedule::Moment;
use crate::compiler::{ANY_COLUMN, ChangeKind, Digest, Name};
use crate::domain::id::PlanId;
use crate::domain::lineup::Lineup;
use crate::domain::packet::Method;
use crate::domain::plan::Source;
use crate::domain::release::{Release, ReleaseNumber};
use crate::domain::{DateTime, words};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Provenance {
    pub model: Name,
    pub column: Option<String>,
    pub environment: String,
    pub at: DateTime,
    /// The release that the environment served then.
    pub served: Backing,
    /// The last release by then that changed its definition or restated its rows. It can be of the
    /// environment that this one was created from.
    pub changed: Backing,
    pub cause: Cause,
}

/// A release, as it bears on one model.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Backing {
    pub release: ReleaseNumber,
    pub environment: String,
    pub released_at: DateTime,
    pub record_digest: Option<Digest>,
    pub plan_id: PlanId,
    pub summary: Option<String>,
    pub bundle: Digest,
    /// The file of the bundle that defines the model.
    pub file: Option<String>,
    pub source: Source,
    pub approvers: Vec<Approver>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ProvenanceCause)]
pub enum Cause {
    /// The model was added.
    Added,
    /// How the column is computed changed, here or upstream.
    Definition,
    /// What decides which rows exist changed, here or upstream.
    RowSet,
    Restated,
}

impl Backing {
    pub fn of(release: Release, file: Option<String>) -> Self {
        Self {
            approvers: release.approvers(),
            release: release.number,
            environment: release.environment,
            released_at: release.released_at,
            record_digest: release.record_digest,
            plan_id: release.plan_id,
            summary: release.summary,
            bundle: release.bundle,
            file,
            source: release.source,
        }
    }
}

impl Cause {
    /// How `release` changed the column, or with none any of the model, if it did.
    pub fn of(release: &Release, model: &Name, column: Option<&str>) -> Option<Self> {
        let change = release.changes.iter().find(|change| change.model == *model)?;
        let is_redefined = match column {
            Some(column) => change.columns.iter().any(|it| it == column || it == ANY_COLUMN),
            None => !change.columns.is_empty() || change.schema.is_some(),
        };
        let is_patched = || {
            release.backfills.iter().any(|it| it.model == *model && it.method == Method::Patched)
        };
        match change.change {
            ChangeKind::Added => Some(Self::Added),
            ChangeKind::Restated => Some(Self::Restated),
            _ if change.row_set => Some(Self::RowSet),
            _ if is_redefined => Some(Self::Definition),
            _ => is_patched().then_some(Self::Restated),
        }
    }
}

/// A date stands for its end, or for now while it lasts.
pub fn instant(moment: Moment, now: DateTime) -> Result<DateTime, String> {
    let start = moment.as_start(now);
    if start > now {
        return Err(format!("{} is in the future", words::minute(start)));
    }
    let last = moment.as_end(now).checked_sub_signed(chrono::TimeDelta::microseconds(1));
    Ok(last.unwrap_or(start).clamp(start, now))
}

/// Fails where `lineup` does not serve the model or the column.
pub fn check_served(lineup: &Lineup, model: &Name, column: Option<&str>) -> Result<(), String> {
    lineup.code.model(model).ok_or_else(|| lineup.code.no_such_model(model))?;
    let known = match lineup.snapshots.get(model) {
        Some(snapshot) => Some(snapshot.columns.iter().map(|it| it.name.as_str()).collect()),
        None => lineup.code.project.graph.columns(model),
    };
    match column.zip(known) {
        Some((column, known)) if !known.contains(&column) => {
            Err(format!("`{model}` has no column `{column}`{}", words::did_you_mean(column, known)))
        }
        _ => Ok(()),
    }
}
