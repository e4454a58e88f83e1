//! Assent destroys nothing that it does not own.

use crate::support::*;

fn world() -> World {
    let mut world = World::new();
    world.model("s.t", "kind FULL", "SELECT 1 AS a, 2 AS b");
    world.release();
    world.sql("CREATE SCHEMA bi");
    world
}

fn obstacles(world: &mut World, query: &str) -> String {
    world.model("s.t", "kind FULL", query);
    findings(&world.plan(), "consumer").join("\n")
}

#[test]
fn grants_options_and_comments_survive_any_change_of_shape() {
    let mut world = world();
    world.sql(
        "GRANT SELECT ON s.t TO pg_monitor WITH GRANT OPTION; GRANT SELECT (a) ON s.t TO PUBLIC;
         GRANT SELECT (b) ON s.t TO pg_signal_backend;
         ALTER VIEW s.t SET (security_barrier); COMMENT ON VIEW s.t IS 'it''s ours'; COMMENT ON COLUMN s.t.a IS 'key';
         ALTER DEFAULT PRIVILEGES FOR ROLE assent_publisher IN SCHEMA s GRANT SELECT ON TABLES TO pg_read_all_stats",
    );
    let dress = "SELECT ARRAY(SELECT g::text FROM unnest(relacl) g WHERE g::text NOT LIKE 'assent%'), reloptions,
                        obj_description(c.oid), attacl, col_description(c.oid, attnum)
                 FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attname = 'a' WHERE c.oid = 's.t'::regclass";
    let before = world.sql(dress);
    for (query, row) in
        [("SELECT 3 AS a, 4 AS b, 5 AS c", "3,4,5"), ("SELECT 'x' AS z, 6::bigint AS a", "x,6")]
    {
        world.model("s.t", "kind FULL", query);
        world.release();
        assert_eq!((world.sql(dress), world.sql("TABLE s.t")), (before.clone(), row.into()));
    }
}

#[test]
fn a_view_that_would_break_blocks_the_plan() {
    let mut world = world();
    world.sql("CREATE VIEW bi.report AS SELECT a FROM s.t");
    assert_eq!(obstacles(&mut world, "SELECT 9 AS a, 2 AS b, 3 AS c"), "");
    assert_eq!(
        obstacles(&mut world, "SELECT 2 AS b"),
        "blocked s.t: view bi.report uses `a` of `s.t`, which this plan drops or retypes"
    );
    assert_contains(
        obstacles(&mut world, "SELECT 1 AS a"),
        "view bi.report depends on it and Assent may not recreate that",
    );
    world.remove("s.t");
    assert_eq!(
        findings(&world.plan(), "consumer"),
        ["blocked s.t: view bi.report depends on `s.t`, which goes away"]
    );
}

#[test]
fn whatever_a_drop_would_take_with_it_blocks_the_plan() {
    let mut world = world();
    world.sql(
        "CREATE MATERIALIZED VIEW bi.copy AS SELECT a FROM s.t;
         CREATE TABLE bi.boxed (row s.t);
         CREATE FUNCTION bi.first() RETURNS int RETURN (SELECT a FROM s.t);
         CREATE FUNCTION bi.ignore() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
         CREATE TRIGGER guard INSTEAD OF INSERT ON s.t FOR EACH ROW EXECUTE FUNCTION bi.ignore()",
    );
    let found = obstacles(&mut world, "SELECT 1 AS a");
    for object in
        ["materialized view bi.copy", "table bi.boxed", "function bi.first()", "trigger guard"]
    {
        assert_contains(&found, object);
    }
}

#[test]
fn views_that_the_publisher_may_recreate_are_carried_over() {
    let mut world = world();
    let owner = format!("bi_{}", &world.databases.warehouse[10..22]);
    world.sql(&format!(
        "CREATE ROLE {owner}; GRANT {owner} TO assent_publisher; GRANT ALL ON SCHEMA bi TO {owner};
         GRANT USAGE ON SCHEMA s TO {owner}; GRANT SELECT ON s.t TO {owner}; SET ROLE {owner};
         CREATE VIEW bi.low WITH (security_barrier) AS SELECT a FROM s.t;
         CREATE VIEW bi.high AS SELECT low.a + t.a AS sum FROM bi.low, s.t;
         COMMENT ON VIEW bi.high IS 'Top'; GRANT SELECT ON bi.high TO pg_monitor"
    ));
    let dress = "SELECT relname, relowner::regrole, relacl, reloptions, obj_description(oid)
                 FROM pg_class WHERE relnamespace = 'bi'::regnamespace ORDER BY 1";
    let before = world.sql(dress);
    world.model("s.t", "kind FULL", "SELECT 0 AS first, 5 AS a");
    world.release();
    assert_eq!((world.sql("TABLE bi.high"), world.sql(dress)), ("10".into(), before));
}

