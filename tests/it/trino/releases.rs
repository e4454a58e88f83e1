//! Releases on Iceberg: what is committed, what is undone, what is swept, and what is left alone.

use crate::housekeeping::age_releases;
use crate::support::*;

const DATA: &str = "_assent_data__lake";

/// The one table that holds a model.
fn table_of(world: &World, model: &str) -> String {
    world.sql(&format!("SHOW TABLES FROM {DATA} LIKE '{}%'", model.replace('.', "__")))
}

fn roll_back(world: &World, release: &Value) {
    let path = format!("releases/{}/rollback", release["release"]);
    world.ship(&world.settled(&world.ci().post(&path, json!({})).expect(202)));
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn each_publish_is_one_commit_to_a_partitioned_table_and_a_failed_audit_makes_none() {
    let mut world = World::on_trino(&[]);
    world.sql(
        "CREATE SCHEMA raw;
         CREATE TABLE raw.events AS SELECT * FROM (VALUES (1, DATE '2024-01-01', 10), (2, DATE '2024-01-02', 20)) AS t (id, ds, n)",
    );
    let audit = "audits (not_null(columns := (n)))";
    let kinds = [
        (
            "s.range",
            "kind INCREMENTAL_BY_TIME_RANGE (time_column ds, lookback 1)",
            "WHERE ds BETWEEN @start_date AND @end_date",
        ),
        ("s.keyed", "kind INCREMENTAL_BY_UNIQUE_KEY (unique_key id)", ""),
        ("s.whole", "kind FULL", ""),
    ];
    for (name, kind, filter) in kinds {
        let header = format!("{kind}, partitioned_by (month(ds), bucket(id, 2)), {audit}");
        world.model(name, &header, &format!("SELECT id, ds, n FROM raw.events {filter}"));
    }
    world.release_at("2024-01-03T00:00:00Z");
    let expect = |world: &World, commits: &str, rows: &str| {
        for (name, ..) in kinds {
            let table = table_of(world, name);
            assert_eq!(
                world.sql(&format!(r#"SELECT count(*) FROM {DATA}."{table}$snapshots""#)),
                commits,
                "{name}"
            );
            assert_eq!(world.sql(&format!("SELECT id, n FROM {name} ORDER BY id")), rows, "{name}");
            let definition = world.sql(&format!("SHOW CREATE TABLE {DATA}.{table}"));
            assert_contains(definition, "partitioning = ARRAY['month(ds)','bucket(id, 2)']");
        }
    };
    world.sql("UPDATE raw.events SET n = 21 WHERE id = 2;\nINSERT INTO raw.events VALUES (3, DATE '2024-01-03', 30)");
    assert_eq!(world.run("prod", "2024-01-04T00:00:00Z")["status"], "succeeded");
    expect(&world, "2", "1,10\n2,21\n3,30");

    world.sql("INSERT INTO raw.events VALUES (4, DATE '2024-01-04', NULL)");
    assert_eq!(world.run("prod", "2024-01-05T00:00:00Z")["status"], "failed");
    expect(&world, "2", "1,10\n2,21\n3,30");
    assert_eq!(world.sql("SHOW TABLES FROM _assent_stage__lake"), "");
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_release_and_a_restatement_are_undone_and_the_janitor_takes_what_is_left() {
    let mut world = World::on_trino(&[]);
    world.sql("CREATE SCHEMA raw;\nCREATE TABLE raw.t AS SELECT DATE '2024-01-01' AS ds, 1 AS n");
    let define = |world: &mut World, n: &str| {
        let kind = "kind INCREMENTAL_BY_TIME_RANGE (time_column ds), description 'It''s daily'";
        world.model("s.t", kind, &format!("SELECT ds, {n} AS n -- A count\nFROM raw.t"));
    };
    let at = json!({"execution_time": "2024-01-02T00:00:00Z"});
    define(&mut world, "n");
    world.ship(&world.plan_with(at.clone()));
    assert_contains(world.sql("SHOW CREATE VIEW s.t"), "COMMENT 'It''s daily'");
    assert_contains(world.sql("DESCRIBE s.t"), "n,integer,,A count");

    world.sql("UPDATE raw.t SET n = 2");
    let restated = world.ship(&world.plan_with(
        json!({"options": {"restate": ["s.t"]}, "execution_time": at["execution_time"]}),
    ));
    assert_eq!(
        (counts(change(&restated, "s.t")), world.sql("SELECT n FROM s.t")),
        ([1, 1, 0, 0], "2".into())
    );
    roll_back(&world, &restated);
    assert_eq!(world.sql("SELECT n FROM s.t"), "1");

    let first = table_of(&world, "s.t");
    define(&mut world, "n * 10");
    world.ship(&world.plan_with(at));
    assert_eq!(world.sql("SELECT n FROM s.t"), "20");
    age_releases(&world);
    let first = first.lines().min().unwrap();
    world.sql(&format!("CREATE VIEW raw.peek AS SELECT n FROM {DATA}.{first}"));
    let sweep = || world.ci().post("janitor", json!({})).expect(200);
    assert_contains(&sweep()["kept"], "the view raw.peek depends on it");
    world.sql("DROP VIEW raw.peek");
    assert_eq!(sweep()["kept"], json!([]));
    assert_eq!(world.sql(&format!("SHOW TABLES FROM {DATA}")).lines().count(), 1);
    assert_eq!(world.sql("SELECT n FROM s.t"), "20");
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn other_peoples_tables_and_views_stop_a_plan_and_drift_is_put_back() {
    let mut world = World::on_trino(&[]);
    world.model("s.t", "kind VIEW", "SELECT 1 AS a, 2 AS b");
    world.release();
    world.sql(
        "CREATE SCHEMA bi;
         CREATE VIEW bi.report AS SELECT b FROM s.t;
         CREATE VIEW bi.other AS SELECT a, count(*) AS n FROM s.t GROUP BY a;
         CREATE TABLE s.taken AS SELECT 1 AS a",
    );
    world.model("s.t", "kind VIEW", "SELECT 1 AS a");
    world.model("s.taken", "kind VIEW", "SELECT 2 AS a");
    let plan = world.plan();
    let said = plan["findings"].to_string();
    assert_eq!(plan["status"], "blocked");
    assert_contains(&said, "view bi.report uses `b` of `s.t`");
    assert_contains(&said, "held by table s.taken, which Assent does not own");
    assert!(!said.contains("bi.other"), "{said}");

    world.sql("CREATE OR REPLACE VIEW s.t AS SELECT 7 AS a, 8 AS b");
    let drift = world.ci().get("environments/prod/drift").expect(200);
    assert_eq!(pluck(&drift["drift"], "kind"), json!(["redefined"]));
    world.ci().post("environments/prod/restore", json!({})).expect(200);
    assert_eq!(world.sql("TABLE bi.report"), "2");
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn another_projects_view_stops_a_plan_too() {
    let mut world = World::on_trino(&[]);
    world.model("s.t", "kind VIEW", "SELECT 1 AS a, 2 AS b");
    world.release();
    // As a project in a warehouse `other` of the same catalog would have them.
    world.sql(
        "CREATE SCHEMA _assent_data__other;
         CREATE SCHEMA r;
         CREATE VIEW _assent_data__other.unused AS SELECT b FROM s.t;
         CREATE VIEW _assent_data__other.served AS SELECT b FROM s.t;
         CREATE VIEW r.v AS SELECT b FROM _assent_data__other.served",
    );
    world.model("s.t", "kind VIEW", "SELECT 1 AS a");
    assert_contains(&world.plan()["findings"], "view r.v uses `b` of `s.t`");
    world.sql("DROP VIEW r.v");
    world.release();
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn partitions_that_iceberg_would_refuse_stop_a_plan_before_anything_changes() {
    let mut world = World::on_trino(&[]);
    world.sql("CREATE SCHEMA raw;\nCREATE TABLE raw.t AS SELECT 1 AS n");
    let define = |world: &mut World, by: &str| {
        let query = "SELECT DATE '2024-01-01' AS ds, 'x' AS label, id
                     FROM raw.t, UNNEST(sequence(1, n)) AS ids (id)";
        world.model("s.t", &format!("kind FULL, partitioned_by ({by})"), query);
    };
    define(&mut world, "id");
    world.release();
    define(&mut world, "month(label)");
    assert_contains(
        &findings(&world.plan(), "audit")[0],
        "blocked s.t: its table cannot be partitioned",
    );

    // The patch is staged without partitions, as if each of its batches had had few.
    define(&mut world, "id");
    let plan = world.plan_with(json!({"options": {"restate": ["s.t"]}}));
    let patch = table_of(&world, "s.t").lines().max().unwrap().to_owned();
    world.sql(&format!(
        "CREATE OR REPLACE TABLE {DATA}.{patch} AS
         SELECT DATE '2024-01-01' AS ds, CAST('x' AS varchar) AS label, id FROM UNNEST(sequence(1, 9000)) AS ids (id)"
    ));
    world.approve(&plan);
    let plan = world.promote(&plan);
    assert_contains(&plan["error"], "raise `iceberg.max-partitions-per-writer`");
    assert_eq!(
        (&plan["status"], world.sql("SELECT count(*) FROM s.t")),
        (&json!("approved"), "1".into())
    );
}
