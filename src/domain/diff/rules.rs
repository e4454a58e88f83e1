//! What a diff is told beforehand.

use std::collections::{BTreeMap, BTreeSet};

use crate::compiler::incremental::Strategy;
use crate::compiler::{Model, lexer};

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
