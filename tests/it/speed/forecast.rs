//! Impact-only plans.

use crate::cli::run;
use crate::plans::{raise_two_totals, shop};
use crate::support::*;

fn forecast(world: &World, fields: Value) -> Value {
    let mut body = json!({"environment": "prod", "files": world.files});
    body.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    world.ci().post("impact", body).expect(200)
}

#[test]
fn it_tells_what_the_plan_then_does_and_leaves_no_trace() {
    let mut world = shop();
    world.file(
        "governance.yaml",
        "consumers: {board: {type: dashboard, owners: [bi], reads: [s.revenue]}}",
    );
    world.release();
    raise_two_totals(&mut world);
    world.model("s.copy", "kind FULL, owner ops", "SELECT id FROM s.orders");
    world.model("s.view", "kind VIEW, owner ops", "SELECT id FROM s.orders");
    let traces = || {
        let state = "SELECT (SELECT count(*) FROM plans), (SELECT count(*) FROM files), count(*) FROM environments";
        (world.state().run(state), world.sql("SELECT count(*) FROM pg_class"))
    };
    let before = traces();
    let (told, for_dev) =
        (forecast(&world, json!({})), forecast(&world, json!({"environment": "dev"})));
    assert_eq!(traces(), before);

    assert_eq!(
        pluck(&told["changes"], "model"),
        json!(["s.orders", "s.copy", "s.revenue", "s.view"])
    );
    assert_eq!(pluck(&told["changes"], "rows"), json!([10, 10, 1, 0]));
    assert_eq!(pluck(&told["asked"], "owners"), json!([["ops"], ["sales"]]));
    assert_eq!(pluck(&told["asked_if_moved"], "owners"), json!([["bi"], ["finance"]]));
    assert_eq!((&for_dev["changes"], &for_dev["asked"]), (&told["changes"], &json!([])));

    let plan = world.plan();
    for field in ["model", "change", "rebuild", "reasons"] {
        assert_eq!(pluck(&told["changes"], field), pluck(&plan["changes"], field));
    }
    assert_eq!(
        pluck(&plan["approvals"], "owners"),
        json!([["bi"], ["finance"], ["ops"], ["sales"]])
    );
}

#[test]
fn it_finds_what_a_rule_would_lose_and_who_reads_a_model_that_goes() {
    let mut world = shop();
    world.file(
        "governance.yaml",
        "metrics: {takings: {model: s.count, expression: SUM(n)}}\n\
         consumers: {board: {type: dashboard, owners: [bi], reads: [s.revenue]}}",
    );
    world.release();
    world.model("s.count", "kind FULL, owner support", "SELECT COUNT(*) AS orders FROM s.orders");
    world.files.retain(|_, text| !text.contains("name s.revenue"));
    let told = forecast(&world, json!({}));
    assert_eq!(told["findings"][0]["grade"], "blocked");
    assert_contains(&told["findings"], "`takings` reads what the plan takes away");
    assert_contains(pluck(&told["asked"], "owners"), "bi");
}

#[test]
fn a_restatement_counts_the_rows_of_its_days() {
    let mut world = World::new();
    world.sql("CREATE TABLE t AS SELECT DATE '2024-01-01' + n % 10 AS day FROM generate_series(1, 1000) n");
    let query = "SELECT day FROM public.t WHERE day BETWEEN @start_date AND @end_date";
    world.model("s.a", "kind INCREMENTAL_BY_TIME_RANGE (time_column day)", query);
    assert_eq!(forecast(&world, json!({}))["changes"][0]["rows"], Value::Null);
    world.release_at("2024-01-11T00:30:00Z");
    let options = json!({"restate": ["s.a"], "start": "2024-01-02", "end": "2024-01-04"});
    let told = &forecast(&world, json!({"files": {}, "options": options}))["changes"][0];
    assert_eq!((&told["change"], &told["rows"]), (&json!("restated"), &json!(300)));
}

#[test]
fn the_command_prints_it_and_exits_by_what_is_known_to_block() {
    let (mut world, repo) = (World::shop(&[]), Repo::new());
    world.release();
    world.orders("total * 2");
    repo.commit(&world, "a@example.com", "Double the totals");
    let printed = run(repo.assent(&world), "plan --impact-only", 0);
    assert_contains(
        &printed,
        "It would change 2 models, make 2 new tables, and write about 10 rows.",
    );
    assert_contains(&printed, "1 approval from sales");

    let rules = world.files["governance.yaml"]
        .replace("restricted: true", "restricted: true, never_in: [h.*]");
    world.file("governance.yaml", &rules);
    world.model("h.staff", "kind FULL, owner people", "SELECT email FROM s.orders");
    repo.commit(&world, "a@example.com", "Leak the addresses");
    assert_contains(run(repo.assent(&world), "plan --impact-only", 4), "where it must never be");
}
