use super::*;

fn product(rules: &str) -> String {
    format!("products:\n  orders: {{models: [s.orders], owners: [sales], {rules}}}")
}

fn raised(last: u32) -> String {
    with_total(&format!("total + (id <= {last})::int"))
}

#[test]
fn thresholds_grade_the_share_of_rows() {
    let world = &mut open_shop(&product("diff: {suspicious_above: 0.05, blocked_above: 0.5}"));
    assert_findings(
        &plan_orders(world, &raised(5)),
        "diff",
        &["review s.orders: 5 rows changed in `total`"],
    );
    assert_findings(&plan_orders(world, &raised(6)), "diff", &["suspicious"]);
    let plan = plan_orders(world, &raised(51));
    assert_eq!(plan["status"], "blocked");
    assert_contains(
        &findings(&plan, "diff")[0],
        "that is 51%, and the product's `blocked_above` is 50%",
    );

    // An intent does not lift a threshold, and a plan that lifts one is itself suspicious.
    let intent = json!({"intent": {"expect": [{"model": "s.orders", "max_changed": 1}]}});
    assert_eq!(world.plan_with(intent.clone())["status"], "blocked");
    assert_eq!(world.plan_with(json!({"environment": "dev"}))["status"], "approved");
    world.file("governance.yaml", &product("diff: {}"));
    let plan = world.plan_with(intent);
    assert_findings(&plan, "diff", &["suspicious"]);
    assert_findings(
        &plan,
        "rule",
        &["review s.orders: the plan weakens `orders`: it loosens `suspicious_above`"],
    );
}

#[test]
fn only_released_rules_let_the_diff_pass_over_a_change() {
    let world = &mut open_shop(&product("approvals: 1"));
    world.file("governance.yaml", &product("diff: {ignore: [region], tolerance: {total: 1}}"));
    let edit = "SELECT id, 'x' AS region, email, total + 1 AS total FROM raw.orders";
    assert_eq!(counts(change(&plan_orders(world, edit), "s.orders")), [0, 0, 100, 0]);
    orders(world, ORDERS);
    world.release();
    let plan = plan_orders(world, edit);
    assert_eq!(counts(change(&plan, "s.orders")), [0, 0, 0, 100]);
    assert_findings(&plan, "diff", &["review s.orders: the plan changes how `region` is computed"]);
}

#[test]
fn a_join_that_doubles_rows_is_not_within_any_intent() {
    let world = &mut open_shop("");
    orders(world, &format!("{ORDERS}, generate_series(1, 2)"));
    let plan = world
        .plan_with(json!({"intent": {"expect": [{"model": "s.orders", "max_changed": 0.05}]}}));
    assert_findings(&plan, "diff", &["suspicious s.orders: 100 rows added"]);
    assert_contains(
        &findings(&plan, "diff")[0],
        "its key (id) was unique, and now rows share 100 values",
    );
}

