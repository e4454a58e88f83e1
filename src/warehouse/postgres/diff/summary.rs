//! What is read from the differing rows: counts, samples, and the values that many of them share.

use serde_json::json;

use super::{Field, Sides};
use crate::domain::diff::{Concentration, DiffRules, Row};
use crate::domain::words;
use crate::warehouse::diff::{Census, Summary, delta, each};
use crate::warehouse::postgres::session::Session;
use crate::warehouse::{Result, SAMPLE_CHARACTERS, SAMPLE_ROWS};

pub async fn summary(
    session: &mut Session,
    sides: &Sides<'_>,
    census: &Census,
    rules: &DiffRules,
) -> Result<Summary> {
    let changed_in = |field: &Field| {
        let differs = field.differs(&field.of("b"), &field.of("a"));
        format!("count(*) FILTER (WHERE what = 'changed' AND {differs})")
    };
    let (old, new) = (row(sides, "b"), row(sides, "a"));
    let first = |what: &str, value: &str, side: &str| {
        let order = sides.order(side);
        format!(
            "ARRAY(SELECT {value} FROM (SELECT * FROM delta WHERE what = '{what}'
                                            ORDER BY what{order} LIMIT {SAMPLE_ROWS}) first)"
        )
    };
    let sql = format!(
        "{}, delta AS MATERIALIZED ({}) SELECT json_build_object(
                 'added', count(*) FILTER (WHERE what = 'added'),
                 'removed', count(*) FILTER (WHERE what = 'removed'),
                 'changed', count(*) FILTER (WHERE what = 'changed'),
                 'columns', ARRAY[{}]::bigint[],
                 'upper_bound', EXISTS (SELECT FROM delta WHERE island IS NOT NULL
                                        GROUP BY island HAVING min(what) <> max(what)),
                 'samples', json_build_object('added', {}, 'removed', {}, 'changed', {}),
                 'clusters', {})
             FROM delta",
        sides.with(),
        delta::delta(sides, census),
        each(&sides.fields, changed_in, ", "),
        first("added", &new, "a"),
        first("removed", &old, "b"),
        first("changed", &format!("json_build_object('before', {old}, 'after', {new})"), "a"),
        clusters(sides, rules),
    );
    session.fetch_one(&sql, &json!(null)).await
}

/// Samples of a table that has no other version.
pub async fn first_rows(session: &mut Session, sides: &Sides<'_>) -> Result<Vec<Row>> {
    let sql = format!(
        "{} SELECT {} FROM (SELECT * FROM a ORDER BY present{} LIMIT {SAMPLE_ROWS}) first",
        sides.with(),
        row(sides, "c"),
        sides.order("c")
    );
    session.fetch(&sql, &json!(null)).await
}

fn row(sides: &Sides, prefix: &str) -> String {
    let cut = |field: &Field| format!("left({}::text, {SAMPLE_CHARACTERS})", field.of(prefix));
    format!("to_json(ARRAY[{}]::text[])", each(&sides.fields, cut, ", "))
}

/// A value that is common among the differing rows marks a segment, however many others its column has.
fn clusters(sides: &Sides, rules: &DiffRules) -> String {
    let (time, labels) = sides.segmenting(rules);
    let lists = time.map(period).into_iter().chain((!labels.is_empty()).then(|| values(&labels)));
    let lists = lists.map(|query| format!(" || ARRAY({query})"));
    format!("ARRAY[]::json[]{}", words::list(lists, ""))
}

const TALLY: &str = "'differing', count(*), 'added', count(*) FILTER (WHERE what = 'added')";

/// Times in text sort as times only if they start with the year.
fn period(field: &Field) -> String {
    format!(
        "SELECT json_build_object('place', {}, {TALLY}, 'segment',
                    json_build_object('kind', 'period', 'first', min(moment)::text, 'last', max(moment)::text))
         FROM (SELECT what, {} AS moment FROM delta) times WHERE moment IS NOT NULL
         HAVING min(moment)::text ~ '^[0-9]{{4}}'",
        field.place,
        field.standing()
    )
}

fn values(fields: &[&Field]) -> String {
    let entry =
        |field: &Field| format!("({}, ({})::text COLLATE \"C\")", field.place, field.standing());
    format!(
        "SELECT json_build_object('place', place, {TALLY}, 'segment',
                    json_build_object('kind', 'value', 'value', value))
         FROM delta, LATERAL (VALUES {}) AS entry (place, value)
         WHERE value IS NULL OR length(value) <= {SAMPLE_CHARACTERS}
         GROUP BY place, value
         HAVING count(*) >= {} AND count(*) * {} >= (SELECT count(*) FROM delta)
         ORDER BY place, value",
        each(fields.iter().copied(), entry, ", "),
        Concentration::MIN_ROWS,
        Concentration::ONE_IN
    )
}
