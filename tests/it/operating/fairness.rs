//! One project's heavy work does not starve another's.

use super::*;

#[test]
fn a_project_that_holds_every_job_and_connection_holds_up_no_other() {
    let mut world = World::with(&[("ASSENT_JOBS", "2"), ("ASSENT_CONCURRENCY", "2")]);
    let turnstile = world.close_turnstile();
    for name in ["s.a", "s.b", "s.c"] {
        world.model(name, "kind FULL", "SELECT passed FROM raw.turnstile");
    }
    let heavy = ["a", "b", "c", "d", "e"].map(|it| world.submit(json!({"environment": it})));
    // Alone, it gets all that there is.
    world.await_at_turnstile(2);

    let ci = world.ci();
    ci.post("/v1/projects", json!({"name": "other", "scheduler": false})).expect(201);
    let files = json!({"models/a.sql": "MODEL (name o.a, kind FULL); SELECT 7 AS id"});
    let plan = json!({"environment": "dev", "files": files, "auto_promote": true});
    let plan = ci.post("/v1/projects/other/plans", plan).expect(202);
    let path = format!("/v1/projects/other/plans/{}", plan["id"].as_str().unwrap());
    eventually("its release", || (ci.get(&path).body["status"] == "released").then_some(()));
    assert_eq!(world.sql("SELECT id FROM o__dev.a"), "7");

    world.await_at_turnstile(2);
    assert_eq!(world.state().run("SELECT count(*), sum(attempt) FROM jobs"), "5,2");
    drop(turnstile);
    for plan in heavy {
        assert_eq!(world.settled(&plan.expect(202))["status"], "approved");
    }
}
