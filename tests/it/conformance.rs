//! Plays the stories in `tests/conformance`, whose README gives their form.

use std::collections::BTreeSet;

use crate::support::*;

/// Each case is a test on PostgreSQL, and one on Trino unless it is listed with a reason.
macro_rules! cases {
    ($($case:ident)*; only on PostgreSQL: $($alone:ident: $reason:literal,)*) => {
        $(#[test] fn $case() { on_postgres(stringify!($case)) })*
        $(#[doc = $reason] #[test] fn $alone() { on_postgres(stringify!($alone)) })*
        mod trino {
            $(#[test] #[ignore = "needs Trino: make trino-test"]
            fn $case() { super::on_trino(stringify!($case)) })*
        }
        const LISTED: &[&str] = &[$(stringify!($case),)* $(stringify!($alone),)*];
    };
}

cases! {
    change_add_column change_alias_rename change_cosmetic change_distinct
    change_drop_unread_column change_filter_column change_first_aggregate change_natural_join
    change_set_returning change_through_star change_union change_unread_column change_where
    format_custom_audit format_jinja format_macros format_sql_macros
    kind_full_view_embedded kind_seed
    safe_long_name safe_seed_text safe_view_follows_parent
    kind_destructive_change kind_effective_from kind_forward_only kind_partition
    kind_restatement kind_scd2_by_column kind_scd2_by_time kind_self_reference
    kind_time_column_format kind_time_macros kind_time_range kind_time_range_hourly
    kind_time_range_lookback kind_time_range_without_filter kind_unique_key
    safe_audit_before_publish safe_null_key safe_parent_due_later safe_scd2_history
    safe_widen_type
    python_macro python_model;

    only on PostgreSQL:
    change_whole_row: "Trino cannot use a table's alias as a value, and has no jsonb.",
    format_header_syntax: "It expects a column's name to keep its capitals.",
    safe_consumer_objects: "It asks HAS_TABLE_PRIVILEGE about the role pg_monitor.",
}

#[test]
fn every_case_is_listed() {
    let paths = std::fs::read_dir(repository().join("tests/conformance"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let cases = paths.filter(|path| path.extension().is_some_and(|extension| extension == "case"));
    let on_disk: BTreeSet<_> =
        cases.map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned()).collect();
    assert_eq!(on_disk, LISTED.iter().map(|name| name.to_string()).collect());
}

fn on_postgres(case: &str) {
    let python = if case.starts_with("python_") { python() } else { String::new() };
    play(case, World::with(&[("ASSENT_PYTHON", &python)]));
}

/// The files stay in PostgreSQL's SQL, which the service translates.
fn on_trino(case: &str) {
    let mut world = World::on_trino(&[("ASSENT_PYTHON", &python())]);
    world.dialect("postgres");
    play(case, world);
}

fn play(case: &str, mut world: World) {
    let text = std::fs::read_to_string(repository().join(format!("tests/conformance/{case}.case")))
        .unwrap();
    let mut released = Value::Null;
    for step in text.split("\n--- ").skip(1) {
        let (head, body) = step.split_once('\n').unwrap_or((step, ""));
        let (must_fail, head) =
            head.strip_prefix("refused ").map_or((false, head), |head| (true, head));
        let (verb, argument) = head.split_once(' ').unwrap_or((head, ""));
        let outcome = match verb {
            "file" => {
                world.file(argument, &format!("{}\n", body.trim_end_matches('\n')));
                Ok(())
            }
            "sql" => match &mut world.lake {
                Some(lake) => lake.run_postgres(body),
                None => world.connect("superuser").try_run(body).map(drop),
            },
            "release" => release(&world, argument).map(|plan| released = plan),
            "run" => run(&world, argument),
            "rebuilt" => same(&rebuilt(&released), body),
            "rows" => same(&rows(&world, argument), body),
            _ => panic!("unknown step: {head}"),
        };
        match (outcome, must_fail) {
            (Err(cause), false) => panic!("--- {head}\n{cause}"),
            (Ok(()), true) => panic!("--- refused {head}\nit went through"),
            _ => {}
        }
    }
}

fn same(actual: &[String], expected: &str) -> Result<(), String> {
    let (actual, expected) = (actual.join("\n"), expected.trim_end_matches('\n'));
    if actual == expected {
        Ok(())
    } else {
        Err(format!("expected:\n{expected}\nfound:\n{actual}"))
    }
}

fn release(world: &World, argument: &str) -> Result<Value, String> {
    let (time, options) = argument.split_once(' ').unwrap_or((argument, "{}"));
    let reply =
        world.submit(json!({"execution_time": time, "options": options.parse::<Value>().unwrap()}));
    if reply.status == 422 {
        return Err(format!("{:#}", reply.body));
    }
    let mut plan = world.settled(&reply.expect(202));
    if plan["status"] == "in_review" || plan["status"] == "approved" {
        world.approve(&plan);
        plan = world.promote(&plan);
    }
    if plan["status"] == "released" {
        Ok(plan)
    } else {
        Err(format!("{} {:#}", plan["error"], plan["findings"]))
    }
}

fn run(world: &World, time: &str) -> Result<(), String> {
    let run = world.run("prod", time);
    if run["status"] == "succeeded" { Ok(()) } else { Err(format!("{run:#}")) }
}

fn rebuilt(plan: &Value) -> Vec<String> {
    let changes =
        plan["changes"].as_array().unwrap().iter().filter(|change| change["rebuild"] == true);
    let models: BTreeSet<_> =
        changes.map(|change| change["model"].as_str().unwrap().to_owned()).collect();
    models.into_iter().collect()
}

fn rows(world: &World, relation: &str) -> Vec<String> {
    let sql = format!("SELECT * FROM {relation}");
    let csv = world.lake.as_ref().map_or_else(|| psql_csv(world, &sql), |lake| lake.csv(&sql));
    let mut lines: Vec<_> = csv.lines().map(String::from).collect();
    lines[1..].sort();
    lines
}

fn psql_csv(world: &World, sql: &str) -> String {
    let url = CLUSTER.url("superuser", &world.databases.warehouse);
    let mut psql = assent();
    psql.args(["psql", "-X", "--csv", "-P", r"null=\N", "-d", &url, "-c", sql]);
    let output =
        psql.env("ASSENT_HOME", &CLUSTER.folder).env("PGCLIENTENCODING", "UTF8").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
