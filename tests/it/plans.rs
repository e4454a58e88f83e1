//! From files to a packet, and from a packet to a release.

use assent::compiler::Digest;
use assent::domain::plan::PlanReport;

use crate::support::*;

/// `s.orders` (sales) feeds `s.revenue` (finance) and `s.count` (support).
pub fn shop() -> World {
    let mut world = World::new();
    world.sql("CREATE SCHEMA raw; CREATE TABLE raw.orders AS SELECT n AS id, n * 10 AS total FROM generate_series(1, 10) n");
    world.model("s.orders", "kind FULL, owner sales, grain id", "SELECT id, total FROM raw.orders");
    world.model(
        "s.revenue",
        "kind FULL, owner finance",
        "SELECT SUM(total) AS revenue FROM s.orders",
    );
    world.model("s.count", "kind FULL, owner support", "SELECT COUNT(*) AS n FROM s.orders");
    world.release_at("2024-01-02T00:30:00Z");
    world
}

pub fn raise_two_totals(world: &mut World) {
    let query = "SELECT id, total + (id <= 2)::int AS total FROM raw.orders";
    world.model("s.orders", "kind FULL, owner sales, grain id", query);
}

#[test]
fn the_packet_shows_what_an_edit_does_and_production_does_not_yet() {
    let mut world = shop();
    raise_two_totals(&mut world);
    let plan = world.plan();

    let orders = change(&plan, "s.orders");
    assert_eq!((&orders["change"], &orders["rebuild"]), (&json!("direct"), &json!(true)));
    assert_contains(
        orders["sql_diff"].as_str().unwrap(),
        "-SELECT id, total FROM raw.orders\n+SELECT id, total + (",
    );
    assert_eq!(orders["rows"], json!({"added": 0, "removed": 0, "changed": 2, "unchanged": 8}));
    assert_eq!(
        orders["diff"]["samples"]["changed"][0],
        json!({"before": ["1", "10"], "after": ["1", "11"]})
    );
    assert_eq!(change(&plan, "s.revenue")["change"], "indirect");
    assert_eq!(pluck(&plan["downstream"], "model"), json!(["s.count"]));
    assert_eq!(pluck(&plan["approvals"], "owners"), json!([["finance"], ["sales"]]));
    assert_eq!(plan["rollback"]["restores"], 1);
    assert_eq!(world.sql("TABLE s.revenue"), "550");

    world.ship(&plan);
    assert_eq!(world.sql("TABLE s.revenue"), "552");
    let release = world.ci().get("releases/2").expect(200);
    assert_eq!((&release["plan_id"], &release["digest"]), (&plan["id"], &plan["digest"]));
    assert_eq!(pluck(&release["reviews"], "decision"), json!(["approve", "approve"]));
    assert_eq!(pluck(&world.ci().get("releases").expect(200)["items"], "number"), json!([2, 1]));
    assert_eq!(world.staged(), "0");
}

#[test]
fn a_plan_that_changes_nothing_is_approved_at_once() {
    let mut world = shop();
    world.model(
        "s.count",
        "kind FULL, owner support",
        "select count(*) as N\n\n-- all of them\nfrom S.ORDERS",
    );
    let plan = world.plan();
    assert_eq!((&plan["status"], &plan["changes"]), (&json!("approved"), &json!([])));
    assert_eq!(pluck(&plan["files"], "path"), json!(["models/s.count.sql"]));
    assert_eq!(world.promote(&plan)["release"], 2);
    assert_eq!(world.ci().get("snapshots").expect(200)["items"].as_array().unwrap().len(), 3);
}

