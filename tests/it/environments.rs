//! Virtual environments.

use crate::plans::{raise_two_totals, shop};
use crate::support::*;

fn develop(world: &World, environment: &str) -> Value {
    let plan = world
        .plan_with(json!({"environment": environment, "execution_time": "2024-01-02T02:00:00Z"}));
    assert_eq!((&plan["status"], &plan["approvals"]), (&json!("approved"), &json!([])));
    world.ship(&plan)
}

fn table(world: &World, environment: &str, model: &str) -> Value {
    let page =
        world.ci().get(&format!("snapshots?environment={environment}&model={model}")).expect(200);
    page["items"][0]["relation"].as_str().unwrap().into()
}

#[test]
fn development_builds_what_changed_and_reads_the_rest_from_production() {
    let mut world = shop();
    raise_two_totals(&mut world);
    let plan = develop(&world, "PR-7");
    assert_eq!(pluck(&plan["changes"], "model"), json!(["s.orders", "s.revenue"]));
    assert_eq!(
        world.sql("SELECT (TABLE s.revenue), (TABLE s__pr_7.revenue), (TABLE s__pr_7.count)"),
        "550,552,10"
    );
    assert_eq!(table(&world, "pr_7", "s.count"), table(&world, "prod", "s.count"));
    assert_ne!(table(&world, "pr_7", "s.orders"), table(&world, "prod", "s.orders"));
    let environments = world.ci().get("environments").expect(200)["items"].clone();
    assert_eq!(
        (pluck(&environments, "name"), pluck(&environments, "protected")),
        (json!(["pr_7", "prod"]), json!([false, true]))
    );
}

#[test]
fn a_run_writes_only_its_own_environments_tables() {
    let mut world = shop();
    world.model("s.extra", "kind FULL", "SELECT COUNT(*) AS n FROM raw.orders");
    develop(&world, "dev");
    world.sql("DELETE FROM raw.orders WHERE id > 1");
    let counts = "SELECT (TABLE s.count), (TABLE s__dev.count), (TABLE s__dev.extra)";
    world.run("dev", "2024-01-03T00:30:00Z");
    assert_eq!(world.sql(counts), "10,10,1");
    world.run("prod", "2024-01-03T00:30:00Z");
    assert_eq!(world.sql(counts), "1,1,1");
}

#[test]
fn development_returns_to_productions_tables_when_its_code_does() {
    let mut world = shop();
    let released = world.files.clone();
    raise_two_totals(&mut world);
    develop(&world, "dev");
    world.files = released;
    assert_eq!(pluck(&develop(&world, "dev")["changes"], "rebuild"), json!([false, false]));
    assert_eq!(table(&world, "dev", "s.revenue"), table(&world, "prod", "s.revenue"));
}

#[test]
fn a_release_makes_only_its_own_environments_plans_stale() {
    let mut world = shop();
    raise_two_totals(&mut world);
    let (waiting, developing) = (world.plan(), world.plan_with(json!({"environment": "dev"})));
    world.approve(&waiting);
    develop(&world, "other");
    assert_eq!(world.read(&waiting)["status"], "approved");
    world.release();
    assert_contains(&world.start_promotion(&waiting).expect(409)["detail"], "stale");
    assert_eq!(world.promote(&developing)["status"], "released");
}

#[test]
fn production_cannot_read_a_development_view() {
    let mut world = shop();
    develop(&world, "dev");
    world.ci().post("/v1/projects", json!({"name": "other"})).expect(201);
    for (view, status) in [("s.orders", 202), ("s__dev.orders", 422)] {
        let files = json!({"models/a.sql": format!("MODEL (name o.a); SELECT * FROM {view}")});
        world
            .ci()
            .post("/v1/projects/other/plans", json!({"environment": "prod", "files": files}))
            .expect(status);
    }
    world.model("s.smuggled", "kind VIEW", "SELECT * FROM s__dev.orders");
    assert_contains(
        world.submit(json!({})).expect(422),
        "a view of this project or of an unprotected environment",
    );
}
