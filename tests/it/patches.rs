//! Forward-only changes, restatements, adoption and catching up.

use crate::kinds::*;
use crate::support::*;

const SCD: &str = "kind SCD_TYPE_2_BY_COLUMN (unique_key id, columns [amount])";

fn plan(world: &World, on: u32, options: Value) -> Value {
    world.plan_with(json!({"execution_time": day(on), "options": options}))
}

fn develop(world: &World, on: u32, options: Value) -> Value {
    world.ship(
        &world.plan_with(
            json!({"environment": "dev", "execution_time": day(on), "options": options}),
        ),
    )
}

fn roll_back(world: &World, release: &Value) -> Value {
    let plan = world
        .ci()
        .post(&format!("releases/{}/rollback", release["release"]), json!({}))
        .expect(202);
    world.ship(&world.settled(&plan))
}

/// `s.daily`, with the first four days.
fn daily() -> World {
    let mut world = events();
    world.model("s.daily", DAILY, TOTALS);
    world.release_at(&day(5));
    world
}

#[test]
fn a_forward_only_change_is_previewed_and_its_readers_are_asked() {
    let mut world = daily();
    world.model("s.sum", "kind FULL, owner finance", "SELECT SUM(total) AS total FROM s.daily");
    world.release_at(&day(5));
    world.model("s.daily", DAILY, &TOTALS.replace("SUM(amount)", "SUM(-amount)"));
    let plan = plan(&world, 5, json!({"forward_only": true}));
    let daily = change(&plan, "s.daily");
    assert_eq!(
        (&daily["rebuild"], &daily["preview"]["start"]),
        (&json!(false), &json!("2024-01-04T00:00:00Z"))
    );
    assert_eq!(
        daily["diff"]["samples"]["changed"],
        json!([{"before": ["2024-01-04", "4"], "after": ["2024-01-04", "-4"]}])
    );
    assert_eq!(pluck(&plan["approvals"], "product"), json!(["finance", "unowned"]));
    world.ship(&plan);
    succeed(&world, "prod", &day(6));
    assert_eq!(totals(&world, "s.daily"), "1 2 3 4 -5");
}

#[test]
fn a_previews_failing_audit_blocks() {
    let mut world = daily();
    let audited = format!("{DAILY}, audits (accepted_range(column := total, min_v := 0))");
    world.model("s.daily", &audited, &TOTALS.replace("SUM(amount)", "SUM(-amount)"));
    assert_eq!(plan(&world, 5, json!({"forward_only": true}))["status"], "blocked");
}

#[test]
fn each_setting_rules_on_a_dropped_or_added_column() {
    let mut world = events();
    let kind = |setting: &str| {
        format!("kind INCREMENTAL_BY_TIME_RANGE (time_column ds, forward_only true, {setting})")
    };
    world.model("s.t", &kind(""), "SELECT ds, id, amount::bigint AS amount FROM raw.events");
    world.release_at(&day(2));
    let mut ruling = |setting: &str, columns: &str, options: Value| {
        world.model("s.t", &kind(setting), &format!("SELECT ds, {columns} FROM raw.events"));
        let plan = plan(&world, 2, options);
        (plan["decisions"][0]["ruling"].as_str().unwrap().to_owned(), plan)
    };
    let (dropping, adding) =
        ("amount::bigint AS amount", "id, 1 AS extra, amount::bigint AS amount");
    for (setting, columns, expected, status) in [
        ("", dropping, "refused", "blocked"),
        ("", "id, amount", "refused", "blocked"),
        ("on_destructive_change warn", dropping, "warned", "in_review"),
        ("on_destructive_change allow", dropping, "allowed", "in_review"),
        ("", adding, "allowed", "in_review"),
        ("on_additive_change error", adding, "refused", "blocked"),
    ] {
        let (ruling, plan) = ruling(setting, columns, json!({}));
        assert_eq!(
            (ruling.as_str(), plan["status"].as_str()),
            (expected, Some(status)),
            "{setting}: {columns}"
        );
    }
    assert_contains(
        &findings(&ruling("", dropping, json!({"allow_destructive": ["s.*"]})).1, "destructive")[0],
        "suspicious",
    );

    let ignoring = ruling(
        "on_destructive_change ignore, on_additive_change ignore",
        "1 AS extra, amount::bigint AS amount",
        json!({}),
    )
    .1;
    let release = world.ship(&ignoring)["release"].clone();
    succeed(&world, "prod", &day(3));
    assert_eq!(world.sql("TABLE s.t ORDER BY ds"), "2024-01-01,1,1\n2024-01-02,\\N,2");
    assert_eq!(
        pluck(&world.ci().get(&format!("releases/{release}")).expect(200)["decisions"], "ruling"),
        json!(["ignored", "ignored"])
    );
}