#[test]
fn columns_and_models_that_go_are_findings() {
    let mut world = shop();
    world.model(
        "s.orders",
        "kind FULL, owner sales, grain id",
        "SELECT id::bigint, 'new' AS note FROM raw.orders",
    );
    world.remove("s.revenue");
    let plan = world.release();
    assert_eq!(
        findings(&plan, "schema"),
        [
            "review s.orders: it gains `note` and loses `total` and widens `id` from integer to bigint",
            "review s.revenue: the model is removed",
        ]
    );
    assert_eq!(change(&plan, "s.orders")["rows"]["unchanged"], 10);
    assert_eq!(change(&plan, "s.revenue")["rows"]["removed"], 1);
    assert_eq!(world.sql("SELECT to_regclass('s.revenue')"), r"\N");
}

#[test]
fn a_removed_model_cannot_be_read_as_a_source() {
    let mut world = shop();
    world.remove("s.orders");
    let problem = world.submit(json!({})).expect(422);
    assert_eq!(
        pluck(&problem["errors"], "file"),
        json!(["models/s.count.sql", "models/s.revenue.sql"])
    );
}

#[test]
fn every_fault_comes_back_with_its_place() {
    let mut world = World::new();
    world.file("models/a.sql", "MODEL (\n  name s.a,\n  knd FULL\n);\nSELECT 1 AS id");
    world.file(
        "models/b.sql",
        "MODEL (name s.b, audits (not_nul(columns := (id))));\nSELECT 1 AS id",
    );
    let errors = world.submit(json!({})).expect(422)["errors"].clone();
    assert_eq!((pluck(&errors, "line"), pluck(&errors, "column")), (json!([3, 1]), json!([3, 26])));
    assert_eq!(pluck(&errors, "hint"), json!(["did you mean `kind`?", "did you mean `not_null`?"]));

    for path in ["../a.sql", "/etc/a.sql", "models/../../a.sql"] {
        world.submit(json!({"files": {path: ""}})).expect(422);
    }
    assert_eq!(world.ci().get("plans").expect(200)["items"], json!([]));
}

#[test]
fn a_failed_build_names_each_model_and_cause() {
    let mut world = World::new();
    world.model("s.a", "kind FULL", "SELECT 1 / 0 AS id");
    world.model("s.child", "kind FULL", "SELECT id FROM s.a");
    world.file("seeds/b.csv", "day\n2024-01-01\n2024-01-02\n2024-02-30\n2024-01-04\n");
    world.model("s.b", "kind SEED (path '../seeds/b.csv'), columns (day date)", "");
    let plan = world.plan();
    assert_eq!(plan["status"], "failed");
    assert_contains(
        &plan["error"],
        "`s.a`: division by zero; `s.b`: seeds/b.csv:4: date/time field value out of range",
    );
    assert_contains(&world.start_promotion(&plan).expect(409)["detail"], "division by zero");
    assert_eq!(world.staged(), "0");
}

#[test]
fn independent_models_build_at_the_same_time() {
    let mut world = World::new();
    let turnstile = world.close_turnstile();
    for name in ["s.a", "s.b", "s.c"] {
        world.model(name, "kind FULL", "SELECT passed FROM raw.turnstile");
    }
    world.model("s.all", "kind FULL", "SELECT COUNT(*) AS n FROM s.a, s.b, s.c");
    let plan = world.submit(json!({})).expect(202);
    world.await_at_turnstile(3);
    drop(turnstile);
    world.ship(&world.settled(&plan));
    assert_eq!(world.sql("TABLE s.all"), "1");
}

#[test]
fn a_newer_plan_with_the_same_key_stops_the_older_ones_queries() {
    let mut world = World::new();
    let _turnstile = world.close_turnstile();
    world.model("s.a", "kind FULL", "SELECT passed FROM raw.turnstile");
    let older = world.submit(json!({"key": "pr-1"})).expect(202);
    world.await_at_turnstile(1);
    world.model("s.a", "kind FULL", "SELECT 1 AS id");
    let unrelated = world.plan_with(json!({"key": "pr-2"}));
    assert_eq!(world.plan_with(json!({"key": "pr-1"}))["status"], "in_review");

    assert_eq!(world.read(&older)["status"], "superseded");
    assert_eq!(world.read(&unrelated)["status"], "in_review");
    world.await_at_turnstile(0);
    eventually("staging to be cleared", || (world.staged() == "0").then_some(()));
}

