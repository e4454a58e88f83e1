//! Posts JSON to a subscriber: an event signed as Standard Webhooks says, or a message for Slack.

use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use reqwest::RequestBuilder;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use serde_json::{Value, json};
use standardwebhooks::Webhook;

use super::outbound::{Outbound, root_cause};
use crate::domain::event::{Event, Notice};
use crate::domain::subscription::{Credentials, Fault};
use crate::domain::{DateTime, words};

pub const TIMEOUT: Duration = Duration::from_secs(15);
const DEFAULT_REST: Duration = Duration::from_secs(5);
const MAX_REST: Duration = Duration::from_hours(1);
/// Slack takes 3,000 characters in a section.
const MAX_SECTION_CHARACTERS: usize = 2900;

pub fn new_secret() -> String {
    format!("whsec_{}", BASE64_STANDARD.encode(rand::random::<[u8; 32]>()))
}

pub struct Receiver<'a> {
    pub outbound: &'a Outbound,
    pub url: &'a str,
    pub credentials: &'a Credentials,
}

impl Receiver<'_> {
    pub async fn signed(&self, event: &Event, now: DateTime) -> Result<(), Fault> {
        let (id, body) = (event.id.to_string(), json!(event).to_string());
        let signatures = self.credentials.signing(now).map(|secret| {
            Webhook::new(secret).and_then(|key| key.sign(&id, now.timestamp(), body.as_bytes()))
        });
        let signatures: Result<Vec<_>, _> = signatures.collect();
        let signatures = signatures.map_err(|error| Fault::Lasting(error.to_string()))?;
        let request = self
            .request(body)?
            .header("webhook-id", id)
            .header("webhook-timestamp", now.timestamp())
            .header("webhook-signature", signatures.join(" "));
        send(request).await
    }

    pub async fn slack(&self, event: &Event) -> Result<(), Fault> {
        self.post(&slack_message(event)).await
    }

    pub async fn post(&self, body: &Value) -> Result<(), Fault> {
        send(self.request(body.to_string())?).await
    }

    fn request(&self, body: String) -> Result<RequestBuilder, Fault> {
        let request = self.outbound.post(self.url).map_err(Fault::Passing)?;
        let request = self.credentials.token.iter().fold(request, RequestBuilder::bearer_auth);
        Ok(request.timeout(TIMEOUT).header(CONTENT_TYPE, "application/json").body(body))
    }
}

/// The answer's body is never read, so the delivery log cannot be used to see into a network.
async fn send(request: RequestBuilder) -> Result<(), Fault> {
    let response = request.send().await.map_err(|error| match error.is_timeout() {
        true => Fault::Passing(format!("it did not answer within {}", words::duration(TIMEOUT))),
        false => Fault::Passing(format!("it cannot be reached: {}", root_cause(&error))),
    })?;
    let error = format!("it answered {}", response.status());
    let asked = response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
    match (response.status().as_u16(), asked.map(Duration::from_secs)) {
        (200..=299, _) => Ok(()),
        (410, _) => Err(Fault::Gone),
        (_, Some(rest)) => Err(Fault::Overloaded(error, rest.min(MAX_REST))),
        (429 | 502 | 504, None) => Err(Fault::Overloaded(error, DEFAULT_REST)),
        _ => Err(Fault::Passing(error)),
    }
}

/// Users' words go only into `plain_text`, and escaped into the fallback, so none can mention or link.
fn slack_message(event: &Event) -> Value {
    let Notice { subject, lines } = Notice::of(event);
    let escaped = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let plain = |text: &str| json!({"type": "plain_text", "text": text, "emoji": false});
    let body = words::brief(&lines.join("\n"), MAX_SECTION_CHARACTERS);
    let link = format!("<{}|Open in Assent>", escaped(&event.url).replace('|', "%7C"));
    let blocks = [
        Some(json!({"type": "header", "text": plain(&subject)})),
        (!body.is_empty()).then(|| json!({"type": "section", "text": plain(&body)})),
        Some(json!({"type": "section", "text": {"type": "mrkdwn", "text": link}})),
    ];
    json!({
        "text": escaped(&subject),
        "mrkdwn": false,
        "unfurl_links": false,
        "blocks": Vec::from_iter(blocks.into_iter().flatten()),
    })
}
