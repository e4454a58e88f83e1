//! The client, through a gateway that fails in the ways that gateways do.

use std::sync::{Arc, Mutex};

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::IntoResponse as _;
use nix::sys::signal::Signal;

use super::faults::{appending, days};
use crate::support::*;

/// What the gateway does with a request.
enum Conduct {
    Pass,
    /// Answers with this status, and Trino never hears of it.
    Refuse(u16),
    /// Runs the statement to its end, and answers with this status.
    Lose(u16),
}

type Rule = Box<dyn FnMut(&str, &str) -> Conduct + Send>;

/// The rule is given a request's method, and its body or else its path.
#[derive(Clone)]
struct Gateway(Arc<Mutex<Rule>>);

impl Gateway {
    fn before_a_world() -> (Self, World) {
        let gateway = Self(Arc::new(Mutex::new(Box::new(|_, _| Conduct::Pass))));
        let shared = gateway.clone();
        let url = listen(axum::Router::new().fallback(move |request| shared.clone().take(request)));
        let world = World::beside_trino(&[]);
        world.register_lake(&url).expect(201);
        world.create_on_lake();
        (gateway, world)
    }

    fn rule(&self, rule: impl FnMut(&str, &str) -> Conduct + Send + 'static) {
        *self.0.lock().unwrap() = Box::new(rule);
    }

    async fn take(self, request: Request) -> axum::response::Response {
        let (mut parts, body) = request.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        let said = if body.is_empty() { parts.uri.path() } else { str::from_utf8(&body).unwrap() };
        let conduct = self.0.lock().unwrap()(parts.method.as_str(), said);
        let status =
            |code| (StatusCode::from_u16(code).unwrap(), [("retry-after", "0")]).into_response();
        if let Conduct::Refuse(code) = conduct {
            return status(code);
        }
        // So `nextUri` names Trino itself, which the client must not go to.
        parts.headers.remove("host");
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let request = http.request(parts.method, format!("{}{}", TRINO.url, parts.uri));
        let reply = request.headers(parts.headers).body(body).send().await.unwrap();
        let Conduct::Lose(code) = conduct else {
            return (reply.status(), reply.bytes().await.unwrap()).into_response();
        };
        let mut page: Value = reply.json().await.unwrap();
        while let Some(next) = page["nextUri"].as_str() {
            page = http.get(next).send().await.unwrap().json().await.unwrap();
        }
        status(code)
    }
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_busy_gateway_only_delays_and_an_error_inside_a_200_is_the_plans() {
    let (gateway, mut world) = Gateway::before_a_world();
    let (mut requests, pages) = (0, Arc::new(Mutex::new(0)));
    let counted = pages.clone();
    gateway.rule(move |method, _| {
        requests += 1;
        *counted.lock().unwrap() += usize::from(method == "GET");
        match (requests % 9, method) {
            (0, _) => Conduct::Refuse(503),
            (3, _) => Conduct::Refuse(429),
            (6, "GET") => Conduct::Refuse(502),
            _ => Conduct::Pass,
        }
    });
    world.model("s.t", "kind FULL", "SELECT 1 AS n");
    world.release();
    assert_eq!(world.sql("TABLE s.t"), "1");
    assert!(*pages.lock().unwrap() > 20 && !world.server.log().contains("the job failed"));

    world.model("s.t", "kind FULL", "SELECT 1 / n AS n FROM UNNEST(ARRAY[1, 0]) AS t (n)");
    assert_contains(&world.plan()["error"], "Division by zero");
}

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_write_whose_answer_is_lost_is_not_sent_again() {
    let (gateway, mut world) = Gateway::before_a_world();
    appending(&mut world);
    let is_publish = |sql: &str| sql.starts_with("/* assent") && sql.contains("INSERT");

    // It ran, and only its last page went astray.
    let mut state = 0;
    gateway.rule(move |method, said| {
        state += usize::from(state == 0 && is_publish(said) || state == 1 && method == "GET");
        if state != 2 {
            return Conduct::Pass;
        }
        state += 1;
        Conduct::Lose(500)
    });
    assert_eq!(world.run("prod", "2024-01-03T00:00:00Z")["status"], "succeeded");
    assert_eq!(days(&world), "1 2");
    assert!(!world.server.log().contains("the job failed"));

    // Whether it arrived is not known, so the batch is done afresh.
    let posted = Arc::new(Mutex::new(vec![]));
    let kept = posted.clone();
    gateway.rule(move |_, said| {
        let mut posted = kept.lock().unwrap();
        posted.extend(is_publish(said).then(|| said.to_owned()));
        if is_publish(said) && posted.len() == 1 { Conduct::Refuse(504) } else { Conduct::Pass }
    });
    assert_eq!(world.run("prod", "2024-01-04T00:00:00Z")["status"], "succeeded");
    assert_eq!(days(&world), "1 2 3");
    let posted = posted.lock().unwrap();
    assert!(posted.len() == 2 && posted[0] != posted[1], "{posted:?}");
}

const ENDLESS: &str = "SELECT count_if(a + b + c < 0) AS n FROM UNNEST(sequence(1, 9999)) AS a (a),
                       UNNEST(sequence(a, 9999)) AS b (b), UNNEST(sequence(b, 9999)) AS c (c)";

#[test]
#[ignore = "needs Trino: make trino-test"]
fn a_statement_is_stopped_at_its_limit_and_when_its_plan_is_withdrawn() {
    let mut world = World::on_trino(&[("ASSENT_LEASE_SECONDS", "5")]);
    let mark = format!("mark{}", uuid::Uuid::new_v4().simple());
    world.model("s.t", "kind FULL", &format!("{ENDLESS} WHERE '{mark}' <> ''"));
    let plan = world.submit(json!({})).expect(202);
    let state = format!(
        "SELECT coalesce(error_code, state) FROM system.runtime.queries
         WHERE source = 'assent' AND query LIKE 'CREATE TABLE%{mark}%'"
    );
    eventually("the statement", || (world.sql(&state) == "RUNNING").then_some(()));
    world.act(&plan, "withdraw", json!({})).expect(200);
    eventually("its end", || (world.sql(&state) == "USER_CANCELED").then_some(()));

    world.settings.insert("ASSENT_STATEMENT_SECONDS".into(), "5".into());
    world.restart(Signal::SIGTERM);
    assert_contains(&world.plan()["error"], "ASSENT_STATEMENT_SECONDS");
}
