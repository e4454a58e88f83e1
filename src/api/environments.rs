//! `/v1/projects/{project}/environments`, and the janitor that expires them.

use axum::Json;
use axum::extract::Query;
use axum::http::StatusCode;

use super::App;
use super::extract::{Body, Paging, Path};
use crate::domain::drift::{DriftReport, NewRestoration};
use crate::domain::environment::{
    Environment, EnvironmentReport, EnvironmentSettings, NewEnvironment, NewFreeze,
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

/// Stop releases to an environment
#[utoipa::path(post, path = "/v1/projects/{project}/environments/{env}/freeze", tag = "environments",
    operation_id = "freeze_environment", request_body = NewFreeze, responses((status = 200, body = Environment)))]
pub async fn freeze(
    service: App,
    caller: Caller,
    Path((project, env)): Path<(String, String)>,
    Body(new): Body<NewFreeze>,
) -> Result<Json<Environment>> {
    service.freeze(&caller, &project, &env, new).await.map(Json)
}

/// Lift a freeze
#[utoipa::path(delete, path = "/v1/projects/{project}/environments/{env}/freeze", tag = "environments",
    operation_id = "unfreeze_environment", responses((status = 200, body = Environment)))]
pub async fn unfreeze(
    service: App,
    caller: Caller,
    Path((project, env)): Path<(String, String)>,
) -> Result<Json<Environment>> {
    service.unfreeze(&caller, &project, &env).await.map(Json)
}

/// Look for views, grants and policies that were changed outside Assent
#[utoipa::path(get, path = "/v1/projects/{project}/environments/{env}/drift", tag = "environments",
    operation_id = "read_drift", responses((status = 200, body = DriftReport)))]
pub async fn drift(
    service: App,
    caller: Caller,
    Path((project, env)): Path<(String, String)>,
) -> Result<Json<DriftReport>> {
    service.drift(&caller, &project, &env).await.map(Json)
}

/// Put them back as they were released
#[utoipa::path(post, path = "/v1/projects/{project}/environments/{env}/restore", tag = "environments",
    operation_id = "restore_views", request_body = NewRestoration, responses((status = 200, body = DriftReport)))]
pub async fn restore(
    service: App,
    caller: Caller,
    Path((project, env)): Path<(String, String)>,
    Body(new): Body<NewRestoration>,
) -> Result<Json<DriftReport>> {
    service.restore(&caller, &project, &env, new).await.map(Json)
}
