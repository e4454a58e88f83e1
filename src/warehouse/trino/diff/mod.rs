//! The row diff. Trino computes a `WITH` query anew for each use, so the differing rows are put
//! into a table, from which they are counted and sampled.

mod form;
mod profile;
mod summary;

use self::form::Form;
use self::profile::profile;
use super::client::Client;
use super::{Trino, query, scratch};
use crate::domain::diff::{DiffRules, RowCounts, RowDiff};
use crate::warehouse::diff::{self, Census, delta, each};
use crate::warehouse::{Result, Rowset, SAMPLE_ROWS};

type Field = diff::Field<Form>;
type Sides<'a> = diff::Sides<'a, Form>;

pub async fn diff(
    warehouse: &Trino,
    login: &Client,
    (before, after): (Option<&Rowset>, Option<&Rowset>),
    rules: &DiffRules,
) -> Result<(RowCounts, RowDiff)> {
    let Some((old, new)) = before.or(after).zip(after.or(before)) else {
        return Ok(Default::default());
    };
    let sides = &Sides::new(old, new, form::shared(old, new), rules);
    if before.is_none() || after.is_none() {
        let values = each(&sides.fields, |field| field.of("c"), ", ");
        let (with, order) = (sides.with(), sides.order("c"));
        let first =
            format!("{with} SELECT {values} FROM a ORDER BY present{order} LIMIT {SAMPLE_ROWS}");
        let (profile, samples) =
            tokio::try_join!(profile(login, sides, "a", &[], &[]), query::samples(login, &first))?;
        return Ok(sides.whole(&profile, samples, after.is_some()));
    }

    let census = census(login, sides).await?;
    let rows = &format!("{} SELECT * FROM ({})", sides.with(), delta::delta(sides, &census));
    let summary = scratch::with_table(warehouse, |table| async move {
        let differing = login.write(&format!("CREATE TABLE {} AS {rows}", table.sql())).await?;
        summary::summary(login, sides, (&table.sql(), differing), rules).await
    });
    let summary = summary.await?;

    let numbers = sides.measures(&summary);
    let old = profile(login, sides, "b", &numbers, &summary.clusters);
    let (old, new) = match summary.differing() == 0 && numbers.is_empty() {
        true => old.await.map(|old| (old.clone(), old))?,
        false => tokio::try_join!(old, profile(login, sides, "a", &numbers, &[]))?,
    };
    Ok(sides.outcome(&census, summary, &old, &new))
}

async fn census(client: &Client, sides: &Sides<'_>) -> Result<Census> {
    if sides.key().next().is_none() {
        return Ok(Census::default());
    }
    let sql = format!(
        "{}, {} SELECT count_if(repeated), count_if(repeated_before), count_if(repeated_after),
                       count_if({}) > 0 FROM odd",
        sides.with(),
        delta::odd(sides),
        delta::has_null(sides)
    );
    let (repeated, repeated_before, repeated_after, has_nulls): (_, _, _, bool) =
        client.fetch_one(&sql).await?;
    // To `=`, a NaN is as unlike itself as a NULL is.
    let has_nulls = has_nulls || sides.key().any(|field| field.form.family == diff::Family::Float);
    Ok(Census { repeated, repeated_before, repeated_after, has_nulls })
}