#[test]
fn a_change_of_columns_that_fails_midway_is_finished_by_the_retry() {
    let mut world = events_with(&[("ASSENT_LEASE_SECONDS", "2")]);
    world.model("s.daily", DAILY, TOTALS);
    world.release_at(&day(4));
    let turnstile = world.close_turnstile();
    world.model(
        "s.daily",
        DAILY,
        &format!("SELECT ds, total::bigint AS total, passed FROM ({TOTALS}) AS t, raw.turnstile"),
    );
    let options = json!({"forward_only": true, "effective_from": "2024-01-03"});
    let plan = world.submit(json!({"execution_time": day(4), "options": options})).expect(202);
    world.await_at_turnstile(1);
    world.restart(nix::sys::signal::Signal::SIGKILL);
    drop(turnstile);
    world.ship(&world.settled(&plan));
    assert_eq!(
        world.sql("SELECT total, pg_typeof(total), passed IS NULL FROM s.daily ORDER BY ds"),
        "1,bigint,t\n2,bigint,t\n3,bigint,f"
    );
}

#[test]
fn a_table_that_becomes_a_view_is_a_new_object_even_forward_only() {
    let mut world = daily();
    world.model("s.daily", "kind VIEW", "SELECT ds, amount AS total FROM raw.events WHERE id < 3");
    assert_eq!(
        change(&world.ship(&plan(&world, 5, json!({"forward_only": true}))), "s.daily")["category"],
        "breaking"
    );
    assert_eq!(totals(&world, "s.daily"), "1 2");
}

#[test]
fn a_dimension_never_loses_its_history_without_a_decision() {
    let mut world = events();
    world.model("s.dim", SCD, "SELECT id, amount FROM raw.events WHERE id = 1");
    world.release_at(&day(2));
    world.model("s.dim", SCD, "SELECT id, amount, 'new' AS note FROM raw.events WHERE id = 1");
    let widening = plan(&world, 2, json!({}));
    // Production records a version between the plan and its promotion.
    world.sql("UPDATE raw.events SET amount = 7");
    succeed(&world, "prod", &day(3));
    world.ship(&widening);
    assert_eq!(world.sql("SELECT amount, note FROM s.dim ORDER BY valid_from"), "1,\\N\n7,\\N");

    world.model("s.dim", "kind FULL", "SELECT id, amount FROM raw.events");
    assert_contains(
        &findings(&plan(&world, 3, json!({})), "destructive")[0],
        "blocked s.dim: the plan builds the model afresh",
    );
    world.remove("s.dim");
    assert_eq!(plan(&world, 3, json!({}))["status"], "blocked");
    assert_eq!(plan(&world, 3, json!({"allow_destructive": ["s.dim"]}))["status"], "in_review");
}