#[test]
fn one_cause_gives_each_owner_one_finding() {
    let mut world = shop("");
    for (model, owner, query) in [
        ("s.large", "sales", "SELECT id, total FROM s.orders"),
        ("f.daily", "finance", "SELECT id, total FROM s.large"),
        ("f.all", "finance", "SELECT 1 AS id, sum(total) AS total FROM f.daily"),
        ("c.biggest", "support", "SELECT 1 AS id, max(total) AS total FROM s.orders"),
    ] {
        world.model(model, &format!("kind FULL, grain id, owner {owner}"), query);
    }
    world.release();
    let plan = plan_orders(&mut world, &raised(3));
    assert_findings(&plan, "diff", &["review f.daily: 3 rows", "review s.orders: 3 rows"]);
    let effects: Vec<_> = plan["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| pluck(&it["effects"], "model"))
        .collect();
    assert_eq!(effects, [json!(["f.all"]), json!(["s.large"])]);
    assert_eq!(asked(&plan), "finance sales");
}

#[test]
fn a_source_that_moved_overnight_is_drift() {
    let metric = "metrics:\n  europe: {model: s.orders, expression: \"COUNT(*) FILTER (WHERE region = 'EU')\", owners: [finance]}";
    let mut world = shop(&format!("{}\n{metric}", product("diff: {blocked_above: 0.1}")));
    world.model(
        "f.all",
        "kind FULL, grain region, owner finance",
        "SELECT region, max(total) AS top FROM s.orders GROUP BY 1",
    );
    world.release();
    world.sql("UPDATE raw.orders SET region = 'EU' WHERE id > 50; INSERT INTO raw.orders VALUES (101, 'EU', '', 101)");
    orders(&mut world, &raised(2));
    let plan = world.plan_with(json!({"intent": {"expect": [{"model": "s.orders", "columns": ["total"], "max_changed": 0.02}]}}));

    let orders = change(&plan, "s.orders");
    assert_eq!(
        (counts(orders), counts(&orders["drift"]["change"])),
        ([1, 0, 39, 61], [0, 0, 2, 99])
    );
    let drift = "expected s.orders: source drift, and not this change: 37 rows changed in `region`, 1 row added";
    assert_findings(
        &plan,
        "diff",
        &[
            "expected f.all: source drift",
            "expected s.orders: apart from source drift, 2 rows changed in `total`",
            drift,
        ],
    );
    assert_findings(&plan, "metric", &[]);
    assert_eq!((asked(&plan), world.staged()), ("sales".into(), "0".into()));
}

#[test]
fn drift_into_history_is_for_the_owner_to_see() {
    let mut world = shop("");
    let daily = |world: &mut World, more: &str| {
        let query = format!(
            "SELECT day, sum(total) AS total{more} FROM raw.orders WHERE day BETWEEN @start_date AND @end_date GROUP BY 1"
        );
        world.model(
            "s.daily",
            "kind INCREMENTAL_BY_TIME_RANGE (time_column day, batch_size 2), grain day",
            &query,
        );
    };
    daily(&mut world, "");
    world.release_at("2024-01-06T01:00:00Z");
    world.sql("UPDATE raw.orders SET total = 0 WHERE id = 1");
    daily(&mut world, ", 1 AS one");
    assert_findings(
        &world.plan_with(json!({"execution_time": "2024-01-06T02:00:00Z"})),
        "diff",
        &["review s.daily: source drift"],
    );
}

#[test]
fn a_column_that_moved_under_a_child_that_was_not_rebuilt_is_suspicious() {
    let mut world = shop("");
    world.model(
        "s.shown",
        "kind VIEW, owner sales",
        "SELECT region, total AS amount FROM s.orders",
    );
    world.model("f.sum", "kind FULL, owner finance", "SELECT sum(amount) AS total FROM s.shown");
    world.model("c.regions", "kind FULL, owner support", "SELECT DISTINCT region FROM s.shown");
    world.release();
    let wider = "SELECT id, region, email, total, 1 AS one FROM raw.orders";
    assert_findings(&plan_orders(&mut world, wider), "diff", &[]);
    world.sql("INSERT INTO raw.orders VALUES (101, 'EU', '', 101)");
    assert_findings(&world.plan(), "diff", &["expected s.orders: source drift"]);

    world.sql("UPDATE raw.orders SET total = 0 WHERE id = 1");
    let plan = world.plan();
    let stale = "suspicious f.sum: it is not rebuilt, but `total` of `s.orders` moved under it, by source drift";
    assert_findings(&plan, "diff", &[stale, "expected s.orders: source drift"]);
    assert_eq!(asked(&plan), "finance sales");
}

#[test]
fn what_neither_the_code_nor_the_sources_explain_is_suspicious() {
    let mut world = shop("");
    // It says that it is immutable, and is not.
    world.sql("CREATE FUNCTION public.noise(int) RETURNS float8 IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN random(); END'");
    orders(&mut world, "SELECT id, noise(id) AS n FROM raw.orders");
    world.release();
    let plan = plan_orders(&mut world, "SELECT id, noise(id) AS n, 1 AS one FROM raw.orders");
    assert_findings(&plan, "diff", &["suspicious s.orders: 100 rows changed in `n`"]);
    assert_contains(&findings(&plan, "diff")[0], "nothing in the code's change explains `n`");
}

#[test]
fn required_evidence_blocks_a_plan_that_lacks_it() {
    let mut world = shop(&product("require: [intent, diff]"));
    world.model("s.other", "kind FULL", "SELECT 1 AS id");
    let intent = json!({"intent": {"summary": "Round up"}});
    world.ship(&world.plan_with(intent.clone()));
    world.model("s.other", "kind FULL", "SELECT 2 AS id");
    assert_findings(&world.plan(), "require", &[]);

    // The released rule holds although the plan drops it.
    world.file("governance.yaml", &product("require: []"));
    let plan = plan_orders(&mut world, &raised(1));
    assert_findings(
        &plan,
        "require",
        &["blocked s.orders: `orders` requires `intent`, but the plan states no intent"],
    );
    assert_findings(&world.plan_with(intent.clone()), "require", &[]);
    world.model("s.orders", "kind VIEW", &with_total("1 / (id - 1)"));
    assert_findings(
        &world.plan_with(intent),
        "require",
        &["blocked s.orders: `orders` requires `diff`"],
    );
}

#[test]
fn a_product_can_let_through_what_moves_nothing() {
    let world = &mut open_shop(&product("auto_approve: [metadata]"));
    let status = |world: &mut World, header: &str, query: &str| {
        world.model("s.orders", &format!("kind FULL, grain id, owner sales{header}"), query);
        world.plan()["status"].as_str().unwrap().to_owned()
    };
    assert_eq!(status(world, ", description 'Orders'", ORDERS), "approved");
    assert_eq!(status(world, ", grants ('select' = ['public'])", ORDERS), "in_review");
    assert_eq!(status(world, "", &with_total("total + 0")), "in_review");
    world.file("governance.yaml", &product("auto_approve: [no_data_change]"));
    assert_eq!(status(world, "", &with_total("total + 0")), "in_review");
    world.release();
    assert_eq!(status(world, "", &raised(1)), "in_review");
    assert_eq!(status(world, "", &with_total("total * 1")), "approved");
    world.promote(&world.plan());
    assert_eq!(
        world.ci().get("releases/3").expect(200)["approvals"][0]["waived_by"],
        "no_data_change"
    );
}
