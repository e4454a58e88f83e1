//! Odd names in every statement that Assent writes, from an adoption to an ejection.

mod cast;

use self::cast::Cast;
use crate::support::*;
use crate::warehouses::world_in;

fn at(day: u8) -> String {
    format!("2024-01-0{day}T01:00:00Z")
}

/// No check may have failed, or failed to run.
#[track_caller]
fn sound(plan: Value) -> Value {
    assert_ne!(plan["status"], "failed", "{}", plan["error"]);
    let is_unsound = |it: &&Value| {
        it["check"] == "analysis"
            || it["grade"] == "blocked"
            || it["message"].to_string().contains("could not")
    };
    let unsound = Vec::from_iter(plan["findings"].as_array().unwrap().iter().filter(is_unsound));
    assert!(unsound.is_empty(), "{:#}", json!(unsound));
    plan
}

#[track_caller]
fn assert_gives(world: &World, sql: &str, expected: &str) {
    for cast in Cast::ALL {
        assert_eq!(world.sql(&cast.sql(sql)), expected, "{cast:?}: {sql}");
    }
}

fn in_path(text: &str) -> String {
    text.bytes().map(|byte| format!("%{byte:02X}")).collect()
}

/// In a registered warehouse, whose own schemas have other names too.
#[test]
fn they_go_through_a_projects_whole_life() {
    const SUMS: &str = "SELECT (SELECT sum(<value>) FROM <schema>.<view>), (SELECT sum(<value>) FROM <schema>.<range>),
                               (SELECT sum(<value>) FROM <schema>.<keyed>)";
    const FILTERED: &str = "SET ROLE <role>; SELECT <key> FROM <schema>.<full>";
    let (mut world, _default) = world_in(&["Odd.names-1"], &[]);
    let mut rules = json!({});
    for cast in Cast::ALL {
        world.sql(&cast.sql(
            "CREATE ROLE <role>; CREATE ROLE <owner>; GRANT <owner> TO assent_odd_names_1_publisher;
             CREATE SCHEMA <raw> AUTHORIZATION <owner>; CREATE SCHEMA <schema> AUTHORIZATION <owner>; SET ROLE <owner>;
             CREATE TABLE <raw>.<source> AS
             SELECT n AS <key>, DATE '2023-12-31' + n AS <time>, n * 10 AS <value>, 'l' || n % 2 AS <label> FROM generate_series(1, 3) n;
             CREATE TABLE <schema>.<range> AS TABLE <raw>.<source>; CREATE TABLE <schema>.<full> AS TABLE <raw>.<source>;
             CREATE VIEW <schema>.<view> AS SELECT <value>, <label> FROM <schema>.<full>;
             CREATE VIEW <raw>.<rule> AS SELECT <key> FROM <schema>.<range>;
             GRANT USAGE ON SCHEMA <raw>, <schema> TO assent_odd_names_1_reader, <role>;
             GRANT SELECT ON ALL TABLES IN SCHEMA <raw>, <schema> TO assent_odd_names_1_reader;
             GRANT SELECT (<key>) ON <schema>.<range> TO <role>",
        ));
        cast.write(&mut world, "<value>", "");
        for (section, entry) in cast.rules() {
            rules[section][cast.name("rule")] = entry;
        }
    }
    world.file("governance.yaml", &rules.to_string());
    assert_eq!(
        world.ci().post("checkup", json!({"files": world.files})).expect(200)["ailments"],
        json!([])
    );

    let options = json!({"takeover": {"mode": "adopt", "from": "dbt"}});
    let adoption = sound(world.plan_with(json!({"options": options, "execution_time": at(4)})));
    assert_eq!(pluck(&adoption["tests"], "failure"), json!([null, null]));
    world.ship(&adoption);
    assert_gives(&world, SUMS, "60,60,60");
    assert_gives(&world, FILTERED, "1");
    assert_gives(&world, "SELECT <key>, <label> FROM <schema>.<seed>", "1,one");

    // A run, in which each kind with state meets rows that it has.
    let load = "UPDATE <raw>.<source> SET <value> = 35, <time> = '2024-01-04' WHERE <key> = 3";
    assert_gives(&world, load, "");
    let run = world.run("prod", &at(5));
    assert_eq!(run["status"], "succeeded", "{}", run["error"]);
    assert_gives(&world, SUMS, "65,95,65");
    for (part, rows) in
        [("parts", "3,65"), ("by_time", "4,95"), ("by_column", "4,95"), ("appended", "6,125")]
    {
        assert_gives(
            &world,
            &format!("SELECT count(*), sum(<value>) FROM <schema>.<{part}>"),
            rows,
        );
    }

    // An edit, first in development. The time-range model is patched and gains a column.
    for cast in Cast::ALL {
        cast.write(&mut world, "<value> + 1", ", 0 AS <since>");
    }
    let development = "D'ev.\"1\" ü";
    world.promote(&sound(
        world.plan_with(json!({"environment": development, "execution_time": at(5)})),
    ));
    let compared =
        world.diff(json!({"source_environment": "prod", "target_environment": development}));
    assert_eq!(compared["status"], "succeeded", "{}", compared["error"]);
    let options = json!({"effective_from": "2024-01-04"});
    let edit = sound(world.plan_with(json!({"options": options, "execution_time": at(5)})));
    for cast in Cast::ALL {
        let rows = ["full", "view", "range"].map(|part| counts(change(&edit, &cast.model(part))));
        assert_eq!(rows, [[0, 0, 3, 0], [3, 3, 0, 0], [0, 0, 1, 3]]);
    }
    assert_eq!(findings(&edit, "metric").len(), 4, "{:?}", findings(&edit, "metric"));
    world.ship(&edit);
    assert_gives(&world, SUMS, "68,96,68");
    world.ship(&sound(
        world.settled(&world.ci().post("releases/3/rollback", json!({})).expect(202)),
    ));
    assert_gives(&world, SUMS, "65,95,65");
    let options = json!({"restate": Cast::ALL.map(|it| it.model("range")), "start": "2024-01-03", "end": "2024-01-03"});
    world.ship(&sound(world.plan_with(json!({"files": {}, "options": options}))));
    assert_gives(&world, SUMS, "65,65,65");

    // What is asked about them by name.
    for cast in Cast::ALL {
        let [model, column, product] =
            [cast.model("view"), cast.name("value"), cast.name("rule")].map(|it| in_path(&it));
        let edges = &world.ci().get(&format!("lineage/{model}/{column}")).expect(200)["edges"];
        assert!(
            pluck(edges, "from_column").as_array().unwrap().contains(&json!(cast.name("value")))
        );
        for path in [
            format!("provenance/{model}/{column}"),
            format!("render/{model}"),
            format!("products/{product}/contract.yaml"),
            format!("products/{product}/status"),
            format!("/ui/shop/products/{product}"),
            format!("/ui/shop/lineage/{model}"),
        ] {
            world.ci().get(&path).expect(200);
        }
        let (source, filter) = (cast.sql("<raw>.<source>"), cast.sql("<key> > 1"));
        let request = json!({"source": source, "target": cast.model("keyed"), "key": [cast.name("key")], "where": filter});
        assert_eq!(counts(&world.diff(request)), [0, 0, 1, 1]);
    }

    let drift =
        || world.ci().get("environments/prod/drift").expect(200)["drift"].as_array().unwrap().len();
    // The adopted table had more readers than its model declares.
    assert_eq!(drift(), 2);
    assert_gives(
        &world,
        "DROP VIEW <schema>.<view>; REVOKE SELECT ON <schema>.<full> FROM <role>",
        "",
    );
    assert_eq!(drift(), 6);
    world.ci().post("environments/prod/restore", json!({"revoke": true})).expect(200);
    assert_eq!(drift(), 0);

    let path = format!("environments/{}", in_path(development));
    world.ci().send("DELETE", &path, String::new()).expect(202);
    eventually("the deletion", || (world.ci().get(&path).status == 404).then_some(()));
    crate::housekeeping::age_releases(&world);
    assert_eq!(world.ci().post("janitor", json!({})).expect(200)["kept"], json!([]));
    let own = "SELECT count(*) FROM pg_class WHERE relkind IN ('r', 'v') AND relnamespace::regnamespace::text ~ '^_assent_[a-z]'";
    assert_eq!(world.sql(own), "18");

    let heir = Cast::Punctuated.name("owner");
    world.sql(&format!(
        "{} {}",
        Cast::Reserved.sql("GRANT <owner> TO"),
        Cast::Punctuated.sql("<owner>")
    ));
    let ejection = world.ci().post("ejections", json!({"owner": heir})).expect(202);
    let ejection = world
        .ci()
        .get(&format!("ejections/{}?wait=120", ejection["id"].as_str().unwrap()))
        .expect(200);
    assert_eq!(ejection["status"], "succeeded", "{}", ejection["error"]);
    world.sql("DROP SCHEMA _assent_data__odd_names_1 CASCADE");
    assert_gives(&world, SUMS, "65,65,65");
    assert_gives(&world, FILTERED, "1");
    assert_gives(&world, "SELECT count(*) FROM <raw>.<rule>", "3");
    assert_gives(&world, "SET ROLE <role>; SELECT count(<key>) FROM <schema>.<range>", "3");
}

