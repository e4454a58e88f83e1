//! Trino's client protocol: a statement is posted, and its pages are followed to the end.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use super::access::Account;
use super::error::Failure;
use crate::compiler::Column;
use crate::compiler::name::DEFAULT_SCHEMA;
use crate::domain::id::ProjectId;
use crate::domain::words;
use crate::turns::{Turn, Turns};
use crate::warehouse::{Error, Result};

/// For how long one request is sent again.
const PATIENCE: Duration = Duration::from_secs(20);
const FIRST_DELAY: Duration = Duration::from_millis(50);
const LONGEST_DELAY: Duration = Duration::from_secs(2);

/// One login's way to the coordinator.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    url: Arc<Url>,
    /// Who signs in, which is the user or one who may impersonate it.
    account: Arc<Account>,
    turns: Turns<Option<ProjectId>>,
    /// Whose turns it takes.
    pub project: Option<ProjectId>,
    /// Whether its errors keep values from the data to themselves.
    pub discreet: bool,
    /// The server keeps no session. These go with each statement, which may change them.
    headers: BTreeMap<&'static str, String>,
    properties: BTreeMap<String, String>,
}

/// Whether a statement may be posted again when it is not known to have arrived.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    Writes,
}

/// A statement that has been posted. The coordinator starts it when its first page is asked for.
/// Dropped before its end, it is cancelled.
pub struct Query {
    pub id: String,
    pub columns: Vec<Column>,
    /// The rows that it wrote.
    pub written: u64,
    client: Client,
    next: Option<Url>,
    rows: Vec<Vec<Value>>,
    is_cancellable: bool,
    _turn: Turn<Option<ProjectId>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    id: String,
    next_uri: Option<String>,
    columns: Option<Vec<Column>>,
    data: Option<Vec<Vec<Value>>>,
    update_count: Option<u64>,
    error: Option<Failure>,
}

impl Client {
    /// At most `concurrency` of its statements go at once.
    pub fn new(
        http: reqwest::Client,
        (url, catalog): (&Url, &str),
        (account, user): (&Account, &str),
        concurrency: usize,
    ) -> Self {
        let headers = [
            ("x-trino-user", user),
            ("x-trino-source", "assent"),
            ("x-trino-catalog", catalog),
            ("x-trino-schema", DEFAULT_SCHEMA),
            ("x-trino-time-zone", "UTC"),
            ("x-trino-client-capabilities", "PARAMETRIC_DATETIME"),
        ];
        Self {
            http,
            url: url.clone().into(),
            account: account.clone().into(),
            turns: Turns::new(concurrency),
            project: None,
            discreet: false,
            headers: headers.map(|(name, value)| (name, value.to_owned())).into(),
            properties: BTreeMap::new(),
        }
    }

    /// The coordinator stops each of its statements after `limit`.
    pub fn limited(mut self, limit: Duration) -> Self {
        let limit = format!("{}ms", limit.as_millis());
        self.properties.insert("query_max_execution_time".into(), limit);
        self
    }

    pub fn user(&self) -> &str {
        &self.headers["x-trino-user"]
    }

    /// Gives the number of rows that it wrote.
    pub async fn write(&self, sql: &str) -> Result<u64> {
        Ok(self.post(sql, Effect::Writes).await?.finish().await?.written)
    }

    /// Runs a statement, and keeps what it sets for this value's later ones.
    pub async fn execute(&mut self, sql: &str) -> Result<()> {
        *self = self.post(sql, Effect::Writes).await?.finish().await?.client.clone();
        Ok(())
    }

    /// All the rows of a query, each read as a tuple.
    pub async fn fetch<T: DeserializeOwned>(&self, sql: &str) -> Result<Vec<T>> {
        let (mut query, mut rows) = (self.post(sql, Effect::Reads).await?, vec![]);
        while let Some(page) = query.rows().await? {
            for row in page {
                rows.push(serde_json::from_value(row.into()).map_err(|_| unreadable())?);
            }
        }
        Ok(rows)
    }

    pub async fn fetch_one<T: DeserializeOwned>(&self, sql: &str) -> Result<T> {
        self.fetch(sql).await?.pop().ok_or_else(unreadable)
    }

    pub async fn post(&self, sql: &str, effect: Effect) -> Result<Query> {
        let turn = self.turns.take(self.project).await;
        let url = format!("{}/v1/statement", self.url.as_str().trim_end_matches('/'));
        let request = || {
            let mut request = self.http.post(&url).body(sql.to_owned());
            for (name, value) in &self.headers {
                request = request.header(*name, value);
            }
            let properties = self.properties.iter().map(|(name, value)| format!("{name}={value}"));
            match self.properties.is_empty() {
                true => request,
                false => request.header("x-trino-session", words::list(properties, ",")),
            }
        };
        let page = self.send(request, effect).await?;
        let mut query = Query {
            id: String::new(),
            columns: vec![],
            written: 0,
            client: self.clone(),
            next: None,
            rows: vec![],
            is_cancellable: true,
            _turn: turn,
        };
        query.take_in(page).map(|()| query)
    }

