//! The signed record: its export, its keys, and the provenance that is read from it.

use axum::Json;
use axum::body::Body;
use axum::extract::Query;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::extract::Path;
use super::{App, Routes};
use crate::compiler::Name;
use crate::domain::page::Page;
use crate::domain::record::provenance::Provenance;
use crate::domain::record::succession::KeyTerm;
use crate::service::{Caller, Released, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(export))
        .routes(routes!(keys))
        .routes(routes!(rotate))
        .routes(routes!(of_model))
        .routes(routes!(of_column))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Then {
    /// `prod`, unless given.
    environment: Option<String>,
    /// A timestamp, or a date, which stands for its end in UTC. Now, unless given.
    at: Option<String>,
}

/// Export the signed records as DSSE envelopes, oldest first
#[utoipa::path(get, path = "/v1/projects/{project}/record", tag = "releases", operation_id = "export_record",
    responses((status = 200, content((String = "application/jsonl")))))]
async fn export(service: App, caller: Caller, Path(project): Path<String>) -> Result<Response> {
    let lines = service.export_record(&caller, &project).await?;
    Ok(([(header::CONTENT_TYPE, "application/jsonl")], Body::from_stream(lines)).into_response())
}

/// List the public keys that sign releases, with their endorsements
#[utoipa::path(get, path = "/v1/projects/{project}/keys", tag = "releases", operation_id = "list_keys",
    responses((status = 200, body = Page<KeyTerm>)))]
async fn keys(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
) -> Result<Json<Page<KeyTerm>>> {
    service.keys(&caller, &project).await.map(Json)
}

/// Retire the signing key, for the unused one that the service was started with
#[utoipa::path(post, path = "/v1/keys/rotate", tag = "releases", operation_id = "rotate_key",
    responses((status = 201, body = KeyTerm)))]
async fn rotate(service: App, caller: Caller) -> Result<(StatusCode, Json<KeyTerm>)> {
    Ok((StatusCode::CREATED, Json(service.rotate_key(&caller).await?)))
}

/// Read which release, code and approvers stood behind a model
#[utoipa::path(get, path = "/v1/projects/{project}/provenance/{model}", tag = "releases",
    operation_id = "read_model_provenance", params(Then), responses((status = 200, body = Provenance)))]
async fn of_model(
    service: App,
    caller: Caller,
    Path((project, model)): Path<(String, Name)>,
    Query(Then { environment, at }): Query<Then>,
) -> Result<Json<Provenance>> {
    let of = Released { project: &project, environment: environment.as_deref() };
    service.provenance(&caller, of, (&model, None), at.as_deref()).await.map(Json)
}

/// Read which release, code and approvers stood behind a column
#[utoipa::path(get, path = "/v1/projects/{project}/provenance/{model}/{column}", tag = "releases",
    operation_id = "read_column_provenance", params(Then), responses((status = 200, body = Provenance)))]
async fn of_column(
    service: App,
    caller: Caller,
    Path((project, model, column)): Path<(String, Name, String)>,
    Query(Then { environment, at }): Query<Then>,
) -> Result<Json<Provenance>> {
    let of = Released { project: &project, environment: environment.as_deref() };
    service.provenance(&caller, of, (&model, Some(&column)), at.as_deref()).await.map(Json)
}
