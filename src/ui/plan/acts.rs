//! What the forms on a plan's page do.

use axum::extract::{Path, State};
use axum::response::{IntoResponse as _, Redirect};
use uuid::Uuid;

use super::{Draft, draw};
use crate::domain::id::PlanId;
use crate::domain::log::Act;
use crate::domain::plan::{NewPromotion, NewRebase, NewWithdrawal, Status};
use crate::domain::review::{Decision, NewReview};
use crate::domain::since::Seen;
use crate::service::{Caller, Error, Result, Service};
use crate::ui::parts::at;
use crate::ui::visitor::{Fields, Posted};
use crate::ui::{App, Failure, Page};

pub async fn act(
    State(service): App,
    Path((project, id)): Path<(String, Uuid)>,
    Posted(visitor, fields): Posted,
) -> Page {
    let (caller, id) = (&visitor.caller, PlanId(id));
    let (action, done) = Box::pin(perform(&service, caller, &project, id, &fields)).await;
    let error = match service.witnessed(caller, Act::within(&project, action).on(id), done).await {
        Ok(next) => {
            return Ok(Redirect::to(&at(&project, &["plans", &next.to_string()])).into_response());
        }
        Err(error) => error,
    };
    let is_unaccepted = matches!(&error, Error::Invalid { pointer, .. } if pointer == "/accept");
    let Failure(status, message) = error.into();
    let mut briefing = service.briefing(caller, &project, id, None).await?;
    let mut draft = Draft {
        refusal: Some(if is_unaccepted {
            "to approve, tick each finding that needs a close look".into()
        } else {
            message
        }),
        note: fields.get("note"),
        accept: fields.all("accept").cloned().collect(),
    };

    let plan = &briefing.report.plan;
    let has_changed = plan.status == Status::Superseded
        || plan.digest.map(|it| it.to_string()) != fields.get("digest");
    if let Some(at) = fields.get("opened_at").and_then(|it| it.parse().ok()).filter(|_| has_changed)
    {
        let current = briefing.successor.as_ref().map_or(id, |newer| newer.id);
        briefing = service.briefing(caller, &project, current, Some(Seen { plan: id, at })).await?;
        let why = "the evidence changed while your page was open, so your review was not recorded. \
                   This is the plan as it is now";
        // What was ticked was ticked for other evidence.
        (draft.refusal, draft.accept) = (Some(why.into()), vec![]);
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
