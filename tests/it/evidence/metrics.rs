use super::*;

fn revenue(expression: &str, tolerance: f64) -> String {
    format!(
        "metrics:\n  revenue: {{model: s.orders, expression: '{expression}', by: [region], owners: [finance], tolerance: {tolerance}}}"
    )
}

#[test]
fn a_metric_is_held_to_its_tolerance_in_total_and_by_dimension() {
    let world = &mut open_shop(&revenue("SUM(total)", 0.01));
    let plan =
        plan_orders(world, "SELECT id, region, upper(email) AS email, total FROM raw.orders");
    assert_eq!((&plan["metrics"], asked(&plan)), (&json!([]), "sales".into()));

    let plan = plan_orders(world, &with_total("total + (id = 1)::int"));
    assert_findings(
        &plan,
        "metric",
        &["expected s.orders: the metric `revenue` rises by 0.02%, from 5050 to 5051"],
    );
    assert_eq!(asked(&plan), "sales");

    let plan = plan_orders(world, &with_total("total * 2"));
    assert_findings(&plan, "metric", &["suspicious s.orders: the metric `revenue` rises by 100%"]);
    assert_eq!(
        (&plan["metrics"][0]["total"], asked(&plan)),
        (&json!({"before": "5050", "after": "10100"}), "finance sales".into())
    );

    let plan = plan_orders(
        world,
        "SELECT id, CASE WHEN id = 99 THEN 'EU' ELSE region END AS region, email, total FROM raw.orders",
    );
    assert_findings(
        &plan,
        "metric",
        &[
            "suspicious s.orders: the metric `revenue` stays at 5050; where `region` is EU, it rises by 7.6%",
        ],
    );
    assert_eq!(pluck(&plan["metrics"][0]["by"][0]["segments"], "after"), json!(["1399", "3651"]));
}

#[test]
fn a_new_definition_is_shown_to_its_owner_although_the_value_is_equal() {
    let world = &mut open_shop(&revenue("SUM(total)", 0.01));
    world.file("governance.yaml", &revenue("sum( total ) -- gross", 0.01));
    assert_eq!(world.plan()["status"], "approved");

    world.file("governance.yaml", &revenue("SUM(total) FILTER (WHERE total > 0)", 0.01));
    let plan = world.plan();
    assert_findings(
        &plan,
        "metric",
        &["review s.orders: the plan changes the definition of `revenue`"],
    );
    assert_eq!(asked(&plan), "finance");
}

#[test]
fn a_plan_is_judged_by_the_released_tolerance_and_owner() {
    let world = &mut open_shop(&revenue("SUM(total)", 0.01));
    world.file("governance.yaml", &revenue("SUM(total)", 5.0).replace("finance", "sales"));
    let plan = plan_orders(world, &with_total("total * 2"));
    assert_findings(&plan, "metric", &["suspicious"]);
    assert_findings(&plan, "rule", &["review s.orders: the plan weakens the metric `revenue`"]);
    assert_eq!(asked(&plan), "finance sales");
}

#[test]
fn metric_files_are_measured_across_models_and_through_other_metrics() {
    let mut world = shop("");
    world.model("s.orders", "kind FULL, grain id, references region, owner sales", ORDERS);
    world.model(
        "s.regions",
        "kind FULL, grain region, owner sales",
        "SELECT 'EU' AS region, 2 AS rate",
    );
    let metrics = "METRIC (name gross, expression SUM(s.orders.total), owner finance);
        METRIC (name mean, expression gross / COUNT(s.orders.id), owner finance);
        METRIC (name taxed, expression SUM(s.orders.total * s.regions.rate) FILTER (WHERE s.orders.id <= 8), owner tax);";
    world.file("metrics/all.sql", metrics);
    let first = world.release();
    let values = |plan: &Value| pluck(&pluck(&plan["metrics"], "total"), "after");
    assert_eq!(values(&first), json!(["5050", "50", "24"]));

    world.model(
        "s.regions",
        "kind FULL, grain region, owner sales",
        "SELECT 'EU' AS region, 3 AS rate",
    );
    let plan = world.plan();
    assert_findings(
        &plan,
        "metric",
        &["review s.orders: the metric `taxed` rises by 50%, from 24 to 36"],
    );
    assert_eq!((values(&plan), asked(&plan)), (json!(["36"]), "sales tax".into()));
}

#[test]
fn a_metric_that_cannot_be_measured_is_a_finding() {
    let world = &mut open_shop(&revenue("100 / MIN(total)", 0.01));
    let plan = plan_orders(world, &with_total("total - 1"));
    assert_findings(
        &plan,
        "metric",
        &["suspicious s.orders: the metric `revenue` could not be measured: division by zero"],
    );
}

#[test]
fn undoing_a_release_needs_no_second_approval_for_what_moves_back() {
    let world = &mut open_shop(&revenue("SUM(total)", 0.01));
    orders(world, &with_total("total * 2"));
    world.release();
    let plan = world.settled(&world.ci().post("releases/2/rollback", json!({})).expect(202));
    assert_findings(&plan, "metric", &["review s.orders: the metric `revenue` falls by 50%"]);
    assert_eq!(plan["status"], "approved");
}
