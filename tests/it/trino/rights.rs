//! The rights that the manual lists are enough, and unreviewed SQL runs with no others.

use crate::support::*;

fn rules() -> Value {
    let all = ["SELECT", "INSERT", "UPDATE", "DELETE", "OWNERSHIP", "GRANT_SELECT"];
    let (logins, own) = ("builder|runner", "_assent.*__lake|s|s__.*");
    json!({
        "schemas": [
            {"user": "tests", "owner": true},
            {"user": TRINO.user, "schema": own, "owner": true},
            {"user": logins, "schema": "_assent_stage__lake", "owner": true},
        ],
        "tables": [
            {"user": "tests", "privileges": all},
            {"user": TRINO.user, "schema": own, "privileges": all},
            {"user": TRINO.user, "schema": "raw", "privileges": ["SELECT", "GRANT_SELECT"]},
            {"user": logins, "schema": "_assent_stage__lake", "privileges": all},
            {"user": logins, "schema": "_assent_data__lake|raw", "privileges": ["SELECT"]},
            {"user": "analyst", "schema": "s", "privileges": ["SELECT"]},
        ],
    })
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_builder_of_its_own_needs_only_the_listed_rights() {
    let mut world = World::beside_trino(&[
        ("ASSENT_WAREHOUSE_LAKE_BUILDER_USER", "builder"),
        ("ASSENT_WAREHOUSE_LAKE_RUNNER_USER", "runner"),
    ]);
    world.lake = Some(Lake::guarded(&rules()));
    world.register_lake(&TRINO.url).expect(201);
    world.create_on_lake();
    world.sql("CREATE SCHEMA raw;\nCREATE TABLE raw.t AS SELECT 1 AS id, 1 AS n");
    let define = |world: &mut World, n: &str| {
        let query = format!("SELECT id, {n} AS n FROM raw.t");
        world.model("s.t", "kind INCREMENTAL_BY_UNIQUE_KEY (unique_key id)", &query);
        world.model("s.v", "kind VIEW", "SELECT t.n + r.n AS n FROM s.t AS t, raw.t AS r");
    };
    define(&mut world, "n");
    let plan = world.release_at("2024-01-02T00:00:00Z");
    assert!(pluck(&plan["caveats"], "promise").as_array().unwrap().iter().all(|it| it != 1));
    world.sql("UPDATE raw.t SET n = 2");
    assert_eq!(world.run("prod", "2024-01-03T00:00:00Z")["status"], "succeeded");
    define(&mut world, "n * 10");
    let plan = world.release_at("2024-01-03T00:00:00Z");
    assert_eq!(counts(change(&plan, "s.t")), [0, 0, 1, 0]);
    assert_eq!(world.lake().run_as("analyst", "TABLE s.v"), "22");

    // Only the publisher may read this, so the refusal shows who builds.
    world.sql("CREATE SCHEMA s__aside;\nCREATE TABLE s__aside.t AS SELECT 1 AS id");
    world.model("s.u", "kind FULL", "SELECT id FROM s__aside.t");
    assert_contains(&world.plan()["error"], "Access Denied");
}
