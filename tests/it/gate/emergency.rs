//! Break-glass.

use super::*;

fn break_glass(world: &World, plan: &Value, body: Value) -> Reply {
    let claims = json!({"sub": "oncall", "groups": ["a"], "roles": ["shop:emergency"]});
    world
        .with_claims(claims)
        .post(&format!("plans/{}/break-glass", plan["id"].as_str().unwrap()), body)
}

fn force(world: &World, plan: &Value) -> Value {
    world.settled(&break_glass(world, plan, json!({"reason": "Billing is down."})).expect(202))
}

#[test]
fn it_passes_a_blocked_gate_and_leaves_the_product_unsafe_until_an_owner_has_looked() {
    let mut world = two_teams();
    let audited = "kind FULL, grain id, owner a, audits (not_null(columns := (note)))";
    world.model("s.a", audited, "SELECT id, 1 AS version, NULL::text AS note FROM raw.t");
    let plan = world.plan();
    world.review(&owner(&world, "a"), &plan, "approve").expect(201);
    world.ci().post("environments/prod/freeze", json!({"reason": "Year end."})).expect(200);
    world.act(&plan, "break-glass", json!({"reason": "Now."})).expect(403);
    break_glass(&world, &plan, json!({})).expect(422);
    break_glass(&world, &plan, json!({"reason": "Now.", "digest": "sha256:0"})).expect(409);

    let released = force(&world, &plan);
    assert_eq!((&released["release"], versions(&world)), (&json!(2), "1,0".into()));
    assert_eq!(released["missing"], json!(["`a` needs a review from a"]));
    let recorded = &world.ci().get("releases/2").expect(200)["break_glass"];
    assert_eq!(
        (&recorded["by"]["sub"], &recorded["reason"]),
        (&json!("oncall"), &json!("Billing is down."))
    );
    assert_contains(&recorded["passed"], "`s.a` is blocked");
    assert_contains(&recorded["passed"], "is frozen");
    let verdict = crate::record::verdict(&world);
    assert_eq!((&verdict["verified"], &verdict["break_glass"]["2"]), (&json!(true), recorded));
    assert_contains(world.server.log(), "glass was broken");
    let causes = || ["a", "b"].map(|product| status_of(&world, product)["causes"].clone());
    assert_eq!(causes(), [json!(["break_glass"]), json!([])]);
    let inbox = || pluck(&owner(&world, "a").get("/v1/inbox").expect(200)["items"], "part");
    assert_eq!(inbox(), json!(["review_afterwards"]));

    world.review(&world.reviewer("oncall", &["a"]), &plan, "approve").expect(403);
    world.review(&owner(&world, "b"), &plan, "approve").expect(201);
    world.review(&owner(&world, "a"), &plan, "reject").expect(201);
    assert_eq!(causes()[0], json!(["break_glass"]));
    let receipt = world.review(&owner(&world, "a"), &plan, "approve").expect(201);
    assert_eq!((&receipt["plan_status"], &receipt["missing"]), (&json!("released"), &json!([])));
    assert_eq!((causes()[0].clone(), inbox()), (json!([]), json!([])));
}

#[test]
fn a_rollback_settles_it_and_an_open_gate_needs_none() {
    let mut world = two_teams();
    edit(&mut world, "a", 1);
    force(&world, &world.plan());
    let rollback = world.settled(&world.ci().post("releases/2/rollback", json!({})).expect(202));
    assert_contains(
        break_glass(&world, &rollback, json!({"reason": "x"})).expect(409),
        "the gate is open",
    );
    world.promote(&rollback);
    assert_eq!(status_of(&world, "a")["safe_to_use"], true);

    world.ci().post("releases/3/rollback", json!({})).expect(409);

    // A rollback asks nobody; forced through a freeze, it is owed a review of its own.
    world.release();
    world.ci().post("environments/prod/freeze", json!({"reason": "Year end."})).expect(200);
    let again = world.settled(&world.ci().post("releases/4/rollback", json!({})).expect(202));
    assert_eq!(force(&world, &again)["missing"], json!(["`a` needs a review from a"]));
    assert_eq!(status_of(&world, "a")["causes"], json!(["break_glass"]));
}

#[test]
fn it_destroys_nothing_that_is_someone_elses() {
    let mut world = two_teams();
    world.sql("CREATE SCHEMA bi; CREATE VIEW bi.report AS SELECT version FROM s.a");
    world.remove("s.a");
    let plan = force(&world, &world.plan());
    assert_eq!((&plan["status"], &plan["break_glass"]), (&json!("blocked"), &Value::Null));
    assert_contains(&plan["error"], "bi.report");
    assert_eq!(world.sql("SELECT count(*) FROM bi.report"), "5");
}
