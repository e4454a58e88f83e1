//! What is read from the differing rows: counts, samples, and the values that many of them share.

use serde::Deserialize;
use serde_json::json;

use super::field::Field;
use super::keys::Census;
use super::types::Family;
use super::{Sides, delta, each};
use crate::domain::diff::{Concentration, DiffRules, Row, Samples, Segment};
use crate::domain::words;
use crate::warehouse::Result;
use crate::warehouse::postgres::session::Session;
use crate::warehouse::postgres::{SAMPLE_CHARACTERS, SAMPLE_ROWS};

/// Each costs a grouping of the differing rows.
const MAX_SEGMENT_COLUMNS: usize = 32;

#[derive(Deserialize)]
pub struct Summary {
    pub added: u64,
    pub removed: u64,
    pub changed: u64,
    /// For each field, the matched rows in which it differs.
    pub columns: Vec<u64>,
    pub upper_bound: bool,
    pub samples: Samples,
    pub clusters: Vec<Cluster>,
}

/// A segment that holds many differing rows. That means little until its size is known.
#[derive(Deserialize)]
pub struct Cluster {
    /// That of its field.
    pub place: usize,
    pub segment: Segment,
    pub differing: u64,
    pub added: u64,
}

impl Summary {
    pub async fn of(
        session: &mut Session,
        sides: &Sides<'_>,
        census: &Census,
        rules: &DiffRules,
    ) -> Result<Self> {
        let changed_in = |field: &Field| {
            let differs = field.differs(&field.of("b"), &field.of("a"));
            format!("count(*) FILTER (WHERE what = 'changed' AND {differs})")
        };
        let (old, new) = (row(sides, "b"), row(sides, "a"));
        let first = |what: &str, value: &str, side: &str| {
            let order = order(sides, side);
            format!(
                "ARRAY(SELECT {value} FROM (SELECT * FROM delta WHERE what = '{what}'
                                            ORDER BY what{order} LIMIT {SAMPLE_ROWS}) first)"
            )
        };
        let sql = format!(
            "{}, {} SELECT json_build_object(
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
}

/// Samples of a table that has no other version.
pub async fn first_rows(session: &mut Session, sides: &Sides<'_>) -> Result<Vec<Row>> {
    let sql = format!(
        "{} SELECT {} FROM (SELECT * FROM a ORDER BY present{} LIMIT {SAMPLE_ROWS}) first",
        sides.with(),
        row(sides, "c"),
        order(sides, "c")
    );
    session.fetch(&sql, &json!(null)).await
}

fn row(sides: &Sides, prefix: &str) -> String {
    let cut = |field: &Field| format!("left({}::text, {SAMPLE_CHARACTERS})", field.of(prefix));
    format!("to_json(ARRAY[{}]::text[])", each(&sides.fields, cut, ", "))
}

/// By every column, so that the same rows always give the same samples.
fn order(sides: &Sides, prefix: &str) -> String {
    each(sides.key().chain(&sides.fields), |field| format!(", {}", field.of(prefix)), "")
}

/// A value that is common among the differing rows marks a segment, however many others its column has.
fn clusters(sides: &Sides, rules: &DiffRules) -> String {
    let open = || sides.fields.iter().filter(|field| !field.restricted && !field.form.is_array);
    let stated = open().find(|field| {
        Some(&field.name) == rules.time_column.as_ref()
            && matches!(field.form.family, Family::Instant | Family::Integer | Family::Text)
    });
    let time = stated.or_else(|| open().find(|field| field.form.family == Family::Instant));
    let is_whole_key = |field: &Field| field.is_key() && sides.key().count() == 1;
    let labels = open().filter(|field| {
        matches!(field.form.family, Family::Integer | Family::Text | Family::Label)
            && time.is_none_or(|time| time.place != field.place)
            && !is_whole_key(field)
    });
    let labels: Vec<_> = labels.take(MAX_SEGMENT_COLUMNS).collect();
    let lists = time.map(period).into_iter().chain((!labels.is_empty()).then(|| values(&labels)));
    let lists = lists.map(|query| format!(" || ARRAY({query})"));
    format!("ARRAY[]::json[]{}", words::list(lists, ""))
}

/// A row stands where it stood before, unless it is new.
fn standing(field: &Field) -> String {
    format!("CASE what WHEN 'added' THEN {} ELSE {} END", field.of("a"), field.of("b"))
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
        standing(field)
    )
}

fn values(fields: &[&Field]) -> String {
    let entry =
        |field: &Field| format!("({}, ({})::text COLLATE \"C\")", field.place, standing(field));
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
