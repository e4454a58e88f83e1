use super::*;

fn rules(role: &str, models: &str, rows: &str) -> String {
    format!("policies:\n  eu_only: {{models: [{models}], role: {role}, rows: \"{rows}\"}}")
}

/// With `s.orders` released under a policy. Gives the role and its URL too.
fn guarded() -> (World, String, String) {
    let mut world = shop("");
    let (role, url) = role(&world, "eu");
    world.file("governance.yaml", &rules(&role, "s.orders", "region = 'EU'"));
    world.model(
        "s.orders",
        "kind FULL, grain id, owner sales, grants ('select' = ['public'])",
        ORDERS,
    );
    world.release();
    (world, role, url)
}

#[test]
fn the_views_enforce_a_policy_on_its_roles_members_alone() {
    let (mut world, eu, url) = guarded();
    let [(member, member_url), (_, other_url)] = ["member", "other"].map(|name| role(&world, name));
    world.sql(&format!("GRANT {eu} TO {member}"));
    let count =
        |url: &str, view: &str| Sql::connect(url).run(&format!("SELECT count(*) FROM {view}"));
    assert_eq!(
        [&url, &member_url, &other_url].map(|url| count(url, "s.orders")),
        ["25", "25", "100"]
    );
    assert_eq!(world.sql("SELECT count(*) FROM s.orders"), "100");

    // A reader's own cheap function is shown no row that the policy hides.
    let peek = "CREATE FUNCTION pg_temp.peek(text) RETURNS bool COST 0.0001 LANGUAGE plpgsql
                AS 'BEGIN ASSERT $1 = ''EU''; RETURN true; END';
                SELECT count(*) FROM s.orders WHERE pg_temp.peek(region)";
    assert_eq!(Sql::connect(&url).run(peek), "25");

    // Development cannot shed production's policy, as nobody reviews it.
    world.file("governance.yaml", "");
    world.ship(&world.plan_with(json!({"environment": "dev"})));
    assert_eq!(count(&url, "s__dev.orders"), "25");

    let plan = world.plan();
    assert_findings(&plan, "rule", &["review s.orders: the plan removes the policy `eu_only`"]);
    assert_eq!(asked(&plan), "role:steward");
    world.ship(&plan);
    assert_eq!(
        (
            count(&url, "s.orders"),
            world.sql("SELECT reloptions FROM pg_class WHERE oid = 's.orders'::regclass")
        ),
        ("100".into(), "\\N".into())
    );
}

#[test]
fn a_policy_is_swapped_with_the_data() {
    let (mut world, eu, url) = guarded();
    let header = "kind FULL, grain id, owner sales, grants ('select' = ['public'])";
    world.model("s.orders", header, "SELECT id, lower(region) AS area FROM raw.orders");
    assert_findings(
        &world.plan(),
        "policy",
        &["blocked s.orders: the policy `eu_only` reads what the plan takes away"],
    );

    world.model("s.areas", "kind FULL", "SELECT 'us' AS area");
    world.file(
        "governance.yaml",
        &rules(&eu, "s.orders", "orders.area IN (SELECT area FROM s.areas)"),
    );
    let plan = world.plan();
    assert_eq!(
        (&plan["policies"][0]["before"], &plan["policies"][0]["after"]),
        (&json!({"rows": 25, "of": 100}), &json!({"rows": 75, "of": 100}))
    );
    let seen = || Sql::connect(&url).run("SELECT count(*) FROM s.orders");
    assert_eq!(seen(), "25");
    world.ship(&plan);
    assert_eq!(seen(), "75");

    world.model("s.areas", "kind FULL", "SELECT 'eu' AS area");
    let plan = world.plan();
    assert_findings(
        &plan,
        "policy",
        &[&format!("review s.orders: the role `{eu}` will see 25 of 100 rows, and sees 75")],
    );
    world.ship(&plan);
    assert_eq!(seen(), "25");
}

#[test]
fn a_steward_is_asked_where_rows_cross_the_line_and_not_where_they_only_change() {
    let (mut world, ..) = guarded();
    assert_eq!(asked(&plan_orders(&mut world, &with_total("total + 1"))), "sales");
    let fewer = plan_orders(&mut world, &format!("{ORDERS} WHERE id > 4"));
    assert_findings(&fewer, "policy", &["expected s.orders"]);
    assert_eq!(
        asked(&plan_orders(&mut world, "SELECT id, 'EU' AS region, email, total FROM raw.orders")),
        "role:steward sales"
    );
}

#[test]
fn a_child_that_lacks_its_parents_policy_is_told_of_once() {
    let (mut world, eu, _) = guarded();
    world.model("s.inner", "kind EMBEDDED", "SELECT region, total FROM s.orders");
    world.model("s.copy", "kind FULL", "SELECT * FROM s.inner");
    world.model("s.safe", "kind FULL", "SELECT region FROM s.orders");
    world.file("governance.yaml", &rules(&eu, "s.orders, s.safe", "region = 'EU'"));
    let plan = world.plan();
    assert_findings(
        &plan,
        "policy",
        &[
            "review s.copy: it reads all rows of `s.orders`",
            "review s.orders: the plan changes the policy",
        ],
    );
    world.ship(&plan);
    assert_findings(&plan_orders(&mut world, &with_total("total + 1")), "policy", &[]);
}

#[test]
fn a_policy_that_cannot_be_enforced_blocks() {
    let (mut world, eu, _) = guarded();
    for (role, rows, expected) in [
        ("nobody", "true", "which the warehouse does not have"),
        (&eu, "region", "cannot be enforced"),
    ] {
        world.file("governance.yaml", &rules(role, "s.orders", rows));
        let plan = world.plan();
        assert_eq!(plan["status"], "blocked");
        assert_contains(&findings(&plan, "policy")[0], expected);
    }
}
