//! `/v1/projects/{project}/environments`, and the janitor that expires them.

use axum::Json;
use axum::extract::Query;
use axum::http::StatusCode;

use super::App;
use super::extract::{Body, Paging, Path};
use crate::domain::environment::{
    Environment, EnvironmentReport, EnvironmentSettings, NewEnvironment,
};
use crate::domain::housekeeping::{NewSweep, Sweep};
use crate::domain::page::Page;
use crate::service::{Caller, Result};

/// List environments
#[utoipa::path(get, path = "/v1/projects/{project}/environments", tag = "environments",
    operation_id = "list_environments", params(Paging), responses((status = 200, body = Page<EnvironmentReport>)))]
pub async fn list(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<EnvironmentReport>>> {
    service.environments(&caller, &project, paging.into()).await.map(Json)
}

/// Read an environment
#[utoipa::path(get, path = "/v1/projects/{project}/environments/{env}", tag = "environments",
    operation_id = "read_environment", responses((status = 200, body = EnvironmentReport)))]
pub async fn read(
    service: App,
    caller: Caller,
    Path((project, env)): Path<(String, String)>,
) -> Result<Json<EnvironmentReport>> {
    service.environment(&caller, &project, &env).await.map(Json)
}

/// Create an environment
#[utoipa::path(post, path = "/v1/projects/{project}/environments", tag = "environments",
    operation_id = "create_environment", request_body = NewEnvironment, responses((status = 201, body = Environment)))]
pub async fn create(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Body(new): Body<NewEnvironment>,
) -> Result<(StatusCode, Json<Environment>)> {
    Ok((StatusCode::CREATED, Json(service.create_environment(&caller, &project, new).await?)))
}

/// Protect or pin an environment
#[utoipa::path(patch, path = "/v1/projects/{project}/environments/{env}", tag = "environments",
    operation_id = "configure_environment", request_body = EnvironmentSettings,
    responses((status = 200, body = Environment)))]
pub async fn configure(
    service: App,
    caller: Caller,
    Path((project, env)): Path<(String, String)>,
    Body(settings): Body<EnvironmentSettings>,
) -> Result<Json<Environment>> {
    service.configure_environment(&caller, &project, &env, settings).await.map(Json)
}

/// Delete an unprotected environment
///
/// It is gone once reading it answers 404.
#[utoipa::path(delete, path = "/v1/projects/{project}/environments/{env}", tag = "environments",
    operation_id = "delete_environment", responses((status = 202, body = Environment)))]
pub async fn delete(
    service: App,
    caller: Caller,
    Path((project, env)): Path<(String, String)>,
) -> Result<(StatusCode, Json<Environment>)> {
    Ok((StatusCode::ACCEPTED, Json(service.delete_environment(&caller, &project, &env).await?)))
}

/// Expire environments and drop unused tables now
#[utoipa::path(post, path = "/v1/projects/{project}/janitor", tag = "environments",
    operation_id = "sweep", request_body = NewSweep, responses((status = 200, body = Sweep)))]
pub async fn sweep(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Body(new): Body<NewSweep>,
) -> Result<Json<Sweep>> {
    service.sweep(&caller, &project, new).await.map(Json)
}
