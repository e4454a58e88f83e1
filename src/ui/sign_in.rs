//! Signing in, at an issuer or by a one-time link, and out again.

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{AppendHeaders, IntoResponse as _, Redirect, Response};
use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use maud::{Markup, html};
use serde::Deserialize;

use super::parts::{href, query, sentence};
use super::visitor::{Cookies, Fields, Posted, SESSION};
use super::{App, Failure, Page, layout};
use crate::domain::identity::session::{Answer, Attempt, SESSION_SECONDS};
use crate::service::Service;

const ATTEMPT: &str = "assent_sign_in";
const ATTEMPT_SECONDS: u32 = 600;

#[derive(Deserialize)]
pub struct Arrival {
    link: Option<String>,
    next: Option<String>,
}

/// Only ever one of our own pages, so that no link can lead elsewhere through a sign-in.
fn destination(next: Option<&str>) -> &str {
    next.filter(|path| path.starts_with("/ui/") && path.bytes().all(|it| it.is_ascii_graphic()))
        .unwrap_or("/ui")
}

pub fn choices(service: &Service, wanted: &str, message: &str) -> Markup {
    let (issuers, next) = (service.sign_in_issuers(), destination(Some(wanted)));
    layout::bare(
        "Sign in",
        html! {
            h1 { "Sign in" }
            @if !message.is_empty() { p.notice.bad role="alert" { (sentence(message)) } }
            @for issuer in &issuers {
                p { a.button.primary href={ (href(&["sign-in", "at", issuer])) (query(&[("next", next)])) } { "Sign in with " (issuer) } }
            }
            p.quiet {
                @if issuers.is_empty() { "Ask an admin for a sign-in link. If you have a token, " } @else { "Or, if you have a token, " }
                code { "assent sign-in" } " prints a link."
            }
        },
    )
}

/// A link only asks. Following it takes a press, which a preview in chat or a mail scanner does not make.
pub async fn page(State(service): App, Query(Arrival { link, next }): Query<Arrival>) -> Page {
    let next = destination(next.as_deref());
    let Some(link) = link else { return Ok(choices(&service, next, "").into_response()) };
    let person = service.holder_of_link(&link).await?;
    let page = html! {
        h1 { "Sign in" }
        p { "This link signs you in as " strong { (person) } ". It works once." }
        form method="post" action="/sign-in" {
            input type="hidden" name="link" value=(link);
            input type="hidden" name="next" value=(next);
            button.primary autofocus { "Sign in" }
        }
    };
    Ok(layout::bare("Sign in", page).into_response())
}

pub async fn follow_link(State(service): App, headers: HeaderMap, body: Bytes) -> Page {
    let fields = Fields::read(&headers, &body)?;
    let secret = service.follow_link(&fields.get("link").unwrap_or_default()).await?;
    Ok(signed_in(&service, &secret, fields.get("next").as_deref()))
}

pub async fn begin(
    State(service): App,
    Path(issuer): Path<String>,
    Query(arrival): Query<Arrival>,
) -> Page {
    let (url, attempt) = service.begin_sign_in(&issuer).await?;
    let kept = serde_json::json!((attempt, destination(arrival.next.as_deref()))).to_string();
    let cookie =
        Cookies(&service).write(ATTEMPT, &BASE64_URL_SAFE_NO_PAD.encode(kept), ATTEMPT_SECONDS);
    Ok(([cookie], Redirect::to(url.as_str())).into_response())
}

pub async fn finish(State(service): App, headers: HeaderMap, Query(answer): Query<Answer>) -> Page {
    let kept = Cookies(&service)
        .read(&headers, ATTEMPT)
        .and_then(|it| BASE64_URL_SAFE_NO_PAD.decode(it).ok());
    let kept = kept.and_then(|it| serde_json::from_slice::<(Attempt, String)>(&it).ok());
    let lapsed = || {
        Failure(
            StatusCode::UNAUTHORIZED,
            "this browser began no sign-in in the last ten minutes".into(),
        )
    };
    let (attempt, next) = kept.ok_or_else(lapsed)?;
    Ok(signed_in(&service, &service.finish_sign_in(&attempt, answer).await?, Some(&next)))
}

fn signed_in(service: &Service, secret: &str, next: Option<&str>) -> Response {
    let cookies = Cookies(service);
    let cookies = [cookies.write(SESSION, secret, SESSION_SECONDS), cookies.write(ATTEMPT, "", 0)];
    (AppendHeaders(cookies), Redirect::to(destination(next))).into_response()
}

pub async fn sign_out(State(service): App, Posted(visitor, _): Posted) -> Page {
    service.sign_out(&visitor.session.unwrap_or_default()).await?;
    Ok(([Cookies(&service).write(SESSION, "", 0)], Redirect::to("/sign-in")).into_response())
}
