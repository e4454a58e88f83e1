//! Unreviewed SQL cannot write released data, and secrets stay where they belong.

use crate::support::*;

#[test]
fn each_kind_of_sql_runs_as_its_own_login() {
    let mut world = World::new();
    world.model(
        "s.who",
        "kind FULL",
        "SELECT session_user::text AS login, current_setting('TimeZone') AS zone",
    );
    world.model("s.view", "kind VIEW", "SELECT login FROM s.who");
    world.sql(&format!("ALTER DATABASE {} SET timezone = 'Asia/Tokyo'", world.databases.warehouse));
    world.release_at("2024-01-02T00:30:00Z");
    assert_eq!(world.sql("TABLE s.who"), "assent_builder,UTC");
    world.run("prod", "2024-01-03T00:30:00Z");
    assert_eq!(world.sql("TABLE s.who"), "assent_runner,UTC");
    let owners = "SELECT relnamespace::regnamespace, relkind, relowner::regrole FROM pg_class
                  WHERE relnamespace::regnamespace::text IN ('s', '_assent_data') GROUP BY 1, 2, 3 ORDER BY 1, 2";
    assert_eq!(
        world.sql(owners),
        "_assent_data,r,assent_publisher\n_assent_data,v,assent_views\ns,v,assent_publisher"
    );
}

#[test]
fn the_logins_behind_submitted_sql_can_change_nothing_lasting() {
    let mut world = World::new();
    world.sql("CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT 1 AS id");
    world.model("s.a", "kind FULL", "SELECT id FROM raw.t");
    world.model("s.v", "kind VIEW", "SELECT id FROM s.a");
    world.release();
    let snapshot = |model: &str| {
        world.ci().get(&format!("snapshots?model={model}")).expect(200)["items"][0]["relation"]
            .clone()
    };
    let [table, view] = ["s.a", "s.v"].map(|model| snapshot(model).as_str().unwrap().to_owned());

    for login in ["builder", "runner"] {
        let mut session = world.connect(login);
        for attempt in [
            "DELETE FROM raw.t".into(),
            "DELETE FROM s.a".into(),
            format!("DELETE FROM {table}"),
            format!("TRUNCATE {table}"),
            format!("DELETE FROM {view}"),
            format!("CREATE OR REPLACE VIEW {view} AS SELECT 2 AS id"),
            "DROP VIEW s.a".into(),
            "DELETE FROM _assent.markers".into(),
            "CREATE TABLE _assent_data.mine ()".into(),
            "CREATE SCHEMA mine".into(),
            "SELECT set_config('role', 'assent_publisher', false)".into(),
        ] {
            let error = session.try_run(&attempt).unwrap_err();
            assert!(
                error.contains("permission denied") || error.contains("must be owner"),
                "{attempt}: {error}"
            );
        }
    }
    for login in ["builder", "runner", "publisher"] {
        let error = Sql::try_connect(&CLUSTER.url(login, &world.databases.state)).err().unwrap();
        assert_contains(error, "permission denied for database");
    }
}

#[test]
fn a_query_is_one_statement_that_only_reads() {
    let mut world = World::new();
    world.sql(
        "CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT 1 AS id; GRANT ALL ON raw.t TO PUBLIC",
    );
    for (kind, query) in [
        ("FULL", "WITH gone AS (DELETE FROM raw.t RETURNING id) SELECT id FROM gone"),
        ("VIEW", "WITH gone AS (DELETE FROM raw.t RETURNING id) SELECT id FROM gone"),
        ("FULL", "SELECT 1 AS id) AS model; DELETE FROM raw.t; SELECT * FROM (SELECT 1"),
        ("VIEW", "SELECT 1 AS id; DELETE FROM raw.t"),
        ("FULL", "SELECT * FROM _assent.markers"),
    ] {
        world.model("s.a", &format!("kind {kind}"), query);
        let reply = world.submit(json!({}));
        assert!(reply.status == 422 || world.settled(&reply.body)["status"] == "failed", "{query}");
        assert_eq!(world.sql("TABLE raw.t"), "1");
    }
}

