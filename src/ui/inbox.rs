//! The inbox, and a project's list of plans.

use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse as _, Redirect};
use maud::{Markup, html};
use serde::Deserialize;

use super::layout::Tab;
use super::parts::{self, at, empty, older, pill, prose, query, time, verbatim};
use super::visitor::Visitor;
use super::{App, Page};
use crate::domain::access::Action;
use crate::domain::document::Tone;
use crate::domain::environment::PRODUCTION;
use crate::domain::inbox::{InboxItem, Part};
use crate::domain::page::Window;
use crate::domain::plan::{Plan, Status};
use crate::domain::words;
use crate::service::PlanFilter;

#[derive(Deserialize)]
pub struct Paging {
    cursor: Option<i64>,
    status: Option<Status>,
}

impl Paging {
    pub fn window(&self) -> Window {
        Window { before: self.cursor.unwrap_or(i64::MAX), limit: 30 }
    }
}

pub async fn inbox(State(service): App, visitor: Visitor, Query(paging): Query<Paging>) -> Page {
    let caller = &visitor.caller;
    let waiting = service.inbox(caller, paging.window()).await?;
    let (own, released) = service.recent(caller).await?;
    let projects = service.projects(caller, Window::first(500)).await?.items;
    let main = html! {
        h1 { "Inbox" }
        @for note in &visitor.notes { p.notice.notable { (parts::sentence(note)) } }
        .split {
            div {
                h2 { "Waiting for you" }
                @if waiting.items.is_empty() {
                    (empty("Nothing is waiting for you.", html! { "A plan appears here when it changes something that you own." }))
                } @else {
                    ul.rows { @for item in &waiting.items { (waiting_row(item)) } }
                }
                (older(waiting.next.as_ref(), &[]))
                @if !own.is_empty() {
                    h2 { "Your plans" }
                    ul.rows { @for plan in &own { (plan_row(plan)) } }
                }
                @if !released.is_empty() {
                    h2 { "Released lately" }
                    ul.rows { @for plan in &released { @if let Some(number) = plan.release {
                        (row(&at(&plan.project, &["releases", &number.to_string()]), plan, pill(Tone::Good, format!("release {number}")), None))
                    } } }
                }
            }
            nav aria-labelledby="projects" {
                h2 #projects { "Projects" }
                @if projects.is_empty() {
                    (empty("You have no project.", html! { "An admin can give you a role in one." }))
                } @else {
                    ul.rows { @for project in &projects { li { a.title href=(at(&project.name, &[])) { (project.name) } } } }
                }
            }
        }
    };
    Ok(visitor.page("Inbox", None, main))
}

pub async fn plans(
    State(service): App,
    visitor: Visitor,
    Path(project): Path<String>,
    Query(paging): Query<Paging>,
) -> Page {
    if !visitor.caller.actor.may(&project, Action::Read) {
        return Ok(Redirect::to(&at(&project, &["products"])).into_response());
    }
    let filter = PlanFilter { status: paging.status, ..PlanFilter::default() };
    let plans = service.plans(&visitor.caller, &project, filter, paging.window()).await?;
    let chosen = paging.status.map(|status| status.to_string());
    let main = html! {
        h1 { "Plans" }
        nav.filters aria-label="Status" {
            a href="?" aria-current=[chosen.is_none().then_some("true")] { "All" }
            @for status in [Status::InReview, Status::Approved, Status::Blocked, Status::Stale, Status::Released] {
                a href=(query(&[("status", &status.to_string())])) aria-current=[(paging.status == Some(status)).then_some("true")] {
                    (parts::capital(&words::phrase(&status)))
                }
            }
        }
        @if plans.items.is_empty() {
            (empty("There is no such plan.", html! { "Run " code { "assent plan" } " in the project's folder, or open a pull request." }))
        } @else {
            ul.rows { @for plan in &plans.items { (plan_row(plan)) } }
        }
        (older(plans.next.as_ref(), &Vec::from_iter(chosen.iter().map(|it| ("status", it.as_str())))))
    };
    Ok(visitor.page("Plans", Some((&project, Tab::Plans)), main))
}

/// The first line of what its submitter said.
pub fn title(plan: &Plan) -> String {
    let said = plan
        .intent
        .summary
        .as_deref()
        .and_then(|it| it.lines().find(|line| !line.trim().is_empty()));
    let said = said.map(|line| verbatim(words::brief(line, 140)));
    match (plan.rollback_of, said) {
        (Some(number), Some(why)) => format!("Undo release {number}: {why}"),
        (Some(number), None) => format!("Undo release {number}"),
        (None, said) => said.unwrap_or_else(|| format!("Plan {}", plan.short_id())),
    }
}

fn waiting_row(InboxItem { part, products, missing, plan }: &InboxItem) -> Markup {
    let products = words::some_names(products);
    let (tone, word, why) = match part {
        Part::Review => {
            (Tone::Notable, "review", format!("It needs your approval for {products}."))
        }
        Part::ReviewAfterwards => {
            (Tone::Bad, "review afterwards", format!("It went live past the gate of {products}."))
        }
        Part::Promote => match missing.first() {
            None => (Tone::Good, "promote", "It has its approvals.".into()),
            Some(lack) => (Tone::Faint, "held up", format!("It has its approvals, but {lack}")),
        },
        Part::Mend => {
            (Tone::Bad, "mend", words::brief(missing.first().map_or("", String::as_str), 200))
        }
        Part::Rebase => (Tone::Notable, "rebase", "There has been a newer release.".into()),
        Part::Told => (
            Tone::Faint,
            "for information",
            format!("It reaches {products}, and moves nothing there."),
        ),
    };
    row(&at(&plan.project, &["plans", &plan.id.to_string()]), plan, pill(tone, word), Some(&why))
}

fn plan_row(plan: &Plan) -> Markup {
    row(
        &at(&plan.project, &["plans", &plan.id.to_string()]),
        plan,
        parts::status(plan.status),
        None,
    )
}

fn row(href: &str, plan: &Plan, state: Markup, why: Option<&str>) -> Markup {
    html! { li {
        div {
            a.title href=(href) { (title(plan)) }
            @if let Some(why) = why { p { (prose(why)) } }
            p.meta {
                span { (plan.project) @if plan.environment != PRODUCTION { " / " (plan.environment) } }
                span { "by " (parts::person(&plan.submitter)) ", " (time(plan.created_at)) }
            }
        }
        (state)
    } }
}
