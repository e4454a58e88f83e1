use super::*;

const PII: &str = "tags:\n  pii:\n    columns: [raw.orders.email]\n    never_in: [support.*]\n";

fn tagged() -> World {
    let mut world = shop(PII);
    world.model("support.tickets", "kind FULL, owner support", "SELECT id FROM s.orders");
    world.release();
    world
}

#[test]
fn a_tag_that_is_gained_or_lost_goes_to_a_steward() {
    let world = &mut tagged();
    let plan = plan_orders(world, &with_total("total + 1"));
    assert_eq!((findings(&plan, "tag"), asked(&plan)), (vec![], "sales".into()));

    let plan =
        plan_orders(world, "SELECT id, region, email, total, md5(email) AS hash FROM raw.orders");
    assert_findings(&plan, "tag", &["review s.orders: the tag `pii` now reaches `hash`"]);
    assert_eq!(asked(&plan), "role:steward sales");
    assert_findings(
        &plan_orders(world, "SELECT id, '' AS email FROM raw.orders"),
        "tag",
        &["review s.orders: the tag `pii` no longer reaches `email`"],
    );
    assert_findings(
        &plan_orders(world, "SELECT id FROM raw.orders"),
        "tag",
        &["expected s.orders: the tag `pii` no longer reaches"],
    );
}

#[test]
fn never_in_blocks_values_and_not_filters_or_counts() {
    let world = &mut tagged();
    let mut plan = |query: &str, environment: &str| {
        world.model("support.tickets", "kind FULL, owner support", query);
        world.plan_with(json!({"environment": environment}))
    };
    assert_findings(
        &plan("SELECT count(DISTINCT email) AS id FROM s.orders WHERE email <> ''", "prod"),
        "tag",
        &[],
    );
    for environment in ["prod", "dev"] {
        let leak = plan("SELECT id, to_json(o) AS details FROM s.orders o", environment);
        assert_findings(
            &leak,
            "tag",
            &["blocked support.tickets: the tag `pii` reaches `details`, where it must never be"],
        );
    }
}

#[test]
fn a_clearance_is_a_stewards_decision_about_one_definition() {
    let world = &mut tagged();
    let domain = |world: &mut World, expression: &str| {
        world.model(
            "support.tickets",
            "kind FULL, owner support",
            &format!("SELECT id, {expression} AS domain FROM s.orders"),
        );
        world.plan()
    };
    world.file("governance.yaml", &format!("{PII}    cleared: [support.tickets.domain]"));
    let plan = domain(world, "split_part(email, '@', 2)");
    let forbidden = "suspicious support.tickets: the tag `pii` reaches `domain`, which the released rules forbid";
    assert_findings(
        &plan,
        "tag",
        &[forbidden, "review support.tickets: the plan clears `domain` of the tag `pii`"],
    );
    assert_eq!(asked(&plan), "role:steward support");
    world.ship(&plan);

    assert_findings(&domain(world, "1 AS one, split_part(email, '@', 2)"), "tag", &[]);
    assert_findings(
        &domain(world, "email"),
        "tag",
        &[forbidden, "review support.tickets: `domain` was cleared"],
    );
}

#[test]
fn dropping_the_tag_does_not_hide_a_leak() {
    let world = &mut tagged();
    world.file("governance.yaml", "");
    world.model("support.tickets", "kind FULL, owner support", "SELECT id, email FROM s.orders");
    let plan = world.plan();
    assert_findings(
        &plan,
        "tag",
        &["suspicious support.tickets", "review s.orders: the tag `pii` no longer reaches"],
    );
    assert_findings(&plan, "rule", &["review -: the plan removes the tag `pii`"]);
}
