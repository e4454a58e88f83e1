//! Unit tests, lint rules, and audits that belong to no model.

use crate::support::*;

const TEST: &str = "
test_totals:
  model: s.totals
  inputs:
    s.orders:
      - {day: 2024-01-01, amount: 1.5}
      - {day: 2024-01-01, amount: 2}
      - {day: 2024-01-02}
  outputs:
    ctes:
      paid:
        partial: true
        rows: [{amount: 1.5}, {amount: 2}]
    query:
      - {day: 2024-01-01, total: 3.5, third: 1.166667}
";

fn totals(world: &mut World, total: &str) {
    let query = format!(
        "WITH paid AS (SELECT day, amount FROM s.orders WHERE amount IS NOT NULL)
         SELECT day + 0 AS day, {total} AS total, SUM(amount) / 3 AS third FROM paid GROUP BY day"
    );
    world.model("s.totals", "kind FULL, owner finance", &query);
}

fn world() -> World {
    let mut world = World::new();
    world.sql("CREATE SCHEMA raw; CREATE TABLE raw.orders AS SELECT DATE '2024-03-01' AS day, 5.00::numeric(8, 2) AS amount");
    world.model("s.orders", "kind FULL", "SELECT * FROM raw.orders");
    totals(&mut world, "SUM(amount)");
    world.file("tests/test_totals.yaml", TEST);
    world
}

#[test]
fn a_failing_unit_test_blocks_the_plan() {
    let mut world = world();
    assert_eq!(pluck(&world.release()["tests"], "failure"), json!([null]));
    totals(&mut world, "MAX(amount)");
    let plan = world.plan();
    assert_eq!(plan["status"], "blocked");
    assert_contains(
        &findings(&plan, "test")[0],
        "its query: 1 row missing: {day: 2024-01-01, total: 3.5,",
    );
    assert_contains(&findings(&plan, "test")[0], "1 row unexpected: {day: 2024-01-01, total: 2,");
}

#[test]
fn editing_the_test_to_match_is_suspicious() {
    let mut world = world();
    world.release();
    totals(&mut world, "MAX(amount)");
    world.file("tests/test_totals.yaml", &TEST.replace("total: 3.5", "total: 2"));
    let plan = world.plan();
    assert_eq!(plan["status"], "in_review");
    assert_contains(
        &findings(&plan, "test")[0],
        "suspicious s.totals: the released test `test_totals`, which the plan changes",
    );
}

#[test]
fn tests_run_on_demand_with_their_parents_real_types_and_build_nothing() {
    let mut world = world();
    let failures = |world: &World| {
        pluck(
            &world.ci().post("tests", json!({"files": world.files})).expect(200)["tests"],
            "failure",
        )
    };
    assert_eq!(failures(&world), json!([null]));
    world.file("tests/test_totals.yaml", &TEST.replace("amount: 1.5}\n", "amont: 1.5}\n"));
    assert_contains(failures(&world), "amont");
    assert_eq!(
        world
            .sql("SELECT count(*) FROM pg_class WHERE relnamespace = '_assent_data'::regnamespace"),
        "0"
    );
}

#[test]
fn lint_rules_block_and_warn_rules_tell() {
    let mut world = world();
    let config = |list: &str| {
        format!(
            "model_defaults: {{dialect: postgres}}\nlinter: {{enabled: true, {list}: [noselectstar]}}"
        )
    };
    for (list, grade, status) in
        [("rules", "blocked", "blocked"), ("warn_rules", "expected", "in_review")]
    {
        world.file("config.yaml", &config(list));
        let plan = world.plan();
        assert_eq!(plan["status"], status);
        assert_contains(
            findings(&plan, "lint").concat(),
            &format!("{grade} s.orders: models/s.orders.sql:2:8"),
        );
    }
}

#[test]
fn a_standalone_audit_never_blocks_and_a_sources_audit_does() {
    let mut world = world();
    world.file(
        "audits/a.sql",
        "AUDIT (name small, standalone true); SELECT * FROM s.totals WHERE total > 1",
    );
    let plan = world.release();
    assert_eq!(findings(&plan, "audit"), ["review s.totals: the audit `small` fails on 1 row"]);

    let source = "- name: raw.orders\n  columns: {day: date}\n  audits:\n    - {name: accepted_range, column: amount, max_v: 1}\n";
    world.file("external_models.yaml", source);
    assert_contains(
        &findings(&world.plan(), "audit")[0],
        "blocked -: on `raw.orders`, the audit `accepted_range(",
    );
}