#[test]
fn no_statement_or_function_in_a_plan_writes_what_is_released_or_reaches_the_state() {
    let mut world = World::new();
    world.sql(
        "CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT 1 AS id; CREATE SEQUENCE raw.counter;
         CREATE FUNCTION raw.wipe(name text) RETURNS int LANGUAGE plpgsql
         AS $$ BEGIN EXECUTE 'DELETE FROM ' || name; RETURN 1; END $$",
    );
    world.model("s.a", "kind FULL", "SELECT id FROM raw.t");
    world.release();
    let table = world.ci().get("snapshots").expect(200)["items"][0]["relation"].clone();
    // Spelt in parts, so that it is the warehouse that must refuse and not the compiler.
    let hidden = format!("'_ass' || '{}'", &table.as_str().unwrap()[4..]);
    let writes = ["'raw.t'", "'s.a'", &hidden].map(|name| format!("SELECT raw.wipe({name}) AS n"));
    let functions = [
        "SELECT setval('raw.counter', 99) AS n",
        "SELECT set_config('role', 'assent_publisher', false) AS n",
        "SELECT pg_read_file('postgresql.conf') AS n",
        "SELECT lo_export(lo_create(0), 'base/x') AS n",
    ];
    let statements = [
        "DELETE FROM s.a",
        "UPDATE raw.t SET id = 2",
        "TRUNCATE raw.t",
        "DROP VIEW s.a",
        "SET ROLE assent_publisher",
        "COMMIT; DELETE FROM raw.t",
        "COPY raw.t FROM PROGRAM 'echo 2'",
        "CREATE EXTENSION dblink",
        "DO $$ BEGIN PERFORM raw.wipe('s.a'); END $$",
    ];
    let released = world.files.clone();
    let queries = || writes.iter().map(String::as_str).chain(functions);
    let places = queries().flat_map(|query| {
        [("", query.into()), ("audits (sly)", format!("SELECT 1 AS n; AUDIT (name sly); {query}"))]
    });
    let around = queries().chain(statements).map(|sql| ("", format!("SELECT 1 AS n; {sql}")));
    for (properties, body) in places.chain(around) {
        world.files.clone_from(&released);
        world.model("s.sly", &format!("kind FULL, {properties}"), &body);
        let reply = world.submit(json!({}));
        if reply.status != 422 {
            let plan = world.settled(&reply.body);
            let refusal = format!("{} {}", plan["error"], plan["audits"]);
            let causes = ["permission denied", "read-only", "must be"];
            assert!(causes.iter().any(|cause| refusal.contains(cause)), "{body}: {refusal}");
        }
        let state = "SELECT (TABLE raw.t), (TABLE s.a), (SELECT last_value FROM raw.counter)";
        assert_eq!(world.sql(state), "1,1,1", "{body}");
    }
}

#[test]
fn one_models_settings_do_not_reach_the_next() {
    let mut world = World::with(&[("ASSENT_CONCURRENCY", "1")]);
    let memory = "SELECT current_setting('work_mem') AS memory";
    world.model("s.a", "kind FULL", &format!("SET work_mem = '5MB'; {memory}"));
    world.model("s.b", "kind FULL", &format!("{memory} FROM s.a"));
    world.model("s.c", "kind FULL", &format!("{memory} FROM s.b"));
    world.release();
    assert_eq!(world.sql("SELECT (TABLE s.a), (TABLE s.b), (TABLE s.c)"), "5MB,4MB,4MB");
}

#[test]
fn a_statement_that_runs_too_long_fails_its_plan() {
    let mut world = World::with(&[("ASSENT_STATEMENT_SECONDS", "1")]);
    let _turnstile = world.close_turnstile();
    world.model("s.a", "kind FULL", "SELECT passed FROM raw.turnstile");
    assert_contains(&world.plan()["error"], "`s.a`: canceling statement due to statement timeout");
}

#[test]
fn a_config_neither_stores_a_password_nor_reads_the_servers() {
    let mut world = World::new();
    world.file(
        "config.yaml",
        "gateways:\n  local:\n    connection:\n      type: postgres\n      password: hunter2\n\
         model_defaults:\n  dialect: postgres\nvariables:\n  word: \"{{ env_var('ASSENT_JWT_SECRET', 'fallback') }}\"\n",
    );
    world.model("s.a", "kind FULL", "SELECT @word AS word");
    let plan = world.release();
    assert_eq!(world.sql("TABLE s.a"), "fallback");
    let everything =
        [plan.to_string(), world.state().run("TABLE files"), world.server.log()].concat();
    assert!(everything.contains("gateways") && !everything.contains("hunter2"));
}
