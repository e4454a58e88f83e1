//! Views, grants and policies that are changed outside Assent.

use super::*;

fn drift(report: &Value) -> Vec<String> {
    let line = |it: &Value| format!("{} {}", it["view"], it["kind"]).replace('"', "");
    report["drift"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn it_is_noticed_reported_and_restored() {
    let mut world = World::new();
    let [role, other] =
        ["low", "other"].map(|name| format!("{name}_{}", world.databases.warehouse));
    world.sql(&format!("CREATE ROLE {role}; CREATE ROLE {other}"));
    let granted = format!("kind FULL, owner a, grants ('select' = ['{role}'])");
    for name in ["barrier", "dropped", "granted", "policy", "query", "renamed", "taken"] {
        world.model(&format!("s.{name}"), &granted, "SELECT generate_series(1, 5) AS id");
    }
    world.model("s.by_hand", "kind VIEW, owner b", "SELECT 1 AS id");
    let rules =
        format!("policies:\n  low: {{models: [s.policy, s.barrier], role: {role}, rows: id < 3}}");
    world.file("governance.yaml", &rules);
    world.release();
    let look = || drift(&world.ci().get("environments/prod/drift").expect(200));
    assert_eq!(look(), [""; 0]);

    world.sql(&format!(
        "ALTER VIEW s.barrier RESET (security_barrier);
         DROP VIEW s.dropped;
         REVOKE SELECT ON s.granted FROM {role};
         GRANT SELECT ON s.granted, s.by_hand TO {other};
         CREATE OR REPLACE VIEW s.policy WITH (security_barrier) AS SELECT generate_series(1, 5) AS id;
         CREATE OR REPLACE VIEW s.query AS SELECT 7 AS id;
         ALTER VIEW s.renamed RENAME id TO key;
         DROP VIEW s.taken; CREATE TABLE s.taken AS SELECT 9 AS id"
    ));
    for _ in 0..2 {
        world.ci().post("janitor", json!({})).expect(200);
    }
    assert_eq!(
        pluck(&world.ci().get("log?action=notice_drift").expect(200)["items"], "subject"),
        json!(["prod"])
    );
    assert_eq!(["a", "b"].map(|it| status_of(&world, it)["safe_to_use"] == true), [false, true]);
    assert_eq!(
        look().join(", "),
        "s.barrier policy, s.dropped dropped, s.granted missing_grant, s.granted extra_grant, \
         s.policy policy, s.query redefined, s.renamed redefined, s.taken replaced"
    );

    let restore = |body| drift(&world.ci().post("environments/prod/restore", body).expect(200));
    assert_eq!(restore(json!({})), ["s.granted extra_grant", "s.taken replaced"]);
    assert_eq!(world.sql("TABLE s.taken"), "9");
    world.sql("DROP TABLE s.taken");
    assert_eq!(restore(json!({"revoke": true})), [""; 0]);
    let mut reader = world.connect("superuser");
    reader.run(&format!("SET ROLE {role}"));
    let sums = ["policy", "query", "dropped", "granted", "renamed"]
        .map(|it| reader.run(&format!("SELECT SUM(id) FROM s.{it}")));
    assert_eq!(sums, ["3", "15", "15", "15", "15"]);
    assert_eq!(
        world.sql(&format!("SELECT has_table_privilege('{other}', 's.by_hand', 'SELECT')::text")),
        "true"
    );
    assert_eq!(status_of(&world, "a")["safe_to_use"], true);

    // The marker is the release's still.
    world.model("s.by_hand", "kind VIEW, owner b", "SELECT 2 AS id");
    world.release();
}

#[test]
fn a_right_to_write_and_a_column_grant_are_drift() {
    let mut world = World::new();
    let [role, other] =
        ["low", "other"].map(|name| format!("{name}_{}", world.databases.warehouse));
    world.sql(&format!("CREATE ROLE {role}; CREATE ROLE {other}"));
    world.model("s.a", &format!("kind FULL, grants ('select' = ['{role}'])"), "SELECT 1 AS id");
    world.release();
    world.sql(&format!(
        "GRANT UPDATE (id), DELETE ON s.a TO {role}; GRANT SELECT (id) ON s.a TO {other}"
    ));
    let found = world.ci().get("environments/prod/drift").expect(200);
    assert_eq!(drift(&found), ["s.a extra_grant", "s.a write_grant"]);
    let restored =
        world.ci().post("environments/prod/restore", json!({"revoke": true})).expect(200);
    assert_eq!(drift(&restored), [""; 0]);
}
