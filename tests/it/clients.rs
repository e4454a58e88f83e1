//! Other people's clients and schemas, used on the built service. They come from PyPI and from
//! outside the repository, so these are left to `scripts/clients`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::{HeaderMap, Method, StatusCode, Uri};

use crate::cli::run;
use crate::support::*;

fn setting(name: &str) -> PathBuf {
    std::env::var_os(name).unwrap_or_else(|| panic!("`scripts/clients` sets {name}")).into()
}

fn tool(name: &str) -> Command {
    Command::new(setting("ASSENT_TEST_TOOLS").join(name))
}

fn script(name: &str) -> Command {
    let mut python = tool("python");
    python.arg(repository().join("tests/clients").join(name));
    python
}

/// Gives its exit code and all that it printed.
fn ended(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[track_caller]
fn passes(command: &mut Command) -> String {
    let (code, output) = ended(command);
    assert_eq!(code, 0, "{output}");
    output
}

fn saved(folder: &Path, name: &str, text: impl ToString) -> PathBuf {
    std::fs::write(folder.join(name), text.to_string()).unwrap();
    folder.join(name)
}

/// The events of two releases, of which one drops a model, and of a run in which an audit fails.
fn lineage_events() -> Value {
    let mut world = World::shop(&[]);
    let daily = "kind INCREMENTAL_BY_TIME_RANGE (time_column day), tags [gold], owner people";
    world.model(
        "h.days",
        daily,
        "SELECT @start_ds::date AS day, -- The day\n count(id) AS staff FROM h.staff",
    );
    world.release_at("2024-01-02T00:30:00Z");
    world.remove("f.revenue");
    world.release_at("2024-01-02T00:30:00Z");
    world.sql("UPDATE raw.orders SET total = NULL");
    world.run("prod", "2024-01-03T00:30:00Z");
    let events = world.ci().get("openlineage").expect(200)["items"].take();
    json!({"events": events, "openapi": world.api.get("/openapi.json").expect(200)})
}

#[test]
#[ignore = "run by scripts/clients"]
fn the_openlineage_client_takes_every_event() {
    let folder = tempfile::tempdir().unwrap();
    passes(script("lineage_types.py").arg(saved(folder.path(), "events.json", lineage_events())));
}

#[test]
#[ignore = "run by scripts/clients"]
fn every_event_and_facet_keeps_to_its_schema() {
    let (folder, events) = (tempfile::tempdir().unwrap(), lineage_events().to_string());
    let check = |events: &str| {
        let file = saved(folder.path(), "events.json", events);
        ended(
            script("lineage_schemas.py")
                .arg(file)
                .arg(setting("ASSENT_SCHEMAS").join("openlineage")),
        )
    };
    let (code, output) = check(&events);
    assert_eq!((code, output.trim()), (0, "15 kinds of facet are valid"));
    assert_eq!(check(&events.replace("\"DROP\"", "\"GONE\"")).0, 1);
}

#[test]
#[ignore = "run by scripts/clients"]
fn the_mcp_client_uses_the_tools_over_http_and_stdio() {
    let (mut world, repo) = (World::shop(&[]), Repo::new());
    world.release();
    world.orders("total + 1");
    repo.commit(&world, "ana@example.com", "Edit");
    let assent = repo.assent(&world);
    let mut client = script("mcp_client.py");
    client.envs(assent.get_envs().filter_map(|(name, value)| Some((name, value?))));
    passes(client.arg(assent.get_program()).arg(repo.path()));
    assert_eq!(
        world.ci().get("plans?status=in_review").expect(200)["items"][0]["intent"]["summary"],
        "Add one"
    );
}

#[test]
#[ignore = "run by scripts/clients"]
fn a_webhook_verifies_in_python_and_mail_arrives_by_smtp() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = Process::spawn(&mut script("mail_server.py"));
    let port = eventually("the mail server", || {
        server.assert_running();
        Some(server.log().split_once('\n')?.0.to_owned())
    });
    let smtp = format!("smtp://127.0.0.1:{port}");
    let world = World::shop(&[
        ("ASSENT_SMTP_URL", &smtp),
        ("ASSENT_MAIL_FROM", "Assent <assent@example.com>"),
    ]);
    let (receiver, repo) = (Receiver::start(), Repo::new());
    let admin = |line: &str| {
        let mut command = repo.assent(&world);
        command
            .env("ASSENT_TOKEN", token(SECRET, json!({"sub": "admin", "roles": ["shop:admin"]})));
        run(command, line, 0)
    };
    admin("subscription add finance email finance@example.com --owner finance");
    admin("subscription add nobody email unknown@example.com");
    let added = admin(&format!("subscription add hook webhook {}", receiver.url));
    world.plan_with(json!({"intent": {"summary": "Café\rBcc: other@example.com\n.\nQUIT"}}));

    let message = receiver.wait_for(1).remove(0);
    let headers = message
        .headers
        .iter()
        .map(|(name, value)| (name.to_string(), json!(value.to_str().unwrap())));
    let secret = added.split_whitespace().last();
    let sent = json!({"secret": secret, "body": message.text, "headers": serde_json::Map::from_iter(headers)});
    passes(script("verify_webhook.py").arg(saved(folder.path(), "sent.json", sent)));

    let mail: Value = eventually("the mail", || server.log().lines().nth(1)?.parse().ok());
    assert_eq!(mail["to"], json!(["finance@example.com"]));
    assert_eq!(mail["subject"], r"[shop/prod] Your review is needed: Café\rBcc: other@example.com");
    assert_contains(&mail["body"], "`finance` needs approval from finance.");
    assert_contains(&mail["body"], &format!("{}/ui/shop/plans/", world.api.url));
    let refused = eventually("the refusal", || {
        Some(admin("subscription log nobody")).filter(|it| it.contains("failed"))
    });
    assert_contains(refused, "No such mailbox");
}

