//! Managing environments, and the janitor.

use crate::kinds::*;
use crate::support::*;

fn objects(world: &World) -> usize {
    let sql = "SELECT count(*) FROM pg_class WHERE relnamespace = '_assent_data'::regnamespace AND relkind IN ('r', 'v')";
    world.sql(sql).parse().unwrap()
}

fn sweep(world: &World, dry_run: bool) -> Value {
    world.ci().post("janitor", json!({"dry_run": dry_run})).expect(200)
}

pub fn age_releases(world: &World) {
    // Only a superuser can get round the trigger that keeps records as they are.
    world.state().run(
        "SET session_replication_role = replica;
         UPDATE releases SET released_at = now() - interval '8 days',
             record = record || jsonb_build_object('released_at', now() - interval '8 days')",
    );
}

fn version(world: &mut World, version: u32) {
    world.model("s.t", "kind FULL", &format!("SELECT {version} AS version"));
    world.model("s.v", "kind VIEW", "SELECT * FROM s.t");
}

fn await_gone(world: &World, environment: &str) {
    eventually("the deletion", || {
        (world.ci().get(&format!("environments/{environment}")).status == 404).then_some(())
    });
}

#[test]
fn the_janitor_keeps_what_is_served_planned_or_can_be_returned_to() {
    let mut world = World::new();
    for number in [1, 2] {
        version(&mut world, number);
        world.release();
    }
    version(&mut world, 3);
    world.plan_with(json!({"key": "pr"}));
    version(&mut world, 4);
    let open = world.plan_with(json!({"key": "pr"}));

    assert_eq!((sweep(&world, true)["dropped"].as_array().unwrap().len(), objects(&world)), (2, 8));
    assert_eq!((&sweep(&world, false)["kept"], objects(&world)), (&json!([]), 6));

    age_releases(&world);
    assert_contains(
        world.ci().post("releases/2/rollback", json!({})).expect(409),
        "more than 7 days old",
    );
    let gone = sweep(&world, true)["dropped"]
        .as_array()
        .unwrap()
        .iter()
        .find(|name| name.to_string().contains("s__v"))
        .cloned();
    world.sql(&format!("DROP VIEW {}", gone.unwrap().as_str().unwrap()));
    assert_eq!(
        (sweep(&world, false)["dropped"].as_array().unwrap().len(), objects(&world)),
        (2, 4)
    );
    assert_eq!(sweep(&world, false)["dropped"], json!([]));
    world.ship(&open);
    assert_eq!(world.sql("TABLE s.v"), "4");
}

#[test]
fn displaced_rows_go_when_the_window_closes() {
    let mut world = events();
    world.model("s.daily", DAILY, TOTALS);
    world.release_at(&day(5));
    world.ship(
        &world.plan_with(json!({"execution_time": day(5), "options": {"restate": ["s.daily"]}})),
    );
    sweep(&world, false);
    assert_eq!(objects(&world), 2);
    age_releases(&world);
    sweep(&world, false);
    assert_eq!((objects(&world), totals(&world, "s.daily")), (1, "1 2 3 4".into()));
}

#[test]
fn an_environment_expires_unless_it_is_pinned_and_keeps_what_it_reads_until_then() {
    let mut world = World::new();
    version(&mut world, 1);
    world.release();
    world.model("s.own", "kind FULL", "SELECT generate_series(1, 1000) AS n");
    for environment in ["old", "kept"] {
        world.ship(&world.plan_with(json!({"environment": environment})));
    }
    world.ci().send("PATCH", "environments/kept", json!({"pinned": true}).to_string()).expect(200);
    assert!(world.ci().get("environments/old").expect(200)["bytes"].as_u64().unwrap() > 30_000);
    world.remove("s.own");
    version(&mut world, 2);
    world.release();
    age_releases(&world);
    world.state().run("UPDATE environments SET touched_at = now() - interval '8 days'");

    assert_eq!(sweep(&world, false)["environments"], json!(["old"]));
    await_gone(&world, "old");
    assert_eq!(sweep(&world, false)["dropped"].as_array().unwrap().len(), 1);
    assert_eq!(
        world.sql("SELECT to_regnamespace('s__old'), (TABLE s__kept.v), (TABLE s.v)"),
        "\\N,1,2"
    );
    world.ship(&world.plan_with(json!({"environment": "old"})));
    assert_eq!(world.sql("TABLE s__old.v"), "2");
}

#[test]
fn deleting_spares_what_is_protected_or_built_on() {
    let mut world = World::new();
    version(&mut world, 1);
    world.ship(&world.plan_with(json!({"environment": "dev"})));
    let delete =
        |name: &str| world.ci().send("DELETE", &format!("environments/{name}"), String::new());
    delete("prod").expect(409);
    world.sql("CREATE VIEW public.mine AS TABLE s__dev.v");
    assert_contains(delete("dev").expect(409), "view public.mine");
    world.sql("DROP VIEW public.mine");
    delete("dev").expect(202);
    await_gone(&world, "dev");
}

#[test]
fn a_protected_environment_has_a_gate_and_tables_of_its_own() {
    let mut world = World::new();
    version(&mut world, 1);
    world.release();
    world.ci().post("environments", json!({"name": "staging", "protected": true})).expect(201);
    world.ci().post("environments", json!({"name": "Staging"})).expect(409);
    world
        .ci()
        .send("PATCH", "environments/prod", json!({"protected": false}).to_string())
        .expect(409);
    let plan = world.plan_with(json!({"environment": "staging"}));
    assert_eq!(
        (&plan["status"], &change(&plan, "s.t")["rebuild"]),
        (&json!("in_review"), &json!(true))
    );

    let unreviewed = world.plan_with(json!({"environment": "dev"}));
    world
        .ci()
        .send("PATCH", "environments/dev", json!({"protected": true}).to_string())
        .expect(200);
    assert_eq!(world.read(&unreviewed)["status"], "stale");
}
