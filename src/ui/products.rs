//! Products: whether each is safe to use, what it holds and promises, who reads it, and its history.

use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse as _, Redirect};
use maud::{Markup, html};

use super::inbox::Paging;
use super::layout::Tab;
use super::parts::{at, empty, older, pill, query, sentence, table, time, verbatim, wide};
use super::visitor::{Posted, Visitor};
use super::{App, Page};
use crate::domain::allowed::may_hold;
use crate::domain::document::Tone;
use crate::domain::governance::anyone_of;
use crate::domain::listing::ListedView;
use crate::domain::log::Act;
use crate::domain::status::{NewHold, ProductStatus};
use crate::domain::words;
use crate::service::{Error, Released};

/// How many of a product's views are shown with their columns.
const OPEN_VIEWS: usize = 5;

fn safety(status: &ProductStatus) -> Markup {
    if status.safe_to_use {
        pill(Tone::Good, "safe to use")
    } else {
        pill(Tone::Bad, "not safe to use")
    }
}

pub async fn list(State(service): App, visitor: Visitor, Path(project): Path<String>) -> Page {
    let of = Released { project: &project, environment: None };
    let products = service.products_with_status(&visitor.caller, of).await?;
    let main = html! {
        h1 { "Products" }
        @if products.is_empty() {
            (empty("Nothing is in production yet.", html! { "Products appear here with the project's first release." }))
        } @else { ul.rows { @for (status, listed) in &products { li {
            div {
                a.title href=(at(&project, &["products", &listed.product.name])) { (verbatim(&listed.product.name)) }
                @if let Some(reason) = status.reasons.first() { p { (sentence(reason)) } }
                p.meta {
                    @if let Some(version) = &listed.version { span { "version " (version) } }
                    span { "owned by " (verbatim(anyone_of(&listed.product.owners))) }
                    span { (words::count(listed.models.len() as u64, "model")) }
                }
            }
            (safety(status))
        } } } }
    };
    Ok(visitor.page("Products", Some((&project, Tab::Products)), main))
}

pub async fn page(
    State(service): App,
    visitor: Visitor,
    Path((project, name)): Path<(String, String)>,
    Query(paging): Query<Paging>,
) -> Page {
    let (caller, of) = (&visitor.caller, Released { project: &project, environment: None });
    let report = service.product(caller, of, &name).await?;
    let status = service.product_status(caller, of, &name).await?;
    let history = service.product_history(caller, of, &name, paging.window()).await?;
    let contract =
        service.contract(caller, of, &name, None).await.unwrap_or_else(|error| error.to_string());
    let mut consumers = service.consumers(caller, of).await?;
    consumers.retain(|consumer| consumer.products.contains(&name));
    let listed = &report.listed;
    let main = html! {
        .heading { h1 { (verbatim(&name)) } (safety(&status)) }
        @if !status.reasons.is_empty() { .notice.bad { @for reason in &status.reasons { p { (sentence(reason)) } } } }
        .split {
            div {
                h2 { "What it holds" }
                @for (at, view) in report.views.iter().enumerate() { (columns(&project, view, at < OPEN_VIEWS)) }
                h2 { "Who reads it" }
                @if consumers.is_empty() && listed.metrics.is_empty() {
                    (empty("No consumer is declared.", html! { code { "assent consumers --suggest" } " lists those that the warehouse knows of." }))
                } @else { ul.rows {
                    @for consumer in &consumers { li { div {
                        strong { (verbatim(&consumer.name)) }
                        p.meta { span { (words::phrase(&consumer.kind)) } span { "owned by " (verbatim(anyone_of(&consumer.owners))) } }
                    } } }
                    @for metric in &listed.metrics { li { div { strong { (verbatim(metric)) } p.meta { span { "metric" } } } } }
                } }
                h2 { "History" }
                ul.rows { @for release in &history.items { li { div {
                    a.title href=(at(&project, &["releases", &release.number.to_string()])) {
                        "Release " (release.number) @if let Some(summary) = &release.summary { ": " (verbatim(words::brief(summary, 120))) }
                    }
                    p.meta {
                        span { (time(release.released_at)) }
                        @for it in report.versions.iter().filter(|it| it.release == release.number) { span { "version " (it.version) } }
                    }
                } } } }
                (older(history.next.as_ref(), &[]))
                h2 { "Contract" }
                details.card {
                    summary { @if let Some(file) = &listed.contract { (verbatim(file)) } @else { "It has none. This is a draft from its views" } }
                    (wide("The contract", html! { pre { (verbatim(&contract)) } }))
                }
            }
            aside aria-labelledby="about" {
                h2 #about { "About it" }
                .card {
                    dl.facts {
                        dt { "Owners" } dd { (verbatim(anyone_of(&listed.product.owners))) }
                        dt { "Approvals" } dd { (listed.product.approvals) " for each change" }
                        dt { "Version" } dd { (listed.version.as_deref().unwrap_or("none")) }
                        dt { "Data through" } dd { (status.through.map_or("no data yet".into(), words::minute)) }
                        @if let Some(seconds) = listed.freshness_seconds {
                            dt { "Promise" } dd { "at most " (words::duration(std::time::Duration::from_secs(seconds))) " old" }
                        }
                    }
                    @if may_hold(&caller.actor, &project, &listed.product) { (hold_form(&visitor, status.hold.is_some())) }
                }
            }
        }
    };
    Ok(visitor.page(&name, Some((&project, Tab::Products)), main))
}

fn columns(project: &str, view: &ListedView, is_open: bool) -> Markup {
    let lineage = at(project, &["lineage", &view.model.to_string()]);
    let rows = html! { @for column in &view.columns { tr {
        th scope="row" { a href={ (lineage) (query(&[("column", &column.name)])) } { (verbatim(&column.name)) } }
        td.quiet { (verbatim(&column.data_type)) }
        td {
            @for tag in &column.tags { (pill(Tone::Notable, verbatim(tag))) " " }
            (verbatim(column.description.as_deref().unwrap_or_default()))
        }
    } } };
    html! { details.card open[is_open] {
        summary { strong { (verbatim(&view.view)) } }
        @if let Some(description) = &view.description { p.words { (verbatim(description)) } }
        @if is_open { (table("Its columns", &["Column", "Type", ""], rows)) } @else { p { a href=(lineage) { "Its columns, and where they come from" } } }
    } }
}

fn hold_form(visitor: &Visitor, is_held: bool) -> Markup {
    html! { @if is_held {
        form method="post" { (visitor.seal()) button name="action" value="lift" { "Lift the hold" } }
    } @else { details {
        summary { "Put it on hold" }
        form method="post" {
            (visitor.seal())
            label for="reason" { "Why is it not safe to use?" }
            textarea #reason name="reason" rows="2" required {}
            .buttons { button.danger { "Hold" } }
        }
    } } }
}

pub async fn hold(
    State(service): App,
    Path((project, name)): Path<(String, String)>,
    Posted(visitor, fields): Posted,
) -> Page {
    let reason = || {
        fields
            .get("reason")
            .unwrap_or_default()
            .try_into()
            .map_err(|why| Error::invalid("/reason", why))
    };
    let (action, new) = match fields.get("action").as_deref() {
        Some("lift") => ("unhold_product", None),
        _ => ("hold_product", Some(NewHold { reason: reason()? })),
    };
    let held = service
        .hold(&visitor.caller, Released { project: &project, environment: None }, &name, new)
        .await;
    service.witnessed(&visitor.caller, Act::within(&project, action).on(&name), held).await?;
    Ok(Redirect::to(&at(&project, &["products", &name])).into_response())
}
