//! The HTTP API: one file to a resource. A handler only translates; the service decides.

mod body;
mod document;
mod environments;
mod evals;
mod events;
mod extract;
mod github;
mod health;
mod identity;
mod inbox;
mod inquiries;
mod inspect;
mod log;
mod metrics;
mod moving;
mod plans;
pub mod problem;
mod products;
mod projects;
mod reconciliation;
mod record;
mod releases;
mod runs;
mod snapshots;
mod warehouses;

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request};
use axum::http::header;
use axum::middleware::{from_fn, from_fn_with_state};
use axum::response::{IntoResponse as _, Response};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::request_id::{MakeRequestUuid, PropagateRequestIdLayer, SetRequestIdLayer};
use tower_http::trace::{DefaultOnResponse, TraceLayer};
use tracing::Level;
use utoipa::openapi::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use utoipa_swagger_ui::{Config, SwaggerUi};

pub use self::body::MAX_BYTES as MAX_BODY_BYTES;
use crate::service::Service;

type App = axum::extract::State<Arc<Service>>;

type Routes = OpenApiRouter<Arc<Service>>;

const MARKDOWN: &str = "text/markdown; charset=utf-8";

/// Users wrote some of it, so no browser may take it for a page.
fn text(kind: &'static str, body: String) -> Response {
    let headers = [(header::CONTENT_TYPE, kind), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
    (headers, body).into_response()
}

/// Registering a route is what documents it.
fn routes() -> (Router<Arc<Service>>, OpenApi) {
    let (router, api) = OpenApiRouter::with_openapi(document::outline())
        .routes(routes!(health::live))
        .routes(routes!(health::ready))
        .routes(routes!(metrics::read))
        .routes(routes!(inspect::governance_schema))
        .routes(routes!(projects::list, projects::create))
        .routes(routes!(projects::read, projects::configure))
        .routes(routes!(environments::list, environments::create))
        .routes(routes!(environments::read, environments::configure, environments::delete))
        .routes(routes!(environments::sweep))
        .routes(routes!(runs::cancel))
        .routes(routes!(runs::mark_loaded))
        .routes(routes!(snapshots::list))
        .routes(routes!(snapshots::read))
        .routes(routes!(plans::list, plans::submit))
        .routes(routes!(plans::forecast))
        .routes(routes!(plans::manifest))
        .routes(routes!(plans::read))
        .routes(routes!(plans::markdown))
        .routes(routes!(evals::attach))
        .routes(routes!(evals::list, evals::register))
        .routes(routes!(evals::remove))
        .routes(routes!(plans::review))
        .routes(routes!(plans::promote))
        .routes(routes!(plans::break_glass))
        .routes(routes!(plans::rebase))
        .routes(routes!(plans::withdraw))
        .routes(routes!(inbox::list))
        .routes(routes!(environments::freeze, environments::unfreeze))
        .routes(routes!(environments::drift))
        .routes(routes!(environments::restore))
        .routes(routes!(releases::list))
        .routes(routes!(releases::read))
        .routes(routes!(releases::roll_back))
        .routes(routes!(runs::start))
        .routes(routes!(runs::list))
        .routes(routes!(runs::read))
        .routes(routes!(inquiries::list_diffs, inquiries::start_diff))
        .routes(routes!(inquiries::read_diff))
        .routes(routes!(inquiries::start_audit))
        .routes(routes!(inquiries::read_audit))
        .routes(routes!(inspect::graph))
        .routes(routes!(inspect::model))
        .routes(routes!(inspect::column))
        .routes(routes!(inspect::render))
        .routes(routes!(inspect::test))
        .routes(routes!(inspect::sources))
        .routes(routes!(log::list))
        .routes(routes!(log::list_all))
        .routes(routes!(log::export))
        .routes(routes!(releases::notes))
        .routes(routes!(releases::files))
        .merge(moving::routes())
        .merge(reconciliation::routes())
        .merge(events::routes())
        .merge(github::routes())
        .merge(products::routes())
        .merge(identity::routes())
        .merge(record::routes())
        .merge(warehouses::routes())
        .split_for_parts();
    (router, document::complete(api))
}

pub fn openapi() -> OpenApi {
    routes().1
}

/// `others` are the routes of the other entrances, which share the limits and the logging.
pub fn router(service: Arc<Service>, others: Router<Arc<Service>>) -> Router {
    let (router, api) = routes();
    // Left alone, Swagger UI would show the document to a public validation service.
    let docs = SwaggerUi::new("/docs")
        .url("/openapi.json", api)
        .config(Config::default().validator_url("none"));
    let trace = TraceLayer::new_for_http()
        .make_span_with(|request: &Request| {
            let id = problem::request_id(request.headers());
            tracing::info_span!("request", id, method = %request.method(), path = request.uri().path())
        })
        .on_response(DefaultOnResponse::new().level(Level::INFO));
    router
        .route_layer(from_fn_with_state(service.clone(), log::refusals))
        .merge(docs)
        .merge(others)
        .layer(DefaultBodyLimit::disable())
        .layer(from_fn_with_state(service.clone(), body::read))
        .layer(CatchPanicLayer::new())
        .layer(from_fn(problem::render))
        .layer(from_fn_with_state(service.clone(), metrics::time))
        .layer(trace)
        .layer(PropagateRequestIdLayer::x_request_id())
        .layer(SetRequestIdLayer::x_request_id(MakeRequestUuid))
        .with_state(service)
}
