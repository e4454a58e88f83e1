//! A full disk, a time limit and a revoked right each end in a failure that says so, changes nothing,
//! and passes when the same thing is asked again.

use crate::kinds::day;
use crate::support::*;

const AUDIT: &str =
    "AUDIT (name agrees); SELECT * FROM @this_model WHERE id NOT IN (SELECT id FROM raw.checked)";

/// `s.a` is released, and a change to it approved.
fn approved(settings: &[(&str, &str)]) -> (World, Value) {
    let mut world = World::with(settings);
    drop(world.close_turnstile());
    world.sql("CREATE TABLE raw.t AS SELECT 1 AS id; CREATE VIEW raw.checked AS TABLE raw.t");
    world.file("audits/agrees.sql", AUDIT);
    let version = |world: &mut World, version| {
        let query =
            format!("SELECT id, {version} AS version FROM raw.t, raw.turnstile WHERE passed = ''");
        world.model("s.a", "kind FULL, audits (agrees)", &query);
        world.plan_with(json!({"execution_time": day(2)}))
    };
    let first = version(&mut world, 0);
    world.ship(&first);
    let plan = version(&mut world, 1);
    world.approve(&plan);
    (world, plan)
}

/// The promotion goes back to the open gate, with its reviews.
#[track_caller]
fn assert_hindered(world: &World, plan: &Value, cause: &str) {
    let stopped = world.promote(plan);
    assert_eq!(
        (&stopped["status"], &stopped["digest"]),
        (&json!("approved"), &plan["digest"]),
        "{stopped:#}"
    );
    assert_contains(stopped["error"].as_str().unwrap(), cause);
    assert_eq!((&*world.sql("SELECT version FROM s.a"), &*world.staged()), ("0", "0"));
}

#[track_caller]
fn assert_released(world: &World, plan: &Value) {
    assert_eq!(world.promote(plan)["status"], "released");
    assert_eq!(world.sql("SELECT version FROM s.a"), "1");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk() {
    let (world, plan) = approved(&[]);
    let turnstile = world.close_turnstile();
    let run =
        world.ci().post("environments/prod/runs", json!({"execution_time": day(3)})).expect(202);
    world.await_at_turnstile(1);
    // The staging table's file becomes the device that never has room.
    let file = world.sql(
        "SELECT pg_relation_filepath(oid) FROM pg_class WHERE relnamespace = '_assent_stage'::regnamespace AND relkind = 'r'",
    );
    let file = CLUSTER.data().join(file);
    std::fs::remove_file(&file).unwrap();
    std::os::unix::fs::symlink("/dev/full", &file).unwrap();
    drop(turnstile);

    let run = world.ci().get(&format!("runs/{}?wait=120", run["id"].as_str().unwrap())).expect(200);
    assert_eq!(run["status"], "failed");
    assert_contains(&run["error"], "No space left on device");
    assert_eq!((&*world.sql("TABLE s.a"), &*world.staged()), ("1,0", "0"));
    assert_eq!(world.run("prod", &day(3))["status"], "succeeded");
    assert_released(&world, &plan);
}

#[test]
fn a_statement_that_takes_too_long() {
    let (mut world, plan) = approved(&[]);
    world.settings.insert("ASSENT_STATEMENT_SECONDS".into(), "1".into());
    world.restart(nix::sys::signal::Signal::SIGTERM);
    world.sql("CREATE OR REPLACE VIEW raw.checked AS SELECT id FROM raw.t, pg_sleep(60)");
    assert_hindered(&world, &plan, "statement timeout (ASSENT_STATEMENT_SECONDS");
    world.sql("CREATE OR REPLACE VIEW raw.checked AS TABLE raw.t");
    assert_released(&world, &plan);
}

#[test]
fn a_revoked_right() {
    let (world, plan) = approved(&[]);
    // The trial warehouse lets its logins read everything, so the right is one that they need besides.
    world.sql(
        "CREATE FUNCTION raw.ids() RETURNS SETOF int LANGUAGE sql AS 'TABLE raw.t';
         CREATE OR REPLACE VIEW raw.checked AS SELECT raw.ids() AS id;
         REVOKE EXECUTE ON FUNCTION raw.ids FROM PUBLIC",
    );
    assert_hindered(&world, &plan, "permission denied for function ids");
    let run = world.run("prod", &day(3));
    assert_contains(&run["error"], "permission denied for function ids");
    world.sql("GRANT EXECUTE ON FUNCTION raw.ids TO PUBLIC; REVOKE CREATE ON SCHEMA s FROM assent_publisher");
    assert_eq!(world.run("prod", &day(3))["status"], "succeeded");

    let mend = r#"GRANT USAGE, CREATE ON SCHEMA "s" TO "assent_publisher";"#;
    assert_hindered(&world, &plan, mend);
    world.sql(mend);
    assert_released(&world, &plan);
}

#[test]
fn a_contract_that_cannot_be_checked_again_does_not_pass_in_silence() {
    let (mut world, _) = approved(&[]);
    world.sql("CREATE TABLE raw.limits AS SELECT 5 AS most");
    world.file("governance.yaml", "products: {a: {models: [s.a], contract: a.yaml}}\n");
    world.file(
        "a.yaml",
        "apiVersion: v3.0.2\nkind: DataContract\nschema:\n  - name: a\n    quality:\n      - {type: sql, mustBe: 0, query: 'SELECT count(*) FROM s.a, raw.limits WHERE id > most'}\n",
    );
    let plan = world.plan_with(json!({"execution_time": day(2)}));
    world.approve(&plan);
    world.sql("ALTER TABLE raw.limits RENAME TO hidden");
    assert_hindered(&world, &plan, "could not be checked");
    world.sql("ALTER TABLE raw.hidden RENAME TO limits");
    assert_released(&world, &plan);
}

#[test]
fn readiness_says_whether_work_could_be_done() {
    let world = World::new();
    world.api.get("/readyz").expect(200);
    let mut admin = Sql::connect(&CLUSTER.url("superuser", "postgres"));
    let troubles = [
        (
            "ALLOW_CONNECTIONS false",
            "ALLOW_CONNECTIONS true",
            "not currently accepting connections",
        ),
        ("SET default_transaction_read_only = on", "RESET ALL", "read-only"),
    ];
    for (database, name) in
        [(&world.databases.state, "state database"), (&world.databases.warehouse, "warehouse")]
    {
        for (cause, cure, said) in troubles {
            let mut alter = |how| {
                admin.run(&format!("ALTER DATABASE {database} {how}"));
                admin.run(&format!(
                    "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{database}'"
                ));
            };
            alter(cause);
            let problem = world.api.get("/readyz").expect(503);
            assert_contains(&problem, name);
            assert_contains(&problem, said);
            world.api.get("/healthz").expect(200);
            alter(cure);
            world.api.get("/readyz").expect(200);
        }
    }
}
