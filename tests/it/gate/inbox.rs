//! What is waiting for whom.

use super::*;

fn inbox(who: &Api) -> Vec<String> {
    let page = who.get("/v1/inbox").expect(200);
    let line = |it: &Value| format!("{} {} {}", it["plan"]["project"], it["part"], it["products"]);
    page["items"].as_array().unwrap().iter().map(|it| line(it).replace('"', "")).collect()
}

#[test]
fn each_person_sees_their_part_and_those_who_are_only_reached_are_told() {
    let mut world = two_teams();
    world.model("s.count", "kind FULL, owner c", "SELECT COUNT(*) AS n FROM s.a");
    world.release();
    edit(&mut world, "a", 1);
    let plan = world.plan();
    world.plan_with(json!({"environment": "dev"}));
    assert_eq!(pluck(&plan["told"], "name"), json!(["c"]));
    let all = |world: &World| ["a", "b", "c"].map(|team| inbox(&owner(world, team)).concat());
    assert_eq!(all(&world), ["shop review [a]", "", "shop told [c]"]);
    assert_eq!(inbox(&world.reviewer("ci", &["a"])), [""; 0]);
    assert_eq!(inbox(&world.with_claims(json!({"sub": "c", "roles": ["shop:catalog"]}))), [""; 0]);

    world.review(&owner(&world, "a"), &plan, "reject").expect(201);
    assert_eq!(inbox(&world.ci()), ["shop mend []"]);
    world.review(&owner(&world, "a"), &plan, "approve").expect(201);
    assert_eq!(all(&world), ["", "", "shop told [c]"]);
    assert_eq!(inbox(&world.ci()), ["shop promote []"]);
    edit(&mut world, "a", 2);
    world.release();
    assert_eq!(inbox(&world.ci()), ["shop rebase []"]);
}

#[test]
fn it_spans_projects_and_pages() {
    let mut world = two_teams();
    edit(&mut world, "a", 1);
    world.plan();
    world.ci().post("/v1/projects", json!({"name": "hr"})).expect(201);
    let files = json!({"config.yaml": world.files["config.yaml"], "models/p.sql": "MODEL (name hr.p, owner a); SELECT 1 AS id"});
    let plan = world
        .ci()
        .post("/v1/projects/hr/plans", json!({"environment": "prod", "files": files}))
        .expect(202);
    world
        .ci()
        .get(&format!("/v1/projects/hr/plans/{}?wait=60", plan["id"].as_str().unwrap()))
        .expect(200);

    assert_eq!(inbox(&owner(&world, "a")), ["shop review [a]"]);
    let lead = world.with_claims(json!({"sub": "lead", "groups": ["a"], "roles": ["*:reviewer"]}));
    assert_eq!(inbox(&lead), ["hr review [a]", "shop review [a]"]);
    let first = lead.get("/v1/inbox?limit=1").expect(200);
    let rest = lead
        .get(&format!("/v1/inbox?limit=1&cursor={}", first["next"].as_str().unwrap()))
        .expect(200);
    assert_eq!(
        (&rest["items"][0]["plan"]["project"], &rest["next"]),
        (&json!("shop"), &Value::Null)
    );
}
