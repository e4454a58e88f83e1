//! Models that return frames, and signals.

use super::*;

const BY_DAY: &str = "kind={'name': 'INCREMENTAL_BY_TIME_RANGE', 'time_column': 'ds'}, grain='id'";

#[test]
fn values_of_every_type_make_the_round_trip() {
    let mut world = world(&[]);
    world.sql(
        r#"CREATE TABLE raw.all AS SELECT * FROM (VALUES
           (1, 9007199254740993, 1.5::float8, 12.25, true, E'a\t"b",\\N\n\\.', date '2024-02-29',
            timestamp '2024-01-01 10:00:00.12', timestamptz '2024-01-01 10:00+02', interval '-1 day 02:03:04.5',
            '{"a": [1, null]}'::jsonb, ARRAY['x"y', NULL, ''], '\x00ff'::bytea, gen_random_uuid()),
           (NULL, 2, 'Infinity', NULL, NULL, '', NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL),
           (3, 3, NULL, 0, false, NULL, NULL, NULL, NULL, NULL, '[]', NULL, NULL, NULL)
           ) t (i, big, f, n, b, t, d, ts, tz, span, j, list, bytes, u)"#,
    );
    let columns = "i:int big:bigint f:double n:numeric b:boolean t:text d:date ts:timestamp tz:timestamptz \
                   span:interval j:jsonb list:text[] bytes:bytea u:uuid";
    let properties = format!("columns=dict(it.split(':') for it in '{columns}'.split())");
    let body = "frame = context.fetchdf('SELECT *, 1 AS extra, 2 AS extra FROM raw.all')\n\
                assert frame.ts.dt.year[0] == 2024 and frame.d[0].day == 29 and frame.n.sum() == 12.25\n\
                return frame.rename(columns=str.upper).iloc[:, ::-1]";
    frames(&mut world, "copy", &properties, body);
    world.release();
    assert_eq!(world.sql("SELECT count(*) FROM (TABLE s.copy INTERSECT TABLE raw.all) t"), "3");
}

#[test]
fn a_model_sees_what_its_own_engine_would_give() {
    let mut world = world(&[]);
    world.file(
        "config.yaml",
        "model_defaults: {dialect: duckdb, start: 2024-01-01}\nvariables: {rate_eu: 5}",
    );
    let columns = "columns={'days': 'int', '1st': 'int', 'rate': 'int', 'flag': 'boolean', 'at': 'timestamp'}";
    let body = "frame = context.fetchdf('SELECT * EXCLUDE (kind), id + 1 AS NextId, NextId * 2 AS b FROM raw.events')\n\
                return pd.DataFrame([{'days': len(pd.date_range(start, end)), '1st': frame.NextId[frame.ds == '2024-01-01'].sum(),\n\
                'rate': context.var('rate' + '_eu', 0), 'flag': 1.0, 'at': pd.Timestamp('2024-01-01 23:00-05:00')}])";
    frames(&mut world, "m", columns, body);
    world.release_at(DAY_3);
    assert_eq!(world.sql("TABLE s.m"), "3,5,5,t,2024-01-02 04:00:00");
}

#[test]
fn a_generator_streams_batches_through_audits() {
    let mut world = world(&[]);
    world.model("s.events", "kind EMBEDDED", "SELECT * FROM raw.events");
    let properties = format!(
        "{BY_DAY}, columns={{'id': 'int', 'ds': 'date'}}, \
         audits=[('accepted_range', {{'column': 'id', 'max_v': 399_999}})]"
    );
    let body = "for (id, ds) in context.engine_adapter.fetchall(f\"\"\"SELECT id, ds FROM {context.resolve_table('s.events')}\n\
                WHERE ds BETWEEN '{start:%F}' AND '{end:%F}'\"\"\"):\n    \
                yield pd.DataFrame({'id': range(id * 100_000, id * 100_000 + 10_001), 'ds': ds})";
    frames(&mut world, "many", &properties, body);
    world.release_at(DAY_2);
    let counts = "SELECT ds, count(*) FROM s.many GROUP BY 1 ORDER BY 1";
    assert_eq!(world.sql(counts), "2024-01-01,20002\n2024-01-02,10001");

    assert_contains(&world.run("prod", DAY_3)["error"], "accepted_range");
    assert_eq!(world.sql("SELECT max(ds) FROM s.many"), "2024-01-02");
    world.sql("DELETE FROM raw.events WHERE id = 4");
    assert_eq!(world.run("prod", DAY_3)["status"], "succeeded");
    assert_eq!(
        (world.sql("SELECT count(*) FROM s.many"), world.staged()),
        ("30003".into(), "0".into())
    );
}

