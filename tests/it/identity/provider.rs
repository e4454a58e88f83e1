//! A stand-in for an OIDC provider, and for the token service of a GitHub Actions runner.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::KeySize;
use aws_lc_rs::signature::{
    ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair as _, RSA_PKCS1_SHA256, RsaKeyPair,
};
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Json, Router};
use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jsonwebtoken::get_current_timestamp;
use tokio::task::JoinHandle;
use uuid::Uuid;

use super::{AUDIENCE, merged};
use crate::support::*;

pub const RUNNER_TOKEN: &str = "the runner's own token";

pub struct Key {
    pub id: String,
    pair: Pair,
}

enum Pair {
    Rsa(RsaKeyPair),
    Ec(EcdsaKeyPair),
}

pub fn encode(bytes: impl AsRef<[u8]>) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

impl Key {
    pub fn rsa() -> Self {
        Self::of(Pair::Rsa(RsaKeyPair::generate(KeySize::Rsa2048).unwrap()))
    }

    pub fn ec() -> Self {
        Self::of(Pair::Ec(EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap()))
    }

    fn of(pair: Pair) -> Self {
        Self { id: Uuid::new_v4().to_string(), pair }
    }

    pub fn jwk(&self) -> Value {
        match &self.pair {
            Pair::Rsa(pair) => {
                let public = pair.public_key();
                let [n, e] = [public.modulus(), public.exponent()]
                    .map(|number| encode(number.big_endian_without_leading_zero()));
                json!({"kid": self.id, "kty": "RSA", "use": "sig", "n": n, "e": e})
            }
            Pair::Ec(pair) => {
                let (x, y) = pair.public_key().as_ref()[1..].split_at(32);
                json!({"kid": self.id, "kty": "EC", "crv": "P-256", "x": encode(x), "y": encode(y)})
            }
        }
    }

    /// `header` goes over the right one.
    pub fn sign(&self, header: Value, claims: &Value) -> String {
        let alg = if matches!(self.pair, Pair::Rsa(_)) { "RS256" } else { "ES256" };
        let header = merged(json!({"alg": alg, "kid": self.id}), header);
        let message = format!("{}.{}", encode(header.to_string()), encode(claims.to_string()));
        let random = SystemRandom::new();
        let signature = match &self.pair {
            Pair::Rsa(pair) => {
                let mut signature = vec![0; pair.public_modulus_len()];
                pair.sign(&RSA_PKCS1_SHA256, &random, message.as_bytes(), &mut signature).unwrap();
                encode(signature)
            }
            Pair::Ec(pair) => encode(pair.sign(&random, message.as_bytes()).unwrap()),
        };
        format!("{message}.{signature}")
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Down,
    Silent,
    Oversized,
    Redirecting,
    AnotherIssuer,
}

#[derive(Default)]
pub struct Scene {
    pub published: Vec<Value>,
    pub fault: Option<Fault>,
    /// How often its keys were asked for.
    pub fetches: usize,
    /// The audience of each token that a job asked for.
    pub audiences: Vec<String>,
}

pub struct Signer {
    pub url: String,
    pub key: Key,
    scene: Mutex<Scene>,
}

pub struct Provider {
    signer: Arc<Signer>,
    server: JoinHandle<()>,
}

impl Provider {
    pub fn start() -> Self {
        block_on(async {
            let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
            let (url, key) = (format!("http://{}", listener.local_addr().unwrap()), Key::ec());
            let scene = Mutex::new(Scene { published: vec![key.jwk()], ..Scene::default() });
            let signer = Arc::new(Signer { url, key, scene });
            let router = Router::new()
                .route("/.well-known/openid-configuration", get(discovery))
                .route("/keys", get(keys))
                .route("/moved", get(async |State(it): State<Arc<Signer>>| Json(it.key_set())))
                .route("/job", get(job_token))
                .with_state(signer.clone());
            let server = tokio::spawn(async { axum::serve(listener, router).await.unwrap() });
            Self { signer, server }
        })
    }
}

impl std::ops::Deref for Provider {
    type Target = Signer;

    fn deref(&self) -> &Signer {
        &self.signer
    }
}

impl Drop for Provider {
    fn drop(&mut self) {
        self.server.abort();
    }
}

impl Signer {
    pub fn scene(&self) -> MutexGuard<'_, Scene> {
        self.scene.lock().unwrap()
    }

    /// `more` goes over those that make a token valid.
    pub fn claims(&self, more: Value) -> Value {
        let now = get_current_timestamp();
        merged(
            json!({"iss": self.url, "aud": AUDIENCE, "sub": "u1", "iat": now, "exp": now + 3600}),
            more,
        )
    }

    pub fn token(&self, claims: Value) -> String {
        self.key.sign(json!({}), &self.claims(claims))
    }

    /// For a push to `main` of the repository 11, of the owner 7.
    pub fn workflow_token(&self, claims: Value) -> String {
        let run = json!({
            "jti": Uuid::new_v4(), "sub": "repo:org/data:ref:refs/heads/main", "event_name": "push",
            "repository": "org/data", "repository_id": "11", "repository_owner_id": "7", "actor": "Pusher",
            "ref": "refs/heads/main", "workflow_ref": "org/data/.github/workflows/ci.yml@refs/heads/main",
        });
        self.key.sign(json!({}), &merged(self.claims(run), claims))
    }

    fn key_set(&self) -> Value {
        json!({"keys": self.scene().published})
    }
}

async fn discovery(State(it): State<Arc<Signer>>) -> Json<Value> {
    let suffix = if matches!(it.scene().fault, Some(Fault::AnotherIssuer)) { "/other" } else { "" };
    Json(json!({"issuer": format!("{}{suffix}", it.url), "jwks_uri": format!("{}/keys", it.url)}))
}

async fn keys(State(it): State<Arc<Signer>>) -> Response {
    it.scene().fetches += 1;
    let fault = it.scene().fault;
    match fault {
        Some(Fault::Down) => StatusCode::BAD_GATEWAY.into_response(),
        Some(Fault::Silent) => std::future::pending().await,
        Some(Fault::Oversized) => (it.key_set().to_string() + &" ".repeat(2 << 20)).into_response(),
        Some(Fault::Redirecting) => Redirect::temporary("/moved").into_response(),
        Some(Fault::AnotherIssuer) | None => Json(it.key_set()).into_response(),
    }
}

async fn job_token(
    State(it): State<Arc<Signer>>,
    Query(query): Query<BTreeMap<String, String>>,
    headers: HeaderMap,
) -> Response {
    if headers["authorization"] != format!("Bearer {RUNNER_TOKEN}")
        || !query.contains_key("api-version")
    {
        return StatusCode::UNAUTHORIZED.into_response();
    }
    it.scene().audiences.push(query["audience"].clone());
    Json(json!({"value": it.workflow_token(json!({"aud": query["audience"]}))})).into_response()
}
