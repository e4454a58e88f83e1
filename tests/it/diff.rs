//! The row diff. Each case releases one query and plans another.

use crate::support::*;

/// Gives added, removed, changed and unchanged, and the plan.
fn diff(world: &mut World, grain: &str, before: &str, after: &str) -> ([u64; 4], Value) {
    let header =
        if grain.is_empty() { "kind FULL".into() } else { format!("kind FULL, grain ({grain})") };
    world.model("s.t", &header, before);
    world.release();
    world.model("s.t", &header, after);
    let plan = world.plan();
    let rows = &change(&plan, "s.t")["rows"];
    let count =
        |what: &str| rows[what].as_u64().unwrap_or_else(|| panic!("{:#}", plan["findings"]));
    (["added", "removed", "changed", "unchanged"].map(count), plan)
}

fn values(rows: &str) -> String {
    format!("SELECT a, b, c FROM (VALUES {rows}) AS v (a, b, c)")
}

#[test]
fn null_matches_null_in_keys_and_values() {
    let before = values("(1, NULL, 1), (1, '', NULL), (2, 'x', NULL), (3, 'x', 3), (4, 'x', 4)");
    let after = values("(1, NULL, 1), (1, '', NULL), (2, 'x', 2), (3, 'x', NULL), (5, NULL, 5)");
    let (counts, plan) = diff(&mut World::new(), "a, b", &before, &after);
    assert_eq!(counts, [1, 1, 2, 2]);
    let details = &change(&plan, "s.t")["diff"];
    assert_eq!(pluck(&details["columns"], "changed"), json!([0, 0, 2]));
    assert_eq!(
        (&details["samples"]["added"], &details["samples"]["removed"]),
        (&json!([["5", null, "5"]]), &json!([["4", "x", "4"]]))
    );
}

#[test]
fn a_repeated_key_multiplies_nothing() {
    let before = values(
        "(1, 'a', 0), (1, 'a', 0), (1, 'b', 0), (2, 'a', 0), (3, 'a', 0), (NULL, 'a', 0), (NULL, 'b', 0)",
    );
    let after =
        values("(1, 'a', 0), (1, 'c', 0), (2, 'b', 0), (3, 'a', 0), (3, 'b', 0), (NULL, 'a', 0)");
    let (counts, plan) = diff(&mut World::new(), "a", &before, &after);
    assert_eq!(counts, [2, 3, 1, 3]);
    assert_contains(
        findings(&plan, "diff").join("\n"),
        "its key (a) is not unique: rows share 3 values",
    );
}

#[test]
fn without_a_key_rows_are_a_multiset() {
    let before = values("(1, 'a', NULL::int), (1, 'a', NULL), (2, 'a', 2)");
    let (counts, plan) =
        diff(&mut World::new(), "", &before, &values("(1, 'a', NULL::int), (2, 'a', 3)"));
    assert_eq!(counts, [1, 2, 0, 1]);
    assert_contains(&findings(&plan, "diff")[0], "without a grain");
}

#[test]
fn empty_tables_and_tables_with_no_shared_column() {
    let world = &mut World::new();
    let [none, also_none, one] =
        ["WHERE false", "WHERE 1 = 2", ""].map(|filter| format!("SELECT 1 AS a {filter}"));
    assert_eq!(diff(world, "a", &none, &one).0, [1, 0, 0, 0]);
    assert_eq!(diff(world, "a", &one, &none).0, [0, 1, 0, 0]);
    assert_eq!(diff(world, "a", &none, &also_none).0, [0, 0, 0, 0]);
    assert_eq!(diff(world, "", &one, "SELECT generate_series(1, 3) AS b").0, [2, 0, 0, 1]);
}

#[test]
fn floats_agree_within_the_tolerance_and_all_else_exactly() {
    let world = &mut World::new();
    let floats = |list: &str| format!("SELECT a, b::float8 AS b FROM (VALUES {list}) AS v (a, b)");
    let before = floats(
        "(1, '0.30000000000000004'), (2, '1'), (3, 'NaN'), (4, 'Infinity'), (5, '1.7e308'), (6, '5e-324')",
    );
    let after =
        floats("(1, '0.3'), (2, '1.00000001'), (3, 'NaN'), (4, '1'), (5, '-1.7e308'), (6, '0')");
    assert_eq!(diff(world, "a", &before, &after).0, [0, 0, 4, 2]);
    assert_eq!(diff(world, "", &before, &after).0, [4, 4, 0, 2]);
    let noisy = "SELECT n + 1e-12::float8 AS b FROM generate_series(2, 100) AS n";
    assert_eq!(
        diff(world, "", "SELECT n::float8 AS b FROM generate_series(1, 100) AS n", noisy).0,
        [0, 1, 0, 99]
    );
    let exact = |number: &str| format!("SELECT 1 AS a, {number}::numeric AS b");
    assert_eq!(diff(world, "a", &exact("1.0"), &exact("1.00")).0, [0, 0, 0, 1]);
    assert_eq!(diff(world, "a", &exact("1"), &exact("1.0000000000001")).0, [0, 0, 1, 0]);
}

#[test]
fn types_without_equality_and_widened_types_compare() {
    let world = &mut World::new();
    let before = r#"SELECT 1 AS a, '{"x": 1, "y": 2}'::json AS j, point(1, 2) AS p, '<a/>'::xml AS x, ARRAY[1] AS l,
                    DATE '2024-01-01' AS d, 'v'::varchar(3) COLLATE "C" AS v, 7 AS n"#;
    let after = r#"SELECT 1::bigint AS a, '{"y": 2, "x": 1}'::json AS j, point(1, 2) AS p, '<a/>'::xml AS x,
                   ARRAY[1::bigint] AS l, TIMESTAMP '2024-01-01' AS d, 'v' AS v, 7.00 AS n"#;
    for grain in ["a", ""] {
        assert_eq!(diff(world, grain, before, after).0, [0, 0, 0, 1]);
    }
    assert_eq!(
        diff(world, "a", before, &after.replace("point(1, 2)", "point(2, 1)")).0,
        [0, 0, 1, 0]
    );
}

#[test]
fn a_diff_that_cannot_run_is_a_finding() {
    let mut world = World::new();
    world.model("s.t", "kind VIEW", "SELECT 1 / n AS a FROM generate_series(1, 2) AS n");
    world.release();
    world.model("s.t", "kind VIEW", "SELECT 1 / n AS a FROM generate_series(0, 2) AS n");
    assert_eq!(
        findings(&world.plan(), "diff"),
        ["suspicious s.t: its rows could not be compared: division by zero"]
    );
}
