//! Every route in the OpenAPI document, against every role.

use std::collections::BTreeSet;

use crate::support::*;

pub const ROLES: &str = "viewer catalog submitter reviewer steward releaser emergency admin";
const READERS: &str = "viewer submitter reviewer steward releaser emergency admin";
const PUBLIC: &str = "no token needed";
const ANY_TOKEN: &str = "any token";
const OWN_PROOF: &str = "no token of ours will do";
const NO_SUCH_ID: &str = "00000000-0000-0000-0000-000000000000";

/// `P` is `/v1/projects/{project}`. Plans and runs here are those of the protected `prod`.
const GRID: &[(&str, &str)] = &[
    ("GET /healthz", PUBLIC),
    ("GET /readyz", PUBLIC),
    (
        "GET /metrics",
        "*:viewer *:catalog *:submitter *:reviewer *:steward *:releaser *:emergency *:admin",
    ),
    ("GET /governance.schema.json", PUBLIC),
    ("GET /v1/projects", ANY_TOKEN),
    ("POST /v1/projects", "admin"),
    ("GET /v1/warehouses", "*:admin"),
    ("POST /v1/warehouses", "*:admin"),
    ("GET /v1/warehouses/{name}", "*:admin"),
    ("PATCH /v1/warehouses/{name}", "*:admin"),
    ("GET P", ROLES),
    ("PATCH P", "admin"),
    ("GET P/environments", READERS),
    ("GET P/environments/{env}", READERS),
    ("POST P/environments/{env}/runs", "releaser"),
    ("POST P/environments/{env}/audits", "submitter"),
    ("GET P/audits/{id}", READERS),
    ("GET P/diffs", READERS),
    ("POST P/diffs", "submitter"),
    ("GET P/diffs/{id}", READERS),
    ("POST P/external-models", "submitter"),
    ("GET P/lineage", ROLES),
    ("GET P/lineage/{model}", ROLES),
    ("GET P/lineage/{model}/{column}", ROLES),
    ("GET P/render/{model}", READERS),
    ("POST P/tests", "submitter"),
    ("POST P/checkup", "submitter"),
    ("POST P/ejections", "admin"),
    ("GET P/ejections/{id}", READERS),
    ("POST P/environments", "admin"),
    ("PATCH P/environments/{env}", "admin"),
    ("DELETE P/environments/{env}", "admin"),
    ("POST P/janitor", "admin"),
    ("POST P/runs/{id}/cancel", "releaser"),
    ("POST P/sources/{source}/loaded", "releaser"),
    ("GET P/plans", READERS),
    ("POST P/plans", "submitter"),
    ("POST P/impact", "submitter"),
    ("GET P/manifest", READERS),
    ("GET P/plans/{id}", READERS),
    ("GET P/plans/{id}/packet.md", READERS),
    ("POST P/plans/{id}/evals", "submitter"),
    ("GET P/endpoints", "admin"),
    ("POST P/endpoints", "admin"),
    ("DELETE P/endpoints/{name}", "admin"),
    ("POST P/plans/{id}/promote", "releaser"),
    ("POST P/plans/{id}/reviews", "reviewer steward"),
    ("POST P/plans/{id}/break-glass", "emergency"),
    ("POST P/plans/{id}/rebase", "submitter releaser"),
    ("POST P/plans/{id}/withdraw", "releaser"),
    ("GET /v1/inbox", ANY_TOKEN),
    ("GET P/products/{name}/status", ROLES),
    // The product has no owners, so any reviewer is one.
    ("POST P/products/{name}/hold", "releaser reviewer"),
    ("DELETE P/products/{name}/hold", "releaser reviewer"),
    ("POST P/environments/{env}/freeze", "releaser"),
    ("DELETE P/environments/{env}/freeze", "releaser"),
    ("GET P/environments/{env}/drift", READERS),
    ("POST P/environments/{env}/restore", "releaser"),
    ("GET P/reconciliation", READERS),
    ("POST P/reconciliation/let-go", "admin"),
    ("GET P/releases", ROLES),
    ("GET P/releases/{number}", ROLES),
    ("GET P/releases/{number}/files", READERS),
    ("POST P/releases/{number}/rollback", "releaser"),
    ("GET P/log", READERS),
    ("GET P/log/export", READERS),
    ("GET /v1/log", "*:admin"),
    ("GET P/runs", READERS),
    ("GET P/runs/{id}", READERS),
    ("GET P/snapshots", READERS),
    ("GET P/snapshots/{id}", READERS),
    ("GET P/record", ROLES),
    ("GET P/keys", ROLES),
    ("POST /v1/keys/rotate", "*:admin"),
    ("GET P/provenance/{model}", ROLES),
    ("GET P/provenance/{model}/{column}", ROLES),
    ("GET /v1/me", ANY_TOKEN),
    ("POST /v1/sign-in-links", ANY_TOKEN),
    ("POST /v1/exchange", OWN_PROOF),
    ("GET P/bindings", "admin"),
    ("POST P/bindings", "admin"),
    ("DELETE P/bindings/{id}", "admin"),
    ("GET /v1/bindings", "*:admin"),
    ("POST /v1/bindings", "*:admin"),
    ("DELETE /v1/bindings/{id}", "*:admin"),
    ("GET P/tokens", "admin"),
    ("POST P/tokens", "admin"),
    ("DELETE P/tokens/{id}", "admin"),
    ("GET /v1/tokens", "*:admin"),
    ("POST /v1/tokens", "*:admin"),
    ("DELETE /v1/tokens/{id}", "*:admin"),
    ("POST /v1/revocations", "*:admin"),
    ("GET P/products", ROLES),
    ("GET P/products/{name}", ROLES),
    ("GET P/products/{name}/contract.yaml", ROLES),
    ("GET P/products/{name}/notes.md", ROLES),
    ("GET P/products/{name}/releases", ROLES),
    ("GET P/releases/{number}/notes.md", ROLES),
    ("GET P/consumers", ROLES),
    ("GET P/consumers/suggested", READERS),
    ("GET P/feed", ROLES),
    ("GET P/openlineage", ROLES),
    ("GET P/subscriptions", "admin"),
    ("POST P/subscriptions", "admin"),
    ("GET P/subscriptions/{name}/deliveries", "admin"),
    ("POST P/subscriptions/{name}/replay", "admin"),
    ("POST P/subscriptions/{name}/rotate", "admin"),
    ("DELETE P/subscriptions/{name}", "admin"),
    ("POST /v1/github/events", OWN_PROOF),
    ("GET P/github", READERS),
    ("POST P/github", "*:admin"),
    ("DELETE P/github", "admin"),
    ("GET /v1/github/users", "*:admin"),
    ("POST /v1/github/users", "*:admin"),
    ("DELETE /v1/github/users/{login}", "*:admin"),
];

