//! Whether the state database and the warehouse agree.

use axum::Json;
use utoipa_axum::routes;

use super::extract::Path;
use super::{App, Routes};
use crate::domain::reconciliation::Reconciliation;
use crate::service::{Caller, Result};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(read)).routes(routes!(let_go))
}

/// List the environments whose release is not the one that the warehouse shows
#[utoipa::path(get, path = "/v1/projects/{project}/reconciliation", tag = "environments",
    operation_id = "read_reconciliation", responses((status = 200, body = Reconciliation)))]
async fn read(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
) -> Result<Json<Reconciliation>> {
    service.reconciliation(&caller, &project).await.map(Json)
}

/// Let go of those environments
///
/// The views of `prod` stay as they are, for an adoption to take up. Any other environment's are dropped.
#[utoipa::path(post, path = "/v1/projects/{project}/reconciliation/let-go", tag = "environments",
    operation_id = "let_go", responses((status = 200, body = Reconciliation)))]
async fn let_go(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
) -> Result<Json<Reconciliation>> {
    service.let_go(&caller, &project).await.map(Json)
}
