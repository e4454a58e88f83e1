//! Moving in and out: the checkup, and ejections. Shadows and adoptions are plans.

use axum::Json;
use axum::extract::Query;
use axum::http::StatusCode;
use utoipa_axum::routes;
use uuid::Uuid;

use super::extract::{Body, Path, Waiting};
use super::{App, Routes};
use crate::domain::checkup::Checkup;
use crate::domain::ejection::{Ejection, NewEjection};
use crate::domain::source::ProjectFiles;
use crate::service::{Caller, Result};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(check_up)).routes(routes!(eject)).routes(routes!(read_ejection))
}

/// Find what in a project and the warehouse will not work, storing nothing
///
/// A project that does not compile is no error here: its faults are in the answer.
#[utoipa::path(post, path = "/v1/projects/{project}/checkup", tag = "plans", operation_id = "check_up",
    request_body = ProjectFiles, responses((status = 200, body = Checkup)))]
async fn check_up(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Body(ProjectFiles { files }): Body<ProjectFiles>,
) -> Result<Json<Checkup>> {
    service.check_up(&caller, &project, files).await.map(Json)
}

/// Leave plain tables under the public names, and stop serving `prod`
#[utoipa::path(post, path = "/v1/projects/{project}/ejections", tag = "environments",
    operation_id = "start_ejection", request_body = NewEjection,
    responses((status = 202, body = Ejection), (status = 200, body = Ejection, description = "A dry run")))]
async fn eject(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Body(new): Body<NewEjection>,
) -> Result<(StatusCode, Json<Ejection>)> {
    let status = if new.dry_run { StatusCode::OK } else { StatusCode::ACCEPTED };
    Ok((status, Json(service.eject(&caller, &project, new).await?)))
}

/// Read an ejection
#[utoipa::path(get, path = "/v1/projects/{project}/ejections/{id}", tag = "environments",
    operation_id = "read_ejection", params(Waiting), responses((status = 200, body = Ejection)))]
async fn read_ejection(
    service: App,
    caller: Caller,
    Path((project, id)): Path<(String, Uuid)>,
    Query(waiting): Query<Waiting>,
) -> Result<Json<Ejection>> {
    service.ejection(&caller, &project, id.into(), waiting.into()).await.map(Json)
}
