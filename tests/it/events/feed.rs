//! The feed.

use super::*;

#[test]
fn it_tells_each_thing_once_in_order_and_without_values() {
    let mut world = World::shop(&[]);
    release_and_fail(&mut world);
    let feed = world.ci().get("feed").expect(200);
    let types = ["plan.review_needed", "plan.approved", "release.published", "run.failed"];
    assert_eq!(pluck(&feed["items"], "type"), json!(types));
    assert_eq!(
        (pluck(&feed["items"], "sequence"), &feed["next"]),
        (json!([1, 2, 3, 4]), &json!("4"))
    );
    assert_eq!(feed["items"][2]["url"], format!("{}/ui/shop/releases/1", world.api.url));
    assert_eq!(feed["items"][3]["data"]["failed"], json!(["f.revenue", "s.orders"]));
    assert!(!feed.to_string().contains("zq"));

    assert_eq!(
        pluck(&world.ci().get("feed?after=1&limit=2").expect(200)["items"], "sequence"),
        json!([2, 3])
    );
    assert_eq!(world.ci().get("feed?after=4").expect(200), json!({"items": [], "next": "4"}));
    // A page that holds nothing for a catalog is not the feed's end.
    let first = catalog(&world).get("feed?limit=1").expect(200);
    assert_eq!((pluck(&first["items"], "type"), &first["next"]), (json!([types[2]]), &json!("3")));
}

#[test]
fn an_event_that_commits_late_is_not_skipped() {
    let world = World::shop(&[]);
    world.release();
    let start = world.ci().get("feed").expect(200)["next"].as_str().unwrap().to_owned();
    // The first hold stalls after its event is written, and before its commit.
    let (mut state, mut watcher) = (world.state(), world.state());
    state.run(
        "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS
             'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
         CREATE TRIGGER stall AFTER INSERT ON holds FOR EACH ROW WHEN (NEW.product = 'orders') EXECUTE FUNCTION stall();
         SELECT pg_advisory_lock(1)",
    );
    let waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    let ci = &world.ci();
    let read = std::thread::scope(|scope| {
        let reader = scope.spawn(|| ci.get(&format!("feed?after={start}&wait=60")).expect(200));
        for (product, count) in [("orders", "1"), ("people", "2")] {
            scope.spawn(move || {
                ci.post(&format!("products/{product}/hold"), json!({"reason": "Wait."})).expect(200)
            });
            eventually("the hold to stall", || (watcher.run(waiting) == count).then_some(()));
        }
        assert_eq!(ci.get(&format!("feed?after={start}")).expect(200)["items"], json!([]));
        state.run("SELECT pg_advisory_unlock(1)");
        reader.join().unwrap()
    });
    assert_eq!(read["items"][0]["data"]["product"], "orders");
    let all = ci.get(&format!("feed?after={start}")).expect(200);
    assert_eq!(pluck(&pluck(&all["items"], "data"), "product"), json!(["orders", "people"]));
}
