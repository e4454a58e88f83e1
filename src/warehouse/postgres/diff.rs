//! The row diff, as one query that runs inside the warehouse.
//!
//! Rows whose key is unique on both sides are joined on it. The others, or all rows where there
//! is no key, are compared as multisets. Either way only the differing rows are kept, as `delta`,
//! and the counts and samples are read from that.

use serde::Deserialize;
use serde_json::json;

use super::session::Session;
use super::{SAMPLE_CHARACTERS, SAMPLE_ROWS};
use crate::compiler::Column;
use crate::compiler::name::quote_identifier;
use crate::domain::diff::{
    ChangedRow, ColumnDiff, DiffRules, FLOAT_TOLERANCE, Row, RowCounts, RowDiff, Samples,
};
use crate::domain::words;
use crate::warehouse::{Result, Rowset};

pub async fn diff(
    mut session: Session,
    before: Option<&Rowset>,
    after: Option<&Rowset>,
    rules: &DiffRules,
) -> Result<(RowCounts, RowDiff)> {
    let Some((old, new)) = before.or(after).zip(after.or(before)) else {
        return Ok(Default::default());
    };
    let shared: Vec<_> =
        new.columns.iter().filter_map(|column| Shared::of(column, &old.columns)).collect();
    let place = |name: &String| shared.iter().position(|column| column.name == name);
    let query = Query {
        before: &old.sql,
        after: &new.sql,
        key: rules.key.iter().map(place).collect::<Option<_>>().unwrap_or_default(),
        shared: &shared,
    };

    session.begin("ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL work_mem = '64MB'").await?;
    let mut flaws = KeyFlaws::default();
    let sql = match (before, after) {
        (None, _) => query.one_sided("added"),
        (_, None) => query.one_sided("removed"),
        _ => {
            if !query.key.is_empty() {
                flaws = session.fetch_one(&query.key_flaws(), &json!(null)).await?;
            }
            query.two_sided(flaws)
        }
    };
    let found: Found = session.fetch_one(&sql, &json!(null)).await?;
    session.roll_back().await?;

    let Found { added, removed, changed, .. } = found;
    let unchanged = found.before.saturating_sub(removed + changed);
    let columns = shared.iter().enumerate().map(|(index, column)| ColumnDiff {
        name: column.name.to_owned(),
        changed: found.columns.get(index).copied().unwrap_or(0),
    });
    let diff = RowDiff {
        key: query.key.iter().map(|index| shared[*index].name.to_owned()).collect(),
        repeated_keys: flaws.repeated,
        float_tolerance: FLOAT_TOLERANCE,
        columns: columns.collect(),
        samples: Samples {
            added: found.added_rows,
            removed: found.removed_rows,
            changed: found.changed_rows,
        },
    };
    Ok((RowCounts { added, removed, changed, unchanged }, diff))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Found {
    before: u64,
    added: u64,
    removed: u64,
    changed: u64,
    columns: Vec<u64>,
    added_rows: Vec<Row>,
    removed_rows: Vec<Row>,
    changed_rows: Vec<ChangedRow>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct KeyFlaws {
    repeated: u64,
    nulls: bool,
}

/// A column that both sides have, and the form in which its values can be compared.
struct Shared<'a> {
    name: &'a str,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Itself,
    /// `float8`, compared within the tolerance.
    Float,
    Cast(&'static str),
    /// For arrays whose elements are equal without printing alike, such as `1.0` and `1.00`.
    ArrayAsJson,
    /// Every type can be printed, even those that have no equality.
    Text,
}

impl<'a> Shared<'a> {
    fn of(new: &'a Column, old: &[Column]) -> Option<Self> {
        let old = old.iter().find(|old| old.name == new.name)?;
        let types = [old, new].map(|column| bare_type(&column.data_type));
        let both = |family: &[&str]| types.iter().all(|bare| family.contains(&bare.as_str()));
        let form = if both(&["smallint", "integer", "bigint"]) {
            Form::Cast("bigint")
        } else if both(&["smallint", "integer", "bigint", "numeric"]) {
            Form::Cast("numeric")
        } else if both(&["smallint", "integer", "bigint", "numeric", "real", "double precision"]) {
            Form::Float
        } else if both(&["json", "jsonb"]) {
            Form::Cast("jsonb")
        } else if both(&["json[]", "jsonb[]", "numeric[]", "integer[]", "bigint[]"]) {
            Form::ArrayAsJson
        } else if types[0] == types[1] && (both(&INSTANTS) || both(&["boolean", "uuid", "bytea"])) {
            Form::Itself
        } else if both(&INSTANTS) {
            Form::Cast("timestamptz")
        } else {
            Form::Text
        };
        Some(Self { name: &new.name, form })
    }

    fn comparable(&self) -> String {
        let column = quote_identifier(self.name);
        match self.form {
            Form::Itself => column,
            Form::Float => format!("{column}::float8"),
            Form::Cast(to) => format!("{column}::{to}"),
            Form::ArrayAsJson => format!("to_jsonb({column})"),
            Form::Text => format!("{column}::text COLLATE \"C\""),
        }
    }
}

const INSTANTS: [&str; 3] = ["date", "timestamp without time zone", "timestamp with time zone"];

/// `numeric(12,2)` is `numeric`.
fn bare_type(data_type: &str) -> String {
    match data_type.split_once('(').and_then(|(head, rest)| Some((head, rest.split_once(')')?.1))) {
        Some((head, tail)) => format!("{head}{tail}"),
        None => data_type.to_owned(),
    }
}

/// In the SQL, shared columns are `c0`, `c1`, … and the two sides are `b` and `a`.
struct Query<'a> {
    before: &'a str,
    after: &'a str,
    shared: &'a [Shared<'a>],
    /// Places in `shared`.
    key: Vec<usize>,
}

