//! How two versions of a table differ in their rows.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::iter::Sum;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::words;
use crate::compiler::incremental::Strategy;
use crate::compiler::{Model, lexer};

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

/// The first grain or unique key among a model's `versions` whose columns are all `shared`.
pub fn key(versions: &[&Model], shared: &BTreeSet<&str>) -> Vec<String> {
    let column = |sql: &String| lexer::lone_identifier(sql).map_or(sql.clone(), String::from);
    let mut keys = versions.iter().flat_map(|model| match model.kind.strategy() {
        // A dimension's grain repeats in its history.
        Some(Strategy::Scd(scd)) => {
            let key: Vec<_> = scd.key.iter().map(column).collect();
            vec![[&key[..], std::slice::from_ref(&scd.valid_from)].concat(), key]
        }
        Some(Strategy::UniqueKey { key, .. }) => {
            [model.grains.clone(), vec![key.iter().map(column).collect()]].concat()
        }
        _ => model.grains.clone(),
    });
    keys.find(|key| key.iter().all(|name| shared.contains(name.as_str()))).unwrap_or_default()
}

/// That of the first of a model's `versions` to have one.
pub fn time_column(versions: &[&Model]) -> Option<String> {
    versions.iter().find_map(|model| match model.kind.strategy()? {
        Strategy::TimeRange { column, .. } => Some(column.clone()),
        _ => None,
    })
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

impl Sum for RowCounts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |sum, more| Self {
            added: sum.added + more.added,
            removed: sum.removed + more.removed,
            changed: sum.changed + more.changed,
            unchanged: sum.unchanged + more.unchanged,
        })
    }
}

/// `3 removed, 9,877 unchanged`.
impl fmt::Display for RowCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            (self.added, "added"),
            (self.removed, "removed"),
            (self.changed, "changed"),
            (self.unchanged, "unchanged"),
        ];
        let parts = parts.iter().filter(|(count, _)| *count > 0);
        let parts = parts.map(|(count, what)| format!("{} {what}", words::number(*count)));
        let text = words::list(parts, ", ");
        f.write_str(if text.is_empty() { "no rows" } else { &text })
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
