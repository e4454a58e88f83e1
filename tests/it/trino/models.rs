//! Rows on their way into Iceberg: from seeds, from Python, and through merges.

use crate::support::*;

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_seed_keeps_its_text_and_a_bad_value_is_placed() {
    let mut world = World::on_trino(&[]);
    let columns =
        "columns (id int, said varchar(2), open boolean, at timestamp, price decimal(6,2))";
    world.model("s.seed", &format!("kind SEED (path '../seeds/s.csv'), {columns}"), "");
    let head = "id,said,open,at,price\n1,\"it's \"\"so\"\", \\n?\",yes,2024-01-01T10:00:00Z,1.5\n";
    world.file("seeds/s.csv", &format!("{head}2,,f,2024-01-02,\n"));
    world.release();
    assert_eq!(
        world.sql("SELECT * FROM s.seed ORDER BY id"),
        "1,it's \"so\", \\n?,t,2024-01-01 10:00:00,1.50\n2,\\N,f,2024-01-02 00:00:00,\\N"
    );
    world.file("seeds/s.csv", &format!("{head}2,,f,2024-01-02,99999.5\n3,,f,2024-01-02,\n"));
    assert_contains(&world.plan()["error"], "seeds/s.csv:3");
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_python_model_reads_and_writes_values_of_every_type() {
    let mut world = World::on_trino(&[("ASSENT_PYTHON", &python())]);
    world.sql(
        r#"CREATE SCHEMA raw;
           CREATE TABLE raw.kinds AS SELECT * FROM (VALUES
           (1, 9007199254740993, 1.5e0, 12.25, true, 'a"b''', DATE '2024-02-29', TIMESTAMP '2024-01-01 10:00:00.120000',
            TIMESTAMP '2024-01-01 10:00:00.000000 +02:00', ARRAY['x"y', NULL], X'00ff',
            ARRAY[DATE '2024-01-01', NULL], ARRAY[-infinity(), 0.5e0]),
           (NULL, 2, infinity(), NULL, NULL, '', NULL, NULL, NULL, ARRAY[], NULL, NULL, ARRAY[])
           ) AS t (i, big, f, n, b, t, d, ts, tz, list, bytes, days, floats)"#,
    );
    world.file(
        "models/copy.py",
        "from sqlmesh import model
types = 'i:int big:bigint f:double n:decimal(4,2) b:boolean t:text d:date ts:timestamp tz:timestamptz \
         list:array(varchar) bytes:varbinary days:array(date) floats:array(double)'
@model('s.copy', kind='FULL', columns=dict(it.split(':') for it in types.split()))
def execute(context, **rest):
    frame = context.fetchdf('SELECT * FROM raw.kinds ORDER BY big DESC')
    assert frame.ts.dt.year[0] == 2024 and frame.d[0].day == 29 and frame.n.sum() == 12.25
    return frame
",
    );
    world.release();
    assert_eq!(world.sql("SELECT count(*) FROM (TABLE s.copy INTERSECT TABLE raw.kinds)"), "2");
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn null_is_a_key_like_any_other_and_a_month_is_of_one_year() {
    let mut world = World::on_trino(&[]);
    let load = |world: &World, rows: &str| {
        world.sql(&format!(
            "CREATE SCHEMA IF NOT EXISTS raw;
             CREATE OR REPLACE TABLE raw.t AS SELECT k, CAST(d AS date) AS d, n FROM (VALUES {rows}) AS t (k, d, n)"
        ));
    };
    let sum = "when_matched (WHEN MATCHED THEN UPDATE SET target.n = target.n + source.n)";
    for (name, kind) in [
        ("s.keyed", format!("INCREMENTAL_BY_UNIQUE_KEY (unique_key lower(k), {sum})")),
        ("s.months", "INCREMENTAL_BY_PARTITION, partitioned_by month(d)".into()),
    ] {
        world.model(name, &format!("kind {kind}"), "SELECT k, d, n FROM raw.t");
    }
    load(&world, "('a', '2023-01-05', 1), (NULL, '2024-01-05', 2), ('null', NULL, 4)");
    world.release_at("2024-01-02T00:00:00Z");
    load(&world, "('A', '2024-01-09', 10), (NULL, NULL, 20), ('', '2024-02-01', 40)");
    assert_eq!(world.run("prod", "2024-01-03T00:00:00Z")["status"], "succeeded");
    assert_eq!(world.sql("SELECT k, n FROM s.keyed ORDER BY n"), "null,4\na,11\n\\N,22\n,40");
    assert_eq!(world.sql("SELECT n FROM s.months ORDER BY n"), "1\n10\n20\n40");
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn statements_write_the_model_and_nothing_else() {
    let mut world = World::on_trino(&[]);
    world.sql("CREATE SCHEMA public;\nCREATE TABLE public.kept AS SELECT 1 AS n");
    let statements = "DROP TABLE IF EXISTS kept;
                      SET SESSION query_max_execution_time = '1ms';
                      SELECT * FROM UNNEST(ARRAY[1, 2]) AS given (n);
                      INSERT INTO s.t SELECT 3;
                      DELETE FROM @this_model WHERE t.n = 1;
                      UPDATE @this_model SET n = n * 10";
    world.model("s.t", "kind FULL", statements);
    world.release();
    assert_eq!(world.sql("SELECT n FROM s.t ORDER BY n;\nTABLE public.kept"), "20\n30\n1");

    let key = r#"unique_key '(SELECT max(n) FROM "_ASSENT_data__lake".t)'"#;
    for (kind, statement, cause) in [
        ("FULL", "DELETE FROM pg_temp.t;", "may write only"),
        ("FULL", "SET SESSION time_zone_id = 'Asia/Tokyo';", "cannot be changed"),
        (&format!("INCREMENTAL_BY_UNIQUE_KEY ({key})"), "", "Assent's own"),
    ] {
        world.model("s.t", &format!("kind {kind}"), &format!("{statement}\nSELECT 1 AS n"));
        assert_contains(world.submit(json!({})).expect(422), cause);
    }
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_quotient_that_is_written_for_postgres_keeps_its_places() {
    let mut world = World::on_trino(&[("ASSENT_PYTHON", &python())]);
    world.dialect("postgres");
    let query = "SELECT a / b AS whole, round(a * 1.0 / b, 4) AS share, avg(c) AS mean, substring('abc', 0, 2) AS part
                 FROM (VALUES (2, 3, 0.1), (2, 3, 0.2)) AS t (a, b, c) GROUP BY a, b";
    world.model("s.t", "kind VIEW", query);
    world.release();
    assert_eq!(world.sql("SELECT whole, share = 0.6667, mean = 0.15, part FROM s.t"), "0,t,t,a");
}
