//! Secrets are planted wherever one can be given, and looked for in all that the service says.

use super::*;

/// Each planted secret holds this.
const PLANTED: &str = "hunter2";

#[track_caller]
fn assert_clean(place: &str, text: &str, secrets: &[String]) {
    for secret in secrets.iter().map(String::as_str).chain([PLANTED]) {
        let line = text.lines().find(|line| line.contains(secret));
        assert_eq!(line, None, "{secret} is in {place}");
    }
}

#[test]
fn a_setting_that_is_refused_is_not_repeated() {
    let databases = Databases::create();
    let mut settings = databases.settings();
    settings.insert("ASSENT_MAIL_FROM".into(), "assent@example.com".into());
    let mut wrong = vec![
        ("ASSENT_JWT_SECRET", PLANTED.to_owned()),
        ("ASSENT_SIGNING_KEY", format!("{},{PLANTED}", settings["ASSENT_SIGNING_KEY"])),
        ("ASSENT_SMTP_URL", format!("smtps://a:{PLANTED}@127.0.0.1:port")),
        ("ASSENT_SMTP_URL", format!("a:{PLANTED}@127.0.0.1")),
    ];
    for name in ["ASSENT_DATABASE_URL", "ASSENT_RUNNER_URL"] {
        let url = &settings[name];
        let urls = [
            url.replace('@', &format!("{PLANTED}@")),
            url.replace('@', &format!("/{PLANTED}@")),
            url.replace("://", ":").replace('@', &format!("{PLANTED}@")),
            format!("{url}?pasword={PLANTED}"),
            format!("{url}?sslmode=disable;password={PLANTED}"),
            format!("host=127.0.0.1 password={PLANTED}"),
        ];
        wrong.extend(urls.map(|url| (name, url)));
    }
    for (name, value) in wrong {
        assert_clean(name, &refusal(&settings, name, &value), &[]);
    }
    let help = assent().args(["serve", "--help"]).envs(&settings).output().unwrap().stdout;
    assert_clean("the help", &String::from_utf8(help).unwrap(), &secrets_of(&settings));
}

fn secrets_of(settings: &BTreeMap<String, String>) -> Vec<String> {
    let urls = settings.values().filter_map(|it| url::Url::parse(it).ok());
    let keys = ["ASSENT_JWT_SECRET", "ASSENT_SIGNING_KEY"].map(|name| settings[name].clone());
    urls.filter_map(|url| url.password().map(String::from)).chain(keys).collect()
}

