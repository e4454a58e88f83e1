//! The row diff. It runs inside the warehouse, on one snapshot, in three steps:
//!
//! 1. [`keys`] finds the keys that are repeated or hold a NULL, which decides how rows match.
//! 2. [`delta`] matches the rows and keeps those that differ; [`summary`] counts and samples them.
//! 3. [`profile`] scans each side for its statistics, and for the size of each part in which the
//!    differing rows gather.
//!
//! Where the first step takes a while, [`ahead`] does the second meanwhile on another connection.
//!
//! In all their SQL the two sides are `b` and `a`, and the compared columns `c0`, `c1`, ….

mod ahead;
mod delta;
mod field;
mod keys;
mod profile;
mod summary;
mod types;

use self::ahead::Head;
use self::field::Field;
use self::profile::Profile;
use self::summary::Summary;
use super::session::{Pool, Session};
use crate::domain::diff::{
    ColumnDiff, Concentration, DiffRules, FLOAT_TOLERANCE, RowCounts, RowDiff,
};
use crate::domain::words;
use crate::warehouse::{Error, Result, Rowset};

/// A differing row carries both its versions, and PostgreSQL allows 1,664 values in a row.
const MAX_COLUMNS: usize = 800;
const ON_ONE_SNAPSHOT: &str = "ISOLATION LEVEL REPEATABLE READ READ ONLY";

pub async fn diff(
    login: &Pool,
    before: Option<&Rowset>,
    after: Option<&Rowset>,
    rules: &DiffRules,
) -> Result<(RowCounts, RowDiff)> {
    let Some((old, new)) = before.or(after).zip(after.or(before)) else {
        return Ok(Default::default());
    };
    let mut session = login.session().await?;
    // It may stand idle for as long as a second connection joins.
    let settings = "SET LOCAL work_mem = '64MB'; SET LOCAL idle_in_transaction_session_timeout = 0";
    session.begin(&format!("{ON_ONE_SNAPSHOT}; {settings}")).await?;
    let shared = types::shared(&mut session, old, new).await?;
    let (fields, ignored) = field::choose(shared, rules);
    let sides = Sides { before: &old.sql, after: &new.sql, fields };
    let (rows, diff) = match (before, after) {
        (Some(_), Some(_)) => compare(login, &mut session, &sides, rules).await?,
        _ => describe(&mut session, &sides, after.is_some()).await?,
    };
    session.roll_back().await?;
    let key = sides.key().map(|field| field.name.clone()).collect();
    Ok((rows, RowDiff { key, ignored, float_tolerance: FLOAT_TOLERANCE, ..diff }))
}

async fn compare(
    login: &Pool,
    session: &mut Session,
    sides: &Sides<'_>,
    rules: &DiffRules,
) -> Result<(RowCounts, RowDiff)> {
    if sides.fields.len() > MAX_COLUMNS {
        return Err(Error::Refused(format!(
            "a diff compares at most {MAX_COLUMNS} columns, not {}; ignore some",
            words::number(sides.fields.len() as u64)
        )));
    }
    let Head { census, summary, after } = ahead::start(login, session, sides, rules).await?;
    let summary = match summary {
        Some(summary) => summary,
        None => Summary::of(session, sides, &census, rules).await?,
    };
    let Summary { added, removed, changed, .. } = summary;

    // A tolerance can hide a drift that the sum shows.
    let can_shift = |field: &Field| {
        added + removed + summary.columns[field.place] > 0 || field.tolerance.is_some()
    };
    let numbers = Vec::from_iter(sides.fields.iter().filter(|it| it.is_measure() && can_shift(it)));
    let old = Profile::of(session, sides, "b", &numbers, &summary.clusters).await?;
    let new = match after {
        Some(profile) => profile.of_only(&numbers),
        None if added + removed + changed == 0 && numbers.is_empty() => old.clone(),
        None => Profile::of(session, sides, "a", &numbers, &[]).await?,
    };

    let parts =
        summary.clusters.into_iter().zip(&old.segments).map(|(cluster, rows)| Concentration {
            column: sides.fields[cluster.place].name.clone(),
            segment: cluster.segment,
            differing: cluster.differing,
            rows: rows + cluster.added,
            table_differing: added + removed + changed,
            table_rows: old.rows + added,
        });
    let columns = sides.fields.iter().map(|field| ColumnDiff {
        changed: summary.columns[field.place],
        ..column(field, Some(&old), Some(&new))
    });
    let diff = RowDiff {
        repeated_keys: census.repeated,
        repeated_keys_before: census.repeated_before,
        repeated_keys_after: census.repeated_after,
        upper_bound: summary.upper_bound,
        columns: columns.collect(),
        concentration: Concentration::clearest(parts),
        samples: summary.samples,
        ..RowDiff::default()
    };
    let unchanged = old.rows.saturating_sub(removed + changed);
    Ok((RowCounts { added, removed, changed, unchanged }, diff))
}

/// For a table that is added or removed whole. Both of `sides` are that table.
async fn describe(
    session: &mut Session,
    sides: &Sides<'_>,
    is_added: bool,
) -> Result<(RowCounts, RowDiff)> {
    let profile = Profile::of(session, sides, "a", &[], &[]).await?;
    let samples = summary::first_rows(session, sides).await?;
    let (mut rows, mut diff) = (RowCounts::default(), RowDiff::default());
    let (before, after) = if is_added {
        (rows.added, diff.samples.added) = (profile.rows, samples);
        (None, Some(&profile))
    } else {
        (rows.removed, diff.samples.removed) = (profile.rows, samples);
        (Some(&profile), None)
    };
    diff.columns = sides.fields.iter().map(|field| column(field, before, after)).collect();
    Ok((rows, diff))
}

fn column(field: &Field, before: Option<&Profile>, after: Option<&Profile>) -> ColumnDiff {
    let [before, after] = [before, after].map(|side| Some(side?.columns[field.place].clone()));
    let Field { restricted, tolerance, .. } = *field;
    ColumnDiff { name: field.name.clone(), changed: 0, restricted, tolerance, before, after }
}

/// The two sets of rows, and the columns in which they are compared.
struct Sides<'a> {
    before: &'a str,
    after: &'a str,
    fields: Vec<Field>,
}

impl Sides<'_> {
    /// In the key's own order.
    fn key(&self) -> impl Iterator<Item = &Field> {
        let mut key: Vec<_> = self.fields.iter().filter(|field| field.is_key()).collect();
        key.sort_by_key(|field| field.key_place);
        key.into_iter()
    }

    /// The start of every query. `present` tells a row of NULLs from no row, and keeps every list
    /// of columns from being empty.
    fn with(&self) -> String {
        let columns =
            each(&self.fields, |it| format!(", {} AS {}", it.comparable(), it.of("c")), "");
        let side = |rows| {
            format!("NOT MATERIALIZED (SELECT true AS present{columns} FROM {rows} AS side)")
        };
        format!("WITH b AS {}, a AS {}", side(self.before), side(self.after))
    }
}

fn each<'a>(
    fields: impl IntoIterator<Item = &'a Field>,
    sql: impl Fn(&Field) -> String,
    separator: &str,
) -> String {
    words::list(fields.into_iter().map(sql), separator)
}
