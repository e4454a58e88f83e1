//! The log of everything that was done or refused.

use super::*;

#[test]
fn it_has_each_act_and_each_refusal_and_cannot_be_edited() {
    let mut world = two_teams();
    edit(&mut world, "a", 1);
    let plan = world.plan();
    world.start_promotion(&plan).expect(409);
    world.review(&world.reviewer("ci", &["a"]), &plan, "approve").expect(403);
    world.review(&world.reviewer("=cmd()", &["a"]), &plan, "approve").expect(201);
    world.promote(&plan);

    let id = plan["id"].as_str().unwrap();
    let entries = world.ci().get(&format!("log?subject={id}")).expect(200)["items"].clone();
    let line = |it: &Value| {
        let refused = if it["refusal"].is_null() { "" } else { " refused" };
        format!("{} {}{refused}", it["actor"]["sub"], it["action"]).replace('"', "")
    };
    assert_eq!(
        Vec::from_iter(entries.as_array().unwrap().iter().rev().map(line)).join(", "),
        "ci submit_plan, ci promote_plan refused, ci review_plan refused, =cmd() review_plan, \
         ci promote_plan, null release"
    );
    let refusals = world.ci().get("log?refused=true&action=promote_plan").expect(200);
    assert_contains(pluck(&refusals["items"], "refusal"), "`a` needs 1 approval from a");

    let export =
        |format| world.ci().get(&format!("log/export?format={format}&subject={id}")).expect(200);
    let lines = export("jsonl");
    let lines =
        lines.as_str().unwrap().lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    assert_eq!(lines.collect::<Value>(), entries);
    assert_contains(export("csv").as_str().unwrap(), r#","'=cmd()","#);

    for table in ["log", "reviews", "releases"] {
        let error = world.state().try_run(&format!("DELETE FROM {table}")).unwrap_err();
        assert_contains(error, "rows can only be added");
    }
}
