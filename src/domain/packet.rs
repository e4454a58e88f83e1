//! The packet: a plan's evidence. Reviews are bound to its digest.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::abilities::Caveat;
use super::change::Change;
use super::diff::{Row, WITHHELD};
use super::eval::{AttachedEval, Awaited, EvalResult};
use super::finding::{Finding, Grade};
use super::forward::SchemaDecision;
use super::governance::Product;
use super::interval::Interval;
use super::measure::{ConsumerImpact, ContractResult, Freshness, MetricResult, PolicyResult};
use super::plan::Plan;
use super::release::ReleaseNumber;
use super::requirement::Requirement;
use super::takeover::TakeoverReport;
use super::unit_test::TestResult;
use super::words;
use crate::compiler::{Digest, Name};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Packet {
    /// Parents before their children.
    pub changes: Vec<Change>,
    /// Models downstream of a change that it cannot move.
    pub downstream: Vec<Unmoved>,
    /// Edits to the files that are not those of the models in `changes`.
    pub files: Vec<FileDiff>,
    pub backfills: Vec<Backfill>,
    /// Set for a plan that shadows or adopts another tool's relations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub takeover: Option<TakeoverReport>,
    /// What it does to the columns of forward-only models, and to history that cannot be recomputed.
    pub decisions: Vec<SchemaDecision>,
    /// Tables of other environments that must build the restated intervals again.
    pub cleared: Vec<Cleared>,
    pub audits: Vec<AuditResult>,
    pub tests: Vec<TestResult>,
    pub contracts: Vec<ContractResult>,
    /// Those that the change can reach, or that it defines.
    pub metrics: Vec<MetricResult>,
    pub freshness: Vec<Freshness>,
    pub policies: Vec<PolicyResult>,
    /// Those that the change can reach.
    pub consumers: Vec<ConsumerImpact>,
    pub evals: Vec<EvalResult>,
    /// Results that an outside harness has added.
    pub attached: Vec<AttachedEval>,
    /// Results that a product requires, and that can still be attached.
    pub awaited: Vec<Awaited>,
    /// What a release would mean for the project's other environments.
    pub environments: Vec<OtherEnvironment>,
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// Who must approve.
    pub requirements: Vec<Requirement>,
    /// Those whom it reaches, and who are not asked.
    pub told: Vec<Product>,
    pub rollback: Rollback,
    /// The promises that are weaker for this release, on this warehouse.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub caveats: Vec<Caveat>,
}

impl Packet {
    /// Covers the evidence, and the exact code and options that it is evidence of. Restricted
    /// values stay out of it, or it would confirm a guess at one.
    pub(super) fn digest(&self, plan: &Plan) -> Digest {
        let Plan { project, environment, base_release, bundle, options, intent, .. } = plan;
        let proposal = (project, environment, base_release, bundle, options, intent);
        // JSON with sorted keys. A tree of values is ten times its text, so the longest list
        // becomes text one item at a time.
        let mut packet = self.clone().redacted();
        let changes = std::mem::take(&mut packet.changes).into_iter().map(|it| json!(it));
        let changes = format!("[{}]", words::list(changes, ","));
        let fields = json!(packet);
        let fields = fields.as_object().into_iter().flatten().map(|(key, value)| match &**key {
            "changes" => format!("\"{key}\":{changes}"),
            _ => format!("\"{key}\":{value}"),
        });
        let (time, fields) = (json!(plan.execution_time), words::list(fields, ","));
        Digest::of(format!("[{},{time},{{{fields}}}]", json!(proposal)))
    }

    /// As anyone but a steward sees it.
    pub fn redacted(mut self) -> Self {
        self.changes
            .iter_mut()
            .filter_map(|change| change.diff.as_mut())
            .for_each(|diff| diff.redact());
        self.files
            .iter_mut()
            .filter(|file| file.restricted)
            .for_each(|file| file.diff = WITHHELD.into());
        self.audits.iter_mut().for_each(AuditResult::redact);
        self.metrics.iter_mut().for_each(MetricResult::redact);
        self.evals.iter_mut().for_each(EvalResult::redact);
        self
    }

    pub fn blockers(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.grade == Grade::Blocked)
    }

    /// Adds findings. Of two with one id, the graver stays.
    pub fn add(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.findings.extend(findings);
        self.findings.sort_by(|a, b| {
            (b.grade, &a.model, a.check, &a.message).cmp(&(a.grade, &b.model, b.check, &b.message))
        });
        let mut seen = BTreeSet::new();
        self.findings.retain(|finding| seen.insert(finding.id.clone()));
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Unmoved {
    pub model: Name,
    pub product: String,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FileDiff {
    pub path: String,
    pub diff: String,
    /// Set for a seed that has a restricted column.
    pub restricted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct OtherEnvironment {
    pub name: String,
    pub effect: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AuditResult {
    /// The model or source. Null for a standalone audit.
    pub model: Option<Name>,
    /// With its arguments.
    pub audit: String,
    pub blocking: bool,
    #[serde(flatten)]
    pub outcome: AuditOutcome,
}

impl AuditResult {
    pub fn redact(&mut self) {
        let AuditOutcome::Failed(FailingRows { columns, restricted, samples, .. }) =
            &mut self.outcome
        else {
            return;
        };
        let values = samples.iter_mut().flat_map(|row| row.iter_mut().zip(&*columns));
        for (value, _) in values.filter(|(_, column)| restricted.contains(*column)) {
            *value = Some(WITHHELD.into());
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum AuditOutcome {
    Passed,
    Failed(FailingRows),
    /// It could not run.
    Error {
        error: String,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct FailingRows {
    pub rows: u64,
    pub columns: Vec<String>,
    /// Those of them whose values only a steward sees.
    pub restricted: BTreeSet<String>,
    pub samples: Vec<Row>,
}

/// How the release could be undone.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Rollback {
    /// The release whose code and tables a rollback brings back.
    pub restores: Option<ReleaseNumber>,
    pub how: String,
    /// What it would not bring back.
    pub limits: Vec<String>,
}

/// How a plan comes by one table's rows.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Backfill {
    pub model: Name,
    pub method: Method,
    /// What the plan computes. Null for a kind that is computed whole.
    pub intervals: Option<Vec<Interval>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = BackfillMethod)]
pub enum Method {
    Built,
    /// Copied from the table that development built, or the plan before its rebase.
    Adopted,
    /// Copied from the relation that another tool has under its name.
    TakenOver,
    /// The same code replaces some of its rows.
    Patched,
    /// It keeps its rows, but for `intervals`.
    ForwardOnly,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Cleared {
    pub environment: String,
    pub model: Name,
}
