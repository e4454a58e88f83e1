//! Problem documents, request ids, cursors, waiting and idempotency keys.

use crate::support::*;

#[test]
fn every_error_is_a_problem_document() {
    let world = World::new();
    let ci = world.ci();
    for (method, path, body, status, detail) in [
        ("GET", "/nowhere", "", 404, "no such route"),
        ("DELETE", "plans", "", 405, "method"),
        ("GET", "plans/not-an-id", "", 404, "not-an-id"),
        ("GET", "releases/7", "", 404, "no release 7"),
        ("GET", "/v1/projects/absent", "", 404, "no project `absent`"),
        ("GET", "plans?limit=0", "", 400, "limit"),
        ("GET", "plans?cursor=x", "", 400, "cursor"),
        ("GET", "plans?key=%00", "", 400, "NUL"),
        ("GET", "log?since=-9999-01-01T00:00:00Z", "", 400, "years 1 to 9999"),
        (
            "POST",
            "sources/raw.a/loaded",
            r#"{"through": "0001-01-01T00:00:00+01:00"}"#,
            422,
            "years 1 to",
        ),
        (
            "POST",
            "environments/prod/runs",
            r#"{"execution_time": "0000-01-01T00:00:00Z"}"#,
            422,
            "years 1 to",
        ),
        ("POST", "plans", "{", 400, "line 1 column 1"),
        ("POST", "plans", "[]", 422, "JSON object"),
        ("POST", "plans", r#"{"files": {}}"#, 422, "`environment`"),
        ("POST", "plans", r#"{"environment": "prod", "files": {"a": null}}"#, 422, "files.a"),
        ("POST", "plans", r#"{"environment": "prod", "files": {"a": "\u0000"}}"#, 422, "/files/a"),
        ("POST", "plans", r#"{"environment": "prod", "files": {}, "optons": {}}"#, 422, "`optons`"),
        ("POST", "/v1/projects", r#"{"name": "a/b"}"#, 422, "letters"),
        ("POST", "/v1/projects", r#"{"name": "shop"}"#, 409, "already"),
        (
            "POST",
            "/v1/projects",
            r#"{"name": "a", "warehouse": "lake"}"#,
            422,
            "no warehouse `lake`",
        ),
    ] {
        let reply = ci.send(method, path, body.into());
        assert_eq!(reply.headers["content-type"], "application/problem+json", "{method} {path}");
        assert_eq!(reply.body["request_id"], reply.headers["x-request-id"].to_str().unwrap());
        let problem = reply.expect(status);
        assert_eq!(problem["status"], status);
        assert!(problem["type"].is_string() && problem["title"].is_string());
        assert_contains(&problem["detail"], detail);
    }
    let document = json!(assent::api::openapi());
    let detail = &document["components"]["schemas"]["Act"]["properties"]["detail"];
    assert_eq!(ci.get("log").expect(200)["items"][0]["detail"], Value::Null);
    assert_eq!(detail["type"], json!(["object", "null"]));
}

#[test]
fn a_callers_request_id_comes_back_and_is_logged() {
    let world = World::new();
    let reply = world.ci().header("x-request-id", "trace-42").get("plans");
    assert_eq!(reply.headers["x-request-id"], "trace-42");
    let line = eventually("the log line", || {
        world.server.log().lines().find(|l| l.contains("trace-42")).map(String::from)
    });
    let event: Value = line.parse().unwrap();
    assert_eq!(
        (&event["status"], &event["span"]["path"]),
        (&json!(200), &json!("/v1/projects/shop/plans"))
    );
}

#[test]
fn a_cursor_skips_and_repeats_nothing_while_items_arrive() {
    let world = World::new();
    let create = |name: &str| world.ci().post("/v1/projects", json!({"name": name})).expect(201);
    for name in ["a", "b", "c"] {
        create(name);
    }
    let first = world.ci().get("/v1/projects?limit=2").expect(200);
    create("d");
    let second = world
        .ci()
        .get(&format!("/v1/projects?limit=2&cursor={}", first["next"].as_str().unwrap()))
        .expect(200);
    assert_eq!(pluck(&first["items"], "name"), json!(["c", "b"]));
    assert_eq!(pluck(&second["items"], "name"), json!(["a", "shop"]));
    assert_eq!(second["next"], Value::Null);
}

#[test]
fn waiting_ends_with_the_time_or_with_the_work() {
    let mut world = World::new();
    let turnstile = world.close_turnstile();
    world.model("s.a", "kind FULL", "SELECT passed FROM raw.turnstile");
    let plan = world.submit(json!({})).expect(202);
    world.await_at_turnstile(1);
    let path = format!("plans/{}?wait=1", plan["id"].as_str().unwrap());
    let waiting = eventually("progress", || {
        Some(world.ci().get(&path).expect(200)).filter(|p| p["progress"]["total"] == 1)
    });
    assert_eq!(
        (&waiting["status"], &waiting["progress"]["step"]),
        (&json!("building"), &json!("building"))
    );

    std::thread::scope(|scope| {
        let waiter = scope.spawn(|| world.settled(&plan));
        drop(turnstile);
        assert_eq!(waiter.join().unwrap()["status"], "in_review");
    });
}

#[test]
fn an_idempotency_key_makes_a_request_happen_once() {
    let mut world = World::new();
    world.model("s.a", "kind FULL", "SELECT 1 AS id");
    let body = json!({"environment": "prod", "files": world.files, "key": null, "options": null});
    let keyed = world.ci().header("idempotency-key", "\"k\"");
    let replies: Vec<_> = std::thread::scope(|scope| {
        let racers: Vec<_> =
            (0..4).map(|_| scope.spawn(|| keyed.post("plans", body.clone()))).collect();
        racers.into_iter().map(|racer| racer.join().unwrap()).collect()
    });
    let again = world.ci().header("idempotency-key", "k").post("plans", body.clone()).expect(202);
    assert!(replies.iter().all(|reply| reply.status == 409 || reply.body == again), "{replies:?}");
    assert_eq!(pluck(&world.ci().get("plans").expect(200)["items"], "id"), json!([again["id"]]));

    keyed.post("plans", json!({"environment": "dev", "files": world.files})).expect(422);
    let other = world.with_claims(json!({"sub": "other", "roles": ["shop:submitter"]}));
    assert_ne!(
        other.header("idempotency-key", "k").post("plans", body).expect(202)["id"],
        again["id"]
    );
}

#[test]
fn a_refused_request_does_not_use_up_its_key() {
    let mut world = World::new();
    world.model("s.a", "kind FULL", "SELECT 1 AS id");
    let plan = world.plan();
    let (keyed, path) = (
        world.ci().header("idempotency-key", "k"),
        format!("plans/{}/promote", plan["id"].as_str().unwrap()),
    );
    keyed.send("POST", &path, String::new()).expect(409);
    world.approve(&plan);
    keyed.send("POST", &path, String::new()).expect(202);
    assert_eq!(world.settled(&plan)["status"], "released");
    keyed.send("POST", &path, String::new()).expect(202);
}
