//! `/v1/warehouses`.

use axum::Json;
use axum::extract::Query;
use axum::http::StatusCode;
use utoipa_axum::routes;

use super::extract::{Body, Paging, Path};
use super::{App, Routes};
use crate::domain::page::Page;
use crate::domain::registration::{NewWarehouse, Registration, WarehouseSettings};
use crate::service::{Caller, Result};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list, register)).routes(routes!(read, configure))
}

/// Register a warehouse
///
/// Its logins are checked first, and a 422 says what is wrong with them.
#[utoipa::path(post, path = "/v1/warehouses", tag = "warehouses", operation_id = "register_warehouse",
    request_body = NewWarehouse, responses((status = 201, body = Registration)))]
async fn register(
    service: App,
    caller: Caller,
    Body(new): Body<NewWarehouse>,
) -> Result<(StatusCode, Json<Registration>)> {
    Ok((StatusCode::CREATED, Json(service.register_warehouse(&caller, new).await?)))
}

/// List warehouses
#[utoipa::path(get, path = "/v1/warehouses", tag = "warehouses", operation_id = "list_warehouses",
    params(Paging), responses((status = 200, body = Page<Registration>)))]
async fn list(
    service: App,
    caller: Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Registration>>> {
    service.registrations(&caller, paging.into()).await.map(Json)
}

/// Read a warehouse
#[utoipa::path(get, path = "/v1/warehouses/{name}", tag = "warehouses", operation_id = "read_warehouse",
    responses((status = 200, body = Registration)))]
async fn read(
    service: App,
    caller: Caller,
    Path(name): Path<String>,
) -> Result<Json<Registration>> {
    service.registration(&caller, &name).await.map(Json)
}

/// Set a warehouse's concurrency
#[utoipa::path(patch, path = "/v1/warehouses/{name}", tag = "warehouses", operation_id = "configure_warehouse",
    request_body = WarehouseSettings, responses((status = 200, body = Registration)))]
async fn configure(
    service: App,
    caller: Caller,
    Path(name): Path<String>,
    Body(settings): Body<WarehouseSettings>,
) -> Result<Json<Registration>> {
    service.configure_warehouse(&caller, &name, settings).await.map(Json)
}
