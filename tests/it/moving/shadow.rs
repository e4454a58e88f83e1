//! A shadow plan compares with production, and cannot touch it.

use super::*;

/// Everything outside Assent's own schemas.
const OUTSIDE: &str = "
    SELECT string_agg(concat_ws(' ', oid, relname, relowner, relacl, xmin), ',' ORDER BY oid)
    FROM pg_class WHERE relnamespace::regnamespace::text !~ '^(_assent|pg_|information_schema)'";

#[test]
fn it_is_compared_with_production_and_never_promoted() {
    let mut production = Production::of_dbt();
    production.world.sql("ALTER TABLE s.totals ADD note text DEFAULT 'zq secret'");
    let rules = "tags: {pii: {columns: [raw.customers.tier], restricted: true}}";
    production.world.file("governance.yaml", rules);
    let (world, before) = (&production.world, production.world.sql(OUTSIDE));

    let plan = production.plan("shadow", json!("dbt"));
    // Built afresh, it lacks the day that the source has lost. History is copied instead.
    assert_eq!(counts(change(&plan, "s.events")), [0, 1, 0, 2], "{}", plan["error"]);
    assert_eq!(counts(change(&plan, "s.totals")), [0, 0, 1, 0]);
    assert_eq!(counts(change(&plan, "s.customers")), [0, 0, 0, 2]);
    assert_eq!(counts(change(&plan, "s.latest")), [0, 0, 0, 1]);
    assert_contains(
        findings(&plan, "takeover").join("\n"),
        "review s.events: against what dbt serves, 1 row removed",
    );
    assert_contains(findings(&plan, "schema").join("\n"), "s.totals: it loses `note`");
    assert_contains(&plan["summary"], "It builds 4 models beside dbt's");
    assert!(!plan.to_string().contains("zq secret"));

    let glass = world.with_claims(json!({"sub": "on call", "roles": ["*:emergency"]}));
    let id = plan["id"].as_str().unwrap();
    for refused in [
        world.start_promotion(&plan),
        world.act(&plan, "promote", json!({"when_open": true})),
        glass.post(&format!("plans/{id}/break-glass"), json!({"reason": "Now."})),
    ] {
        assert_contains(refused.expect(409), "a shadow plan is never promoted");
    }
    let [shadow, adopt] =
        ["shadow", "adopt"].map(|mode| json!({"takeover": {"mode": mode, "from": "dbt"}}));
    for fields in [
        json!({"options": shadow}),
        json!({"options": shadow, "environment": "dev", "auto_promote": true}),
        json!({"options": adopt, "environment": "dev"}),
    ] {
        assert_contains(world.submit(fields).expect(422), "/options/takeover");
    }

    // A short window is compared with the same window, and SQLMesh's state is not insisted on.
    let from = json!({"sqlmesh": {"schema": "absent"}});
    let options = json!({"takeover": {"mode": "shadow", "from": from}, "start": "2024-01-03"});
    let short = world.plan_with(
        json!({"environment": "shadow", "options": options, "execution_time": JANUARY_4}),
    );
    assert_eq!(counts(change(&short, "s.events")), [0, 0, 0, 1], "{}", short["error"]);
    assert_eq!(world.sql(OUTSIDE), before);
}
