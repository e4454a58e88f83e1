//! Who is looking at a page, and the proof that a form came from one.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use maud::{Markup, html};

use super::Failure;
use crate::compiler::Digest;
use crate::domain::identity::credential::Profile;
use crate::service::{Caller, Demand, Service};

pub const SESSION: &str = "assent_session";

pub struct Visitor {
    pub caller: Caller,
    /// Why they have fewer roles than they might expect.
    pub notes: Vec<String>,
    /// The session's secret. A bearer token has none, and no other site can make a browser send one.
    pub session: Option<String>,
}

impl FromRequestParts<Arc<Service>> for Visitor {
    type Rejection = Failure;

    async fn from_request_parts(
        parts: &mut Parts,
        service: &Arc<Service>,
    ) -> Result<Self, Failure> {
        if parts.headers.contains_key(header::AUTHORIZATION) {
            let caller = Caller::from_request_parts(parts, service).await;
            let caller = caller.map_err(|refusal| {
                let why = match refusal.status() {
                    StatusCode::TOO_MANY_REQUESTS => "the token has made too many requests",
                    _ => "the token is not accepted",
                };
                Failure(refusal.status(), why.into())
            })?;
            return Ok(Self { caller, notes: vec![], session: None });
        }
        let secret = Cookies(service).read(&parts.headers, SESSION);
        let secret = secret.ok_or(Failure(StatusCode::UNAUTHORIZED, String::new()))?;
        let profile: Profile = service.session(&secret).await?;
        let notes = profile.notes.clone();
        let caller = Caller { actor: profile.into(), idempotency_key: None };
        let demand = if parts.method.is_safe() { Demand::Read } else { Demand::Change };
        service.admit(&caller.actor, demand)?;
        Ok(Self { caller, notes, session: Some(secret) })
    }
}

impl Visitor {
    fn proof(&self) -> Option<String> {
        Some(Digest::of_parts(["form", self.session.as_ref()?]).to_string())
    }

    /// The fields that every form must have.
    pub fn seal(&self) -> Markup {
        html! {
            input type="hidden" name="proof" value=[self.proof()];
            input type="hidden" name="once" value=(uuid::Uuid::new_v4());
        }
    }
}

pub struct Fields(Vec<(String, String)>);

impl Fields {
    /// Refuses what a browser says has come from another site.
    pub fn read(headers: &HeaderMap, body: &[u8]) -> Result<Self, Failure> {
        if headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin") {
            return Err(foreign());
        }
        let tidy = |text: &str| text.replace("\r\n", "\n").replace('\0', "");
        Ok(Self(
            url::form_urlencoded::parse(body)
                .map(|(name, value)| (name.into(), tidy(&value)))
                .collect(),
        ))
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &String> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value)
    }

    /// `None` where it was left blank.
    pub fn get(&self, name: &str) -> Option<String> {
        self.all(name).next().filter(|value| !value.trim().is_empty()).cloned()
    }
}

/// A form that one of our pages made for this visitor. Sent twice, it acts once.
pub struct Posted(pub Visitor, pub Fields);

impl FromRequest<Arc<Service>> for Posted {
    type Rejection = Failure;

    async fn from_request(request: Request, service: &Arc<Service>) -> Result<Self, Failure> {
        let (mut parts, body) = request.into_parts();
        let (mut visitor, headers) =
            (Visitor::from_request_parts(&mut parts, service).await?, parts.headers.clone());
        let body = Bytes::from_request(Request::from_parts(parts, body), service).await;
        let body = body.map_err(|rejection| Failure(rejection.status(), rejection.body_text()))?;
        let fields = Fields::read(&headers, &body)?;
        // Compared as digests, so that the time it takes tells nothing.
        if visitor
            .proof()
            .is_some_and(|proof| Some(Digest::of(proof)) != fields.get("proof").map(Digest::of))
        {
            return Err(foreign());
        }
        visitor.caller.idempotency_key = fields.get("once").map(|_| Digest::of(&body).to_string());
        Ok(Self(visitor, fields))
    }
}

fn foreign() -> Failure {
    let why = "that form did not come from a page of this session, so nothing was done. Open the page again";
    Failure(StatusCode::FORBIDDEN, why.into())
}

/// Cookies that no script can read, and that over https no other host can set.
pub struct Cookies<'a>(pub &'a Service);

impl Cookies<'_> {
    fn is_secure(&self) -> bool {
        self.0.links().0.scheme() == "https"
    }

    fn name(&self, name: &str) -> String {
        format!("{}{name}", if self.is_secure() { "__Host-" } else { "" })
    }

    pub fn read(&self, headers: &HeaderMap, name: &str) -> Option<String> {
        let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
        let mut pairs =
            lines.flat_map(|line| line.split(';')).filter_map(|it| it.trim().split_once('='));
        pairs.find(|(key, _)| *key == self.name(name)).map(|(_, value)| value.into())
    }

    /// `Lax`, so that a link from chat or mail opens its page at once.
    pub fn write(&self, name: &str, value: &str, seconds: u32) -> (header::HeaderName, String) {
        let secure = if self.is_secure() { "; Secure" } else { "" };
        let cookie = format!(
            "{}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}",
            self.name(name)
        );
        (header::SET_COOKIE, cookie)
    }
}
