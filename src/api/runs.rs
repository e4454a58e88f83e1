//! Runs, which start under an environment and are read under `/v1/projects/{project}/runs`.

use axum::Json;
use axum::extract::Query;
use axum::http::StatusCode;
use uuid::Uuid;

use super::App;
use super::extract::{Body, Paging, Path, Waiting};
use crate::compiler::Name;
use crate::domain::page::Page;
use crate::domain::run::{NewRun, Run};
use crate::domain::source::Loaded;
use crate::service::{Caller, Result};

/// Build what has come due in an environment
#[utoipa::path(post, path = "/v1/projects/{project}/environments/{env}/runs", tag = "runs",
    operation_id = "start_run", request_body = NewRun, responses((status = 202, body = Run)))]
pub async fn start(
    service: App,
    caller: Caller,
    Path((project, env)): Path<(String, String)>,
    Body(new): Body<NewRun>,
) -> Result<(StatusCode, Json<Run>)> {
    Ok((StatusCode::ACCEPTED, Json(service.start_run(&caller, &project, &env, new).await?)))
}

/// List runs
#[utoipa::path(get, path = "/v1/projects/{project}/runs", tag = "runs", operation_id = "list_runs",
    params(Paging), responses((status = 200, body = Page<Run>)))]
pub async fn list(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Run>>> {
    service.runs(&caller, &project, None, paging.into()).await.map(Json)
}

/// Read a run
#[utoipa::path(get, path = "/v1/projects/{project}/runs/{id}", tag = "runs", operation_id = "read_run",
    params(Waiting), responses((status = 200, body = Run)))]
pub async fn read(
    service: App,
    caller: Caller,
    Path((project, id)): Path<(String, Uuid)>,
    Query(waiting): Query<Waiting>,
) -> Result<Json<Run>> {
    service.run(&caller, &project, id.into(), waiting.into()).await.map(Json)
}

/// Cancel a run
///
/// What it has published stays. It ends as `failed` once its queries have stopped.
#[utoipa::path(post, path = "/v1/projects/{project}/runs/{id}/cancel", tag = "runs",
    operation_id = "cancel_run", responses((status = 202, body = Run)))]
pub async fn cancel(
    service: App,
    caller: Caller,
    Path((project, id)): Path<(String, Uuid)>,
) -> Result<(StatusCode, Json<Run>)> {
    Ok((StatusCode::ACCEPTED, Json(service.cancel_run(&caller, &project, id.into()).await?)))
}

/// Say how far a source is loaded
#[utoipa::path(post, path = "/v1/projects/{project}/sources/{source}/loaded", tag = "runs",
    operation_id = "mark_loaded", request_body = Loaded, responses((status = 200, body = Loaded)))]
pub async fn mark_loaded(
    service: App,
    caller: Caller,
    Path((project, source)): Path<(String, Name)>,
    Body(loaded): Body<Loaded>,
) -> Result<Json<Loaded>> {
    service.mark_loaded(&caller, &project, &source, loaded).await.map(Json)
}
