//! A restart loses nothing, and a worker that was given up for dead can do no harm.

use nix::sys::signal::Signal;

use crate::kinds::{day, events};
use crate::support::*;

fn world() -> World {
    World::with(&[("ASSENT_LEASE_SECONDS", "2")])
}

/// A plan that has built `s.first` and is in the middle of `s.second`.
fn half_built(world: &mut World) -> (Value, Sql) {
    let turnstile = world.close_turnstile();
    world.sql("CREATE TABLE raw.t AS SELECT 1 AS id");
    world.model("s.first", "kind FULL", "SELECT id FROM raw.t");
    world.model("s.second", "kind FULL", "SELECT id, passed FROM s.first, raw.turnstile");
    let plan = world.submit(json!({})).expect(202);
    world.await_at_turnstile(1);
    world.sql("UPDATE raw.t SET id = 2");
    (plan, turnstile)
}

fn assert_finished_once(world: &World, plan: &Value) {
    world.ship(&world.settled(plan));
    assert_eq!(
        world.sql("SELECT id FROM s.second"),
        "1",
        "the first table was built again, or rows were doubled"
    );
    assert_eq!(world.sql("SELECT count(*) FROM pg_tables WHERE schemaname = '_assent_data'"), "2");
    assert_eq!(world.staged(), "0");
}

#[test]
fn a_killed_build_goes_on_from_what_it_had_published() {
    let mut world = world();
    let (plan, turnstile) = half_built(&mut world);
    world.restart(Signal::SIGKILL);
    drop(turnstile);
    assert_finished_once(&world, &plan);
}

#[test]
fn a_shutdown_answers_waiters_and_hands_its_jobs_back() {
    let mut world =
        World::with(&[("ASSENT_LEASE_SECONDS", "3600"), ("ASSENT_LOG", "info,tower_http=debug")]);
    let (plan, turnstile) = half_built(&mut world);
    let (api, path) = (
        world.ci().header("x-request-id", "waiter"),
        format!("plans/{}?wait=600", plan["id"].as_str().unwrap()),
    );
    let waiter = std::thread::spawn(move || api.get(&path).expect(200));
    eventually("the request to arrive", || world.server.log().contains("waiter").then_some(()));
    world.restart(Signal::SIGTERM);
    assert_eq!(waiter.join().unwrap()["status"], "building");
    drop(turnstile);
    assert_finished_once(&world, &plan);
}

#[test]
fn a_lost_connection_is_tried_again() {
    let mut world = world();
    let (plan, turnstile) = half_built(&mut world);
    let databases = &world.databases;
    world.sql(&format!(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
         WHERE datname IN ('{}', '{}') AND application_name LIKE 'assent%'",
        databases.state, databases.warehouse
    ));
    drop(turnstile);
    eventually("the service to be ready", || {
        (world.api.get("/readyz").status == 200).then_some(())
    });
    assert_finished_once(&world, &plan);
}

#[test]
fn a_paused_worker_that_wakes_after_its_lease_publishes_nothing() {
    let mut world = world();
    drop(world.close_turnstile());
    world.sql("CREATE TABLE raw.t AS SELECT 'released' AS word");
    world.model("s.a", "kind FULL", "SELECT word, passed FROM raw.t, raw.turnstile");
    world.release_at("2024-01-02T00:30:00Z");

    let turnstile = world.close_turnstile();
    world.sql("UPDATE raw.t SET word = 'outdated'");
    let run = world
        .ci()
        .post("environments/prod/runs", json!({"execution_time": "2024-01-03T00:30:00Z"}))
        .expect(202);
    world.await_at_turnstile(1);
    world.server.signal(Signal::SIGSTOP);
    world.sql("UPDATE raw.t SET word = 'current'");
    drop(turnstile);

    let (_replica, url) = Process::serve(&world.settings);
    world.api = Api::new(&url);
    let path = format!("runs/{}?wait=120", run["id"].as_str().unwrap());
    assert_eq!(world.ci().get(&path).expect(200)["status"], "succeeded");
    world.server.signal(Signal::SIGCONT);
    eventually("the sleeper to give up", || {
        world.server.log().contains("a later attempt").then_some(())
    });
    assert_eq!((world.sql("SELECT word FROM s.a"), world.staged()), ("current".into(), "0".into()));
    assert_eq!(world.ci().get(&path).expect(200)["status"], "succeeded");
}

#[test]
fn the_warehouse_itself_refuses_an_overtaken_attempt() {
    let mut world = World::with(&[("ASSENT_LEASE_SECONDS", "3600")]);
    let (_, turnstile) = half_built(&mut world);
    world.sql("UPDATE _assent.fences SET attempt = attempt + 1");
    drop(turnstile);
    eventually("the worker to give up", || {
        world.server.log().contains("a later attempt").then_some(())
    });
    assert_eq!(world.sql("SELECT count(*) FROM pg_tables WHERE schemaname = '_assent_data'"), "1");
}

#[test]
fn two_applies_of_one_model_at_once_write_its_rows_once() {
    let mut world = events();
    drop(world.close_turnstile());
    let query = "SELECT id, passed FROM raw.events, raw.turnstile WHERE ds BETWEEN @start_date AND @end_date";
    world.model("s.journal", "kind INCREMENTAL_UNMANAGED", query);
    world.release_at(&day(3));
    let (_replica, url) = Process::serve(&world.settings);

    let turnstile = world.close_turnstile();
    let runs = [world.api.url.clone(), url].map(|url| {
        let mut ci = world.ci();
        ci.url = url;
        ci.post("environments/prod/runs", json!({"execution_time": day(5)})).expect(202)
    });
    world.await_at_turnstile(1);
    drop(turnstile);
    for run in runs {
        let path = format!("runs/{}?wait=120", run["id"].as_str().unwrap());
        assert_eq!(world.ci().get(&path).expect(200)["status"], "succeeded");
    }
    assert_eq!(world.sql("SELECT array_agg(id ORDER BY id) FROM s.journal"), "{1,2,3,4}");
}
