//! Runs: what they report, what they wait for, and who starts them.

use crate::kinds::*;
use crate::support::*;

fn statuses(run: &Value) -> Value {
    run["models"]
        .as_array()
        .unwrap()
        .iter()
        .map(|model| json!([model["model"], model["status"]]))
        .collect()
}

#[test]
fn a_retry_goes_on_from_the_batch_that_failed() {
    let mut world = events();
    let query = "SELECT ds, 60 / amount AS total FROM raw.events WHERE ds BETWEEN @start_date AND @end_date";
    world.model("s.daily", "kind INCREMENTAL_BY_TIME_RANGE (time_column ds, batch_size 1)", query);
    world.model("s.sum", "kind FULL", "SELECT SUM(total) AS total FROM s.daily");
    world.model("s.other", DAILY, TOTALS);
    world.release_at(&day(2));
    world.sql("UPDATE raw.events SET amount = 0 WHERE id = 3");
    let run = world.run("prod", &day(5));
    assert_eq!(
        statuses(&run),
        json!([["s.daily", "failed"], ["s.other", "built"], ["s.sum", "held"]])
    );
    assert_eq!(
        run["models"][0]["intervals"],
        json!([{"start": "2024-01-02T00:00:00Z", "end": "2024-01-03T00:00:00Z"}])
    );
    assert_eq!(run["error"], "`s.daily`: division by zero");

    world.sql("UPDATE raw.events SET amount = 1");
    assert_eq!(pluck(&succeed(&world, "prod", &day(5))["models"], "rows"), json!([2, 1]));
    assert_eq!(totals(&world, "s.daily"), "60 30 60 60");
}

#[test]
fn a_selected_child_waits_for_the_parent_that_was_left_out() {
    let mut world = events();
    world.model("s.parent", DAILY, TOTALS);
    world.model("s.view", "kind VIEW", "SELECT * FROM s.parent");
    world.model("s.child", DAILY, "SELECT * FROM s.view");
    world.release_at(&day(2));
    let run = |select: &str| {
        world.run_with("prod", json!({"execution_time": day(4), "select": [select]}))
    };
    let alone = run("s.child");
    assert_eq!(
        (&alone["status"], statuses(&alone)),
        (&json!("succeeded"), json!([["s.child", "waiting"]]))
    );
    assert_eq!(statuses(&run("+s.child")), json!([["s.parent", "built"], ["s.child", "built"]]));
    assert_eq!(totals(&world, "s.child"), "1 2 3");
    world.ci().post("environments/prod/runs", json!({"select": ["s.absent"]})).expect(422);
}

#[test]
fn a_full_table_built_before_its_parent_goes_again_after_it() {
    let mut world = events();
    world.model("s.parent", "kind FULL", "SELECT id FROM raw.events");
    world.model("s.child", "kind FULL", "SELECT COUNT(*) AS n FROM s.parent");
    world.release_at(&day(2));
    world.sql("DELETE FROM raw.events WHERE id > 3");
    world.model("s.child", "kind FULL", "SELECT COUNT(id) AS n FROM s.parent");
    let plan = world.plan_with(json!({"execution_time": day(3)}));
    succeed(&world, "prod", &day(3));
    world.ship(&plan);
    assert_eq!(world.sql("TABLE s.child"), "3");
}

#[test]
fn a_model_waits_until_its_source_is_ready() {
    let conditions = ["loader", "SELECT max(through) > @end_dt FROM raw.loads"];
    for ready in conditions {
        let mut world = events();
        world.sql("CREATE TABLE raw.loads (through timestamptz)");
        let load = |world: &World, through: &str| {
            world.sql(&format!("INSERT INTO raw.loads VALUES ('{through}')"));
            world.ci().post("sources/raw.events/loaded", json!({"through": through})).expect(200);
        };
        world.file("governance.yaml", &format!("sources:\n  raw.events:\n    ready: {ready}"));
        world.model("s.daily", DAILY, TOTALS);
        world.model("s.count", "kind FULL", "SELECT COUNT(*) AS n FROM raw.events");
        load(&world, "2024-01-02T12:00:00Z");
        world.release_at(&day(4));
        assert_eq!(totals(&world, "s.daily"), "1", "{ready}");

        world.sql("DELETE FROM raw.events WHERE id > 9");
        assert_eq!(
            statuses(&succeed(&world, "prod", &day(5))),
            json!([["s.count", "waiting"], ["s.daily", "waiting"]])
        );
        load(&world, "2024-01-05T00:00:00Z");
        load(&world, "2024-01-01T00:00:00Z");
        succeed(&world, "prod", &day(5));
        assert_eq!(
            (totals(&world, "s.daily"), world.sql("TABLE s.count")),
            ("1 2 3 4".into(), "9".into())
        );
    }
}

#[test]
fn a_sources_blocking_audit_holds_back_what_reads_it() {
    let mut world = events();
    let source = "- name: raw.events\n  columns: {id: int}\n  audits:\n    - {name: not_null, columns: '[amount]'}\n";
    world.file("external_models.yaml", source);
    world.model("s.daily", DAILY, TOTALS);
    world.release_at(&day(2));
    world.sql("UPDATE raw.events SET amount = NULL WHERE id = 2");
    let run = world.run("prod", &day(3));
    assert_contains(&run["error"], "`raw.events`: the audit `not_null");
    assert_eq!(
        (statuses(&run), totals(&world, "s.daily")),
        (json!([["s.daily", "held"]]), "1".into())
    );

    world.files.remove("external_models.yaml");
    assert_contains(
        findings(&world.plan(), "audit").concat(),
        "suspicious s.daily: the released audit",
    );
}

