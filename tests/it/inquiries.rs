//! Diffs and audits on demand, through the API and the command line.

use crate::cli::run;
use crate::support::*;

const ORDERS: &str = "kind FULL, grain id, audits (not_null(columns := (total)))";

/// `prod` serves `raw.orders` as it is. `dev` loses order 3, raises order 2 and adds a model.
fn shop() -> World {
    let mut world = World::new();
    world.sql(
        "CREATE SCHEMA raw;
         CREATE TABLE raw.orders (id int, total numeric, note text);
         INSERT INTO raw.orders VALUES (1, 10, 'a'), (2, 20, 'b'), (3, 30, 'c');
         CREATE TABLE raw.copy (id bigint, total numeric, note text, extra date);
         INSERT INTO raw.copy VALUES (1, 10.004, 'a'), (2, 20, 'x'), (4, 40, 'd')",
    );
    world.model("s.orders", ORDERS, "SELECT id, total, note FROM raw.orders");
    world.model("s.same", "kind FULL", "SELECT 1 AS id");
    world.model("s.inline", "kind EMBEDDED", "SELECT 1 AS id");
    world.release();
    let edited = "SELECT id, total + id - 1 AS total, note FROM raw.orders WHERE id < 3";
    world.model("s.orders", ORDERS, edited);
    world.model("s.new", "kind VIEW", "SELECT 1 AS id");
    world.ship(&world.plan_with(json!({"environment": "dev"})));
    world
}

fn with(mut request: Value, more: Value) -> Value {
    request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    request
}

fn audit(world: &World, environment: &str, request: Value) -> Value {
    let audit = world.ci().post(&format!("environments/{environment}/audits"), request).expect(202);
    world.ci().get(&format!("audits/{}?wait=120", audit["id"].as_str().unwrap())).expect(200)
}

#[test]
fn two_tables_compare_under_the_rules_of_the_request() {
    let world = shop();
    let diff = |more| {
        world.diff(with(json!({"source": "raw.orders", "target": "raw.copy", "key": ["id"]}), more))
    };
    let plain = diff(json!({}));
    assert_eq!((&plain["status"], counts(&plain)), (&json!("succeeded"), [1, 1, 2, 0]));
    let schema = &plain["tables"][0]["schema"];
    assert_eq!(pluck(&schema["added"], "name"), json!(["extra"]));
    assert_eq!(pluck(&schema["retyped"], "name"), json!(["id"]));

    assert_eq!(counts(&diff(json!({"key": []}))), [3, 3, 0, 0]);
    assert_eq!(counts(&diff(json!({"where": "id < 3 -- not the last"}))), [0, 0, 2, 0]);
    let listed = world.ci().get("diffs").expect(200);
    assert_eq!(pluck(&pluck(&listed["items"], "rows"), "added"), json!([0, 3, 1]));

    assert_eq!(counts(&diff(json!({"tolerance": {"total": 0.005}}))), [1, 1, 1, 1]);
    for choice in [json!({"ignore": ["note", "id", "extra"]}), json!({"columns": ["total"]})] {
        let chosen = diff(choice);
        assert_eq!(counts(&chosen), [1, 1, 1, 1]);
        assert_eq!(chosen["tables"][0]["diff"]["ignored"], json!(["note"]));
    }
}

