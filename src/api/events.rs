//! The feed, OpenLineage, and the subscriptions that push both.

use axum::Json;
use axum::extract::Query;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{Body, Paging, Path, Waiting};
use super::{App, Routes};
use crate::domain::event::Feed;
use crate::domain::page::{Page, Window};
use crate::domain::subscription::{Delivery, NewReplay, NewSubscription, Replay, Subscription};
use crate::service::{Caller, Result};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(feed))
        .routes(routes!(openlineage))
        .routes(routes!(list, subscribe))
        .routes(routes!(unsubscribe))
        .routes(routes!(rotate))
        .routes(routes!(deliveries))
        .routes(routes!(replay))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Position {
    /// The `next` of the answer before, or an event's `sequence`. The feed's start, unless given.
    #[param(value_type = Option<String>)]
    after: Option<i64>,
    /// 50 unless given, and at most 500.
    #[param(value_type = Option<u32>, minimum = 1)]
    limit: Option<std::num::NonZeroU32>,
}

/// Follow what happens in the project, oldest first
///
/// Going on from `next` never skips an event. A catalog is not shown those about plans.
#[utoipa::path(get, path = "/v1/projects/{project}/feed", tag = "events", operation_id = "read_feed",
    params(Position, Waiting), responses((status = 200, body = Feed)))]
async fn feed(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(Position { after, limit }): Query<Position>,
    Query(waiting): Query<Waiting>,
) -> Result<Json<Feed>> {
    let limit = Window::from(Paging { cursor: None, limit }).limit;
    service.feed(&caller, &project, after.unwrap_or(0), limit, waiting.into()).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Place {
    /// The protected ones, unless given.
    environment: Option<String>,
}

/// A RunEvent of OpenLineage 2-0-2.
#[derive(Serialize, ToSchema)]
#[schema(value_type = Object)]
struct OpenLineageEvent(Value);

/// List releases and runs as OpenLineage events
///
/// `limit` counts releases and runs, whose events always come together.
#[utoipa::path(get, path = "/v1/projects/{project}/openlineage", tag = "events", operation_id = "list_openlineage",
    params(Place, Paging), responses((status = 200, body = Page<OpenLineageEvent>)))]
async fn openlineage(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(Place { environment }): Query<Place>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<OpenLineageEvent>>> {
    let page = service.openlineage(&caller, &project, environment.as_deref(), paging.into());
    Ok(Json(page.await?.map(OpenLineageEvent)))
}

/// Have events sent to a webhook, to Slack, by mail or to a catalog
#[utoipa::path(post, path = "/v1/projects/{project}/subscriptions", tag = "events", operation_id = "subscribe",
    request_body = NewSubscription, responses((status = 201, body = Subscription)))]
async fn subscribe(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Body(new): Body<NewSubscription>,
) -> Result<(StatusCode, Json<Subscription>)> {
    Ok((StatusCode::CREATED, Json(service.subscribe(&caller, &project, new).await?)))
}

/// List subscriptions
#[utoipa::path(get, path = "/v1/projects/{project}/subscriptions", tag = "events", operation_id = "list_subscriptions",
    params(Paging), responses((status = 200, body = Page<Subscription>)))]
async fn list(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Subscription>>> {
    service.subscriptions(&caller, &project, paging.into()).await.map(Json)
}

/// Remove a subscription, with its deliveries
#[utoipa::path(delete, path = "/v1/projects/{project}/subscriptions/{name}", tag = "events",
    operation_id = "unsubscribe", responses((status = 200, body = Subscription)))]
async fn unsubscribe(
    service: App,
    caller: Caller,
    Path((project, name)): Path<(String, String)>,
) -> Result<Json<Subscription>> {
    service.unsubscribe(&caller, &project, &name).await.map(Json)
}

/// Give a webhook a new secret
///
/// For 24 hours, messages are signed with the old one too.
#[utoipa::path(post, path = "/v1/projects/{project}/subscriptions/{name}/rotate", tag = "events",
    operation_id = "rotate_secret", responses((status = 200, body = Subscription)))]
async fn rotate(
    service: App,
    caller: Caller,
    Path((project, name)): Path<(String, String)>,
) -> Result<Json<Subscription>> {
    service.rotate_secret(&caller, &project, &name).await.map(Json)
}

/// List a subscription's deliveries of the last 30 days
#[utoipa::path(get, path = "/v1/projects/{project}/subscriptions/{name}/deliveries", tag = "events",
    operation_id = "list_deliveries", params(Paging), responses((status = 200, body = Page<Delivery>)))]
async fn deliveries(
    service: App,
    caller: Caller,
    Path((project, name)): Path<(String, String)>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Delivery>>> {
    service.deliveries(&caller, &project, &name, paging.into()).await.map(Json)
}

/// Send a subscription the events that it has not had
///
/// Those from before it was made too. A disabled subscription is enabled again.
#[utoipa::path(post, path = "/v1/projects/{project}/subscriptions/{name}/replay", tag = "events",
    operation_id = "replay_events", request_body = NewReplay, responses((status = 202, body = Replay)))]
async fn replay(
    service: App,
    caller: Caller,
    Path((project, name)): Path<(String, String)>,
    Body(new): Body<NewReplay>,
) -> Result<(StatusCode, Json<Replay>)> {
    Ok((StatusCode::ACCEPTED, Json(service.replay(&caller, &project, &name, new).await?)))
}
