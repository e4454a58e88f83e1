//! Errors as RFC 9457 problem documents.

use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::compiler::Diagnostic;
use crate::domain::limit::Limit;
use crate::domain::plan::Status;
use crate::service::Error;

pub const CONTENT_TYPE: &str = "application/problem+json";

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    /// What a client should match on: `urn:assent:problem:…`, or `about:blank` if the status says it all.
    #[serde(rename = "type")]
    pub kind: String,
    pub title: String,
    pub status: u16,
    pub detail: String,
    /// The path that was asked for.
    pub instance: String,
    /// Also in the `X-Request-Id` header, and in the server's log.
    pub request_id: String,
    /// The JSON Pointer of the request's field that is at fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pointer: Option<String>,
    /// Where a project does not compile: every fault in its files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Diagnostic>,
    /// Where a gate is closed: the plan's status.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan_status: Option<Status>,
    /// Where a gate is closed: who or what is missing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// Where a limit is passed: which.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<Limit>,
    #[serde(skip)]
    pub retry_after: Option<Duration>,
    #[serde(skip)]
    pub for_log: String,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        Self {
            kind: "about:blank".into(),
            title: status.canonical_reason().unwrap_or_default().into(),
            status: status.as_u16(),
            detail: detail.into(),
            instance: String::new(),
            request_id: String::new(),
            pointer: None,
            errors: vec![],
            plan_status: None,
            missing: vec![],
            limit: None,
            retry_after: None,
            for_log: String::new(),
        }
    }

    pub fn past(limit: Limit, status: StatusCode, detail: impl Into<String>) -> Self {
        Self {
            kind: "urn:assent:problem:limit".into(),
            title: "A limit is passed".into(),
            limit: Some(limit),
            ..Self::new(status, detail)
        }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let detail = error.to_string();
        let plain = |status| Self::new(status, &detail);
        let typed = |status, name: &str, title: &str| Self {
            kind: format!("urn:assent:problem:{name}"),
            title: title.into(),
            ..plain(status)
        };
        let unprocessable = StatusCode::UNPROCESSABLE_ENTITY;
        match error {
            Error::Unauthenticated(_) => plain(StatusCode::UNAUTHORIZED),
            Error::Forbidden(_) => plain(StatusCode::FORBIDDEN),
            Error::NotFound(_) => plain(StatusCode::NOT_FOUND),
            Error::Conflict(_) => plain(StatusCode::CONFLICT),
            Error::GateClosed { status, missing } => Self {
                plan_status: Some(status),
                missing,
                ..typed(StatusCode::CONFLICT, "gate-closed", "The plan is not approved")
            },
            Error::Invalid { pointer, .. } => Self {
                pointer: Some(pointer),
                ..typed(unprocessable, "invalid", "The request is not valid")
            },
            Error::KeyReused => typed(unprocessable, "key-reused", "The Idempotency-Key is taken"),
            Error::Compile(errors) => Self {
                errors: errors.into_vec(),
                ..typed(unprocessable, "compile", "The project does not compile")
            },
            Error::TooMany { limit, wait, .. } => Self {
                retry_after: Some(wait),
                ..Self::past(limit, StatusCode::TOO_MANY_REQUESTS, &detail)
            },
            Error::Unavailable(_) | Error::Limited(_) => plain(StatusCode::SERVICE_UNAVAILABLE),
            Error::Failed(_) | Error::Fenced | Error::Internal(_) => {
                tracing::error!(error = detail, "the request failed");
                Self::new(
                    StatusCode::INTERNAL_SERVER_ERROR,
                    "the server's log has the cause, under this request's id",
                )
            }
        }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        Problem { for_log: self.for_log(), ..Problem::from(self) }.into_response()
    }
}

/// The body is written by [`render`], which knows the request.
impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let seconds = self.retry_after.map(|wait| wait.as_secs_f64().ceil().max(1.0));
        let retry = seconds.map(|seconds| [(header::RETRY_AFTER, seconds.to_string())]);
        (status, retry, axum::Extension(self)).into_response()
    }
}

pub fn request_id(headers: &HeaderMap) -> &str {
    headers.get("x-request-id").and_then(|id| id.to_str().ok()).unwrap_or_default()
}

/// Makes a problem document of every error, axum's own plain-text ones too.
pub async fn render(request: Request, next: Next) -> Response {
    let (instance, id) =
        (request.uri().path().to_owned(), request_id(request.headers()).to_owned());
    let response = if request.uri().to_string().contains("%00") {
        (StatusCode::BAD_REQUEST, "the URL holds a NUL character").into_response()
    } else {
        next.run(request).await
    };
    let status = response.status();
    // MCP and the pages have their own ways of telling an error.
    let is_told = response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| {
        ["application/json", "text/html"]
            .iter()
            .any(|it| kind.as_bytes().starts_with(it.as_bytes()))
    });
    if is_told || !(status.is_client_error() || status.is_server_error()) {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let problem = match parts.extensions.remove::<Problem>() {
        Some(problem) => problem,
        None => Problem::new(status, plain_detail(status, body).await),
    };
    parts.headers.remove(header::CONTENT_LENGTH);
    parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(CONTENT_TYPE));
    if status == StatusCode::UNAUTHORIZED {
        parts.headers.entry(header::WWW_AUTHENTICATE).or_insert(HeaderValue::from_static("Bearer"));
    }
    let body = serde_json::json!(Problem { instance, request_id: id, ..problem }).to_string();
    Response::from_parts(parts, body.into())
}

async fn plain_detail(status: StatusCode, body: Body) -> String {
    match status {
        StatusCode::NOT_FOUND => "there is no such route; /docs lists them".into(),
        StatusCode::METHOD_NOT_ALLOWED => "this route does not take this method".into(),
        _ => String::from_utf8_lossy(&to_bytes(body, 4096).await.unwrap_or_default()).into(),
    }
}
