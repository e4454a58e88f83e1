//! Registered warehouses: what is refused, what an outage touches, and what their logins keep apart.

mod apart;
mod registering;

use std::collections::BTreeMap;

use crate::support::*;

fn register(world: &World, name: &str) -> Reply {
    world.ci().post("/v1/warehouses", json!({"name": name, "engine": "postgres"}))
}

/// `shop` is in the first of these warehouses, and each of the others has a project of its own
/// name. They share the world's database. The default warehouse is in the one that this also gives.
pub fn world_in(warehouses: &[&str], settings: &[(&str, &str)]) -> (World, Databases) {
    let (default, databases) = (Databases::create(), Databases::create());
    let mut all: BTreeMap<_, _> = default.settings();
    all.insert("ASSENT_DATABASE_URL".into(), CLUSTER.url("state", &databases.state));
    all.extend(warehouses.iter().flat_map(|name| CLUSTER.logins_for(name, &databases.warehouse)));
    all.extend(settings.iter().map(|(name, value)| (name.to_string(), value.to_string())));
    let world = World::without_project(databases, all);
    for (at, warehouse) in warehouses.iter().enumerate() {
        register(&world, warehouse).expect(201);
        let name = if at == 0 { "shop" } else { warehouse };
        let project = json!({"name": name, "warehouse": warehouse, "scheduler": false});
        world.ci().post("/v1/projects", project).expect(201);
    }
    (world, default)
}

/// The plan for `prod`, once it is built.
fn plan_in(world: &World, project: &str, files: Value) -> Value {
    let plans = format!("/v1/projects/{project}/plans");
    let plan = world.ci().post(&plans, json!({"environment": "prod", "files": files})).expect(202);
    world.ci().get(&format!("{plans}/{}?wait=120", plan["id"].as_str().unwrap())).expect(200)
}

#[track_caller]
pub fn release_in(world: &World, project: &str, files: Value) {
    let plan = plan_in(world, project, files);
    let path = format!("/v1/projects/{project}/plans/{}", plan["id"].as_str().unwrap());
    let reviewer = world.with_claims(json!({"sub": "reviewer", "roles": ["*:reviewer"]}));
    let review = json!({"decision": "approve", "digest": plan["digest"]});
    assert_eq!(plan["status"], "in_review", "{}", plan["error"]);
    reviewer.post(&format!("{path}/reviews"), review).expect(201);
    world.ci().post(&format!("{path}/promote"), json!({})).expect(202);
    assert_eq!(world.ci().get(&format!("{path}?wait=120")).expect(200)["status"], "released");
}
