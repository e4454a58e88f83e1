//! The packet: a plan's evidence. Reviews are bound to its digest.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::diff::{Row, RowCounts, RowDiff};
use super::finding::{Finding, Grade};
use super::forward::SchemaDecision;
use super::interval::Interval;
use super::plan::Plan;
use super::release::ReleaseNumber;
use super::requirement::Requirement;
use super::schema::SchemaDiff;
use super::unit_test::TestResult;
use crate::compiler::{Category, ChangeKind, Digest, Name};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Packet {
    /// Parents before their children.
    pub changes: Vec<Change>,
    /// Models downstream of a change that it cannot move.
    pub downstream: Vec<Unmoved>,
    /// Edits to the files that are not those of the models in `changes`.
    pub files: Vec<FileDiff>,
    pub backfills: Vec<Backfill>,
    /// What it does to the columns of forward-only models, and to history that cannot be recomputed.
    pub decisions: Vec<SchemaDecision>,
    /// Tables of other environments that must build the restated intervals again.
    pub cleared: Vec<Cleared>,
    pub audits: Vec<AuditResult>,
    pub tests: Vec<TestResult>,
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// Who must approve.
    pub requirements: Vec<Requirement>,
    pub rollback: Rollback,
}

impl Packet {
    /// Covers the evidence, and the exact code and options that it is evidence of.
    pub fn digest(&self, plan: &Plan) -> Digest {
        let Plan { project, environment, base_release, bundle, options, intent, .. } = plan;
        let proposal = (project, environment, base_release, bundle, options, intent);
        Digest::of(serde_json::json!([proposal, plan.execution_time, self]).to_string())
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

/// What a plan does to one model.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Change {
    pub model: Name,
    /// The model's kind, such as `FULL`.
    pub kind: String,
    pub product: String,
    pub change: ChangeKind,
    /// Whether it needs a new table.
    pub rebuild: bool,
    /// Whether an edit can change what the model's readers already use.
    pub category: Option<Category>,
    pub reasons: Vec<String>,
    /// A unified diff of its file; or of its query, where a variable or a macro changed that.
    pub sql_diff: Option<String>,
    pub schema: Option<SchemaDiff>,
    /// Null where the rows cannot have changed, or could not be compared.
    pub rows: Option<RowCounts>,
    pub diff: Option<RowDiff>,
    /// Set where no row moves until the next run. `rows` then compares the released and the
    /// proposed code over this interval.
    pub preview: Option<Interval>,
}

impl Change {
    /// Whether a reader of the model sees a difference.
    pub fn moved(&self) -> bool {
        self.rows.is_some_and(|rows| rows.moved()) || self.schema.is_some()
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
    /// Copied from the table that development built.
    Adopted,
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
