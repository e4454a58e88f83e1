//! Statements around a model's query, hooks, and plans that override what is rebuilt.

use crate::plans::{raise_two_totals, shop};
use crate::support::*;

const INDEXES: &str = "SELECT string_agg(substring(indexdef FROM 'USING.*'), '; ' ORDER BY substring(indexdef FROM 'USING.*'))
                       FROM pg_indexes WHERE schemaname = '_assent_data'";

#[test]
fn statements_act_on_staging_and_their_fittings_reach_the_snapshot() {
    let mut world = World::new();
    world.sql(
        "CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT n AS id FROM generate_series(1, 3) n",
    );
    let body = "CREATE TEMP TABLE doubled AS SELECT id * 2 AS id FROM raw.t;
                SELECT id FROM doubled;
                DELETE FROM @this_model WHERE id = 4;
                ALTER TABLE @this_model ADD CHECK (id < 10);
                CREATE INDEX IF NOT EXISTS by_id ON @this_model (id);";
    world.model("s.a", "kind FULL", body);
    world.release_at("2024-01-02T00:30:00Z");
    assert_eq!(
        (world.sql("TABLE s.a"), world.sql(INDEXES)),
        ("2\n6".into(), "USING btree (id)".into())
    );

    world.model("s.a", "kind FULL", &body.replace("@this_model (id)", "@this_model (id DESC)"));
    assert_eq!(change(&world.release_at("2024-01-02T01:00:00Z"), "s.a")["rebuild"], false);
    assert_eq!(world.sql(INDEXES), "USING btree (id DESC)");

    world.sql("INSERT INTO raw.t VALUES (5)");
    assert_contains(
        &world.run("prod", "2024-01-03T00:30:00Z")["error"],
        "violates check constraint",
    );
    assert_eq!((world.sql("TABLE s.a"), world.staged()), ("2\n6".into(), "0".into()));
}

#[test]
fn a_constraint_cannot_make_the_publisher_run_what_it_likes() {
    let mut world = World::new();
    world.sql("CREATE FUNCTION public.anything() RETURNS boolean VOLATILE LANGUAGE plpgsql AS 'BEGIN RETURN true; END'");
    world.model(
        "s.a",
        "kind FULL",
        "SELECT 1 AS id; ALTER TABLE @this_model ADD CHECK (anything());",
    );
    assert_contains(&world.plan()["error"], "IMMUTABLE");
}

#[test]
fn hooks_run_around_plans_and_runs() {
    let mut world = World::new();
    world.sql(
        "CREATE TABLE public.log (n serial, line text);
         CREATE FUNCTION public.note(text) RETURNS void SECURITY DEFINER LANGUAGE sql AS 'INSERT INTO public.log (line) VALUES ($1)'",
    );
    let hooks = "before_all: [\"SELECT note('before ' || @this_env)\"]\nafter_all: [\"SELECT note('after')\"]";
    world.file("config.yaml", &format!("model_defaults: {{dialect: postgres}}\n{hooks}"));
    world.model("s.a", "kind FULL", "SELECT 1 AS id");
    world.release();
    world.run_with("prod", json!({}));
    assert_eq!(
        world.sql("SELECT string_agg(line, '; ' ORDER BY n) FROM log"),
        "before prod; after; before prod; after"
    );
}

#[test]
fn a_category_overrides_lineage_and_downward_is_suspicious() {
    let mut world = shop();
    raise_two_totals(&mut world);
    let plan = |category: &str| {
        world.plan_with(json!({"options": {"categories": {"s.orders": category}}}))
    };
    assert_eq!(pluck(&plan("breaking")["changes"], "rebuild"), json!([true, true, true]));
    let lowered = plan("non_breaking");
    assert_eq!(pluck(&lowered["changes"], "model"), json!(["s.orders"]));
    assert_contains(&findings(&lowered, "analysis")[0], "suspicious s.orders");
    world.ship(&lowered);
    assert_eq!(world.sql("TABLE s.revenue"), "550");
}

#[test]
fn select_takes_only_the_chosen_edits() {
    let mut world = shop();
    raise_two_totals(&mut world);
    world.model("s.count", "kind FULL, owner support", "SELECT -1 AS n");
    world.model("s.new", "kind FULL", "SELECT 1 AS id");
    let plan = world.plan_with(json!({"options": {"select": ["s.orders"]}}));
    assert_eq!(pluck(&plan["changes"], "model"), json!(["s.orders", "s.revenue"]));
    world.submit(json!({"options": {"select": ["s.absent"]}})).expect(422);
}

