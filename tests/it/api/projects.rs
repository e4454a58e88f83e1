//! Every route, page and tool is asked for one project's things by someone with every role in
//! another. All that `shop` names has `zq` in it.

use std::collections::BTreeMap;

use super::roles::ROLES;
use crate::mcp::rpc;
use crate::support::*;

/// What `shop` has, by the word that comes before it in a path or names it in a query.
type Things = BTreeMap<&'static str, String>;

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text")).into()
}

fn furnish(world: &mut World) -> Things {
    let ci = world.ci();
    let id = |path: &str, body: Value| {
        let made = ci.post(path, body);
        assert!(made.status < 300, "{made:?}");
        let id = text(&made.body["id"]);
        let list = path.rsplit('/').next().unwrap();
        ci.get(&format!("{list}/{id}?wait=120"));
        id
    };
    world.model("zq.first", "kind FULL", "SELECT 1 AS id");
    world.release();
    world.sql("CREATE ROLE zq_heir; GRANT zq_heir TO assent_publisher");
    let ejection = id("ejections", json!({"owner": "zq_heir"}));
    world.remove("zq.first");

    world.file("governance.yaml", "products: {zq_product: {models: [zq.model]}}");
    world.model("zq.model", "kind FULL", "SELECT 'zq value' AS zq_column");
    world.release();
    world.model("zq.model", "kind FULL", "SELECT 'zq proposal' AS zq_column");
    let keyed = json!({"environment": "prod", "files": world.files, "key": "zq_key"});
    let plan =
        world.settled(&ci.header("idempotency-key", "once").post("plans", keyed).expect(202));
    let address = format!("{}/healthz", world.api.url);
    ci.post("endpoints", json!({"name": "zq_endpoint", "url": address})).expect(201);
    ci.post("environments", json!({"name": "zq_environment"})).expect(201);
    let binding = json!({"issuer": "corp", "holder": {"group": "zq_group"}, "role": "viewer"});
    let named = [
        ("environments environment", "zq_environment"),
        ("lineage provenance render changes sources model select", "zq.model"),
        ("{model} column", "zq_column"),
        ("products product", "zq_product"),
        ("releases release", "2"),
        ("subscriptions", "zq_subscription"),
        ("endpoints", "zq_endpoint"),
        ("key", "zq_key"),
    ];
    let made = [
        ("plans plan subject", text(&plan["id"])),
        ("ejections", ejection),
        ("runs", id("environments/prod/runs", json!({}))),
        ("audits", id("environments/prod/audits", json!({}))),
        ("diffs", id("diffs", json!({"source": "zq.model", "target": "zq.model"}))),
        ("snapshots", text(&ci.get("snapshots").expect(200)["items"][0]["id"])),
        ("bindings", id("bindings", binding)),
        ("tokens", id("tokens", json!({"name": "zq_token", "roles": ["viewer"]}))),
    ];
    // Last, so that it has nothing to deliver.
    world.subscribe("zq_subscription", "webhook", &address, json!({}));
    let all = named.map(|(words, it)| (words, it.to_owned())).into_iter().chain(made);
    all.flat_map(|(words, it)| words.split(' ').map(move |word| (word, it.clone()))).collect()
}

/// The path under `project`, with `shop`'s things in it, and whether it has any.
fn fill(template: &str, project: &str, things: &Things) -> (String, bool) {
    let parts = Vec::from_iter(template.split('/'));
    let filled = parts.windows(2).map(|pair| match pair[1] {
        "{project}" => project,
        part if part.starts_with('{') => {
            things.get(pair[0]).unwrap_or_else(|| panic!("`shop` has nothing for {template}"))
        }
        part => part,
    });
    (format!("/{}", Vec::from_iter(filled).join("/")), template.matches('{').count() > 1)
}

/// Enough to get past the checks of its shape.
fn body(template: &str, things: &Things) -> Value {
    match template.rsplit('/').next().unwrap() {
        "reviews" => json!({"decision": "comment"}),
        "evals" => json!({"name": "e", "passed": false}),
        "break-glass" | "hold" | "freeze" => json!({"reason": "A test."}),
        "loaded" => json!({"through": "2024-01-01T00:00:00Z"}),
        "plans" => {
            let files = json!({"models/a.sql": "MODEL (name o.b, kind FULL); SELECT 1 AS id"});
            json!({"environment": "prod", "files": files, "key": things["key"]})
        }
        _ => json!({}),
    }
}

/// An answer may repeat what was asked, and nothing else of `shop`'s.
#[track_caller]
fn assert_tells_nothing(answer: &Value, asked: &str, things: &Things) {
    let answer = answer.to_string();
    let ids = things.values().filter(|it| it.len() == 36).map(|it| &it[..8]);
    let names = things.values().map(String::as_str).filter(|it| it.starts_with("zq"));
    let unnamed = ["zq value", "zq proposal", "zq_group", "zq_token", "zq_heir", "zq.first"];
    for secret in ids.chain(names).chain(unnamed).filter(|it| !asked.contains(it)) {
        assert!(!answer.contains(secret), "{asked} tells {secret}: {answer}");
    }
}

