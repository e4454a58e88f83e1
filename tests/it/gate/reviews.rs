//! Who must approve, and whose approval counts.

use crate::plans::{raise_two_totals, shop};
use crate::support::*;

#[test]
fn promotion_is_refused_until_every_owner_has_approved() {
    let mut world = shop();
    raise_two_totals(&mut world);
    let plan = world.plan();
    let outsider = world.review(&world.reviewer("o", &["support"]), &plan, "approve").expect(201);
    assert_eq!(outsider["products"], json!([]));
    world.review(&world.reviewer("s", &["sales"]), &plan, "approve").expect(201);
    let problem = world.start_promotion(&plan).expect(409);
    assert_eq!(problem["missing"], json!(["`finance` needs 1 approval from finance"]));
    assert_eq!(pluck(&world.read(&plan)["approvals"], "satisfied"), json!([false, true]));

    let finance = world.reviewer("f", &["finance"]);
    for (decision, status) in
        [("approve", "approved"), ("reject", "rejected"), ("comment", "rejected")]
    {
        assert_eq!(world.review(&finance, &plan, decision).expect(201)["plan_status"], status);
    }
    assert_contains(world.start_promotion(&plan).expect(409), "rejected by f");
    world.review(&finance, &plan, "approve").expect(201);
    assert_eq!(world.promote(&plan)["status"], "released");
    world.review(&finance, &plan, "reject").expect(409);
    world.start_promotion(&plan).expect(409);
}

#[test]
fn an_owner_whose_rows_do_not_move_is_not_asked() {
    let mut world = shop();
    world.model(
        "s.orders",
        "kind FULL, owner sales, grain id",
        "SELECT id, total FROM raw.orders WHERE id > 0",
    );
    let plan = world.plan();
    assert_eq!(change(&plan, "s.revenue")["rebuild"], true);
    assert_eq!(pluck(&plan["approvals"], "product"), json!(["sales"]));
}

#[test]
fn a_review_must_name_this_packet() {
    let mut world = shop();
    raise_two_totals(&mut world);
    let first = world.plan();
    world.sql("UPDATE raw.orders SET total = 0");
    let (second, sales) = (world.plan(), world.reviewer("s", &["sales"]));
    for (digest, status) in
        [(&first["digest"], 409), (&json!("sha256:0"), 409), (&Value::Null, 422)]
    {
        world
            .review_with(&sales, &second, json!({"decision": "approve", "digest": digest}))
            .expect(status);
    }
    assert_eq!(world.read(&second)["reviews"], json!([]));
}

#[test]
fn nobody_approves_their_own_change_unless_the_project_says_so() {
    let mut world = World::new();
    world.model("s.a", "kind FULL, owner sales", "SELECT 1 AS id");
    let plan = world.plan_with(json!({"source": {"authors": ["author-1", "Author2@example.com"]}}));
    let by_address = json!({"sub": "x", "email": "author2@example.com", "groups": ["sales"], "roles": ["*:reviewer"]});
    let submitter = world.reviewer("ci", &["sales"]);
    for insider in
        [&submitter, &world.reviewer("author-1", &["sales"]), &world.with_claims(by_address)]
    {
        assert_contains(world.review(insider, &plan, "approve").expect(403), "allow-self-approval");
    }

    let allow = |on: bool| {
        world.ci().send(
            "PATCH",
            "/v1/projects/shop",
            json!({"allow_self_approval": on}).to_string(),
        )
    };
    allow(true).expect(200);
    assert_eq!(world.review(&submitter, &plan, "approve").expect(201)["plan_status"], "approved");
    allow(false).expect(200);
    assert_eq!(world.read(&plan)["status"], "in_review");
    world.start_promotion(&plan).expect(409);
    allow(true).expect(200);
    world.promote(&plan);
    allow(false).expect(200);

    let release = world.ci().get("releases/1").expect(200);
    assert_eq!(
        (&release["self_approval_allowed"], &release["reviews"][0]["self_review"]),
        (&json!(true), &json!(true))
    );
    assert_eq!(world.read(&plan)["approvals"][0]["satisfied"], true);
}