#[test]
fn no_secret_reaches_the_log_an_answer_a_packet_or_a_record() {
    // Whatever is sent to it fails: it speaks no SMTP, and hangs up on everyone.
    let deaf = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let place = deaf.local_addr().unwrap();
    std::thread::spawn(move || deaf.incoming().for_each(drop));
    let mut world = World::shop(&[
        ("ASSENT_LOG", "trace"),
        ("ASSENT_SMTP_URL", &format!("smtp://assent:{PLANTED}@{place}")),
        ("ASSENT_MAIL_FROM", "assent@example.com"),
    ]);
    let mut secrets = secrets_of(&world.settings);
    let admin = token(SECRET, json!({"sub": "ci", "roles": ["*:admin", "*:submitter"]}));
    let (ci, mut said) = (world.api.bearer(&admin), vec![]);
    secrets.push(admin);

    let (bearer, keyed) = (json!({"token": PLANTED}), format!("http://{place}/a?key={PLANTED}"));
    let mut hook = world.subscribe("hook", "webhook", &keyed, bearer.clone());
    secrets.push(hook["secret"].take().as_str().unwrap().into());
    let endpoint = json!({"name": "agent", "url": keyed, "token": PLANTED});
    said.extend([
        hook,
        world.subscribe("slack", "slack", &format!("http://{place}/{PLANTED}"), json!({})),
        world.subscribe("catalog", "openlineage", &keyed, bearer),
        world.subscribe("mail", "email", "sales@example.com", json!({})),
        ci.post("endpoints", endpoint).expect(201),
    ]);
    let issued = ci.post("tokens", json!({"name": "bot", "roles": ["viewer"]})).expect(201);
    secrets.push(issued["token"].as_str().unwrap().into());
    world.api.bearer(issued["token"].as_str().unwrap()).get("plans").expect(200);

    let link = ci.post("/v1/sign-in-links", json!({})).expect(201);
    let link = link["url"].as_str().unwrap().split_once("link=").unwrap().1.to_owned();
    world.api.get(&format!("/sign-in?link={link}")).expect(200);
    let signed_in = world.api.send("POST", "/sign-in", format!("link={link}"));
    let cookie = signed_in.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    said.push(world.api.header("cookie", cookie).get("/ui/shop").expect(200));
    secrets.extend([link, cookie.split_once('=').unwrap().1.into()]);

    let connection = format!(
        "gateways:\n  a:\n    connection:\n      type: postgres\n      password: {PLANTED}\n"
    );
    let config = format!("{}{connection}", world.files["config.yaml"]);
    for broken in
        [config.replace(PLANTED, &format!("[{PLANTED}")), config.replace("password:", "password")]
    {
        said.push(world.submit(json!({"files": {"config.yaml": broken}})).body);
    }
    world.file("config.yaml", &config);
    world.file(
        "governance.yaml",
        "consumers: {helper: {type: agent, owners: [support], reads: [s.orders.total],
          evals: [{name: asked, endpoint: agent, prompt: Well?, contains: well}]}}",
    );
    let plan = world.release();
    assert_contains(&plan["findings"], "cannot be reached");
    let arguments = json!({"project": "shop", "summary": "Again.", "files": world.files});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call",
                      "params": {"name": "submit_plan", "arguments": arguments}});
    let agent = ci.header("accept", "application/json, text/event-stream");
    said.push(agent.header("mcp-protocol-version", "2025-11-25").post("/mcp", call).expect(200));

    let credentials = format!("http://a:{PLANTED}@{place}");
    for (path, body) in [
        ("subscriptions", json!({"name": "a", "channel": "webhook", "address": credentials})),
        ("subscriptions", json!({"name": "a", "channel": "email", "address": keyed})),
        (
            "subscriptions",
            json!({"name": "a", "channel": "slack", "address": keyed, "token": format!("{PLANTED} ")}),
        ),
        ("endpoints", json!({"name": "a", "url": credentials})),
        ("endpoints", json!(PLANTED)),
        ("/v1/warehouses", json!({"name": "a", "engine": "postgres", "url": credentials})),
    ] {
        said.push(ci.post(path, body).expect(422));
    }
    said.push(world.api.bearer(PLANTED).get("plans").expect(401));
    for name in ["hook", "slack", "catalog", "mail"] {
        said.push(eventually("a failed delivery", || {
            let deliveries = ci.get(&format!("subscriptions/{name}/deliveries")).expect(200);
            deliveries.to_string().contains("\"error\":\"").then_some(deliveries)
        }));
    }
    let packet = format!("plans/{}/packet.md", plan["id"].as_str().unwrap());
    #[rustfmt::skip]
    let paths = [
        &packet, "record", "releases/1/files", "feed", "openlineage", "subscriptions", "endpoints", "tokens",
        "consumers/suggested", "products/sales/contract.yaml", "/v1/log?limit=500", "/v1/warehouses", "/metrics",
    ];
    said.extend(paths.map(|path| ci.get(path).expect(200)).into_iter().chain([plan]));
    assert_clean("an answer", &format!("{:#}", json!(said)), &secrets);

    let log = world.server.log();
    assert!(log.contains("not delivered") && log.contains("DEBUG"));
    assert_clean("the log", &log, &secrets);
    let tables =
        "SELECT query_to_xml(format('TABLE %I', tablename), true, false, '') FROM pg_tables
                  WHERE schemaname = 'public' AND tablename NOT IN ('subscriptions', 'endpoints')";
    assert_clean("the state database", &world.state().run(tables), &secrets);
}
