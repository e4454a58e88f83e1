//! The service as a GitHub App: its credentials, and requests that keep to GitHub's limits.

mod repository;

use std::collections::BTreeMap;
use std::time::Duration;

use aws_lc_rs::hmac;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use reqwest::header::{ACCEPT, HeaderMap, LINK, RETRY_AFTER};
use reqwest::{Method, Response};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::Instant;
use url::Url;

pub use self::repository::{CheckRun, MAX_TEXT_BYTES, Repository};
use super::outbound::root_cause;
use crate::domain::links::Links;

/// A token lives for an hour.
const TOKEN_LIFE: Duration = Duration::from_mins(50);
const BETWEEN_WRITES: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_PAGES: usize = 50;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("GitHub's rate limit is reached for {} seconds", .0.as_secs())]
    Limited(Duration),
    #[error("GitHub answered {0}: {1}")]
    Refused(u16, String),
    #[error("GitHub cannot be reached: {0}")]
    Unavailable(String),
}

pub type Result<T> = std::result::Result<T, Error>;

pub struct App {
    /// Its id or its client id.
    pub id: String,
    key: EncodingKey,
    webhook_key: hmac::Key,
    api: Links,
    http: reqwest::Client,
    /// By installation, each with the end of its use.
    tokens: Mutex<BTreeMap<i64, (String, Instant)>>,
    limited_until: Mutex<BTreeMap<Option<i64>, Instant>>,
    next_write: Mutex<Instant>,
}

impl App {
    pub fn new(
        id: &str,
        pem: &str,
        webhook_secret: &str,
        api: Url,
    ) -> std::result::Result<Self, String> {
        let key = EncodingKey::from_rsa_pem(pem.as_bytes());
        let key = key.map_err(|_| "the GitHub App's key is no RSA private key in PEM")?;
        if webhook_secret.len() < 16 {
            return Err("the GitHub App's webhook secret is at least 16 bytes long".into());
        }
        let mut http = reqwest::Client::builder()
            .user_agent(concat!("assent/", env!("CARGO_PKG_VERSION")))
            .timeout(TIMEOUT);
        if api.scheme() == "http" {
            http = http.no_proxy().tls_certs_only([]);
        }
        Ok(Self {
            id: id.into(),
            key,
            webhook_key: hmac::Key::new(hmac::HMAC_SHA256, webhook_secret.as_bytes()),
            api: Links(api),
            http: http.build().map_err(|error| root_cause(&error))?,
            tokens: Mutex::default(),
            limited_until: Mutex::default(),
            next_write: Instant::now().into(),
        })
    }

    /// In constant time. `signature` is the header `X-Hub-Signature-256`.
    pub fn has_signed(&self, body: &[u8], signature: &str) -> bool {
        let tag = signature.strip_prefix("sha256=").and_then(|digits| hex::decode(digits).ok());
        tag.is_some_and(|tag| hmac::verify(&self.webhook_key, body, &tag).is_ok())
    }

    /// As an installation; or with none, as the app itself.
    async fn call<T: DeserializeOwned>(
        &self,
        installation: Option<i64>,
        method: Method,
        path: &[&str],
        body: Option<&Value>,
    ) -> Result<T> {
        read(self.send(installation, method, &self.api.to(path), body).await?).await
    }

    async fn list<T: DeserializeOwned>(&self, installation: i64, path: &[&str]) -> Result<Vec<T>> {
        let (mut items, mut url) = (vec![], format!("{}?per_page=100", self.api.to(path)));
        for _ in 0..MAX_PAGES {
            let response = self.send(Some(installation), Method::GET, &url, None).await?;
            // The token goes nowhere but to the API.
            let next =
                next_page(response.headers()).filter(|it| it.origin() == self.api.0.origin());
            items.extend(read::<Vec<T>>(response).await?);
            match next {
                Some(next) => url = next.into(),
                None => return Ok(items),
            }
        }
        // The latest review could be on a page that was not read.
        Err(Error::Refused(200, format!("a list has more than {MAX_PAGES} pages")))
    }

