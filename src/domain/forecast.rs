//! What a plan would do, as far as that can be told without building it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::finding::Finding;
use super::governance::Product;
use super::release::ReleaseNumber;
use crate::compiler::{ChangeKind, Name};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Forecast {
    pub environment: String,
    pub base_release: Option<ReleaseNumber>,
    /// Parents before their children.
    pub changes: Vec<ExpectedChange>,
    /// Those of the checks that need no rows. The gravest first.
    pub findings: Vec<Finding>,
    /// Who would have to approve, whatever the rows do.
    pub asked: Vec<Product>,
    /// Who would have to if the rows that they answer for move.
    pub asked_if_moved: Vec<Product>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ExpectedChange {
    pub model: Name,
    /// The model's kind, such as `FULL`.
    pub kind: String,
    pub product: String,
    pub change: ChangeKind,
    /// Whether it needs a new table.
    pub rebuild: bool,
    pub reasons: Vec<String>,
    /// About how many rows would be written, going by the warehouse's statistics of the table that is
    /// served, or of a new model's largest input. Null where there are none.
    pub rows: Option<u64>,
}
