//! GitHub Actions' tokens.

use super::provider::Provider;
use super::{accepting, bind, delete, me, merged};
use crate::support::*;

fn github() -> Value {
    json!({"name": "github", "kind": "github_actions"})
}

fn bind_workflow(world: &World, limits: Value, role: &str) -> Value {
    let rule = merged(json!({"repository_id": "11", "repository_owner_id": "7"}), limits);
    bind(world, "github", json!({"workflow": rule}), role)
}

fn exchange(world: &World, token: &str) -> Reply {
    world.api.bearer(token).header("idempotency-key", "k").post("/v1/exchange", json!({}))
}

#[track_caller]
fn sign_in(world: &World, token: &str) -> Api {
    world.api.bearer(exchange(world, token).expect(201)["token"].as_str().unwrap())
}

#[test]
fn a_workflows_token_is_exchanged_once_and_follows_its_bindings() {
    let actions = Provider::start();
    let world = accepting(&[(&actions, github())]);
    let binding = bind_workflow(&world, json!({}), "submitter");
    let own = actions.workflow_token(json!({}));

    assert_contains(me(&world, &own).expect(401), "/v1/exchange");
    let job = sign_in(&world, &own);
    assert_contains(exchange(&world, &own).expect(401), "already been exchanged");
    let profile = job.get("/v1/me").expect(200);
    assert_eq!(
        [&profile["sub"], &profile["origin"], &profile["roles"]],
        [&json!("github:org/data"), &json!({"started_by": "Pusher"}), &json!(["shop:submitter"])]
    );
    let log = world.ci().get("/v1/log?action=exchange_token").expect(200);
    assert_eq!(
        pluck(&log["items"], "refusal"),
        json!(["the token has already been exchanged", null])
    );
    assert!(!log.to_string().contains(&own) && !world.server.log().contains(&own));

    job.get("plans").expect(200);
    delete(&world.ci(), "bindings", &binding).expect(200);
    job.get("plans").expect(403);
    world.ci().post("/v1/revocations", json!({"sub": "github:org/data"})).expect(201);
    job.get("plans").expect(401);
}

#[test]
fn a_run_must_meet_every_condition_whatever_its_sub_says() {
    let (actions, corp) = (Provider::start(), Provider::start());
    let world = accepting(&[(&actions, github()), (&corp, json!({}))]);
    let deploy = "org/data/.github/workflows/deploy.yml@refs/heads/main";
    bind_workflow(&world, json!({}), "submitter");
    let limits = json!({"ref": "refs/heads/main", "environment": "live", "workflow_ref": deploy});
    bind_workflow(&world, limits.clone(), "releaser");

    let roles = |claims| {
        let job = sign_in(&world, &actions.workflow_token(merged(limits.clone(), claims)));
        job.get("/v1/me").expect(200)["roles"].clone()
    };
    assert_eq!(roles(json!({"sub": "of any form"})), json!(["shop:submitter", "shop:releaser"]));
    for other in [
        json!({"ref": "refs/pull/1/merge"}),
        json!({"environment": null}),
        json!({"workflow_ref": "x"}),
    ] {
        assert_eq!(roles(other), json!(["shop:submitter"]));
    }
    for (claims, status) in [
        (json!({"repository_id": "12"}), 403),
        (json!({"repository_owner_id": "8"}), 403),
        (json!({"event_name": "pull_request_target"}), 403),
        (json!({"event_name": null}), 401),
        (json!({"jti": null}), 401),
        (json!({"aud": "other"}), 401),
    ] {
        assert_eq!(
            exchange(&world, &actions.workflow_token(claims.clone())).status,
            status,
            "{claims}"
        );
    }
    exchange(&world, &corp.workflow_token(json!({}))).expect(401);
    // The repository with no binding left nothing in the log.
    let refused = world.ci().get("/v1/log?refused=true").expect(200);
    assert_eq!(refused["items"].as_array().unwrap().len(), 2);
}

#[test]
fn a_workflow_never_reviews_and_neither_does_whoever_started_it() {
    let (actions, corp) = (Provider::start(), Provider::start());
    let people = json!({"trust_email": true, "claims": {"github_login": "github"}});
    let mut world = accepting(&[(&actions, github()), (&corp, people)]);
    for role in ["submitter", "admin", "catalog"] {
        bind_workflow(&world, json!({}), role);
    }
    world.state().run("UPDATE bindings SET role = 'reviewer' WHERE role = 'catalog'");
    bind(&world, "corp", json!({"subject": "u1"}), "reviewer");
    let job = sign_in(&world, &actions.workflow_token(json!({"roles": ["*:steward"]})));
    assert_eq!(job.get("/v1/me").expect(200)["roles"], json!(["shop:submitter", "shop:admin"]));
    job.post("tokens", json!({"name": "lasting", "roles": ["viewer"]})).expect(403);

    world.model("s.a", "kind FULL", "SELECT 1 AS id");
    let plan = job.post("plans", json!({"environment": "prod", "files": world.files})).expect(202);
    let plan = world.settled(&plan);
    for (login, status) in [("pusher", 403), ("another", 201)] {
        let person = corp.token(json!({"email": "a@example.com", "github": login}));
        world.review(&world.api.bearer(&person), &plan, "approve").expect(status);
    }
}
