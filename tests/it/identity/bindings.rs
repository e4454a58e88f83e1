//! Role bindings.

use super::provider::Provider;
use super::{accepting, bind, delete, me, start};
use crate::support::*;

#[test]
fn a_binding_holds_at_once_on_every_replica_and_for_its_issuer_only() {
    let (corp, partner) = (Provider::start(), Provider::start());
    let (world, _issuers) = start(&[(&corp, json!({})), (&partner, json!({"name": "partner"}))]);
    let (_replica, url) = Process::serve(&world.settings);
    let claims = json!({"groups": ["data"]});
    let member = Api::new(&url).bearer(&corp.token(claims.clone()));

    member.get("plans").expect(403);
    let binding = bind(&world, "corp", json!({"group": "data"}), "viewer");
    member.get("plans").expect(200);
    for other in [partner.token(claims), corp.token(json!({"sub": "data"}))] {
        assert_eq!(me(&world, &other).expect(200)["roles"], json!([]));
    }
    world.with_claims(json!({"sub": "corp:u1", "groups": ["data"]})).get("plans").expect(403);
    assert_eq!(world.ci().get("bindings").expect(200)["items"], json!([binding]));

    delete(&world.ci(), "bindings", &binding).expect(200);
    member.get("plans").expect(403);
    let log =
        world.ci().get(&format!("log?subject={}", binding["id"].as_str().unwrap())).expect(200);
    assert_eq!(pluck(&log["items"], "action"), json!(["unbind_role", "bind_role"]));
}

#[test]
fn a_projects_admin_binds_in_that_project_alone() {
    let corp = Provider::start();
    let world = accepting(&[(&corp, json!({}))]);
    world.ci().post("/v1/projects", json!({"name": "hr"})).expect(201);
    let admin = world.with_claims(json!({"sub": "admin", "roles": ["shop:admin"]}));
    let new = json!({"issuer": "corp", "holder": {"subject": "u1"}, "role": "viewer"});

    admin.post("bindings", new.clone()).expect(201);
    admin.post("bindings", new.clone()).expect(409);
    for list in ["/v1/bindings", "/v1/projects/hr/bindings"] {
        admin.post(list, new.clone()).expect(403);
        admin.get(list).expect(403);
        let theirs = world.ci().post(list, new.clone()).expect(201);
        delete(&admin, list, &theirs).expect(403);
        delete(&admin, "bindings", &theirs).expect(404);
    }
    let roles = me(&world, &corp.token(json!({}))).expect(200)["roles"].clone();
    assert_eq!(roles, json!(["*:viewer", "hr:viewer", "shop:viewer"]));
}

#[test]
fn a_binding_that_could_not_or_must_not_hold_is_refused() {
    let (corp, github) = (Provider::start(), Provider::start());
    let world = accepting(&[
        (&corp, json!({})),
        (&github, json!({"name": "github", "kind": "github_actions"})),
    ]);
    let workflow = |id| json!({"workflow": {"repository_id": id, "repository_owner_id": "7"}});
    for (issuer, holder, role, pointer) in [
        ("crop", json!({"group": "g"}), "viewer", "/issuer"),
        ("corp", json!({"group": "g"}), "owner", "/role"),
        ("corp", json!({"group": " "}), "viewer", "/holder"),
        ("corp", json!({"group": "g".repeat(5000)}), "viewer", "/holder"),
        ("corp", json!({"email": "nobody"}), "viewer", "/holder"),
        ("corp", workflow("11"), "viewer", "/holder"),
        ("github", json!({"subject": "repo:org/data"}), "viewer", "/holder"),
        ("github", workflow("org/data"), "viewer", "/holder"),
        ("github", json!({"workflow": {"repository_id": "11"}}), "viewer", "/holder/workflow"),
        ("github", workflow("11"), "reviewer", "/role"),
        ("github", workflow("11"), "steward", "/role"),
        ("github", workflow("11"), "emergency", "/role"),
    ] {
        let new = json!({"issuer": issuer, "holder": holder, "role": role});
        assert_eq!(
            world.ci().post("bindings", new.clone()).expect(422)["pointer"],
            pointer,
            "{new}"
        );
    }
}
