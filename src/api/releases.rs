//! `/v1/projects/{project}/releases`.

use axum::Json;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use utoipa::IntoParams;

use super::extract::{Body, Paging, Path};
use super::{App, MARKDOWN, text};
use crate::domain::page::Page;
use crate::domain::plan::PlanReport;
use crate::domain::release::{NewRollback, Release, ReleaseFiles};
use crate::service::{Caller, Result};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    environment: Option<String>,
}

/// List releases
#[utoipa::path(get, path = "/v1/projects/{project}/releases", tag = "releases",
    operation_id = "list_releases", params(Filter, Paging), responses((status = 200, body = Page<Release>)))]
pub async fn list(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Release>>> {
    service
        .releases(&caller, &project, filter.environment.as_deref(), paging.into())
        .await
        .map(Json)
}

/// Read a release's record
#[utoipa::path(get, path = "/v1/projects/{project}/releases/{number}", tag = "releases",
    operation_id = "read_release", responses((status = 200, body = Release)))]
pub async fn read(
    service: App,
    caller: Caller,
    Path((project, number)): Path<(String, i32)>,
) -> Result<Json<Release>> {
    service.release(&caller, &project, number).await.map(Json)
}

/// Read a release's notes
///
/// A catalog gets them without values from the data.
#[utoipa::path(get, path = "/v1/projects/{project}/releases/{number}/notes.md", tag = "releases",
    operation_id = "read_release_notes", responses((status = 200, body = String, content_type = "text/markdown")))]
pub async fn notes(
    service: App,
    caller: Caller,
    Path((project, number)): Path<(String, i32)>,
) -> Result<Response> {
    Ok(text(MARKDOWN, service.release_notes(&caller, &project, number, None).await?.markdown()))
}

/// Make a plan that undoes a release
#[utoipa::path(post, path = "/v1/projects/{project}/releases/{number}/rollback", tag = "releases",
    operation_id = "roll_back_release", request_body = NewRollback, responses((status = 202, body = PlanReport)))]
pub async fn roll_back(
    service: App,
    caller: Caller,
    Path((project, number)): Path<(String, i32)>,
    Body(new): Body<NewRollback>,
) -> Result<(StatusCode, Json<PlanReport>)> {
    Ok((StatusCode::ACCEPTED, Json(service.roll_back(&caller, &project, number, new).await?)))
}

/// Read the files that a release was made from
#[utoipa::path(get, path = "/v1/projects/{project}/releases/{number}/files", tag = "releases",
    operation_id = "read_release_files", responses((status = 200, body = ReleaseFiles)))]
pub async fn files(
    service: App,
    caller: Caller,
    Path((project, number)): Path<(String, i32)>,
) -> Result<Json<ReleaseFiles>> {
    service.release_files(&caller, &project, number).await.map(Json)
}
