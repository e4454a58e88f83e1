//! Lineage, rendered SQL, unit tests and sources.

use axum::Json;
use axum::extract::Query;
use axum::response::{IntoResponse as _, Response};
use serde::Deserialize;
use utoipa::IntoParams;

use super::App;
use super::extract::{Body, Path};
use crate::compiler::{Direction, Name};
use crate::domain::DateTime;
use crate::domain::governance;
use crate::domain::lineage::{ColumnLineage, Diagram, ModelGraph, RenderedModel};
use crate::domain::source::{ProjectFiles, SourcesFile};
use crate::domain::unit_test::{NewTests, TestReport};
use crate::service::{Caller, Released, Result};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Of {
    /// `prod`, unless given.
    environment: Option<String>,
}

impl Of {
    fn released<'a>(&'a self, project: &'a str) -> Released<'a> {
        Released { project, environment: self.environment.as_deref() }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Drawing {
    /// Selectors, separated by commas: `+shop.orders,tag:core`.
    select: Option<String>,
    /// A diagram as text, in place of JSON.
    #[param(inline)]
    format: Option<Diagram>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Heading {
    /// `upstream`, unless given.
    #[param(inline)]
    direction: Option<Direction>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Batch {
    /// The batch's start. One interval before its end, unless given.
    #[serde(default, deserialize_with = "crate::domain::era::optional")]
    start: Option<DateTime>,
    /// The first instant after the batch. That of the latest interval, unless given.
    #[serde(default, deserialize_with = "crate::domain::era::optional")]
    end: Option<DateTime>,
}

/// Read the graph of released models
#[utoipa::path(get, path = "/v1/projects/{project}/lineage", tag = "lineage", operation_id = "read_graph",
    params(Of, Drawing),
    responses((status = 200, content((ModelGraph = "application/json"), (String = "text/plain")))))]
pub async fn graph(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(of): Query<Of>,
    Query(drawing): Query<Drawing>,
) -> Result<Response> {
    // In a query string an unescaped `+` arrives as a space, which no selector starts or ends with.
    let selectors = drawing.select.iter().flat_map(|list| list.split(',')).map(|selector| {
        let [up, down] = [selector.starts_with(' '), selector.ends_with(' ')]
            .map(|is| if is { "+" } else { "" });
        format!("{up}{}{down}", selector.trim())
    });
    let selectors: Vec<_> = selectors.collect();
    let graph = service.model_graph(&caller, of.released(&project), &selectors).await?;
    Ok(match drawing.format {
        Some(diagram) => graph.draw(diagram).into_response(),
        None => Json(graph).into_response(),
    })
}

/// Read what lies upstream or downstream of a model or source
#[utoipa::path(get, path = "/v1/projects/{project}/lineage/{model}", tag = "lineage",
    operation_id = "read_model_lineage", params(Of, Heading), responses((status = 200, body = ModelGraph)))]
pub async fn model(
    service: App,
    caller: Caller,
    Path((project, model)): Path<(String, Name)>,
    Query(of): Query<Of>,
    Query(Heading { direction }): Query<Heading>,
) -> Result<Json<ModelGraph>> {
    let direction = direction.unwrap_or(Direction::Upstream);
    service.model_lineage(&caller, of.released(&project), &model, direction).await.map(Json)
}

/// Follow a column upstream or downstream
#[utoipa::path(get, path = "/v1/projects/{project}/lineage/{model}/{column}", tag = "lineage",
    operation_id = "read_column_lineage", params(Of, Heading), responses((status = 200, body = ColumnLineage)))]
pub async fn column(
    service: App,
    caller: Caller,
    Path((project, model, column)): Path<(String, Name, String)>,
    Query(of): Query<Of>,
    Query(Heading { direction }): Query<Heading>,
) -> Result<Json<ColumnLineage>> {
    let direction = direction.unwrap_or(Direction::Upstream);
    service
        .column_lineage(&caller, of.released(&project), (&model, &column), direction)
        .await
        .map(Json)
}

/// Read a released model's SQL, with its macros expanded
#[utoipa::path(get, path = "/v1/projects/{project}/render/{model}", tag = "lineage",
    operation_id = "render_model", params(Of, Batch), responses((status = 200, body = RenderedModel)))]
pub async fn render(
    service: App,
    caller: Caller,
    Path((project, model)): Path<(String, Name)>,
    Query(of): Query<Of>,
    Query(batch): Query<Batch>,
) -> Result<Json<RenderedModel>> {
    service.render(&caller, of.released(&project), &model, (batch.start, batch.end)).await.map(Json)
}

/// Run a project's unit tests, storing nothing
#[utoipa::path(post, path = "/v1/projects/{project}/tests", tag = "plans", operation_id = "run_tests",
    request_body = NewTests, responses((status = 200, body = TestReport)))]
pub async fn test(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Body(new): Body<NewTests>,
) -> Result<Json<TestReport>> {
    service.test(&caller, &project, new).await.map(Json)
}

/// Describe a project's sources, as `external_models.yaml`
#[utoipa::path(post, path = "/v1/projects/{project}/external-models", tag = "plans",
    operation_id = "describe_sources", request_body = ProjectFiles, responses((status = 200, body = SourcesFile)))]
pub async fn sources(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Body(ProjectFiles { files }): Body<ProjectFiles>,
) -> Result<Json<SourcesFile>> {
    service.describe_sources(&caller, &project, files).await.map(Json)
}

/// The JSON Schema of governance.yaml
#[utoipa::path(get, path = "/governance.schema.json", tag = "service", operation_id = "governance_schema",
    responses((status = 200, body = Object)))]
pub async fn governance_schema() -> Json<serde_json::Value> {
    Json(governance::json_schema())
}
