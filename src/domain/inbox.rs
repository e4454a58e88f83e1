//! What is waiting for one person.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::access::{Action, Actor};
use super::plan::{Plan, PlanReport, Status};
use super::review::Standing;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct InboxItem {
    pub part: Part,
    /// The caller's products that it concerns.
    pub products: Vec<String>,
    /// What keeps the gate closed.
    pub missing: Vec<String>,
    pub plan: Plan,
}

/// What the caller has to do with a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = InboxPart)]
pub enum Part {
    Review,
    /// It went live by break-glass.
    ReviewAfterwards,
    Promote,
    /// It is theirs, and blocked or rejected.
    Mend,
    /// It is theirs, and stale.
    Rebase,
    /// It reaches something of theirs without moving it. Nothing is asked.
    Told,
}

impl InboxItem {
    /// For a plan of a protected environment.
    pub fn of(report: PlanReport, actor: &Actor, allow_self_approval: bool) -> Option<Self> {
        let PlanReport { plan, packet, approvals, reviews, missing, .. } = report;
        let (person, standing) = (&actor.person, Standing::of(actor, &plan.project));
        let is_theirs = plan.is_by(person);
        let may_review = allow_self_approval || !plan.is_insider(person);
        let owed;
        let asked: Vec<_> = match (plan.status, &plan.break_glass) {
            (Status::InReview, _) => {
                let decided = |subs: &[String]| {
                    reviews
                        .iter()
                        .any(|it| it.reviewer.is(person) && subs.contains(&it.reviewer.sub))
                };
                let open = approvals.iter().filter(|it| !it.satisfied && !decided(&it.approved_by));
                open.map(|it| (&it.product, &it.owners)).collect()
            }
            (Status::Released, Some(glass)) => {
                owed = glass.unreviewed(&reviews, allow_self_approval);
                owed.iter().map(|it| (&it.requirement.product, &it.requirement.owners)).collect()
            }
            _ => vec![],
        };
        let asked = asked.into_iter().filter(|(_, it)| may_review && standing.owns(person, it));
        let asked: Vec<_> = asked.map(|(product, _)| product.clone()).collect();
        let told = packet.told.iter().filter(|it| person.is_among(&it.owners));
        let told: Vec<_> = told.map(|product| product.name.clone()).collect();

        let (part, products) = match plan.status {
            _ if plan.options.is_shadow() => return None,
            Status::InReview if !asked.is_empty() => (Part::Review, asked),
            Status::Released if !asked.is_empty() => (Part::ReviewAfterwards, asked),
            Status::Approved if !plan.auto_promote && actor.may(&plan.project, Action::Release) => {
                (Part::Promote, vec![])
            }
            Status::Blocked | Status::Rejected if is_theirs => (Part::Mend, vec![]),
            Status::Stale if is_theirs => (Part::Rebase, vec![]),
            Status::InReview | Status::Approved if !told.is_empty() => (Part::Told, told),
            _ => return None,
        };
        Some(Self { part, products, missing, plan })
    }
}
