//! The HTTP client behind the commands.

mod actions;

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow, bail};
use reqwest::header::RETRY_AFTER;
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::Url;

use self::actions::Actions;
use super::exit::Exit;
use super::local::Local;
use super::{Globals, files, print};
use crate::api::problem::Problem;
use crate::domain::links::Links;
use crate::domain::page::Page;
use crate::domain::plan::NewPlan;
use crate::domain::upload::{Base, Manifest};

/// How long to keep trying a service that was answering, as through a restart, or that asks to wait.
const PATIENCE: Duration = Duration::from_secs(60);

/// The service's answer to a request that it did not carry out.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.detail)]
pub struct Refusal(pub Box<Problem>);

/// The status of the service's refusal, if that is what `error` is.
pub fn status(error: &anyhow::Error) -> Option<u16> {
    error.downcast_ref::<Refusal>().map(|refusal| refusal.0.status)
}

enum Credentials {
    Token(String),
    Actions(Actions),
}

pub struct Client {
    http: reqwest::Client,
    url: Url,
    credentials: Credentials,
    pub project: String,
    has_answered: AtomicBool,
}

impl Client {
    pub fn new(globals: &Globals) -> Result<Self> {
        let (url, local) = locate(globals)?;
        let credentials = match (&globals.persona, &globals.token, local) {
            (None, Some(token), _) => Credentials::Token(token.clone()),
            (persona, _, Some(local)) => Credentials::Token(local.token_for(persona.as_deref())?),
            (Some(_), _, None) => bail!("--as works only on the service that `assent dev` started"),
            (None, None, None) => Credentials::Actions(
                Actions::find()
                    .with_context(|| format!("{url} needs a token: set ASSENT_TOKEN"))?,
            ),
        };
        let project = match &globals.project {
            Some(name) => name.clone(),
            None => files::project_name(&globals.folder)?,
        };
        Ok(Self { http: http(&url)?, url, credentials, project, has_answered: false.into() })
    }

    /// `path` is under the project.
    pub async fn get<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<T> {
        self.get_global(&[&["projects", &self.project], path].concat(), query).await
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T> {
        self.change(Method::POST, &[&["projects", &self.project], path].concat(), body).await
    }

    /// Takes out of `files` those that the service has, and gives what stands for them.
    pub async fn spare(
        &self,
        environment: &str,
        files: &mut BTreeMap<String, String>,
    ) -> Option<Base> {
        // Whatever is wrong here, the request that follows says so.
        let manifest = self.get::<Manifest>(&["manifest"], &[("environment", environment)]).await;
        manifest.ok().filter(|_| !files.is_empty())?.spare(files)
    }

    /// Posts a plan with only the files that the service lacks.
    pub async fn propose<T: DeserializeOwned>(&self, route: &str, mut new: NewPlan) -> Result<T> {
        new.base = self.spare(&new.environment, &mut new.files).await;
        self.post(&[route], &new).await
    }

    /// For a change that is no plain `POST`. `path` is under the project.
    pub async fn alter<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &[&str],
        query: &[(&str, &str)],
        body: &impl Serialize,
    ) -> Result<T> {
        let request = self.request(method, &[&["projects", &self.project], path].concat());
        self.once(request.query(query), body).await
    }

    /// Copies an answer of any length, and of any type, to `to`.
    pub async fn download(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
        to: &mut impl Write,
    ) -> Result<()> {
        let request = self.request(Method::GET, &[&["projects", &self.project], path].concat());
        let mut response = accepted(self.send(request.query(query)).await?).await?;
        while let Some(chunk) = response.chunk().await? {
            to.write_all(&chunk)?;
        }
        Ok(())
    }

    /// `path` is under `/v1`.
    pub async fn get_global<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<T> {
        read(self.send(self.request(Method::GET, path).query(query)).await?).await
    }

    /// `path` is under `/v1`.
    pub async fn change<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T> {
        self.once(self.request(method, path), body).await
    }

    /// One JSON-RPC message to the service's MCP endpoint.
    pub async fn mcp(&self, message: &serde_json::Value) -> Result<serde_json::Value> {
        let request = self.http.post(join(&self.url, &["mcp"]));
        let request = request.header("Accept", "application/json, text/event-stream");
        self.once(request.header("MCP-Protocol-Version", "2025-11-25"), message).await
    }

    pub fn links(&self) -> Links {
        Links(self.url.clone())
    }