#[test]
fn a_restatement_cascades_to_every_environment_and_can_be_undone() {
    let mut world = daily();
    world.model("s.view", "kind VIEW, owner finance, grain ds", "SELECT * FROM s.daily");
    let keyed = "SELECT ds, total FROM s.view WHERE ds BETWEEN @start_date AND @end_date";
    world.model("s.keyed", "kind INCREMENTAL_BY_UNIQUE_KEY (unique_key ds)", keyed);
    world.model(
        "s.frozen",
        "kind INCREMENTAL_BY_TIME_RANGE (time_column ds, disable_restatement true)",
        "SELECT * FROM s.daily",
    );
    world.release_at(&day(5));
    world.model("s.extra", DAILY, "SELECT * FROM s.daily");
    develop(&world, 5, json!({}));

    world.sql("UPDATE raw.events SET amount = amount * 10");
    let options = json!({"restate": ["raw.events"], "start": "2024-01-02", "end": "2024-01-02"});
    let plan = world.settled(
        &world
            .ci()
            .post(
                "plans",
                json!({"environment": "prod", "execution_time": day(5), "options": options}),
            )
            .expect(202),
    );
    assert_eq!(
        pluck(&plan["changes"], "model"),
        json!(["s.daily", "s.view", "s.keyed"]),
        "{}",
        plan["error"]
    );
    for change in plan["changes"].as_array().unwrap() {
        assert_eq!(
            (&change["change"], &change["rebuild"], &change["rows"]["changed"]),
            (&json!("restated"), &json!(false), &json!(1))
        );
    }
    assert_eq!(
        plan["backfills"][0]["intervals"],
        json!([{"start": "2024-01-02T00:00:00Z", "end": "2024-01-03T00:00:00Z"}])
    );
    assert_eq!(
        plan["backfills"][1]["intervals"],
        json!([{"start": "2024-01-01T00:00:00Z", "end": "2024-01-05T00:00:00Z"}])
    );
    assert_eq!(plan["cleared"], json!([{"environment": "dev", "model": "s.extra"}]));
    assert_contains(&findings(&plan, "intervals")[0], "s.frozen: it cannot be restated");
    assert_eq!(totals(&world, "s.view"), "1 2 3 4");

    let release = world.ship(&plan);
    succeed(&world, "dev", &day(5));
    let all = || ["s.view", "s.keyed", "s.frozen"].map(|relation| totals(&world, relation));
    assert_eq!(
        (all(), totals(&world, "s__dev.extra")),
        (["1 20 3 4", "1 20 3 4", "1 2 3 4"].map(String::from), "1 20 3 4".into())
    );

    succeed(&world, "prod", &day(6));
    roll_back(&world, &release);
    assert_eq!(all(), ["1 2 3 4 50"; 3]);
}

#[test]
fn a_restatement_that_moves_nothing_needs_no_review_and_one_that_fails_an_audit_is_blocked() {
    let mut world = events();
    world.model("s.daily", &format!("{DAILY}, audits (not_null(columns := (total)))"), TOTALS);
    world.release_at(&day(5));
    assert_eq!(plan(&world, 5, json!({"restate": ["s.daily"]}))["status"], "approved");
    world.sql("UPDATE raw.events SET amount = NULL WHERE id = 1");
    assert_eq!(plan(&world, 5, json!({"restate": ["s.daily"]}))["status"], "blocked");
    assert_eq!(totals(&world, "s.daily"), "1 2 3 4");
}

#[test]
fn restating_in_development_leaves_production_alone() {
    let world = daily();
    world.sql("UPDATE raw.events SET amount = 0");
    develop(&world, 5, json!({"restate": ["s.daily"], "start": "2024-01-03"}));
    assert_eq!([totals(&world, "s.daily"), totals(&world, "s__dev.daily")], ["1 2 3 4", "1 2 0 0"]);
}

#[test]
fn an_earlier_start_is_a_reviewed_backfill() {
    let mut world = events();
    world.model("s.daily", &format!("{DAILY}, start '2024-01-03'"), TOTALS);
    world.model("s.sum", "kind FULL", "SELECT SUM(total) AS total FROM s.daily");
    world.release_at(&day(5));
    world.sql("UPDATE raw.events SET amount = amount * 10");
    world.model("s.daily", DAILY, TOTALS);
    let release = world.release_at(&day(5));
    assert_eq!(
        (&change(&release, "s.daily")["rows"]["added"], &change(&release, "s.daily")["rebuild"]),
        (&json!(2), &json!(false))
    );
    assert_eq!([totals(&world, "s.daily"), world.sql("TABLE s.sum")], ["10 20 3 4", "37"]);
    roll_back(&world, &release);
    assert_eq!([totals(&world, "s.daily"), world.sql("TABLE s.sum")], ["3 4", "7"]);
}

