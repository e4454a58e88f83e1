//! Stale plans, and old checkouts.

use super::*;

fn rebase(world: &World, plan: &Value) -> Value {
    world.settled(&world.act(plan, "rebase", json!({})).expect(202))
}

#[test]
fn two_teams_do_not_make_each_other_start_again() {
    let mut world = two_teams();
    edit(&mut world, "a", 1);
    let mut plan = world.plan();
    world.review(&owner(&world, "a"), &plan, "approve").expect(201);
    world.act(&plan, "rebase", json!({})).expect(409);

    for version in [1, 2] {
        edit(&mut world, "a", 0);
        edit(&mut world, "b", version);
        world.release();
        assert_contains(world.start_promotion(&plan).expect(409), "rebase the plan");
        world.ci().post("janitor", json!({})).expect(200);
        let other = world.with_claims(json!({"sub": "a-lead", "roles": ["shop:submitter"]}));
        let path = format!("plans/{}/rebase", plan["id"].as_str().unwrap());
        let rebased = world.settled(&other.post(&path, json!({})).expect(202));
        assert_eq!(world.read(&plan)["status"], "superseded");
        assert_eq!(
            (&rebased["rebase_of"], &rebased["submitter"]["sub"]),
            (&plan["id"], &json!("ci"))
        );
        assert_eq!(rebased["status"], "approved");
        assert_eq!(pluck(&rebased["changes"], "model"), json!(["s.a"]));
        assert_eq!(pluck(&rebased["backfills"], "method"), json!(["adopted"]));
        plan = rebased;
    }
    world.promote(&plan);
    assert_eq!(versions(&world), "1,2");
}

#[test]
fn what_a_release_has_moved_is_built_and_approved_again() {
    let mut world = two_teams();
    let child = |world: &mut World, factor: u32| {
        world.model(
            "s.c",
            "kind FULL, owner c",
            &format!("SELECT SUM(version + {factor}) AS n FROM s.a"),
        );
    };
    child(&mut world, 1);
    world.release();
    child(&mut world, 2);
    let plan = world.plan();
    world.approve(&plan);
    child(&mut world, 1);
    edit(&mut world, "a", 1);
    world.release();

    let rebased = rebase(&world, &plan);
    assert_eq!(rebased["status"], "in_review");
    assert_eq!(pluck(&rebased["backfills"], "method"), json!(["built"]));
    world.ship(&rebased);
    assert_eq!(world.sql("TABLE s.c"), "15");
}

#[test]
fn edits_to_one_file_are_not_merged() {
    let mut world = two_teams();
    edit(&mut world, "a", 1);
    let plan = world.plan();
    edit(&mut world, "a", 2);
    world.release();
    assert_contains(
        world.act(&plan, "rebase", json!({})).expect(409),
        "both changed `models/s.a.sql`",
    );
    assert_eq!(world.read(&plan)["status"], "stale");
}

#[test]
fn an_old_checkout_is_a_revert_and_a_new_edit_is_not() {
    let mut world = two_teams();
    world.model("s.child", "kind FULL, owner b", "SELECT version FROM s.a");
    world.release();
    let old = world.files.clone();
    edit(&mut world, "a", 1);
    world.model("s.new", "kind FULL, owner a", "SELECT 1 AS id");
    world.release();
    let current = std::mem::replace(&mut world.files, old);

    edit(&mut world, "b", 1);
    let plan = world.plan();
    let reverts = findings(&plan, "revert");
    assert_eq!(reverts.len(), 2, "{reverts:?}");
    assert_contains(
        &reverts[0],
        "suspicious s.a: the plan takes the model back to what release 3 replaced",
    );
    assert_contains(&reverts[1], "suspicious s.new: the plan removes the model, which release 3");
    world.review(&owner(&world, "a"), &plan, "approve").expect(422);

    world.files = current.clone();
    let query = "SELECT id, id * 0 + 0 AS version, 1 AS more FROM raw.t";
    world.model("s.a", "kind FULL, grain id, owner a", query);
    assert_contains(findings(&world.plan(), "revert").concat(), "takes `version` back");

    world.files = current.clone();
    edit(&mut world, "a", 2);
    assert_eq!(findings(&world.plan(), "revert"), [""; 0]);
    world.files = current;
    world.remove("s.new");
    assert_eq!(findings(&world.plan(), "revert"), [""; 0]);
    let rollback = world.settled(&world.ci().post("releases/3/rollback", json!({})).expect(202));
    assert_eq!(findings(&rollback, "revert"), [""; 0]);
}
