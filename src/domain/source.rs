//! Sources: tables that models read, and that something else loads.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::DateTime;
use crate::compiler::Name;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProjectFiles {
    /// Path to text.
    pub files: BTreeMap<String, String>,
}

/// A project's `external_models.yaml`, brought up to date.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SourcesFile {
    pub path: String,
    pub text: String,
    pub sources: Vec<Name>,
    /// Sources that models read and the warehouse does not have.
    pub missing: Vec<Name>,
}

/// A loader's word on its source.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Loaded {
    /// The source has every row from before this time.
    #[serde(deserialize_with = "super::era::time")]
    pub through: DateTime,
}
