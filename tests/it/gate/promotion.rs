//! Withdrawals, and plans that ask to be promoted.

use super::*;
use crate::swap::{approved, await_blocked, long_reader};

#[test]
fn an_approval_that_is_withdrawn_or_a_freeze_stops_the_swap_itself() {
    let mut world = World::new();
    let plan = approved(&mut world);
    let approver = world.reviewer("\"unowned\" 0", &[]);
    let freeze =
        || world.ci().post("environments/prod/freeze", json!({"reason": "Audit."})).expect(200);
    let withdraw = || world.review(&approver, &plan, "withdraw").expect(201);
    let stops: [(&dyn Fn() -> Value, _, _); 2] =
        [(&withdraw, "in_review", "needs 1 approval"), (&freeze, "approved", "is frozen")];
    for (stop, status, why) in stops {
        let reader = long_reader(&world);
        world.start_promotion(&plan).expect(202);
        await_blocked(&world, &plan);
        stop();
        drop(reader);
        let stopped = world.settled(&plan);
        assert_eq!(stopped["status"], status);
        assert_contains(&stopped["error"], why);
        assert_eq!(world.sql("SELECT version FROM s.b"), "0");
        world.start_promotion(&plan).expect(409);
        world.approve(&plan);
    }
}

#[test]
fn with_nobody_in_the_role_a_plan_waits() {
    let mut world = two_teams();
    world.file("governance.yaml", "tags:\n  pii: {columns: [raw.t.id]}");
    let plan = world.plan_with(json!({"auto_promote": true}));
    let roles = ["*:admin", "*:reviewer", "*:releaser", "*:emergency"];
    let everything_else =
        json!({"sub": "root", "groups": ["a", "b", "role:steward"], "roles": roles});
    let receipt = world.review(&world.with_claims(everything_else), &plan, "approve").expect(201);
    assert_eq!(receipt["plan_status"], "in_review");
    assert_eq!(receipt["missing"], json!(["`stewardship` needs 1 approval from role:steward"]));
}

#[test]
fn a_plan_is_withdrawn_by_its_own_people_or_a_releaser() {
    let mut world = two_teams();
    edit(&mut world, "a", 1);
    let plan = world.plan_with(json!({"source": {"authors": ["author"]}}));
    world.approve(&plan);
    let withdraw = |sub: &str| {
        let path = format!("plans/{}/withdraw", plan["id"].as_str().unwrap());
        let who = world.with_claims(json!({"sub": sub, "roles": ["shop:submitter"]}));
        who.post(&path, json!({"reason": "Too soon."}))
    };
    withdraw("stranger").expect(403);
    assert_eq!(withdraw("author").expect(200)["status"], "withdrawn");
    assert_contains(world.start_promotion(&plan).expect(409), "author withdrew it: Too soon.");
    world.review(&owner(&world, "a"), &plan, "approve").expect(409);
    withdraw("author").expect(409);
}

#[test]
fn a_plan_that_asks_goes_live_with_its_last_approval() {
    let mut world = two_teams();
    ["a", "b"].iter().for_each(|team| edit(&mut world, team, 1));
    let body = json!({"environment": "prod", "files": world.files, "auto_promote": true});
    let submitter = world.with_claims(json!({"sub": "dev", "roles": ["shop:submitter"]}));
    assert_contains(submitter.post("plans", body).expect(403), "shop:releaser");

    let plan = world.plan_with(json!({"auto_promote": true}));
    for (team, status) in [("a", "in_review"), ("b", "promoting")] {
        assert_eq!(
            world.review(&owner(&world, team), &plan, "approve").expect(201)["plan_status"],
            status
        );
    }
    let plan = world.settled(&plan);
    assert_eq!((&plan["release"], &plan["promoter"]["sub"]), (&json!(2), &json!("ci")));

    // One that needs no approval does not stop at the gate.
    assert_eq!(world.plan_with(json!({"auto_promote": true}))["status"], "released");
}

#[test]
fn a_freeze_holds_releases_back_until_it_is_lifted_or_runs_out() {
    let mut world = two_teams();
    let freeze = "environments/prod/freeze";
    assert_eq!(world.ci().post(freeze, json!({"reason": " "})).expect(422)["pointer"], "/reason");
    world.ci().post(freeze, json!({"reason": "x", "until": "2024-01-01T00:00:00Z"})).expect(422);
    for version in [1, 2] {
        world
            .ci()
            .post(freeze, json!({"reason": "Year end.", "until": "2999-01-01T00:00:00Z"}))
            .expect(200);
        edit(&mut world, "a", version);
        let plan = world.plan();
        world.approve(&plan);
        assert_contains(&world.start_promotion(&plan).expect(409)["missing"], "by ci: Year end.");
        assert_eq!(
            world.act(&plan, "promote", json!({"when_open": true})).expect(202)["status"],
            "approved"
        );
        assert_eq!(world.run_with("prod", json!({}))["status"], "succeeded");
        if version == 1 {
            world.ci().send("DELETE", freeze, String::new()).expect(200);
        } else {
            world.state().run(r#"UPDATE environments SET "freeze" = jsonb_set("freeze", '{until}', to_jsonb(now()))"#);
        }
        eventually("the release", || (world.read(&plan)["status"] == "released").then_some(()));
    }
}
