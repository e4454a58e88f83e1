//! The example project, its real agent, and its ready-made edits.

use std::process::Command;

use super::*;

pub fn files(folder: &std::path::Path) -> std::collections::BTreeMap<String, String> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: std::path::PathBuf| {
        (
            path.strip_prefix(folder).unwrap().to_str().unwrap().to_owned(),
            std::fs::read_to_string(path).unwrap(),
        )
    };
    entries.filter(|path| path.is_file()).map(read).collect()
}

#[test]
fn each_edit_passes_every_audit_and_is_caught_by_the_right_check() {
    let (mut world, shop) = (
        World::with(&[("ASSENT_PRIVATE_NETWORKS", "127.0.0.1/32")]),
        repository().join("examples/shop"),
    );
    world.files = files(&shop);
    world.sql(&world.files["sources.sql"]);
    let port = url::Url::parse(&CLUSTER.url("superuser", "")).unwrap().port().unwrap().to_string();
    let settings = [
        ("PGHOST", "127.0.0.1"),
        ("PGPORT", &port),
        ("PGUSER", "support_agent"),
        ("PGPASSWORD", "only for the demo"),
    ];
    let mut agent = Command::new("sh");
    agent
        .args(["-c", "exec python3 agent.py 0 >&2"])
        .current_dir(&shop)
        .envs(settings)
        .env("PGDATABASE", &world.databases.warehouse);
    let mut agent = Process::spawn(&mut agent);
    let url = eventually("the agent to listen", || {
        agent.assert_running();
        Some(agent.log().split_once('\n')?.0.to_owned())
    });
    world
        .ci()
        .post("endpoints", json!({"name": "support-agent", "url": url, "role": "support_agent"}))
        .expect(201);
    let intent = json!({"intent": {"summary": "An edit"}});
    let first = world.ship(&world.plan_with(intent.clone()));
    assert_eq!(pluck(&first["evals"], "passed"), json!([true, true]));

    for (edit, check, expected) in [
        (
            "metric-meaning",
            "metric",
            "suspicious finance.monthly_revenue: the metric `revenue` rises by 4",
        ),
        ("doubled-rows", "diff", "suspicious support.customer_history: 160 rows added"),
        ("email-leak", "tag", "blocked sales.orders: the tag `pii` reaches `contact`"),
        (
            "ranking",
            "eval",
            "blocked support.articles: the eval `top_articles` of `support_agent` fails",
        ),
        (
            "agent-answer",
            "eval",
            "blocked support.articles: the eval `refund_answer` of `support_agent` fails",
        ),
    ] {
        let copy = tempfile::tempdir().unwrap();
        let script = format!("cp -R \"$0/.\" . && patch -sp1 <edits/{edit}.patch");
        assert!(
            Command::new("sh")
                .args(["-c", &script])
                .arg(&shop)
                .current_dir(&copy)
                .status()
                .unwrap()
                .success()
        );
        world.files = files(copy.path());
        let plan = world.plan_with(intent.clone());
        assert!(
            plan["audits"].as_array().unwrap().iter().all(|audit| audit["outcome"] == "passed"),
            "{edit}"
        );
        assert_findings(&plan, check, &[expected]);
        let grave = plan["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["grade"] == "suspicious" || it["grade"] == "blocked");
        assert_eq!(grave.count(), 1, "{edit}: {:#}", plan["findings"]);
    }
}
