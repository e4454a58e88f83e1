//! Reads the parts of a request, with errors that name the place and the cause.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;
use utoipa::IntoParams;

use super::body::SMALL_BYTES;
use super::log::Witness;
use crate::domain::page::Window;
use crate::service::{Caller, Demand, Error, Service};

const DEFAULT_PAGE: u16 = 50;
const MAX_PAGE: u16 = 500;
const MAX_WAIT: Duration = Duration::from_secs(600);
const MAX_KEY_BYTES: usize = 255;

/// The request's token, not yet checked.
pub struct Bearer(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Bearer {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        let value = parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        match value.and_then(|value| value.split_once(' ')) {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                Ok(Self(token.trim().into()))
            }
            _ => Err(Error::Unauthenticated("send a token as `Authorization: Bearer …`".into())),
        }
    }
}

impl FromRequestParts<Arc<Service>> for Caller {
    type Rejection = Response;

    async fn from_request_parts(
        parts: &mut Parts,
        service: &Arc<Service>,
    ) -> Result<Self, Response> {
        let Bearer(token) =
            Bearer::from_request_parts(parts, service).await.map_err(Error::into_response)?;
        let actor = service.authenticate(&token).await.map_err(Error::into_response)?;
        // MCP posts everything, and counts its one change itself.
        let reads = parts.method.is_safe() || parts.uri.path() == "/mcp";
        let demand = if reads { Demand::Read } else { Demand::Change };
        service.admit(&actor, demand).map_err(Error::into_response)?;

        let key = parts
            .headers
            .get("idempotency-key")
            .map(|key| key.to_str().unwrap_or_default().trim_matches('"'));
        if key.is_some_and(|key| key.is_empty() || key.len() > MAX_KEY_BYTES) {
            return Err(bad_request(format!(
                "an Idempotency-Key is 1 to {MAX_KEY_BYTES} ASCII characters"
            )));
        }
        let caller = Self { actor, idempotency_key: key.map(String::from) };
        if let Some(Witness(witness)) = parts.extensions.get() {
            witness.get_or_init(|| caller.clone());
        }
        Ok(caller)
    }
}

/// Path parameters. An id of the wrong form names nothing, so it is a 404 like any unknown one.
pub struct Path<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Error> {
        match axum::extract::Path::from_request_parts(parts, state).await {
            Ok(axum::extract::Path(value)) => Ok(Self(value)),
            Err(rejection) => Err(Error::NotFound(rejection.body_text())),
        }
    }
}

/// A JSON body. No body is an empty object, and a null field is an absent one.
pub struct Body<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Response;

    async fn from_request(request: Request, state: &S) -> Result<Self, Response> {
        let bytes =
            Bytes::from_request(request, state).await.map_err(IntoResponse::into_response)?;
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        let parse = || serde_json::from_slice(if text.is_empty() { b"{}" } else { text }).map(read);
        let parsed =
            if text.len() > SMALL_BYTES { tokio::task::block_in_place(parse) } else { parse() };
        let read = parsed.map_err(|error| bad_request(format!("the body is not JSON: {error}")))?;
        read.map(Self).map_err(Error::into_response)
    }
}

fn read<T: DeserializeOwned>(mut value: Value) -> Result<T, Error> {
    if !value.is_object() {
        return Err(Error::invalid("", "the body must be a JSON object"));
    }
    tidy(&mut value, "")?;
    serde_path_to_error::deserialize(value).map_err(|error| {
        let pointer = error.path().iter().map(|segment| match segment {
            Segment::Seq { index } => format!("/{index}"),
            Segment::Map { key } | Segment::Enum { variant: key } => step(key),
            Segment::Unknown => String::new(),
        });
        Error::invalid(pointer.collect::<String>(), error.to_string())
    })
}

/// Drops null fields, and refuses the one character that PostgreSQL cannot store.
fn tidy(value: &mut Value, pointer: &str) -> Result<(), Error> {
    match value {
        Value::String(text) if text.contains('\0') => {
            let message = format!("{pointer} holds a NUL character; is it UTF-16 or binary?");
            Err(Error::invalid(pointer, message))
        }
        Value::Array(items) => items
            .iter_mut()
            .enumerate()
            .try_for_each(|(at, item)| tidy(item, &format!("{pointer}/{at}"))),
        Value::Object(fields) => {
            // A null file is a mistake, and dropping it would remove a model.
            fields.retain(|_, field| !field.is_null() || pointer == "/files");
            fields.iter_mut().try_for_each(|(key, field)| {
                tidy(&mut key.as_str().into(), pointer)?;
                tidy(field, &format!("{pointer}{}", step(key)))
            })
        }
        _ => Ok(()),
    }
}

fn step(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `next` of the page before.
    #[param(value_type = Option<String>)]
    pub cursor: Option<i64>,
    /// 50 unless given, and at most 500.
    #[param(value_type = Option<u32>, minimum = 1)]
    pub limit: Option<std::num::NonZeroU32>,
}

impl From<Paging> for Window {
    fn from(Paging { cursor, limit }: Paging) -> Self {
        let limit = limit.map_or(DEFAULT_PAGE, |limit| limit.get().min(MAX_PAGE.into()) as u16);
        Self { before: cursor.unwrap_or(i64::MAX), limit }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Waiting {
    /// Holds the answer for up to this many seconds, at most 600, while work is going on.
    #[param(minimum = 0)]
    wait: Option<f64>,
}

impl From<Waiting> for Duration {
    fn from(Waiting { wait }: Waiting) -> Self {
        let seconds = wait.unwrap_or(0.0).clamp(0.0, MAX_WAIT.as_secs_f64());
        Self::try_from_secs_f64(seconds).unwrap_or_default()
    }
}

fn bad_request(detail: String) -> Response {
    (StatusCode::BAD_REQUEST, detail).into_response()
}
