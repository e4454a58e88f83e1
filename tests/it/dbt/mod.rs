//! The dbt project in `tests/dbt`, against the tables that dbt built from it.

mod real;

use std::path::PathBuf;

use crate::support::*;

/// What each step does to the sources, and when the models are then built.
const STEPS: [(&str, &str); 2] =
    [("first", "2024-01-04T00:30:00Z"), ("second", "2024-01-06T00:30:00Z")];

fn fixture(path: &str) -> PathBuf {
    repository().join("tests/dbt").join(path)
}

fn read(path: &str) -> String {
    std::fs::read_to_string(fixture(path)).unwrap()
}

/// With the project's files as they are on disk, and its sources as they are at first.
fn world() -> World {
    let (mut world, root) = (World::new(), fixture("project"));
    world.files.clear();
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let path = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
            world.file(path, &std::fs::read_to_string(entry.path()).unwrap());
        }
    }
    world.sql(&read("first.sql"));
    world
}

/// Every table and view of the project, with its columns, their types and its rows.
fn tables(world: &World) -> String {
    let mut sql = world.connect("superuser");
    sql.run("SET TIME ZONE 'UTC'");
    let relations = sql.run(
        "SELECT c.oid::regclass || ' (' || string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' ORDER BY attnum) || ')'
         FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
         WHERE relnamespace::regnamespace::text LIKE 'lib%' AND relkind IN ('r', 'v', 'm')
         GROUP BY c.oid ORDER BY c.oid::regclass::text COLLATE \"C\"",
    );
    let table = |heading: &str| {
        let name = heading.split(' ').next().unwrap();
        format!(
            "{heading}\n{}\n",
            sql.run(&format!("SELECT t::text COLLATE \"C\" FROM {name} t ORDER BY 1"))
        )
    };
    relations.lines().map(table).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn assert_same(dbt: &str, assent: &str) {
    let diff = similar::TextDiff::from_lines(dbt, assent);
    assert!(dbt == assent, "{}", diff.unified_diff().header("dbt", "assent"));
}

#[test]
fn its_files_give_the_tables_that_dbt_built_in_a_first_and_a_second_run() {
    let world = world();
    let plan = world.plan_with(json!({"execution_time": STEPS[0].1}));
    assert_eq!(plan["status"], "in_review", "{} {:#}", plan["error"], plan["findings"]);
    let failed = findings(&plan, "audit");
    assert_eq!(failed.len(), 1, "{failed:?}");
    assert_contains(&failed[0], "not_null_member_totals_fees");
    let approvals = plan["approvals"].as_array().unwrap();
    let group = approvals.iter().find(|it| it["product"] == "circulation").unwrap();
    assert_eq!(group["owners"], json!(["circulation", "desk@example.com"]));
    world.ship(&plan);
    assert_same(&read("first.txt"), &tables(&world));

    world.sql(&read("second.sql"));
    let run = world.run("prod", STEPS[1].1);
    assert_eq!(run["status"], "succeeded", "{run:#}");
    assert_same(&read("second.txt"), &tables(&world));

    let stored =
        world.state().run("SELECT count(*) FROM files f WHERE f::text LIKE '%PGPASSWORD%'");
    assert_eq!(stored, "0");
}

/// A project in the schema `s` over `raw.t`, which has the ids 1 and 2.
fn small(files: &[(&str, &str)]) -> World {
    let mut world = World::new();
    world.files.clear();
    world.file("dbt_project.yml", "name: small\nmodels: {+materialized: table}");
    world.file("dbt_target.yml", "schema: s");
    files.iter().for_each(|(path, text)| world.file(path, text));
    world.sql("CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT generate_series(1, 2) AS id");
    world
}

#[test]
fn an_edit_keeps_an_incremental_models_rows_and_a_restatement_starts_it_afresh() {
    let model = |version: &str| {
        format!(
            "{{{{ config(materialized='incremental', unique_key='id', on_schema_change='append_new_columns') }}}}
             select id, {{{{ is_incremental() }}}} as came_later {version} from raw.t
             {{% if is_incremental() %}} where id > (select max(id) from {{{{ this }}}}) {{% endif %}}"
        )
    };
    let history =
        "{% snapshot h %}{{ config(unique_key='id', strategy='check', check_cols='all') }}
                   select id, came_later from {{ ref('m') }}{% endsnapshot %}";
    let mut world = small(&[("models/m.sql", &model("")), ("snapshots/h.sql", history)]);
    world.release_at("2024-01-02T00:30:00Z");
    world.file("models/m.sql", &model(", 'new' as version"));
    world.sql("INSERT INTO raw.t VALUES (3)");
    world.release_at("2024-01-02T01:00:00Z");
    assert_eq!(world.run("prod", "2024-01-03T00:30:00Z")["status"], "succeeded");
    assert_eq!(world.sql("SELECT * FROM s.m ORDER BY id"), "1,f,\\N\n2,f,\\N\n3,t,new");

    let restate =
        json!({"options": {"restate": ["s.m"]}, "execution_time": "2024-01-03T01:00:00Z"});
    world.ship(&world.plan_with(restate));
    assert_eq!(world.sql("SELECT * FROM s.m ORDER BY id"), "1,f,new\n2,f,new\n3,f,new");
    assert_eq!(world.run("prod", "2024-01-04T00:30:00Z")["status"], "succeeded");
    let versions = "SELECT came_later, dbt_valid_to FROM s.h WHERE id = 3 ORDER BY dbt_valid_from";
    assert_eq!(world.sql(versions), "t,2024-01-04 00:30:00\nf,\\N");

    world.files.remove("snapshots/h.sql");
    world.file("models/h.sql", "select 1 as id");
    assert_eq!(world.plan()["status"], "blocked", "a snapshot's history would be lost");
}

#[test]
fn a_test_across_models_waits_for_both_and_an_exposures_owner_is_asked() {
    let mut world = small(&[
        ("models/a.sql", "select id from raw.t"),
        ("models/slow.sql", "select id from raw.t"),
        ("models/z.sql", "select id from {{ ref('slow') }}"),
        (
            "models/s.yml",
            "models: [{name: a, columns: [{name: id, tests: [{relationships: {to: ref('z'), field: id}}]}]}]
exposures: [{name: report, type: dashboard, owner: {email: me@example.com}, depends_on: [ref('a')]}]",
        ),
    ]);
    world.release_at("2024-01-02T00:30:00Z");
    world.sql("INSERT INTO raw.t VALUES (3)");
    let run = world.run("prod", "2024-01-03T00:30:00Z");
    assert_eq!(run["status"], "succeeded", "{}", run["error"]);

    world.file("models/a.sql", "select id + 1 as id from raw.t");
    let plan = world.plan();
    assert_eq!(plan["status"], "blocked");
    assert_contains(findings(&plan, "audit").concat(), "relationships_a_id__id__ref_z_");
    assert_contains(pluck(&plan["approvals"], "owners"), "me@example.com");
}
