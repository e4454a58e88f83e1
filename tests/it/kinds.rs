//! Incremental kinds, where the conformance cases leave off.

use crate::support::*;

pub const DAILY: &str = "kind INCREMENTAL_BY_TIME_RANGE (time_column ds), grain ds";
pub const TOTALS: &str = "SELECT ds, SUM(amount)::int AS total FROM raw.events WHERE ds BETWEEN @start_date AND @end_date GROUP BY ds";

/// `raw.events` has one row a day in January 2024, whose amount is its day.
pub fn events() -> World {
    events_with(&[])
}

pub fn events_with(settings: &[(&str, &str)]) -> World {
    let world = World::with(settings);
    world.sql("CREATE SCHEMA raw; CREATE TABLE raw.events AS SELECT n AS id, DATE '2023-12-31' + n AS ds, n AS amount FROM generate_series(1, 31) n");
    world
}

/// Half past midnight on that day of January 2024.
pub fn day(day: u32) -> String {
    format!("2024-01-{day:02}T00:30:00Z")
}

pub fn totals(world: &World, relation: &str) -> String {
    world.sql(&format!(
        "SELECT coalesce(string_agg(total::text, ' ' ORDER BY ds), '') FROM {relation}"
    ))
}

#[track_caller]
pub fn succeed(world: &World, environment: &str, time: &str) -> Value {
    let run = world.run(environment, time);
    assert_eq!(run["status"], "succeeded", "{}", run["error"]);
    run
}

