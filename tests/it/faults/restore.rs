//! Backups, made and restored with PostgreSQL's own tools as the manual says.

use std::process::Command;

use nix::sys::signal::Signal;
use tempfile::NamedTempFile;

use super::ledger::{self, time};
use crate::support::*;

const BATCH: u32 = 100;

fn tool(name: &str, database: &str, arguments: &[&str]) {
    let mut command = Command::new(CLUSTER.programs().join(name));
    let output = command
        .args(["--dbname", &CLUSTER.url("superuser", database)])
        .args(arguments)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn back_up(database: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    tool("pg_dump", database, &["--format=custom", "--file", file.path().to_str().unwrap()]);
    file
}

fn restore(world: &mut World, backups: &[&NamedTempFile]) {
    world.server.end(Signal::SIGTERM);
    for file in backups {
        tool(
            "pg_restore",
            "postgres",
            &["--clean", "--create", "--exit-on-error", file.path().to_str().unwrap()],
        );
    }
    world.start();
}

fn propose(world: &World, version: u32, hour: u32) -> Value {
    world.plan_with(ledger::proposal(version, hour, BATCH))
}

fn tables(world: &World) -> String {
    world.sql("SELECT string_agg(name, ' ' ORDER BY name) FROM _assent.snapshots")
}

#[test]
fn both_databases_come_back_and_a_release_whose_plan_was_backed_up_is_recorded_again() {
    let mut world = World::with(&[ledger::SUBSCRIBER]);
    let receiver = ledger::open(&world, 3, BATCH);
    let plan = propose(&world, 1, 3);
    world.approve(&plan);
    let [state, warehouse] =
        [&world.databases.state, &world.databases.warehouse].map(|it| back_up(it));

    // Runs since the backup do no harm: the warehouse itself knows what they built.
    assert_eq!(world.run("prod", &time(5))["status"], "succeeded");
    restore(&mut world, &[&state]);
    assert_eq!(world.run("prod", &time(6))["status"], "succeeded");
    ledger::assert_at_rest(&world, &receiver, 6);

    restore(&mut world, &[&state, &warehouse]);
    ledger::assert_at_rest(&world, &receiver, 3);
    assert_eq!(world.promote(&plan)["release"], 2);

    restore(&mut world, &[&state]);
    let found = world.ci().get("reconciliation").expect(200);
    assert_eq!(pluck(&found["disagreements"], "live_plan"), json!([plan["id"]]));
    assert_eq!(world.promote(&plan)["release"], 2);
    assert_eq!(world.ci().get("reconciliation").expect(200)["disagreements"], json!([]));
    assert_eq!(world.run("prod", &time(7))["status"], "succeeded");
    assert_eq!(ledger::assert_whole(&mut world.connect("superuser")), 1);
    assert_eq!(world.sql(&ledger::extents()), "7,7,7,7");
}

#[test]
fn a_state_that_is_behind_is_noticed_drops_nothing_and_can_take_production_up_again() {
    let mut world = World::with(&[ledger::SUBSCRIBER]);
    ledger::open(&world, 3, BATCH);
    let known = propose(&world, 1, 3);
    let backup = back_up(&world.databases.state);
    world.ship(&known);
    let live = world.ship(&propose(&world, 2, 3));
    let mut trial = ledger::proposal(3, 3, BATCH);
    (trial["environment"], trial["options"]) = (json!("dev"), json!({}));
    world.ship(&world.plan_with(trial.clone()));
    assert_eq!(world.run("prod", &time(6))["status"], "succeeded");
    let before = tables(&world);

    restore(&mut world, &[&backup]);
    let cause = format!(
        "`prod` should serve release 1, but its release marker in the warehouse names plan {}",
        live["id"].as_str().unwrap()
    );
    eventually("the service to say so", || world.server.log().contains(&cause).then_some(()));
    assert_contains(&world.run("prod", &time(7))["error"], &cause);
    assert_contains(&propose(&world, 4, 7)["error"], &cause);
    // By this state, the withdrawn plan's tables are of no use. A lost release may be undone onto them.
    world.act(&known, "withdraw", json!({})).expect(200);
    assert_contains(world.ci().post("janitor", json!({})).expect(409), &cause);
    assert_eq!(tables(&world), before);

    let command = |arguments: &[&str]| {
        let token = token(SECRET, json!({"sub": "operator", "roles": ["*:admin"]}));
        let common = ["--url", &world.api.url, "--project", "shop", "--token", &token];
        let output = assent().args(arguments).args(common).output().unwrap();
        (output.status.success(), String::from_utf8(output.stdout).unwrap())
    };
    let (agrees, said) = command(&["reconcile"]);
    assert!(!agrees);
    assert_contains(&said, "there should be no environment");
    assert!(command(&["reconcile", "--let-go"]).0);
    assert!(command(&["reconcile"]).0);

    // Production is nobody's now. It stays as it is, whatever the janitor makes of its tables.
    world.ci().post("janitor", json!({})).expect(200);
    assert_eq!(ledger::assert_whole(&mut world.connect("superuser")), 2);
    assert_eq!(world.sql(&ledger::extents()), "6,6,6,6");

    // The journal keeps entries that the source has since lost.
    world.sql("DELETE FROM raw.entries WHERE id < 3");
    let mut adoption = ledger::proposal(2, 7, BATCH);
    adoption["options"] = json!({"takeover": {"mode": "adopt", "from": "assent"}});
    assert_eq!(world.ship(&world.plan_with(adoption))["release"], 2);
    assert_eq!(ledger::assert_whole(&mut world.connect("superuser")), 2);
    assert_eq!(world.sql(&ledger::extents()), "7,7,7,7");
    trial["execution_time"] = time(7).into();
    world.ship(&world.plan_with(trial));
    assert_eq!(crate::record::verdict(&world)["verified"], true);
}
