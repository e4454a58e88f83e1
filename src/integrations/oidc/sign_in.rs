//! The authorization code flow, with PKCE.

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use reqwest::header::CONTENT_TYPE;
use serde::Deserialize;
use serde_json::{Map, Value};
use sha2::{Digest as _, Sha256};
use url::{Url, form_urlencoded};

use super::{Error, Provider, fetch};
use crate::domain::identity::claims::Claims;
use crate::domain::identity::issuer::SignIn;
use crate::domain::identity::session::Attempt;

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
    access_token: String,
}

impl Provider {
    /// Where to send the browser. It comes back to `callback`.
    pub async fn authorization_url(
        &self,
        client: &SignIn,
        attempt: &Attempt,
        callback: &str,
    ) -> Result<Url, Error> {
        let discovery = self.or_unavailable(fetch::discover(&self.issuer.issuer).await)?;
        let mut url =
            self.or_unavailable(discovery.endpoint(discovery.authorization_endpoint.as_ref()))?;
        let scopes = client.scopes.iter().filter(|scope| *scope != "openid");
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &client.client_id),
            ("redirect_uri", callback),
            ("scope", &scopes.fold("openid".to_owned(), |all, scope| format!("{all} {scope}"))),
            ("state", &attempt.state),
            ("nonce", &attempt.nonce),
            ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&attempt.verifier))),
            ("code_challenge_method", "S256"),
        ]);
        Ok(url)
    }

    /// The claims of the ID token that `code` buys, and any more that the issuer gives on asking.
    pub async fn redeem(
        &self,
        client: &SignIn,
        attempt: &Attempt,
        callback: &str,
        code: &str,
    ) -> Result<Claims, Error> {
        let discovery = self.or_unavailable(fetch::discover(&self.issuer.issuer).await)?;
        let url = self.or_unavailable(discovery.endpoint(discovery.token_endpoint.as_ref()))?;
        let form = [
            ("grant_type", "authorization_code"),
            ("client_id", &client.client_id),
            ("code", code),
            ("redirect_uri", callback),
            ("code_verifier", &attempt.verifier),
        ];
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
        let encoded =
            |text: &str| String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()));
        let tokens = fetch::ask(&url, |http| {
            let request =
                http.post(url.clone()).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
            match &self.client_secret {
                Some(secret) => {
                    request.basic_auth(encoded(&client.client_id), Some(encoded(secret))).body(body)
                }
                None => request.body(body),
            }
        });
        let Tokens { id_token, access_token } = self.or_unavailable(tokens.await)?;

        let Claims(mut claims) = self.verify_for(&client.client_id, &id_token).await?;
        let is_for_us = claims.get("azp").is_none_or(|party| *party == *client.client_id);
        if claims["nonce"] != *attempt.nonce || !is_for_us {
            return Err(Error::Refused("the issuer's token is for another sign-in".into()));
        }
        // Some issuers leave the address and the groups out of an ID token.
        if let Ok(url) = discovery.endpoint(discovery.userinfo_endpoint.as_ref()) {
            let more =
                fetch::ask(&url, |http| http.get(url.clone()).bearer_auth(access_token)).await;
            merge(&mut claims, self.or_unavailable(more).unwrap_or_default());
        }
        Ok(Claims(claims))
    }

    fn or_unavailable<T>(&self, outcome: Result<T, String>) -> Result<T, Error> {
        outcome.map_err(|cause| {
            tracing::warn!(issuer = self.issuer.name, cause, "a sign-in failed at its issuer");
            Error::Unavailable
        })
    }
}

/// The signed claims win. What is said of another subject, or another address, is not taken.
fn merge(claims: &mut Value, mut more: Map<String, Value>) {
    if claims.get("email").is_some_and(|signed| more.get("email") != Some(signed)) {
        more.remove("email_verified");
    }
    if let Value::Object(claims) = claims
        && more.get("sub") == claims.get("sub")
    {
        more.into_iter().for_each(|(name, value)| _ = claims.entry(name).or_insert(value));
    }
}
