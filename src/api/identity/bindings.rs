//! Role bindings, of one project and of all.

use axum::Json;
use axum::extract::Query;
use axum::http::StatusCode;
use uuid::Uuid;

use super::created;
use crate::api::App;
use crate::api::extract::{Body, Paging, Path};
use crate::domain::identity::binding::{Binding, NewBinding};
use crate::domain::page::Page;
use crate::service::{Caller, Result};

/// Give a role in a project to an issuer's group, subject, address or workflow
#[utoipa::path(post, path = "/v1/projects/{project}/bindings", tag = "identity", operation_id = "bind_role",
    request_body = NewBinding, responses((status = 201, body = Binding)))]
pub async fn create(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Body(new): Body<NewBinding>,
) -> Result<(StatusCode, Json<Binding>)> {
    service.bind_role(&caller, Some(&project), new).await.map(created)
}

/// List a project's bindings
#[utoipa::path(get, path = "/v1/projects/{project}/bindings", tag = "identity", operation_id = "list_bindings",
    params(Paging), responses((status = 200, body = Page<Binding>)))]
pub async fn list(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Binding>>> {
    service.bindings(&caller, Some(&project), paging.into()).await.map(Json)
}

/// Remove a project's binding
#[utoipa::path(delete, path = "/v1/projects/{project}/bindings/{id}", tag = "identity", operation_id = "unbind_role",
    responses((status = 200, body = Binding)))]
pub async fn remove(
    service: App,
    caller: Caller,
    Path((project, id)): Path<(String, Uuid)>,
) -> Result<Json<Binding>> {
    service.unbind_role(&caller, Some(&project), id).await.map(Json)
}

/// Give a role in every project
#[utoipa::path(post, path = "/v1/bindings", tag = "identity", operation_id = "bind_global_role",
    request_body = NewBinding, responses((status = 201, body = Binding)))]
pub async fn create_global(
    service: App,
    caller: Caller,
    Body(new): Body<NewBinding>,
) -> Result<(StatusCode, Json<Binding>)> {
    service.bind_role(&caller, None, new).await.map(created)
}

/// List the bindings that hold in every project
#[utoipa::path(get, path = "/v1/bindings", tag = "identity", operation_id = "list_global_bindings",
    params(Paging), responses((status = 200, body = Page<Binding>)))]
pub async fn list_global(
    service: App,
    caller: Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Binding>>> {
    service.bindings(&caller, None, paging.into()).await.map(Json)
}

/// Remove a binding that holds in every project
#[utoipa::path(delete, path = "/v1/bindings/{id}", tag = "identity", operation_id = "unbind_global_role",
    responses((status = 200, body = Binding)))]
pub async fn remove_global(
    service: App,
    caller: Caller,
    Path(id): Path<Uuid>,
) -> Result<Json<Binding>> {
    service.unbind_role(&caller, None, id).await.map(Json)
}