#[test]
fn a_view_made_after_the_approval_stops_the_swap() {
    let mut world = world();
    world.model("s.t", "kind FULL", "SELECT 1 AS a");
    let plan = world.plan();
    world.approve(&plan);
    world.sql("CREATE VIEW bi.late AS SELECT b FROM s.t");
    let plan = world.promote(&plan);
    assert_eq!(plan["status"], "blocked");
    assert_contains(&plan["error"], "view bi.late uses `b`");
    assert_eq!(world.sql("TABLE bi.late"), "2");
}

#[test]
fn a_name_that_something_else_holds_is_blocked() {
    let mut world = world();
    world.sql("CREATE TABLE bi.facts AS SELECT 'theirs' AS whose");
    world.model("bi.facts", "kind FULL", "SELECT 'ours' AS whose");
    assert_contains(
        &findings(&world.plan(), "consumer")[0],
        "held by table bi.facts, which Assent does not own",
    );

    world.remove("bi.facts");
    world.ci().post("/v1/projects", json!({"name": "other"})).expect(201);
    let plan = world
        .ci()
        .post("/v1/projects/other/plans", json!({"environment": "prod", "files": world.files}))
        .expect(202);
    let plan = world
        .ci()
        .get(&format!("/v1/projects/other/plans/{}?wait=120", plan["id"].as_str().unwrap()))
        .expect(200);
    assert_contains(
        &findings(&plan, "consumer")[0],
        "blocked s.t: the name `s.t` is held by a view of another project",
    );
}

#[test]
fn removing_a_model_leaves_what_has_taken_its_place() {
    let mut world = world();
    world.sql("DROP VIEW s.t; CREATE VIEW s.t AS SELECT 'theirs'");
    world.remove("s.t");
    world.release();
    assert_eq!(world.sql("TABLE s.t"), "theirs");
}

#[test]
fn a_projects_own_grants_follow_its_files() {
    let mut world = world();
    world.sql("GRANT SELECT ON s.t TO pg_signal_backend");
    let readers = "SELECT has_table_privilege('pg_monitor', 's.t', 'SELECT'), has_schema_privilege('pg_monitor', 's', 'USAGE'),
                          has_table_privilege('pg_signal_backend', 's.t', 'SELECT')";
    for (grants, expected) in [("grants ('select' = ['pg_monitor'])", "t,t,t"), ("", "f,t,t")] {
        world.model("s.t", &format!("kind FULL, {grants}"), "SELECT 1 AS a, 2 AS b");
        assert_eq!(change(&world.release(), "s.t")["change"], "metadata");
        assert_eq!(world.sql(readers), expected);
    }
    world.model("s.t", "kind FULL, grants ('select' = ['absent'])", "SELECT 1 AS a, 2 AS b");
    assert_contains(
        &findings(&world.plan(), "consumer")[0],
        "the role `absent`, which does not exist",
    );
}

#[test]
fn a_view_that_reads_by_position_is_not_recreated_over_other_columns() {
    let mut world = world();
    world.sql(
        "GRANT ALL ON SCHEMA bi TO assent_publisher; SET ROLE assent_publisher;
         CREATE VIEW bi.renamed AS SELECT x FROM s.t AS t (x, y);
         CREATE VIEW bi.whole AS SELECT to_jsonb(t) AS doc FROM s.t AS t;
         CREATE VIEW bi.named AS SELECT a, n FROM s.t, (VALUES (1)) AS v (n)",
    );
    let found = obstacles(&mut world, "SELECT 2 AS b, 1 AS a");
    assert!(
        found.contains("bi.renamed reads whole rows")
            && found.contains("bi.whole")
            && !found.contains("bi.named"),
        "{found}"
    );
}
