//! Puts one question to an agent.

use std::time::Duration;

use super::outbound::{Outbound, root_cause};
use crate::domain::endpoint::{Ask, DEFAULT_TIMEOUT_SECONDS, Endpoint};
use crate::domain::words;

const MAX_ANSWER_BYTES: usize = 1 << 20;

/// Its answer: the `answer` of a JSON object, or else the whole body. An error reads on from "the endpoint".
pub async fn ask(
    outbound: &Outbound,
    endpoint: &Endpoint,
    ask: &Ask<'_>,
) -> Result<String, String> {
    let timeout =
        Duration::from_secs(endpoint.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS).into());
    let fault = |error: reqwest::Error| match error.is_timeout() {
        true => format!("did not answer within {}", words::duration(timeout)),
        false => format!("cannot be reached: {}", root_cause(&error)),
    };
    let request =
        outbound.post(&endpoint.url).map_err(|cause| format!("cannot be reached: {cause}"))?;
    let request = endpoint.token.iter().fold(request, |request, token| request.bearer_auth(token));
    let mut response = request.timeout(timeout).json(ask).send().await.map_err(fault)?;
    if !response.status().is_success() {
        return Err(format!("answered {}", response.status()));
    }
    let mut body = vec![];
    while let Some(chunk) = response.chunk().await.map_err(fault)? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_ANSWER_BYTES {
            return Err("answered with more than 1 MB".into());
        }
    }
    let answer = match serde_json::from_slice(&body) {
        Ok(serde_json::Value::Object(mut fields)) => {
            fields.remove("answer").ok_or("answered with JSON that has no `answer`")?
        }
        _ => String::from_utf8_lossy(&body).into(),
    };
    // The state database cannot hold a NUL.
    Ok(answer.as_str().map_or_else(|| answer.to_string(), String::from).replace('\0', "\u{fffd}"))
}
