use super::*;

const CONTRACT: &str = "
apiVersion: v3.1.0
kind: DataContract
id: orders
version: 1.2.0
status: active
schema:
  - name: orders
    properties:
      - {name: id, logicalType: integer, primaryKey: true}
      - name: region
        physicalType: text
        required: true
        quality:
          - {metric: invalidValues, arguments: {validValues: [EU, US]}, mustBe: 0}
      - name: amount
        physicalName: total
        logicalType: number
        logicalTypeOptions: {minimum: 0}
        quality:
          - {type: sql, query: 'SELECT max({property}) FROM {object};', mustBeLessThan: 1000}
          - {metric: nullValues, unit: percent, mustBeLessOrEqualTo: 5, severity: warning}
    quality:
      - {metric: rowCount, mustBeBetween: [90, 200]}
      - {type: sql, query: SELECT count(*) FROM orders WHERE id < 0, mustBe: 0}
";

fn rules(version: &str) -> String {
    format!(
        "products:\n  orders: {{models: [s.*], owners: [sales], version: {version}, contract: contracts/orders.yaml}}"
    )
}

fn contracted(contract: &str) -> World {
    let mut world = shop(&rules("1.2.0"));
    world.file("contracts/orders.yaml", contract);
    world
}

#[test]
fn each_kind_of_term_is_checked_on_the_candidate() {
    let world = &mut contracted(CONTRACT);
    let first = world.release();
    assert_eq!(
        (&first["contracts"][0]["held"], findings(&first, "contract")),
        (&json!(15), vec![])
    );
    assert_findings(&plan_orders(world, &with_total("total + 1")), "contract", &[]);

    for (from, to, expected) in [
        ("SELECT id,", "SELECT id / 2 AS id,", "`id` is unique, and the measure is 49"),
        (
            "region,",
            "nullif(region, 'EU') AS region,",
            "`region` is never NULL, and the measure is 25",
        ),
        (
            "region,",
            "lower(region) AS region,",
            "invalidValues of `region` is 0, and the measure is 100",
        ),
        ("region,", "region::varchar AS region,", "`region` is character varying, and not text"),
        (" total", " total - 2 AS total", "`total` keeps its minimum of 0, and the measure is 1"),
        (" total", " total * 10 AS total", "is below 1000, and the measure is 1000"),
        (
            "raw.orders",
            "raw.orders WHERE id < 90",
            "rowCount is between 90 and 200, and the measure is 89",
        ),
    ] {
        let plan = plan_orders(world, &ORDERS.replace(from, to));
        assert_findings(&plan, "contract", &["blocked s.orders: against the contract of `orders`"]);
        assert_contains(&findings(&plan, "contract")[0], expected);
    }
    let plan = plan_orders(world, &with_total("CASE WHEN id > 6 THEN total END"));
    assert_findings(
        &plan,
        "contract",
        &["review s.orders: against the contract of `orders`: it promises that nullValues"],
    );
}

#[test]
fn a_breaking_change_needs_the_next_major_version() {
    let world = &mut contracted(CONTRACT);
    world.release();
    // The contract does not list it.
    assert_findings(
        &plan_orders(world, "SELECT id, region, total FROM raw.orders"),
        "contract",
        &[],
    );

    let plan = plan_orders(world, "SELECT id, email, total FROM raw.orders");
    let raise = "blocked s.orders: `region` goes or loses its type, which is a breaking change, so the version of `orders`, released as 1.2.0, must be at least 2.0.0";
    assert_findings(
        &plan,
        "contract",
        &[raise, "blocked s.orders: against the contract of `orders`: there is no column `region`"],
    );

    let (start, end) = (
        CONTRACT.find("      - name: region").unwrap(),
        CONTRACT.find("      - name: amount").unwrap(),
    );
    world.file("contracts/orders.yaml", &[&CONTRACT[..start], &CONTRACT[end..]].concat());
    world.file("governance.yaml", &rules("1.3.0"));
    assert_eq!(world.plan()["status"], "blocked");
    world.file("governance.yaml", &rules("2.0.0"));
    let plan = world.plan();
    assert_findings(
        &plan,
        "contract",
        &["suspicious s.orders: against the released contract of `orders`, which the plan weakens"],
    );
    assert_findings(
        &plan,
        "rule",
        &["review s.orders: the plan weakens `orders`: it no longer promises that `region` exists"],
    );
    world.ship(&plan);
}

#[test]
fn a_stricter_term_breaks_nothing_but_is_checked_on_the_rows_that_are_there() {
    let world = &mut contracted(CONTRACT);
    world.release();
    world.file("contracts/orders.yaml", &CONTRACT.replace("LessThan: 1000", "LessThan: 500"));
    assert_findings(
        &world.plan(),
        "contract",
        &["review s.orders: the plan edits what `orders` promises"],
    );
    world.file("contracts/orders.yaml", &CONTRACT.replace("LessThan: 1000", "LessThan: 50"));
    assert_eq!(world.plan()["status"], "blocked");
    world.file("contracts/orders.yaml", &CONTRACT.replace("LessThan: 1000", "LessThan: 5000"));
    assert_contains(&findings(&world.plan(), "contract")[0], "must be at least 2.0.0");
}