#[test]
fn cancelling_a_run_stops_its_queries_and_keeps_what_it_built() {
    let mut world = events();
    drop(world.close_turnstile());
    world.model("s.daily", DAILY, TOTALS);
    world.model("s.slow", "kind FULL", "SELECT passed FROM s.daily, raw.turnstile");
    world.release_at(&day(2));
    let _turnstile = world.close_turnstile();
    let run =
        world.ci().post("environments/prod/runs", json!({"execution_time": day(3)})).expect(202);
    let path = format!("runs/{}", run["id"].as_str().unwrap());
    world.await_at_turnstile(1);
    world.ci().post(&format!("{path}/cancel"), json!({})).expect(202);
    let run = world.ci().get(&format!("{path}?wait=120")).expect(200);
    assert_eq!(
        (&run["error"], statuses(&run)),
        (&json!("it was cancelled"), json!([["s.daily", "built"]]))
    );
    world.await_at_turnstile(0);
    assert_eq!((totals(&world, "s.daily"), world.staged()), ("1 2".into(), "0".into()));
    world.ci().post(&format!("{path}/cancel"), json!({})).expect(409);
}

#[test]
fn an_automatic_restatement_picks_up_late_rows_downstream_too() {
    let mut world = events();
    let kind = "kind INCREMENTAL_BY_TIME_RANGE (time_column ds, auto_restatement_cron '@weekly', auto_restatement_intervals 3)";
    world.model("s.daily", kind, TOTALS);
    world.model("s.child", DAILY, "SELECT * FROM s.daily");
    world.release_at(&day(5));
    world.sql("UPDATE raw.events SET amount = amount * 10");
    succeed(&world, "prod", &day(6));
    assert_eq!(totals(&world, "s.child"), "1 2 3 4 50");
    // The seventh is a Sunday.
    succeed(&world, "prod", &day(7));
    assert_eq!(totals(&world, "s.child"), "1 2 3 40 50 60");
    assert_eq!(succeed(&world, "prod", &day(7))["models"], json!([]));
}

#[test]
fn two_replicas_schedule_one_run_for_the_selected_models() {
    let mut world = events_with(&[("ASSENT_TICK_SECONDS", "1")]);
    let _replica = Process::serve(&world.settings);
    world.model("s.daily", DAILY, TOTALS);
    world.model("s.log", "kind INCREMENTAL_UNMANAGED", "SELECT 1 AS one");
    world.release_at(&day(2));
    let settings = json!({"scheduler": true, "scheduler_select": ["s.daily"]});
    world.ci().send("PATCH", "/v1/projects/shop", settings.to_string()).expect(200);
    let next = "SELECT next_run_at = date_trunc('day', execution_time) + interval '1 day' FROM environments";
    eventually("the next run to be set for midnight", || {
        (world.state().run(next) == "t").then_some(())
    });

    let runs = world.ci().get("runs").expect(200)["items"].clone();
    assert_eq!(
        (pluck(&runs, "starter"), pluck(&runs, "status")),
        (json!([null]), json!(["succeeded"]))
    );
    assert_eq!(
        world.sql("SELECT (SELECT count(*) FROM s.daily), (SELECT count(*) FROM s.log)"),
        "31,1"
    );
}

#[test]
fn a_table_with_state_that_starts_over_is_replaced_whole_or_not_at_all() {
    let mut world = events();
    let kind = "kind INCREMENTAL_BY_UNIQUE_KEY (unique_key ds, batch_size 1, auto_restatement_cron '@daily')";
    world.model("s.keyed", &format!("{kind}, audits (not_null(columns := (total)))"), TOTALS);
    world.release_at(&day(4));
    world.sql("UPDATE raw.events SET amount = NULL WHERE id = 2");
    assert_eq!(
        (world.run("prod", &day(5))["status"].as_str(), &*totals(&world, "s.keyed")),
        (Some("failed"), "1 2 3")
    );
    world.sql("UPDATE raw.events SET amount = 9");
    succeed(&world, "prod", &day(5));
    assert_eq!(totals(&world, "s.keyed"), "9 9 9 9");
    assert_eq!(
        world.sql("SELECT count(*) FROM pg_tables WHERE schemaname LIKE '\\_assent\\_%'"),
        "1"
    );
}

#[test]
fn two_parents_cannot_together_break_the_audit_of_a_view() {
    let mut world = World::new();
    drop(world.close_turnstile());
    world.sql("CREATE TABLE raw.t (id int)");
    for name in ["s.a", "s.b"] {
        world.model(
            name,
            "kind FULL",
            "SELECT id, passed FROM raw.turnstile LEFT JOIN raw.t ON true WHERE id IS NOT NULL",
        );
    }
    world.model(
        "s.both",
        "kind VIEW, audits (unique_values(columns := (id)))",
        "SELECT id FROM s.a UNION ALL SELECT id FROM s.b",
    );
    world.release_at(&day(2));
    world.sql("INSERT INTO raw.t VALUES (1)");
    let turnstile = world.close_turnstile();
    let run =
        world.ci().post("environments/prod/runs", json!({"execution_time": day(3)})).expect(202);
    world.await_at_turnstile(2);
    drop(turnstile);
    assert_eq!(
        world.ci().get(&format!("runs/{}?wait=120", run["id"].as_str().unwrap())).expect(200)["status"],
        "failed"
    );
    assert_eq!(world.sql("TABLE s.both"), "1");
}
