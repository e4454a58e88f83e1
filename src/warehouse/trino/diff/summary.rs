//! What is read from the differing rows: counts, samples, and the values that many of them share.

use super::{Field, Sides};
use crate::domain::diff::{ChangedRow, Concentration, DiffRules, Row, Samples, Segment};
use crate::warehouse::diff::{Cluster, Summary, each};
use crate::warehouse::trino::client::Client;
use crate::warehouse::trino::query;
use crate::warehouse::{Result, SAMPLE_CHARACTERS, SAMPLE_ROWS};

/// `delta` is the table of those rows, of which there are `differing`.
pub async fn summary(
    client: &Client,
    sides: &Sides<'_>,
    (delta, differing): (&str, u64),
    rules: &DiffRules,
) -> Result<Summary> {
    if differing == 0 {
        return Ok(Summary { columns: vec![0; sides.fields.len()], ..Summary::default() });
    }
    let changed_in = |field: &Field| {
        format!(
            ", count_if(what = 'changed' AND {})",
            field.differs(&field.of("b"), &field.of("a"))
        )
    };
    let sql = format!(
        "SELECT count_if(what = 'added'), count_if(what = 'removed'), count_if(what = 'changed'),
                count(island){} FROM {delta}",
        each(&sides.fields, changed_in, "")
    );
    let mut counts: Vec<u64> = client.fetch_one(&sql).await?;
    let columns = counts.split_off(counts.len().min(4));
    let [added, removed, changed, in_islands] = counts.try_into().unwrap_or_default();

    let (time, labels) = sides.segmenting(rules);
    let is_mixed = format!(
        "SELECT true FROM {delta} WHERE island IS NOT NULL GROUP BY island HAVING min(what) <> max(what) LIMIT 1"
    );
    let (samples, period, values, upper_bound) = tokio::try_join!(
        samples(client, sides, delta, [added, removed, changed]),
        period(client, delta, time),
        values(client, (delta, differing), &labels),
        async { Ok(in_islands > 0 && !client.fetch::<(bool,)>(&is_mixed).await?.is_empty()) },
    )?;
    let clusters = period.into_iter().chain(values).collect();
    Ok(Summary { added, removed, changed, columns, upper_bound, samples, clusters })
}

async fn samples(
    client: &Client,
    sides: &Sides<'_>,
    delta: &str,
    counts: [u64; 3],
) -> Result<Samples> {
    // Each row has `what`, then its values before, then those after.
    let first = |what: &'static str, count, side| async move {
        let values =
            ["b", "a"].map(|side| each(&sides.fields, |field| field.of(&format!(", {side}")), ""));
        let sql = format!(
            "SELECT what{} FROM {delta} WHERE what = '{what}' ORDER BY what{} LIMIT {SAMPLE_ROWS}",
            values.concat(),
            sides.order(side)
        );
        let rows = if count == 0 { vec![] } else { query::samples(client, &sql).await? };
        let halves = rows.into_iter().map(|mut row: Row| {
            let after = row.split_off(1 + sides.fields.len());
            ChangedRow { before: row.split_off(1), after }
        });
        Result::<_>::Ok(Vec::from_iter(halves))
    };
    let (added, removed, changed) = tokio::try_join!(
        first("added", counts[0], "a"),
        first("removed", counts[1], "b"),
        first("changed", counts[2], "a")
    )?;
    Ok(Samples {
        added: added.into_iter().map(|row| row.after).collect(),
        removed: removed.into_iter().map(|row| row.before).collect(),
        changed,
    })
}

/// Times in text sort as times only if they start with the year.
async fn period(client: &Client, delta: &str, field: Option<&Field>) -> Result<Option<Cluster>> {
    let Some(field) = field else { return Ok(None) };
    let sql = format!(
        "SELECT min(moment), max(moment), count(moment), count_if(what = 'added' AND moment IS NOT NULL)
         FROM (SELECT what, {} AS moment FROM {delta})",
        field.standing()
    );
    let row = query::samples(client, &sql).await?.pop().unwrap_or_default();
    let Ok([Some(first), Some(last), Some(differing), Some(added)]) = <[_; 4]>::try_from(row)
    else {
        return Ok(None);
    };
    let starts_with_year = first.bytes().take_while(u8::is_ascii_digit).count() >= 4;
    let [differing, added] = [differing, added].map(|count| count.parse().unwrap_or_default());
    let segment = Segment::Period { first, last };
    Ok(starts_with_year.then_some(Cluster { place: field.place, segment, differing, added }))
}

/// A value that is common among the differing rows marks a segment, however many others its column has.
async fn values(
    client: &Client,
    (delta, differing): (&str, u64),
    fields: &[&Field],
) -> Result<Vec<Cluster>> {
    if fields.is_empty() || differing < Concentration::MIN_ROWS {
        return Ok(vec![]);
    }
    let sql = format!(
        "SELECT place, value, count(*), count_if(what = 'added')
         FROM {delta}, UNNEST(ARRAY[{}], ARRAY[{}]) AS entry (place, value)
         WHERE value IS NULL OR length(value) <= {SAMPLE_CHARACTERS}
         GROUP BY place, value HAVING count(*) >= {} AND count(*) * {} >= {differing}
         ORDER BY place, value",
        each(fields.iter().copied(), |field| field.of(""), ", "),
        each(
            fields.iter().copied(),
            |field| format!("CAST({} AS varchar)", field.standing()),
            ", "
        ),
        Concentration::MIN_ROWS,
        Concentration::ONE_IN
    );
    let cluster = |(place, value, differing, added)| Cluster {
        place,
        segment: Segment::Value { value },
        differing,
        added,
    };
    Ok(client.fetch(&sql).await?.into_iter().map(cluster).collect())
}