#[test]
fn the_grid_has_every_route() {
    let document = json!(assent::api::openapi());
    let routes = document["paths"].as_object().unwrap().iter().flat_map(|(path, item)| {
        let path = path.replace("/v1/projects/{project}", "P");
        item.as_object()
            .unwrap()
            .keys()
            .map(move |method| format!("{} {path}", method.to_uppercase()))
    });
    assert_eq!(
        routes.collect::<BTreeSet<_>>(),
        GRID.iter().map(|(route, _)| route.to_string()).collect()
    );
}

#[test]
fn each_route_admits_exactly_its_roles() {
    let mut world = World::with(&[("ASSENT_PRIVATE_NETWORKS", "127.0.0.1/32")]);
    world.model("s.a", "kind FULL", "SELECT 1 AS id");
    let plan = world.release();
    let run = world.run_with("prod", json!({}));
    let snapshot = world.ci().get("snapshots").expect(200)["items"][0].clone();
    let tables = json!({"source": "s.a", "target": "s.a"});
    let diff = world.ci().post("diffs", tables.clone()).expect(202);
    let audit = world.ci().post("environments/prod/audits", json!({})).expect(202);
    let endpoint = json!({"name": "e", "url": format!("{}/healthz", world.api.url)});

    for (route, allowed) in GRID {
        let (method, template) = route.split_once(' ').unwrap();
        let of = [
            ("/plans/", &plan),
            ("/runs/", &run),
            ("/snapshots/", &snapshot),
            ("/diffs/", &diff),
            ("/audits/", &audit),
        ];
        let id = of
            .iter()
            .find(|(part, _)| template.contains(part))
            .map_or(NO_SUCH_ID, |(_, it)| it["id"].as_str().unwrap());
        let path = template
            .replace('P', "/v1/projects/shop")
            .replace("{env}", "prod")
            .replace("products/{name}", "products/unowned")
            .replace("warehouses/{name}", "warehouses/default")
            .replace("{name}", "e")
            .replace("/log/export", "/log/export?format=csv")
            .replace("{number}", "1");
        let path =
            path.replace("{model}", "s.a").replace("{column}", "id").replace("{source}", "raw.t");
        let body = match *route {
            "POST P/tests" | "POST P/checkup" | "POST P/external-models" => {
                json!({"files": world.files})
            }
            "POST P/ejections" => json!({"owner": "absent"}),
            "POST P/plans/{id}/evals" => json!({"name": "e", "passed": true}),
            "POST P/endpoints" => endpoint.clone(),
            "POST P/diffs" => tables.clone(),
            "POST P/environments" => json!({"name": "prod"}),
            "POST P/sources/{source}/loaded" => json!({"through": "2024-01-01T00:00:00Z"}),
            "POST /v1/projects" => json!({"name": "shop"}),
            "POST /v1/warehouses" => json!({"name": "default", "engine": "postgres"}),
            "POST P/plans" | "POST P/impact" => {
                json!({"environment": "prod", "files": world.files})
            }
            "POST P/plans/{id}/reviews" => json!({"decision": "comment"}),
            "POST P/plans/{id}/break-glass"
            | "POST P/products/{name}/hold"
            | "POST P/environments/{env}/freeze" => json!({"reason": "A test."}),
            "POST P/bindings" | "POST /v1/bindings" => {
                json!({"issuer": "corp", "holder": {"group": "g"}, "role": "viewer"})
            }
            "POST P/tokens" => json!({"name": "t", "roles": ["viewer"]}),
            "POST /v1/tokens" => json!({"sub": "t", "roles": ["*:viewer"]}),
            "POST P/subscriptions" => {
                json!({"name": "e", "channel": "webhook", "address": endpoint["url"]})
            }
            "POST P/github" => json!({"repository": "acme/data"}),
            "POST /v1/github/users" => json!({"login": "a", "sub": "a", "roles": []}),
            "POST /v1/revocations" => json!({"sub": "t"}),
            _ => json!({}),
        };
        let status = |api: &Api| {
            if *route == "DELETE P/endpoints/{name}" {
                world.ci().post("endpoints", endpoint.clone()).expect(201);
            }
            api.send(method, &path.replace("{id}", id), body.to_string()).status
        };
        let with = |roles: Vec<String>| {
            status(&world.with_claims(json!({"sub": "someone", "roles": roles})))
        };
        // These refusals come only after the caller has been let in. The service has no issuer.
        let is_admitted = |status| match status {
            404 if method == "DELETE" && template.contains("subscriptions") => true,
            404 => template.contains("github") || (template.ends_with("{id}") && id == NO_SUCH_ID),
            422 => template.ends_with("/bindings"),
            status => matches!(status, 200..=204 | 409),
        };

        assert_eq!(
            status(&world.api),
            if *allowed == PUBLIC { 200 } else { 401 },
            "{route} with no token"
        );
        if *allowed == OWN_PROOF {
            assert_eq!(with(ROLES.split(' ').map(|role| format!("*:{role}")).collect()), 401);
            continue;
        }
        if [PUBLIC, ANY_TOKEN].contains(allowed) {
            let answer = if route.ends_with("/sign-in-links") { 201 } else { 200 };
            assert_eq!(with(vec![]), answer, "{route}");
            continue;
        }
        assert_eq!(
            with(ROLES.split(' ').map(|role| format!("other:{role}")).collect()),
            403,
            "{route} from elsewhere"
        );
        for (role, scope) in ROLES.split(' ').flat_map(|role| [(role, "shop"), (role, "*")]) {
            let status = with(vec![format!("{scope}:{role}")]);
            let as_expected =
                if allowed.split(' ').any(|a| a == role || a == format!("{scope}:{role}")) {
                    is_admitted(status)
                } else {
                    status == 403
                };
            assert!(as_expected, "{route} as {scope}:{role} gave {status}");
        }
    }
}

