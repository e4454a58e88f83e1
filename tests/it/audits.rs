//! No query sees a row that failed a blocking audit, whether it came from a plan or a run.

use crate::support::*;

const AUDITED: &str =
    "kind FULL, owner sales, audits (not_null(columns := (id)), unique_values(columns := (id)))";

fn world() -> World {
    let mut world = World::new();
    world.sql(
        "CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT n AS id FROM generate_series(1, 3) n",
    );
    world.file(
        "audits/below.sql",
        "AUDIT (name below); SELECT * FROM @this_model WHERE id >= @limit",
    );
    world.model("s.a", AUDITED, "SELECT id FROM raw.t");
    world
}

#[test]
fn a_blocking_failure_blocks_the_plan_whoever_approves() {
    let mut world = world();
    world.release();
    world.model("s.a", AUDITED, "SELECT NULLIF(id, 2) AS id FROM raw.t");
    let plan = world.plan();
    assert_eq!(
        findings(&plan, "audit"),
        ["blocked s.a: the audit `not_null(columns := (id))` fails on 1 row"]
    );
    assert_eq!(pluck(&plan["audits"], "outcome"), json!(["failed", "passed"]));
    assert_eq!(plan["audits"][0]["samples"], json!([[null]]));
    world.approve(&plan);
    assert_eq!(world.start_promotion(&plan).expect(409)["plan_status"], "blocked");
    assert_eq!(world.sql("SELECT count(id) FROM s.a"), "3");
}

#[test]
fn a_new_audit_runs_on_the_table_that_is_reused() {
    let mut world = world();
    world.model("s.a", "kind FULL", "SELECT id FROM raw.t");
    world.release();
    world.model(
        "s.a",
        "kind FULL, audits (below(limit := 9), below(limit := 3), below(limit := 2))",
        "SELECT id FROM raw.t",
    );
    let plan = world.plan();
    assert_eq!(
        (&change(&plan, "s.a")["change"], &change(&plan, "s.a")["rebuild"]),
        (&json!("metadata"), &json!(false))
    );
    assert_eq!(pluck(&plan["audits"], "rows"), json!([null, 1, 2]));
    assert_eq!(plan["status"], "blocked");
}

#[test]
fn removing_the_audit_that_would_fail_is_suspicious() {
    let mut world = world();
    world.release();
    world.model(
        "s.a",
        "kind FULL, owner sales, audits (not_null(columns := (id)))",
        "SELECT 1 AS id FROM raw.t",
    );
    let plan = world.plan();
    assert_eq!(
        findings(&plan, "rule"),
        ["review s.a: the plan removes the audit `unique_values(columns := (id))`"]
    );
    assert_contains(
        &findings(&plan, "audit")[0],
        "suspicious s.a: the released audit `unique_values",
    );
    assert_eq!(plan["status"], "in_review");
}

#[test]
fn a_non_blocking_failure_is_raised_only_when_it_gets_worse() {
    let mut world = world();
    let mut grade = |query: &str| {
        world.model("s.a", "kind FULL, audits (below(limit := 3, blocking := false))", query);
        findings(&world.release(), "audit")[0].split(' ').next().unwrap().to_owned()
    };
    assert_eq!(grade("SELECT id FROM raw.t"), "review");
    assert_eq!(grade("SELECT id FROM raw.t WHERE id > 1"), "expected");
    assert_eq!(grade("SELECT id + 1 AS id FROM raw.t"), "review");
}

#[test]
fn an_audit_that_cannot_run_does_not_pass() {
    let mut world = world();
    world.model("s.a", "kind FULL, audits (below(limit := 'x'))", "SELECT id FROM raw.t");
    assert_contains(
        &findings(&world.plan(), "audit")[0],
        "blocked s.a: the audit `below(limit := 'x')` could not run",
    );
}

#[test]
fn a_run_publishes_nothing_that_fails_and_holds_back_only_descendants() {
    let mut world = world();
    world.model("s.child", "kind FULL", "SELECT COUNT(*) AS n FROM s.a");
    world.model("s.other", "kind FULL", "SELECT COUNT(*) AS n FROM raw.t");
    world.release_at("2024-01-02T00:30:00Z");
    world.sql("INSERT INTO raw.t VALUES (3)");
    let counts = "SELECT (SELECT count(*) FROM s.a), (TABLE s.child), (TABLE s.other)";

    let run = world.run("prod", "2024-01-03T00:30:00Z");
    assert_contains(&run["error"], "`s.a`: the audit `unique_values(columns := (id))` fails");
    assert_eq!(
        (run["status"].as_str(), world.sql(counts).as_str(), world.staged().as_str()),
        (Some("failed"), "3,3,4", "0")
    );

    world.sql("DELETE FROM raw.t WHERE id = 3");
    let run = world.run("prod", "2024-01-03T01:00:00Z");
    assert_eq!(pluck(&run["models"], "model"), json!(["s.a", "s.child"]));
    assert_eq!(world.sql(counts), "2,2,4");
}

#[test]
fn a_run_answers_to_the_audits_of_the_views_above() {
    let mut world = world();
    world.model("s.double", "kind EMBEDDED", "SELECT id * 2 AS id FROM s.a");
    world.model("s.middle", "kind VIEW", "SELECT id FROM s.double");
    world.model("s.top", "kind VIEW, audits (below(limit := 7))", "SELECT id FROM s.middle");
    world.release_at("2024-01-02T00:30:00Z");
    world.sql("INSERT INTO raw.t VALUES (4)");
    assert_contains(&world.run("prod", "2024-01-03T00:30:00Z")["error"], "on `s.top` above it");
    assert_eq!(world.sql("SELECT max(id) FROM s.top"), "6");
}

#[test]
fn promotion_catches_up_with_production_and_audits_again() {
    let mut world = world();
    world.release_at("2024-01-02T00:30:00Z");
    world.model("s.b", "kind FULL, audits (below(limit := 5))", "SELECT max(id) AS id FROM s.a");
    for (id, day, status) in [(5, 3, "blocked"), (4, 5, "released")] {
        world.sql("DELETE FROM raw.t WHERE id > 3");
        let time = |day: u32| format!("2024-01-0{day}T00:30:00Z");
        world.run("prod", &time(day));
        let plan = world.plan_with(json!({"execution_time": time(day)}));
        world.approve(&plan);
        world.sql(&format!("INSERT INTO raw.t VALUES ({id})"));
        world.run("prod", &time(day + 1));
        assert_eq!(world.promote(&plan)["status"], status);
    }
    assert_eq!(world.sql("TABLE s.b"), "4");
}

#[test]
fn a_view_over_sources_is_audited_again_at_the_swap() {
    let mut world = world();
    world.model("s.a", "kind VIEW, audits (below(limit := 9))", "SELECT id FROM raw.t");
    let plan = world.plan();
    world.approve(&plan);
    world.sql("INSERT INTO raw.t VALUES (9)");
    let after = world.promote(&plan);
    assert_eq!(after["status"], "blocked");
    assert_ne!(after["digest"], plan["digest"]);
    assert_eq!(world.sql("SELECT to_regclass('s.a')"), r"\N");
}
