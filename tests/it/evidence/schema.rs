use super::*;

const READERS: &str = "
metrics:
  revenue: {model: s.orders, expression: SUM(total), owners: [finance]}
consumers:
  board: {type: dashboard, owners: [bi], reads: [s.orders.total]}
  mailer: {owners: [marketing], reads: [s.orders.email]}
";

#[test]
fn columns_are_added_renamed_widened_and_narrowed() {
    let world = &mut open_shop(READERS);
    for (columns, expected) in [
        ("region, total, 1 AS one", "expected s.orders: it gains `one`"),
        ("region AS area, total", "review s.orders: it renames `region` to `area`"),
        ("1 AS area, total", "review s.orders: it gains `area` and loses `region`"),
        (
            "region, total::bigint AS total",
            "expected s.orders: it widens `total` from integer to bigint; that is read by the metric `revenue`, the consumer `board`",
        ),
        (
            "region, total::smallint AS total",
            "review s.orders: it narrows `total` from integer to smallint; that is read by the metric",
        ),
    ] {
        let columns = columns.replacen(", total", ", email, total", 1);
        let plan = plan_orders(world, &format!("SELECT id, {columns} FROM raw.orders"));
        assert_findings(&plan, "schema", &[expected]);
        assert_eq!(asked(&plan), if expected.contains("narrows") { "bi sales" } else { "sales" });
    }
}

#[test]
fn taking_a_column_from_its_readers_blocks_until_they_change_too() {
    let world = &mut open_shop(READERS);
    let plan = plan_orders(world, "SELECT id, region, email, total AS amount FROM raw.orders");
    assert_findings(
        &plan,
        "metric",
        &["blocked s.orders: the metric `revenue` reads what the plan takes away"],
    );
    assert_contains(
        &findings(&plan, "consumer")[0],
        "blocked s.orders: the consumer `board` reads what the plan takes away",
    );

    world.file("governance.yaml", &READERS.replace("total", "amount"));
    let plan = world.plan();
    assert_eq!((&plan["status"], asked(&plan)), (&json!("in_review"), "bi finance sales".into()));

    // A name that never matched is a slip.
    world.file("governance.yaml", &READERS.replace("total", "amont"));
    let problem = world.submit(json!({})).expect(422);
    assert_eq!(
        (&problem["errors"][0]["file"], &problem["errors"][0]["line"]),
        (&json!("governance.yaml"), &json!(3))
    );
}

#[test]
fn a_consumer_is_asked_only_where_what_it_reads_moves() {
    let world = &mut open_shop(READERS);
    let plan = plan_orders(world, &with_total("total + 0"));
    assert_findings(&plan, "consumer", &[]);
    assert_eq!(
        (pluck(&plan["consumers"], "name"), pluck(&plan["consumers"], "moved")),
        (json!(["board"]), json!([[]]))
    );

    let plan = plan_orders(world, &with_total("101 - total"));
    assert_findings(
        &plan,
        "consumer",
        &["review s.orders: what the consumer `board` reads moves: 100 rows changed"],
    );
    assert_eq!(asked(&plan), "bi sales");

    // Dropping its declaration does not get round its owner.
    world.file(
        "governance.yaml",
        &READERS.replace("owners: [bi], reads: [s.orders.total]", "owners: [sales]"),
    );
    let plan = world.plan();
    assert_findings(&plan, "rule", &["review s.orders: the plan weakens the consumer `board`"]);
    assert_eq!(asked(&plan), "bi sales");
}
