//! SQL in other dialects.

use nix::sys::signal::Signal;

use super::*;

#[test]
fn each_dialect_gives_its_own_results() {
    let mut world = world(&[]);
    let cases = [
        (
            "duckdb",
            "SELECT strftime(TIMESTAMP '2024-01-01 23:30:10', '%Y-%m-%dT%H:%M:%S') AS a, substr('Hello', -3, 2) AS b, regexp_full_match('Hello', 'ell') AS c",
            "2024-01-01T23:30:10,ll,f",
        ),
        ("duckdb", "SELECT 7 / 2 AS a, a * 2 AS b, round(a / 3, 1) AS c", "3.5,7,1.2"),
        (
            "duckdb",
            "FROM raw.events SELECT * EXCLUDE (ds, kind) REPLACE (0 AS amount) WHERE id = 1",
            "1,0",
        ),
        (
            "duckdb",
            "SELECT kind, count(*) AS n, FROM db.raw.events GROUP BY ALL ORDER BY ALL DESC LIMIT 1",
            "view,1",
        ),
        (
            "duckdb",
            "SELECT @SAFE_DIV(7, id) AS a, @GENERATE_SURROGATE_KEY(id // 2) = md5('1') AS b FROM raw.events WHERE id = 2",
            "3.5,t",
        ),
        (
            "duckdb",
            "SELECT max(date_month) AS a FROM (@DATE_SPINE('month', '2024-01-01', '2024-03-05'))",
            "2024-03-01",
        ),
        (
            "duckdb",
            "SELECT round(min(id) / 2) AS a, arg_max(kind, amount) AS b, count() AS c, max(ds + INTERVAL (id) DAY)::date AS d FROM raw.events",
            "1,buy,4,2024-01-07",
        ),
        (
            "duckdb",
            "SELECT * FROM raw.events QUALIFY row_number() OVER (ORDER BY id) = 1",
            "1,2024-01-01,buy,10",
        ),
        (
            "snowflake",
            "SELECT \"ID\", IFF(kind = 'buy', 1, 0) AS \"IS_BUY\" FROM RAW.EVENTS QUALIFY ROW_NUMBER() OVER (ORDER BY amount DESC) = 1",
            "2,0",
        ),
        (
            "bigquery",
            "SELECT \"it's\" AS `order`, DATE_ADD(ds, INTERVAL 1 MONTH) > ds AS b FROM `my-project.raw.events` WHERE id = 1",
            "it's,t",
        ),
        (
            "databricks",
            "SELECT @STAR(raw.events, e, exclude := [ds, amount]) FROM raw.events e ORDER BY amount LIMIT 1",
            "2,view",
        ),
        (
            "spark",
            "SELECT CAST(CAST(id AS STRING) AS INT) AS a FROM raw.events WHERE kind = \"view\"",
            "2",
        ),
        ("tsql", "SELECT TOP 1 [Kind], LEN(kind) AS n FROM [raw].[events] ORDER BY id", "buy,3"),
    ];
    for (at, (dialect, query, _)) in cases.iter().enumerate() {
        world.model(&format!("s.m{at}"), &format!("dialect {dialect}, kind FULL"), query);
    }
    world.release();
    for (at, (_, query, rows)) in cases.iter().enumerate() {
        assert_eq!(world.sql(&format!("TABLE s.m{at}")), *rows, "{query}");
    }
}

#[test]
fn the_translation_is_shown_stored_and_run() {
    let mut world = world(&[]);
    world.file("config.yaml", "model_defaults: {dialect: bigquery, start: 2024-01-01}");
    world.file(
        "audits/a.sql",
        "AUDIT (name known); SELECT * FROM @this_model WHERE IFNULL(`kind`, \"\") = \"\"",
    );
    world.model(
        "`s.m`",
        "kind INCREMENTAL_BY_TIME_RANGE (time_column `ds`), columns (id INT64, ds DATE, kind STRING), grain `id`,
         audits (known, forall(criteria := (IF(ds <= @end_date, kind != \"x\", FALSE))))",
        "SELECT id, ds, IF(id > 1, kind, \"first\") AS kind FROM raw.events WHERE ds BETWEEN @start_date AND @end_date",
    );
    let plan = world.release_at(DAY_2);
    assert_contains(
        &change(&plan, "s.m")["sql_diff"],
        "CASE WHEN id > 1 THEN kind ELSE 'first' END AS kind",
    );

    world.settings.remove("ASSENT_PYTHON");
    world.restart(Signal::SIGTERM);
    let run = world.run("prod", DAY_3);
    assert_eq!(run["status"], "succeeded", "{run:#}");
    assert_eq!(
        world.sql("SELECT string_agg(kind, ' ' ORDER BY id), pg_typeof(max(id)) FROM s.m"),
        "first view buy buy,bigint"
    );
    assert_eq!(world.plan_with(json!({"execution_time": DAY_3}))["changes"], json!([]));
}

#[test]
fn what_cannot_be_translated_is_an_error_at_its_place() {
    let mut world = world(&[]);
    world.model("s.a", "dialect duckdb", "SELECT 1 AS a,\n  (2 + ) AS b");
    world.model(
        "s.b",
        "dialect duckdb",
        "SELECT * FROM raw.events PIVOT (sum(amount) FOR kind IN ('buy'))",
    );
    world.model("s.c", "dialect duckbd", "SELECT 1 AS a");
    let refusal = refusal(&world);
    assert_contains(&refusal, "models/s.a.sql:3: this is not valid in duckdb");
    assert_contains(
        &refusal,
        "models/s.b.sql:2: this cannot be translated from duckdb for PostgreSQL",
    );
    assert_contains(&refusal, "models/s.c.sql:1: Unknown dialect 'duckbd'");
}
