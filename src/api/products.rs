//! `/v1/projects/{project}/products`.

use axum::Json;
use axum::extract::Query;
use serde::Deserialize;
use utoipa::IntoParams;

use super::App;
use super::extract::{Body, Path};
use crate::domain::environment::PRODUCTION;
use crate::domain::status::{NewHold, ProductStatus};
use crate::service::{Caller, Result};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Place {
    /// `prod`, unless given.
    environment: Option<String>,
}

impl Place {
    fn name(&self) -> &str {
        self.environment.as_deref().unwrap_or(PRODUCTION)
    }
}

/// Ask whether a product is safe to use
#[utoipa::path(get, path = "/v1/projects/{project}/products/{name}/status", tag = "products",
    operation_id = "read_product_status", params(Place), responses((status = 200, body = ProductStatus)))]
pub async fn status(
    service: App,
    caller: Caller,
    Path((project, name)): Path<(String, String)>,
    Query(place): Query<Place>,
) -> Result<Json<ProductStatus>> {
    service.product_status(&caller, &project, place.name(), &name).await.map(Json)
}

/// Say that a product is not safe to use
///
/// For its owners, and for a releaser.
#[utoipa::path(post, path = "/v1/projects/{project}/products/{name}/hold", tag = "products",
    operation_id = "hold_product", params(Place), request_body = NewHold,
    responses((status = 200, body = ProductStatus)))]
pub async fn hold(
    service: App,
    caller: Caller,
    Path((project, name)): Path<(String, String)>,
    Query(place): Query<Place>,
    Body(new): Body<NewHold>,
) -> Result<Json<ProductStatus>> {
    service.hold(&caller, &project, place.name(), &name, Some(new)).await.map(Json)
}

/// Lift a product's hold
#[utoipa::path(delete, path = "/v1/projects/{project}/products/{name}/hold", tag = "products",
    operation_id = "unhold_product", params(Place), responses((status = 200, body = ProductStatus)))]
pub async fn unhold(
    service: App,
    caller: Caller,
    Path((project, name)): Path<(String, String)>,
    Query(place): Query<Place>,
) -> Result<Json<ProductStatus>> {
    service.hold(&caller, &project, place.name(), &name, None).await.map(Json)
}