#[test]
fn the_fingerprint_covers_helpers_variables_and_every_column_of_parents() {
    let mut world = world(&[]);
    let config = |rate| format!("variables: {{rate: {rate}, other: {rate}}}");
    let body = "from lib.money import taxed\n\
                frame = context.fetchdf(f'SELECT id FROM {context.resolve_table(\"s.parent\")}')\n\
                return frame.assign(a=taxed(frame.id, context.var('rate')))";
    world.file("config.yaml", &config(2));
    world.file("lib/money.py", "from .round import up\ndef taxed(x, rate): return up(x * rate)\n");
    world.file("lib/round.py", "def up(x): return x\n");
    world.model("s.parent", "kind FULL", "SELECT id, kind FROM raw.events");
    frames(&mut world, "m", "columns={'a': 'int'}, owner='a'", body);
    world.release();
    assert_eq!(world.sql("SELECT sum(a) FROM s.m"), "20");

    let released = world.files.clone();
    let mut after = |edit: &dyn Fn(&mut World)| {
        world.files = released.clone();
        edit(&mut world);
        let plan = world.plan();
        let change = change(&plan, "s.m");
        format!("{} {}", change["change"].as_str().unwrap(), change["rebuild"])
    };
    assert_eq!(after(&|it| it.file("lib/round.py", "def up(x): return x + 1\n")), "direct true");
    assert_eq!(after(&|it| it.file("config.yaml", &config(3))), "direct true");
    assert_eq!(
        after(&|it| it.model(
            "s.parent",
            "kind FULL",
            "SELECT id, upper(kind) AS kind FROM raw.events"
        )),
        "indirect true"
    );
    let cosmetic = |it: &mut World| {
        it.file("lib/round.py", "# Rounds.\n\ndef up(x):   return x\n");
        it.file("lib/unused.py", "x = 1\n");
        frames(it, "m", "columns={'a': 'int'}, owner='b'", body);
    };
    assert_eq!(after(&cosmetic), "metadata false");
}

#[test]
fn an_exception_shows_the_authors_own_traceback() {
    let mut world = world(&[]);
    world.file("lib.py", "def share(a, b):\n    return a / b\n");
    frames(&mut world, "m", "columns={'a': 'int'}", "import lib\nreturn lib.share(1, 0)");
    assert_eq!(
        failure(&world.plan()),
        "`s.m`: models/m.py: ZeroDivisionError: division by zero
Traceback (most recent call last):
  File \"models/m.py\", line 8, in execute
    return lib.share(1, 0)
  File \"lib.py\", line 2, in share
    return a / b"
    );
    world.model("s.other", "kind FULL", "SELECT 1 AS a");
    for (body, cause) in [
        ("return context.fetchdf('SELECT nope FROM raw.events')", "column \"nope\" does not exist"),
        ("return pd.DataFrame({'b': [1]})", "the frame has no column `a`; its columns are b"),
        ("return pd.DataFrame({'a': ['x']})", "invalid input syntax for type integer: \"x\""),
        (
            "return context.fetchdf('TABLE s.' + str('other'))",
            "`s.other`, which is not in the model's `depends_on`",
        ),
    ] {
        frames(&mut world, "m", "columns={'a': 'int'}", body);
        assert_contains(failure(&world.plan()), cause);
    }
    frames(&mut world, "m", "columns={'a': 'int'}", "return (");
    assert_contains(
        refusal(&world),
        "models/m.py:7: this file fails: SyntaxError: '(' was never closed",
    );
    assert_eq!(world.staged(), "0");
}