#[test]
fn the_clock_goes_neither_back_nor_into_the_future() {
    let world = shop();
    for time in ["2024-01-02T00:29:59Z", "2999-01-01T00:00:00Z"] {
        assert_eq!(
            world.submit(json!({"execution_time": time})).expect(422)["pointer"],
            "/execution_time"
        );
        world.ci().post("environments/prod/runs", json!({"execution_time": time})).expect(422);
    }
    world.submit(json!({"execution_time": "2024-01-02T01:30:00+01:00"})).expect(202);
}

#[test]
fn a_rollback_brings_back_the_very_rows() {
    let mut world = shop();
    raise_two_totals(&mut world);
    world.release_at("2024-01-02T02:00:00Z");
    world.sql("DELETE FROM raw.orders");
    world.ci().post("releases/1/rollback", json!({})).expect(409);

    let plan = world
        .settled(&world.ci().post("releases/2/rollback", json!({"reason": "Wrong."})).expect(202));
    assert_eq!(
        (&plan["status"], &change(&plan, "s.orders")["rebuild"]),
        (&json!("approved"), &json!(false))
    );
    assert_eq!(world.promote(&plan)["release"], 3);
    assert_eq!(world.sql("TABLE s.revenue"), "550");
    assert_eq!(world.ci().get("releases/3").expect(200)["rollback_of"], 2);
    world.ci().post("releases/2/rollback", json!({})).expect(409);
}

#[test]
fn a_rollback_that_drops_an_audit_is_reviewed() {
    let mut world = shop();
    world.model(
        "s.count",
        "kind FULL, owner support, audits (not_null(columns := (n)))",
        "SELECT COUNT(*) AS n FROM s.orders",
    );
    world.release();
    let plan = world.settled(&world.ci().post("releases/2/rollback", json!({})).expect(202));
    assert_eq!(
        (&plan["status"], pluck(&plan["approvals"], "product")),
        (&json!("in_review"), json!(["support"]))
    );
}

#[test]
fn odd_names_and_text_stay_what_they_are() {
    let mut world = World::new();
    let (name, key) = (r#""Sch""ema"."a.b'; --""#, r#""orderId""#);
    let header =
        format!("MODEL (name {name}, kind FULL, grain {key}, description 'it''s \\ $$ fine');");
    for (total, changed) in [(1, 0), (2, 1)] {
        world.file(
            "models/a.sql",
            &format!(r#"{header} SELECT 1 AS {key}, {total} AS "sel""ect" -- end"#),
        );
        let plan = world.release();
        assert_eq!(plan["changes"][0]["rows"]["changed"], changed);
        assert_eq!(world.sql(&format!("TABLE {name}")), format!("1,{total}"));
    }
    let comment = "SELECT obj_description(oid) FROM pg_class WHERE relname = 'a.b''; --'";
    assert_eq!(world.sql(comment), r"it's \ $$ fine");
}

#[test]
fn the_digest_is_that_of_the_proposal_and_the_packet_as_json_with_sorted_keys() {
    let mut world = shop();
    raise_two_totals(&mut world);
    let id = world.plan()["id"].as_str().unwrap().to_owned();
    // One that a parser gets wrong unless it takes care.
    let score = 0.945_270_695_553_922_3;
    let result = json!({"name": "outside", "passed": true, "score": score});
    world.ci().post(&format!("plans/{id}/evals"), result);
    let read = world.ci().get(&format!("plans/{id}")).expect(200);
    let PlanReport { plan, packet, .. } = serde_json::from_value(read.clone()).unwrap();
    assert_eq!(packet.attached[0].result.score, Some(score));

    let fields = ["project", "environment", "base_release", "bundle", "options", "intent"];
    let whole = json!([fields.map(|field| &read[field]), plan.execution_time, packet]);
    assert_eq!(plan.digest, Some(Digest::of(whole.to_string())));
}
