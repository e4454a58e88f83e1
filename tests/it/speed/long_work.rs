//! Work that takes a while: its progress, its cancelling, and the diff's second connection.

use crate::support::*;

#[test]
fn a_build_tells_the_time_left_and_withdrawing_it_stops_its_queries() {
    let mut world = World::new();
    let _turnstile = world.close_turnstile();
    world.model("s.quick", "kind FULL", "SELECT 1 AS id");
    world.model("s.stuck", "kind FULL", "SELECT passed FROM raw.turnstile");
    let plan = world.submit(json!({})).expect(202);
    world.await_at_turnstile(1);
    let progress = eventually("an estimate", || {
        Some(world.read(&plan)["progress"].clone()).filter(|it| it["seconds_left"].is_u64())
    });
    assert_eq!((&progress["done"], &progress["total"]), (&json!(1), &json!(2)));

    world.act(&plan, "withdraw", json!({})).expect(200);
    world.await_at_turnstile(0);
    eventually("staging to be cleared", || (world.staged() == "0").then_some(()));
}

#[test]
fn a_slow_diff_joins_on_a_second_connection_and_finds_what_a_quick_one_does() {
    let world = World::new();
    drop(world.close_turnstile());
    world.sql(
        "CREATE TABLE old AS SELECT n AS id, n % 3 AS kind, n * 1.5 AS total, n / 7::float8 AS score
         FROM generate_series(1, 90) n;
         CREATE TABLE new AS SELECT id, kind, total + (kind = 0)::int AS total, score FROM old;
         CREATE VIEW slow AS SELECT old.* FROM old WHERE (TABLE raw.turnstile) IS NOT NULL",
    );
    let request = |source: &str| json!({"source": source, "target": "new", "key": ["id"]});
    let result = |diff: Value| (counts(&diff), diff["tables"][0]["diff"].clone());
    let edits = [
        "SELECT",
        "UPDATE new SET id = -id WHERE id < 5",
        "UPDATE new SET id = 7 WHERE id > 80",
        "UPDATE new SET id = NULL WHERE id = 7",
    ];
    for edit in edits {
        world.sql(edit);
        let quick = result(world.diff(request("old")));
        let mut turnstile = world.close_turnstile();
        let slow = world.ci().post("diffs", request("slow")).expect(202);
        world.await_at_turnstile(2);
        // Neither connection may see this.
        turnstile.run("UPDATE new SET total = total + 1");
        drop(turnstile);
        let slow = world.ci().get(&format!("diffs/{}?wait=120", slow["id"].as_str().unwrap()));
        assert_eq!(result(slow.expect(200)), quick, "after {edit}");
    }
}