#[test]
fn every_built_in_audit_runs_and_tells_good_rows_from_bad() {
    let cases = [
        ("not_null(columns := (v))", "(1), (2)", "(1), (NULL)"),
        ("unique_values(columns := (v))", "(1), (2)", "(1), (1)"),
        ("unique_combination_of_columns(columns := (v, w))", "(1), (2)", "(1), (1)"),
        ("accepted_values(column := v, is_in := (1, 2))", "(1), (NULL)", "(3)"),
        ("not_accepted_values(column := v, is_in := (1, 2))", "(3)", "(1)"),
        ("accepted_range(column := v, min_v := 1, max_v := 2)", "(1), (2)", "(3)"),
        ("string_length_between(column := v, min_v := 2)", "('ab')", "('a')"),
        ("mean_in_range(column := v, max_v := 2)", "(1), (3)", "(2), (3)"),
        ("stddev_in_range(column := v, max_v := 1)", "(1), (2)", "(1), (9)"),
        ("string_length_equal(column := v, v := 2)", "('ab')", "('abc')"),
        ("not_empty_string(column := v)", "('a')", "('')"),
        ("number_of_rows(threshold := 1)", "(1), (2)", "(1)"),
        ("forall(criteria := (v > 0, v < 9))", "(1)", "(9)"),
        ("at_least_one(column := v)", "(1), (NULL)", "(NULL)"),
        ("not_constant(column := v)", "(1), (2)", "(1), (1)"),
        ("not_null_proportion(column := v, threshold := 0.5)", "(1), (2), (NULL)", "(1), (NULL)"),
        ("sequential_values(column := v)", "(2), (1)", "(1), (3)"),
        (
            "mutually_exclusive_ranges(lower_bound_column := v, upper_bound_column := w)",
            "(1), (2)",
            "(1), (NULL)",
        ),
        ("match_regex_pattern_list(column := v, patterns := ('^a'))", "('ab')", "('ba')"),
        ("not_match_regex_pattern_list(column := v, patterns := ('^a'))", "('ba')", "('ab')"),
        ("match_like_pattern_list(column := v, patterns := ('a%'))", "('ab')", "('ba')"),
        ("not_match_like_pattern_list(column := v, patterns := ('a%'))", "('ba')", "('ab')"),
        ("valid_uuid(column := v)", "('123e4567-e89b-42d3-a456-426614174000')", "('123')"),
        ("valid_email(column := v)", "('a@example.com')", "('a@example')"),
        ("valid_url(column := v)", "('https://example.com')", "('example.com')"),
        ("valid_http_method(column := v)", "('GET')", "('get')"),
        ("z_score(column := v, threshold := 1.2)", "(1), (2), (3)", "(1), (1), (1), (9)"),
        ("chi_square(column_a := v, column_b := w, critical_value := 0.5)", "(1), (2)", "(1), (1)"),
        (
            "kl_divergence(source_column := v, target_column := first, threshold := 0.1)",
            "(1), (1)",
            "(1), (2), (2), (2), (2)",
        ),
    ];
    let mut world = World::new();
    for (at, (audit, good, bad)) in cases.iter().enumerate() {
        for (expected, rows) in [("passed", good), ("failed", bad)] {
            let first =
                "CASE WHEN row_number() OVER (ORDER BY v) < 5 THEN min(v) OVER () ELSE v END";
            let query = format!("SELECT v, v AS w, {first} AS first FROM (VALUES {rows}) AS t (v)");
            world.model(
                &format!("{expected}.m{at}"),
                &format!("kind VIEW, audits ({audit})"),
                &query,
            );
        }
    }
    let plan = world.plan();
    let audits = plan["audits"].as_array().unwrap();
    assert_eq!(audits.len(), 2 * cases.len(), "{}", plan["error"]);
    for audit in audits {
        assert_eq!(
            audit["model"].as_str().unwrap().split('.').next(),
            audit["outcome"].as_str(),
            "{audit}"
        );
    }
}
