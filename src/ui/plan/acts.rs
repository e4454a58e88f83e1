//! What the forms on a plan's page do.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse as _, Redirect};
use uuid::Uuid;

use super::{Draft, draw};
use crate::domain::id::PlanId;
use crate::domain::log::Act;
use crate::domain::plan::{NewPromotion, NewRebase, NewWithdrawal, Plan, Status};
use crate::domain::review::{Decision, NewReview};
use crate::domain::since::Seen;
use crate::service::{Caller, Error, Result, Service};
use crate::ui::parts::at;
use crate::ui::visitor::{Fields, Posted};
use crate::ui::{App, Failure, Page};

/// Does nothing. It brings a refused review back, once the plan that took the place of its own is built.
pub const RECALL: &str = "recall";

pub async fn act(
    State(service): App,
    Path((project, id)): Path<(String, Uuid)>,
    Posted(visitor, fields): Posted,
) -> Page {
    let (caller, id) = (&visitor.caller, PlanId(id));
    let (mut status, mut draft) = (StatusCode::OK, Draft::default());
    (draft.note, draft.accept) = (fields.get("note"), fields.all("accept").cloned().collect());
    if fields.get("action").as_deref() != Some(RECALL) {
        let (action, done) = Box::pin(perform(&service, caller, &project, id, &fields)).await;
        let act = Act::within(&project, action).on(id);
        let Failure(code, message) = match service.witnessed(caller, act, done).await {
            Ok(next) => {
                let next = at(&project, &["plans", &next.to_string()]);
                return Ok(Redirect::to(&next).into_response());
            }
            Err(Error::Invalid { pointer, .. }) if pointer == "/accept" => Failure(
                StatusCode::UNPROCESSABLE_ENTITY,
                "to approve, tick each finding that needs a close look".into(),
            ),
            Err(error) => error.into(),
        };
        (status, draft.refusal) = (code, Some(message));
    }

    let mut briefing = service.briefing(caller, &project, id, None).await?;
    let (plan, digest) = (&briefing.report.plan, fields.get("digest"));
    let is_as_seen =
        |plan: &Plan| digest.is_some() && plan.digest.map(|it| it.to_string()) == digest;
    let is_overtaken = plan.status == Status::Superseded || !is_as_seen(plan);
    if let Some(at) =
        fields.get("opened_at").and_then(|it| it.parse().ok()).filter(|_| is_overtaken)
    {
        let current = briefing.successor.as_ref().unwrap_or(plan);
        let why = if is_as_seen(current) {
            "a newer plan with the same evidence took this one's place while your page was open, \
             so your review was not recorded. Give it again here"
        } else {
            // What was ticked was ticked for other evidence.
            (draft.seen, draft.accept) = (Some(Seen { plan: id, at }), vec![]);
            "the evidence changed while your page was open, so your review was not recorded. \
             This is the plan as it is now"
        };
        draft.refusal = Some(why.into());
        briefing = service.briefing(caller, &project, current.id, draft.seen).await?;
    }
    Ok((status, draw(&visitor, &briefing, &draft, false)).into_response())
}

/// Gives its name in the log, and the plan to go on to.
async fn perform(
    service: &Service,
    caller: &Caller,
    project: &str,
    id: PlanId,
    fields: &Fields,
) -> (&'static str, Result<PlanId>) {
    let decision = match fields.get("action").as_deref().unwrap_or_default() {
        "approve" => Decision::Approve,
        "reject" => Decision::Reject,
        "comment" => Decision::Comment,
        "retract" => Decision::Withdraw,
        "promote" => {
            return (
                "promote_plan",
                service.promote(caller, project, id, NewPromotion::default()).await.map(|_| id),
            );
        }
        "rebase" => {
            let rebased = service.rebase(caller, project, id, NewRebase::default()).await;
            return ("rebase_plan", rebased.map(|report| report.plan.id));
        }
        "withdraw" => {
            return (
                "withdraw_plan",
                service.withdraw(caller, project, id, NewWithdrawal::default()).await.map(|_| id),
            );
        }
        _ => return ("review_plan", Err(Error::invalid("", "the form names no action"))),
    };
    let note = fields.get("note");
    if note.is_none() && matches!(decision, Decision::Reject | Decision::Comment) {
        return (
            "review_plan",
            Err(Error::invalid("/note", "write a note first, so that its author knows why")),
        );
    }
    let accept = fields.all("accept").filter(|_| decision == Decision::Approve).cloned().collect();
    let new = NewReview { decision, digest: fields.get("digest"), note, accept };
    ("review_plan", service.review(caller, project, id, new).await.map(|_| id))
}
