//! How two versions of a table differ, in rows and in columns.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::compiler::Column;

/// Floats that differ by no more than this share of the larger are equal.
pub const FLOAT_TOLERANCE: f64 = 1e-9;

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

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SchemaDiff {
    pub added: Vec<Column>,
    pub removed: Vec<Column>,
    pub retyped: Vec<Retyped>,
    /// Whether the columns that stay stand in another order.
    pub reordered: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Retyped {
    pub name: String,
    pub before: String,
    pub after: String,
}

impl SchemaDiff {
    pub fn between(before: &[Column], after: &[Column]) -> Self {
        let find = |columns: &[Column], column: &Column| {
            columns.iter().position(|other| other.name == column.name)
        };
        let only_in = |these: &[Column], those: &[Column]| {
            these.iter().filter(|column| find(those, column).is_none()).cloned().collect()
        };
        let kept: Vec<_> = before.iter().filter_map(|old| Some((old, find(after, old)?))).collect();
        let retyped = kept.iter().filter(|(old, at)| old.data_type != after[*at].data_type);
        let retyped = retyped.map(|(old, at)| Retyped {
            name: old.name.clone(),
            before: old.data_type.clone(),
            after: after[*at].data_type.clone(),
        });
        Self {
            added: only_in(after, before),
            removed: only_in(before, after),
            retyped: retyped.collect(),
            reordered: !kept.is_sorted_by_key(|(_, at)| *at),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Columns that a reader can no longer use as it did.
    pub fn lost(&self) -> impl Iterator<Item = &str> {
        let removed = self.removed.iter().map(|column| column.name.as_str());
        removed.chain(self.retyped.iter().map(|column| column.name.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn columns(list: &[(&str, &str)]) -> Vec<Column> {
        list.iter()
            .map(|(name, t)| Column { name: name.to_string(), data_type: t.to_string() })
            .collect()
    }

    #[test]
    fn tells_added_removed_retyped_and_reordered_apart() {
        let before = columns(&[("a", "integer"), ("b", "text"), ("c", "date")]);
        let grown = SchemaDiff::between(
            &before,
            &columns(&[("x", "text"), ("a", "bigint"), ("c", "date")]),
        );
        assert_eq!(grown.added, columns(&[("x", "text")]));
        assert_eq!(grown.lost().collect::<Vec<_>>(), ["b", "a"]);
        assert!(!grown.reordered);

        let turned: Vec<_> = before.iter().rev().cloned().collect();
        assert!(SchemaDiff::between(&before, &turned).reordered);
        assert!(SchemaDiff::between(&before, &before).is_empty());
    }
}
