//! Diffs and audits on demand.

use axum::Json;
use axum::extract::Query;
use axum::http::StatusCode;
use uuid::Uuid;

use super::App;
use super::extract::{Body, Paging, Path, Waiting};
use crate::domain::inquiry::{AuditReport, DiffReport, DiffSummary, NewAudit, NewDiff};
use crate::domain::page::Page;
use crate::service::{Caller, Result};

/// Compare two tables, or two environments
#[utoipa::path(post, path = "/v1/projects/{project}/diffs", tag = "diffs", operation_id = "start_diff",
    request_body = NewDiff, responses((status = 202, body = DiffReport)))]
pub async fn start_diff(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Body(new): Body<NewDiff>,
) -> Result<(StatusCode, Json<DiffReport>)> {
    Ok((StatusCode::ACCEPTED, Json(service.start_diff(&caller, &project, new).await?)))
}

/// List diffs
#[utoipa::path(get, path = "/v1/projects/{project}/diffs", tag = "diffs", operation_id = "list_diffs",
    params(Paging), responses((status = 200, body = Page<DiffSummary>)))]
pub async fn list_diffs(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<DiffSummary>>> {
    service.diffs(&caller, &project, paging.into()).await.map(Json)
}

/// Read a diff
#[utoipa::path(get, path = "/v1/projects/{project}/diffs/{id}", tag = "diffs", operation_id = "read_diff",
    params(Waiting), responses((status = 200, body = DiffReport)))]
pub async fn read_diff(
    service: App,
    caller: Caller,
    Path((project, id)): Path<(String, Uuid)>,
    Query(waiting): Query<Waiting>,
) -> Result<Json<DiffReport>> {
    service.diff(&caller, &project, id.into(), waiting.into()).await.map(Json)
}

/// Run an environment's audits on the rows that it serves
#[utoipa::path(post, path = "/v1/projects/{project}/environments/{env}/audits", tag = "audits",
    operation_id = "start_audit", request_body = NewAudit, responses((status = 202, body = AuditReport)))]
pub async fn start_audit(
    service: App,
    caller: Caller,
    Path((project, env)): Path<(String, String)>,
    Body(new): Body<NewAudit>,
) -> Result<(StatusCode, Json<AuditReport>)> {
    Ok((StatusCode::ACCEPTED, Json(service.start_audit(&caller, &project, &env, new).await?)))
}

/// Read the results of those audits
#[utoipa::path(get, path = "/v1/projects/{project}/audits/{id}", tag = "audits", operation_id = "read_audit",
    params(Waiting), responses((status = 200, body = AuditReport)))]
pub async fn read_audit(
    service: App,
    caller: Caller,
    Path((project, id)): Path<(String, Uuid)>,
    Query(waiting): Query<Waiting>,
) -> Result<Json<AuditReport>> {
    service.audit(&caller, &project, id.into(), waiting.into()).await.map(Json)
}
