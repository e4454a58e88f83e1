//! The statistics of one side, from one scan of it.

use serde::Deserialize;
use serde_json::json;

use super::{Field, Sides};
use crate::compiler::name::quote_literal;
use crate::domain::diff::{ColumnProfile, Numbers, Segment};
use crate::domain::words;
use crate::warehouse::Result;
use crate::warehouse::diff::{Cluster, Family, Profile, each};
use crate::warehouse::postgres::session::Session;

/// A parallel scan hands on its aggregates as one row, of at most 1,664 values. A column takes up
/// to five, so a very wide table takes several scans.
const COLUMNS_PER_SCAN: usize = 250;

#[derive(Deserialize)]
struct Scan {
    rows: u64,
    /// How many values each has, and what they add up to.
    columns: Vec<(u64, Option<Numbers>)>,
    segments: Vec<u64>,
}

/// `side` is `b` or `a`. Only the fields among `measures` are added up.
pub async fn profile(
    session: &mut Session,
    sides: &Sides<'_>,
    side: &str,
    measures: &[&Field],
    mut clusters: &[Cluster],
) -> Result<Profile> {
    let column = |field: &Field| {
        let is_wanted = measures.iter().any(|measure| measure.place == field.place);
        let numbers = if is_wanted { numbers(field) } else { "NULL".into() };
        format!("json_build_array(count({}), {numbers})", field.of("c"))
    };
    let size = |cluster: &Cluster| {
        let condition = condition(&sides.fields[cluster.place], &cluster.segment);
        format!("count(*) FILTER (WHERE {condition})")
    };
    let (mut profile, mut chunks) = (Profile::default(), sides.fields.chunks(COLUMNS_PER_SCAN));
    // Rows are counted even where there is no column.
    for fields in [chunks.next().unwrap_or_default()].into_iter().chain(chunks) {
        let sql = format!(
            "{} SELECT json_build_object('rows', count(*), 'columns', ARRAY[{}]::json[],
                                             'segments', ARRAY[{}]::bigint[]) FROM {side}",
            sides.with(),
            each(fields, column, ", "),
            words::list(std::mem::take(&mut clusters).iter().map(size), ", ")
        );
        let Scan { rows, columns, segments } = session.fetch_one(&sql, &json!(null)).await?;
        let columns = columns.into_iter();
        profile.rows = rows;
        profile.segments.extend(segments);
        profile.columns.extend(
            columns.map(|(values, numbers)| ColumnProfile::new(rows, rows - values, numbers)),
        );
    }
    Ok(profile)
}

/// As if only these had been added up.
pub fn of_only(mut profile: Profile, measures: &[&Field]) -> Profile {
    for (place, column) in profile.columns.iter_mut().enumerate() {
        column.numbers.take_if(|_| measures.iter().all(|measure| measure.place != place));
    }
    profile
}

/// Nothing here may depend on the order of the rows. So floats are added as decimals, and an
/// extreme is spelt in one way, be it `1.0` or `1.00`, `0` or `-0`.
fn numbers(field: &Field) -> String {
    let value = field.of("c");
    let is_float = field.form.family == Family::Float;
    // By way of its shortest spelling, which is three times quicker than a cast.
    let term = if is_float { format!("{value}::text::numeric") } else { value.clone() };
    let [min, max] = ["min", "max"].map(|extreme| match is_float {
        true => format!("({extreme}({value}) + '0')::text"),
        false => format!("trim_scale({extreme}({value})::numeric)::text"),
    });
    format!(
        "CASE WHEN count({value}) > 0 THEN json_build_object(
             'sum', sum({term})::text, 'mean', trim_scale(avg({term}))::text, 'min', {min}, 'max', {max}) END"
    )
}

fn condition(field: &Field, segment: &Segment) -> String {
    let column = field.of("c");
    match segment {
        Segment::Period { first, last } => {
            format!("{column} BETWEEN {} AND {}", quote_literal(first), quote_literal(last))
        }
        Segment::Value { value: Some(value) } => format!("{column} = {}", quote_literal(value)),
        Segment::Value { value: None } => format!("{column} IS NULL"),
    }
}
