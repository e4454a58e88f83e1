//! The checks' own SQL on Trino, and what a packet says of all that Trino cannot do.

use crate::support::*;

const ROWS: &str = "SELECT id, n, price, ds, word FROM raw.t";

fn world() -> World {
    let world = World::on_trino(&[]);
    world.sql(
        "CREATE SCHEMA raw;
         CREATE TABLE raw.t AS SELECT id, n, CAST(price AS decimal(5, 0)) AS price, date(ds) AS ds, word
         FROM (VALUES (1, 1, 1, '2024-01-01', 'a@b.co'), (2, 1, 2, '2024-01-02', 'GET' || chr(10)),
           (3, 2, 2, '2024-01-03', 'GET'), (5, NULL, 2, '2024-01-04', '')) AS t (id, n, price, ds, word)",
    );
    world
}

#[track_caller]
fn built(world: &World) -> Value {
    let plan = world.plan_with(json!({"execution_time": "2024-01-05T00:00:00Z"}));
    assert_ne!(plan["status"], "failed", "{}", plan["error"]);
    plan
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn every_built_in_audit_finds_the_rows_that_fail() {
    let audits = [
        ("not_null(columns := (n))", 1),
        ("unique_values(columns := (n))", 1),
        ("unique_combination_of_columns(columns := (n, price))", 0),
        ("forall(criteria := (id < 5))", 1),
        ("accepted_values(column := n, is_in := (1))", 1),
        ("not_accepted_values(column := ds, is_in := ('2024-01-01', '2024-01-02'))", 2),
        ("accepted_range(column := ds, min_v := '2024-01-02')", 1),
        ("string_length_equal(column := word, v := 3)", 3),
        ("string_length_between(column := word, min_v := 1)", 1),
        ("not_empty_string(column := word)", 1),
        // It is 1.75, which an average of decimals would round to 2.
        ("mean_in_range(column := price, max_v := 1.9)", 0),
        ("stddev_in_range(column := price, max_v := 0.4)", 1),
        ("number_of_rows(threshold := 4)", 1),
        ("at_least_one(column := n)", 0),
        ("not_constant(column := n)", 0),
        ("not_null_proportion(column := n, threshold := 0.8)", 1),
        ("sequential_values(column := id)", 1),
        ("mutually_exclusive_ranges(lower_bound_column := n, upper_bound_column := id)", 1),
        ("match_regex_pattern_list(column := word, patterns := ('^G', '@'))", 1),
        ("not_match_regex_pattern_list(column := word, patterns := ('^G'))", 2),
        ("match_like_pattern_list(column := word, patterns := ('G%', 'a%'))", 1),
        ("not_match_like_pattern_list(column := word, patterns := ('G%'))", 2),
        ("valid_uuid(column := word)", 4),
        ("valid_email(column := word)", 3),
        ("valid_url(column := word)", 4),
        ("valid_http_method(column := word)", 3),
        ("z_score(column := id, threshold := 1)", 2),
        ("kl_divergence(source_column := price, target_column := n, threshold := 0.36)", 1),
        ("kl_divergence(source_column := price, target_column := n, threshold := 0.37)", 0),
        ("kl_divergence(source_column := id, target_column := n, threshold := 99)", 1),
        ("chi_square(column_a := n, column_b := price, critical_value := 0.41)", 0),
        ("chi_square(column_a := n, column_b := price, critical_value := 0.42)", 1),
    ];
    let mut world = world();
    let named = audits.map(|(audit, _)| audit).join(", ");
    world.model("s.t", &format!("kind FULL, audits ({named})"), ROWS);
    let plan = built(&world);
    let results = plan["audits"].as_array().unwrap();
    assert_eq!(results.len(), audits.len());
    for ((audit, rows), result) in audits.into_iter().zip(results) {
        let expected = if rows == 0 { json!(["passed", null]) } else { json!(["failed", rows]) };
        assert_eq!(json!([result["outcome"], result["rows"]]), expected, "{audit}: {result}");
    }
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn macros_and_times_as_text_give_the_rows_that_they_do_elsewhere() {
    let mut world = world();
    world.model(
        "s.days",
        "kind INCREMENTAL_BY_TIME_RANGE (time_column ds), start '2024-01-02'",
        r#"SELECT "DS"::date, @SAFE_DIV(id, n) AS share, @GENERATE_SURROGATE_KEY(id) AS key, @end_dt AS last
           FROM raw.t WHERE ds BETWEEN @start_ds AND @end_ds AND ds::timestamp <= @end_ts AND id < 4"#,
    );
    world.model("s.spine", "kind VIEW", "@DATE_SPINE('day', '1970-01-01', '2050-01-01')");
    world.model("s.none", "kind VIEW", "@DATE_SPINE('quarter', '2024-02-01', '2024-01-01')");
    world.ship(&built(&world));
    assert_eq!(
        world.sql("SELECT * FROM s.days ORDER BY ds"),
        "2024-01-02,2.0,c81e728d9d4c2f636f067f89cc14862c,2024-01-04 23:59:59.999999+00\n\
         2024-01-03,1.5,eccbc87e4b5ce2fe28308fd9f2a7baf3,2024-01-04 23:59:59.999999+00"
    );
    assert_eq!(
        world.sql("SELECT count(*), max(date_day), (SELECT count(*) FROM s.none) FROM s.spine"),
        "29221,2050-01-01,0"
    );
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_contracts_terms_are_measured() {
    let mut world = world();
    world.model("s.t", "kind FULL", "SELECT *, ARRAY[id] AS ids FROM raw.t");
    world.file(
        "governance.yaml",
        "products: {p: {models: [s.t], owners: [a], contract: contracts/p.yaml}}",
    );
    world.file(
        "contracts/p.yaml",
        r#"
apiVersion: v3.1.0
schema:
  - name: t
    properties:
      - {name: ID, logicalType: integer, primaryKey: true, logicalTypeOptions: {multipleOf: 2}}
      - {name: price, logicalType: integer, physicalType: 'numeric(5, 0)'}
      - {name: ds, logicalType: date, logicalTypeOptions: {minimum: '2024-01-02'}}
      - {name: ids, logicalType: array, physicalType: array(varchar)}
      - name: word
        logicalType: string
        physicalType: text
        logicalTypeOptions: {pattern: '\bGET\b'}
        quality: [{metric: invalidValues, arguments: {validValues: [GET, 1]}, mustBe: 0}]
      - name: n
        quality:
          - {metric: nullValues, unit: percent, mustBe: 25}
          - {metric: invalidValues, arguments: {validValues: [1]}, mustBe: 1}
    quality:
      - {type: sql, query: 'SELECT max(id::float8) FROM "T"', mustBe: 5}
slaProperties:
  - {property: latency, element: t.ds, value: 1, unit: d}
"#,
    );
    let plan = built(&world);
    assert_eq!(
        plan["contracts"][0]["broken"],
        json!([
            "t: it promises that `id` keeps its multipleOf of 2, and the measure is 3",
            "t: it promises that `ds` keeps its minimum of 2024-01-02, and the measure is 1",
            "t: `ids` is array(integer), and not array(varchar)",
            r"t: it promises that `word` keeps its pattern of \bGET\b, and the measure is 2",
            "t: it promises that invalidValues of `word` is 0, and the measure is 3",
        ])
    );
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn unit_tests_take_nested_values_and_a_frozen_clock() {
    let mut world = world();
    world.sql(
        "CREATE TABLE raw.u (at timestamp(6) with time zone, days array(date), \
         buyer row(name varchar, age integer), counts map(varchar, bigint))",
    );
    world.model(
        "s.u",
        "kind FULL",
        "SELECT buyer, days[1] AS first, counts['a'] / 3e0 AS third, current_date AS today,
           now() > at AS is_past, (SELECT count(*) FROM raw.t) AS others
         FROM raw.u WHERE at >= '2024-01-01'",
    );
    let test = |name: &str, age: u8| {
        format!(
            "{name}:
  model: s.u
  vars: {{execution_time: 2024-03-01}}
  inputs:
    raw.t: []
    raw.u:
      - {{at: '2024-02-01T10:00:00Z', days: [2024-01-31], buyer: {{name: \"O'Neil\", age: 7}}, counts: {{a: 1}}}}
      - {{at: '2023-01-01 00:00:00'}}
  outputs:
    query:
      - {{buyer: {{name: \"O'Neil\", age: {age}}}, first: 2024-01-31, third: 0.333333, today: 2024-03-01, is_past: true, others: 0}}
"
        )
    };
    world.file("tests/test_u.yaml", &(test("test_right", 7) + &test("test_wrong", 8)));
    let plan = built(&world);
    assert_eq!(plan["tests"][0]["failure"], Value::Null);
    assert_contains(&plan["tests"][1]["failure"], "1 row missing");
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn metrics_and_evals_are_asked_of_both_versions_and_keep_restricted_values() {
    let mut world = world();
    world.model("s.t", "kind FULL, grain id, owner a", ROWS);
    world.file(
        "governance.yaml",
        r#"
tags: {pii: {columns: [raw.t.word], restricted: true}}
metrics:
  sales: {model: s.t, expression: 'SUM("Price"::bigint)', by: [ds], owners: [b]}
  words: {model: s.t, expression: 'max("WORD") || max(price::text)', owners: [b]}
consumers:
  bot:
    type: agent
    owners: [c]
    reads: [s.t.price]
    evals:
      - {name: late, sql: "SELECT count(*) FROM s.t WHERE ds > '2024-01-02' AND price = 2", expect: 2}
      - {name: top, retrieval: 'SELECT id FROM s.t ORDER BY price DESC, id LIMIT 2', min_overlap: 0.5}
"#,
    );
    world.ship(&built(&world));
    let raised = ROWS.replace("price", "CAST(IF(id = 5, 9, price) AS decimal(5, 0)) AS price");
    world.model("s.t", "kind FULL, grain id, owner a", &raised);
    let plan = built(&world);
    let sales = &plan["metrics"][0];
    assert_eq!(sales["total"], json!({"before": "7", "after": "14"}));
    let moved = json!({"value": "2024-01-04", "before": "2", "after": "9"});
    assert_eq!((&sales["by"][0]["moved"], &sales["by"][0]["segments"][0]), (&json!(1), &moved));
    assert_eq!(pluck(&plan["metrics"], "restricted"), json!([false, true]));
    assert_eq!(pluck(&plan["evals"], "passed"), json!([false, true]));
    assert_eq!(plan["evals"][0]["verdict"], "the answer is 1, and 2 is expected");
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_policy_blocks_and_no_broken_glass_lets_its_rows_out() {
    let mut world = world();
    world.model("s.t", "kind FULL", ROWS);
    world.file("governance.yaml", "policies: {low: {models: [s.t], role: eu, rows: id < 3}}");
    let plan = built(&world);
    assert_eq!(plan["status"], "blocked");
    assert_contains(
        &findings(&plan, "policy")[0],
        "blocked s.t: the policy `low` cannot be enforced",
    );

    let on_call = world.with_claims(json!({"sub": "oncall", "roles": ["shop:emergency"]}));
    let path = format!("plans/{}/break-glass", plan["id"].as_str().unwrap());
    let forced = world.settled(&on_call.post(&path, json!({"reason": "Now."})).expect(202));
    assert_ne!(forced["status"], "released");
    assert!(world.lake().try_run("SELECT * FROM s.t").is_err());
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn what_trino_cannot_do_is_said_or_refused() {
    let mut world = world();
    let fitted = format!(
        "{ROWS}; CREATE INDEX ON @this_model (ds); ALTER TABLE @this_model ADD CHECK (id > 1)"
    );
    world.model("s.t", "kind FULL, grants ('select' = ['analyst'])", &fitted);
    let plan = built(&world);
    let unenforced = "s.t: this warehouse enforces no constraints, so rows may break `id > 1`; \
                      an audit can check them";
    assert_eq!(findings(&plan, "audit"), [format!("suspicious {unenforced}")]);
    assert_eq!(
        findings(&plan, "analysis"),
        [
            "expected s.t: Assent grants nothing on this warehouse, so its own access control has to let `analyst` read it",
            "expected s.t: this warehouse has no indexes, so its own are left out"
        ]
    );
    let (id, promise) = (plan["id"].as_str().unwrap(), &plan["caveats"][0]["promise"]);
    for path in [format!("plans/{id}/packet.md"), format!("/ui/shop/plans/{id}")] {
        let page = world.ci().get(&path).expect(200);
        assert_contains(&page, "Weaker on this warehouse");
        assert_contains(&page, &format!("Promise {promise}: "));
    }
    world.ship(&plan);

    // Partitions are only metadata, and a constraint is accepted once.
    world.model("s.t", "kind FULL, partitioned_by months(ds)", &fitted);
    let plan = built(&world);
    assert_eq!(change(&plan, "s.t")["rebuild"], false);
    assert_eq!(findings(&plan, "audit"), [format!("expected {unenforced}")]);
    world.ship(&plan);
    let table = world.sql("SHOW TABLES FROM _assent_data__lake LIKE 's__t%'");
    let definition = world.sql(&format!("SHOW CREATE TABLE _assent_data__lake.{table}"));
    assert_contains(definition, "partitioning = ARRAY['month(ds)']");

    let ejection = world.ci().post("ejections", json!({"owner": "analyst"}));
    assert_contains(ejection.expect(409), "leave plain tables");
    let adoption = world.submit(json!({"options": {"takeover": {"mode": "adopt", "from": "dbt"}}}));
    assert_contains(adoption.expect(422), "cannot shadow or adopt");
}
