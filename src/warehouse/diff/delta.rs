//! Matches the rows of the two sides, and keeps those that differ as `delta`.
//!
//! Rows whose key is unique on both sides are joined on it. The others, or all rows where there is
//! no key, are compared as multisets. A row of `delta` has `what` happened to it, its `island` if
//! it has one, and its values before and after: `b0`, `a0`, `b1`, ….

use super::{Census, Field, Form, Sides, each};

/// Each costs a sort of the rows that are left over.
const MAX_SPLITS: usize = 8;

/// The query of `delta`.
pub fn delta<F: Form>(sides: &Sides<F>, census: &Census) -> String {
    if sides.key().next().is_none() {
        multiset(sides, "b", "a")
    } else if census.repeated == 0 {
        keyed(sides, "b", "a", census)
    } else {
        let same = each(sides.key(), |field| field.matches("odd.c", "s.c"), " AND ");
        let rows = |side: &str, test: &str| {
            format!(
                "(SELECT * FROM {side} s WHERE {test} (SELECT 1 FROM odd WHERE repeated AND {same}))"
            )
        };
        format!(
            "WITH {} ({}) UNION ALL ({})",
            odd(sides),
            keyed(sides, &rows("b", "NOT EXISTS"), &rows("a", "NOT EXISTS"), census),
            multiset(sides, &rows("b", "EXISTS"), &rows("a", "EXISTS"))
        )
    }
}

fn keyed<F: Form>(sides: &Sides<F>, before: &str, after: &str, census: &Census) -> String {
    let same = |field: &Field<F>| match census.has_nulls {
        true => field.matches("b.c", "a.c"),
        false => format!("{} = {}", field.of("b.c"), field.of("a.c")),
    };
    let values = sides.fields.iter().filter(|field| !field.is_key());
    // A column that the table lacks would have each row rebuilt for the join, at half again the cost.
    let key = sides.key().next().filter(|_| !census.has_nulls);
    let mark = key.map_or("present".into(), |key| key.of("c"));
    format!(
        "SELECT CASE WHEN b.{mark} IS NULL THEN 'added' WHEN a.{mark} IS NULL THEN 'removed'
                     ELSE 'changed' END AS what, CAST(NULL AS bigint) AS island{}
         FROM {before} b FULL JOIN {after} a ON {}
         WHERE b.{mark} IS NULL OR a.{mark} IS NULL{}",
        versions(sides, "b.c", "a.c"),
        each(sides.key(), same, " AND "),
        each(values, |field| format!(" OR {}", differs(field)), "")
    )
}

/// Equal rows cancel first. A row's two versions are the same here; `what` says which one counts.
fn multiset<F: Form>(sides: &Sides<F>, before: &str, after: &str) -> String {
    let all = columns(&sides.fields);
    let net = format!(
        "SELECT sum(weight) AS net, present{all}
         FROM (SELECT -1 AS weight, b.* FROM {before} b UNION ALL SELECT 1, a.* FROM {after} a) both_sides
         GROUP BY present{all} HAVING sum(weight) <> 0"
    );
    let left_over = if sides.fields.iter().any(Field::is_tolerant) {
        unpaired(sides, &net)
    } else {
        let copies = F::copies("abs(net)");
        format!("SELECT net.*, CAST(NULL AS bigint) AS island FROM ({net}) net, {copies}")
    };
    format!(
        "SELECT CASE WHEN net < 0 THEN 'removed' ELSE 'added' END AS what, island{}
         FROM ({left_over}) left_over",
        versions(sides, "c", "c")
    )
}

/// The rows of `net` that have no partner within the tolerance.
///
/// Nearness is not transitive, and the best pairing is a matching problem that SQL cannot solve.
/// So rows are split into islands, such that no row is near one of another island, and within each
/// the two sides are paired in sorted order. Every pair is checked, so no difference is missed. A
/// better pairing can exist only in an island that keeps rows of both sides, and the diff then
/// says that its counts are an upper bound.
fn unpaired<F: Form>(sides: &Sides<F>, net: &str) -> String {
    let (tolerant, exact): (Vec<_>, Vec<_>) = sides.fields.iter().partition(|it| it.is_tolerant());
    let all = columns(&sides.fields);
    let alike = format!(
        "SELECT net, dense_rank() OVER (ORDER BY present{}) AS island{all} FROM ({net}) net",
        columns(exact)
    );
    let scalars = tolerant.iter().filter(|field| !field.form.is_nested());
    let islands = scalars.take(MAX_SPLITS).fold(alike, |islands, field| {
        let value = field.of("c");
        let is_gap = field.differs(&format!("(lag({value}) OVER line)"), &value);
        format!(
            "SELECT net, sum(CASE WHEN starts THEN 1 ELSE 0 END) OVER (ORDER BY island, {value}) AS island{all}
             FROM (SELECT *, lag(island) OVER line IS DISTINCT FROM island OR {is_gap} AS starts
                   FROM ({islands}) islands WINDOW line AS (ORDER BY island, {value})) gaps"
        )
    });
    format!(
        "WITH surplus AS (
             SELECT net, island{all},
                    row_number() OVER (PARTITION BY island, net < 0 ORDER BY island{}) AS place
             FROM ({islands}) islands, {})
         SELECT * FROM surplus b WHERE NOT EXISTS (
             SELECT 1 FROM surplus a
             WHERE a.island = b.island AND a.place = b.place AND (a.net < 0) = (b.net > 0) AND NOT ({}))",
        columns(tolerant.iter().copied()),
        F::copies("abs(net)"),
        each(tolerant.iter().copied(), differs, " OR ")
    )
}

fn differs(field: &Field<impl Form>) -> String {
    field.differs(&field.of("b.c"), &field.of("a.c"))
}

fn columns<'a, F: Form + 'a>(fields: impl IntoIterator<Item = &'a Field<F>>) -> String {
    each(fields, |field| field.of(", c"), "")
}

fn versions<F: Form>(sides: &Sides<F>, old: &str, new: &str) -> String {
    let both = |it: &Field<F>| {
        format!(", {} AS {}, {} AS {}", it.of(old), it.of("b"), it.of(new), it.of("a"))
    };
    each(&sides.fields, both, "")
}

/// Defines `odd`, with one row for each key that is repeated, or holds a NULL.
pub fn odd(sides: &Sides<impl Form>) -> String {
    let (key, has_null) = (each(sides.key(), |field| field.of("c"), ", "), has_null(sides));
    // Where nearly every key is its own group, sorting is several times faster than hashing.
    let of = |side: &str| {
        format!(
            "SELECT {key}, '{side}' AS side, count(*) > 1 AS repeated
             FROM (SELECT {key} FROM {side} ORDER BY {key}) sorted
             GROUP BY {key} HAVING count(*) > 1 OR {has_null}"
        )
    };
    format!(
        "odd AS (SELECT {key}, bool_or(repeated) AS repeated,
                        bool_or(repeated AND side = 'b') AS repeated_before,
                        bool_or(repeated AND side = 'a') AS repeated_after
                 FROM ({} UNION ALL {}) both_sides GROUP BY {key})",
        of("b"),
        of("a")
    )
}

pub fn has_null(sides: &Sides<impl Form>) -> String {
    each(sides.key(), |field| format!("{} IS NULL", field.of("c")), " OR ")
}
