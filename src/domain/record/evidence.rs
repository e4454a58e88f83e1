//! The part of a packet that a catalog may read.
//!
//! Each field is copied by name, and is a name, a grade or a count. Whatever else the packet holds,
//! now or later, is in the record only through the packet's digest. Messages are left out with the
//! values, because they quote them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::compiler::Name;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::packet::{AuditOutcome, AuditResult, Packet};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RecordedEvidence {
    pub findings: Vec<RecordedFinding>,
    pub requirements: Vec<RecordedRequirement>,
    /// Edited files, besides those of the models that change.
    pub files: Vec<String>,
    /// Models downstream of a change that it cannot move.
    pub unmoved: Vec<Name>,
    pub audits: Vec<RecordedAudit>,
    pub tests: Vec<RecordedCheck>,
    /// By product.
    pub contracts: Vec<RecordedCheck>,
    /// By product.
    pub freshness: Vec<RecordedCheck>,
    /// Each as `consumer/name`.
    pub evals: Vec<RecordedCheck>,
    /// Results of an outside harness.
    pub attached: Vec<RecordedCheck>,
    pub metrics: Vec<RecordedReach>,
    pub consumers: Vec<RecordedReach>,
    pub policies: Vec<RecordedPolicy>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RecordedFinding {
    pub id: String,
    pub check: Check,
    pub grade: Grade,
    pub model: Option<Name>,
    /// Where the same cause shows further down.
    pub effects: Vec<Name>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RecordedRequirement {
    pub product: String,
    pub models: BTreeSet<Name>,
    /// The suspicious findings that an approval had to accept.
    pub must_accept: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RecordedAudit {
    /// Without its arguments, which can list values.
    pub name: String,
    pub model: Option<Name>,
    pub blocking: bool,
    /// Null where it could not run.
    pub failing_rows: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RecordedCheck {
    pub name: String,
    pub model: Option<Name>,
    /// Null where it could not run.
    pub passed: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RecordedReach {
    pub name: String,
    /// Null where it could not be measured.
    pub moved: Option<bool>,
}

/// How many of a model's rows the members of a role see.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RecordedPolicy {
    pub model: Name,
    pub role: String,
    pub rows_before: Option<u64>,
    pub rows_after: Option<u64>,
}

impl RecordedEvidence {
    pub fn of(packet: &Packet) -> Self {
        let check = |name: &str, model: Option<&Name>, passed| RecordedCheck {
            name: name.into(),
            model: model.cloned(),
            passed,
        };
        Self {
            findings: each(&packet.findings, RecordedFinding::of),
            requirements: each(&packet.requirements, |it| RecordedRequirement {
                product: it.product.clone(),
                models: it.models.clone(),
                must_accept: it.must_accept.clone(),
            }),
            files: each(&packet.files, |it| it.path.clone()),
            unmoved: each(&packet.downstream, |it| it.model.clone()),
            audits: each(&packet.audits, RecordedAudit::of),
            tests: each(&packet.tests, |it| {
                check(&it.name, Some(&it.model), Some(it.failure.is_none()))
            }),
            contracts: each(&packet.contracts, |it| {
                check(&it.product, None, Some(it.broken.is_empty()))
            }),
            freshness: each(&packet.freshness, |it| {
                check(&it.product, Some(&it.model), Some(it.kept))
            }),
            evals: each(&packet.evals, |it| {
                check(&format!("{}/{}", it.consumer, it.name), None, it.passed)
            }),
            attached: each(&packet.attached, |it| {
                check(&it.result.name, None, Some(it.result.passed))
            }),
            metrics: each(&packet.metrics, |it| RecordedReach {
                name: it.name.clone(),
                moved: it.total.is_some().then(|| it.moves()),
            }),
            consumers: each(&packet.consumers, |it| RecordedReach {
                name: it.name.clone(),
                moved: Some(!it.moved.is_empty()),
            }),
            policies: each(&packet.policies, |it| RecordedPolicy {
                model: it.model.clone(),
                role: it.role.clone(),
                rows_before: it.before.map(|visible| visible.rows),
                rows_after: it.after.map(|visible| visible.rows),
            }),
        }
    }
}

impl RecordedFinding {
    fn of(finding: &Finding) -> Self {
        Self {
            id: finding.id.clone(),
            check: finding.check,
            grade: finding.grade,
            model: finding.model.clone(),
            effects: each(&finding.effects, |effect| effect.model.clone()),
        }
    }
}

impl RecordedAudit {
    pub fn of(result: &AuditResult) -> Self {
        Self {
            name: result.audit.split('(').next().unwrap_or_default().trim().into(),
            model: result.model.clone(),
            blocking: result.blocking,
            failing_rows: match &result.outcome {
                AuditOutcome::Passed => Some(0),
                AuditOutcome::Failed(failing) => Some(failing.rows),
                AuditOutcome::Error { .. } => None,
            },
        }
    }
}

fn each<T, U>(items: &[T], copy: impl FnMut(&T) -> U) -> Vec<U> {
    items.iter().map(copy).collect()
}
