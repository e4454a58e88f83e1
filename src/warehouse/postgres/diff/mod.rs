//! The row diff, on one snapshot: [`keys`] takes the census, [`summary`] reads the differing rows,
//! and [`profile`] scans each side. Where the first step takes a while, [`ahead`] does the second
//! meanwhile on another connection.

mod ahead;
mod form;
mod keys;
mod profile;
mod summary;

use self::ahead::Head;
use self::form::Form;
use self::profile::profile;
use super::session::{Pool, Session};
use crate::domain::diff::{DiffRules, RowCounts, RowDiff};
use crate::domain::words;
use crate::warehouse::{Error, Result, Rowset, diff};

type Field = diff::Field<Form>;
type Sides<'a> = diff::Sides<'a, Form>;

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
    let sides = Sides::new(old, new, form::shared(&mut session, old, new).await?, rules);
    let outcome = if before.is_some() && after.is_some() {
        compare(login, &mut session, &sides, rules).await?
    } else {
        let profile = profile(&mut session, &sides, "a", &[], &[]).await?;
        let samples = summary::first_rows(&mut session, &sides).await?;
        sides.whole(&profile, samples, after.is_some())
    };
    session.roll_back().await.map(|()| outcome)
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
        None => summary::summary(session, sides, &census, rules).await?,
    };
    let numbers = sides.measures(&summary);
    let old = profile(session, sides, "b", &numbers, &summary.clusters).await?;
    let new = match after {
        Some(profile) => profile::of_only(profile, &numbers),
        None if summary.differing() == 0 && numbers.is_empty() => old.clone(),
        None => profile(session, sides, "a", &numbers, &[]).await?,
    };
    Ok(sides.outcome(&census, summary, &old, &new))
}
