//! Issued tokens, and revocation.

use axum::Json;
use axum::extract::Query;
use axum::http::StatusCode;
use uuid::Uuid;

use super::created;
use crate::api::App;
use crate::api::extract::{Body, Paging, Path};
use crate::domain::identity::issued::{
    IssuedToken, NewProjectToken, NewRevocation, NewToken, Revocation, SignedToken,
};
use crate::domain::page::Page;
use crate::service::{Caller, Result};

/// Issue a token for a project's pipeline
#[utoipa::path(post, path = "/v1/projects/{project}/tokens", tag = "identity", operation_id = "issue_token",
    request_body = NewProjectToken, responses((status = 201, body = SignedToken)))]
pub async fn issue(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Body(new): Body<NewProjectToken>,
) -> Result<(StatusCode, Json<SignedToken>)> {
    service.issue_project_token(&caller, &project, new).await.map(created)
}

/// List a project's tokens, without their secrets
#[utoipa::path(get, path = "/v1/projects/{project}/tokens", tag = "identity", operation_id = "list_tokens",
    params(Paging), responses((status = 200, body = Page<IssuedToken>)))]
pub async fn list(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<IssuedToken>>> {
    service.tokens(&caller, Some(&project), paging.into()).await.map(Json)
}

/// Revoke a project's token
#[utoipa::path(delete, path = "/v1/projects/{project}/tokens/{id}", tag = "identity", operation_id = "revoke_token",
    responses((status = 200, body = IssuedToken)))]
pub async fn revoke(
    service: App,
    caller: Caller,
    Path((project, id)): Path<(String, Uuid)>,
) -> Result<Json<IssuedToken>> {
    service.revoke_token(&caller, Some(&project), id).await.map(Json)
}

/// Issue a token for anyone
///
/// In quorums and in the ban on self-approval it also counts as the admin who issued it.
#[utoipa::path(post, path = "/v1/tokens", tag = "identity", operation_id = "issue_global_token",
    request_body = NewToken, responses((status = 201, body = SignedToken)))]
pub async fn issue_global(
    service: App,
    caller: Caller,
    Body(new): Body<NewToken>,
) -> Result<(StatusCode, Json<SignedToken>)> {
    service.issue_global_token(&caller, new).await.map(created)
}

/// List the tokens that belong to no project, without their secrets
#[utoipa::path(get, path = "/v1/tokens", tag = "identity", operation_id = "list_global_tokens",
    params(Paging), responses((status = 200, body = Page<IssuedToken>)))]
pub async fn list_global(
    service: App,
    caller: Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<IssuedToken>>> {
    service.tokens(&caller, None, paging.into()).await.map(Json)
}

/// Revoke a token that belongs to no project
#[utoipa::path(delete, path = "/v1/tokens/{id}", tag = "identity", operation_id = "revoke_global_token",
    responses((status = 200, body = IssuedToken)))]
pub async fn revoke_global(
    service: App,
    caller: Caller,
    Path(id): Path<Uuid>,
) -> Result<Json<IssuedToken>> {
    service.revoke_token(&caller, None, id).await.map(Json)
}

/// Revoke every token that a subject has, or has issued, up to now
#[utoipa::path(post, path = "/v1/revocations", tag = "identity", operation_id = "revoke_subject",
    request_body = NewRevocation, responses((status = 201, body = Revocation)))]
pub async fn revoke_subject(
    service: App,
    caller: Caller,
    Body(new): Body<NewRevocation>,
) -> Result<(StatusCode, Json<Revocation>)> {
    service.revoke_subject(&caller, new).await.map(created)
}
