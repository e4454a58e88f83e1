//! How two versions of a table differ in their columns.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::compiler::Column;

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
