//! Agents' endpoints, and results that are attached to a plan.

use axum::Json;
use axum::extract::Query;
use axum::http::StatusCode;
use uuid::Uuid;

use super::App;
use super::extract::{Body, Paging, Path};
use crate::domain::endpoint::Endpoint;
use crate::domain::eval::NewEval;
use crate::domain::page::Page;
use crate::domain::plan::PlanReport;
use crate::service::{Caller, Result};

/// Register an agent for evals to ask
///
/// It replaces any endpoint of that name.
#[utoipa::path(post, path = "/v1/projects/{project}/endpoints", tag = "evals", operation_id = "register_endpoint",
    request_body = Endpoint, responses((status = 201, body = Endpoint)))]
pub async fn register(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Body(new): Body<Endpoint>,
) -> Result<(StatusCode, Json<Endpoint>)> {
    Ok((StatusCode::CREATED, Json(service.register_endpoint(&caller, &project, new).await?)))
}

/// List endpoints
#[utoipa::path(get, path = "/v1/projects/{project}/endpoints", tag = "evals", operation_id = "list_endpoints",
    params(Paging), responses((status = 200, body = Page<Endpoint>)))]
pub async fn list(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Endpoint>>> {
    service.endpoints(&caller, &project, paging.into()).await.map(Json)
}

/// Remove an endpoint
#[utoipa::path(delete, path = "/v1/projects/{project}/endpoints/{name}", tag = "evals",
    operation_id = "remove_endpoint", responses((status = 200, body = Endpoint)))]
pub async fn remove(
    service: App,
    caller: Caller,
    Path((project, name)): Path<(String, String)>,
) -> Result<Json<Endpoint>> {
    service.remove_endpoint(&caller, &project, &name).await.map(Json)
}

/// Attach an outside harness's result to a plan
///
/// The plan gets a new digest, so approvals that were given before no longer count.
#[utoipa::path(post, path = "/v1/projects/{project}/plans/{id}/evals", tag = "evals", operation_id = "attach_eval",
    request_body = NewEval, responses((status = 201, body = PlanReport)))]
pub async fn attach(
    service: App,
    caller: Caller,
    Path((project, id)): Path<(String, Uuid)>,
    Body(new): Body<NewEval>,
) -> Result<(StatusCode, Json<PlanReport>)> {
    Ok((StatusCode::CREATED, Json(service.attach_eval(&caller, &project, id.into(), new).await?)))
}