impl Query<'_> {
    fn all(&self) -> impl Iterator<Item = usize> + Clone {
        0..self.shared.len()
    }

    fn keys(&self) -> impl Iterator<Item = usize> {
        self.key.iter().copied()
    }

    fn floats(&self, wanted: bool) -> impl Iterator<Item = usize> {
        self.all().filter(move |index| (self.shared[*index].form == Form::Float) == wanted)
    }

    /// `present` tells a row of NULLs from no row, and keeps every list from being empty.
    fn side(&self, rows: &str) -> String {
        let columns =
            each(self.all(), |i| format!(", {} AS c{i}", self.shared[i].comparable()), "");
        format!("SELECT true AS present{columns} FROM {rows} AS side")
    }

    fn sides(&self) -> String {
        let (before, after) = (self.side(self.before), self.side(self.after));
        format!("b AS NOT MATERIALIZED ({before}), a AS NOT MATERIALIZED ({after})")
    }

    fn sample(&self, prefix: &str) -> String {
        let values =
            each(self.all(), |i| format!("left({prefix}{i}::text, {SAMPLE_CHARACTERS})"), ", ");
        format!("ARRAY[{values}]::text[]")
    }

    /// For a model that is added or removed: `what` happened to all its rows.
    fn one_sided(&self, what: &str) -> String {
        format!(
            "WITH a AS NOT MATERIALIZED ({}) SELECT json_build_object(
                 '{what}', (SELECT count(*) FROM a),
                 '{what}_rows', ARRAY(SELECT to_json({}) FROM a LIMIT {SAMPLE_ROWS}))",
            self.side(self.after),
            self.sample("c")
        )
    }

    /// The keys that are repeated, or hold a NULL, on either side.
    fn odd_keys(&self) -> String {
        let key = each(self.keys(), |i| format!("c{i}"), ", ");
        let odd = |side: &str| {
            format!(
                "SELECT {key}, count(*) > 1 AS repeated FROM {side}
                 GROUP BY {key} HAVING count(*) > 1 OR num_nulls({key}) > 0"
            )
        };
        format!("odd AS ({} UNION {})", odd("b"), odd("a"))
    }

    fn key_flaws(&self) -> String {
        format!(
            "WITH {}, {} SELECT json_build_object(
                 'repeated', count(*) FILTER (WHERE repeated),
                 'nulls', count(*) FILTER (WHERE num_nulls({}) > 0) > 0) FROM odd",
            self.sides(),
            self.odd_keys(),
            each(self.keys(), |i| format!("c{i}"), ", ")
        )
    }

    fn two_sided(&self, flaws: KeyFlaws) -> String {
        let mut with = vec![self.sides()];
        let delta = if self.key.is_empty() {
            self.multiset_delta("b", "a")
        } else if flaws.repeated == 0 {
            self.keyed_delta("b", "a", flaws)
        } else {
            with.push(self.odd_keys());
            let rows = |side: &str, test: &str| {
                let same = each(self.keys(), |i| same_or_null("odd", "s", i), " AND ");
                format!(
                    "(SELECT * FROM {side} s WHERE {test} (SELECT FROM odd WHERE repeated AND {same}))"
                )
            };
            format!(
                "({}) UNION ALL ({})",
                self.keyed_delta(&rows("b", "NOT EXISTS"), &rows("a", "NOT EXISTS"), flaws),
                self.multiset_delta(&rows("b", "EXISTS"), &rows("a", "EXISTS"))
            )
        };
        let samples = |what: &str, value: String, side: &str| {
            let order = each(self.keys().chain(self.all()), |i| format!(", {side}{i}"), "");
            format!(
                "'{what}', count(*) FILTER (WHERE what = '{what}'),
                 '{what}_rows', ARRAY(SELECT {value} FROM delta WHERE what = '{what}'
                                      ORDER BY what{order} LIMIT {SAMPLE_ROWS})"
            )
        };
        let (old, new) = (self.sample("b"), self.sample("a"));
        let changed_in = |i: usize| {
            format!("count(*) FILTER (WHERE what = 'changed' AND {})", self.differs(i, "b", "a"))
        };
        format!(
            "WITH {}, delta AS MATERIALIZED ({delta})
             SELECT json_build_object('before', (SELECT count(*) FROM b),
                                      'columns', ARRAY[{}]::bigint[], {}, {}, {})
             FROM delta",
            words::list(with, ", "),
            each(self.all(), changed_in, ", "),
            samples("added", format!("to_json({new})"), "a"),
            samples("removed", format!("to_json({old})"), "b"),
            samples("changed", format!("json_build_object('before', {old}, 'after', {new})"), "a"),
        )
    }

    /// The rows of `delta`, from a full join of `b` and `a`.
    fn delta(&self, from: &str, condition: &str) -> String {
        format!(
            "SELECT CASE WHEN b.present IS NULL THEN 'added' WHEN a.present IS NULL THEN 'removed'
                    ELSE 'changed' END AS what{}
             FROM {from} WHERE b.present IS NULL OR a.present IS NULL{condition}",
            each(self.all(), |i| format!(", b.c{i} AS b{i}, a.c{i} AS a{i}"), "")
        )
    }

    fn keyed_delta(&self, before: &str, after: &str, flaws: KeyFlaws) -> String {
        let same =
            |i| if flaws.nulls { same_or_null("b", "a", i) } else { format!("b.c{i} = a.c{i}") };
        let on = each(self.keys(), same, " AND ");
        let values = self.all().filter(|index| !self.key.contains(index));
        let differs = each(values, |i| format!(" OR {}", self.differs(i, "b.c", "a.c")), "");
        self.delta(&format!("{before} b FULL JOIN {after} a ON {on}"), &differs)
    }

    /// Equal rows cancel. Those left over are grouped into islands of near values of their first
    /// float, and paired within each, so that a pair which differs only within the tolerance cancels too.
    fn multiset_delta(&self, before: &str, after: &str) -> String {
        let columns =
            |places: &mut dyn Iterator<Item = usize>| each(places, |i| format!(", c{i}"), "");
        let all = columns(&mut self.all());
        let (exact, floats) = (columns(&mut self.floats(false)), columns(&mut self.floats(true)));
        let on = each(self.floats(false), |i| format!(" AND {}", same_or_null("b", "a", i)), "");
        let near =
            each(self.floats(true), |i| format!(" AND NOT {}", self.differs(i, "b.c", "a.c")), "");
        let first = self.floats(true).next();
        let previous = first.map(|i| format!(", lag(c{i}) OVER w AS p{i}")).unwrap_or_default();
        let starts_island = first.map_or("false".into(), |i| self.differs(i, "p", "c"));
        let join = format!(
            "(SELECT * FROM surplus WHERE is_old) b FULL JOIN (SELECT * FROM surplus WHERE NOT is_old) a
             ON (b.island, b.place) = (a.island, a.place){on}{near}"
        );
        format!(
            "WITH net AS (
                 SELECT sum(weight) AS net, present{all}
                 FROM (SELECT -1 AS weight, * FROM {before} b UNION ALL SELECT 1, * FROM {after} a) u
                 GROUP BY present{all} HAVING sum(weight) <> 0),
             neighbours AS (SELECT *{previous} FROM net WINDOW w AS (PARTITION BY present{exact} ORDER BY present{floats})),
             islands AS (
                 SELECT *, count(*) FILTER (WHERE {starts_island})
                           OVER (PARTITION BY present{exact} ORDER BY present{floats}) AS island
                 FROM neighbours),
             surplus AS (
                 SELECT net < 0 AS is_old, island, present{all},
                        row_number() OVER (PARTITION BY net < 0, island{exact} ORDER BY present{floats}) AS place
                 FROM islands, generate_series(1, abs(net)))
             {}",
            self.delta(&join, "")
        )
    }

    fn differs(&self, index: usize, old: &str, new: &str) -> String {
        let (b, a) = (format!("{old}{index}"), format!("{new}{index}"));
        if self.shared[index].form != Form::Float {
            return format!("({b} IS DISTINCT FROM {a})");
        }
        // NaN sorts above infinity. The arithmetic is exact, so it can neither overflow nor vanish.
        format!(
            "CASE WHEN {b} IS NOT DISTINCT FROM {a} THEN false
                  WHEN abs({b}) < 'Infinity' AND abs({a}) < 'Infinity'
                  THEN abs({b}::numeric - {a}::numeric)
                       > {FLOAT_TOLERANCE:e} * greatest(abs({b}), abs({a}))::numeric
                  ELSE true END"
        )
    }
}

/// Equality under which NULL matches NULL. Unlike `IS NOT DISTINCT FROM`, it can drive a hash join.
fn same_or_null(left: &str, right: &str, index: usize) -> String {
    format!("ARRAY[{left}.c{index}] = ARRAY[{right}.c{index}]")
}

fn each(
    places: impl Iterator<Item = usize>,
    sql: impl Fn(usize) -> String,
    separator: &str,
) -> String {
    words::list(places.map(sql), separator)
}
