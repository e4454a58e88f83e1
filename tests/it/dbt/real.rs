//! With dbt itself, which comes from PyPI, so that these are left to `scripts/dbt`.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{STEPS, assert_same, fixture, read, tables, world};
use crate::support::*;

const WAITING_FOR_REVIEW: i32 = 3;

fn program() -> PathBuf {
    Path::new(&std::env::var_os("ASSENT_TEST_TOOLS").expect("`scripts/dbt` sets it")).join("dbt")
}

/// Runs it in `repo`, with what the profile needs to reach the world's warehouse. Gives its output.
#[track_caller]
fn run(mut command: Command, repo: &Repo, world: &World, exit: i32) -> String {
    let url: url::Url = CLUSTER.url("superuser", &world.databases.warehouse).parse().unwrap();
    command.current_dir(repo.path()).env("DO_NOT_TRACK", "1").env("PGTZ", "UTC");
    command.env("PGUSER", url.username()).env("PGPASSWORD", url.password().unwrap());
    command.env("PGPORT", url.port().unwrap().to_string()).env("PGDATABASE", &url.path()[1..]);
    let output = command.output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(exit), "{said}");
    said
}

#[test]
#[ignore = "run by scripts/dbt"]
fn dbt_and_assent_build_the_same_tables() {
    let (mut theirs, ours, repo) = (world(), world(), Repo::new());
    // The days that each of Assent's builds covers.
    let windows = [["2024-01-01", "2024-01-04"], ["2024-01-03", "2024-01-06"]];
    for ((step, time), [start, end]) in STEPS.into_iter().zip(windows) {
        if step == "first" {
            ours.release_at(time);
        } else {
            for world in [&theirs, &ours] {
                world.sql(&read("second.sql"));
            }
            assert_eq!(ours.run("prod", time)["status"], "succeeded");
        }
        let clock = format!(
            "{{% macro postgres__snapshot_get_time() %}}timestamp '{time}'{{% endmacro %}}"
        );
        theirs.file("macros/clock.sql", &clock);
        repo.commit(&theirs, "dbt@example.com", step);
        let mut dbt = Command::new(program());
        dbt.args(["build", "--event-time-start", start, "--event-time-end", end]);
        assert_contains(run(dbt, &repo, &theirs, 0), "WARN=1 ERROR=0");

        let (built, recorded) = (tables(&theirs), format!("{step}.txt"));
        if std::env::var_os("ASSENT_TEST_RECORD").is_some() {
            std::fs::write(fixture(&recorded), &built).unwrap();
        }
        assert_same(&built, &tables(&ours));
        assert_same(&built, &read(&recorded));
    }
}

#[test]
#[ignore = "run by scripts/dbt"]
fn the_client_asks_dbt_about_jinja_that_queries_the_warehouse() {
    let (mut world, repo) = (world(), Repo::new());
    world.file(
        "models/increments/by_plan.sql",
        "{% set found = run_query('select distinct plan from ' ~ source('desk', 'members') ~ ' order by 1') %}
         select {% for plan in (found.columns[0].values() if execute else []) %}
           count(*) filter (where plan = '{{ plan }}') as {{ plan }},
         {% endfor %} {{ is_incremental() }} as came_later, '{1}'::int[] as braces
         from {{ ref('stg_members') }}",
    );
    repo.commit(&world, "dbt@example.com", "first");
    let refused = world.submit(json!({})).expect(422);
    assert_contains(&refused, "models/increments/by_plan.sql");
    assert_contains(&refused, "`run_query` needs dbt itself");

    let mut assent = repo.assent(&world);
    assent.env("ASSENT_DBT", program()).args(["plan", "prod", "--execution-time", STEPS[0].1]);
    run(assent, &repo, &world, WAITING_FOR_REVIEW);
    let plan = world.ship(&world.read(&world.ci().get("plans").expect(200)["items"][0]));
    let found = findings(&plan, "analysis").join("\n");
    assert_contains(
        &found,
        "suspicious lib_history.by_plan: dbt compiled it against the warehouse",
    );
    assert_contains(&found, "suspicious lib_history.by_plan: dbt compiled it once");
    assert_eq!(world.run("prod", STEPS[1].1)["status"], "succeeded");
    let rows =
        world.sql("SELECT basic, family, came_later, braces FROM lib_history.by_plan ORDER BY 3");
    assert_eq!(rows, "2,1,f,{1}\n2,1,t,{1}");
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}
