//! Role bindings: which callers from an outside issuer have which role.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::issuer::{Issuer, Kind};
use super::workflow::WorkflowRule;
use crate::domain::DateTime;
use crate::domain::access::{Grant, Role};

/// It must fit in an index.
const MAX_HOLDER_BYTES: usize = 1000;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Binding {
    pub id: Uuid,
    /// Null is every project.
    pub project: Option<String>,
    pub issuer: String,
    pub holder: Holder,
    pub role: Role,
    pub created_at: DateTime,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewBinding {
    /// Its name in the operator's file.
    pub issuer: String,
    pub holder: Holder,
    pub role: Role,
}

/// Who gets the role, as the issuer itself names them.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Holder {
    Group(String),
    Subject(String),
    /// It holds only where the address is verified.
    Email(String),
    Workflow(WorkflowRule),
}

impl Binding {
    pub fn grant(&self) -> Grant {
        Grant { project: self.project.clone(), role: self.role }
    }
}

impl Holder {
    /// What its bindings are looked up by.
    pub fn key(&self) -> String {
        match self {
            Self::Group(group) => format!("group:{group}"),
            Self::Subject(subject) => format!("subject:{subject}"),
            Self::Email(email) => format!("email:{}", email.to_ascii_lowercase()),
            Self::Workflow(rule) => repository_key(&rule.repository_id),
        }
    }

    /// As `issuer`'s tokens would give it, or why none of them could.
    pub fn at(self, issuer: &Issuer) -> Result<Self, String> {
        let is_id = |id: &String| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit());
        if serde_json::json!(self).to_string().len() > MAX_HOLDER_BYTES {
            return Err(format!("a holder is at most {MAX_HOLDER_BYTES} bytes long"));
        }
        if matches!(self, Self::Workflow(_)) != (issuer.kind == Kind::GithubActions) {
            return Err("a `github_actions` issuer has only workflows, and no other has any".into());
        }
        match self {
            Self::Group(name) | Self::Subject(name) if name.trim().is_empty() => {
                Err("the name is empty".into())
            }
            Self::Email(email) if !email.contains('@') => Err(format!("`{email}` is no address")),
            Self::Workflow(rule)
                if !(is_id(&rule.repository_id) && is_id(&rule.repository_owner_id)) =>
            {
                Err("a repository and its owner are given by their numeric ids".into())
            }
            Self::Group(group) => Ok(Self::Group(issuer.group(&group).into())),
            Self::Email(email) => Ok(Self::Email(email.to_ascii_lowercase())),
            other => Ok(other),
        }
    }
}

pub(super) fn repository_key(id: &str) -> String {
    format!("repository:{id}")
}
