//! An adoption keeps history, readers and the other tool's tables.

use super::*;

const IDS: &str = "SELECT string_agg(id::text, ' ' ORDER BY id) FROM s.events";
const TIERS: &str = "SELECT string_agg(tier, ' ' ORDER BY tier) FROM s.customers";

fn state() -> Value {
    json!({"sqlmesh": {"schema": "sqlmesh"}})
}

fn taken<'a>(plan: &'a Value, model: &str) -> &'a Value {
    let models = plan["takeover"]["models"].as_array();
    let models = models.unwrap_or_else(|| panic!("{}", plan["error"]));
    models.iter().find(|it| it["model"] == model).unwrap()
}

fn go_back(world: &World, plan: &Value) {
    let repo = Repo::new();
    let show =
        repo.assent(world).args(["show", plan["id"].as_str().unwrap(), "--way-back"]).output();
    world.sql(&String::from_utf8(show.unwrap().stdout).unwrap());
}

#[test]
fn sqlmesh_hands_over_its_history_with_what_it_writes_until_the_release() {
    let production = Production::of_sqlmesh();
    let world = &production.world;
    assert_contains(findings(&world.plan(), "consumer").concat(), "`assent adopt` takes it over");
    let lost = production.plan("adopt", json!({"sqlmesh": {"schema": "absent"}}));
    assert_contains(&lost["error"], "`sqlmesh state export`");

    // Its views are redefined where they stand, which takes no right over their readers'.
    production.entrust(&production.tool);
    let plan = production.plan("adopt", state());
    let built = json!([{"start": "2024-01-01T00:00:00Z", "end": "2024-01-04T00:00:00Z"}]);
    assert_eq!(taken(&plan, "s.events")["kept"], json!({"intervals": built, "basis": "recorded"}));
    assert_eq!(counts(change(&plan, "s.events")), [0, 0, 0, 3]);
    assert_contains(&plan["summary"], "Every row and column is the same as SQLMesh's.");
    assert_eq!(plan["status"], "in_review");

    world.sql("INSERT INTO sqlmesh__s.events VALUES (40, '2024-01-04')");
    production.record("events", "04", "05", "'7', false");
    world.ship(&plan);
    assert_eq!(production.as_analyst("TABLE bi.report"), "all,4,4");

    world.sql("UPDATE raw.customers SET tier = 'platinum'");
    assert_eq!(world.run("prod", "2024-01-06T01:00:00Z")["status"], "succeeded");
    assert_eq!(world.sql(IDS), "1 2 3 5 40");
    assert_eq!(production.as_analyst(TIERS), "gold new platinum");
    assert_eq!(world.ci().get("environments/prod/drift").expect(200)["drift"], json!([]));
    assert_contains(world.ci().post("releases/1/rollback", json!({})).expect(409), "an adoption");

    go_back(world, &plan);
    assert_eq!(world.sql(&format!("SET ROLE {}; {IDS}", production.tool)), "1 2 3 40");
    assert_eq!(production.as_analyst("TABLE bi.report"), "all,3,4");
}

