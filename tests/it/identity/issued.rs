//! Tokens that admins issue, and revocation.

use jsonwebtoken::get_current_timestamp;

use super::provider::Provider;
use super::{accepting, delete, me, merged, own};
use crate::support::*;

fn secret(issued: &Value) -> &str {
    issued["token"].as_str().unwrap()
}

fn admin(world: &World, sub: &str, of: &str) -> Api {
    world.with_claims(json!({"sub": sub, "roles": [format!("{of}:admin")]}))
}

#[test]
fn a_token_is_shown_once_kept_nowhere_and_can_be_revoked() {
    let world = World::new();
    let admin = admin(&world, "admin", "shop");
    let new = json!({"name": "nightly", "roles": ["submitter"], "hours": 2});
    let issue = || admin.header("idempotency-key", "k").post("tokens", new.clone()).expect(201);
    let issued = issue();
    assert_eq!(issue(), issued);

    let profile = me(&world, secret(&issued)).expect(200);
    assert_eq!(
        [&profile["sub"], &profile["origin"], &profile["roles"]],
        [&json!("shop/nightly"), &json!({"issued_by": "admin"}), &json!(["shop:submitter"])]
    );
    let claims: Value = jsonwebtoken::dangerous::insecure_decode_claims(secret(&issued)).unwrap();
    assert_eq!(claims["exp"], claims["iat"].as_f64().unwrap() as u64 + 7200);

    let listed = admin.get("tokens").expect(200);
    assert_eq!(pluck(&listed["items"], "id"), json!([issued["id"]]));
    let stored = ["tokens", "log", "idempotency_keys"]
        .map(|table| world.state().run(&format!("SELECT it::text FROM {table} it")));
    for text in stored.into_iter().chain([listed.to_string()]) {
        assert_contains(&text, issued["id"].as_str().unwrap());
        assert!(!text.contains(secret(&issued).rsplit('.').next().unwrap()));
    }

    let other = admin.post("tokens", new).expect(201);
    assert!(delete(&admin, "tokens", &issued).expect(200)["revoked_at"].is_string());
    assert_contains(me(&world, secret(&issued)).expect(401), "revoked");
    me(&world, secret(&other)).expect(200);
}

#[test]
fn a_projects_admin_makes_no_reviewer_and_reaches_no_other_project() {
    let world = World::new();
    let admin = admin(&world, "admin", "shop");
    let usual = json!({"name": "ci", "roles": ["admin"]});
    for flaw in [
        json!({"roles": ["reviewer"]}),
        json!({"roles": ["steward"]}),
        json!({"roles": ["emergency"]}),
        json!({"roles": ["*:viewer"]}),
        json!({"roles": []}),
        json!({"groups": ["finance"]}),
        json!({"name": "owner@example.com"}),
        json!({"hours": 0}),
        json!({"hours": 2161}),
    ] {
        assert_eq!(admin.post("tokens", merged(usual.clone(), flaw.clone())).status, 422, "{flaw}");
    }
    let anyone = json!({"sub": "owner", "roles": ["shop:reviewer"]});
    admin.post("/v1/tokens", anyone.clone()).expect(403);
    admin.post("/v1/revocations", json!({"sub": "owner"})).expect(403);
    delete(&admin, "tokens", &world.ci().post("/v1/tokens", anyone).expect(201)).expect(404);
    assert_eq!(admin.get("tokens").expect(200)["items"], json!([]));

    let issued = admin.post("tokens", usual.clone()).expect(201);
    world.api.bearer(secret(&issued)).post("tokens", usual).expect(403);
}

#[test]
fn an_issued_token_also_counts_as_the_admin_who_issued_it() {
    let mut world = World::new();
    own(&mut world, &["finance"], 2);
    let plan = world.plan();
    let approve = |by: &str, sub: &str| {
        let new = json!({"sub": sub, "groups": ["finance"], "roles": ["shop:reviewer"]});
        let issued = admin(&world, by, "*").post("/v1/tokens", new).expect(201);
        world.review(&world.api.bearer(secret(&issued)), &plan, "approve")
    };
    approve("ci", "a").expect(403);
    assert_eq!(
        approve("first", "a").expect(201)["reviewer"]["origin"],
        json!({"issued_by": "first"})
    );
    assert_eq!(approve("first", "b").expect(201)["plan_status"], "in_review");
    assert_eq!(approve("second", "c").expect(201)["plan_status"], "approved");
}

#[test]
fn revoking_a_subject_ends_what_it_had_and_what_it_issued() {
    let corp = Provider::start();
    let world = accepting(&[(&corp, json!({}))]);
    let offline = || {
        let mut command = assent();
        command.env("ASSENT_JWT_SECRET", SECRET);
        crate::cli::run(command, "token leaver --role shop:admin", 0).trim().to_owned()
    };
    let (signed, undated) = (offline(), token(SECRET, json!({"sub": "leaver", "jti": 5})));
    let issued =
        world.api.bearer(&signed).post("tokens", json!({"name": "ci", "roles": ["viewer"]}));
    let issued = issued.expect(201);
    me(&world, &undated).expect(200);

    let revoked = world.ci().post("/v1/revocations", json!({"sub": "leaver"})).expect(201);
    assert_eq!(revoked["tokens"], json!([issued["id"]]));
    for ended in [&signed, &undated, secret(&issued)] {
        me(&world, ended).expect(401);
    }
    me(&world, &offline()).expect(200);
    me(&world, &corp.token(json!({"sub": "leaver"}))).expect(200);

    let earlier = corp.token(json!({}));
    world.ci().post("/v1/revocations", json!({"sub": "corp:u1"})).expect(201);
    me(&world, &earlier).expect(401);
    me(&world, &corp.token(json!({"iat": get_current_timestamp() + 1}))).expect(200);
}
