//! A plan's page: what changes, whether that was meant, and what an approval would do. The detail follows.

mod acts;
mod evals;
mod findings;
mod metrics;
mod part;
mod rows;
mod sections;

use std::time::Duration;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse as _, Response};
use maud::{Markup, html};
use serde::Deserialize;
use uuid::Uuid;

pub use self::acts::act;
use super::inbox::title;
use super::layout::Tab;
use super::parts::{self, at, prose, sentence, time, verbatim, working};
use super::visitor::Visitor;
use super::{App, Page, document};
use crate::compiler::Name;
use crate::domain::document::Document;
use crate::domain::plan::{Plan, PlanReport, Status};
use crate::domain::since::{Seen, Since};
use crate::service::{Briefing, Error};

#[derive(Deserialize)]
pub struct Extent {
    /// Every finding and every change, however many.
    #[serde(default)]
    all: bool,
}

/// A form that was refused, so that what was typed in it is not lost.
#[derive(Default)]
struct Draft {
    refusal: Option<String>,
    note: Option<String>,
    accept: Vec<String>,
    /// The plan that it was for, if that has given way to this one.
    seen: Option<Seen>,
}

pub async fn page(
    State(service): App,
    visitor: Visitor,
    Path((project, id)): Path<(String, Uuid)>,
    Query(extent): Query<Extent>,
) -> Page {
    let briefing = service.briefing(&visitor.caller, &project, id.into(), None).await?;
    Ok(draw(&visitor, &briefing, &Draft::default(), extent.all))
}

/// One model's change, for a plan that has too many to show at once.
pub async fn change(
    State(service): App,
    visitor: Visitor,
    Path((project, id, model)): Path<(String, Uuid, Name)>,
) -> Page {
    let PlanReport { plan, packet, .. } =
        service.plan(&visitor.caller, &project, id.into(), Duration::ZERO).await?;
    let change = packet.changes.iter().find(|change| change.model == model);
    let change =
        change.ok_or_else(|| Error::NotFound(format!("the plan does not change `{model}`")))?;
    let main = html! {
        p { a href=(address(&plan, &[])) { "← " (title(&plan)) } }
        h1 { (verbatim(&model)) }
        h2.unseen { "Its change" }
        (rows::card(change))
    };
    Ok(visitor.page(&model.to_string(), Some((&project, Tab::Plans)), main))
}

pub async fn progress(
    State(service): App,
    visitor: Visitor,
    Path((project, id)): Path<(String, Uuid)>,
) -> Page {
    let plan =
        service.plan(&visitor.caller, &project, id.into(), Duration::from_secs(1)).await?.plan;
    let (done, total) = plan.progress.as_ref().map_or((0, 0), |it| (it.done, it.total));
    let answer = serde_json::json!({"working": plan.status.is_working(), "step": step(&plan), "done": done, "total": total});
    Ok(Json(answer).into_response())
}

fn step(plan: &Plan) -> String {
    parts::capital(&match &plan.progress {
        Some(progress) if progress.total > 0 => progress.to_string(),
        Some(progress) => format!("{progress}…"),
        None => format!("{}…", plan.status),
    })
}

fn address(plan: &Plan, rest: &[&str]) -> String {
    at(&plan.project, &[&["plans", &plan.id.to_string()], rest].concat())
}

fn draw(visitor: &Visitor, briefing: &Briefing, draft: &Draft, all: bool) -> Response {
    let PlanReport { plan, packet, summary, .. } = &briefing.report;
    let main = html! {
        .heading { h1 { (title(plan)) } (parts::status(plan.status)) }
        p.meta {
            span { "Plan " code { (plan.short_id()) } " for " (plan.environment) }
            span { "by " (parts::person(&plan.submitter)) ", " (time(plan.created_at)) }
            @if let Some(source) = parts::source(&plan.source) { span { (source) } }
        }
        @if let Some(refusal) = &draft.refusal { p.notice.bad role="alert" { (sentence(refusal)) } }
        (notices(briefing))
        @if plan.status.is_working() {
            (working(&address(plan, &["progress"]), &step(plan)))
            @if let Some(seen) = draft.seen {
                form #then method="post" action=(at(&plan.project, &["plans", &seen.plan.to_string()])) {
                    (visitor.seal())
                    input type="hidden" name="action" value=(acts::RECALL);
                    input type="hidden" name="opened_at" value=(seen.at.to_rfc3339());
                    input type="hidden" name="note" value=[&draft.note];
                    noscript { button { "See what is new, once it is built" } }
                }
            }
        }
        @if let Some(since) = &briefing.since { (news(since)) }
        .plan {
            @if plan.digest.is_some() {
                section.card.summary aria-labelledby="summary" {
                    h2 #summary { "What it does" }
                    ul { @for line in summary.iter().filter(|line| **line != packet.rollback.how) { li { (prose(line)) } } }
                    (intent(plan))
                }
            }
            aside aria-label="Your part, and the approvals" { (part::draw(visitor, briefing, draft)) }
            @if plan.digest.is_some() { .evidence { (sections::draw(visitor, briefing, all)) } }
        }
    };
    visitor.page(&title(plan), Some((&plan.project, Tab::Plans)), main)
}

fn intent(plan: &Plan) -> Markup {
    let mut declared = Document::default();
    declared.intent(&crate::domain::plan::Intent { summary: None, ..plan.intent.clone() });
    let whole =
        plan.intent.summary.as_deref().map(verbatim).filter(|it| !title(plan).ends_with(it.trim()));
    html! { @if whole.is_some() || !declared.0.is_empty() {
        h3 { "What its author expects" }
        @if let Some(whole) = whole { p.words { (whole) } }
        (document::draw(&declared, 3))
    } }
}

fn notices(Briefing { report, successor, frozen, fate, .. }: &Briefing) -> Markup {
    let plan = &report.plan;
    html! {
        @if let Some(newer) = successor {
            p.notice.notable { "A newer plan has taken this one's place. " a href=(address(newer, &[])) { "Open the newer plan" } }
        }
        @if let Some(fate) = fate { (super::releases::undone(fate)) }
        @if let Some(frozen) = frozen.as_ref().filter(|_| Status::OPEN.contains(&plan.status)) { p.notice.odd { (sentence(frozen)) } }
        @if let Some(glass) = &plan.break_glass {
            .notice.bad {
                p { strong { "Glass was broken " } (verbatim(&glass.declared)) }
                ul { @for passed in &glass.passed { li { "Passed over: " (prose(passed)) } } }
            }
        }
        @if let Some(error) = &plan.error { @match plan.status {
            Status::Failed => .notice.bad {
                p.strong { "It could not be built. Nothing in " (plan.environment) " has changed." }
                p.words { (prose(error)) }
                p { "Its author can mend this, and submit it again." }
            },
            Status::Withdrawn => p.notice { (verbatim(error)) },
            _ => p.notice.bad { strong { "The last promotion did not go through. " } (sentence(error)) },
        } }
    }
}

fn news(Since { seen, news, edits }: &Since) -> Markup {
    const LISTED: usize = 12;
    html! { section.card.since aria-labelledby="since" {
        h2 #since { "New since you saw it, " (time(seen.at)) }
        @if news.is_empty() { p { "Its findings and its row counts are the same." } }
        ul {
            @for line in news.iter().take(LISTED) { li { (prose(line)) } }
            @if news.len() > LISTED { li { "And " (news.len() - LISTED) " more." } }
        }
        @for edit in edits.iter().take(LISTED) { (document::diff(&edit.diff)) }
        @if edits.len() > LISTED { p { "And " (edits.len() - LISTED) " more files." } }
    } }
}
