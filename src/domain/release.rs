//! A release: a plan that went live. Its record holds no value from the data, so a catalog may
//! read it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::DateTime;
use super::access::Person;
use super::break_glass::BreakGlass;
use super::change::Change;
use super::code::Code;
use super::diff::RowCounts;
use super::environment::Environment;
use super::forward::SchemaDecision;
use super::gate::Approval;
use super::governance::Governance;
use super::id::{PlanId, ProjectId};
use super::packet::{Backfill, Packet};
use super::plan::{PlanReport, Source};
use super::project::Project;
use super::reason::Declaration;
use super::record::evidence::RecordedEvidence;
use super::record::key::PublicKey;
use super::record::succession::Head;
use super::review::Review;
use super::schema::SchemaDiff;
use crate::compiler::{Category, ChangeKind, Digest, Name};

/// Counted from 1 in each project, across its environments.
pub type ReleaseNumber = i32;

// Signed records are never rewritten, so a field that is added, here or below, needs a default.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Release {
    pub project: ProjectIdentity,
    pub number: ReleaseNumber,
    /// The digest of the signed statement, which says all the rest and so lacks only this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record_digest: Option<Digest>,
    /// The `record_digest` of the project's release before it.
    pub previous: Option<Digest>,
    /// The key that signed it.
    pub key_id: PublicKey,
    pub plan_id: PlanId,
    pub environment: String,
    /// Whether the environment was protected at the time.
    pub protected: bool,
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
    pub evidence: RecordedEvidence,
    /// Each declared product's version under the rules that it released. Null if those could not
    /// be read.
    pub products: Option<BTreeMap<String, Option<String>>>,
    pub approvals: Vec<Approval>,
    pub reviews: Vec<Review>,
    /// Set where it went past a closed gate.
    pub break_glass: Option<BrokenGlass>,
    /// Whether the project let submitters and authors approve their own plans at the time.
    pub self_approval_allowed: bool,
    pub submitter: Person,
    pub promoter: Option<Person>,
    pub execution_time: DateTime,
    pub released_at: DateTime,
}

/// The code of a release.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReleaseFiles {
    /// Path to text.
    pub files: BTreeMap<String, String>,
    /// Seeds with restricted values, which only a steward is given.
    pub withheld: Vec<String>,
}

/// The id tells a project from one of the same name on another service.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ProjectIdentity {
    pub id: ProjectId,
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BrokenGlass {
    #[serde(flatten)]
    pub declared: Declaration,
    /// What kept the gate closed.
    pub passed: Vec<String>,
}

impl BrokenGlass {
    /// A finding's message can quote the data, so its id stands in.
    fn of(glass: BreakGlass, packet: &Packet) -> Self {
        let passed = glass.passed.into_iter().map(|line| {
            let blocker = packet.blockers().find(|it| line == it.blocks(&it.message));
            blocker.map_or(line, |it| it.blocks(&format!("the finding {}", it.id)))
        });
        Self { declared: glass.declared, passed: passed.collect() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReleasedChange {
    pub model: Name,
    pub kind: String,
    pub product: String,
    pub change: ChangeKind,
    pub rebuild: bool,
    pub category: Option<Category>,
    /// The columns that lineage says can move. `*` stands for those whose names are not known.
    pub columns: Vec<String>,
    /// Whether lineage says that the set of rows can change.
    pub row_set: bool,
    pub schema: Option<SchemaDiff>,
    pub rows: Option<RowCounts>,
    /// For each column in which matched rows differ, how many do.
    pub moved: BTreeMap<String, u64>,
}

impl ReleasedChange {
    fn of(change: Change) -> Self {
        let moved = change.diff.into_iter().flat_map(|diff| diff.columns);
        Self {
            model: change.model,
            kind: change.kind,
            product: change.product,
            change: change.change,
            rebuild: change.rebuild,
            category: change.category,
            columns: change.columns,
            row_set: change.row_set,
            schema: change.schema,
            rows: change.rows,
            moved: moved.filter(|it| it.changed > 0).map(|it| (it.name, it.changed)).collect(),
        }
    }
}

/// Where and when a plan goes live.
pub struct Occasion<'a> {
    pub project: &'a Project,
    pub environment: &'a Environment,
    /// Those that the plan brings.
    pub rules: Option<&'a Governance>,
    pub head: Option<Head>,
    pub key: PublicKey,
    pub now: DateTime,
}

impl Release {
    pub fn of(report: PlanReport, occasion: Occasion) -> Self {
        let PlanReport { plan, packet, approvals, reviews, .. } = report;
        let Occasion { project, environment, rules, head, key, now } = occasion;
        let evidence = RecordedEvidence::of(&packet);
        let break_glass = plan.break_glass.map(|glass| BrokenGlass::of(glass, &packet));
        let products = rules.map(|rules| {
            let declared = rules.products.iter();
            declared.map(|it| (it.product.name.clone(), it.promises.version.map(|v| v.to_string())))
        });
        Self {
            project: ProjectIdentity { id: project.id, name: project.name.clone() },
            number: head.map_or(1, |head| head.number + 1),
            record_digest: None,
            previous: head.map(|head| head.digest),
            key_id: key,
            plan_id: plan.id,
            environment: plan.environment,
            protected: environment.protected,
            base_release: plan.base_release,
            rollback_of: plan.rollback_of,
            digest: plan.digest,
            bundle: plan.bundle,
            summary: plan.intent.summary,
            source: plan.source,
            changes: packet.changes.into_iter().map(ReleasedChange::of).collect(),
            backfills: packet.backfills,
            decisions: packet.decisions,
            evidence,
            products: products.map(Iterator::collect),
            approvals,
            reviews,
            break_glass,
            self_approval_allowed: project.allow_self_approval,
            submitter: plan.submitter,
            promoter: plan.promoter,
            execution_time: plan.execution_time,
            released_at: now,
        }
    }

    /// The products that it changes, in their models or in their versions.
    pub fn touched(&self, before: &Code, after: &Code) -> BTreeSet<String> {
        let changed = self.changes.iter().flat_map(|change| {
            [before, after]
                .map(|code| Some(code.governance.product(code.model(&change.model)?).name))
        });
        let raised = after.governance.products.iter().filter(|new| {
            let old = before.governance.named(&new.product.name);
            old.map(|old| old.promises.version) != Some(new.promises.version)
        });
        changed.flatten().chain(raised.map(|it| it.product.name.clone())).collect()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewRollback {
    pub reason: Option<String>,
    /// Stands in for the clock. That of the environment's last run or release, unless given, so
    /// that the rows come back as they were.
    #[serde(default, deserialize_with = "super::era::optional")]
    pub execution_time: Option<DateTime>,
}
