//! How many statements reach the two databases.

use std::time::Duration;

use crate::support::*;

const LOGGED: (&str, &str) = ("ASSENT_LOG", "info,sqlx::query=debug");
/// These come with the time that a job takes, and not with its work.
const BY_THE_CLOCK: [&str; 4] = ["progress = $3", " jobs ", "idle_in_transaction", "COMMIT"];

fn during(world: &World, work: impl FnOnce()) -> Vec<String> {
    let before = world.server.log().len();
    work();
    let log = world.server.log().split_off(before);
    log.lines().filter(|line| line.contains("sqlx::query")).map(String::from).collect()
}

#[test]
fn a_plan_takes_statements_for_what_it_changes_and_none_for_the_rest() {
    let mut world = World::with(&[LOGGED]);
    let header = "kind FULL, grain id, audits (not_null(columns := (id)))";
    let edit = |world: &mut World, models: &[&str], value: u32| {
        models.iter().for_each(|it| world.model(it, header, &format!("SELECT {value} AS id")));
        let statements = during(world, || drop(world.release()));
        statements.iter().filter(|line| !BY_THE_CLOCK.iter().any(|it| line.contains(it))).count()
    };
    edit(&mut world, &["s.a", "s.b", "s.c", "s.d"], 0);
    let in_a_small_project = edit(&mut world, &["s.a"], 1);

    for at in 0..60 {
        let kind = if at % 3 == 0 { "kind FULL" } else { "kind VIEW" };
        world.model(&format!("s.m{at}"), kind, "SELECT 1 AS id");
    }
    world.release();
    let in_a_larger_one = edit(&mut world, &["s.a"], 2);
    // A wait reads its plan once more or less, by chance.
    assert!(
        in_a_larger_one.abs_diff(in_a_small_project) < 15,
        "{in_a_small_project}, {in_a_larger_one}"
    );
    let for_four_models = edit(&mut world, &["s.a", "s.b", "s.c", "s.d"], 3);
    let each = (for_four_models - in_a_larger_one) / 3;
    assert!((10..50).contains(&each), "{each} statements for each model");
}

#[test]
fn status_is_read_once_for_many_and_shows_a_change_on_every_replica_at_once() {
    let mut world = World::with(&[LOGGED]);
    world.sql("CREATE TABLE t AS SELECT 1 AS id");
    world.model("s.a", "kind FULL, owner sales", "SELECT 1 / id AS id FROM public.t");
    world.release_at("2024-01-02T00:30:00Z");
    let status = |world: &World| world.ci().get("products/sales/status").expect(200);
    let asked = during(&world, || (0..20).for_each(|_| drop(status(&world))));
    let of_the_warehouse = asked.iter().filter(|line| line.contains("FROM snapshots s")).count();
    assert!((1..10).contains(&of_the_warehouse), "{of_the_warehouse}");

    let (replica, url) = Process::serve(&world.settings);
    world.replicas.push(replica);
    let other = Api::new(&url).bearer(&token(SECRET, json!({"sub": "r", "roles": ["*:releaser"]})));
    let causes = |world: &World| status(world)["causes"].clone();
    for _ in 0..3 {
        other.post("products/sales/hold", json!({"reason": "Looks odd."})).expect(200);
        assert_eq!(causes(&world), json!(["hold"]));
        other.send("DELETE", "products/sales/hold", String::new()).expect(200);
        assert_eq!(causes(&world), json!([]));
    }
    for (id, day, expected) in [(0, 3, json!(["failed_run"])), (1, 4, json!([]))] {
        world.sql(&format!("UPDATE t SET id = {id}"));
        status(&world);
        world.run("prod", &format!("2024-01-0{day}T00:30:00Z"));
        assert_eq!(causes(&world), expected);
    }
    assert_eq!(status(&world)["through"], "2024-01-04T00:30:00Z");
}

#[test]
fn an_idle_service_asks_nothing_and_wakes_when_it_is_told() {
    let short = [("ASSENT_TICK_SECONDS", "1"), ("ASSENT_LEASE_SECONDS", "2")];
    let mut world = World::with(&[&short[..], &[LOGGED]].concat());
    world.model("s.a", "kind FULL", "SELECT 1 AS id");
    world.release();
    let idle = || during(&world, || std::thread::sleep(Duration::from_secs(3)));
    eventually("three quiet ticks", || idle().is_empty().then_some(()));

    world
        .ci()
        .send("PATCH", "/v1/projects/shop", json!({"scheduler": true}).to_string())
        .expect(200);
    eventually("a run", || world.ci().get("runs").body["items"].get(0).cloned());
}
