//! What a warehouse can do. Nothing above it asks which engine it is.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Abilities {
    /// Whether its views can show each role other rows.
    pub filters_rows: bool,
    /// Whether Assent can give roles the right to read its views.
    pub grants: bool,
    /// Whether its tables take indexes, and refuse rows that break a constraint.
    pub constrains: bool,
    pub caveats: Vec<Caveat>,
}

impl Abilities {
    /// Those of an engine with roles, indexes, and transactions over everything.
    pub const RELATIONAL: Self =
        Self { filters_rows: true, grants: true, constrains: true, caveats: Vec::new() };
}

/// How one of Assent's promises is weaker on this warehouse.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Caveat {
    /// The promise's number in the manual.
    pub promise: u8,
    pub message: String,
}
