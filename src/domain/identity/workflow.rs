//! A run of a GitHub Actions workflow, as a caller.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::claims::Claims;
use super::issuer::Issuer;
use crate::domain::access::{Origin, Person};

/// What GitHub says of a run. Its `sub` is left unread: the format has changed before, and a
/// repository can choose its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Workflow {
    pub jti: String,
    pub repository: String,
    pub repository_id: String,
    pub repository_owner_id: String,
    pub r#ref: Option<String>,
    pub environment: Option<String>,
    pub workflow_ref: Option<String>,
    pub event_name: String,
    pub actor: String,
    pub run_id: Option<String>,
}

/// The runs that a binding is for. It names ids, because a name can pass to someone else.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkflowRule {
    pub repository_id: String,
    pub repository_owner_id: String,
    /// Such as `refs/heads/main`.
    pub r#ref: Option<String>,
    /// An environment of the repository, not of Assent.
    pub environment: Option<String>,
    /// Such as `OWNER/REPOSITORY/.github/workflows/FILE@refs/heads/main`.
    pub workflow_ref: Option<String>,
}

impl Workflow {
    pub fn read(claims: &Claims) -> Result<Self, String> {
        Self::deserialize(&claims.0).map_err(|error| format!("the token is no workflow's: {error}"))
    }

    /// Such a run has the base branch's `ref`, but anyone who opens a pull request can start it.
    pub fn is_open_to_strangers(&self) -> bool {
        self.event_name == "pull_request_target"
    }

    pub fn person(&self, issuer: &Issuer) -> Person {
        Person {
            sub: issuer.qualify(&self.repository),
            origin: Some(Origin::StartedBy(self.actor.clone())),
            aliases: [format!("@{}", self.actor)].into(),
            ..Person::default()
        }
    }
}

impl WorkflowRule {
    pub fn admits(&self, run: &Workflow) -> bool {
        let meets = |wanted: &Option<String>, given| wanted.is_none() || wanted == given;
        self.repository_id == run.repository_id
            && self.repository_owner_id == run.repository_owner_id
            && meets(&self.r#ref, &run.r#ref)
            && meets(&self.environment, &run.environment)
            && meets(&self.workflow_ref, &run.workflow_ref)
    }
}

/// What a workflow gets for its own token.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Exchanged {
    pub token: String,
    /// In seconds.
    pub expires_in: u64,
}
