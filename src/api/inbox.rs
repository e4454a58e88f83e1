//! `/v1/inbox`.

use axum::Json;
use axum::extract::Query;

use super::App;
use super::extract::Paging;
use crate::domain::inbox::InboxItem;
use crate::domain::page::Page;
use crate::service::{Caller, Result};

/// List the plans that wait for the caller, or that reach what they own, in every project
#[utoipa::path(get, path = "/v1/inbox", tag = "plans", operation_id = "read_inbox",
    params(Paging), responses((status = 200, body = Page<InboxItem>)))]
pub async fn list(
    service: App,
    caller: Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<InboxItem>>> {
    service.inbox(&caller, paging.into()).await.map(Json)
}
