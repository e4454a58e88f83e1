//! How two versions of a table differ in their rows.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Floats that differ by no more than this share of the larger are equal.
pub const FLOAT_TOLERANCE: f64 = 1e-9;

/// What stands for a value that the reader may not see.
pub const WITHHELD: &str = "(restricted)";

/// How two sets of rows are to be compared.
#[derive(Clone, Debug, Default)]
pub struct DiffRules {
    /// Without one, rows compare as multisets.
    pub key: Vec<String>,
    /// Columns that are left out. A key's column never is.
    pub ignore: BTreeSet<String>,
    /// By column: numbers that differ by no more than this amount are equal.
    pub tolerance: BTreeMap<String, f64>,
    /// The column that places a row in time, where that is known.
    pub time_column: Option<String>,
    /// Columns whose values only a steward may see.
    pub restricted: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct RowCounts {
    pub added: u64,
    pub removed: u64,
    pub changed: u64,
    pub unchanged: u64,
}

impl RowCounts {
    pub fn moved(&self) -> bool {
        self.added + self.removed + self.changed > 0
    }

    pub fn before(&self) -> u64 {
        self.removed + self.changed + self.unchanged
    }

    /// Changed and removed rows over the rows before.
    pub fn share_changed(&self) -> f64 {
        (self.changed + self.removed) as f64 / self.before().max(1) as f64
    }
}

/// One row's values as text, cut to a readable length. Null is NULL.
pub type Row = Vec<Option<String>>;

/// What lies behind a diff's counts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RowDiff {
    /// The columns that rows were matched on. Empty where they were compared as multisets.
    pub key: Vec<String>,
    /// Keys that several rows share. Those rows were compared as multisets.
    pub repeated_keys: u64,
    /// The relative difference within which floats counted as equal.
    pub float_tolerance: f64,
    /// The columns that both versions have, in the order of the samples' values.
    pub columns: Vec<ColumnDiff>,
    pub samples: Samples,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ColumnDiff {
    pub name: String,
    /// Matched rows in which it differs.
    pub changed: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Samples {
    pub added: Vec<Row>,
    pub removed: Vec<Row>,
    pub changed: Vec<ChangedRow>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ChangedRow {
    pub before: Row,
    pub after: Row,
}
