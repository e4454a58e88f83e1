//! Without transactions: a swap or a publish that is cut short anywhere is settled, and only once.

use std::sync::atomic::{AtomicBool, Ordering};

use nix::sys::signal::Signal;

use crate::faults::points::Points;
use crate::support::*;

const BOTH: &str = "SELECT a.version, b.version FROM s.a, s.b";

fn set_version(world: &mut World, version: u8) {
    world.model("s.a", "kind FULL", &format!("SELECT {version} AS version"));
    world.model("s.b", "kind VIEW", "SELECT version FROM s.a");
}

/// A model that shows any batch that is published twice.
pub fn appending(world: &mut World) {
    world.model("s.log", "kind INCREMENTAL_UNMANAGED", "SELECT @end_ds AS day");
    world.release_at("2024-01-02T00:00:00Z");
}

pub fn days(world: &World) -> String {
    world.sql("SELECT listagg(substr(day, 10), ' ') WITHIN GROUP (ORDER BY day) FROM s.log")
}

fn start_run(world: &World, day: u8) -> String {
    let body = json!({"execution_time": format!("2024-01-0{day}T00:00:00Z")});
    let run = world.ci().post("environments/prod/runs", body).expect(202);
    format!("runs/{}?wait=120", run["id"].as_str().unwrap())
}

#[track_caller]
fn assert_at_rest(world: &World) {
    assert_eq!(world.state().run("SELECT count(*) FROM _assent__lake.journal"), "0");
    assert_eq!(world.sql("SHOW TABLES FROM _assent_stage__lake"), "");
    assert_eq!(world.ci().get("environments/prod/drift").expect(200)["drift"], json!([]));
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_swap_that_is_killed_shows_one_release_and_is_finished_on_restart() {
    let points = Points::new();
    let mut world = World::on_trino(&[points.setting(), ("ASSENT_LEASE_SECONDS", "5")]);
    set_version(&mut world, 0);
    world.release();
    // Before and after it is decided; then with the views armed, switched, and plain again.
    let kills = [
        ("swap.pending", false),
        ("swap.committed", false),
        ("journal.step0", false),
        ("journal.step2", true),
        ("journal.step4", true),
    ];
    for ((point, is_switched), version) in kills.into_iter().zip(1..) {
        set_version(&mut world, version);
        let plan = world.plan();
        world.approve(&plan);
        points.arm(point, Signal::SIGKILL);
        world.start_promotion(&plan).expect(202);
        eventually(point, || points.struck());
        let shown = version - u8::from(!is_switched);
        assert_eq!(world.sql(BOTH), format!("{shown},{shown}"), "at {point}");

        world.restart(Signal::SIGKILL);
        assert_eq!(world.settled(&plan)["status"], "released", "at {point}");
        assert_eq!(world.sql(BOTH), format!("{version},{version}"), "at {point}");
        assert_at_rest(&world);
    }
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn no_reader_sees_half_of_a_swap_that_keeps_the_columns() {
    let mut world = World::on_trino(&[]);
    set_version(&mut world, 0);
    world.release();
    for version in 1..3 {
        set_version(&mut world, version);
        let (plan, is_over) = (world.plan(), AtomicBool::new(false));
        let lake = world.lake();
        let mut seen = std::thread::scope(|scope| {
            let reader = scope.spawn(|| {
                let mut seen = vec![];
                while !is_over.load(Ordering::Relaxed) {
                    seen.push(lake.run(BOTH));
                }
                seen
            });
            world.approve(&plan);
            world.promote(&plan);
            is_over.store(true, Ordering::Relaxed);
            reader.join().unwrap()
        });
        seen.dedup();
        assert_eq!(seen, [version - 1, version].map(|it| format!("{it},{it}")));
    }
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_publish_that_is_killed_happens_once() {
    let points = Points::new();
    let mut world = World::on_trino(&[points.setting(), ("ASSENT_LEASE_SECONDS", "5")]);
    appending(&mut world);
    for (point, day, at_kill, at_end) in
        [("journal.entered", 3, "1", "1 2"), ("batch.written", 4, "1 2 3", "1 2 3")]
    {
        points.arm(point, Signal::SIGKILL);
        let run = start_run(&world, day);
        eventually(point, || points.struck());
        assert_eq!(days(&world), at_kill);
        world.restart(Signal::SIGKILL);
        assert_eq!(world.ci().get(&run).expect(200)["status"], "succeeded");
        assert_eq!(days(&world), at_end);
        assert_at_rest(&world);
    }
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_worker_that_wakes_with_a_posted_publish_cannot_start_it() {
    let points = Points::new();
    let mut world = World::on_trino(&[points.setting(), ("ASSENT_LEASE_SECONDS", "5")]);
    appending(&mut world);
    points.arm("journal.entered", Signal::SIGSTOP);
    let run = start_run(&world, 3);
    eventually("the pause", || points.struck());
    let (replica, url) = Process::serve(&world.settings);
    world.api = Api::new(&url);
    world.replicas.push(replica);
    assert_eq!(world.ci().get(&run).expect(200)["status"], "succeeded");

    world.server.signal(Signal::SIGCONT);
    world.server.end(Signal::SIGTERM);
    let running = "SELECT count(*) FROM system.runtime.queries
                   WHERE query LIKE '/* assent%s\\_\\_log%' ESCAPE '\\' AND state IN ('PLANNING', 'STARTING', 'RUNNING')";
    eventually("the end of its statement", || (world.sql(running) == "0").then_some(()));
    assert_eq!(days(&world), "1 2");
    assert_at_rest(&world);
}