    /// Its key makes the request safe to send again.
    async fn once<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
        body: &impl Serialize,
    ) -> Result<T> {
        let key = uuid::Uuid::new_v4().to_string();
        read(self.send(request.header("Idempotency-Key", key).json(body)).await?).await
    }

    /// The first item of a list that `wanted` picks, however many pages down.
    pub async fn find<T: DeserializeOwned>(
        &self,
        list: &str,
        wanted: impl Fn(&T) -> bool,
    ) -> Result<Option<T>> {
        let mut cursor: Option<String> = None;
        loop {
            let query: Vec<_> = cursor.iter().map(|cursor| ("cursor", cursor.as_str())).collect();
            let page: Page<T> = self.get(&[list], &query).await?;
            let found = page.items.into_iter().find(&wanted);
            if found.is_some() || page.next.is_none() {
                return Ok(found);
            }
            cursor = page.next;
        }
    }

    /// Every page of a list.
    pub async fn all<T: DeserializeOwned>(&self, list: &str) -> Result<Vec<T>> {
        let mut page: Page<T> = self.get(&[list], &[]).await?;
        while let Some(cursor) = page.next.take() {
            let Page { items, next } = self.get(&[list], &[("cursor", &cursor)]).await?;
            page.items.extend::<Vec<T>>(items);
            page.next = next;
        }
        Ok(page.items)
    }

    fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        self.http.request(method, join(&self.url, &[&["v1"], path].concat()))
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let request = match &self.credentials {
            Credentials::Token(token) => request.bearer_auth(token),
            Credentials::Actions(actions) => request.bearer_auth(actions.token(self).await?),
        };
        self.persist(request).await
    }

    async fn persist(&self, request: RequestBuilder) -> Result<Response> {
        let started = Instant::now();
        let response = loop {
            let sent = request.try_clone().context("the request cannot be repeated")?.send().await;
            let pause = match &sent {
                Ok(response) if response.status() == StatusCode::TOO_MANY_REQUESTS => {
                    let asked = response.headers().get(RETRY_AFTER);
                    Some(asked.and_then(|it| it.to_str().ok()?.parse().ok()).unwrap_or(1))
                }
                Ok(response) if !matches!(response.status().as_u16(), 502..=504) => None,
                _ => self.has_answered.load(Ordering::Relaxed).then_some(1),
            };
            match pause.map(Duration::from_secs) {
                Some(pause) if pause < PATIENCE.saturating_sub(started.elapsed()) => {
                    tokio::time::sleep(pause).await;
                }
                _ => break sent.map_err(|error| unreachable_service(&self.url, error))?,
            }
        };
        self.has_answered.store(true, Ordering::Relaxed);
        Ok(response)
    }
}

pub async fn ready(globals: &Globals) -> Result<Exit> {
    let url = locate(globals)?.0;
    let sent = http(&url)?.get(join(&url, &["readyz"])).send().await;
    let health: serde_json::Value =
        read(sent.map_err(|error| unreachable_service(&url, error))?).await?;
    globals.print(&health, |_| print::Text::of(format!("{url} is ready")));
    Ok(Exit::Passed)
}

/// The service's address, and the local service if that is the one.
fn locate(globals: &Globals) -> Result<(Url, Option<Local>)> {
    let local = Local::find();
    let Some(text) = globals.url.as_ref().or(local.as_ref().map(|local| &local.url)) else {
        bail!(
            "there is no service to talk to: start `assent dev`, or set ASSENT_URL and ASSENT_TOKEN"
        );
    };
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.with_context(|| format!("`{text}` is not an http or https URL"))?;
    let local = local.filter(|local| Url::parse(&local.url).is_ok_and(|local| local == url));
    Ok((url, local))
}

fn http(url: &Url) -> Result<reqwest::Client> {
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("assent/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(10))
        .read_timeout(Duration::from_secs(300));
    if url.scheme() == "http" {
        // Reading the system's certificates is slow, and a small container has none.
        builder = builder.tls_certs_only([]);
    }
    if matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]")) {
        builder = builder.no_proxy();
    }
    Ok(builder.build()?)
}

fn join(base: &Url, path: &[&str]) -> Url {
    let mut url = base.clone();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().extend(path);
    }
    url
}

fn unreachable_service(url: &Url, error: reqwest::Error) -> anyhow::Error {
    let error = anyhow::Error::from(error);
    anyhow!(
        "cannot reach {url}: {}. Is `assent dev` or `assent serve` running?",
        error.root_cause()
    )
}

async fn read<T: DeserializeOwned>(response: Response) -> Result<T> {
    let url = response.url().clone();
    let body = accepted(response).await?.bytes().await?;
    serde_json::from_slice(&body).with_context(|| format!("cannot read the answer from {url}"))
}

async fn accepted(response: Response) -> Result<Response> {
    let (status, url) = (response.status(), response.url().clone());
    if status.is_success() {
        return Ok(response);
    }
    let problem = serde_json::from_slice(&response.bytes().await?)
        .unwrap_or_else(|_| Problem::new(status, format!("{url} answered {status}")));
    Err(Refusal(Box::new(problem)).into())
}
