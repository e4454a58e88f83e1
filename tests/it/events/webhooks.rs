//! Subscriptions, and how their deliveries go.

use nix::sys::signal::Signal;
use standardwebhooks::Webhook;

use super::*;

fn is_signed(message: &Received, secret: &Value) -> bool {
    Webhook::new(secret.as_str().unwrap())
        .unwrap()
        .verify(message.text.as_bytes(), &message.headers)
        .is_ok()
}

fn hold(world: &World, product: &str, reason: &str) {
    world.ci().post(&format!("products/{product}/hold"), json!({"reason": reason})).expect(200);
}

/// The log, newest first, once it has these statuses.
#[track_caller]
fn log(world: &World, name: &str, statuses: &[&str]) -> Value {
    eventually("the deliveries", || {
        let log =
            world.ci().get(&format!("subscriptions/{name}/deliveries")).expect(200)["items"].take();
        (pluck(&log, "status") == json!(statuses)).then_some(log)
    })
}

fn replay(world: &World, body: Value) -> Value {
    world.ci().post("subscriptions/hook/replay", body).expect(202)["queued"].take()
}

#[test]
fn a_webhook_is_signed_retried_under_one_id_and_outlives_a_kill() {
    let (mut world, receiver) = (World::shop(&[]), Receiver::start());
    world.release();
    let hook =
        world.subscribe("hook", "webhook", &format!("{}/in?key=hush", receiver.url), json!({}));
    let listed = world.ci().get("subscriptions").expect(200).to_string();
    let logged = world.ci().get("log").expect(200).to_string();
    assert!([listed, logged].iter().all(|it| !it.contains("whsec_") && !it.contains("hush")));

    receiver.answer(&[302]);
    hold(&world, "orders", "Wrong rows.");
    eventually("the first attempt", || {
        log(&world, "hook", &["pending"])[0]["attempts"].get(0).map(drop)
    });
    world.restart(Signal::SIGKILL);
    let attempts = &log(&world, "hook", &["delivered"])[0]["attempts"];
    assert_eq!(pluck(attempts, "error"), json!(["it answered 302 Found", null]));
    let [first, second] = &receiver.received()[..] else { panic!("a redirect was followed") };
    assert_eq!(first.headers["webhook-id"], second.headers["webhook-id"]);
    assert_eq!(
        (&second.body["type"], &second.body["data"]["reason"]),
        (&json!("product.held"), &json!("Wrong rows."))
    );
    assert!(is_signed(first, &hook["secret"]) && is_signed(second, &hook["secret"]));

    let rotated = world.ci().post("subscriptions/hook/rotate", json!({})).expect(200);
    assert!(!is_signed(second, &rotated["secret"]));
    hold(&world, "orders", "Still wrong.");
    let third = &receiver.wait_for(3)[2];
    assert!(is_signed(third, &hook["secret"]) && is_signed(third, &rotated["secret"]));
}

#[test]
fn what_is_queued_behind_a_busy_receiver_is_due_when_it_asked() {
    let world = World::shop(&[]);
    world.release();
    let busy = async || (axum::http::StatusCode::TOO_MANY_REQUESTS, [("retry-after", "600")]);
    world.subscribe("hook", "webhook", &listen(axum::Router::new().fallback(busy)), json!({}));
    hold(&world, "orders", "One.");
    eventually("the first attempt", || {
        log(&world, "hook", &["pending"])[0]["attempts"].get(0).map(drop)
    });
    hold(&world, "orders", "Two.");
    let second = &log(&world, "hook", &["pending", "pending"])[0];
    let due: chrono::DateTime<chrono::Utc> =
        second["next_attempt_at"].as_str().unwrap().parse().unwrap();
    assert!(due > chrono::Utc::now() + chrono::Duration::minutes(5), "{second}");
    assert_eq!(second["attempts"], json!([]));
}

