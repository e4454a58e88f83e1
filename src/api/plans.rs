//! `/v1/projects/{project}/plans`.

use axum::Json;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use utoipa::IntoParams;
use uuid::Uuid;

use super::extract::{Body, Paging, Path, Waiting};
use super::{App, MARKDOWN, text};
use crate::domain::break_glass::NewBreakGlass;
use crate::domain::document::{Detail, Document};
use crate::domain::forecast::Forecast;
use crate::domain::page::Page;
use crate::domain::plan::{
    NewPlan, NewPromotion, NewRebase, NewWithdrawal, Plan, PlanReport, Status,
};
use crate::domain::review::{NewReview, ReviewReceipt};
use crate::domain::upload::Manifest;
use crate::service::{Caller, PlanFilter, Result};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    environment: Option<String>,
    status: Option<Status>,
    key: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Target {
    /// The plan's. `prod` unless given.
    environment: Option<String>,
}

/// Submit a project as a plan
///
/// Answers 422, with the file, line and column of every fault, where it does not compile.
#[utoipa::path(post, path = "/v1/projects/{project}/plans", tag = "plans", operation_id = "submit_plan",
    request_body = NewPlan, responses((status = 202, body = PlanReport)))]
pub async fn submit(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Body(new): Body<NewPlan>,
) -> Result<(StatusCode, Json<PlanReport>)> {
    Ok((StatusCode::ACCEPTED, Json(service.submit(&caller, &project, new).await?)))
}

/// Tell what a plan would rebuild, and who would be asked
///
/// It answers at once, and builds and stores nothing.
#[utoipa::path(post, path = "/v1/projects/{project}/impact", tag = "plans", operation_id = "forecast_plan",
    request_body = NewPlan, responses((status = 200, body = Forecast)))]
pub async fn forecast(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Body(new): Body<NewPlan>,
) -> Result<Json<Forecast>> {
    service.forecast(&caller, &project, new).await.map(Json)
}

/// List the files that a plan need not send again
///
/// A plan with their `bundle` as its `base` sends only those that differ.
#[utoipa::path(get, path = "/v1/projects/{project}/manifest", tag = "plans", operation_id = "read_manifest",
    params(Target), responses((status = 200, body = Manifest)))]
pub async fn manifest(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(Target { environment }): Query<Target>,
) -> Result<Json<Manifest>> {
    service.manifest(&caller, &project, environment.as_deref()).await.map(Json)
}

/// List plans, without their packets
#[utoipa::path(get, path = "/v1/projects/{project}/plans", tag = "plans", operation_id = "list_plans",
    params(Filter, Paging), responses((status = 200, body = Page<Plan>)))]
pub async fn list(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Plan>>> {
    let filter =
        PlanFilter { environment: filter.environment, status: filter.status, key: filter.key };
    service.plans(&caller, &project, filter, paging.into()).await.map(Json)
}

/// Read a plan, with its packet and reviews
#[utoipa::path(get, path = "/v1/projects/{project}/plans/{id}", tag = "plans", operation_id = "read_plan",
    params(Waiting), responses((status = 200, body = PlanReport)))]
pub async fn read(
    service: App,
    caller: Caller,
    Path((project, id)): Path<(String, Uuid)>,
    Query(waiting): Query<Waiting>,
) -> Result<Json<PlanReport>> {
    service.plan(&caller, &project, id.into(), waiting.into()).await.map(Json)
}

/// Read a plan's packet as Markdown
#[utoipa::path(get, path = "/v1/projects/{project}/plans/{id}/packet.md", tag = "plans", operation_id = "read_packet",
    params(Waiting), responses((status = 200, body = String, content_type = "text/markdown")))]
pub async fn markdown(
    service: App,
    caller: Caller,
    Path((project, id)): Path<(String, Uuid)>,
    Query(waiting): Query<Waiting>,
) -> Result<Response> {
    let report = service.plan(&caller, &project, id.into(), waiting.into()).await?;
    Ok(text(MARKDOWN, Document::of_plan(&report, Detail::Changes).markdown()))
}

/// Approve, reject or comment on a plan, or withdraw a decision
///
/// Answers 403 to its submitter and authors, 409 for another packet's digest, and 422 where an
/// approval does not accept the reviewer's suspicious findings.
#[utoipa::path(post, path = "/v1/projects/{project}/plans/{id}/reviews", tag = "plans",
    operation_id = "review_plan", request_body = NewReview, responses((status = 201, body = ReviewReceipt)))]
pub async fn review(
    service: App,
    caller: Caller,
    Path((project, id)): Path<(String, Uuid)>,
    Body(new): Body<NewReview>,
) -> Result<(StatusCode, Json<ReviewReceipt>)> {
    Ok((StatusCode::CREATED, Json(service.review(&caller, &project, id.into(), new).await?)))
}

/// Make an approved plan live
///
/// Answers 409, naming what is missing, unless the plan is `approved`.
#[utoipa::path(post, path = "/v1/projects/{project}/plans/{id}/promote", tag = "plans",
    operation_id = "promote_plan", request_body = Option<NewPromotion>, responses((status = 202, body = PlanReport)))]
pub async fn promote(
    service: App,
    caller: Caller,
    Path((project, id)): Path<(String, Uuid)>,
    Body(new): Body<NewPromotion>,
) -> Result<(StatusCode, Json<PlanReport>)> {
    Ok((StatusCode::ACCEPTED, Json(service.promote(&caller, &project, id.into(), new).await?)))
}

/// Promote a plan past a closed gate or a freeze
///
/// Its products are not safe to use until their owners have reviewed it afterwards.
#[utoipa::path(post, path = "/v1/projects/{project}/plans/{id}/break-glass", tag = "plans",
    operation_id = "break_glass", request_body = NewBreakGlass, responses((status = 202, body = PlanReport)))]
pub async fn break_glass(
    service: App,
    caller: Caller,
    Path((project, id)): Path<(String, Uuid)>,
    Body(new): Body<NewBreakGlass>,
) -> Result<(StatusCode, Json<PlanReport>)> {
    Ok((StatusCode::ACCEPTED, Json(service.break_glass(&caller, &project, id.into(), new).await?)))
}

/// Make a stale plan's change again, on the latest release
///
/// Answers with the new plan; or 409, naming the files, where a later release changed the same ones.
#[utoipa::path(post, path = "/v1/projects/{project}/plans/{id}/rebase", tag = "plans",
    operation_id = "rebase_plan", request_body = NewRebase, responses((status = 202, body = PlanReport)))]
pub async fn rebase(
    service: App,
    caller: Caller,
    Path((project, id)): Path<(String, Uuid)>,
    Body(new): Body<NewRebase>,
) -> Result<(StatusCode, Json<PlanReport>)> {
    Ok((StatusCode::ACCEPTED, Json(service.rebase(&caller, &project, id.into(), new).await?)))
}

/// Withdraw a plan
///
/// For its submitter and authors, and for a releaser.
#[utoipa::path(post, path = "/v1/projects/{project}/plans/{id}/withdraw", tag = "plans",
    operation_id = "withdraw_plan", request_body = NewWithdrawal, responses((status = 200, body = PlanReport)))]
pub async fn withdraw(
    service: App,
    caller: Caller,
    Path((project, id)): Path<(String, Uuid)>,
    Body(new): Body<NewWithdrawal>,
) -> Result<Json<PlanReport>> {
    service.withdraw(&caller, &project, id.into(), new).await.map(Json)
}
