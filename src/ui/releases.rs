//! Releases: their notes, their records, and the packet that an auditor prints.

use std::time::Duration;

use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse as _, Redirect};
use maud::{Markup, html};

use super::inbox::Paging;
use super::layout::Tab;
use super::parts::{self, action, at, empty, older, person, pill, sentence, time, verbatim};
use super::visitor::{Posted, Visitor};
use super::{App, Page, document};
use crate::domain::access::Action;
use crate::domain::document::{Detail, Document, Tone};
use crate::domain::environment::PRODUCTION;
use crate::domain::log::Act;
use crate::domain::release::{NewRollback, Release, ReleaseNumber};
use crate::domain::words;
use crate::service::Fate;

fn title(release: &Release) -> String {
    let said =
        release.summary.as_deref().and_then(|it| it.lines().next()).map(|it| words::brief(it, 120));
    verbatim(format!(
        "Release {}{}{}",
        release.number,
        release.rollback_of.map(|it| format!(", undoing {it}")).unwrap_or_default(),
        said.map(|it| format!(": {it}")).unwrap_or_default()
    ))
}

#[derive(serde::Deserialize)]
pub struct Filter {
    environment: Option<String>,
}

pub async fn list(
    State(service): App,
    visitor: Visitor,
    Path(project): Path<String>,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Page {
    let environment = filter.environment.as_deref().unwrap_or(PRODUCTION);
    let releases =
        service.releases(&visitor.caller, &project, Some(environment), paging.window()).await?;
    let main = html! {
        h1 { "Releases of " (verbatim(environment)) }
        @if releases.items.is_empty() {
            (empty("Nothing has been released here.", html! { "A plan becomes a release when it is approved and promoted." }))
        } @else { ul.rows { @for release in &releases.items { li {
            div {
                a.title href=(at(&project, &["releases", &release.number.to_string()])) { (title(release)) }
                p.meta {
                    span { (time(release.released_at)) }
                    span { (words::count(release.changes.len() as u64, "model")) }
                    @let approvers = words::list(release.approvers().iter().map(|it| it.person.short_name()), ", ");
                    @if !approvers.is_empty() { span { "approved by " (verbatim(words::brief(&approvers, 100))) } }
                }
            }
            @if release.break_glass.is_some() { (pill(Tone::Bad, "broke glass")) }
        } } } }
        (older(releases.next.as_ref(), &[("environment", environment)]))
    };
    Ok(visitor.page("Releases", Some((&project, Tab::Releases)), main))
}

pub async fn page(
    State(service): App,
    visitor: Visitor,
    Path((project, number)): Path<(String, ReleaseNumber)>,
) -> Page {
    let (release, signature) = service.checked_release(&visitor.caller, &project, number).await?;
    let (notes, actor) = (
        service.release_notes(&visitor.caller, &project, number, None).await?,
        &visitor.caller.actor,
    );
    let fate = service.fate(&visitor.caller, &project, number).await?;
    let main = html! {
        .heading { h1 { (title(&release)) } }
        (undone(&fate))
        .split {
            .card.document { (document::draw(&notes, 2)) }
            aside.card aria-labelledby="record" {
                h2 #record { "The record" }
                (record(&release, signature, 19))
                @if actor.may(&project, Action::Read) {
                    p { a href=(at(&project, &["plans", &release.plan_id.to_string()])) { "Open its plan" } }
                    p { a href=(at(&project, &["releases", &number.to_string(), "packet"])) { "The packet for an auditor" } }
                }
                @if release.base_release.is_some() { (roll_back_form(&visitor, &project, number, &fate.roll_back)) }
            }
        }
    };
    Ok(visitor.page(&title(&release), Some((&project, Tab::Releases)), main))
}

/// Paper travels, so it has no restricted value, whoever prints it.
pub async fn packet(
    State(service): App,
    visitor: Visitor,
    Path((project, number)): Path<(String, ReleaseNumber)>,
) -> Page {
    let (release, signature) = service.checked_release(&visitor.caller, &project, number).await?;
    let report =
        service.plan(&visitor.caller, &project, release.plan_id, Duration::ZERO).await?.redacted();
    let fate = service.fate(&visitor.caller, &project, number).await?;
    let main = html! { .document.paper {
        .heading { h1 { (project) ", " (title(&release)) } button hidden data-print { "Print" } }
        (undone(&fate))
        h2 { "The record" }
        (record(&release, signature, usize::MAX))
        p { "To check it without this service: " code { "assent export >record.jsonl; assent verify record.jsonl --key KEY" } }
        (document::draw(&Document::of_plan(&report, Detail::Everything), 2))
    } };
    Ok(visitor.page(&title(&release), Some((&project, Tab::Releases)), main))
}

pub fn undone(fate: &Fate) -> Markup {
    html! { @if fate.is_undone { p.notice.odd { "It has since been rolled back, and is no longer live." } } }
}

/// Digests are cut to `width`.
fn record(release: &Release, signature: Result<(), &str>, width: usize) -> Markup {
    let digests = [
        ("Record", release.record_digest.map(|it| it.to_string())),
        ("Follows", release.previous.map(|it| it.to_string())),
        ("Packet", release.digest.map(|it| it.to_string())),
        ("Files", Some(release.bundle.to_string())),
        ("Key", Some(release.key_id.to_string())),
    ];
    html! {
        @match signature {
            Ok(()) => p { (pill(Tone::Good, "signature valid")) },
            Err(why) => p.notice.bad { strong { "The record does not verify. " } (sentence(why)) },
        }
        dl.facts {
            dt { "Released" } dd { (words::minute(release.released_at)) }
            dt { "Submitted by" } dd { (person(&release.submitter)) }
            @if let Some(promoter) = &release.promoter { dt { "Promoted by" } dd { (person(promoter)) } }
            @if let Some(source) = parts::source(&release.source) { dt { "From" } dd { (source) } }
            @if release.self_approval_allowed { dt { "Self-approval" } dd { "was allowed" } }
            @for (name, digest) in digests { @if let Some(digest) = digest {
                dt { (name) } dd { code title=(digest) { (words::brief(&digest, width)) } }
            } }
        }
    }
}

pub fn roll_back_form(
    visitor: &Visitor,
    project: &str,
    number: ReleaseNumber,
    leave: &Result<(), String>,
) -> Markup {
    action(
        leave,
        "Roll back",
        html! { details {
            summary { "Roll back" }
            form method="post" action=(at(project, &["releases", &number.to_string()])) {
                (visitor.seal())
                label for="reason" { "Why should it be undone?" }
                textarea #reason name="reason" rows="2" required {}
                .buttons { button.danger { "Plan the rollback" } }
                p.quiet { "This makes a plan that shows what would come back. Nothing changes until that is promoted." }
            }
        } },
    )
}

pub async fn roll_back(
    State(service): App,
    Path((project, number)): Path<(String, ReleaseNumber)>,
    Posted(visitor, fields): Posted,
) -> Page {
    let new = NewRollback { reason: fields.get("reason"), execution_time: None };
    let planned = service.roll_back(&visitor.caller, &project, number, new).await;
    let report = service
        .witnessed(&visitor.caller, Act::within(&project, "roll_back_release").on(number), planned)
        .await?;
    Ok(Redirect::to(&at(&project, &["plans", &report.plan.id.to_string()])).into_response())
}
