//! From what a diff's request says of columns to the rules for each pair of tables.

use std::collections::BTreeSet;

use super::tables::{Pair, Table};
use crate::domain::diff::{self, DiffRules};
use crate::domain::inquiry::NewDiff;
use crate::domain::secrets::Secrets;
use crate::domain::words;
use crate::service::{Error, Result};

pub fn of(request: &NewDiff, pair: &Pair, secrets: &Secrets) -> DiffRules {
    let versions: Vec<_> = pair.tables().rev().filter_map(Table::model).collect();
    let shared = pair.shared_columns();
    let is_left_out = |name: &&str| {
        request.ignore.contains(*name)
            || !(request.columns.is_empty() || request.columns.contains(*name))
    };
    let key =
        if request.key.is_empty() { diff::key(&versions, &shared) } else { request.key.clone() };
    DiffRules {
        key,
        ignore: shared.into_iter().filter(is_left_out).map(String::from).collect(),
        tolerance: request.tolerance.clone(),
        time_column: diff::time_column(&versions),
        restricted: pair
            .tables()
            .flat_map(|table| secrets.among(&table.name, table.columns()))
            .collect(),
    }
}

/// Every table must have the key. Any other column need only be found in one pair.
pub fn check(request: &NewDiff, pairs: &[Pair]) -> Result<()> {
    if let Some((column, _)) = request.tolerance.iter().find(|(_, amount)| **amount < 0.0) {
        return Err(Error::invalid("/tolerance", format!("that of `{column}` is negative")));
    }
    if pairs.is_empty() {
        return Ok(());
    }
    let tables = || pairs.iter().flat_map(Pair::tables);
    for table in tables() {
        require("/key", &request.key, &table.columns().collect(), &format!("{table} has no"))?;
    }
    let shared = pairs.iter().flat_map(Pair::shared_columns).collect();
    require("/columns", &request.columns, &shared, "the two sides share no")?;
    require("/tolerance", request.tolerance.keys(), &shared, "the two sides share no")?;
    let all = tables().flat_map(Table::columns).collect();
    require("/ignore", &request.ignore, &all, "neither side has a")
}

fn require<'a>(
    pointer: &str,
    names: impl IntoIterator<Item = &'a String>,
    known: &BTreeSet<&str>,
    lack: &str,
) -> Result<()> {
    let Some(name) = names.into_iter().find(|name| !known.contains(name.as_str())) else {
        return Ok(());
    };
    let hint = words::did_you_mean(name, known);
    Err(Error::invalid(pointer, format!("{lack} column `{name}`{hint}")))
}
