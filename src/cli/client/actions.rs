//! Signing in from a GitHub Actions job, which needs no stored secret.

use std::env;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use reqwest::Method;
use serde::Deserialize;
use tokio::sync::Mutex;
use url::Url;

use super::{Client, http, read};
use crate::domain::identity::workflow::Exchanged;

pub struct Actions {
    request_url: Url,
    request_token: String,
    /// The service's token, and when to get the next.
    current: Mutex<Option<(String, Instant)>>,
}

#[derive(Deserialize)]
struct IdToken {
    value: String,
}

impl Actions {
    /// The runner sets these for a job with the permission `id-token: write`.
    pub fn find() -> Option<Self> {
        Some(Self {
            request_url: env::var("ACTIONS_ID_TOKEN_REQUEST_URL").ok()?.parse().ok()?,
            request_token: env::var("ACTIONS_ID_TOKEN_REQUEST_TOKEN").ok()?,
            current: Mutex::default(),
        })
    }

    /// Renewed half way through its life, since a command may wait for longer than that.
    pub async fn token(&self, client: &Client) -> Result<String> {
        let mut current = self.current.lock().await;
        if let Some((token, _)) = current.as_ref().filter(|(_, renewal)| Instant::now() < *renewal)
        {
            return Ok(token.clone());
        }
        let own = self.id_token(&client.url).await.context("GitHub Actions gave no OIDC token")?;
        let request = client.request(Method::POST, &["exchange"]).bearer_auth(own);
        let Exchanged { token, expires_in } = read(client.persist(request).await?).await?;
        *current = Some((token.clone(), Instant::now() + Duration::from_secs(expires_in / 2)));
        Ok(token)
    }

    /// Its audience is the service's URL, so that no other service can use it.
    async fn id_token(&self, service: &Url) -> Result<String> {
        let audience = env::var("ASSENT_AUDIENCE").ok().filter(|audience| !audience.is_empty());
        let audience = audience.as_deref().unwrap_or(service.as_str().trim_end_matches('/'));
        let request = http(&self.request_url)?.get(self.request_url.clone());
        let request = request.query(&[("audience", audience)]).bearer_auth(&self.request_token);
        let IdToken { value } = request.send().await?.error_for_status()?.json().await?;
        Ok(value)
    }
}
