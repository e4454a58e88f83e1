//! `/v1/projects/{project}/environments`.

use axum::Json;
use axum::extract::Query;

use super::App;
use super::extract::{Paging, Path};
use crate::domain::environment::Environment;
use crate::domain::page::Page;
use crate::service::{Caller, Result};

/// List environments
#[utoipa::path(get, path = "/v1/projects/{project}/environments", tag = "environments",
    operation_id = "list_environments", params(Paging), responses((status = 200, body = Page<Environment>)))]
pub async fn list(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Environment>>> {
    service.environments(&caller, &project, paging.into()).await.map(Json)
}

/// Read an environment
#[utoipa::path(get, path = "/v1/projects/{project}/environments/{env}", tag = "environments",
    operation_id = "read_environment", responses((status = 200, body = Environment)))]
pub async fn read(
    service: App,
    caller: Caller,
    Path((project, env)): Path<(String, String)>,
) -> Result<Json<Environment>> {
    service.environment(&caller, &project, &env).await.map(Json)
}
