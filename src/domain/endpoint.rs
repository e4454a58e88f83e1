//! Endpoints: the agents that evals may ask. An admin registers them, so that files never hold a URL.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::id::PlanId;
use crate::compiler::Name;

pub const DEFAULT_TIMEOUT_SECONDS: u16 = 30;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Endpoint {
    pub name: String,
    /// Its query may be a secret, and is never given back.
    pub url: String,
    /// The warehouse role that the agent reads as. It is let into the views of both versions.
    pub role: Option<String>,
    /// For each answer. 30 unless given.
    pub timeout_seconds: Option<u16>,
    /// Sent as a bearer token, and never given back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(write_only)]
    pub token: Option<String>,
}

impl Endpoint {
    pub fn redacted(self) -> Self {
        let mut url = Url::parse(&self.url).ok().filter(|url| url.query().is_some());
        url.iter_mut().for_each(|url| url.set_query(None));
        Self { token: None, url: url.map_or(self.url, String::from), ..self }
    }
}

/// What an agent is sent.
#[derive(Clone, Debug, Serialize)]
pub struct Ask<'a> {
    pub prompt: &'a str,
    pub project: &'a str,
    pub plan: PlanId,
    pub consumer: &'a str,
    pub eval: &'a str,
    pub version: Side,
    /// Counted from 1.
    pub repeat: u32,
    /// For each model, the view that holds this version of it, quoted for SQL.
    pub views: &'a BTreeMap<Name, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Before,
    After,
}
