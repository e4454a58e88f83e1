//! How two versions of a table differ in their columns.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::words;
use crate::compiler::Column;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SchemaDiff {
    pub added: Vec<Column>,
    pub removed: Vec<Column>,
    /// Pairs of a removed and an added column that are computed alike.
    pub renamed: Vec<Renamed>,
    pub retyped: Vec<Retyped>,
    /// Whether the columns that stay stand in another order.
    pub reordered: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Retyped {
    pub name: String,
    pub before: String,
    pub after: String,
    pub how: Retyping,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Retyping {
    /// The new type holds every value of the old.
    Widened,
    Narrowed,
    Changed,
}

impl Retyping {
    fn of(before: &str, after: &str) -> Self {
        match (widens(before, after), widens(after, before)) {
            (true, _) => Self::Widened,
            (_, true) => Self::Narrowed,
            _ => Self::Changed,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Renamed {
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
            how: Retyping::of(&old.data_type, &after[*at].data_type),
        });
        Self {
            added: only_in(after, before),
            removed: only_in(before, after),
            renamed: vec![],
            retyped: retyped.collect(),
            reordered: !kept.is_sorted_by_key(|(_, at)| *at),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Columns that a query may no longer be able to read as it did.
    pub fn broken(&self) -> impl Iterator<Item = &str> {
        let retyped = self.retyped.iter().filter(|column| column.how != Retyping::Widened);
        self.removed
            .iter()
            .map(|column| column.name.as_str())
            .chain(retyped.map(|column| column.name.as_str()))
    }

    /// Columns that a view over them can no longer use: any new type is too much for that.
    pub fn lost(&self) -> impl Iterator<Item = &str> {
        let removed = self.removed.iter().map(|column| column.name.as_str());
        removed.chain(self.retyped.iter().map(|column| column.name.as_str()))
    }
}

/// What the table does: "gains `a` and loses `b`".
impl fmt::Display for SchemaDiff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_renamed = |name: &&String| {
            self.renamed.iter().any(|it| it.before == **name || it.after == **name)
        };
        let mut parts = vec![];
        for (verb, columns) in [("gains", &self.added), ("loses", &self.removed)] {
            let names = words::names(
                columns.iter().map(|column| &column.name).filter(|name| !is_renamed(name)),
            );
            parts.extend((!names.is_empty()).then(|| format!("{verb} {names}")));
        }
        parts.extend(
            self.renamed.iter().map(|it| format!("renames `{}` to `{}`", it.before, it.after)),
        );
        parts.extend(self.retyped.iter().map(|Retyped { name, before, after, how }| {
            let verb = match how {
                Retyping::Widened => "widens",
                Retyping::Narrowed => "narrows",
                Retyping::Changed => "changes",
            };
            format!("{verb} `{name}` from {before} to {after}")
        }));
        parts.extend(self.reordered.then(|| "reorders its columns".into()));
        f.write_str(&words::list(parts, " and "))
    }
}

/// A type's name in one engine's words whichever reports it, and its length or its precision and
/// scale. Its collation is left out. A type that is made of others is all name.
pub fn type_parts(data_type: &str) -> (String, Vec<i32>) {
    let data_type = data_type.split_once(" COLLATE ").map_or(data_type, |(name, _)| name);
    let (name, rest) = data_type.split_once('(').unwrap_or((data_type, ")"));
    let (sizes, tail) = rest.split_once(')').unwrap_or_default();
    let name = match (name, tail) {
        ("array" | "map" | "row", _) => return (data_type.into(), vec![]),
        ("decimal", "") => "numeric".into(),
        ("double", "") => "double precision".into(),
        ("varchar", "") => "character varying".into(),
        ("time" | "timestamp", "") => format!("{name} without time zone"),
        _ => format!("{name}{tail}"),
    };
    (name, sizes.split(',').filter_map(|size| size.trim().parse().ok()).collect())
}

/// Whether every value of the first type is one of the second.
fn widens(before: &str, after: &str) -> bool {
    let ((old, old_sizes), (new, new_sizes)) = (type_parts(before), type_parts(after));
    let digits = [("smallint", 5), ("integer", 10), ("bigint", 19)];
    let digits =
        |name: &str| digits.iter().find(|(integer, _)| *integer == name).map(|(_, digits)| *digits);
    match (&*old, &*old_sizes, &*new, &*new_sizes) {
        ("numeric", [precision, scale], "numeric", [wider, finer]) => {
            finer >= scale && wider - finer >= precision - scale
        }
        (_, [], "numeric", [precision, scale]) => {
            digits(&old).is_some_and(|digits| precision - scale >= digits)
        }
        (_, [], "numeric", []) => digits(&old).is_some(),
        (
            "date" | "timestamp without time zone",
            [] | [6],
            "timestamp without time zone" | "timestamp with time zone",
            [] | [6],
        ) if old != new => true,
        (_, [length], _, [longer]) => old == new && longer >= length,
        (_, [_, ..], _, []) if old == new => true,
        ("character varying", _, "text", []) | ("text", [], "character varying", []) => true,
        ("real" | "smallint" | "integer", [], "double precision", []) => true,
        _ => digits(&old).zip(digits(&new)).is_some_and(|(old, new)| new >= old),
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

    #[test]
    fn a_type_widens_only_if_no_value_can_be_lost() {
        for (narrow, wide) in [
            ("integer", "bigint"),
            ("bigint", "numeric"),
            ("integer", "numeric(12,2)"),
            ("numeric(8,2)", "numeric(10,3)"),
            ("numeric(8,2)", "numeric"),
            ("character varying(5)", "character varying(9)"),
            ("character varying(5)", "text"),
            ("real", "double precision"),
            ("date", "timestamp without time zone"),
            ("decimal(8, 2)", "decimal(10,3)"),
            ("integer", "decimal(12,2)"),
            ("real", "double"),
            ("date", "timestamp(6)"),
            ("timestamp(6)", "timestamp(6) with time zone"),
        ] {
            assert!(widens(narrow, wide) && !widens(wide, narrow), "{narrow} to {wide}");
        }
        for (a, b) in [
            ("numeric(8,2)", "numeric(8,3)"),
            ("bigint", "double precision"),
            ("integer", "text"),
            ("array(integer)", "array(varchar)"),
            ("row(a decimal(8,2))", "row(b decimal(9,2))"),
        ] {
            assert!(!widens(a, b) && !widens(b, a), "{a} to {b}");
        }
    }
}