#[test]
fn a_submitter_promotes_and_runs_what_is_unprotected() {
    let mut world = World::new();
    world.model("s.a", "kind FULL", "SELECT 1 AS id");
    let plan = world.plan_with(json!({"environment": "dev"}));
    let promote = format!("plans/{}/promote", plan["id"].as_str().unwrap());
    let submitter = world.with_claims(json!({"sub": "dev", "roles": ["shop:submitter"]}));
    for path in [&*promote, "environments/dev/runs"] {
        world.reviewer("r", &[]).post(path, json!({})).expect(403);
        submitter.post(path, json!({})).expect(202);
    }
}

#[test]
fn a_token_needs_its_signature_and_every_claim() {
    let world = World::new();
    let status = |secret, claims: Value| {
        let mut all = json!({"sub": "a", "roles": ["*:viewer"]});
        all.as_object_mut().unwrap().extend(claims.as_object().unwrap().clone());
        world.api.bearer(&token(secret, all)).get("plans").status
    };
    let now = jsonwebtoken::get_current_timestamp();
    assert_eq!(
        status(SECRET, json!({"aud": ["other", "assent"], "roles": ["nonsense", "*:viewer"]})),
        200
    );
    assert_eq!(status("another secret, of more than 32 bytes", json!({})), 401);
    for flaw in [
        json!({"iss": null}),
        json!({"aud": null}),
        json!({"sub": null}),
        json!({"exp": null}),
        json!({"iss": "other"}),
        json!({"aud": "other"}),
        json!({"sub": ""}),
        json!({"exp": now - 5}),
        json!({"nbf": now + 600}),
    ] {
        assert_eq!(status(SECRET, flaw.clone()), 401, "{flaw}");
    }
    let signed = token(SECRET, json!({"sub": "a", "roles": ["*:viewer"]}));
    let unsigned = format!("eyJhbGciOiJub25lIn0.{}.", signed.split('.').nth(1).unwrap());
    assert_eq!(world.api.bearer(&unsigned).get("plans").headers["www-authenticate"], "Bearer");
}

#[test]
fn one_project_cannot_read_another() {
    let mut world = World::new();
    world.model("s.a", "kind FULL", "SELECT 'confidential' AS id");
    let plan = world.release();
    world.ci().post("/v1/projects", json!({"name": "other"})).expect(201);
    let outsider = world.with_claims(json!({"sub": "o", "roles": ["other:viewer"]}));
    assert_eq!(pluck(&outsider.get("/v1/projects").expect(200)["items"], "name"), json!(["other"]));
    outsider.get(&format!("/v1/projects/other/plans/{}", plan["id"].as_str().unwrap())).expect(404);
    outsider.get("/v1/projects/absent/plans").expect(403);

    // A catalog may read the record, so no value from the data can be in it.
    assert_contains(&plan, "confidential");
    assert!(!world.ci().get("releases/1").expect(200).to_string().contains("confidential"));
}