#[test]
fn gone_disables_it_and_a_replay_sends_what_it_missed() {
    let (world, receiver) = (World::shop(&[]), Receiver::start());
    world.release();
    world.subscribe(
        "hook",
        "webhook",
        &receiver.url,
        json!({"events": ["product.held", "release.published"]}),
    );
    receiver.answer(&[410]);
    hold(&world, "orders", "One.");
    log(&world, "hook", &["failed"]);
    hold(&world, "orders", "Two.");
    log(&world, "hook", &["failed"]);
    assert_eq!(
        world.ci().get("subscriptions").expect(200)["items"][0]["disabled"],
        "it answered 410 Gone"
    );

    assert_eq!(replay(&world, json!({})), 3);
    log(&world, "hook", &["delivered", "delivered", "delivered", "failed"]);
    let sequences: Vec<_> =
        receiver.received().iter().map(|it| it.body["sequence"].clone()).collect();
    assert_eq!(sequences, [4, 3, 4, 5]);
    assert_eq!(replay(&world, json!({})), 0);
    assert_eq!(replay(&world, json!({"from": 4, "through": 4, "all": true})), 1);
}

#[test]
fn each_owner_hears_only_of_what_is_theirs() {
    let mut world = World::shop(&[]);
    world.release_at("2024-01-02T00:30:00Z");
    let owners = ["sales", "Finance", "support", "people"].map(|owner| {
        let receiver = Receiver::start();
        world.subscribe(
            owner,
            "slack",
            &format!("{}/services/hush", receiver.url),
            json!({"owners": [owner]}),
        );
        receiver
    });
    assert!(!world.ci().get("subscriptions").expect(200).to_string().contains("hush"));

    world.orders("CASE WHEN id < 10 THEN total + 1 END");
    let time = json!("2024-01-02T00:30:00Z");
    world.ship(&world.plan_with(json!({"environment": "dev", "execution_time": time})));
    let summary = "Add <!channel> & <http://x.example|one>";
    let plan = world.plan_with(json!({"intent": {"summary": summary}, "execution_time": time}));
    let oncall = world.with_claims(json!({"sub": "oncall", "roles": ["shop:emergency"]}));
    let path = format!("plans/{}/break-glass", plan["id"].as_str().unwrap());
    world.settled(&oncall.post(&path, json!({"reason": "Billing is down."})).expect(202));
    world.sql("INSERT INTO raw.orders VALUES (10, 'zq10@example.com', 1)");
    world.run("prod", "2024-01-03T00:30:00Z");

    let summary = "Add &lt;!channel&gt; &amp; &lt;http://x.example|one&gt;";
    for receiver in &owners[..3] {
        let messages = receiver.wait_for(4);
        assert_eq!(
            Vec::from_iter(messages.iter().map(|it| it.body["text"].as_str().unwrap())),
            [
                &format!("[shop/prod] Your review is needed: {summary}"),
                "[shop/prod] Glass was broken by oncall",
                &format!("[shop/prod] Release 3 is live: {summary}"),
                "[shop/prod] A run failed",
            ]
        );
        let kinds = pluck(&pluck(&messages[0].body["blocks"], "text"), "type");
        assert_eq!(kinds, json!(["plain_text", "plain_text", "mrkdwn"]));
        assert_contains(
            &messages[0].body["blocks"][2],
            &format!("/ui/shop/plans/{}|", plan["id"].as_str().unwrap()),
        );
    }
    log(&world, "people", &[]);
}

#[test]
fn an_address_is_checked_when_it_is_registered_and_when_it_is_used() {
    let (mut world, receiver) = (World::new(), Receiver::start());
    world.model("s.a", "kind FULL, owner a", "SELECT 1 AS id");
    world.release();
    for (channel, address, cause) in [
        ("webhook", &*receiver.url, "ASSENT_PRIVATE_NETWORKS"),
        ("slack", "hooks.example", "not an http"),
        ("email", "a@example.com", "ASSENT_SMTP_URL"),
    ] {
        let body = json!({"name": "hook", "channel": channel, "address": address});
        assert_contains(&world.ci().post("subscriptions", body).expect(422)["detail"], cause);
    }
    world.subscribe("hook", "webhook", &receiver.url.replace("127.0.0.1", "localhost"), json!({}));
    hold(&world, "a", "Wrong rows.");
    let attempt = eventually("an attempt", || {
        log(&world, "hook", &["pending"])[0]["attempts"].get(0).cloned()
    });
    assert_contains(&attempt["error"], "is a private address");
    assert!(receiver.received().is_empty());
}