#[test]
fn a_model_is_what_its_environment_serves_matched_on_its_grain() {
    let world = shop();
    for request in [
        json!({"source": "s.orders", "target": "s__dev.orders"}),
        json!({"source": "s.orders", "target": "s.orders", "target_environment": "dev"}),
    ] {
        let diff = world.diff(request);
        assert_eq!(counts(&diff), [0, 1, 1, 1]);
        assert_eq!(diff["tables"][0]["target"], json!({"name": "s.orders", "environment": "dev"}));
    }
    let diff = world.diff(json!({"source": "s.orders", "target": "raw.copy"}));
    assert_eq!(counts(&diff), [1, 1, 2, 0]);

    let both = json!({"source_environment": "prod", "target_environment": "dev"});
    let diff = world.diff(both.clone());
    assert_eq!(counts(&diff), [1, 1, 1, 1]);
    assert_eq!(pluck(&pluck(&diff["tables"], "target"), "name"), json!(["s.new", "s.orders"]));
    assert_eq!(counts(&world.diff(with(both.clone(), json!({"select": ["s.new"]})))), [1, 0, 0, 0]);

    let partly = world.diff(with(both, json!({"where": "1 / (id - 2) < 9"})));
    assert_eq!((&partly["status"], &partly["rows"]), (&json!("failed"), &Value::Null));
    assert_contains(
        &partly["error"],
        "`s.orders` in `dev` could not be compared: division by zero",
    );
    assert_eq!(counts(&partly["tables"][0]), [1, 0, 0, 0]);
}

#[test]
fn a_bad_request_is_refused_with_its_cause() {
    let world = shop();
    for (flaw, status, cause) in [
        (json!({"target": null}), 422, "needs `source` and `target`"),
        (json!({"target": "s.order"}), 404, "did you mean `s.orders`?"),
        (json!({"target": "s.new"}), 404, "neither a model in `prod` nor a source"),
        (json!({"target": "s__dev.new", "target_environment": "prod"}), 404, "in `prod`"),
        (json!({"target": "s.inline"}), 422, "is embedded"),
        (json!({"target": "_assent.names"}), 422, "Assent's own"),
        (json!({"target": "pg_catalog.pg_class"}), 422, "the warehouse's own"),
        (json!({"target": "information_schema.tables"}), 422, "the warehouse's own"),
        (json!({"target": "a; b"}), 422, "is not a name"),
        (json!({"target_environment": "absent"}), 404, "no environment `absent`"),
        (json!({"select": ["s.orders"]}), 422, "goes with two environments"),
        (json!({"key": ["extra"]}), 422, "`s.orders` in `prod` has no column `extra`"),
        (json!({"columns": ["extra"]}), 422, "share no column `extra`"),
        (json!({"ignore": ["notes"]}), 422, "did you mean `note`?"),
        (json!({"tolerance": {"sum": 1}}), 422, "share no column `sum`"),
        (json!({"tolerance": {"total": -1}}), 422, "is negative"),
        (json!({"where": "true; SELECT 1"}), 422, "ends the statement"),
        (json!({"where": "true) OR (true"}), 422, "nothing opens"),
        (json!({"where": "EXISTS (TABLE _assent.names)"}), 422, "Assent's own"),
        (json!({"where": "extra IS NULL"}), 422, "does not exist"),
        (json!({"keys": ["id"]}), 422, "unknown field"),
    ] {
        let request = with(json!({"source": "s.orders", "target": "raw.copy"}), flaw);
        assert_contains(world.ci().post("diffs", request).expect(status), cause);
    }
    world.ci().post("environments/absent/audits", json!({})).expect(404);
    world.ci().post("environments/prod/audits", json!({"select": ["s.absent"]})).expect(422);
    assert_eq!(world.state().run("SELECT count(*) FROM inquiries"), "0");
}

#[test]
fn an_inquiry_only_reads_and_stays_in_its_project() {
    let world = shop();
    world.sql("CREATE SEQUENCE raw.counter; GRANT ALL ON raw.counter TO PUBLIC");
    let filter = "nextval('raw.counter') > 0";
    let diff = world.diff(json!({"source": "s.same", "target": "s.same", "where": filter}));
    assert_contains(&diff["error"], "read-only transaction");

    let id = diff["id"].as_str().unwrap();
    world.ci().get(&format!("audits/{id}")).expect(404);
    world.ci().post("/v1/projects", json!({"name": "other"})).expect(201);
    world.ci().get(&format!("/v1/projects/other/diffs/{id}")).expect(404);
    let theirs = json!({"source": "s__dev.orders", "target": "raw.orders"});
    world.ci().post("/v1/projects/other/diffs", theirs).expect(404);
}