#[test]
fn a_backfill_that_changes_history_needs_the_next_minor_version() {
    let rules = |version| format!("products:\n  orders: {{models: [s.*], version: {version}}}");
    let mut world = shop(&rules("1.2.0"));
    let query = "SELECT id, day, total FROM raw.orders WHERE day BETWEEN @start_date AND @end_date";
    world.model("s.daily", "kind INCREMENTAL_BY_TIME_RANGE (time_column day), grain id", query);
    world.release_at("2024-01-06T01:00:00Z");
    let restate = |world: &World| {
        world.plan_with(
            json!({"options": {"restate": ["s.daily"]}, "execution_time": "2024-01-06T02:00:00Z"}),
        )
    };
    assert_findings(&restate(&world), "contract", &[]);

    world.sql("UPDATE raw.orders SET total = 0 WHERE id = 1");
    let needed = "blocked s.daily: the backfill changes its history, so the version of `orders`, released as 1.2.0, must be at least 1.3.0";
    assert_findings(&restate(&world), "contract", &[needed]);
    world.file("governance.yaml", &rules("1.3.0"));
    assert_eq!(restate(&world)["status"], "in_review");
}

#[test]
fn a_service_level_blocks_the_plan_that_misses_it_and_not_a_late_source() {
    let levels = "slaProperties:\n  - {property: latency, value: 2, unit: d, element: orders.day}\n  - {property: availability, value: 99.9}";
    let world = &mut contracted(&format!("{CONTRACT}{levels}"));
    let plan = |world: &mut World, rest: &str, day: u32| {
        orders(world, &format!("SELECT id, region, total, {rest} FROM raw.orders"));
        world.plan_with(json!({"execution_time": format!("2024-01-{day:02}T00:00:00Z")}))
    };
    let first = plan(world, "day", 7);
    assert_findings(
        &first,
        "contract",
        &[
            "expected -: no query can check these parts of the contract of `orders`: the service level `availability`",
        ],
    );
    world.ship(&first);
    assert_findings(
        &plan(world, "day - 3 AS day", 7),
        "contract",
        &["blocked s.orders: against the contract of `orders`: it promises that the newest `day`"],
    );
    assert_findings(&plan(world, "day, 1 AS one", 20), "contract", &["expected"]);
}

#[test]
fn a_fault_in_a_contract_names_its_line() {
    let world = &mut contracted("");
    for (from, to, line, expected) in [
        ("required: true", "requried: true", 13, "did you mean `required`"),
        ("metric: rowCount", "metric: rowcount", 24, "did you mean `rowCount`"),
        ("mustBe: 0}", "mustBe: 0, mustNotBe: 1}", 15, "exactly one comparison"),
        ("FROM orders", "FROM _assent.names", 25, "Assent's own"),
        ("v3.1.0", "v2.2.2", 2, "ODCS version 3"),
    ] {
        world.file("contracts/orders.yaml", &CONTRACT.replacen(from, to, 1));
        let error = &world.submit(json!({})).expect(422)["errors"][0];
        assert_eq!(
            (&error["file"], &error["line"]),
            (&json!("contracts/orders.yaml"), &json!(line)),
            "{error}"
        );
        assert_contains(error, expected);
    }
}

#[test]
fn promotion_checks_the_contract_again() {
    let world = &mut contracted(CONTRACT);
    world.model("s.orders", "kind VIEW", ORDERS);
    let plan = world.plan();
    world.approve(&plan);
    world.sql("UPDATE raw.orders SET region = NULL WHERE id = 1");
    assert_eq!(world.promote(&plan)["status"], "blocked");
}

#[test]
fn a_tighter_or_respelt_term_is_no_breaking_change() {
    let contract = CONTRACT
        .replace("[EU, US]", "[EU, US, UK]")
        .replace("logicalType: integer", "physicalType: int");
    let world = &mut contracted(&contract);
    world.release();
    for (old, new, breaks) in [
        ("minimum: 0", "minimum: 1", false),
        ("minimum: 0", "minimum: -1", true),
        ("[EU, US, UK]", "[US, EU]", false),
        ("[EU, US, UK]", "[EU, US, UK, CH]", true),
        ("physicalType: int", "physicalType: integer", false),
        ("- name: orders", "- name: orders\n    physicalName: s.orders", false),
    ] {
        world.file("contracts/orders.yaml", &contract.replace(old, new));
        let plan = world.plan();
        assert_eq!(plan["status"] == "blocked", breaks, "{new}: {}", plan["findings"]);
    }
}

#[test]
fn other_spellings_of_the_standard_are_read() {
    let head = CONTRACT.split("    properties:").next().unwrap();
    let terms = r"    properties:
      - name: region
        logicalTypeOptions: {pattern: '\b[A-Z]{2}\b'}
        quality:
          - {type: sql, query: 'SELECT count(*) > 0 FROM {schema}.{table}', mustBe: true}
          - {metric: duplicateValues, unit: percent, mustBe: 98}
      - {name: at}
slaProperties:
  - {property: frequency, value: weekly}
  - {property: frequency, value: 0 6 * * *}
  - {property: latency, value: PT24H, element: s.orders.at}
  - {property: retention, value: P1Y, element: orders.at}";
    let world = &mut contracted(&format!("{head}{terms}"));
    let plan = plan_orders(world, "SELECT id, region, now() AS at FROM raw.orders");
    assert_findings(&plan, "contract", &["expected -: no query can check these parts"]);
    assert_eq!(plan["contracts"][0]["held"], 7);
}
