//! Sending only the files that the service does not have.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::compiler::Digest;

/// The files that a plan for some environment is compared with.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Manifest {
    /// Their digest as a whole. Null before the first release.
    pub bundle: Option<Digest>,
    /// Path to the SHA-256 of its text. Null for a seed with restricted values.
    #[schema(value_type = BTreeMap<String, Option<String>>)]
    pub files: BTreeMap<String, Option<Digest>>,
}

/// The stored files that those of a request are laid over.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Base {
    /// The `bundle` of a manifest, or of any plan of the project.
    pub bundle: Digest,
    /// The paths in it that the project no longer has.
    #[serde(default)]
    pub without: Vec<String>,
}

impl Manifest {
    /// Takes out of `files` those that it lists as they are, and gives what stands for them.
    pub fn spare(self, files: &mut BTreeMap<String, String>) -> Option<Base> {
        let bundle = self.bundle?;
        let without = self.files.keys().filter(|path| !files.contains_key(*path));
        let without = without.cloned().collect();
        files.retain(|path, text| self.files.get(path) != Some(&Some(Digest::of(text))));
        Some(Base { bundle, without })
    }
}