#[test]
fn production_adopts_what_development_built_from_the_same_tables() {
    let mut world = daily();
    world.model(
        "s.child",
        DAILY,
        "SELECT ds, total + (SELECT min(amount) FROM raw.events) AS total FROM s.daily",
    );
    world.model("s.view", "kind VIEW", "SELECT * FROM s.child");
    world.model(
        "s.sum",
        "kind FULL",
        "SELECT SUM(total) + (SELECT min(amount) FROM raw.events) AS total FROM s.view",
    );
    develop(&world, 5, json!({}));
    world.sql("UPDATE raw.events SET amount = 0");
    assert_eq!(
        pluck(&world.release_at(&day(5))["backfills"], "method"),
        json!(["adopted", "adopted"])
    );
    assert_eq!([totals(&world, "s.child"), world.sql("TABLE s.sum")], ["2 3 4 5", "15"]);
}

#[test]
fn a_preview_or_a_table_built_on_an_older_generation_is_not_adopted() {
    let mut world = daily();
    let released = world.files.clone();
    world.model("s.short", DAILY, "SELECT * FROM s.daily");
    develop(&world, 5, json!({"start": "today", "min_intervals": 2}));
    assert_eq!(totals(&world, "s__dev.short"), "3 4");
    world.model("s.whole", "kind FULL", "SELECT * FROM s.daily");
    develop(&world, 5, json!({}));
    assert_eq!(
        pluck(&plan(&world, 5, json!({}))["backfills"], "method"),
        json!(["built", "adopted"])
    );

    world.sql("UPDATE raw.events SET amount = 9");
    let edited = std::mem::replace(&mut world.files, released);
    world.ship(&plan(&world, 5, json!({"restate": ["s.daily"]})));
    world.files = edited;
    assert_eq!(pluck(&world.release_at(&day(5))["backfills"], "method"), json!(["built", "built"]));
    assert_eq!(totals(&world, "s.whole"), "9 9 9 9");
}

#[test]
fn promotion_catches_new_tables_and_patches_up() {
    for (options, expected) in [
        (json!({}), "-1 -2 -3 -4 -5 -6"),
        (json!({"forward_only": true, "effective_from": "2024-01-04"}), "1 2 3 -4 -5 -6"),
    ] {
        let mut world = daily();
        world.model("s.daily", DAILY, &TOTALS.replace("SUM(amount)", "SUM(-amount)"));
        let plan = plan(&world, 5, options);
        succeed(&world, "prod", &day(7));
        let release = world.ship(&plan);
        assert_eq!(totals(&world, "s.daily"), expected);
        succeed(&world, "prod", &day(8));
        roll_back(&world, &release);
        assert_eq!(totals(&world, "s.daily"), "1 2 3 4 5 6 7");
    }
}

#[test]
fn options_that_cannot_be_followed_are_refused() {
    let world = daily();
    for (options, field) in [
        (json!({"start": "2024-01-02"}), "start"),
        (json!({"restate": ["s.daily"], "start": "soon"}), "start"),
        (json!({"restate": ["s.daily"], "start": "2024-01-03", "end": "2024-01-02"}), "end"),
        (json!({"restate": ["s.dailey"]}), "restate"),
        (json!({"effective_from": "2024-01-02"}), "effective_from"),
        (json!({"forward_only": true, "effective_from": "2999-01-01"}), "effective_from"),
        (json!({"allow_destructive": ["t.*"]}), "allow_destructive"),
    ] {
        assert_eq!(
            world.submit(json!({"options": options})).expect(422)["pointer"],
            format!("/options/{field}")
        );
    }
}

#[test]
fn a_release_brings_what_it_touches_up_to_its_own_time() {
    for (options, expected) in
        [(json!({}), "-1 -2 -3 -4 -5 -6"), (json!({"forward_only": true}), "1 2 3 4 -5 -6")]
    {
        let mut world = daily();
        world.model("s.daily", DAILY, &TOTALS.replace("SUM(amount)", "SUM(-amount)"));
        let plan = plan(&world, 7, options);
        assert_eq!(change(&plan, "s.daily")["rows"]["added"], 0);
        world.ship(&plan);
        assert_eq!(totals(&world, "s.daily"), expected);
    }
}