#[test]
fn nothing_of_one_is_found_or_changed_through_another() {
    let issuers = tempfile::NamedTempFile::new().unwrap();
    let issuer = json!({"name": "corp", "issuer": listen(axum::Router::new()), "audience": "a"});
    std::fs::write(&issuers, json!({"issuers": [issuer]}).to_string()).unwrap();
    let mut world = World::with(&[
        ("ASSENT_PRIVATE_NETWORKS", "127.0.0.1/32"),
        ("ASSENT_ISSUERS", issuers.path().to_str().unwrap()),
    ]);
    let things = &furnish(&mut world);
    world.ci().post("/v1/projects", json!({"name": "other", "scheduler": false})).expect(201);
    crate::warehouses::release_in(
        &world,
        "other",
        json!({"models/a.sql": "MODEL (name o.a); SELECT 1 AS id"}),
    );
    // Under the very name that made `shop`'s things.
    let roles = Vec::from_iter(ROLES.split(' ').map(|role| format!("other:{role}")));
    let outsider = world.with_claims(json!({"sub": "ci", "roles": roles}));
    let lists = [
        "plans",
        "runs",
        "environments",
        "subscriptions",
        "endpoints",
        "tokens",
        "bindings",
        "feed",
        "log",
    ];
    let state = || {
        lists.map(|list| {
            world
                .ci()
                .get(&format!("{list}?limit=200").replace("log?", "log?refused=false&"))
                .expect(200)
        })
    };
    let before = state();

    let document = json!(assent::api::openapi());
    let operations = document["paths"].as_object().unwrap().iter().flat_map(|(template, item)| {
        item.as_object()
            .unwrap()
            .iter()
            .map(move |(method, it)| (method.to_uppercase(), template, it))
    });
    let mut operations = Vec::from_iter(operations);
    // A change, or its refusal, puts what was asked into the outsider's own project.
    operations.sort_by_key(|(method, ..)| method != "GET");
    let (reads, changes) = operations.split_at(operations.partition_point(|it| it.0 == "GET"));
    let ask = |(method, template, operation): &(String, &String, &Value)| {
        if !template.contains("{project}") {
            if method == "GET" && template.starts_with("/v1/") && !template.contains('{') {
                assert_tells_nothing(&outsider.get(template).body, template, things);
            }
            return;
        }
        let (path, is_foreign) = fill(template, "other", things);
        let path = path.replace("/log/export", "/log/export?format=csv");
        let body = body(template, things).to_string();
        let reply = outsider.send(method, &path, body.clone());
        assert_tells_nothing(&reply.body, &format!("{path} {body}"), things);
        // A loader may tell its own project of any source.
        if is_foreign && !template.ends_with("/loaded") {
            assert_eq!(reply.status, 404, "{method} {path}: {}", reply.body);
        }
        // The same path does lead to something in `shop`, so the 404 is no accident.
        if is_foreign && method == "GET" {
            assert_ne!(world.ci().get(&fill(template, "shop", things).0).status, 404, "{template}");
        }
        let parameters = operation["parameters"].as_array().into_iter().flatten();
        for name in parameters.filter(|it| it["in"] == "query").map(|it| text(&it["name"])) {
            let Some(thing) = things.get(&*name) else { continue };
            let path =
                format!("{path}{}{name}={thing}", if path.contains('?') { '&' } else { '?' });
            assert_tells_nothing(&outsider.send(method, &path, body.clone()).body, &path, things);
        }
    };
    reads.iter().for_each(ask);

    let router = std::fs::read_to_string(repository().join("src/ui/mod.rs")).unwrap();
    let pages =
        router.lines().filter_map(|line| Some((line.split('"').nth(1)?, line.contains("post("))));
    let pages = Vec::from_iter(
        pages.filter(|(it, _)| it.starts_with("/ui") && !it.ends_with(['/']) && !it.contains('*')),
    );
    assert!(pages.len() > 10, "{pages:?}");
    for (template, _) in &pages {
        let (path, is_foreign) = fill(template, "other", things);
        let page = outsider.get(&path).expect(if is_foreign { 404 } else { 200 });
        assert_tells_nothing(&page, &path, things);
        world.ci().get(&fill(template, "shop", things).0).expect(200);
    }

    let tools = rpc(&outsider, "tools/list", json!({})).expect(200)["result"]["tools"].take();
    for tool in
        tools.as_array().unwrap().iter().filter(|it| it["annotations"]["readOnlyHint"] == true)
    {
        let schema = &tool["inputSchema"];
        let required = Vec::from_iter(schema["required"].as_array().unwrap().iter().map(text));
        for varied in
            schema["properties"].as_object().unwrap().keys().filter(|it| *it != "downstream")
        {
            let arguments = required.iter().chain([varied]).map(|name| match name.as_str() {
                "project" => (name, json!("other")),
                "release" => (name, json!(2)),
                _ => (name, json!(things[name.as_str()])),
            });
            let arguments = BTreeMap::from_iter(arguments);
            let is_foreign = arguments.len() > 1 && tool["name"] != "list_plans";
            let call = json!({"name": tool["name"], "arguments": arguments});
            let result = &rpc(&outsider, "tools/call", call.clone()).expect(200)["result"];
            assert_eq!(result["isError"] == true, is_foreign, "{call}: {result}");
            assert_tells_nothing(result, &call.to_string(), things);
        }
    }

    // A key that was used in `shop` brings back neither its answer nor its files.
    let repeat = json!({"environment": "prod", "files": world.files, "key": things["key"]});
    let keyed = outsider.header("idempotency-key", "once");
    keyed.post("plans", repeat.clone()).expect(403);
    assert_tells_nothing(&keyed.post("/v1/projects/other/plans", repeat).expect(422), "", things);

    changes.iter().for_each(ask);
    for (template, _) in pages.iter().filter(|(_, takes_forms)| *takes_forms) {
        let path = fill(template, "other", things).0;
        let page = outsider.send("POST", &path, "action=withdraw&reason=why".into()).expect(404);
        assert_tells_nothing(&page, &path, things);
    }
    assert_eq!(state(), before);
}
