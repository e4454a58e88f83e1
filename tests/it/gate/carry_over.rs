//! A review holds for a later plan of its key exactly where the product's evidence is the same.

use super::*;

/// Both teams' models are edited, and both have approved.
fn approved_by_both() -> (World, Value) {
    let mut world = two_teams();
    ["a", "b"].iter().for_each(|team| edit(&mut world, team, 1));
    let plan = keyed(&world);
    for team in ["a", "b"] {
        world.review(&owner(&world, team), &plan, "approve").expect(201);
    }
    (world, plan)
}

#[test]
fn identical_evidence_keeps_its_approval_and_the_record_says_where_it_was_given() {
    let (mut world, first) = approved_by_both();
    *world.files.get_mut("models/s.a.sql").unwrap() += "-- A remark.\n";
    let second = keyed(&world);
    assert_ne!(second["digest"], first["digest"]);
    assert_eq!(
        (&second["status"], &world.read(&first)["status"]),
        (&json!("approved"), &json!("superseded"))
    );
    assert_eq!(world.plan()["status"], "in_review", "without the key");
    assert_eq!(world.promote(&second)["release"], 2);
    let reviews = &world.ci().get("releases/2").expect(200)["reviews"];
    assert_eq!(pluck(reviews, "plan_id"), json!([first["id"], first["id"]]));

    // Approvals are spent by their release, though the same evidence comes round again.
    world.ship(&world.settled(&world.ci().post("releases/2/rollback", json!({})).expect(202)));
    assert_eq!(keyed(&world)["reviews"], json!([]));
}

#[test]
fn other_code_rows_or_options_end_it_for_that_product_alone() {
    let (mut world, _) = approved_by_both();
    // The same counts, from other code.
    edit(&mut world, "a", 2);
    assert_eq!(satisfied(&keyed(&world)), json!([false, true]));
    edit(&mut world, "a", 1);
    assert_eq!(satisfied(&keyed(&world)), json!([true, true]));
    let allowing = json!({"key": "pr-1", "options": {"allow_destructive": ["s.*"]}});
    assert_eq!(satisfied(&world.plan_with(allowing)), json!([false, false]));
    // The same code, over other rows.
    world.sql("INSERT INTO raw.t VALUES (6)");
    assert_eq!(satisfied(&keyed(&world)), json!([false, false]));
}

#[test]
fn another_rule_ends_it_though_the_findings_read_the_same() {
    let mut world = two_teams();
    let config = world.files["config.yaml"].clone();
    let mut with_hook = |value: u32| {
        world.file("config.yaml", &format!("{config}before_all: ['SELECT {value}']\n"));
        keyed(&world)
    };
    let (first, second) = (with_hook(1), with_hook(2));
    assert_eq!(first["findings"], second["findings"]);
    assert_ne!(first["approvals"][0]["evidence"], second["approvals"][0]["evidence"]);
}

#[test]
fn a_rejection_carries_over_too_and_no_trick_sheds_it() {
    let (mut world, plan) = approved_by_both();
    world.review(&world.reviewer("objector", &["a"]), &plan, "reject").expect(201);
    edit(&mut world, "b", 2);
    let plan = keyed(&world);
    assert_eq!(plan["status"], "rejected");
    world.act(&plan, "withdraw", json!({})).expect(200);
    let plan = world.plan_with(json!({"key": "pr-1", "source": {"authors": ["objector"]}}));
    assert_eq!(plan["approvals"][0]["rejected_by"], json!(["objector"]));
    edit(&mut world, "a", 2);
    assert_eq!(keyed(&world)["status"], "in_review");
}

#[test]
fn an_approver_who_becomes_an_author_stops_counting() {
    let (world, _) = approved_by_both();
    let plan = world.plan_with(json!({"key": "pr-1", "source": {"authors": ["a-lead"]}}));
    assert_eq!(satisfied(&plan), json!([false, true]));
}

#[test]
fn a_withdrawn_approval_does_not_come_back() {
    let (mut world, _) = approved_by_both();
    edit(&mut world, "a", 2);
    let withdrawal = json!({"decision": "withdraw"});
    world.review_with(&owner(&world, "a"), &keyed(&world), withdrawal).expect(201);
    edit(&mut world, "a", 1);
    assert_eq!(satisfied(&keyed(&world)), json!([false, true]));
}

#[test]
fn staging_and_production_each_have_their_own_gate() {
    let mut world = two_teams();
    world.ci().post("environments", json!({"name": "staging", "protected": true})).expect(201);
    world.ship(&world.plan_with(json!({"environment": "staging"})));
    edit(&mut world, "a", 1);
    let staged = world.plan_with(json!({"environment": "staging", "key": "pr-1"}));
    world.start_promotion(&staged).expect(409);
    world.approve(&staged);
    assert_eq!(keyed(&world)["status"], "in_review");

    world.promote(&world.plan_with(json!({"environment": "staging", "key": "pr-1"})));
    assert_eq!(world.sql("SELECT max(version) FROM s__staging.a"), "1");
    assert_eq!(versions(&world), "0,0");
    let plan = keyed(&world);
    assert_eq!((&plan["status"], findings(&plan, "revert")), (&json!("in_review"), vec![]));
}
