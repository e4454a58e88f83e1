//! Fetches an issuer's description and keys. The operator chose where from, so a private address will do.

use std::sync::Arc;
use std::time::Duration;

use jsonwebtoken::jwk::{AlgorithmParameters, EllipticCurve, Jwk, KeyAlgorithm, PublicKeyUse};
use jsonwebtoken::{Algorithm, DecodingKey};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::domain::identity::issuer::{Issuer, is_loopback, key_source};
use crate::integrations::outbound::root_cause;

const MAX_REPLY_BYTES: usize = 1 << 20;
const TIMEOUT: Duration = Duration::from_secs(5);

pub struct Key {
    pub id: String,
    pub algorithm: Algorithm,
    pub key: Arc<DecodingKey>,
}

#[derive(Deserialize)]
pub struct Discovery {
    issuer: String,
    jwks_uri: String,
    pub authorization_endpoint: Option<String>,
    pub token_endpoint: Option<String>,
    pub userinfo_endpoint: Option<String>,
}

/// Read key by key, so that one of an unknown type does not spoil the rest.
#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

pub async fn keys(issuer: &Issuer) -> Result<Vec<Key>, String> {
    let url = match &issuer.jwks_uri {
        Some(uri) => source(uri)?,
        None => {
            let discovery = discover(&issuer.issuer).await?;
            discovery.endpoint(Some(&discovery.jwks_uri))?
        }
    };
    let KeySet { keys } = get(&url).await?;
    Ok(keys.into_iter().filter_map(signing_key).collect())
}

pub async fn discover(issuer: &str) -> Result<Discovery, String> {
    let url =
        source(&format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/')))?;
    let discovery: Discovery = get(&url).await?;
    if discovery.issuer != issuer {
        return Err(format!("{url} describes another issuer, `{}`", discovery.issuer));
    }
    Ok(discovery)
}

impl Discovery {
    /// One of its addresses, if it has that one and it is safe to call.
    pub fn endpoint(&self, address: Option<&String>) -> Result<Url, String> {
        let issuer = &self.issuer;
        let url =
            source(address.ok_or_else(|| format!("{issuer} lacks an endpoint that is needed"))?)?;
        if is_loopback(&url) && !is_loopback(&source(issuer)?) {
            return Err(format!("{issuer} says that a part of it is on this machine"));
        }
        Ok(url)
    }
}

fn source(url: &str) -> Result<Url, String> {
    key_source(url).ok_or_else(|| format!("`{url}` is neither https nor on loopback"))
}

fn signing_key(value: Value) -> Option<Key> {
    let jwk = Jwk::deserialize(value).ok()?;
    let (algorithm, label) = match &jwk.algorithm {
        AlgorithmParameters::RSA(_) => (Algorithm::RS256, KeyAlgorithm::RS256),
        AlgorithmParameters::EllipticCurve(key) if key.curve == EllipticCurve::P256 => {
            (Algorithm::ES256, KeyAlgorithm::ES256)
        }
        _ => return None,
    };
    let is_for_this = matches!(jwk.common.public_key_use, None | Some(PublicKeyUse::Signature))
        && jwk.common.key_algorithm.as_ref().is_none_or(|own| *own == label);
    let key = DecodingKey::from_jwk(&jwk).ok().filter(|_| is_for_this)?;
    Some(Key { id: jwk.common.key_id?, algorithm, key: key.into() })
}

async fn get<T: DeserializeOwned>(url: &Url) -> Result<T, String> {
    ask(url, |client| client.get(url.clone())).await
}

pub async fn ask<T: DeserializeOwned>(
    url: &Url,
    request: impl FnOnce(reqwest::Client) -> reqwest::RequestBuilder,
) -> Result<T, String> {
    let fault = |error: reqwest::Error| format!("{url}: {}", root_cause(&error));
    let mut response = request(client(url).map_err(fault)?).send().await.map_err(fault)?;
    if !response.status().is_success() {
        return Err(format!("{url} answered {}", response.status()));
    }
    let mut body = vec![];
    while let Some(chunk) = response.chunk().await.map_err(fault)? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_REPLY_BYTES {
            return Err(format!("{url} answered with more than 1 MiB"));
        }
    }
    serde_json::from_slice(&body).map_err(|error| format!("{url}: {error}"))
}

/// It follows no redirect, which could lead off https.
fn client(url: &Url) -> reqwest::Result<reqwest::Client> {
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("assent/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .timeout(TIMEOUT);
    if url.scheme() == "http" {
        builder = builder.tls_certs_only([]);
    }
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    builder.build()
}