#[test]
fn audits_run_on_the_rows_that_are_served_now() {
    let mut world = World::new();
    world.sql("CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT 1 AS n");
    world.model("s.live", "kind VIEW, audits (not_null(columns := (n)))", "SELECT n FROM raw.t");
    world.model("s.apart", "kind FULL, audits (not_null(columns := (n)))", "SELECT 1 AS n");
    let small = "AUDIT (name small, standalone true); SELECT * FROM s.live WHERE n > 1";
    world.file("audits/small.sql", small);
    let source = "- name: raw.t\n  columns: {n: int}\n  audits:\n    - {name: accepted_range, column: n, max_v: 5}\n";
    world.file("external_models.yaml", source);
    world.release();
    let failing = |report: &Value| {
        let audits = report["audits"].as_array().unwrap();
        let failing = audits.iter().filter(|audit| audit["outcome"] != "passed");
        json!([
            report["passed"],
            audits.len(),
            Vec::from_iter(failing.map(|audit| &audit["model"]))
        ])
    };
    assert_eq!(failing(&audit(&world, "prod", json!({}))), json!([true, 4, []]));
    world.sql("INSERT INTO raw.t VALUES (2)");
    assert_eq!(failing(&audit(&world, "prod", json!({}))), json!([true, 4, [null]]));
    world.sql("TRUNCATE raw.t; INSERT INTO raw.t VALUES (NULL)");
    let of = |model: &str| failing(&audit(&world, "prod", json!({"select": [model]})));
    assert_eq!(of("s.live"), json!([false, 3, ["s.live"]]));
    assert_eq!(of("s.apart"), json!([true, 1, []]));
}

#[test]
fn the_command_line_diffs_and_audits() {
    let world = shop();
    let token = token(SECRET, json!({"sub": "ci", "roles": ["shop:submitter"]}));
    let assent = |line: &str, code| {
        let mut command = assent();
        command.args(["--url", &world.api.url, "--token", &token, "--project", "shop"]);
        run(command, line, code)
    };
    let shown = assent("diff --environments prod dev", 0);
    for part in
        ["From nothing to `s.new` in `dev`", "matched on id", "20 → 21", "In 2 models: 1 added"]
    {
        assert_contains(&shown, part);
    }
    assert_contains(assent("diff s.orders -e prod dev", 0), "1 removed, 1 changed, 1 unchanged");
    assert_contains(assent("diff -e prod dev -s s.same", 0), "the same snapshots");
    let shown =
        assent("diff raw.orders raw.copy --key id --ignore note --tolerance total=0.005", 0);
    for part in ["1 removed, 2 unchanged", "left out: `note`", "within 0.005", "60 → 70.004"] {
        assert_contains(&shown, part);
    }
    let report = assent("diff raw.orders raw.copy --columns id,note --where id<3 --json", 0);
    assert_eq!(counts(&report.parse().unwrap()), [1, 1, 0, 1]);
    assert_contains(assent("diff s.orders s.orders --where 1/(id-1)>0", 1), "division by zero");
    assert_contains(assent("diff s.orders raw.copy --key extra", 1), "no column `extra`");
    for wrong in ["diff", "diff s.orders", "diff -e prod", "diff s.a s.b --tolerance total"] {
        assent(wrong, 2);
    }

    assert_contains(assent("audit dev", 0), "1 of 1 audit passed in dev");
    let table = world.state().run(
        "SELECT relation FROM snapshots s JOIN environments e ON e.id = environment_id
         WHERE model = 's.orders' AND e.name = 'dev'",
    );
    world.sql(&format!("UPDATE {table} SET total = NULL"));
    assert_contains(assent("audit dev -s s.orders", 1), "on s.orders fails on 2 rows");
    assent("audit", 0);
}
