//! The result of a unit test, and how its rows are compared with the expected ones.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::diff::Row;
use super::words;
use crate::compiler::{Column, Name};

/// Inexact numbers match within this share of the expected value.
const TOLERANCE: f64 = 1e-5;
const ROWS_SHOWN: usize = 5;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TestResult {
    pub name: String,
    pub file: String,
    pub model: Name,
    /// Null if it passed.
    pub failure: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TestReport {
    pub tests: Vec<TestResult>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTests {
    /// The project's files: path to text.
    pub files: BTreeMap<String, String>,
    /// With it, `files` are only those that are new or differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<super::upload::Base>,
    /// Only the tests of these models.
    #[serde(default)]
    pub select: Vec<String>,
    /// Only the tests whose name or file holds this text.
    pub name: Option<String>,
}

/// How `actual` differs from `expected`, in words. `None` if they agree.
pub fn mismatch(
    columns: &[Column],
    expected: &[Row],
    actual: &[Row],
    ordered: bool,
) -> Option<String> {
    let same = |expected: &Row, actual: &Row| {
        columns.iter().zip(expected.iter().zip(actual)).all(|(column, values)| match values {
            (Some(expected), Some(actual)) => {
                expected == actual || is_near(column, expected, actual)
            }
            (expected, actual) => expected == actual,
        })
    };
    if expected.len() == actual.len() && expected.iter().zip(actual).all(|(e, a)| same(e, a)) {
        return None;
    }
    let mut unexpected: Vec<&Row> = actual.iter().collect();
    let mut missing: Vec<&Row> = expected.iter().collect();
    // Exact matches go first, so that a near one cannot take another row's partner.
    for matches in [&(|e: &Row, a: &Row| e == a) as &dyn Fn(&Row, &Row) -> bool, &same] {
        missing.retain(|row| {
            unexpected
                .iter()
                .position(|a| matches(row, a))
                .map(|at| unexpected.remove(at))
                .is_none()
        });
    }
    let parts = [("missing", missing), ("unexpected", unexpected)];
    let parts = parts.iter().filter(|(_, rows)| !rows.is_empty()).map(|(what, rows)| {
        let shown = rows.iter().take(ROWS_SHOWN).map(|row| show(columns, row));
        format!("{} {what}: {}", words::count(rows.len() as u64, "row"), words::list(shown, ", "))
    });
    let difference = Some(words::list(parts, "; ")).filter(|text| !text.is_empty());
    difference.or_else(|| ordered.then(|| "the rows are right, but in another order".into()))
}

/// A decimal is exact, like money, unless it has the long tail that a division leaves.
fn is_near(column: &Column, expected: &str, actual: &str) -> bool {
    let decimals = actual.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let is_inexact = matches!(&*column.data_type, "real" | "double" | "double precision")
        || (column.data_type == "numeric" && decimals > 6);
    let numbers = expected.parse::<f64>().ok().zip(actual.parse::<f64>().ok());
    is_inexact
        && numbers
            .is_some_and(|(e, a)| e.is_finite() && (e - a).abs() <= TOLERANCE * e.abs() + 1e-8)
}

fn show(columns: &[Column], row: &Row) -> String {
    let values = columns
        .iter()
        .zip(row)
        .map(|(c, value)| format!("{}: {}", c.name, value.as_deref().unwrap_or("NULL")));
    format!("{{{}}}", words::list(values, ", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare(
        data_type: &str,
        expected: &[&str],
        actual: &[&str],
        ordered: bool,
    ) -> Option<String> {
        let rows = |values: &[&str]| {
            values.iter().map(|value| vec![Some(value.to_string())]).collect::<Vec<_>>()
        };
        mismatch(
            &[Column { name: "n".into(), data_type: data_type.into() }],
            &rows(expected),
            &rows(actual),
            ordered,
        )
    }

    #[test]
    fn rows_are_a_multiset_unless_the_query_orders_them() {
        assert_eq!(compare("text", &["a", "b"], &["b", "a"], false), None);
        assert!(compare("text", &["a", "b"], &["b", "a"], true).unwrap().contains("another order"));
        let repeated = compare("text", &["a", "a"], &["a", "b"], false).unwrap();
        assert_eq!(repeated, "1 row missing: {n: a}; 1 row unexpected: {n: b}");
    }

    #[test]
    fn only_inexact_numbers_have_a_tolerance() {
        assert_eq!(compare("double precision", &["0.333333"], &["0.3333333333333333"], true), None);
        assert_eq!(compare("numeric", &["0.333333"], &["0.33333333333333333333"], true), None);
        assert!(compare("numeric", &["1000000"], &["1000000.01"], true).is_some());
        assert!(compare("bigint", &["1000000"], &["1000001"], true).is_some());
    }
}