#[test]
fn what_cannot_be_analysed_builds_and_is_rebuilt_with_its_parent() {
    let mut world = shop();
    world.model(
        "s.odd",
        "kind FULL",
        "SELECT o.id FROM s.orders AS o WHERE o.id BETWEEN SYMMETRIC 2 AND 1",
    );
    assert_contains(
        findings(&world.release(), "analysis").concat(),
        "s.odd: it is taken to read every column",
    );
    raise_two_totals(&mut world);
    assert_eq!(change(&world.release(), "s.odd")["rebuild"], true);
    assert_eq!(world.sql("SELECT count(*) FROM s.odd"), "2");
}

#[test]
fn a_source_that_gains_a_column_waits_for_the_next_plan() {
    let mut world = shop();
    world.model("s.copy", "kind FULL", "SELECT * FROM raw.orders WHERE id = 1");
    world.release_at("2024-01-02T01:00:00Z");
    world.sql("ALTER TABLE raw.orders ADD note text DEFAULT 'new'");
    assert_eq!(world.run("prod", "2024-01-03T00:30:00Z")["status"], "succeeded");
    assert_eq!(world.sql("TABLE s.copy"), "1,10");
    let plan = world.release();
    assert_contains(findings(&plan, "schema").concat(), "its source `raw.orders` gains `note`");
    assert_eq!(
        (pluck(&plan["changes"], "model"), world.sql("TABLE s.copy")),
        (json!(["s.copy"]), "1,10,new".into())
    );
}

#[test]
fn a_constraint_is_rehearsed_and_reaches_a_table_only_with_its_release() {
    let mut world = World::new();
    let query = "SELECT 1 AS id FROM generate_series(1, 2);";
    world.model("s.a", "kind FULL", query);
    world.model("s.b", "kind FULL", "SELECT 1 AS id");
    world.release();
    world.model("s.a", "kind FULL", &format!("{query} CREATE UNIQUE INDEX ON @this_model (id);"));
    assert_contains(
        findings(&world.plan(), "audit").concat(),
        "blocked s.a: its indexes and constraints do not hold",
    );

    world.model("s.a", "kind FULL", &format!("{query} CREATE INDEX ON @this_model (id);"));
    let plan = world.plan();
    world.approve(&plan);
    world.sql("UPDATE _assent.markers SET plan = gen_random_uuid()");
    assert_eq!(
        (world.promote(&plan)["status"].as_str(), world.sql(INDEXES).as_str()),
        (Some("approved"), r"\N")
    );
}

#[test]
fn a_rollback_rebuilds_a_child_that_an_override_left_in_place() {
    let mut world = shop();
    raise_two_totals(&mut world);
    let options = json!({"categories": {"s.orders": "non_breaking"}});
    world.ship(
        &world.plan_with(json!({"options": options, "execution_time": "2024-01-02T01:00:00Z"})),
    );
    world.run("prod", "2024-01-03T00:30:00Z");
    assert_eq!(world.sql("TABLE s.revenue"), "552");
    world.ship(&world.settled(&world.ci().post("releases/2/rollback", json!({})).expect(202)));
    assert_eq!(world.sql("TABLE s.revenue"), "550");
}

#[test]
fn a_rollback_brings_in_no_column_that_a_source_has_gained() {
    let mut world = shop();
    for columns in ["*", "id"] {
        world.model(
            "s.copy",
            "kind FULL",
            &format!("SELECT {columns} FROM raw.orders WHERE id = 1"),
        );
        world.release();
    }
    world.sql("ALTER TABLE raw.orders ADD secret text DEFAULT 'x'");
    world.ship(&world.settled(&world.ci().post("releases/3/rollback", json!({})).expect(202)));
    assert_eq!(world.sql("TABLE s.copy"), "1,10");
}

#[test]
fn an_audit_cannot_go_on_reading_a_model_that_is_removed() {
    let mut world = shop();
    world.file(
        "audits/a.sql",
        "AUDIT (name known); SELECT * FROM @this_model WHERE id NOT IN (SELECT n FROM s.count)",
    );
    world.model("s.ten", "kind FULL, audits (known)", "SELECT 10 AS id");
    world.release();
    world.remove("s.count");
    assert_contains(world.submit(json!({})).expect(422), "`s.ten` reads `s.count`");
}
