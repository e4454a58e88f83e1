//! Ways round an owner that need no new code: attaching, rebasing, undoing an undo, renaming.

use super::*;

fn attach(world: &World, plan: &Value, passed: bool) -> Reply {
    world.act(plan, "evals", json!({"name": "harness", "passed": passed}))
}

/// Another team releases, and the plan is made again on top of that.
fn overtake(world: &mut World, plan: &Value, version: u32) -> Value {
    edit(world, "a", 0);
    edit(world, "b", version);
    world.release();
    world.settled(&world.act(plan, "rebase", json!({})).expect(202))
}

#[test]
fn an_attached_result_does_not_clear_a_rejection() {
    let mut world = two_teams();
    edit(&mut world, "a", 1);
    let plan = world.plan();
    world.review(&owner(&world, "a"), &plan, "reject").expect(201);
    attach(&world, &plan, true).expect(409);
    assert_eq!(world.read(&plan)["status"], "rejected");
}

#[test]
fn a_rebase_keeps_attached_results() {
    let mut world = two_teams();
    edit(&mut world, "a", 1);
    let plan = attach(&world, &world.plan(), true).expect(201);
    world.approve(&plan);
    let plan = overtake(&mut world, &plan, 1);
    assert_eq!(plan["status"], "approved");
    attach(&world, &plan, false).expect(201);
    assert_eq!(overtake(&mut world, &plan, 2)["status"], "blocked");
}

#[test]
fn undoing_a_rollback_does_not_bring_back_a_break_glass_that_nobody_approved() {
    let mut world = two_teams();
    edit(&mut world, "a", 1);
    let (plan, oncall) = (world.plan(), json!({"sub": "oncall", "roles": ["shop:emergency"]}));
    let path = format!("plans/{}/break-glass", plan["id"].as_str().unwrap());
    let forced = world
        .settled(&world.with_claims(oncall).post(&path, json!({"reason": "Now."})).expect(202));
    world.promote(&world.settled(&world.ci().post("releases/2/rollback", json!({})).expect(202)));
    let again = || world.ci().post("releases/3/rollback", json!({}));
    assert_contains(
        &again().expect(409)["detail"],
        "a break-glass that its owners have not approved",
    );
    world.review(&owner(&world, "a"), &forced, "approve").expect(201);
    again().expect(202);
}

#[test]
fn calling_a_change_non_breaking_takes_nobody_off_the_gate() {
    let mut world = two_teams();
    world.model("s.c", "kind FULL, owner a", "SELECT id, version FROM s.a");
    world.model("s.d", "kind FULL, owner ops", "SELECT id, version FROM s.c");
    world.model("s.e", "kind FULL, owner bystander", "SELECT id FROM s.c");
    world.file(
        "governance.yaml",
        "metrics: {sum: {model: s.c, expression: SUM(version), owners: [cfo]}}
consumers: {board: {owners: [bi], reads: [s.d.version]}, ids: {owners: [other], reads: [s.d.id]}}",
    );
    world.release();
    edit(&mut world, "a", 1);
    let plan = world.plan_with(json!({"options": {"categories": {"s.a": "non_breaking"}}}));
    let mut owners: Vec<_> =
        plan["approvals"].as_array().unwrap().iter().map(|it| it["owners"][0].as_str()).collect();
    owners.sort();
    assert_eq!(owners, ["a", "bi", "cfo", "ops"].map(Some));
}

#[test]
fn an_approval_that_could_still_carry_over_can_be_retracted() {
    let mut world = two_teams();
    edit(&mut world, "a", 1);
    let first = keyed(&world);
    world.review(&owner(&world, "a"), &first, "approve").expect(201);
    let second = keyed(&world);
    assert_eq!(second["status"], "approved");
    world.review(&owner(&world, "a"), &first, "withdraw").expect(201);
    assert_eq!(world.read(&second)["status"], "in_review");
}

#[test]
fn a_standalone_audit_goes_only_with_its_owners_leave() {
    let mut world = two_teams();
    let audit =
        |header: &str| format!("AUDIT (standalone true, {header}); SELECT * FROM s.b WHERE id < 0");
    world.file("audits/owned.sql", &audit("name owned, owner risk"));
    world.file("audits/bare.sql", &audit("name bare"));
    world.release();
    world.files.retain(|path, _| !path.starts_with("audits/"));
    assert_eq!(pluck(&world.plan()["approvals"], "owners"), json!([["b"], ["risk"]]));
}

#[test]
fn a_revoked_callers_promotion_lapses() {
    let mut world = two_teams();
    edit(&mut world, "a", 1);
    let leaver =
        world.with_claims(json!({"sub": "leaver", "roles": ["shop:submitter", "shop:releaser"]}));
    let body = json!({"environment": "prod", "files": world.files, "auto_promote": true});
    let plan = world.settled(&leaver.post("plans", body).expect(202));
    assert!(world.ci().post("/v1/revocations", json!({"sub": "leaver"})).status < 300);
    world.approve(&plan);
    let plan = world.settled(&plan);
    assert_eq!((&plan["status"], &plan["auto_promote"]), (&json!("approved"), &json!(false)));
}

#[test]
fn a_hold_follows_its_models_to_a_new_name() {
    let mut world = two_teams();
    world.ci().post("products/a/hold", json!({"reason": "Wrong rows."})).expect(200);
    world.file("governance.yaml", "products: {renamed: {models: [s.a], owners: [a]}}");
    world.release();
    assert_eq!(status_of(&world, "renamed")["causes"], json!(["hold"]));
}