#[test]
fn the_released_rules_judge_a_plan_that_changes_them() {
    let mut world = shop();
    world.file(
        "governance.yaml",
        "products:\n  money: {models: [s.rev*], owners: [finance], approvals: 2}\n",
    );
    world.release();

    world.file("governance.yaml", "products:\n  money: {models: [s.rev*], owners: [intruder]}\n");
    world.model("s.revised", "kind FULL, owner intruder", "SELECT 1 AS id");
    world.model("s.count", "kind FULL, owner intruder", "SELECT COUNT(*) AS n FROM s.orders");
    let plan = world.plan();
    assert_eq!(pluck(&plan["approvals"], "owners"), json!([["finance"], ["support"]]));
    assert_eq!(pluck(&plan["approvals"], "needed"), json!([2, 1]));
    assert_contains(
        &findings(&plan, "rule")[0],
        "review s.count: approval of `s.count` passes from `support`",
    );
    assert_eq!(
        world.review(&world.reviewer("intruder", &[]), &plan, "approve").expect(201)["products"],
        json!([])
    );
}

#[test]
fn a_change_beyond_its_intent_must_be_accepted_by_name() {
    let mut world = shop();
    raise_two_totals(&mut world);
    let declaring = |column: &str, share: f64| {
        world.plan_with(json!({"intent": {"expect": [{"model": "s.orders", "columns": [column], "max_changed": share}]}}))
    };
    let on_orders =
        |plan: &Value| findings(plan, "diff").into_iter().find(|f| f.contains("s.orders")).unwrap();
    assert!(on_orders(&declaring("total", 0.2)).starts_with("expected"));
    assert_contains(on_orders(&declaring("id", 0.2)), "the intent does not name `total`");
    let plan = declaring("total", 0.1);
    assert_contains(
        on_orders(&plan),
        "suspicious s.orders: 2 rows changed in `total`, of 10 before; that is 20%",
    );

    let (sales, id) = (world.reviewer("s", &["sales"]), &plan["findings"][0]["id"]);
    let approve = |accept: Value, note: Value| {
        world.review_with(&sales, &plan, json!({"decision": "approve", "digest": plan["digest"], "accept": accept, "note": note}))
    };
    assert_contains(approve(json!([]), json!("Fine.")).expect(422), id.as_str().unwrap());
    assert_eq!(approve(json!([id]), Value::Null).expect(422)["pointer"], "/note");
    approve(json!([id]), json!("Fine.")).expect(201);
    world.review(&world.reviewer("f", &["finance"]), &plan, "approve").expect(201);
    assert_eq!(world.read(&plan)["status"], "approved");

    let misspelt = world.submit(json!({"intent": {"expect": [{"model": "s.order"}]}})).expect(422);
    assert_contains(&misspelt["detail"], "did you mean `s.orders`?");
}

#[test]
fn a_pattern_cannot_take_a_name_from_another_product() {
    let mut world = shop();
    let rules = |pattern: &str| {
        format!(
            "products:\n  aaa: {{models: ['{pattern}'], owners: [support]}}\n  money: {{models: [s.rev*], owners: [finance]}}"
        )
    };
    world.file("governance.yaml", &rules("s.count"));
    world.release();
    world.file("governance.yaml", &rules("{s.count,s.revised}"));
    assert_contains(
        findings(&world.release(), "rule").concat(),
        "review s.count: `aaa` now claims",
    );
    world.file("governance.yaml", &rules("s.count"));
    world.model("s.revised", "kind FULL", "SELECT 1 AS id");
    assert_eq!(pluck(&world.plan()["approvals"], "product"), json!(["aaa", "money"]));
}

#[test]
fn an_intents_columns_count_only_where_rows_can_be_matched() {
    let mut world = shop();
    raise_two_totals(&mut world);
    let intent =
        |column: &str| json!({"intent": {"expect": [{"model": "s.revenue", "columns": [column]}]}});
    assert_contains(
        findings(&world.plan_with(intent("revenue")), "diff").concat(),
        "the intent's columns cannot be checked",
    );
    assert_contains(world.submit(intent("revenu")).expect(422), "did you mean `revenue`?");
}
