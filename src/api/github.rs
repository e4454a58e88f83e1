//! The GitHub App's webhook, linked repositories, and mapped users.

use axum::Json;
use axum::body::Bytes;
use axum::extract::Query;
use axum::http::{HeaderMap, StatusCode};
use utoipa_axum::routes;

use super::extract::{Body, Paging, Path};
use super::{App, Routes};
use crate::domain::page::Page;
use crate::domain::pull::{Link, Mapping, NewLink, NewMapping};
use crate::service::{Caller, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(hear))
        .routes(routes!(linked, link, unlink))
        .routes(routes!(users, map))
        .routes(routes!(unmap))
}

/// Take an event from GitHub
///
/// Its proof is the header `X-Hub-Signature-256`, and no token.
#[utoipa::path(post, path = "/v1/github/events", tag = "github", operation_id = "hear_github",
    request_body = Object, responses((status = 202, description = "The bot will look at the pull request.")))]
async fn hear(service: App, headers: HeaderMap, body: Bytes) -> Result<StatusCode> {
    let signature = headers.get("x-hub-signature-256").and_then(|value| value.to_str().ok());
    service.hear_github(&body, signature.unwrap_or_default()).await.map(|()| StatusCode::ACCEPTED)
}

/// Link the project to its repository
#[utoipa::path(post, path = "/v1/projects/{project}/github", tag = "github", operation_id = "link_repository",
    request_body = NewLink, responses((status = 201, body = Link)))]
async fn link(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Body(new): Body<NewLink>,
) -> Result<(StatusCode, Json<Link>)> {
    Ok((StatusCode::CREATED, Json(service.link_repository(&caller, &project, new).await?)))
}

/// Read the project's link
#[utoipa::path(get, path = "/v1/projects/{project}/github", tag = "github", operation_id = "read_link",
    responses((status = 200, body = Link)))]
async fn linked(service: App, caller: Caller, Path(project): Path<String>) -> Result<Json<Link>> {
    service.linked_repository(&caller, &project).await.map(Json)
}

/// Unlink the project
#[utoipa::path(delete, path = "/v1/projects/{project}/github", tag = "github", operation_id = "unlink_repository",
    responses((status = 200, body = Link)))]
async fn unlink(service: App, caller: Caller, Path(project): Path<String>) -> Result<Json<Link>> {
    service.unlink_repository(&caller, &project).await.map(Json)
}

/// Say who a GitHub user is, so that their reviews count
#[utoipa::path(post, path = "/v1/github/users", tag = "github", operation_id = "map_github_user",
    request_body = NewMapping, responses((status = 201, body = Mapping)))]
async fn map(
    service: App,
    caller: Caller,
    Body(new): Body<NewMapping>,
) -> Result<(StatusCode, Json<Mapping>)> {
    Ok((StatusCode::CREATED, Json(service.map_user(&caller, new).await?)))
}

/// List the GitHub users who are mapped
#[utoipa::path(get, path = "/v1/github/users", tag = "github", operation_id = "list_github_users",
    params(Paging), responses((status = 200, body = Page<Mapping>)))]
async fn users(
    service: App,
    caller: Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Mapping>>> {
    service.mapped_users(&caller, paging.into()).await.map(Json)
}

/// Remove a GitHub user's mapping
#[utoipa::path(delete, path = "/v1/github/users/{login}", tag = "github", operation_id = "unmap_github_user",
    responses((status = 200, body = Mapping)))]
async fn unmap(service: App, caller: Caller, Path(login): Path<String>) -> Result<Json<Mapping>> {
    service.unmap_user(&caller, &login).await.map(Json)
}
