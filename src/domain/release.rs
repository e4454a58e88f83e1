//! A release: a plan that went live. Its record holds no value from the data, so a catalog may
//! read it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::DateTime;
use super::access::Person;
use super::diff::RowCounts;
use super::forward::SchemaDecision;
use super::gate::Approval;
use super::id::PlanId;
use super::packet::Backfill;
use super::plan::{PlanReport, Source};
use super::review::Review;
use crate::compiler::{ChangeKind, Digest, Name};

/// Counted from 1 in each project, across its environments.
pub type ReleaseNumber = i32;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Release {
    pub number: ReleaseNumber,
    pub plan_id: PlanId,
    pub environment: String,
    /// The release that its plan was compared with.
    pub base_release: Option<ReleaseNumber>,
    pub rollback_of: Option<ReleaseNumber>,
    /// The digest of the packet that was approved.
    pub digest: Option<Digest>,
    /// The digest of its files.
    pub bundle: Digest,
    pub summary: Option<String>,
    pub source: Source,
    pub changes: Vec<ReleasedChange>,
    pub backfills: Vec<Backfill>,
    pub decisions: Vec<SchemaDecision>,
    pub approvals: Vec<Approval>,
    pub reviews: Vec<Review>,
    /// Whether the project let submitters and authors approve their own plans at the time.
    pub self_approval_allowed: bool,
    pub submitter: Person,
    pub promoter: Option<Person>,
    pub execution_time: DateTime,
    pub released_at: DateTime,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReleasedChange {
    pub model: Name,
    pub change: ChangeKind,
    pub rebuild: bool,
    pub rows: Option<RowCounts>,
}

impl Release {
    pub fn of(
        report: PlanReport,
        number: ReleaseNumber,
        self_approval_allowed: bool,
        now: DateTime,
    ) -> Self {
        let PlanReport { plan, packet, approvals, reviews, .. } = report;
        let changes = packet.changes.into_iter().map(|change| ReleasedChange {
            model: change.model,
            change: change.change,
            rebuild: change.rebuild,
            rows: change.rows,
        });
        Self {
            number,
            plan_id: plan.id,
            environment: plan.environment,
            base_release: plan.base_release,
            rollback_of: plan.rollback_of,
            digest: plan.digest,
            bundle: plan.bundle,
            summary: plan.intent.summary,
            source: plan.source,
            changes: changes.collect(),
            backfills: packet.backfills,
            decisions: packet.decisions,
            approvals,
            reviews,
            self_approval_allowed,
            submitter: plan.submitter,
            promoter: plan.promoter,
            execution_time: plan.execution_time,
            released_at: now,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewRollback {
    pub reason: Option<String>,
    /// Stands in for the clock. That of the environment's last run or release, unless given, so
    /// that the rows come back as they were.
    pub execution_time: Option<DateTime>,
}