#[test]
fn restricted_values_stay_out_of_errors_and_tags_pass_through() {
    let mut world = world(&[]);
    world.file(
        "governance.yaml",
        "tags: {pii: {columns: [raw.events.kind], restricted: true, never_in: [s.m]}}",
    );
    let columns = "columns={'a': 'text'}";
    let read = "frame = context.fetchdf('SELECT kind AS a FROM raw.events')";
    frames(
        &mut world,
        "m",
        columns,
        &format!("{read}\nraise type(frame.a[0], (Exception,), {{}})(frame.a[0])"),
    );
    let error = failure(&world.plan());
    assert_contains(&error, "line 8, in execute");
    assert!(!error.contains("buy"), "{error}");

    frames(&mut world, "m", columns, &format!("{read}\nreturn frame"));
    let plan = world.plan();
    assert_contains(findings(&plan, "tag").concat(), "blocked s.m");
    assert!(!plan.to_string().contains("\"buy\""), "{plan:#}");

    frames(
        &mut world,
        "m",
        columns,
        "return context.fetchdf('SELECT kind AS a FROM raw.' + str('events'))",
    );
    assert_contains(failure(&world.plan()), "which is not in the model's `depends_on`");
}

#[test]
fn unit_tests_and_previews_call_the_function() {
    let mut world = world(&[]);
    let properties = "kind={'name': 'INCREMENTAL_BY_UNIQUE_KEY', 'unique_key': 'id', 'forward_only': True}, \
                      columns={'id': 'int', 'a': 'int'}";
    let body = |factor| {
        format!(
            "frame = context.fetchdf('SELECT id FROM raw.events')\nreturn frame.assign(a=frame.id * {factor})"
        )
    };
    frames(&mut world, "m", properties, &body(2));
    world.file("tests/test_m.yaml", "doubles: {model: s.m, inputs: {raw.events: [{id: 21}]}, outputs: {query: [{id: 21, a: 42}]}}");
    world.release_at(DAY_2);
    frames(&mut world, "m", properties, &body(3));
    let plan = world.plan_with(json!({"execution_time": DAY_2}));
    assert_contains(findings(&plan, "test").concat(), "blocked s.m: the test `doubles` fails");
    assert_eq!(counts(change(&plan, "s.m")), [0, 0, 4, 0]);
}

#[test]
fn a_signal_holds_back_intervals_and_their_children() {
    let mut world = world(&[]);
    world.file(
        "signals/__init__.py",
        "from sqlmesh import DatetimeRanges, ExecutionContext, signal

@signal()
def has_rows(batch: DatetimeRanges, context: ExecutionContext, least: int):
    count = lambda day: context.engine_adapter.fetchone(f\"SELECT count(*) FROM raw.events WHERE ds = '{day:%F}'\")[0]
    return [(start, end) for start, end in batch if count(start) >= least]
",
    );
    let kind = "kind INCREMENTAL_BY_TIME_RANGE (time_column ds)";
    world.model(
        "s.m",
        &format!("{kind}, signals (has_rows(least := 2))"),
        "SELECT id, ds FROM raw.events",
    );
    world.model("s.child", kind, "SELECT id, ds FROM s.m");
    world.release_at(DAY_2);
    assert_eq!(world.sql("SELECT max(ds) FROM s.child"), "2024-01-01");
    world.sql("INSERT INTO raw.events VALUES (5, '2024-01-02')");
    assert_eq!(world.run("prod", DAY_3)["status"], "succeeded");
    assert_eq!(world.sql("SELECT max(ds), count(*) FROM s.child"), "2024-01-02,4");
}
