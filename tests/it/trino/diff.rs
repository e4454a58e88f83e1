//! The row diff, in Trino's SQL and over its types.

use assent::domain::diff::RowDiff;

use crate::support::*;

/// Compares two queries' rows under `rules`. Gives the counts and the details.
#[track_caller]
fn compare(world: &World, before: &str, after: &str, mut rules: Value) -> ([u64; 4], Value) {
    world.sql(&format!(
        "CREATE SCHEMA IF NOT EXISTS raw;
         CREATE OR REPLACE VIEW raw.old AS {before};
         CREATE OR REPLACE VIEW raw.new AS {after}"
    ));
    (rules["source"], rules["target"]) = (json!("raw.old"), json!("raw.new"));
    let report = world.diff(rules);
    (counts(&report), report["tables"][0]["diff"].clone())
}

fn values(rows: &str) -> String {
    format!("SELECT * FROM (VALUES {rows}) AS v (a, b, c)")
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn null_and_repeated_keys_multisets_and_tolerances_count_as_on_postgres() {
    let world = &World::on_trino(&[]);
    let before = values("(1, NULL, 1), (1, '', NULL), (2, 'x', NULL), (3, 'x', 3), (4, 'x', 4)");
    let after = values("(1, NULL, 1), (1, '', NULL), (2, 'x', 2), (3, 'x', NULL), (5, NULL, 5)");
    let (counts, details) = compare(world, &before, &after, json!({"key": ["a", "b"]}));
    assert_eq!((counts, pluck(&details["columns"], "changed")), ([1, 1, 2, 2], json!([0, 0, 2])));
    assert_eq!(details["samples"]["added"], json!([["5", null, "5"]]));
    assert_eq!(
        details["samples"]["changed"][1],
        json!({"before": ["3", "x", "3"], "after": ["3", "x", null]})
    );
    assert_eq!(
        details["columns"][2]["before"],
        json!({"nulls": 2, "null_share": 0.4, "numbers": {"sum": "8", "mean": "2.66666666667", "min": "1", "max": "4"}})
    );

    let before = values(
        "(1, 'a', 0), (1, 'a', 0), (1, 'b', 0), (2, 'a', 0), (3, 'a', 0), (NULL, 'a', 0), (NULL, 'b', 0)",
    );
    let after =
        values("(1, 'a', 0), (1, 'c', 0), (2, 'b', 0), (3, 'a', 0), (3, 'b', 0), (NULL, 'a', 0)");
    let (counts, details) = compare(world, &before, &after, json!({"key": ["a"]}));
    assert_eq!((counts, &details["repeated_keys"]), ([2, 3, 1, 3], &json!(3)));

    // More copies of one row than `sequence` can count.
    let copies = |n| {
        format!(
            "SELECT 1 AS a FROM UNNEST(sequence(1, {n})) AS x (x), UNNEST(sequence(1, 5001)) AS y (y)"
        )
    };
    assert_eq!(compare(world, &copies(5), &copies(1), json!({})).0, [0, 20_004, 0, 5001]);

    let floats =
        |list: &str| format!("SELECT a, CAST(b AS double) AS b FROM (VALUES {list}) AS v (a, b)");
    let before =
        floats("(1, '0.30000000000000004'), (2, '1'), (3, 'NaN'), (4, 'Infinity'), (5, '1.7e308')");
    let after = floats("(1, '0.3'), (2, '1.00000001'), (3, 'NaN'), (4, '1'), (5, '-1.7e308')");
    assert_eq!(compare(world, &before, &after, json!({"key": ["a"]})).0, [0, 0, 3, 2]);
    assert_eq!(compare(world, &before, &after, json!({})).0, [3, 3, 0, 2]);

    let near = json!({"tolerance": {"a": 1, "b": 1}});
    let (counts, details) =
        compare(world, &values("(0, 0, 0), (1, 0, 0)"), &values("(1.5, 0, 0)"), near);
    assert_eq!((counts, &details["upper_bound"]), ([1, 2, 0, 0], &json!(true)));
    assert_eq!(world.sql("SHOW TABLES FROM _assent_stage__lake"), "");
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn every_type_tells_the_same_value_from_another() {
    let world = &World::on_trino(&[]);
    // A value, the same in another spelling or type, and a different one.
    let cases = [
        ["ARRAY[1, NULL]", "ARRAY[BIGINT '1', NULL]", "ARRAY[1]"],
        ["ARRAY['a,b']", "ARRAY[CAST('a,b' AS varchar)]", "ARRAY['a', 'b']"],
        [
            "ARRAY[ARRAY[DATE '2024-01-01']]",
            "ARRAY[ARRAY[DATE '2024-01-01']]",
            "ARRAY[ARRAY[DATE '2024-01-02']]",
        ],
        [
            "MAP(ARRAY['a', 'b'], ARRAY[1, 2])",
            "MAP(ARRAY['b', 'a'], ARRAY[2, 1])",
            "MAP(ARRAY['a', 'b'], ARRAY[2, 1])",
        ],
        [
            "CAST(ROW(NULL) AS row(x int))",
            "CAST(ROW(NULL) AS row(x bigint))",
            "CAST(NULL AS row(x int))",
        ],
        ["-0e0", "0", "1e-300"],
        ["9007199254740993", "9007199254740993.0", "9007199254740992"],
        ["1.5", "1.500", "1.501"],
        [
            "DATE '2024-01-01'",
            "TIMESTAMP '2024-01-01 00:00:00'",
            "TIMESTAMP '2024-01-01 00:00:00.000001'",
        ],
        [
            "TIMESTAMP '2024-01-01 01:00:00 +01:00'",
            "TIMESTAMP '2024-01-01 00:00:00 UTC'",
            "TIMESTAMP '2024-01-01 01:00:00 UTC'",
        ],
        ["X'00'", "X'00'", "X''"],
        [r#"JSON '{"a": 1, "b": 2}'"#, r#"JSON '{"b":2,"a":1}'"#, "JSON '{}'"],
        ["true", "1 = 1", "CAST(NULL AS boolean)"],
    ];
    let row = |version: usize| {
        let columns =
            cases.iter().enumerate().map(|(at, it)| format!(", {} AS v{at}", it[version]));
        format!("SELECT 1 AS id{}", String::from_iter(columns))
    };
    for (version, changed) in [(1, 0), (2, 1)] {
        let (_, details) = compare(world, &row(0), &row(version), json!({"key": ["id"]}));
        for (at, case) in cases.iter().enumerate() {
            assert_eq!(details["columns"][at + 1]["changed"], changed, "{case:?}");
        }
    }
    let every_column = Vec::from_iter((0..cases.len()).map(|at| format!("v{at}")));
    assert_eq!(compare(world, &row(0), &row(1), json!({"key": every_column})).0, [0, 0, 0, 1]);
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_change_is_placed_where_it_is_concentrated() {
    let sales = |total: &str| {
        format!(
            "SELECT n AS id, date_add('day', n / 100, DATE '2024-01-01') AS day,
                    ARRAY[NULL, 'EU', 'it''s', 'US'][n % 4 + 1] AS region, {total} AS total
             FROM UNNEST(sequence(0, 1999)) AS t (n)"
        )
    };
    let after = sales("IF(n BETWEEN 200 AND 499 AND n % 4 = 2, 2.0, 1.0)");
    let (_, details) =
        compare(&World::on_trino(&[]), &sales("1.0"), &after, json!({"key": ["id"]}));
    let diff: RowDiff = serde_json::from_value(details).unwrap();
    assert_eq!(
        Vec::from_iter(diff.concentration.iter().map(ToString::to_string)),
        [
            "all of it is where `day` is between 2024-01-03 and 2024-01-05 (15% of the rows)",
            "all of it is where `region` is 'it''s' (25% of the rows)"
        ]
    );
}
