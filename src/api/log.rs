//! The log: reading it, exporting it, and writing refusals into it.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use axum::Json;
use axum::extract::{MatchedPath, Query, RawPathParams, Request};
use axum::http::{Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt as _, stream};
use serde::Deserialize;
use utoipa::IntoParams;

use super::App;
use super::extract::{Paging, Path};
use super::problem::Problem;
use crate::domain::log::{Act, Entry, ExportFormat, LogFilter};
use crate::domain::page::{Page, Window};
use crate::service::{Caller, Error, Result};

/// Where a request leaves its caller, once its token has been accepted.
#[derive(Clone, Default)]
pub struct Witness(pub Arc<OnceLock<Caller>>);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Export {
    #[param(inline)]
    format: ExportFormat,
}

/// List a project's log
#[utoipa::path(get, path = "/v1/projects/{project}/log", tag = "log", operation_id = "list_log",
    params(LogFilter, Paging), responses((status = 200, body = Page<Entry>)))]
pub async fn list(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(filter): Query<LogFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Entry>>> {
    service.log(&caller, Some(&project), &filter, paging.into()).await.map(Json)
}

/// List the whole service's log
#[utoipa::path(get, path = "/v1/log", tag = "log", operation_id = "list_whole_log",
    params(LogFilter, Paging), responses((status = 200, body = Page<Entry>)))]
pub async fn list_all(
    service: App,
    caller: Caller,
    Query(filter): Query<LogFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Entry>>> {
    service.log(&caller, None, &filter, paging.into()).await.map(Json)
}

/// Export a project's log, newest first
#[utoipa::path(get, path = "/v1/projects/{project}/log/export", tag = "log", operation_id = "export_log",
    params(LogFilter, Export), responses((status = 200, content((String = "application/jsonl"), (String = "text/csv")))))]
pub async fn export(
    service: App,
    caller: Caller,
    Path(project): Path<String>,
    Query(filter): Query<LogFilter>,
    Query(Export { format }): Query<Export>,
) -> Result<Response> {
    let window = |before| Window { before, limit: 1000 };
    // Read before the answer begins, so that a refusal can still be one.
    let first = service.log(&caller, Some(&project), &filter, window(i64::MAX)).await?;
    let pages = stream::try_unfold(
        (Some(first), service, caller, project, filter),
        move |(page, service, caller, project, filter)| async move {
            let Some(Page { items, next }) = page else { return Ok::<_, Error>(None) };
            let following = match items.last().filter(|_| next.is_some()) {
                Some(last) => Some(
                    service.log(&caller, Some(&project), &filter, window(last.position)).await?,
                ),
                None => None,
            };
            Ok(Some((
                items.iter().map(|entry| format.line(entry)).collect::<String>(),
                (following, service, caller, project, filter),
            )))
        },
    );
    let body =
        axum::body::Body::from_stream(stream::iter([Ok(format.header().into())]).chain(pages));
    let content_type =
        if format == ExportFormat::Csv { "text/csv; charset=utf-8" } else { "application/jsonl" };
    Ok(([(header::CONTENT_TYPE, content_type)], body).into_response())
}

/// Logs each change that a known caller is refused, under the name of its operation.
pub async fn refusals(
    service: App,
    route: MatchedPath,
    parameters: Result<RawPathParams, Ignored>,
    mut request: Request,
    next: Next,
) -> Response {
    let (witness, method) = (Witness::default(), request.method().clone());
    request.extensions_mut().insert(witness.clone());
    let response = next.run(request).await;
    let refused = witness.0.get().filter(|_| response.status().is_client_error());
    let Some((caller, action)) = refused.zip(operation(&method, route.as_str())) else {
        return response;
    };

    let (projects, others): (Vec<_>, Vec<_>) =
        parameters.iter().flatten().partition(|(name, _)| *name == "project");
    let [project, subject] =
        [projects, others].map(|found| found.last().map(|(_, value)| value.to_string()));
    let problem = response.extensions().get::<Problem>();
    let why = problem.map_or(response.status().to_string(), |problem| problem.for_log.clone());
    if let Err(error) =
        service.log_refusal(caller, Act { project, subject, ..Act::new(action) }, &why).await
    {
        tracing::error!(%error, action, "a refusal could not be logged");
    }
    response
}

type Ignored = axum::extract::rejection::RawPathParamsRejection;

/// `None` for a read.
fn operation(method: &Method, route: &str) -> Option<&'static str> {
    static OPERATIONS: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
        let changes = super::openapi().paths.paths.into_iter().flat_map(|(path, item)| {
            let operations = [
                ("POST", item.post),
                ("PUT", item.put),
                ("PATCH", item.patch),
                ("DELETE", item.delete),
            ];
            operations.map(|(method, operation)| {
                Some((format!("{method} {path}"), operation?.operation_id?))
            })
        });
        changes.flatten().collect()
    });
    OPERATIONS.get(&format!("{method} {route}")).map(String::as_str)
}
