//! What moves though no diff of today's rows shows it: forward-only changes, ignored columns, drift.

use super::*;

fn daily(world: &mut World, region: &str, total: &str) {
    let query = format!(
        "SELECT id, day, {region} AS region, {total} AS total FROM raw.orders WHERE day BETWEEN @start_date AND @end_date"
    );
    world.model(
        "s.orders",
        "kind INCREMENTAL_BY_TIME_RANGE (time_column day), grain id, owner sales",
        &query,
    );
}

#[test]
fn a_forward_only_change_answers_to_contracts_policies_and_metrics_downstream() {
    let world = &mut shop("");
    let (role, _) = role(world, "eu");
    world.file(
        "governance.yaml",
        &format!(
            "products:\n  orders: {{models: [s.orders], owners: [sales], contract: contracts/c.yaml}}
policies:\n  eu: {{models: [s.*], role: {role}, rows: region = 'EU'}}
metrics:\n  revenue: {{model: s.shown, expression: SUM(total), owners: [finance]}}"
        ),
    );
    let terms = "[{name: orders, properties: [{name: total, required: true}], quality: [{metric: rowCount, mustBeGreaterThan: 50}]}]";
    world.file("contracts/c.yaml", &format!("apiVersion: v3.1.0\nschema: {terms}"));
    world.model("s.shown", "kind VIEW, owner sales", "SELECT * FROM s.orders");
    daily(world, "region", "total");
    world.release_at("2024-01-06T00:30:00Z");
    let mut plan = |region, total| {
        daily(world, region, total);
        world.plan_with(
            json!({"options": {"forward_only": true}, "execution_time": "2024-01-06T00:30:00Z"}),
        )
    };

    let doubled = plan("region", "total * 2");
    assert_eq!(asked(&doubled), "finance sales");
    assert_eq!(doubled["summary"][0], "`revenue` will move from the next run on.");
    assert_findings(&doubled, "contract", &[]);
    assert_eq!(asked(&plan("'EU'::text", "total")), "role:steward sales");
    let emptied = plan("region", "NULL::int");
    assert_findings(
        &emptied,
        "contract",
        &["blocked s.orders: against the contract of `orders`: in a preview of"],
    );
}

#[test]
fn an_ignored_column_that_is_edited_is_taken_to_move() {
    let rules = "products:
  orders: {models: [s.orders], owners: [sales], auto_approve: [no_data_change], diff: {ignore: [region]}}
consumers:
  board: {type: dashboard, owners: [support], reads: [s.orders.region]}";
    let world = &mut open_shop(rules);
    world.sql("UPDATE raw.orders SET region = 'CH'");
    assert_eq!(plan_orders(world, &with_total("total + 0"))["status"], "approved");
    let plan = plan_orders(world, "SELECT id, 'EU'::text AS region, email, total FROM raw.orders");
    assert_eq!(asked(&plan), "sales support");
    assert_findings(&plan, "diff", &["review s.orders: the plan changes how `region` is computed"]);
}

#[test]
fn the_summary_says_what_drift_a_release_takes_in() {
    let world = &mut open_shop("metrics:\n  revenue: {model: s.orders, expression: SUM(total)}");
    world.sql("UPDATE raw.orders SET total = total * 2");
    let plan = plan_orders(world, &with_total("total + 0"));
    assert_eq!(plan["summary"][0], "The change does not move `revenue`.");
    assert_contains(
        &plan["summary"][1],
        "With what its sources have done since, `revenue` rises by 100%",
    );
}
