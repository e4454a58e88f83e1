//! The gate and what stands round it: reviews, rebases, emergencies, rollbacks, status and the log.

mod carry_over;
mod detours;
mod drift;
mod emergency;
mod inbox;
mod log;
mod promotion;
mod rebase;
mod reviews;
mod rollback;
mod status;

use crate::support::*;

/// `s.a` and `s.b`, released, which the teams `a` and `b` own and which share only a source.
fn two_teams() -> World {
    let mut world = World::with(&[("ASSENT_TICK_SECONDS", "1")]);
    world.sql("CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT generate_series(1, 5) AS id");
    ["a", "b"].iter().for_each(|team| edit(&mut world, team, 0));
    world.release();
    world
}

fn edit(world: &mut World, team: &str, version: u32) {
    let query = format!("SELECT id, id * 0 + {version} AS version FROM raw.t");
    world.model(&format!("s.{team}"), &format!("kind FULL, grain id, owner {team}"), &query);
}

fn owner(world: &World, team: &str) -> Api {
    world.reviewer(&format!("{team}-lead"), &[team])
}

fn keyed(world: &World) -> Value {
    world.plan_with(json!({"key": "pr-1"}))
}

fn versions(world: &World) -> String {
    world.sql("SELECT (SELECT max(version) FROM s.a), (SELECT max(version) FROM s.b)")
}

fn satisfied(plan: &Value) -> Value {
    pluck(&plan["approvals"], "satisfied")
}

fn status_of(world: &World, product: &str) -> Value {
    let catalog = world.with_claims(json!({"sub": "catalog", "roles": ["shop:catalog"]}));
    let status = catalog.get(&format!("products/{product}/status")).expect(200);
    assert_eq!(status["safe_to_use"], status["reasons"] == json!([]));
    status
}
