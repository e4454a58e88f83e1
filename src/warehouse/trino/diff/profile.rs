//! The statistics of one side, from one scan of it.

use super::{Field, Sides};
use crate::compiler::name::quote_literal;
use crate::domain::diff::{ColumnProfile, Numbers, Segment};
use crate::warehouse::Result;
use crate::warehouse::diff::{Cluster, Family, Profile};
use crate::warehouse::trino::client::Client;
use crate::warehouse::trino::{query, value};

/// `side` is `b` or `a`. Only the fields among `measures` are added up.
pub async fn profile(
    client: &Client,
    sides: &Sides<'_>,
    side: &str,
    measures: &[&Field],
    clusters: &[Cluster],
) -> Result<Profile> {
    let is_measure = |field: &Field| measures.iter().any(|it| it.place == field.place);
    let mut items = vec!["count(*)".to_owned()];
    items.extend(
        clusters
            .iter()
            .map(|it| format!("count_if({})", condition(&sides.fields[it.place], &it.segment))),
    );
    for field in &sides.fields {
        let column = field.of("c");
        items.push(format!("count({column})"));
        if is_measure(field) {
            let term = match field.form.family {
                Family::Integer => format!("CAST({column} AS decimal(38,0))"),
                Family::Float => format!("CAST({column} AS double)"),
                _ => column.clone(),
            };
            items.extend([
                format!("sum({term})"),
                format!("min({column})"),
                format!("max({column})"),
            ]);
        }
    }
    let sql = format!("{} SELECT {} FROM {side}", sides.with(), items.join(", "));
    let mut values =
        query::samples(client, &sql).await?.into_iter().flatten().map(Option::unwrap_or_default);
    let mut next = || values.next().unwrap_or_default();
    let count = |text: String| text.parse::<u64>().unwrap_or_default();

    let rows = count(next());
    let segments = clusters.iter().map(|_| count(next())).collect();
    let columns = sides.fields.iter().map(|field| {
        let filled = count(next());
        let found = is_measure(field).then(|| [next(), next(), next()]).filter(|_| filled > 0);
        ColumnProfile::new(rows, rows - filled, found.map(|found| numbers(field, found, filled)))
    });
    Ok(Profile { rows, columns: columns.collect(), segments })
}

fn numbers(field: &Field, [sum, min, max]: [String; 3], count: u64) -> Numbers {
    let total = sum.parse().unwrap_or(f64::NAN);
    let mean = rounded(total / count as f64);
    let [min, max] =
        [min, max].map(|it| if it.contains('e') { it } else { value::trimmed(&it).into() });
    Numbers {
        sum: if field.form.family == Family::Float { rounded(total) } else { sum },
        mean,
        min,
        max,
    }
}

/// To twelve digits. The others depend on the order in which floats are added.
fn rounded(number: f64) -> String {
    let number = format!("{number:.11e}").parse().unwrap_or(number);
    number.to_string().replace("inf", "Infinity")
}

fn condition(field: &Field, segment: &Segment) -> String {
    let (column, of) = (field.of("c"), &field.form.common);
    let literal = |text: &str| format!("CAST({} AS {of})", quote_literal(text));
    match segment {
        Segment::Period { first, last } => {
            format!("{column} BETWEEN {} AND {}", literal(first), literal(last))
        }
        Segment::Value { value: Some(value) } => format!("{column} = {}", literal(value)),
        Segment::Value { value: None } => format!("{column} IS NULL"),
    }
}
