//! How two versions of a table differ in their rows.

mod concentration;
mod rules;

use std::fmt;
use std::iter::Sum;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::concentration::{Concentration, Segment};
pub use self::rules::{DiffRules, key, time_column};
use super::words;

/// Floats that differ by no more than this share of the larger are equal.
pub const FLOAT_TOLERANCE: f64 = 1e-9;

/// What stands for a value that the reader may not see.
pub const WITHHELD: &str = "(restricted)";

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
    /// Keys that several rows share, on either side. Those rows were compared as multisets.
    /// Keys are counted only where there are two sides to match.
    pub repeated_keys: u64,
    pub repeated_keys_before: u64,
    pub repeated_keys_after: u64,
    /// The relative difference within which floats counted as equal.
    pub float_tolerance: f64,
    /// Whether `added` and `removed` may be too high: rows without a unique key lay so close
    /// together that pairing them in another way might have brought more within the tolerance.
    pub upper_bound: bool,
    /// Columns that both versions have, but that were left out.
    pub ignored: Vec<String>,
    /// The columns that were compared, in the order of the samples' values.
    pub columns: Vec<ColumnDiff>,
    /// Empty where the change is spread evenly.
    pub concentration: Vec<Concentration>,
    pub samples: Samples,
}

impl RowDiff {
    /// Takes out the values of restricted columns. Their counts and NULL shares stay.
    pub fn redact(&mut self) {
        let Samples { added, removed, changed } = &mut self.samples;
        let pairs = changed.iter_mut().flat_map(|row| [&mut row.before, &mut row.after]);
        for row in added.iter_mut().chain(removed).chain(pairs) {
            let hidden = row.iter_mut().zip(&self.columns).filter(|(_, column)| column.restricted);
            hidden.for_each(|(value, _)| *value = Some(WITHHELD.into()));
        }
        for column in self.columns.iter_mut().filter(|column| column.restricted) {
            column.before.iter_mut().chain(&mut column.after).for_each(|side| side.numbers = None);
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ColumnDiff {
    pub name: String,
    /// Matched rows in which it differs.
    pub changed: u64,
    /// Whether only a steward may see its values.
    pub restricted: bool,
    /// The amount within which its numbers counted as equal.
    pub tolerance: Option<f64>,
    /// Null where that version of the table does not exist.
    pub before: Option<ColumnProfile>,
    pub after: Option<ColumnProfile>,
}

/// One column, over all the rows of one side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ColumnProfile {
    pub nulls: u64,
    /// From 0 to 1, to nine places.
    pub null_share: f64,
    /// For a column of numbers outside the key, where they can have moved.
    pub numbers: Option<Numbers>,
}

impl ColumnProfile {
    pub fn new(rows: u64, nulls: u64, numbers: Option<Numbers>) -> Self {
        // A short decimal is read back from JSON as the very same float.
        let null_share = (nulls as f64 / rows.max(1) as f64 * 1e9).round() / 1e9;
        Self { nulls, null_share, numbers }
    }
}

/// As text, which keeps every digit, and can be `NaN` or `Infinity`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Numbers {
    pub sum: String,
    pub mean: String,
    pub min: String,
    pub max: String,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn redaction_takes_the_values_of_restricted_columns_and_nothing_else() {
        let [sum, mean, min, max] = ["71"; 4].map(String::from);
        let profile = Some(ColumnProfile::new(4, 1, Some(Numbers { sum, mean, min, max })));
        let column = |restricted| ColumnDiff {
            restricted,
            before: profile.clone(),
            after: profile.clone(),
            ..ColumnDiff::default()
        };
        let samples = |row: Row| Samples {
            added: vec![row.clone()],
            removed: vec![row.clone()],
            changed: vec![ChangedRow { before: row.clone(), after: row }],
        };
        let mut diff = RowDiff {
            columns: vec![column(false), column(true)],
            samples: samples(vec![Some("1".into()), Some("71".into())]),
            ..RowDiff::default()
        };
        diff.redact();
        assert_eq!(diff.samples, samples(vec![Some("1".into()), Some(WITHHELD.into())]));
        assert_eq!(diff.columns[0], column(false));
        let bare = Some(ColumnProfile { nulls: 1, null_share: 0.25, numbers: None });
        assert_eq!([&diff.columns[1].before, &diff.columns[1].after], [&bare; 2]);
    }
}