    async fn send(
        &self,
        installation: Option<i64>,
        method: Method,
        url: &str,
        body: Option<&Value>,
    ) -> Result<Response> {
        let until = self.limited_until.lock().await.get(&installation).copied();
        if let Some(left) = until.and_then(|until| until.checked_duration_since(Instant::now())) {
            return Err(Error::Limited(left));
        }
        let token = match installation {
            Some(id) => Box::pin(self.token(id)).await?,
            None => self.own_token()?,
        };
        let mut request = self.http.request(method, url).bearer_auth(token);
        request = request.header(ACCEPT, "application/vnd.github+json");
        if let Some(body) = body {
            let mut next = self.next_write.lock().await;
            tokio::time::sleep_until(*next).await;
            (*next, request) = (Instant::now() + BETWEEN_WRITES, request.json(body));
        }
        let sent = request.header("X-GitHub-Api-Version", "2022-11-28").send().await;
        let response = sent.map_err(|error| Error::Unavailable(root_cause(&error)))?;
        if response.status().is_success() {
            return Ok(response);
        }
        let error = refusal(response).await;
        match (&error, installation) {
            (Error::Limited(wait), _) => {
                self.limited_until.lock().await.insert(installation, Instant::now() + *wait);
            }
            (Error::Refused(401, _), Some(id)) => drop(self.tokens.lock().await.remove(&id)),
            _ => {}
        }
        Err(error)
    }

    async fn token(&self, installation: i64) -> Result<String> {
        #[derive(Deserialize)]
        struct Issued {
            token: String,
        }
        let known = self.tokens.lock().await.get(&installation).cloned();
        if let Some((token, _)) = known.filter(|(_, end)| Instant::now() < *end) {
            return Ok(token);
        }
        let path = ["app", "installations", &installation.to_string(), "access_tokens"];
        let Issued { token } = self.call(None, Method::POST, &path, None).await?;
        self.tokens.lock().await.insert(installation, (token.clone(), Instant::now() + TOKEN_LIFE));
        Ok(token)
    }

    /// Dated back, and short of the ten minutes allowed, in case the two clocks differ.
    fn own_token(&self) -> Result<String> {
        let now = jsonwebtoken::get_current_timestamp();
        let claims = json!({"iss": self.id, "iat": now - 60, "exp": now + 480});
        let token = jsonwebtoken::encode(&Header::new(Algorithm::RS256), &claims, &self.key);
        token.map_err(|error| Error::Unavailable(format!("the app's key cannot sign: {error}")))
    }
}

async fn read<T: DeserializeOwned>(response: Response) -> Result<T> {
    response.json().await.map_err(|error| Error::Unavailable(root_cause(&error)))
}

async fn refusal(response: Response) -> Error {
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    let body: Value = response.json().await.unwrap_or_default();
    let message = body["message"].as_str().unwrap_or_default().to_owned();
    let number = |name: &str| headers.get(name)?.to_str().ok()?.parse::<u64>().ok();
    let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0));
    let reset = reset.map(|at| at.saturating_sub(jsonwebtoken::get_current_timestamp()) + 1);
    let unstated = (status == 429 || message.contains("rate limit")).then_some(60);
    match (status, number(RETRY_AFTER.as_str()).or(reset).or(unstated)) {
        (403 | 429, Some(seconds)) => Error::Limited(Duration::from_secs(seconds.min(3600))),
        (500.., _) => Error::Unavailable(format!("it answered {status}")),
        _ => Error::Refused(status, message),
    }
}

fn next_page(headers: &HeaderMap) -> Option<Url> {
    let next =
        headers.get(LINK)?.to_str().ok()?.split(',').find(|it| it.contains("rel=\"next\""))?;
    next.split_once('<')?.1.split_once('>')?.0.parse().ok()
}