    /// A page is asked for by its number, so asking again repeats nothing.
    async fn send(
        &self,
        request: impl Fn() -> RequestBuilder,
        effect: Effect,
    ) -> Result<(HeaderMap, Page)> {
        let (deadline, mut delay) = (Instant::now() + PATIENCE, FIRST_DELAY);
        loop {
            let (cause, may_have_arrived) = match self.account.sign(request())?.send().await {
                Ok(response) => match response.status() {
                    StatusCode::OK => match read(response).await {
                        Ok(page) => return page,
                        Err(error) => (root_cause(&error), true),
                    },
                    status @ (StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) => {
                        delay = retry_after(&response).unwrap_or(delay);
                        (format!("Trino answered {status}"), false)
                    }
                    status @ (StatusCode::BAD_GATEWAY | StatusCode::GATEWAY_TIMEOUT) => {
                        (format!("Trino answered {status}"), true)
                    }
                    status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
                        let user = self.user();
                        let cause = format!("Trino refused the login of `{user}` ({status})");
                        return Err(Error::Unavailable(cause));
                    }
                    status => return Err(Error::Unavailable(format!("Trino answered {status}"))),
                },
                // Nothing is there, or its certificate will not do. The job has patience of its own.
                Err(error) if error.is_connect() || error.is_builder() => {
                    return Err(Error::Unavailable(root_cause(&error)));
                }
                Err(error) => (root_cause(&error), true),
            };
            let is_late = deadline.saturating_duration_since(Instant::now()) < delay;
            if is_late || may_have_arrived && effect == Effect::Writes {
                return Err(Error::Unavailable(cause));
            }
            tokio::time::sleep(delay).await;
            delay = (2 * delay).clamp(FIRST_DELAY, LONGEST_DELAY);
        }
    }

    fn follow(&self, method: Method, url: &Url) -> RequestBuilder {
        self.http.request(method, url.clone()).header("x-trino-user", self.user())
    }

    /// Takes over what a statement has set.
    fn carry(&mut self, reply: &HeaderMap) {
        let all = |name: &str| reply.get_all(name).iter().filter_map(|it| it.to_str().ok());
        for (name, value) in all("x-trino-set-session").filter_map(|it| it.split_once('=')) {
            self.properties.insert(name.into(), value.into());
        }
        for name in all("x-trino-clear-session") {
            self.properties.remove(name);
        }
        for (set, sent) in [
            ("x-trino-set-catalog", "x-trino-catalog"),
            ("x-trino-set-schema", "x-trino-schema"),
            ("x-trino-set-path", "x-trino-path"),
            ("x-trino-set-role", "x-trino-role"),
        ] {
            self.headers.extend(all(set).map(|value| (sent, value.to_owned())));
        }
    }
}

impl Query {
    /// The next rows, or `None` once the statement has ended well.
    pub async fn rows(&mut self) -> Result<Option<Vec<Vec<Value>>>> {
        while self.rows.is_empty() {
            let Some(next) = &self.next else { return Ok(None) };
            let request = || self.client.follow(Method::GET, next);
            let page = self.client.send(request, Effect::Reads).await?;
            self.take_in(page)?;
        }
        Ok(Some(std::mem::take(&mut self.rows)))
    }

    pub async fn finish(mut self) -> Result<Self> {
        while self.rows().await?.is_some() {}
        Ok(self)
    }

    /// Lets it run on if nobody follows it. A cancelled write is reported as failed even while its
    /// commit is under way, so that nobody could tell when it is over.
    pub fn uncancellable(mut self) -> Self {
        self.is_cancellable = false;
        self
    }

    fn take_in(&mut self, (headers, page): (HeaderMap, Page)) -> Result<()> {
        self.client.carry(&headers);
        (self.id, self.next) = (page.id, None);
        if let Some(failure) = page.error {
            return Err(failure.into_error(self.client.discreet));
        }
        // Only its path: behind a proxy the host may be one that is out of reach, and no answer
        // may send the credentials anywhere else.
        if let Some(next) = page.next_uri {
            let (named, mut own) =
                (Url::parse(&next).map_err(|_| foreign())?, Url::clone(&self.client.url));
            own.set_path(named.path());
            own.set_query(named.query());
            self.next = Some(own);
        }
        self.columns = page.columns.unwrap_or(std::mem::take(&mut self.columns));
        self.written = page.update_count.unwrap_or(self.written);
        self.rows = page.data.unwrap_or_default();
        Ok(())
    }
}

impl Drop for Query {
    fn drop(&mut self) {
        let Some(next) = self.next.take().filter(|_| self.is_cancellable) else { return };
        let request = self.client.account.sign(self.client.follow(Method::DELETE, &next));
        // Should this not arrive, the coordinator gives up on a client that has stopped asking.
        if let (Ok(request), Ok(runtime)) = (request, tokio::runtime::Handle::try_current()) {
            runtime.spawn(request.send());
        }
    }
}

/// The outer error is one that asking again may mend.
async fn read(response: Response) -> reqwest::Result<Result<(HeaderMap, Page)>> {
    let headers = response.headers().clone();
    let page = serde_json::from_slice(&response.bytes().await?);
    Ok(page.map(|page| (headers, page)).map_err(|_| foreign()))
}

fn retry_after(response: &Response) -> Option<Duration> {
    response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim().parse().ok().map(Duration::from_secs)
}

fn root_cause(error: &reqwest::Error) -> String {
    let chain = std::iter::successors(Some(error as &dyn std::error::Error), |it| it.source());
    format!("Trino cannot be reached: {}", chain.last().unwrap_or(error))
}

fn foreign() -> Error {
    Error::Unavailable("what answers at its URL is not Trino".into())
}

fn unreadable() -> Error {
    Error::Refused("its result cannot be read".into())
}
