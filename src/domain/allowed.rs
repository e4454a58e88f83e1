//! What one person may do, and why not.

use super::access::{Action, Actor};
use super::governance::Product;
use super::plan::{PlanReport, Status};
use super::requirement::Requirement;
use super::review::{Decision, Review, Standing, standing};

/// `None` where the action has no meaning for the plan as it stands, and an error where it is refused.
pub type Leave = Option<Result<(), String>>;

/// With a plan. It only foretells: each use case decides for itself.
pub struct Allowed {
    pub decide: Leave,
    pub comment: Leave,
    pub promote: Leave,
    pub rebase: Leave,
    pub withdraw: Leave,
    /// The requirements that their approval would count for.
    pub theirs: Vec<Requirement>,
    /// Their approval or rejection, if one stands for all that is asked of them.
    pub decision: Option<Review>,
}

impl Allowed {
    pub fn of(
        report: &PlanReport,
        actor: &Actor,
        protected: bool,
        allow_self_approval: bool,
    ) -> Self {
        let PlanReport { plan, packet, reviews, missing, .. } = report;
        let (person, status) = (&actor.person, plan.status);
        let needs = |action| may(actor, &plan.project, action);
        let glass = plan.break_glass.as_ref().filter(|_| status == Status::Released);
        let asked = glass.map_or(&packet.requirements, |glass| &glass.requirements);
        let roles = Standing::of(actor, &plan.project);
        let theirs: Vec<_> =
            asked.iter().filter(|it| roles.owns(person, &it.owners)).cloned().collect();
        let current: Vec<_> =
            reviews.iter().filter(|it| it.afterwards == glass.is_some()).cloned().collect();
        let given = |requirement| {
            let mut decisions = standing(requirement, &current, allow_self_approval).into_iter();
            decisions.find(|it| it.reviewer.is(person) && it.decision != Decision::Withdraw)
        };
        let is_asked = theirs.iter().any(|it| it.waived_by.is_none() && given(it).is_none());
        let decision = theirs.iter().find_map(given).filter(|_| !is_asked);

        let reviewing = match plan.is_insider(person) && !allow_self_approval {
            true => {
                Err("You submitted or wrote this change, so someone else must review it.".into())
            }
            false => needs(Action::Review),
        };
        let is_at_gate = Status::AT_THE_GATE.contains(&status);
        let deciding = reviewing.clone().and_then(|()| match (status, theirs.is_empty()) {
            (Status::Blocked, _) => {
                Err("No approval can pass a blocked plan. Its author must submit a new one.".into())
            }
            (_, true) => Err(
                "It asks nothing of the products that you own, so your approval would not count."
                    .into(),
            ),
            _ => Ok(()),
        });
        let promoting = needs(Action::in_environment(protected)).and_then(|()| {
            missing.first().map_or(Ok(()), |lack| Err(format!("The gate is closed: {lack}.")))
        });
        let as_maker = if plan.is_by(person) { Action::Develop } else { Action::Release };
        let rebasing = if plan.rollback_of.is_some() { Action::Release } else { Action::Develop };
        Self {
            decide: (!asked.is_empty() && (is_at_gate || glass.is_some())).then_some(deciding),
            comment: plan.digest.map(|_| reviewing),
            promote: is_at_gate.then_some(promoting),
            rebase: (status == Status::Stale).then(|| needs(rebasing)),
            withdraw: (Status::OPEN.contains(&status) || status == Status::Stale)
                .then(|| needs(as_maker)),
            decision: decision.cloned(),
            theirs,
        }
    }
}

/// Whether they may put a hold on the product, or lift one.
pub fn may_hold(actor: &Actor, project: &str, product: &Product) -> bool {
    actor.may(project, Action::Release)
        || Standing::of(actor, project).owns(&actor.person, &product.owners)
}

pub fn may(actor: &Actor, project: &str, action: Action) -> Result<(), String> {
    let role = action.roles().first().map(ToString::to_string).unwrap_or_default();
    match actor.may(project, action) {
        true => Ok(()),
        false => {
            Err(format!("This needs the role `{role}` in {project}, which an admin can give you."))
        }
    }
}
