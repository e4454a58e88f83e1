use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};

use super::*;

fn consumer(evals: &[&str]) -> String {
    let evals: String = evals.iter().map(|eval| format!("      - {{{eval}}}\n")).collect();
    format!(
        "consumers:\n  bot:\n    type: agent\n    owners: [support]\n    reads: [s.orders.total]\n    evals:\n{evals}"
    )
}

const KNOWN: &str = "name: sum, sql: SELECT sum(total) FROM s.orders, expect: 5050";
const STEADY: &str = "name: regions, sql: 'SELECT region, count(*) FROM s.orders GROUP BY 1'";
const RANKED: &str = "name: top, retrieval: 'SELECT id FROM s.orders ORDER BY total DESC, id LIMIT 10', min_overlap: 0.8";

/// An agent that sums the view it is told of, as the role at `url`. It forgets on every third try.
struct Agent {
    url: String,
    asked: Arc<Mutex<Vec<Value>>>,
}

impl Agent {
    fn start(url: String) -> Self {
        let asked = Arc::new(Mutex::new(vec![]));
        let log = asked.clone();
        let answer = async move |headers: HeaderMap, axum::Json(ask): axum::Json<Value>| {
            log.lock().unwrap().push(ask.clone());
            match (ask["prompt"].as_str().unwrap(), headers.get("authorization")) {
                ("Wait", _) => std::future::pending().await,
                (_, None) => return Err(StatusCode::UNAUTHORIZED),
                _ if ask["repeat"] == 3 => return Ok(axum::Json(json!({"answer": "I forget."}))),
                _ => {}
            }
            let sql =
                format!("SELECT sum(total) FROM {}", ask["views"]["s.orders"].as_str().unwrap());
            let sum =
                tokio::task::spawn_blocking(move || Sql::connect(&url).run(&sql)).await.unwrap();
            Ok(axum::Json(json!({"answer": format!("Sales come to ${sum}.")})))
        };
        let url = listen(axum::Router::new().route("/", axum::routing::post(answer)));
        Self { url, asked }
    }
}

#[test]
fn only_evals_whose_inputs_the_change_can_reach_are_run() {
    let world = &mut open_shop(&consumer(&[KNOWN, STEADY, RANKED]));
    let run = |plan: &Value| pluck(&plan["evals"], "name");
    assert_eq!(
        run(&plan_orders(world, "SELECT id, region, '' AS email, total FROM raw.orders")),
        json!([])
    );
    let plan = plan_orders(world, &with_total("total + 0"));
    assert_eq!(
        (run(&plan), findings(&plan, "eval"), asked(&plan)),
        (json!(["sum", "top"]), vec![], "sales".into())
    );
}

#[test]
fn a_known_answer_must_hold_and_another_must_not_move() {
    let world = &mut open_shop(&consumer(&[KNOWN, STEADY]));
    let plan = plan_orders(world, &format!("{ORDERS} WHERE id > 1"));
    let moved = "blocked s.orders: the eval `regions` of `bot` fails: the answer is EU, 25, US, 74, and was EU, 25, US, 75";
    assert_findings(
        &plan,
        "eval",
        &[
            moved,
            "blocked s.orders: the eval `sum` of `bot` fails: the answer is 5049, and 5050 is expected",
        ],
    );

    // With the new answers given, it is for the consumer's owner to accept.
    world.file(
        "governance.yaml",
        &consumer(&[
            &KNOWN.replace("5050", "5049"),
            &format!("{STEADY}, expect: [[US, 74], [EU, 25]]"),
        ]),
    );
    let plan = world.plan();
    assert_findings(
        &plan,
        "eval",
        &[
            "suspicious s.orders: the released eval `regions`",
            "suspicious s.orders: the released eval `sum`",
        ],
    );
    assert_eq!(asked(&plan), "sales support");
}

#[test]
fn an_answer_that_the_sources_have_outgrown_does_not_block_another_change() {
    let world = &mut open_shop(&consumer(&[KNOWN]));
    world.sql("DELETE FROM raw.orders WHERE id = 1");
    let plan = plan_orders(world, &with_total("total + 0"));
    assert_findings(
        &plan,
        "eval",
        &["review s.orders: the eval `sum` of `bot` fails, with or without the change"],
    );
    world.ship(&plan);
}

#[test]
fn a_ranking_must_keep_its_overlap() {
    let world = &mut open_shop(&consumer(&[RANKED]));
    let plan = plan_orders(world, &with_total("CASE WHEN id > 98 THEN 0 ELSE total END"));
    assert_findings(&plan, "eval", &[]);
    assert_eq!(
        plan["evals"][0]["ranking"],
        json!({"k": 10, "overlap": 0.8, "mean_shift": 2.0, "max_shift": 2})
    );
    let plan = plan_orders(world, &with_total("CASE WHEN id > 97 THEN 0 ELSE total END"));
    assert_findings(
        &plan,
        "eval",
        &["blocked s.orders: the eval `top` of `bot` fails: 70% of the top 10 stay, and 80% must"],
    );
}

