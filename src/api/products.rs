//! `/v1/projects/{project}/products` and `consumers`.

use axum::Json;
use axum::extract::Query;
use axum::response::Response;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::extract::{Body, Paging, Path};
use super::{App, MARKDOWN, Routes, text};
use crate::domain::listing::{ListedConsumer, ListedProduct, ProductReport};
use crate::domain::page::Page;
use crate::domain::status::{NewHold, ProductRelease, ProductStatus};
use crate::domain::suggestion::SuggestedConsumer;
use crate::service::{Caller, Released, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list))
        .routes(routes!(read))
        .routes(routes!(status))
        .routes(routes!(hold, unhold))
        .routes(routes!(contract))
        .routes(routes!(history))
        .routes(routes!(notes))
        .routes(routes!(consumers))
        .routes(routes!(suggestions))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Place {
    /// `prod`, unless given.
    environment: Option<String>,
}

impl Place {
    fn of<'a>(&'a self, project: &'a str) -> Released<'a> {
        Released { project, environment: self.environment.as_deref() }
    }
}

/// List products, by name
#[utoipa::path(get, path = "/v1/projects/{project}/products", tag = "products", operation_id = "list_products",
    params(Place), responses((status = 200, body = Page<ListedProduct>)))]
async fn list(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(place): Query<Place>,
) -> Result<Json<Page<ListedProduct>>> {
    service.products(&caller, place.of(&project)).await.map(Page::whole).map(Json)
}

/// Read a product, with its views, their columns, and its versions
#[utoipa::path(get, path = "/v1/projects/{project}/products/{name}", tag = "products", operation_id = "read_product",
    params(Place), responses((status = 200, body = ProductReport)))]
async fn read(
    service: App,
    caller: Caller,
    Path((project, name)): Path<(String, String)>,
    Query(place): Query<Place>,
) -> Result<Json<ProductReport>> {
    service.product(&caller, place.of(&project), &name).await.map(Json)
}

/// Ask whether a product is safe to use
#[utoipa::path(get, path = "/v1/projects/{project}/products/{name}/status", tag = "products",
    operation_id = "read_product_status", params(Place), responses((status = 200, body = ProductStatus)))]
async fn status(
    service: App,
    caller: Caller,
    Path((project, name)): Path<(String, String)>,
    Query(place): Query<Place>,
) -> Result<Json<ProductStatus>> {
    service.product_status(&caller, place.of(&project), &name).await.map(Json)
}

/// Say that a product is not safe to use
///
/// For its owners, and for a releaser.
#[utoipa::path(post, path = "/v1/projects/{project}/products/{name}/hold", tag = "products",
    operation_id = "hold_product", params(Place), request_body = NewHold,
    responses((status = 200, body = ProductStatus)))]
async fn hold(
    service: App,
    caller: Caller,
    Path((project, name)): Path<(String, String)>,
    Query(place): Query<Place>,
    Body(new): Body<NewHold>,
) -> Result<Json<ProductStatus>> {
    service.hold(&caller, place.of(&project), &name, Some(new)).await.map(Json)
}

/// Lift a product's hold
#[utoipa::path(delete, path = "/v1/projects/{project}/products/{name}/hold", tag = "products",
    operation_id = "unhold_product", params(Place), responses((status = 200, body = ProductStatus)))]
async fn unhold(
    service: App,
    caller: Caller,
    Path((project, name)): Path<(String, String)>,
    Query(place): Query<Place>,
) -> Result<Json<ProductStatus>> {
    service.hold(&caller, place.of(&project), &name, None).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Part {
    /// Only the views in this schema. A tool tests one server, and a server names one schema.
    schema: Option<String>,
}

/// Export a product's contract in the Open Data Contract Standard
///
/// Its own, with the servers filled in; or else a draft that describes its views as they are.
#[utoipa::path(get, path = "/v1/projects/{project}/products/{name}/contract.yaml", tag = "products",
    operation_id = "export_contract", params(Place, Part),
    responses((status = 200, body = Object, content_type = "application/yaml")))]
async fn contract(
    service: App,
    caller: Caller,
    Path((project, name)): Path<(String, String)>,
    Query(place): Query<Place>,
    Query(Part { schema }): Query<Part>,
) -> Result<Response> {
    let yaml = service.contract(&caller, place.of(&project), &name, schema.as_deref()).await?;
    Ok(text("application/yaml", yaml))
}

/// List the releases that changed a product
#[utoipa::path(get, path = "/v1/projects/{project}/products/{name}/releases", tag = "products",
    operation_id = "list_product_releases", params(Place, Paging), responses((status = 200, body = Page<ProductRelease>)))]
async fn history(
    service: App,
    caller: Caller,
    Path((project, name)): Path<(String, String)>,
    Query(place): Query<Place>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<ProductRelease>>> {
    service.product_history(&caller, place.of(&project), &name, paging.into()).await.map(Json)
}

/// Read a product's release notes, newest first, at most 20 to a page
#[utoipa::path(get, path = "/v1/projects/{project}/products/{name}/notes.md", tag = "products",
    operation_id = "read_product_notes", params(Place, Paging),
    responses((status = 200, body = String, content_type = "text/markdown")))]
async fn notes(
    service: App,
    caller: Caller,
    Path((project, name)): Path<(String, String)>,
    Query(place): Query<Place>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    let notes = service.product_notes(&caller, place.of(&project), &name, paging.into()).await?;
    Ok(text(MARKDOWN, notes.markdown()))
}

/// List the consumers that are declared, by name
#[utoipa::path(get, path = "/v1/projects/{project}/consumers", tag = "products", operation_id = "list_consumers",
    params(Place), responses((status = 200, body = Page<ListedConsumer>)))]
async fn consumers(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(place): Query<Place>,
) -> Result<Json<Page<ListedConsumer>>> {
    service.consumers(&caller, place.of(&project)).await.map(Page::whole).map(Json)
}

/// Suggest consumers that nobody declared, from the warehouse's views and grants
#[utoipa::path(get, path = "/v1/projects/{project}/consumers/suggested", tag = "products",
    operation_id = "suggest_consumers", params(Place), responses((status = 200, body = Page<SuggestedConsumer>)))]
async fn suggestions(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(place): Query<Place>,
) -> Result<Json<Page<SuggestedConsumer>>> {
    service.suggest_consumers(&caller, place.of(&project)).await.map(Page::whole).map(Json)
}
