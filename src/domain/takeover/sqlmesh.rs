//! SQLMesh's record of what production has built: in its state tables, or in an export of them.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::compiler::Name;
use crate::domain::DateTime;
use crate::domain::environment::PRODUCTION;
use crate::domain::interval::{Interval, Intervals};

/// Where SQLMesh keeps its state, unless its config names another schema.
pub const STATE_SCHEMA: &str = "sqlmesh";

pub type Built = BTreeMap<Name, Intervals>;

/// From one time up to another, in milliseconds since 1970.
#[derive(Clone, Copy, Deserialize)]
pub struct Span(i64, i64);

impl From<Span> for Interval {
    fn from(Span(start, end): Span) -> Self {
        let time = |millis| DateTime::from_timestamp_millis(millis).unwrap_or_default();
        Self::between(Some(time(start)), Some(time(end)))
    }
}

/// One row of its table of intervals, which is a log: a restatement adds a row that removes.
#[derive(Deserialize)]
pub struct Entry {
    pub model: String,
    pub span: Span,
    pub is_removed: bool,
}

/// `entries` are oldest first.
pub fn replay(entries: Vec<Entry>) -> Built {
    let mut built = Built::new();
    for Entry { model, span, is_removed } in entries {
        // A standalone audit has intervals too, and a name that need not be a relation's.
        let Ok(model) = model.parse() else { continue };
        let (so_far, span) = (built.entry(model).or_default(), Interval::from(span).into());
        *so_far = if is_removed { so_far.minus(&span) } else { so_far.plus(&span) };
    }
    built
}

/// What `sqlmesh state export` writes, less all that is not needed here.
#[derive(Deserialize)]
pub struct Export {
    snapshots: Vec<Snapshot>,
    environments: BTreeMap<String, Holder>,
}

#[derive(Deserialize)]
struct Holder {
    environment: Environment,
}

#[derive(Deserialize)]
struct Environment {
    snapshots: Vec<Snapshot>,
    finalized_ts: Option<i64>,
}

/// Snapshots with the same name and version share a table.
#[derive(Deserialize)]
struct Snapshot {
    name: String,
    version: Option<String>,
    #[serde(default)]
    intervals: Vec<Span>,
}

pub const UNFINISHED: &str =
    "SQLMesh's last plan for `prod` has not finished; let it finish, or apply it again";

impl Export {
    pub fn built(&self) -> Result<Built, &'static str> {
        let production = self.environments.get(PRODUCTION);
        let production = &production.ok_or("it has no environment `prod`")?.environment;
        production.finalized_ts.ok_or(UNFINISHED)?;
        let versions: BTreeMap<_, _> =
            production.snapshots.iter().map(|it| (&it.name, &it.version)).collect();
        let served =
            self.snapshots.iter().filter(|it| versions.get(&it.name) == Some(&&it.version));
        let entries = served.flat_map(|Snapshot { name, intervals, .. }| {
            intervals.iter().map(|&span| Entry { model: name.clone(), span, is_removed: false })
        });
        Ok(replay(entries.collect()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::domain::words;

    const DAY: i64 = 86_400_000;
    const MODEL: &str = r#""db"."s"."Order Lines""#;

    fn days(built: &Built) -> String {
        words::list(built[&Name::new("s", "Order Lines")].iter(), ", ")
    }

    #[test]
    fn a_removal_holds_until_the_interval_is_built_again() {
        let log = [(0, 5, false), (1, 4, true), (3, 4, false)].map(|(start, end, is_removed)| {
            Entry { model: MODEL.into(), span: Span(start * DAY, end * DAY), is_removed }
        });
        assert_eq!(days(&replay(log.into())), "1970-01-01, 1970-01-04 to 1970-01-05");
    }

    #[test]
    fn an_export_counts_only_the_version_that_production_serves() {
        let snapshot = |version: &str, end: i64| json!({"name": MODEL, "version": version, "intervals": [[0, end * DAY]]});
        let built = |environment: &str, finalized: Option<i64>| {
            let served = json!({"snapshots": [snapshot("1", 0)], "finalized_ts": finalized});
            let export = json!({
                "snapshots": [snapshot("1", 2), snapshot("2", 9)],
                "environments": {environment: {"environment": served}}
            });
            serde_json::from_value::<Export>(export).unwrap().built()
        };
        assert_eq!(days(&built("prod", Some(1)).unwrap()), "1970-01-01 to 1970-01-02");
        assert_eq!(built("prod", None), Err(UNFINISHED));
        assert_eq!(built("dev", Some(1)), Err("it has no environment `prod`"));
    }
}
