//! Unchanged files are neither sent nor stored again.

use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::http::{HeaderMap, Method, Uri};

use crate::cli::run;
use crate::plans::{raise_two_totals, shop};
use crate::support::*;

/// Passes requests on to the service, and keeps the body of each that has files.
fn watch(world: &World) -> (String, Arc<Mutex<Vec<Value>>>) {
    let (service, bodies) = (world.api.url.clone(), Arc::new(Mutex::new(vec![])));
    let seen = bodies.clone();
    let forward = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
        let json: Value = serde_json::from_slice(&body).unwrap_or_default();
        seen.lock().unwrap().extend(json.get("files").is_some().then_some(json));
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let request = client.request(method, format!("{service}{uri}")).headers(headers).body(body);
        let answer = request.send().await.unwrap();
        (answer.status(), answer.bytes().await.unwrap())
    };
    (listen(axum::Router::new().fallback(forward)), bodies)
}

#[test]
fn the_commands_send_only_what_differs_and_the_plan_is_the_same() {
    let (mut world, repo) = (shop(), Repo::new());
    let stored = |world: &World| world.state().run("SELECT count(*) FROM files");
    assert_eq!(stored(&world), "4");
    raise_two_totals(&mut world);
    world.remove("s.count");
    repo.commit(&world, "a@example.com", "Raise two totals");

    let (url, bodies) = watch(&world);
    for line in ["plan --json", "ci --json"] {
        let mut command = repo.assent(&world);
        command.env("ASSENT_URL", &url);
        let plan: Value = serde_json::from_str(&run(command, line, 3)).unwrap();
        assert_eq!(pluck(&plan["changes"], "change"), json!(["direct", "indirect", "removed"]));
        assert_eq!(plan["bundle"], world.submit(json!({})).expect(202)["bundle"]);
    }
    let bodies = bodies.lock().unwrap();
    assert_eq!(bodies.len(), 3);
    for body in bodies.iter() {
        let paths = Vec::from_iter(body["files"].as_object().unwrap().keys());
        assert_eq!(paths, ["models/s.orders.sql"]);
        assert_eq!(body["base"]["without"], json!(["models/s.count.sql"]));
    }
    assert_eq!(stored(&world), "5");
}

#[test]
fn a_base_is_a_bundle_of_the_project_and_gives_no_restricted_seed_away() {
    let mut world = World::new();
    assert_eq!(world.ci().get("manifest").expect(200), json!({"bundle": null, "files": {}}));
    world.model("s.untagged", "kind SEED (path '../people.csv')", "");
    world.file("people.csv", "id,email\n1,a@example.com\n");
    let older = &world.release()["bundle"];
    world.files.retain(|_, text| !text.contains("s.untagged"));
    world.model("s.people", "kind SEED (path '../people.csv')", "");
    world.file("governance.yaml", "tags: {pii: {columns: [s.people.email], restricted: true}}");
    let bundle = &world.release()["bundle"];
    let manifest = world.ci().get("manifest?environment=dev").expect(200);
    assert_eq!((&manifest["bundle"], &manifest["files"]["people.csv"]), (bundle, &Value::Null));
    assert_contains(&manifest["files"]["governance.yaml"], "sha256:");

    // After a restart, from the state database alone.
    world.restart(nix::sys::signal::Signal::SIGTERM);
    for bundle in [bundle, older] {
        let unsent = json!({"files": {}, "base": {"bundle": bundle}});
        assert_contains(world.submit(unsent).expect(422), "`people.csv` holds restricted values");
    }
    let seed = json!({"people.csv": "id,email\n1,a@example.com\n"});
    let same = world.plan_with(json!({"files": seed, "base": {"bundle": bundle}}));
    assert_eq!((&same["bundle"], &same["changes"]), (bundle, &json!([])));
    let typo = json!({"files": {}, "base": {"bundle": bundle, "without": ["peple.csv"]}});
    assert_contains(world.submit(typo).expect(422), "no file `peple.csv`");

    world.ci().post("/v1/projects", json!({"name": "other"})).expect(201);
    let borrowed = json!({"environment": "prod", "base": {"bundle": bundle}});
    assert_contains(world.ci().post("/v1/projects/other/plans", borrowed).expect(422), "no bundle");
}
