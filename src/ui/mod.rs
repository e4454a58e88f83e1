//! The pages: HTML made on the server, under the same roles as the API. They work without
//! JavaScript, which only adds live progress.

mod diagram;
mod document;
mod environments;
mod inbox;
mod layout;
mod lineage;
mod parts;
mod plan;
mod products;
mod releases;
mod runs;
mod sign_in;
mod visitor;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};

use crate::service::{Error, Service};

type App = State<Arc<Service>>;

type Page = Result<Response, Failure>;

/// No inline script or style, and nothing from anywhere else.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

pub fn routes(service: &Arc<Service>) -> Router<Arc<Service>> {
    Router::new()
        .route("/", get(async || Redirect::to("/ui")))
        .route("/sign-in", get(sign_in::page).post(sign_in::follow_link))
        .route("/sign-in/callback", get(sign_in::finish))
        .route("/sign-in/at/{issuer}", get(sign_in::begin))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/ui", get(inbox::inbox))
        .route("/ui/", get(async || Redirect::to("/ui")))
        .route("/ui/{project}", get(inbox::plans))
        .route("/ui/{project}/plans/{id}", get(plan::page).post(plan::act))
        .route("/ui/{project}/plans/{id}/progress", get(plan::progress))
        .route("/ui/{project}/plans/{id}/changes/{model}", get(plan::change))
        .route("/ui/{project}/products", get(products::list))
        .route("/ui/{project}/products/{name}", get(products::page).post(products::hold))
        .route("/ui/{project}/releases", get(releases::list))
        .route("/ui/{project}/releases/{number}", get(releases::page).post(releases::roll_back))
        .route("/ui/{project}/releases/{number}/packet", get(releases::packet))
        .route("/ui/{project}/lineage", get(lineage::search))
        .route("/ui/{project}/lineage/{model}", get(lineage::page))
        .route("/ui/{project}/environments", get(environments::list))
        .route("/ui/{project}/environments/{name}", get(environments::page).post(runs::start))
        .route("/ui/{project}/runs/{id}", get(runs::page))
        .route("/ui/{project}/runs/{id}/progress", get(runs::progress))
        .route("/ui/{project}/{*rest}", get(async || StatusCode::NOT_FOUND))
        .route_layer(from_fn_with_state(service.clone(), finish))
        .route("/assets/{name}", get(layout::asset))
}

/// Why there is no page. [`finish`] tells it, since that knows the request.
#[derive(Clone)]
pub struct Failure(StatusCode, String);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let is_told = error.is_refusal() || matches!(error, Error::Unavailable(_));
        let message = if is_told { error.to_string() } else { String::new() };
        Self(error.into_response().status(), message)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.0, axum::Extension(self)).into_response()
    }
}

/// Makes a page of every error, and guards every page.
async fn finish(State(service): App, request: Request, next: Next) -> Response {
    let wanted = request.uri().path_and_query().map(ToString::to_string).unwrap_or_default();
    let mut response = next.run(request).await;
    let status = response.status();
    let is_page = response
        .headers()
        .get(header::CONTENT_TYPE)
        .is_some_and(|it| it.as_bytes().starts_with(b"text/html"));
    if (status.is_client_error() || status.is_server_error()) && !is_page {
        let message = response.extensions().get::<Failure>().map_or("", |failure| &failure.1);
        response = match status {
            StatusCode::UNAUTHORIZED => {
                let page = sign_in::choices(&service, &wanted, message);
                (status, [(header::WWW_AUTHENTICATE, "Bearer")], page).into_response()
            }
            _ => (status, layout::failure(status, message)).into_response(),
        };
    }
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
