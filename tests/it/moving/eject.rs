//! An ejection leaves every row, reader and policy, and a record that verifies without a service.

use nix::sys::signal::Signal;

use super::*;

const KINDS: &str = "SELECT string_agg(relname || ' ' || relkind::text, ', ' ORDER BY relname)
                     FROM pg_class WHERE relnamespace = 's'::regnamespace AND relkind <> 'i'";

#[test]
fn it_leaves_plain_tables_with_their_readers_and_policies() {
    let mut production = Production::of_dbt();
    let (tool, analyst) = (production.tool.clone(), production.analyst.clone());
    production.entrust(&tool);
    production.entrust(&analyst);
    // One policy can become row security. The other is on a table that a view reads unfiltered.
    let rules = format!(
        "policies:
  current: {{models: [s.customers], role: {analyst}, rows: valid_to IS NULL}}
  early: {{models: [s.events], role: {analyst}, rows: id < 3}}
tags: {{pii: {{columns: [s.staff.name], restricted: true}}}}"
    );
    production.world.file("governance.yaml", &rules);
    production.world.file("seeds/staff.csv", "name\nzq\n");
    production.world.model("s.staff", "kind SEED (path '../seeds/staff.csv')", "");
    production.world.model("s.live", "kind VIEW", "SELECT count(*) AS n FROM raw.events");
    production.world.ship(&production.plan("adopt", json!("dbt")));
    let world = &production.world;
    world.run("prod", "2024-01-05T01:00:00Z");
    world.sql(&format!("GRANT SELECT ON s.latest, s.live TO {analyst}"));
    let seen = || {
        let views =
            ["TABLE bi.report", "SELECT tier FROM s.customers", "TABLE s.latest", "TABLE s.live"];
        views.map(|sql| production.as_analyst(sql))
    };
    assert_eq!(seen(), ["all,4,2", "gold", "2024-01-04", "5"]);

    let refusal = |owner: &str| world.ci().post("ejections", json!({"owner": owner})).expect(409);
    assert_contains(refusal("assent_reader"), "submitted SQL runs with the rights of");
    world.sql("CREATE MATERIALIZED VIEW bi.stored AS TABLE s.totals");
    let refused = refusal(&tool);
    assert_contains(&refused, "materialized view bi.stored is bound");
    assert_contains(&refused, "the view `s.live` reads `raw.events`");
    world.sql(&format!("DROP MATERIALIZED VIEW bi.stored; GRANT SELECT ON raw.events TO {tool}"));

    let repo = Repo::new();
    let admin = token(SECRET, json!({"sub": "admin", "roles": ["shop:admin"]}));
    let mut eject = repo.assent(world);
    eject.env("ASSENT_TOKEN", admin).args(["eject", "--owner", &tool, "--to", "out"]);
    let output = eject.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_contains(
        String::from_utf8_lossy(&output.stderr),
        "Only a steward can export `seeds/staff.csv`",
    );

    // Nothing that is left needs Assent.
    assert_eq!(world.staged(), "0");
    world.sql("DROP SCHEMA _assent_data CASCADE; INSERT INTO raw.events VALUES (7, '2024-01-07')");
    assert_eq!(
        world.sql(KINDS),
        "customers r, events v, events__unfiltered r, latest v, live v, staff r, totals r"
    );
    assert_eq!(seen(), ["all,4,2", "gold", "2024-01-04", "6"]);
    let as_tool =
        format!("SET ROLE {tool}; UPDATE s.customers SET id = 1; SELECT count(*) FROM s.customers");
    assert_eq!(world.sql(&as_tool), "2");
    let around = format!("SET ROLE {analyst}; TABLE s.events__unfiltered");
    assert_contains(world.connect("superuser").try_run(&around).unwrap_err(), "permission denied");
    assert_eq!(world.ci().get("environments/prod").expect(200)["release"], json!(null));

    let out = repo.path().join("out");
    let read = |path: &str| std::fs::read_to_string(out.join(path)).ok();
    assert_eq!(read("code/governance.yaml"), Some(rules));
    assert_eq!(read("code/seeds/staff.csv"), None);
    assert_contains(read("log.jsonl").unwrap(), r#""action":"eject""#);
    let verify = ["verify", "record.jsonl", "--key", "signing-key.pub", "--plan", "plans/1.json"];
    assert!(assent().current_dir(&out).args(verify).output().unwrap().status.success());
}

#[test]
fn it_waits_for_readers_outlasts_a_crash_and_can_be_adopted_again() {
    let (mut world, heir) = (World::new(), format!("heir_{}", uuid::Uuid::new_v4().simple()));
    world.model("s.days", "kind INCREMENTAL_UNMANAGED", "SELECT @end_ds AS ds");
    world.release_at(JANUARY_4);
    world.sql(&format!("CREATE ROLE {heir}; GRANT {heir} TO assent_publisher"));
    let new = json!({"owner": heir});
    world.ci().post("environments/prod/freeze", json!({"reason": "Audit."})).expect(200);
    assert_contains(world.ci().post("ejections", new.clone()).expect(409), "is frozen");
    world.ci().send("DELETE", "environments/prod/freeze", String::new()).expect(200);

    let mut reader = world.connect("superuser");
    reader.run("BEGIN; TABLE s.days");
    let started = world.ci().post("ejections", new).expect(202);
    eventually("the copy", || (world.staged() == "1").then_some(()));
    // The views are replaced, and the process dies before it can record that.
    let mut state = world.state();
    state.run("BEGIN; SELECT FROM projects FOR UPDATE");
    assert_eq!(world.sql(KINDS), "days v");
    drop(reader);
    eventually("the table", || (world.sql(KINDS) == "days r").then_some(()));
    world.restart(Signal::SIGKILL);
    drop(state);
    world.state().run("UPDATE jobs SET available_at = now(), failures = 0");
    let path = format!("ejections/{}?wait=120", started["id"].as_str().unwrap());
    assert_eq!(world.ci().get(&path).expect(200)["status"], "succeeded");

    world.sql(&format!(
        "SET ROLE {heir}; INSERT INTO s.days VALUES ('by hand'); CREATE TABLE s.more ()"
    ));
    let options = json!({"takeover": {"mode": "adopt", "from": "dbt"}});
    world.ship(&world.plan_with(json!({"options": options, "execution_time": JANUARY_4})));
    assert_eq!(world.sql("SELECT * FROM s.days ORDER BY 1"), "2024-01-03\nby hand");
}
