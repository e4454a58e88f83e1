//! The frame round every page, and the files that it loads.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse as _, Response};
use maud::{DOCTYPE, Markup, html};

use super::parts::{at, sentence};
use super::visitor::Visitor;
use crate::compiler::Digest;
use crate::domain::access::Action;

const STYLE: &str = concat!(
    include_str!("assets/base.css"),
    include_str!("assets/layout.css"),
    include_str!("assets/evidence.css"),
);

const ASSETS: [(&str, &str, &str); 3] = [
    ("style.css", "text/css; charset=utf-8", STYLE),
    ("page.js", "text/javascript; charset=utf-8", include_str!("assets/page.js")),
    ("icon.svg", "image/svg+xml", include_str!("assets/icon.svg")),
];

/// Its address changes with its content, so a browser may keep it for good.
fn asset_url(name: &str) -> String {
    static VERSION: LazyLock<String> =
        LazyLock::new(|| Digest::of_parts(ASSETS.map(|(.., text)| text)).short());
    format!("/assets/{name}?{}", *VERSION)
}

pub async fn asset(Path(name): Path<String>) -> Response {
    let Some((_, kind, text)) = ASSETS.into_iter().find(|(known, ..)| *known == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    ([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=31536000, immutable")], text)
        .into_response()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Plans,
    Products,
    Releases,
    Lineage,
    Environments,
}

/// Each with its title, its path under the project, and what it takes to open it.
const TABS: [(Tab, &str, &[&str], Action); 5] = [
    (Tab::Plans, "Plans", &[], Action::Read),
    (Tab::Products, "Products", &["products"], Action::ReadRecords),
    (Tab::Releases, "Releases", &["releases"], Action::ReadRecords),
    (Tab::Lineage, "Lineage", &["lineage"], Action::ReadRecords),
    (Tab::Environments, "Environments", &["environments"], Action::Read),
];

impl Visitor {
    /// `within` is the project that the page is part of.
    pub fn page(&self, title: &str, within: Option<(&str, Tab)>, main: Markup) -> Response {
        let (actor, person) = (&self.caller.actor, &self.caller.actor.person);
        let header = html! {
            .bar {
                (brand())
                @if let Some((project, _)) = within { span.crumb { (project) } }
                .who {
                    a href="/ui" { "Inbox" }
                    span.name title=(person) { (person.short_name()) }
                    @if self.session.is_some() {
                        form method="post" action="/sign-out" { (self.seal()) button.plain { "Sign out" } }
                    }
                }
            }
            @if let Some((project, current)) = within {
                nav.tabs aria-label="Project" {
                    @for (tab, title, path, _) in TABS.into_iter().filter(|(.., action)| actor.may(project, *action)) {
                        a href=(at(project, path)) aria-current=[(tab == current).then_some("page")] { (title) }
                    }
                }
            }
        };
        frame(title, header, html! { main #main { (main) } }).into_response()
    }
}

/// For someone who may not be signed in.
pub fn bare(title: &str, main: Markup) -> Markup {
    frame(title, html! { .bar { (brand()) } }, html! { main #main .narrow { (main) } })
}

pub fn failure(status: StatusCode, message: &str) -> Markup {
    let (title, advice) = match status.as_u16() {
        403 => ("You may not do that", "An admin of the project can give you a role."),
        400 | 404 => ("There is nothing here", "Check the link, or start from your inbox."),
        503 => ("The service is not available", "Nothing was lost. Try again in a minute."),
        500.. => (
            "Something went wrong",
            "The service's log has the cause. Try again, and tell its operator if it goes on.",
        ),
        _ => ("That was not done", "Go back, and try again."),
    };
    bare(
        title,
        html! {
            h1 { (title) }
            @if !message.is_empty() { p { (sentence(message)) } }
            p.quiet { (advice) }
            p { a.button href="/ui" { "Go to your inbox" } }
        },
    )
}

fn brand() -> Markup {
    html! { a.brand href="/ui" { img src=(asset_url("icon.svg")) alt="" width="22" height="22"; "Assent" } }
}

fn frame(title: &str, header: Markup, main: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Assent" }
                link rel="icon" href=(asset_url("icon.svg"));
                link rel="stylesheet" href=(asset_url("style.css"));
                script type="module" src=(asset_url("page.js")) {}
            }
            body {
                header { a.skip href="#main" { "Skip to the content" } (header) }
                (main)
            }
        }
    }
}
