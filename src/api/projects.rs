//! `/v1/projects`.

use axum::Json;
use axum::extract::Query;
use axum::http::StatusCode;

use super::App;
use super::extract::{Body, Paging, Path};
use crate::domain::page::Page;
use crate::domain::project::{NewProject, Project, ProjectSettings};
use crate::service::{Caller, Result};

/// Create a project, with a protected `prod`
#[utoipa::path(post, path = "/v1/projects", tag = "projects", operation_id = "create_project",
    request_body = NewProject, responses((status = 201, body = Project)))]
pub async fn create(
    service: App,
    caller: Caller,
    Body(new): Body<NewProject>,
) -> Result<(StatusCode, Json<Project>)> {
    Ok((StatusCode::CREATED, Json(service.create_project(&caller, new).await?)))
}

/// List the projects in which the caller has a role
#[utoipa::path(get, path = "/v1/projects", tag = "projects", operation_id = "list_projects",
    params(Paging), responses((status = 200, body = Page<Project>)))]
pub async fn list(
    service: App,
    caller: Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Project>>> {
    service.projects(&caller, paging.into()).await.map(Json)
}

/// Read a project
#[utoipa::path(get, path = "/v1/projects/{project}", tag = "projects", operation_id = "read_project",
    responses((status = 200, body = Project)))]
pub async fn read(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
) -> Result<Json<Project>> {
    service.project(&caller, &project).await.map(Json)
}

/// Change a project's settings
#[utoipa::path(patch, path = "/v1/projects/{project}", tag = "projects", operation_id = "configure_project",
    request_body = ProjectSettings, responses((status = 200, body = Project)))]
pub async fn configure(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Body(settings): Body<ProjectSettings>,
) -> Result<Json<Project>> {
    service.configure_project(&caller, &project, settings).await.map(Json)
}
