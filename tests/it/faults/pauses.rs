//! A process that stands still at the worst moment holds nobody up, and does no harm when it wakes.

use nix::sys::signal::Signal;

use super::points::Points;
use crate::support::*;
use crate::swap::{approved, set_version};

/// Starts a promotion, and gives its plan once the process has stopped at `point`.
fn paused_at(point: &str) -> (World, Value) {
    let points = Points::new();
    let mut world = World::with(&[points.setting(), ("ASSENT_JOBS", "1")]);
    let plan = approved(&mut world);
    let replica = idle_replica(&mut world);
    points.arm(point, Signal::SIGSTOP);
    world.start_promotion(&plan).expect(202);
    eventually("the pause", || points.struck());
    world.replicas.push(replica);
    (world, plan)
}

/// One that takes requests but no job, and from now on gets the world's.
fn idle_replica(world: &mut World) -> Process {
    let mut settings = world.settings.clone();
    settings.insert("ASSENT_JOBS".into(), "0".into());
    let (replica, url) = Process::serve(&settings);
    world.api = Api::new(&url);
    replica
}

#[test]
fn readers_outlast_a_process_that_stalls_with_the_views_locked() {
    let (world, plan) = paused_at("swap.locked");
    assert_eq!(world.sql("SET statement_timeout = '20s'; SELECT version FROM s.a"), "0");
    world.server.signal(Signal::SIGCONT);
    assert_eq!(world.settled(&plan)["status"], "released");
    assert_eq!(world.sql("SELECT version FROM s.a"), "1");
}

#[test]
fn a_rejection_that_comes_while_the_gate_has_slipped_stops_the_swap() {
    let (world, plan) = paused_at("promotion.gated");
    // As its time limit would, or a restart of the state database.
    world.state().run(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
         WHERE datname = current_database() AND state = 'idle in transaction'",
    );
    world.review(&world.reviewer("late", &[]), &plan, "reject").expect(201);
    world.server.signal(Signal::SIGCONT);
    assert_eq!(world.settled(&plan)["status"], "rejected");
    assert_eq!(world.sql("SELECT version FROM s.a"), "0");
}

#[test]
fn a_table_that_a_stalled_attempt_holds_is_left_to_the_janitor() {
    let points = Points::new();
    let mut world = World::with(&[points.setting(), ("ASSENT_LEASE_SECONDS", "1")]);
    set_version(&mut world, 0);
    points.arm("batch.filled", Signal::SIGSTOP);
    let idle = idle_replica(&mut world);
    let plan = world.submit(json!({})).expect(202);
    eventually("the pause", || points.struck());
    let mut stalled = world.connect("builder");
    let table = world.sql("SELECT tablename FROM pg_tables WHERE schemaname = '_assent_stage'");
    stalled.run(&format!(r#"BEGIN; TABLE _assent_stage."{table}""#));

    world.replicas.extend([idle, Process::serve(&world.settings).0]);
    assert_eq!((&world.settled(&plan)["status"], &*world.staged()), (&json!("in_review"), "1"));
    drop(stalled);
    world.ci().post("janitor", json!({})).expect(200);
    assert_eq!(world.staged(), "0");
}

#[test]
fn a_job_that_keeps_killing_its_worker_is_given_up() {
    let mut world = World::with(&[("ASSENT_JOBS", "0")]);
    set_version(&mut world, 0);
    let plan = world.submit(json!({})).expect(202);
    world.state().run("UPDATE jobs SET attempt = 30");
    world.settings.remove("ASSENT_JOBS");
    world.restart(Signal::SIGTERM);
    let plan = world.settled(&plan);
    assert_eq!(plan["status"], "failed");
    assert_contains(&plan["error"], "begun 30 times");
}