/// PostgreSQL cuts a longer name without a word, so it is another spelling of the first 63 bytes.
#[test]
fn a_longer_name_means_what_it_does_to_the_warehouse() {
    let mut world = World::new();
    let long = |text: &str| text.replace('…', &"ü".repeat(40));
    let cut = |text: &str| text.replace('…', &"ü".repeat(31));
    world.sql(&long(
        "CREATE SCHEMA raw; CREATE ROLE r…;
         CREATE TABLE raw.t… AS SELECT 1 AS k…, DATE '2024-01-01' AS d…, 'zq' AS v…",
    ));
    let rules = format!("tags: {{pii: {{columns: [{}], restricted: true}}}}", cut("raw.t….v…"));
    world.file("governance.yaml", &rules);
    for (name, kind) in [
        ("s.range", "INCREMENTAL_BY_TIME_RANGE (time_column d…), grain k…"),
        (
            "s.keyed",
            "INCREMENTAL_BY_UNIQUE_KEY (unique_key k…), columns (k… int, d… date, v… text)",
        ),
        ("s.history", "SCD_TYPE_2_BY_TIME (unique_key k…, updated_at_name d…, valid_to_name u…)"),
    ] {
        let header = format!("kind {kind}, audits (not_null(columns := k…))");
        let query = "SELECT k…, d…, t….v… FROM raw.t…; GRANT SELECT ON @this_model TO r…";
        world.model(name, &long(&header), &long(query));
    }
    let plan = sound(world.plan_with(json!({"execution_time": at(2)})));
    assert!(!plan.to_string().contains("zq"), "{plan}");
    assert_eq!(change(&plan, "s.range")["diff"]["key"], json!([cut("k…")]));
    world.ship(&plan);
    assert_eq!(world.run("prod", &at(3))["status"], "succeeded");
    assert_eq!(world.ci().get("environments/prod/drift").expect(200)["drift"], json!([]));

    // Nor is it a way around a model, to the view that production has of it.
    world.model(&cut("s.m…"), "kind FULL", "SELECT 1 AS id");
    world.model("s.child", "kind FULL", &long("SELECT id FROM s.m…"));
    world.release();
    world.model("s.twice", "kind FULL", &long("SELECT 1 AS a…1, 2 AS a…2"));
    assert_contains(&world.plan()["error"], "specified more than once");
}