#[test]
fn a_restatement_does_not_undo_a_late_row_that_a_run_has_loaded_since() {
    let mut world = events();
    world.model("s.daily", "kind INCREMENTAL_BY_TIME_RANGE (time_column ds, lookback 1)", TOTALS);
    world.release_at(&day(4));
    let plan = plan(
        &world,
        4,
        json!({"restate": ["s.daily"], "start": "2024-01-02", "end": "2024-01-03"}),
    );
    world.sql("INSERT INTO raw.events VALUES (0, '2024-01-03', 100)");
    succeed(&world, "prod", &day(5));
    world.ship(&plan);
    assert_eq!(totals(&world, "s.daily"), "1 2 103 4");
}

#[test]
fn restating_history_is_a_decision_and_never_automatic() {
    let mut world = events();
    let kind = "kind INCREMENTAL_BY_TIME_RANGE (time_column ds, auto_restatement_cron '@daily')";
    world.model("s.daily", kind, TOTALS);
    world.model(
        "s.parts",
        "kind INCREMENTAL_BY_PARTITION, partitioned_by ds",
        "SELECT * FROM s.daily WHERE ds = @end_date",
    );
    world.release_at(&day(2));
    succeed(&world, "prod", &day(3));
    assert_eq!(totals(&world, "s.parts"), "1 2");
    let found = findings(&plan(&world, 3, json!({"restate": ["s.daily"]})), "destructive");
    assert_contains(&found[0], "suspicious s.parts: the plan restates the model whole");
}

#[test]
fn undoing_a_new_column_keeps_the_history_recorded_since() {
    let mut world = events();
    world.model("s.dim", SCD, "SELECT id, amount FROM raw.events WHERE id = 1");
    world.release_at(&day(2));
    world.model("s.dim", SCD, "SELECT id, amount, 'new' AS note FROM raw.events WHERE id = 1");
    let release = world.release_at(&day(2));
    for on in [3, 4] {
        world.sql("UPDATE raw.events SET amount = amount + 1");
        succeed(&world, "prod", &day(on));
    }
    roll_back(&world, &release);
    assert_eq!(
        world.sql("SELECT amount, to_jsonb(d) ? 'note' FROM s.dim d ORDER BY valid_from"),
        "1,f\n2,f\n3,f"
    );
}

#[test]
fn a_description_does_not_put_old_rows_before_an_audit_that_came_after_them() {
    let mut world = daily();
    let (header, query) = (
        format!("{DAILY}, audits (not_null(columns := (n)))"),
        TOTALS.replace("SELECT ds,", "SELECT ds, 1 AS n,"),
    );
    world.model("s.daily", &header, &query);
    world.ship(&plan(&world, 5, json!({"forward_only": true})));
    world.model("s.daily", &format!("{header}, description 'Totals'"), &query);
    assert_eq!(plan(&world, 5, json!({}))["status"], "in_review");
}

#[test]
fn a_longer_unit_builds_the_period_that_was_under_way() {
    let mut world = daily();
    let monthly = "SELECT @start_date AS ds, SUM(amount)::int AS total FROM raw.events WHERE ds BETWEEN @start_date AND @end_date";
    world.model("s.daily", &format!("{DAILY}, cron '@monthly'"), monthly);
    world.ship(&plan(&world, 5, json!({"forward_only": true})));
    succeed(&world, "prod", "2024-02-02T00:30:00Z");
    assert_eq!(world.sql("TABLE s.daily"), "2024-01-01,496");
}

#[test]
fn a_preview_without_rows_passes_nothing_silently() {
    let mut world = daily();
    world.model("s.sum", "kind FULL, owner finance", "SELECT SUM(total) AS total FROM s.daily");
    world.release_at(&day(5));
    world.sql("DELETE FROM raw.events WHERE id = 4");
    world.model("s.daily", DAILY, &TOTALS.replace("SUM(amount)", "SUM(-amount)"));
    let found = findings(&plan(&world, 5, json!({"forward_only": true})), "diff");
    assert_contains(&found[0], "review s.daily: a preview of 2024-01-04 has no rows");
    assert_contains(&found[1], "review s.sum: it can move from the next run on");
}

#[test]
fn a_restatement_builds_nothing_new_past_its_end() {
    let world = daily();
    world.ship(&plan(
        &world,
        9,
        json!({"restate": ["s.daily"], "start": "2024-01-04", "end": "2024-01-05"}),
    ));
    assert_eq!(totals(&world, "s.daily"), "1 2 3 4 5");
}
