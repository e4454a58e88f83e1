//! A client that knows only the contract: JSON over HTTP, and tokens signed with the secret.

use std::time::Duration;

use jsonwebtoken::{EncodingKey, Header};
use reqwest::header::HeaderMap;
use reqwest::redirect::Policy;
use serde_json::{Value, json};

use super::block_on;

pub const SECRET: &str = "a secret that only these tests sign with";

fn sign(secret: &str, claims: &Value) -> String {
    jsonwebtoken::encode(
        &Header::default(),
        claims,
        &EncodingKey::from_secret(secret.as_bytes()).unwrap(),
    )
    .unwrap()
}

/// `claims` are added to those that make a token valid; a null one is left out.
pub fn token(secret: &str, claims: Value) -> String {
    let mut all = json!({"iss": "assent", "aud": "assent", "exp": jsonwebtoken::get_current_timestamp() + 3600});
    all.as_object_mut().unwrap().extend(claims.as_object().unwrap().clone());
    all.as_object_mut().unwrap().retain(|_, claim| !claim.is_null());
    sign(secret, &all)
}

#[derive(Clone)]
pub struct Api {
    http: reqwest::Client,
    pub url: String,
    pub timeout: Option<Duration>,
    headers: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    /// A string, where it is not JSON.
    pub body: Value,
}

impl Reply {
    #[track_caller]
    pub fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{:#}", self.body);
        self.body
    }
}

impl Api {
    pub fn new(url: &str) -> Self {
        let http = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .redirect(Policy::none())
            .build()
            .unwrap();
        Self { http, url: url.into(), timeout: None, headers: vec![] }
    }

    pub fn header(&self, name: &'static str, value: &str) -> Self {
        let mut api = self.clone();
        api.headers.retain(|(other, _)| *other != name);
        api.headers.push((name, value.into()));
        api
    }

    pub fn bearer(&self, token: &str) -> Self {
        self.header("authorization", &format!("Bearer {token}"))
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, String::new())
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, body.to_string())
    }

    /// A path that does not start with `/` is under the project `shop`.
    pub fn send(&self, method: &str, path: &str, body: String) -> Reply {
        self.try_send(method, path, body).unwrap()
    }

    pub fn try_send(&self, method: &str, path: &str, body: String) -> reqwest::Result<Reply> {
        let under = if path.starts_with('/') { "" } else { "/v1/projects/shop/" };
        let request =
            self.http.request(method.parse().unwrap(), format!("{}{under}{path}", self.url));
        let request = self
            .headers
            .iter()
            .fold(request, |request, (name, value)| request.header(*name, value));
        let request = self.timeout.into_iter().fold(request, reqwest::RequestBuilder::timeout);
        block_on(async {
            let response =
                request.header("content-type", "application/json").body(body).send().await?;
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            let text = response.text().await?;
            Ok(Reply { status, headers, body: serde_json::from_str(&text).unwrap_or(text.into()) })
        })
    }
}
