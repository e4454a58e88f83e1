//! `/metrics`.

use super::*;

fn scrape(api: &Api) -> String {
    let token = token(SECRET, json!({"sub": "prometheus", "roles": ["*:catalog"]}));
    api.bearer(&token).get("/metrics").expect(200).as_str().unwrap().into()
}

/// `series` is written with single quotes.
fn value(text: &str, series: &str) -> Option<f64> {
    let start = format!("assent_{} ", series.replace('\'', "\""));
    text.lines().find_map(|line| line.strip_prefix(&start)?.parse().ok())
}

#[test]
fn gauges_are_the_same_on_every_replica_and_the_rest_is_each_ones_own() {
    let (mut world, receiver) = (World::shop(&[]), Receiver::start());
    let rules = "products: {'or\"ders': {models: [s.*], owners: [sales], freshness: 26h}}";
    world.file("governance.yaml", rules);
    receiver.answer(&[410]);
    world.subscribe("gone", "webhook", &receiver.url, json!({}));
    world.release_at("2024-01-03T00:00:00Z");
    world.sql("UPDATE raw.orders SET total = NULL");
    assert_eq!(world.run("prod", "2024-01-05T00:00:00Z")["status"], "failed");
    let _turnstile = world.close_turnstile();
    world.model("s.slow", "kind FULL", "SELECT passed FROM raw.turnstile");
    world.submit(json!({})).expect(202);
    world.await_at_turnstile(1);
    world.api.get("/no/such/route").expect(404);

    let mut settings = world.settings.clone();
    settings.insert("ASSENT_JOBS".into(), "0".into());
    let (_replica, url) = Process::serve(&settings);
    let own = [
        ("job_seconds_count{project='shop',task='build',outcome='succeeded'}", 1.0),
        ("job_seconds_count{project='shop',task='promote',outcome='succeeded'}", 1.0),
        ("job_seconds_count{project='shop',task='promote',outcome='failed'}", 0.0),
        ("job_seconds_count{project='shop',task='run',outcome='failed'}", 1.0),
        ("review_seconds_count{project='shop',decision='approve'}", 3.0),
        ("deliveries_total{channel='webhook',outcome='failed'}", 1.0),
        (
            "http_request_seconds_count{method='POST',route='/v1/projects/{project}/plans',status='202'}",
            2.0,
        ),
        ("http_request_seconds_count{method='GET',route='other',status='404'}", 1.0),
    ];
    let (here, there) = (scrape(&world.api), scrape(&Api::new(&url)));
    for (series, expected) in own {
        let found = (value(&here, series), value(&there, series));
        assert_eq!(found, (Some(expected), None), "{series} in\n{here}");
    }
    let product = |name| format!(r"{name}{{project='shop',environment='prod',product='or\'ders'}}");
    for text in [&here, &there] {
        for (series, expected) in [
            ("jobs{project='shop',state='running'}", 1.0),
            ("jobs{project='shop',state='waiting'}", 0.0),
            ("plans{project='shop',status='building'}", 1.0),
            ("subscriptions_disabled{project='shop'}", 1.0),
            ("products_known{project='shop',environment='prod'}", 1.0),
            (&product("product_safe"), 0.0),
            (&product("product_freshness_seconds"), 93_600.0),
        ] {
            assert_eq!(value(text, series), Some(expected), "{series} in\n{text}");
        }
        assert!(value(text, "jobs_oldest_seconds{project='shop',state='running'}") > Some(0.0));
        assert!(value(text, &product("product_age_seconds")) > Some(365.0 * 86_400.0));
    }

    let rules = std::fs::read_to_string(repository().join("examples/alerts.yml")).unwrap();
    for name in regex::Regex::new(r"assent_\w+").unwrap().find_iter(&rules) {
        assert_contains(&here, &format!("\n{}{{", name.as_str()));
    }
    world.api.get("/metrics").expect(401);
    world.with_claims(json!({"sub": "a", "roles": ["shop:admin"]})).get("/metrics").expect(403);
}
