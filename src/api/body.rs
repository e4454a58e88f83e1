//! Reads each request's body, for every entrance, so that all of them together stay within a bound.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody as _};
use axum::extract::{FromRequestParts as _, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::{IntoResponse as _, Response};
use futures_util::{StreamExt as _, TryStreamExt as _};

use super::App;
use super::extract::Bearer;
use super::problem::Problem;
use crate::domain::limit::Limit;
use crate::service::Service;
use crate::turns::Turn;

pub const MAX_BYTES: usize = 64 << 20;
/// A larger one needs a token, and waits for a turn.
pub const SMALL_BYTES: usize = 1 << 20;
/// Parsed, a value of two bytes takes dozens.
const MAX_VALUES: usize = 1_000_000;
const PATIENCE: Duration = Duration::from_mins(5);
const LINGER: Duration = Duration::from_secs(10);

pub async fn read(service: App, request: Request, next: Next) -> Response {
    if request.body().is_end_stream() {
        return next.run(request).await;
    }
    let (mut parts, body) = request.into_parts();
    let declared = body.size_hint().lower().try_into().unwrap_or(usize::MAX);
    let mut upload = Upload { chunks: body.into_data_stream(), declared, bytes: vec![] };
    match upload.finish(&service, &mut parts).await {
        Ok(_turn) => next.run(Request::from_parts(parts, Body::from(upload.bytes))).await,
        Err(refusal) => {
            // Most clients look for an answer only once they have sent everything.
            let rest = upload.chunks.try_for_each(|_| std::future::ready(Ok(())));
            tokio::spawn(tokio::time::timeout(LINGER, rest));
            refusal.into_response()
        }
    }
}

struct Upload {
    chunks: BodyDataStream,
    declared: usize,
    bytes: Vec<u8>,
}

type Refusal = Box<Problem>;

impl Upload {
    async fn finish(
        &mut self,
        service: &Service,
        parts: &mut Parts,
    ) -> Result<Option<Turn<String>>, Refusal> {
        let too_large = |limit, detail| Problem::past(limit, StatusCode::PAYLOAD_TOO_LARGE, detail);
        let too_long =
            || too_large(Limit::BodySize, format!("a body is at most {} MiB", MAX_BYTES >> 20));
        if self.declared > MAX_BYTES {
            return Err(too_long().into());
        }
        if self.ends_within(SMALL_BYTES).await? {
            return Ok(None);
        }
        let turn = async {
            let Bearer(token) = Bearer::from_request_parts(parts, &()).await?;
            service.room_for_body(&service.authenticate(&token).await?).await
        };
        let turn = turn.await.map_err(Problem::from)?;
        if !self.ends_within(MAX_BYTES).await? {
            return Err(too_long().into());
        }
        if tokio::task::block_in_place(|| count_values(&self.bytes)) > MAX_VALUES {
            let detail = format!("a body holds at most {MAX_VALUES} JSON values");
            return Err(too_large(Limit::BodyValues, detail).into());
        }
        Ok(Some(turn))
    }

    /// Reads on until the body ends, or is known to be longer than `limit`.
    async fn ends_within(&mut self, limit: usize) -> Result<bool, Refusal> {
        let read = async {
            while self.declared.max(self.bytes.len()) <= limit {
                let Some(chunk) = self.chunks.next().await else { return Ok(true) };
                self.bytes.extend_from_slice(&chunk?);
            }
            Ok::<_, axum::Error>(false)
        };
        let read = tokio::time::timeout(PATIENCE, read).await.map_err(|_| {
            let detail = format!("a body must arrive within {} seconds", PATIENCE.as_secs());
            Problem::past(Limit::BodyTime, StatusCode::REQUEST_TIMEOUT, detail)
        })?;
        Ok(read.map_err(|_| Problem::new(StatusCode::BAD_REQUEST, "the body was cut short"))?)
    }
}

/// Near enough, and without building them: each but the first follows a comma or an opening bracket.
fn count_values(json: &[u8]) -> usize {
    let (mut count, mut in_text, mut bytes) = (1, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_text = !in_text,
            b'\\' => drop(bytes.next()),
            b',' | b'[' | b'{' if !in_text => count += 1,
            _ => {}
        }
    }
    count
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_is_in_a_text_is_not_counted() {
        assert_eq!(super::count_values(br#"{"a,": [1, "\",[{\\", 3]}"#), 5);
    }
}