#[test]
fn dbt_tables_are_set_aside_and_their_readers_follow_the_names() {
    let production = Production::of_dbt();
    let Production { world, tool, analyst } = &production;
    let blockers = || findings(&production.plan("adopt", json!("dbt")), "consumer").join("\n");
    assert_contains(blockers(), &format!(r#"GRANT "{tool}" TO "assent_publisher";"#));
    production.entrust(tool);
    world.sql("CREATE MATERIALIZED VIEW bi.stored AS TABLE s.events");
    let found = blockers();
    assert_contains(&found, &format!(r#"GRANT "{analyst}" TO "assent_publisher";"#));
    assert_contains(&found, "blocked s.events: materialized view bi.stored is bound");
    production.entrust(analyst);
    world.sql(&format!("DROP MATERIALIZED VIEW bi.stored; GRANT INSERT ON s.events TO {analyst}"));

    let plan = production.plan("adopt", json!("dbt"));
    // The latest day that has rows may be unfinished, so that one is computed again.
    assert_eq!(taken(&plan, "s.events")["kept"]["intervals"][0]["end"], "2024-01-03T00:00:00Z");
    assert_contains(findings(&plan, "takeover").concat(), "can write it today");
    world.approve(&plan);

    // A write that is still uncommitted when the copy is checked is waited for, and then copied.
    let mut writer = world.connect("superuser");
    writer.run("BEGIN; INSERT INTO s.events VALUES (20, '2024-01-02')");
    world.start_promotion(&plan).expect(202);
    eventually("the swap to wait", || {
        world.read(&plan)["progress"].to_string().contains("is writing s.events").then_some(())
    });
    writer.run("COMMIT");
    let released = world.settled(&plan);
    assert_eq!(released["status"], "released", "{}", released["error"]);

    world.run("prod", "2024-01-05T01:00:00Z");
    assert_eq!(production.as_analyst(IDS), "1 2 3 4 20");
    assert_eq!(production.as_analyst("TABLE bi.report"), "all,5,5");
    assert_eq!(production.as_analyst(TIERS), "gold new");
    assert_eq!(world.sql("TABLE s.latest"), "2024-01-04");
    assert_eq!(world.sql("SELECT col_description('s.events'::regclass, 1)"), "By hand");
    let writes = format!(
        "SELECT has_table_privilege('{analyst}', 's.events', 'INSERT'), has_table_privilege('{tool}', 's.events', 'INSERT')"
    );
    assert_eq!(world.sql(&writes), "f,f");
    let aside = taken(&plan, "s.events")["fate"]["set_aside"]["name"].as_str().unwrap();
    assert_eq!(world.sql(&format!("SET ROLE {tool}; SELECT count(*) FROM {aside}")), "4");

    go_back(world, &plan);
    world.sql(&format!("SET ROLE {tool}; INSERT INTO s.events VALUES (9, '2024-01-09')"));
    assert_eq!(production.as_analyst(IDS), "1 2 3 9 20");
    assert_eq!(production.as_analyst("TABLE bi.report"), "all,3,5");
    assert_eq!(world.sql("TABLE s.latest"), "2024-01-09");
}

#[test]
fn the_latest_batch_that_dbt_merges_is_not_taken_on_trust() {
    let mut production = Production::of_dbt();
    let batched = "kind INCREMENTAL_BY_UNIQUE_KEY (unique_key id, batch_size 1)";
    production.world.model("s.events", batched, EVENTS_QUERY);
    production.world.sql("DELETE FROM s.events WHERE id = 3");
    let plan = production.plan("adopt", json!("dbt"));
    assert_eq!(counts(change(&plan, "s.events")), [1, 0, 0, 2]);
    let found = findings(&plan, "takeover").concat();
    assert_contains(found, "review s.events: dbt is taken to have built 2024-01-01 to 2024-01-02");
}

#[test]
fn what_does_not_fit_the_code_is_kept_and_named() {
    let mut production = Production::of_sqlmesh();
    production.entrust(&production.tool);
    let query = EVENTS_QUERY.replace("id, ds", "id::bigint AS id, ds, 1 AS extra");
    production.world.model("s.events", EVENTS, &query);
    let history = "kind SCD_TYPE_2_BY_COLUMN (unique_key id, columns (id))";
    production.world.model("s.customers", history, "SELECT id FROM raw.customers");
    let world = &production.world;

    // This export lacks one model, and has a gap that the source can no longer fill.
    let built =
        json!({"s.events": [{"start": "2024-01-02T00:00:00Z", "end": "2024-01-04T00:00:00Z"}]});
    let plan = production.plan("adopt", json!({"sqlmesh_export": {"built": built}}));
    let found = findings(&plan, "takeover").join("\n");
    for expected in [
        "suspicious s.customers: no interval of it was found in SQLMesh's state",
        "suspicious s.customers: the code does not give `tier`",
        "suspicious s.events: against what SQLMesh serves, 1 row removed, of 3 before; 2024-01-01 is computed",
        "review s.events: it keeps `id` as integer and not bigint",
        "expected s.totals: it keeps `label` as character varying and not text",
    ] {
        assert_contains(&found, expected);
    }

    // What is taken over is what was reviewed.
    world.approve(&plan);
    world.sql("CREATE OR REPLACE VIEW s.latest AS SELECT min(ds) AS ds FROM sqlmesh__s.events");
    let stopped = world.promote(&plan);
    assert_eq!(stopped["status"], "blocked");
    assert_contains(&stopped["error"], "the view `s.latest` has been altered since");
    assert_eq!(world.sql(IDS), "1 2 3");
}
