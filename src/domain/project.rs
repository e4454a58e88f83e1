//! A project: one set of models, with its own environments and its own run of release numbers.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::DateTime;
use super::id::ProjectId;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    pub warehouse: String,
    /// False leaves runs to the caller.
    pub scheduler: bool,
    /// The selectors that the scheduler is limited to. Empty is every model.
    pub scheduler_select: Vec<String>,
    /// Whether a plan's submitter and authors may approve it. Each release records this.
    pub allow_self_approval: bool,
    pub created_at: DateTime,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewProject {
    /// Up to 63 letters, digits, `_`, `-` and `.`.
    pub name: String,
    /// `default` unless given. Only an admin of all projects may name another, and it cannot change.
    pub warehouse: Option<String>,
    /// True unless given.
    pub scheduler: Option<bool>,
    /// False unless given.
    pub allow_self_approval: Option<bool>,
}

/// The settings to change; the others stay.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProjectSettings {
    pub scheduler: Option<bool>,
    pub scheduler_select: Option<Vec<String>>,
    pub allow_self_approval: Option<bool>,
}

/// A name must stand unescaped in a URL and in a role such as `shop:reviewer`.
pub fn is_valid_name(name: &str) -> bool {
    name.len() <= 63
        && name.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
}