#[test]
fn rows_on_a_boundary_load_once_at_any_batch_size_and_in_any_zone() {
    let mut world = World::new();
    world.sql(&format!(
        "ALTER DATABASE {} SET timezone = 'America/Los_Angeles';
         CREATE SCHEMA raw; CREATE TABLE raw.ticks AS
         SELECT day + edge AS at FROM generate_series(TIMESTAMPTZ '2024-01-01 00:00Z', '2024-01-09 00:00Z', '1 day') day,
              unnest(ARRAY[INTERVAL '0', '23:59:59.999999']) edge",
        world.databases.warehouse
    ));
    for (name, options) in
        [("s.one", "batch_size 1"), ("s.three", "batch_size 3"), ("s.again", "lookback 2")]
    {
        let kind = format!(r#"kind INCREMENTAL_BY_TIME_RANGE (time_column "seenAt", {options})"#);
        world.model(
            name,
            &kind,
            r#"SELECT at AS "seenAt" FROM raw.ticks WHERE at BETWEEN @start_dt AND @end_dt"#,
        );
    }
    world.release_at(&day(5));
    succeed(&world, "prod", &day(8));
    for name in ["s.one", "s.three", "s.again"] {
        assert_eq!(
            world.sql(&format!(r#"SELECT count(*), count(DISTINCT "seenAt") FROM {name}"#)),
            "14,14"
        );
    }
}

#[test]
fn a_timestamp_bounded_by_a_date_is_a_finding() {
    let mut world = World::new();
    world.sql("CREATE SCHEMA raw; CREATE TABLE raw.ticks (at timestamp)");
    let kind = "kind INCREMENTAL_BY_TIME_RANGE (time_column at)";
    world.model("s.short", kind, "SELECT at FROM raw.ticks WHERE at BETWEEN @start_ds AND @end_ds");
    world.model(
        "s.cast",
        kind,
        "SELECT at FROM raw.ticks WHERE at::date BETWEEN @start_ds AND @end_ds",
    );
    world.model("s.whole", kind, "SELECT at FROM raw.ticks WHERE at BETWEEN @start_ts AND @end_ts");
    let found = findings(&world.plan(), "intervals");
    assert_eq!(found.len(), 1);
    assert_contains(&found[0], "review s.short: the timestamp `at` is bounded by a date");
}

#[test]
fn a_dimension_keeps_its_nulls() {
    let mut world = World::new();
    world.sql(r#"CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT 1 AS "orderId", NULL::text AS city, '{}'::json AS extra"#);
    world.model(
        "s.t",
        r#"kind SCD_TYPE_2_BY_COLUMN (unique_key "orderId", columns *)"#,
        "SELECT * FROM raw.t",
    );
    world.release_at(&day(2));
    for (city, on) in [("'a'", 3), ("NULL", 4), ("NULL", 5)] {
        world.sql(&format!("UPDATE raw.t SET city = {city}"));
        succeed(&world, "prod", &day(on));
    }
    assert_eq!(
        world.sql("SELECT city, valid_to IS NULL FROM s.t ORDER BY valid_from"),
        "\\N,f\na,f\n\\N,t"
    );
}

#[test]
fn keys_may_be_expressions_and_filters_may_use_time() {
    let mut world = events();
    let query = "SELECT CASE WHEN id % 2 = 0 THEN 'K' ELSE 'k' END AS \"Key\", ds, amount FROM raw.events WHERE ds = @end_date";
    world.model(
        "s.folded",
        r#"kind INCREMENTAL_BY_UNIQUE_KEY (unique_key lower("Key"), batch_size 1)"#,
        query,
    );
    let filtered = r#"kind INCREMENTAL_BY_UNIQUE_KEY (unique_key "Key", batch_size 1, merge_filter target.ds >= @start_date - 1)"#;
    world.model("s.filtered", filtered, query);
    world.release_at(&day(3));
    succeed(&world, "prod", &day(5));
    assert_eq!(world.sql("TABLE s.folded"), "K,2024-01-04,4");
    assert_eq!(world.sql("SELECT count(*) FROM s.filtered"), "4");
}

#[test]
fn partitions_are_replaced_and_an_unmanaged_model_appends() {
    let mut world = events();
    let query = "SELECT NULL::text AS region, COUNT(*) AS n FROM raw.events WHERE ds <= @end_date";
    world.model("s.parts", "kind INCREMENTAL_BY_PARTITION, partitioned_by region", query);
    world.model("s.log", "kind INCREMENTAL_UNMANAGED", query);
    world.release_at(&day(2));
    for time in [day(3), day(3)] {
        succeed(&world, "prod", &time);
    }
    assert_eq!(
        (world.sql("SELECT n FROM s.parts"), world.sql("SELECT n FROM s.log ORDER BY n")),
        ("2".into(), "1\n2".into())
    );
}

#[test]
fn a_merge_is_audited_as_the_table_would_look() {
    let mut world = events();
    let header = "kind INCREMENTAL_BY_UNIQUE_KEY (unique_key id), audits (unique_values(columns := (amount)))";
    world.model(
        "s.t",
        header,
        "SELECT id, amount FROM raw.events WHERE ds BETWEEN @start_date AND @end_date",
    );
    world.release_at(&day(3));
    world.sql("UPDATE raw.events SET amount = 1 WHERE id = 3");
    assert_contains(&world.run("prod", &day(4))["error"], "unique_values");
    // The row that held that amount is replaced in the same batch, so now nothing repeats.
    world.sql("INSERT INTO raw.events VALUES (1, '2024-01-03', 9)");
    succeed(&world, "prod", &day(4));
    assert_eq!(
        (world.sql("TABLE s.t ORDER BY id"), world.staged()),
        ("1,9\n2,2\n3,1".into(), "0".into())
    );
}

#[test]
fn a_time_range_audit_sees_one_batch() {
    let mut world = events();
    let header = "kind INCREMENTAL_BY_TIME_RANGE (time_column ds, batch_size 1), audits (unique_values(columns := (one)))";
    world.model("s.t", header, "SELECT ds, 1 AS one FROM raw.events");
    world.release_at(&day(4));
    succeed(&world, "prod", &day(6));
    assert_eq!(world.sql("SELECT count(*) FROM s.t"), "5");
}

#[test]
fn a_batch_finds_its_rows_by_index() {
    let mut world = World::new();
    world.sql("CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT n AS id, DATE '2024-01-01' + n / 50000 AS ds FROM generate_series(1, 50005) n");
    let query = "SELECT id % 50000 AS id, ds FROM raw.t WHERE ds BETWEEN @start_date AND @end_date";
    world.model("s.range", "kind INCREMENTAL_BY_TIME_RANGE (time_column ds)", query);
    world.model("s.keyed", "kind INCREMENTAL_BY_UNIQUE_KEY (unique_key id)", query);
    world.release_at(&day(2));
    let scanned = |world: &mut World| {
        // A session reports its counts when it ends.
        let now = world.sql("SELECT now()");
        world.restart(nix::sys::signal::Signal::SIGTERM);
        let busy = format!(
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND backend_start < '{now}'"
        );
        eventually("the sessions to end", || (world.sql(&busy) == "0").then_some(()));
        world.sql("SELECT sum(seq_tup_read) FROM pg_stat_user_tables WHERE schemaname = '_assent_data'").parse::<u64>().unwrap()
    };
    let before = scanned(&mut world);
    assert_eq!(pluck(&succeed(&world, "prod", &day(3))["models"], "rows"), json!([6, 6]));
    assert!(scanned(&mut world) - before < 1000);
}

#[test]
fn an_unfinished_interval_is_built_again() {
    let mut world = World::new();
    world.sql("CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT generate_series(TIMESTAMP '2024-01-01', '2024-01-03', '1 hour') AS at");
    let header = "kind INCREMENTAL_BY_TIME_RANGE (time_column ds), cron '@hourly', interval_unit 'day', allow_partials true";
    world.model("s.t", header, "SELECT at::date AS ds, COUNT(*) AS total FROM raw.t WHERE at BETWEEN @start_ts AND @end_ts GROUP BY 1");
    world.release_at("2024-01-01T05:30:00Z");
    assert_eq!(totals(&world, "s.t"), "5");
    succeed(&world, "prod", "2024-01-02T02:30:00Z");
    assert_eq!(totals(&world, "s.t"), "24 2");
}

#[test]
fn a_managed_model_follows_its_inputs_and_not_its_cron() {
    let mut world = events();
    world.model("s.managed", "kind MANAGED", "SELECT COUNT(*) AS n FROM raw.events");
    world.model("s.full", "kind FULL", "SELECT COUNT(*) AS n FROM raw.events");
    world.release_at(&day(2));
    world.sql("DELETE FROM raw.events WHERE id > 1");
    succeed(&world, "prod", "2024-01-02T01:00:00Z");
    assert_eq!(world.sql("SELECT (TABLE s.managed), (TABLE s.full)"), "1,31");
}

#[test]
fn a_model_that_starts_later_is_released_empty() {
    let mut world = events();
    world.model("s.t", &format!("{DAILY}, start '2024-01-05', end '2024-01-06'"), TOTALS);
    world.release_at(&day(2));
    assert_eq!(totals(&world, "s.t"), "");
    succeed(&world, "prod", &day(20));
    assert_eq!(totals(&world, "s.t"), "5 6");
}

#[test]
fn seeds_keep_their_text_and_their_declared_types() {
    let mut world = World::new();
    world.file("seeds/t.csv", "code,flag,n,day,weight\n007,true,1,2024-01-01,1.5\nNA,,,,2\n");
    world.model(
        "s.t",
        "kind SEED (path '../seeds/t.csv'), columns (code text, flag boolean, n int, day date)",
        "",
    );
    world.release();
    assert_eq!(world.sql("TABLE s.t"), "007,t,1,2024-01-01,1.5\nNA,\\N,\\N,\\N,2");
    assert_eq!(
        world.sql("SELECT pg_typeof(n), pg_typeof(day), pg_typeof(weight) FROM s.t LIMIT 1"),
        "integer,date,double precision"
    );
}

#[test]
fn names_that_differ_in_case_or_past_63_bytes_stay_apart() {
    let mut world = World::new();
    world.sql(r#"CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT 1 AS "ID", 2 AS id"#);
    let long = |end: &str| format!("a_schema_with_a_long_name.{}{end}", "m".repeat(60));
    for (step, changed) in [(0, [0, 0]), (1, [0, 1])] {
        for end in ["a", "b"] {
            let query = format!(r#"SELECT "ID", id + {step} AS id FROM raw.t"#);
            world.model(&long(end), r#"kind INCREMENTAL_BY_UNIQUE_KEY (unique_key "ID")"#, &query);
        }
        assert_eq!(
            pluck(&change(&world.release(), &long("b"))["diff"]["columns"], "changed"),
            json!(changed)
        );
    }
    assert_eq!(
        pluck(
            &world.ci().get("lineage/raw.t/ID?direction=downstream").expect(200)["edges"],
            "from_column"
        )[0],
        "ID"
    );
    assert_contains(
        &world.ci().post("external-models", json!({"files": world.files})).expect(200)["text"],
        "ID",
    );

    world.model("s.t", "kind FULL, grain absent", "SELECT 1 AS id");
    assert_contains(findings(&world.plan(), "analysis").concat(), "absent");
}
