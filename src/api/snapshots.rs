//! `/v1/projects/{project}/snapshots`.

use axum::Json;
use axum::extract::Query;
use serde::Deserialize;
use utoipa::IntoParams;
use uuid::Uuid;

use super::App;
use super::extract::{Paging, Path};
use crate::compiler::Name;
use crate::domain::page::Page;
use crate::domain::snapshot::Snapshot;
use crate::service::{Caller, Result, SnapshotFilter};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    model: Option<Name>,
    /// Only what this environment serves now.
    environment: Option<String>,
}

/// List snapshots
#[utoipa::path(get, path = "/v1/projects/{project}/snapshots", tag = "snapshots",
    operation_id = "list_snapshots", params(Filter, Paging), responses((status = 200, body = Page<Snapshot>)))]
pub async fn list(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Snapshot>>> {
    let filter = SnapshotFilter { model: filter.model, environment: filter.environment };
    service.snapshots(&caller, &project, filter, paging.into()).await.map(Json)
}

/// Read a snapshot
#[utoipa::path(get, path = "/v1/projects/{project}/snapshots/{id}", tag = "snapshots",
    operation_id = "read_snapshot", responses((status = 200, body = Snapshot)))]
pub async fn read(
    service: App,
    caller: Caller,
    Path((project, id)): Path<(String, Uuid)>,
) -> Result<Json<Snapshot>> {
    service.snapshot(&caller, &project, id.into()).await.map(Json)
}