#[test]
#[ignore = "run by scripts/clients"]
fn datacontract_lints_and_tests_the_examples_contracts() {
    let (mut world, repo) = (World::new(), Repo::new());
    world.files = crate::evidence::example::files(&repository().join("examples/shop"));
    // Roles belong to the whole server, and the agent is not the subject here.
    world.sql(world.files["sources.sql"].split("-- A role").next().unwrap());
    let rules = world.files["governance.yaml"].split("policies:").next().unwrap().to_owned();
    world.file("governance.yaml", &rules);
    world.ship(&world.plan_with(json!({"intent": {"summary": "First"}})));
    let login = url::Url::parse(&CLUSTER.url("superuser", "")).unwrap();
    let datacontract = |verb: &str, product: &str| {
        let file = saved(
            repo.path(),
            "contract.yaml",
            run(repo.assent(&world), &format!("contract {product}"), 0),
        );
        let mut command = tool("datacontract");
        command.env("DATACONTRACT_POSTGRES_USERNAME", login.username());
        ended(
            command
                .env("DATACONTRACT_POSTGRES_PASSWORD", login.password().unwrap())
                .arg(verb)
                .arg(file),
        )
    };
    for (product, verb) in ["revenue", "sales", "support", "platform"]
        .iter()
        .flat_map(|it| [(it, "lint"), (it, "test")])
    {
        let (code, output) = datacontract(verb, product);
        assert_eq!(code, 0, "{verb} {product}: {output}");
    }
    world.sql("UPDATE finance.monthly_revenue SET revenue = NULL");
    assert_eq!(datacontract("test", "revenue").0, 1);
}

#[test]
#[ignore = "run by scripts/airflow"]
fn the_airflow_dag_runs_once_waits_and_fails_with_the_run() {
    let (world, home) = (World::shop(&[]), tempfile::tempdir().unwrap());
    world.release_at("2024-01-02T00:30:00Z");
    // Between the two, the answer to the first start is lost, so that Airflow tries it again.
    let (service, starts) = (world.api.url.clone(), Arc::new(AtomicUsize::new(0)));
    let counted = starts.clone();
    let relay = async move |method: Method, uri: Uri, headers: HeaderMap| {
        let is_lost = method == Method::POST && counted.fetch_add(1, Ordering::SeqCst) == 0;
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let answer =
            http.request(method, format!("{service}{uri}")).headers(headers).send().await.unwrap();
        (
            if is_lost { StatusCode::BAD_GATEWAY } else { answer.status() },
            answer.text().await.unwrap(),
        )
    };
    let relay = listen(axum::Router::new().fallback(relay));
    let bearer = token(SECRET, json!({"sub": "airflow", "roles": ["shop:releaser"]}));
    let connection = json!({"conn_type": "http", "host": relay, "extra": {"Authorization": format!("Bearer {bearer}")}});
    let airflow = |line: &str| {
        let mut command = tool("airflow");
        command.env("AIRFLOW_HOME", home.path()).env("AIRFLOW_CONN_ASSENT", connection.to_string());
        command.env("AIRFLOW__CORE__DAGS_FOLDER", repository().join("examples/airflow"));
        command.env("AIRFLOW__CORE__LOAD_EXAMPLES", "false").env("PYTHONDONTWRITEBYTECODE", "1");
        ended(command.env("NO_PROXY", "127.0.0.1").args(line.split(' ')))
    };
    let runs = || pluck(&world.ci().get("runs").expect(200)["items"], "status");
    assert_eq!(airflow("db migrate").0, 0);
    world.sql("UPDATE raw.orders SET total = NULL");
    let (code, output) = airflow("dags test assent_run 2024-01-03");
    assert_eq!((code, runs()), (1, json!(["failed"])), "{output}");
    assert_contains(output, "not_null");
    assert_eq!(starts.load(Ordering::SeqCst), 2);

    world.sql("UPDATE raw.orders SET total = 5");
    let (code, output) = airflow("dags test assent_run 2024-01-04");
    assert_eq!((code, runs()), (0, json!(["succeeded", "failed"])), "{output}");
    assert_eq!(world.sql("SELECT revenue FROM f.revenue"), "45");
}
