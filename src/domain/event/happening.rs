//! What each kind of event says, and whom it concerns.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{EventType, audience};
use crate::compiler::{ChangeKind, Digest, Name};
use crate::domain::access::Person;
use crate::domain::break_glass::BreakGlass;
use crate::domain::code::Code;
use crate::domain::governance::Product;
use crate::domain::id::{PlanId, RunId};
use crate::domain::packet::Packet;
use crate::domain::plan::{PlanReport, Status};
use crate::domain::reads::Reads;
use crate::domain::reason::Reason;
use crate::domain::release::{Release, ReleaseNumber};
use crate::domain::requirement::Requirement;
use crate::domain::run::Run;
use crate::domain::words;

const MAX_LISTED: usize = 30;
const MAX_CHARACTERS: usize = 500;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", content = "data")]
pub enum Happening {
    #[serde(rename = "plan.review_needed")]
    ReviewNeeded(PlanEvent),
    #[serde(rename = "plan.approved")]
    PlanApproved(PlanEvent),
    #[serde(rename = "plan.rejected")]
    PlanRejected(PlanEvent),
    #[serde(rename = "plan.blocked")]
    PlanBlocked(PlanEvent),
    #[serde(rename = "glass.broken")]
    GlassBroken(GlassEvent),
    #[serde(rename = "release.published")]
    Released(ReleaseEvent),
    #[serde(rename = "run.succeeded")]
    RunSucceeded(RunEvent),
    #[serde(rename = "run.failed")]
    RunFailed(RunEvent),
    #[serde(rename = "product.held")]
    Held(HoldEvent),
    #[serde(rename = "product.unheld")]
    Unheld(HoldEvent),
    #[serde(rename = "environment.drifted")]
    Drifted(DriftEvent),
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PlanEvent {
    pub plan_id: PlanId,
    pub digest: Option<Digest>,
    /// The submitter's own.
    pub summary: Option<String>,
    pub submitter: String,
    /// The approvals that it lacks.
    pub waiting_for: Vec<Affected>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GlassEvent {
    pub plan_id: PlanId,
    pub by: String,
    pub reason: String,
    /// Those whose owners must review it afterwards.
    pub affected: Vec<Affected>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReleaseEvent {
    pub number: ReleaseNumber,
    pub plan_id: PlanId,
    pub record_digest: Option<Digest>,
    pub rollback_of: Option<ReleaseNumber>,
    pub summary: Option<String>,
    pub commit: Option<String>,
    pub approvers: Vec<String>,
    /// The first of those that it changes, and how many there are.
    pub models: Vec<Name>,
    pub model_count: usize,
    pub affected: Vec<Affected>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RunEvent {
    pub run_id: RunId,
    /// The release whose code it ran.
    pub release: Option<ReleaseNumber>,
    /// The first of the models that it could not bring up to date. None, where it failed as a whole.
    pub failed: Vec<Name>,
    pub affected: Vec<Affected>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct HoldEvent {
    pub product: String,
    pub by: String,
    pub reason: Option<String>,
    pub affected: Vec<Affected>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DriftEvent {
    /// The first of the models whose views were changed outside Assent.
    pub models: Vec<Name>,
    pub affected: Vec<Affected>,
}

/// A product, a metric or a consumer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Affected {
    pub name: String,
    pub owners: BTreeSet<String>,
}

impl From<&Product> for Affected {
    fn from(product: &Product) -> Self {
        Self { name: product.name.clone(), owners: product.owners.clone() }
    }
}

impl From<&Requirement> for Affected {
    fn from(requirement: &Requirement) -> Self {
        Self { name: requirement.product.clone(), owners: requirement.owners.clone() }
    }
}

impl Happening {
    pub fn kind(&self) -> EventType {
        match self {
            Self::ReviewNeeded(_) => EventType::ReviewNeeded,
            Self::PlanApproved(_) => EventType::PlanApproved,
            Self::PlanRejected(_) => EventType::PlanRejected,
            Self::PlanBlocked(_) => EventType::PlanBlocked,
            Self::GlassBroken(_) => EventType::GlassBroken,
            Self::Released(_) => EventType::Released,
            Self::RunSucceeded(_) => EventType::RunSucceeded,
            Self::RunFailed(_) => EventType::RunFailed,
            Self::Held(_) => EventType::Held,
            Self::Unheld(_) => EventType::Unheld,
            Self::Drifted(_) => EventType::Drifted,
        }
    }
}

/// An event, before it has its place in the feed.
pub struct News {
    /// The plan, run or product that it is about.
    pub subject: String,
    pub happening: Happening,
    /// All of it, however short the event's own lists are cut.
    pub audience: BTreeSet<String>,
}

impl News {
    /// Where a plan stands at its gate, unless that is what `last` said of it.
    pub fn of_gate(report: &PlanReport, last: Option<&Happening>) -> Option<Self> {
        let PlanReport { plan, approvals, .. } = report;
        let lacking = approvals.iter().filter(|approval| !approval.satisfied);
        let lacking: BTreeSet<_> = lacking
            .map(|it| Affected { name: it.product.clone(), owners: it.owners.clone() })
            .collect();
        let event = PlanEvent {
            plan_id: plan.id,
            digest: plan.digest,
            summary: plan.intent.summary.as_deref().map(brief),
            submitter: brief(&plan.submitter.sub),
            waiting_for: first(&lacking),
        };
        let submitter = [&plan.submitter.sub].into_iter().chain(&plan.submitter.email);
        let makers = audience(submitter.chain(&plan.source.authors));
        let (happening, audience) = match plan.status {
            Status::InReview => (Happening::ReviewNeeded(event), owners(&lacking)),
            Status::Approved => (Happening::PlanApproved(event), makers),
            Status::Rejected => (Happening::PlanRejected(event), makers),
            Status::Blocked => (Happening::PlanBlocked(event), makers),
            _ => return None,
        };
        let is_repeat = match last {
            Some(Happening::ReviewNeeded(said)) if said.digest != plan.digest => false,
            last => last.is_some_and(|last| last.kind() == happening.kind()),
        };
        (!is_repeat).then(|| Self { subject: plan.id.to_string(), happening, audience })
    }

    pub fn of_glass(plan_id: PlanId, glass: &BreakGlass, packet: &Packet) -> Self {
        let asked: BTreeSet<_> = glass.requirements.iter().map(Affected::from).collect();
        let told = packet.told.iter().map(Affected::from);
        let event = GlassEvent {
            plan_id,
            by: brief(&glass.declared.by.sub),
            reason: brief(&glass.declared.reason.to_string()),
            affected: first(&asked),
        };
        Self::new(plan_id, Happening::GlassBroken(event), &told.chain(asked).collect())
    }

    /// It concerns the owners of what it changes, and whoever reads that, before or after.
    pub fn of_release(release: &Release, packet: &Packet, sides: [&Code; 2]) -> Self {
        let mut affected: BTreeSet<_> = packet.requirements.iter().map(Affected::from).collect();
        for code in sides {
            let changed = packet.changes.iter().filter_map(|change| code.model(&change.model));
            affected.extend(changed.map(|model| (&code.governance.product(model)).into()));
            affected.extend(readers(code, |reads| {
                packet.changes.iter().any(|change| match change.change {
                    ChangeKind::Metadata => false,
                    _ if change.row_set || change.columns.is_empty() => {
                        reads.relations().any(|read| *read == change.model)
                    }
                    _ => change.columns.iter().any(|column| reads.has(&change.model, column)),
                })
            }));
        }
        let approvers = release.approvers().into_iter().map(|it| brief(&it.person.sub));
        let event = ReleaseEvent {
            number: release.number,
            plan_id: release.plan_id,
            record_digest: release.record_digest,
            rollback_of: release.rollback_of,
            summary: release.summary.as_deref().map(brief),
            commit: release.source.commit.as_deref().map(brief),
            approvers: approvers.take(MAX_LISTED).collect(),
            models: first(release.changes.iter().map(|change| &change.model)),
            model_count: release.changes.len(),
            affected: first(&affected),
        };
        Self::new(release.plan_id, Happening::Released(event), &affected)
    }

    /// `failed` are the models that it left behind.
    pub fn of_run(
        run: &Run,
        release: Option<ReleaseNumber>,
        code: &Code,
        failed: &[&Name],
    ) -> Self {
        let affected = match (&run.error, failed) {
            (None, _) => owning(code, run.models.iter().map(|it| &it.model).collect()),
            (Some(_), []) => owning(code, code.project.models.keys().collect()),
            (Some(_), failed) => below(code, failed.iter().copied()),
        };
        let (failed, listed) = (first(failed.iter().copied()), first(&affected));
        let event = RunEvent { run_id: run.id, release, failed, affected: listed };
        let happening = match run.error {
            None => Happening::RunSucceeded(event),
            Some(_) => Happening::RunFailed(event),
        };
        Self::new(run.id, happening, &affected)
    }

    /// With no reason, the hold is lifted.
    pub fn of_hold(code: &Code, product: &str, by: &Person, reason: Option<&Reason>) -> Self {
        let affected = below(code, code.models_of(product).map(|model| &model.name));
        let event = HoldEvent {
            product: product.into(),
            by: brief(&by.sub),
            reason: reason.map(|reason| brief(&reason.to_string())),
            affected: first(&affected),
        };
        let happening =
            if reason.is_some() { Happening::Held(event) } else { Happening::Unheld(event) };
        Self::new(product, happening, &affected)
    }

    pub fn of_drift(environment: &str, code: &Code, models: BTreeSet<&Name>) -> Self {
        let listed = first(models.iter().copied());
        let affected = owning(code, models);
        let event = DriftEvent { models: listed, affected: first(&affected) };
        Self::new(environment, Happening::Drifted(event), &affected)
    }

    fn new(subject: impl ToString, happening: Happening, affected: &BTreeSet<Affected>) -> Self {
        Self { subject: subject.to_string(), happening, audience: owners(affected) }
    }
}

/// The products of these models, and the metrics and consumers that read them.
fn owning(code: &Code, models: BTreeSet<&Name>) -> BTreeSet<Affected> {
    let products = models.iter().filter_map(|name| code.model(name));
    let products = products.map(|model| Affected::from(&code.governance.product(model)));
    products.chain(readers(code, |reads| reads.relations().any(|it| models.contains(it)))).collect()
}

/// The same for everything downstream too.
fn below<'a>(code: &'a Code, models: impl Iterator<Item = &'a Name>) -> BTreeSet<Affected> {
    let mut all = BTreeSet::new();
    for model in models {
        if all.insert(model) {
            all.extend(code.project.graph.downstream(model));
        }
    }
    owning(code, all)
}

fn readers(code: &Code, is_touched: impl Fn(&Reads) -> bool) -> Vec<Affected> {
    let metrics = code.governance.metrics.values().map(|it| (&it.reads, &it.owners));
    let consumers = code.governance.consumers.values().map(|it| (&it.reads, &it.owners));
    let touched = metrics.chain(consumers).filter(|(reads, _)| is_touched(reads));
    touched.map(|(_, owners)| owners.into()).collect()
}

fn owners(affected: &BTreeSet<Affected>) -> BTreeSet<String> {
    audience(affected.iter().flat_map(|it| &it.owners))
}

fn first<'a, T: Clone + 'a>(items: impl IntoIterator<Item = &'a T>) -> Vec<T> {
    items.into_iter().take(MAX_LISTED).cloned().collect()
}

fn brief(text: &str) -> String {
    words::brief(text, MAX_CHARACTERS)
}
