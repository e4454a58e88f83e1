//! Whether a product is safe to use.

use super::*;
use crate::kinds::{DAILY, TOTALS, day, events, succeed};

#[test]
fn a_failed_run_makes_it_unsafe_until_a_run_or_a_release_mends_it() {
    let mut world = events();
    let audited = format!("{DAILY}, owner a, audits (accepted_range(column := total, min_v := 0))");
    world.model("s.daily", &audited, TOTALS);
    world.model("s.shown", "kind VIEW, owner b", "SELECT * FROM s.daily");
    world.model("s.apart", "kind FULL, owner c", "SELECT 1 AS id");
    world.release_at(&day(3));
    let safe =
        |world: &World| ["a", "b", "c"].map(|it| status_of(world, it)["safe_to_use"] == true);
    assert_eq!(safe(&world), [true; 3]);

    world.sql("UPDATE raw.events SET amount = -987654 WHERE id = 3");
    let run = world.run("prod", &day(4));
    assert_eq!(safe(&world), [false, false, true]);
    let reason = format!("run {} failed for `s.daily`", run["id"].as_str().unwrap());
    assert_eq!(status_of(&world, "a")["reasons"], json!([reason]));
    world.run_with("prod", json!({"execution_time": day(4), "select": ["s.apart"]}));
    assert_eq!(safe(&world), [false, false, true]);
    world.sql("UPDATE raw.events SET amount = id * (4 - id) WHERE id >= 3");
    succeed(&world, "prod", &day(4));
    assert_eq!(safe(&world), [true; 3]);

    assert_eq!(world.run("prod", &day(6))["status"], "failed");
    world.model("s.daily", &audited, &TOTALS.replace("SUM(amount)", "SUM(abs(amount))"));
    world.release_at(&day(6));
    assert_eq!(safe(&world), [true; 3]);
}

#[test]
fn a_missed_promise_makes_it_unsafe_by_the_real_clock() {
    let mut world = events();
    world.model("s.all", "kind FULL", "SELECT * FROM raw.events");
    world.model("s.shown", "kind VIEW", "SELECT * FROM s.all");
    world.file(
        "governance.yaml",
        "products:\n  p: {models: [s.shown], freshness: 26h, version: 1.2.0}",
    );
    world.release_at(&day(3));
    let status = status_of(&world, "p");
    assert_eq!((&status["causes"], &status["version"]), (&json!(["freshness"]), &json!("1.2.0")));
    assert_contains(&status["reasons"], "the product promises 26");
    world.run_with("prod", json!({}));
    assert_eq!(status_of(&world, "p")["safe_to_use"], true);
    assert_contains(world.ci().get("products/q/status").expect(404), "has no product `q`");
}

#[test]
fn an_owner_holds_it_and_releases_go_on() {
    let mut world = two_teams();
    let hold = json!({"reason": "The source is double-counting."});
    owner(&world, "b").post("products/a/hold", hold.clone()).expect(403);
    owner(&world, "a").post("products/a/hold", hold).expect(200);
    edit(&mut world, "a", 1);
    world.release();
    let reasons = json!(["it is on hold by a-lead: The source is double-counting."]);
    assert_eq!(status_of(&world, "a")["reasons"], reasons);
    assert_eq!(status_of(&world, "b")["safe_to_use"], true);
    let lifted = world.ci().send("DELETE", "products/a/hold", String::new()).expect(200);
    assert_eq!(lifted["safe_to_use"], true);
}

#[test]
fn it_takes_account_of_what_lies_upstream() {
    let mut world = two_teams();
    world.model("s.c", "kind FULL, owner c", "SELECT id FROM s.a");
    world.release();
    let causes = || ["a", "b", "c"].map(|product| status_of(&world, product)["causes"].clone());
    world.ci().post("products/a/hold", json!({"reason": "Wrong rows."})).expect(200);
    assert_eq!(causes(), [json!(["hold"]), json!([]), json!(["upstream"])]);
    world.ci().send("DELETE", "products/a/hold", String::new()).expect(200);
    assert_eq!(
        ["b", "c"].map(|it| status_of(&world, it)["last_release"]["number"].clone()),
        [1, 2]
    );

    let mut world = World::new();
    world.sql("CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT 1 AS id");
    world.model("s.a", "kind FULL, owner a", "SELECT 10 / id AS id FROM raw.t");
    world.model("s.c", "kind FULL, owner c", "SELECT id FROM s.a");
    world.release_at("2024-01-02T00:30:00Z");
    world.sql("UPDATE raw.t SET id = 0");
    world.run_with("prod", json!({"execution_time": "2024-01-03T00:30:00Z", "select": ["s.a"]}));
    assert_eq!(status_of(&world, "c")["reasons"], json!(["upstream, a run failed for `s.a`"]));
}
