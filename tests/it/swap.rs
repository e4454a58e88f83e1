//! No query sees half a release.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::support::*;

const BOTH: &str = "SELECT (SELECT version FROM s.a), (SELECT version FROM s.b)";

/// Odd versions change the views' shape too, so that both ways of replacing one are used.
pub fn set_version(world: &mut World, version: u32) {
    let first = if version % 2 == 1 { "0 AS padding, " } else { "" };
    world.model("s.a", "kind FULL", &format!("SELECT {first}{version} AS version"));
    world.model("s.b", "kind VIEW", &format!("SELECT {version} AS version"));
}

/// Releases version 0 and approves version 1.
pub fn approved(world: &mut World) -> Value {
    set_version(world, 0);
    world.release();
    set_version(world, 1);
    let plan = world.plan();
    world.approve(&plan);
    plan
}

/// A reader that keeps `s.b` locked until it is dropped.
pub fn long_reader(world: &World) -> Sql {
    let mut reader = world.connect("superuser");
    reader.run("BEGIN; TABLE s.b");
    reader
}

pub fn await_blocked(world: &World, plan: &Value) -> String {
    eventually("the swap to meet the reader", || {
        world.read(plan)["progress"]["step"]
            .as_str()
            .filter(|step| step.contains("reading s.b"))
            .map(String::from)
    })
}

#[test]
fn readers_see_whole_releases_and_no_errors() {
    let mut world = World::new();
    set_version(&mut world, 0);
    world.release();
    let reversed = "SELECT (SELECT version FROM s.b), (SELECT version FROM s.a)";
    let readers = [BOTH, reversed].map(|query| (query, world.connect("superuser")));
    let done = AtomicBool::new(false);
    let (seen, released) = std::thread::scope(|scope| {
        let readers = readers.map(|(query, mut reader)| {
            let done = &done;
            scope.spawn(move || {
                let mut seen = std::collections::BTreeSet::new();
                while !done.load(Ordering::Relaxed) {
                    seen.insert(reader.run(query));
                }
                seen.insert(reader.run(query));
                seen
            })
        });
        let releaser = scope.spawn(|| {
            for version in 1..=8 {
                set_version(&mut world, version);
                world.release();
            }
        });
        let released = releaser.join();
        done.store(true, Ordering::Relaxed);
        (readers.map(|reader| reader.join().unwrap()), released)
    });
    released.unwrap();
    for rows in seen {
        assert!(rows.contains("8,8") && rows.len() > 2, "{rows:?}");
        assert!(
            rows.iter().all(|row| row.split_once(',').is_some_and(|(a, b)| a == b)),
            "{rows:?}"
        );
    }
}

#[test]
fn a_long_reader_is_named_and_waited_for_while_others_go_on() {
    let mut world = World::new();
    let plan = approved(&mut world);
    let mut reader = long_reader(&world);
    world.start_promotion(&plan).expect(202);
    assert_contains(
        await_blocked(&world, &plan),
        &format!("process {} of postgres", reader.run("SELECT pg_backend_pid()")),
    );
    assert_eq!(world.sql(BOTH), "0,0");
    drop(reader);
    assert_eq!(world.settled(&plan)["status"], "released");
    assert_eq!(world.sql(BOTH), "1,1");
}

#[test]
fn locks_that_are_free_may_take_as_long_as_those_of_thousands_of_views() {
    let mut world = World::with(&[("ASSENT_SWAP_SECONDS", "1")]);
    let plan = approved(&mut world);
    world.sql(
        "CREATE FUNCTION dawdle() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.6); END';
         CREATE EVENT TRIGGER dawdle ON ddl_command_start WHEN TAG IN ('ALTER TABLE') EXECUTE FUNCTION dawdle()",
    );
    let reader = long_reader(&world);
    assert_contains(&world.promote(&plan)["error"], "which is reading s.b");
    drop(reader);
    assert_eq!(world.promote(&plan)["status"], "released");
}

#[test]
fn a_promotion_that_runs_out_of_patience_can_be_tried_again() {
    let mut world = World::with(&[("ASSENT_SWAP_SECONDS", "1")]);
    let plan = approved(&mut world);
    let reader = long_reader(&world);
    let stopped = world.promote(&plan);
    assert_eq!(stopped["status"], "approved");
    assert_contains(&stopped["error"], "which is reading s.b");
    drop(reader);
    let released = world.promote(&plan);
    assert_eq!((&released["status"], &released["error"]), (&json!("released"), &Value::Null));
}

#[test]
fn of_two_promotions_from_one_base_one_wins() {
    let mut world = World::new();
    let first = approved(&mut world);
    set_version(&mut world, 2);
    let second = world.plan();
    world.approve(&second);
    let (world, plans) = (&world, [&first, &second]);
    let statuses = std::thread::scope(|scope| {
        plans
            .map(|plan| scope.spawn(move || world.start_promotion(plan).status))
            .map(|racer| racer.join().unwrap())
    });
    let winner = statuses.iter().position(|status| *status == 202).unwrap();
    assert_eq!(statuses[1 - winner], 409);
    assert_eq!(world.settled(plans[winner])["status"], "released");
    assert_eq!(world.read(plans[1 - winner])["status"], "stale");
    assert_eq!(world.sql(BOTH), format!("{0},{0}", winner + 1));
}

#[test]
fn a_warehouse_that_is_ahead_of_the_state_is_not_overwritten() {
    let mut world = World::new();
    let plan = approved(&mut world);
    world.sql("UPDATE _assent.markers SET plan = gen_random_uuid()");
    assert_contains(&world.promote(&plan)["error"], "release marker");
    assert_eq!(world.sql(BOTH), "0,0");
}

#[test]
fn an_owner_can_stop_a_promotion_that_is_waiting() {
    let mut world = World::new();
    let plan = approved(&mut world);
    let reader = long_reader(&world);
    world.start_promotion(&plan).expect(202);
    await_blocked(&world, &plan);
    world.review(&world.reviewer("late", &[]), &plan, "reject").expect(201);
    drop(reader);
    assert_eq!(
        (world.settled(&plan)["status"].as_str(), world.sql(BOTH).as_str()),
        (Some("rejected"), "0,0")
    );
}
