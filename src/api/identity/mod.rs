//! Who is calling: their token, their role bindings, and the tokens that admins issue.

mod bindings;
mod tokens;

use axum::Json;
use axum::http::StatusCode;
use utoipa_axum::routes;

use super::extract::Bearer;
use super::{App, Routes};
use crate::domain::identity::credential::Profile;
use crate::domain::identity::session::SignInLink;
use crate::domain::identity::workflow::Exchanged;
use crate::service::Result;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(me))
        .routes(routes!(exchange))
        .routes(routes!(sign_in_link))
        .routes(routes!(bindings::list, bindings::create))
        .routes(routes!(bindings::remove))
        .routes(routes!(bindings::list_global, bindings::create_global))
        .routes(routes!(bindings::remove_global))
        .routes(routes!(tokens::list, tokens::issue))
        .routes(routes!(tokens::revoke))
        .routes(routes!(tokens::list_global, tokens::issue_global))
        .routes(routes!(tokens::revoke_global))
        .routes(routes!(tokens::revoke_subject))
}

/// Say who the token is, and which roles it has
#[utoipa::path(get, path = "/v1/me", tag = "identity", operation_id = "read_me",
    responses((status = 200, body = Profile)))]
async fn me(service: App, Bearer(token): Bearer) -> Result<Json<Profile>> {
    service.profile(&token).await.map(Json)
}

/// Exchange a GitHub Actions token for one of this service
///
/// Send the workflow's OIDC token as the bearer. It works once, whatever the `Idempotency-Key`.
#[utoipa::path(post, path = "/v1/exchange", tag = "identity", operation_id = "exchange_token",
    responses((status = 201, body = Exchanged)))]
async fn exchange(service: App, Bearer(token): Bearer) -> Result<(StatusCode, Json<Exchanged>)> {
    service.exchange_token(&token).await.map(created)
}

/// Make a link that signs a browser in as this token
///
/// It works once, for at most 24 hours. Each call makes a new one, whatever the `Idempotency-Key`.
#[utoipa::path(post, path = "/v1/sign-in-links", tag = "identity", operation_id = "make_sign_in_link",
    responses((status = 201, body = SignInLink)))]
async fn sign_in_link(
    service: App,
    Bearer(token): Bearer,
) -> Result<(StatusCode, Json<SignInLink>)> {
    service.sign_in_link(&token).await.map(created)
}

fn created<T>(body: T) -> (StatusCode, Json<T>) {
    (StatusCode::CREATED, Json(body))
}