#[test]
fn an_agent_is_asked_against_both_versions() {
    let prompt = "name: sales, endpoint: agent, prompt: Sales?, contains: come to, matches: '^Sales', number: 5050, tolerance: 0.001, repeats: 3, pass_rate: 0.6";
    let world = &mut shop(&consumer(&[prompt]));
    let (role, url) = role(world, "agent");
    let agent = Agent::start(url);
    let endpoint =
        json!({"name": "agent", "url": agent.url, "role": role, "token": "the agent's own"});
    assert_eq!(world.ci().post("endpoints", endpoint).expect(201)["token"], Value::Null);
    assert_eq!(world.ci().get("endpoints").expect(200)["items"][0]["token"], Value::Null);
    world.release();

    agent.asked.lock().unwrap().clear();
    let plan = plan_orders(world, &with_total("total + (id = 1)::int"));
    assert_findings(&plan, "eval", &[]);
    let asked = json!(*agent.asked.lock().unwrap());
    assert_eq!(
        pluck(&asked, "version"),
        json!(["after", "after", "after", "before", "before", "before"])
    );
    assert_eq!(
        (&plan["evals"][0]["before"][0][0], &plan["evals"][0]["after"][0][0]),
        (&json!("Sales come to $5050."), &json!("Sales come to $5051."))
    );

    let plan = plan_orders(world, &with_total("total * 2"));
    assert_findings(
        &plan,
        "eval",
        &[
            "blocked s.orders: the eval `sales` of `bot` fails: 0 of 3 answers match, and 2 did before",
        ],
    );

    // What the sources have done since is not the plan's doing.
    world.sql("UPDATE raw.orders SET total = 1000 WHERE id = 1");
    let plan = plan_orders(world, &with_total("total + 0"));
    assert_findings(
        &plan,
        "eval",
        &["review s.orders: the eval `sales` of `bot` fails, with or without"],
    );
    assert_eq!(world.sql("SELECT count(*) FROM pg_views WHERE schemaname = '_assent_shown'"), "0");
}

#[test]
fn an_agent_that_cannot_be_asked_is_a_finding() {
    let eval = |name: &str, prompt: &str| {
        format!("name: {name}, endpoint: {name}, prompt: {prompt}, contains: x")
    };
    let evals = [
        eval("gone", "Hello"),
        eval("locked", "Hello"),
        eval("slow", "Wait"),
        eval("unknown", "Hello"),
    ];
    let world = shop(&consumer(&evals.each_ref().map(String::as_str)));
    let agent = Agent::start(String::new());
    // It takes each connection and hangs up.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let gone = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    for (name, url) in [("gone", &gone), ("locked", &agent.url), ("slow", &agent.url)] {
        let timeout = if name == "slow" { 1 } else { 60 };
        world
            .ci()
            .post("endpoints", json!({"name": name, "url": url, "timeout_seconds": timeout}))
            .expect(201);
    }
    let found = findings(&world.plan(), "eval");
    let causes = [
        "cannot be reached",
        "answered 401 Unauthorized",
        "did not answer within 1 second",
        "no admin has registered",
    ];
    assert_eq!(found.len(), causes.len());
    for (found, cause) in found.iter().zip(causes) {
        assert!(found.starts_with("suspicious") && found.contains(cause), "{found}");
    }
}

#[test]
fn a_private_address_needs_the_operators_leave() {
    let (mut world, agent) = (World::new(), Agent::start(String::new()));
    let register = |url: &str| world.ci().post("endpoints", json!({"name": "agent", "url": url}));
    assert_contains(register(&agent.url).expect(422), "ASSENT_PRIVATE_NETWORKS");
    register(&agent.url.replace("127.0.0.1", "localhost")).expect(201);
    orders(&mut world, "SELECT 1 AS total");
    world.file(
        "governance.yaml",
        &consumer(&["name: e, endpoint: agent, prompt: Hello, contains: x"]),
    );
    assert_contains(&findings(&world.plan(), "eval")[0], "is a private address");
    assert!(agent.asked.lock().unwrap().is_empty());
}

#[test]
fn an_attached_result_enters_the_digest() {
    let world = &mut shop(
        "products:\n  orders: {models: [s.orders], owners: [sales], require: ['eval:harness']}",
    );
    let plan = world.plan();
    assert_findings(&plan, "require", &["blocked s.orders: `orders` requires `eval:harness`"]);
    let attach = |name: &str, passed: bool| {
        world.ci().post(
            &format!("plans/{}/evals", plan["id"].as_str().unwrap()),
            json!({"name": name, "passed": passed, "score": 0.1 + 0.2}),
        )
    };
    assert_eq!(attach("other", true).expect(201)["status"], "blocked");
    let attached = attach("harness", true).expect(201);
    assert_eq!(attached["status"], "in_review");
    world.approve(&attached);
    assert_eq!(world.read(&plan)["status"], "approved");

    let later = attach("more", true).expect(201);
    assert!(later["digest"] != attached["digest"] && later["status"] == "in_review");
    attach("more", false).expect(201);
    assert_eq!(attach("more", true).expect(201)["status"], "blocked");
}
