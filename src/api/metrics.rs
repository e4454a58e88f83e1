//! `/metrics`, and the timing of requests for it.

use std::time::Instant;

use axum::extract::{MatchedPath, Request};
use axum::middleware::Next;
use axum::response::Response;

use super::{App, text};
use crate::service::{Caller, Result};

/// Read the metrics, for Prometheus
///
/// They name every project and product, so the token needs a role in all projects, such as `*:catalog`.
#[utoipa::path(get, path = "/metrics", tag = "health", operation_id = "read_metrics",
    responses((status = 200, body = String, content_type = "application/openmetrics-text")))]
pub async fn read(service: App, caller: Caller) -> Result<Response> {
    let metrics = service.metrics(&caller).await?;
    Ok(text("application/openmetrics-text; version=1.0.0; charset=utf-8", metrics))
}

/// A caller's own words never become a label, or there would be no end of series.
pub async fn time(service: App, request: Request, next: Next) -> Response {
    let method = ["GET", "POST", "PATCH", "DELETE"].into_iter().find(|it| request.method() == *it);
    let (route, started) = (request.extensions().get::<MatchedPath>().cloned(), Instant::now());
    let response = next.run(request).await;
    let route = route.as_ref().map_or("other", MatchedPath::as_str);
    let status = response.status().as_u16();
    service.meters.request(method.unwrap_or("other"), route, status, started.elapsed());
    response
}
