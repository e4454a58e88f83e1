//! `assent ci`, under GitLab's variables. `github` has it under GitHub's.

use std::process::Command;

use crate::cli::run;
use crate::support::*;

fn merge_request(world: &World, repo: &Repo, base: &str, branch: &str) -> Command {
    let mut command = repo.assent(world);
    command.envs([
        ("GITLAB_CI", "true"),
        ("CI_PROJECT_PATH", "acme/data"),
        ("CI_MERGE_REQUEST_IID", "7"),
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", base),
        ("CI_COMMIT_REF_NAME", branch),
        ("CI_MERGE_REQUEST_TITLE", "Add the fee"),
        ("CI_MERGE_REQUEST_DESCRIPTION", "As agreed.\r\n/expect s.orders:total\r\n"),
    ]);
    command
}

#[test]
fn it_takes_the_change_from_the_variables_writes_reports_and_exits_by_the_gate() {
    let (mut world, repo) = (World::shop(&[]), Repo::new());
    let test = "one <&>: {model: h.staff, outputs: {query: [{id: 1}]}}";
    world.file("tests/test_staff.yaml", test);
    world.release();
    let base = repo.commit(&world, "earlier@example.com", "Start");
    world.orders("total + 1");
    repo.commit(&world, "Ana@example.com", "First");
    let head =
        repo.commit(&world, "ben@example.com", "Second\n\nCo-authored-by: C <cy@example.com>");
    let ci = |world: &World, flags: &str, code| {
        let line = format!("ci --markdown packet.md --junit tests.xml {flags}");
        run(merge_request(world, &repo, &base, "fee"), line.trim_end(), code)
    };
    let file = |name| std::fs::read_to_string(repo.path().join(name)).unwrap();

    let plan: Value = ci(&world, "--json", 3).parse().unwrap();
    assert_eq!(
        (&plan["key"], &plan["source"]["commit"]),
        (&json!("gitlab:acme/data#7"), &json!(head))
    );
    assert_eq!(
        plan["source"]["authors"],
        json!(["ana@example.com", "ben@example.com", "cy@example.com"])
    );
    assert_eq!(
        (&plan["intent"]["summary"], &plan["intent"]["expect"][0]["columns"]),
        (&json!("Add the fee"), &json!(["total"]))
    );
    assert_eq!(world.sql("SELECT min(total) FROM s__data_7.orders"), "1001");
    assert_eq!(plan["backfills"][0]["method"], "adopted");
    assert_contains(file("packet.md"), "## Summary");
    for part in [
        r#"failures="0" errors="0""#,
        r#"name="one &lt;&amp;&gt;" classname="h.staff""#,
        r#"classname="s.orders""#,
    ] {
        assert_contains(file("tests.xml"), part);
    }

    ci(&world, "--allow-waiting --no-preview", 0);
    world.approve(&world.read(&world.ci().get("plans").expect(200)["items"][0]));
    ci(&world, "--no-preview", 0);

    world.orders("NULLIF(total, 1000)");
    repo.commit(&world, "ana@example.com", "Third");
    assert_contains(ci(&world, "--allow-waiting", 4), "own environment was not built");
    assert_contains(file("tests.xml"), r#"<failure message="it fails on 1 row""#);

    world.orders("nonsense");
    repo.commit(&world, "ana@example.com", "Fourth");
    ci(&world, "", 1);
    assert_contains(file("tests.xml"), "<error message=");
    assert_contains(file("packet.md"), "nonsense");
}

#[test]
fn it_follows_the_settings_of_sqlmeshs_bot() {
    let (mut world, repo) = (World::shop(&[]), Repo::new());
    world.release();
    let bot = "cicd_bot: {type: github, pr_environment_name: trial, default_pr_start: 1 week ago, merge_method: sqash}";
    world.file("config.yaml", &format!("{}{bot}", world.files["config.yaml"]));
    let base = repo.commit(&world, "ana@example.com", "Start");
    let plan: Value = run(merge_request(&world, &repo, &base, "fee-forward-only"), "ci --json", 0)
        .parse()
        .unwrap();
    assert_eq!(plan["options"]["forward_only"], true);
    assert_contains(&findings(&plan, "analysis")[0], "`sqash` is not one of");
    let preview = &world.ci().get("plans?environment=trial_7").expect(200)["items"][0];
    assert_eq!(
        (&preview["status"], &preview["options"]["start"]),
        (&json!("released"), &json!("1 week ago"))
    );
}

#[test]
fn an_owner_who_merges_keeps_their_approval_and_a_stewards_job_shows_nothing_restricted() {
    let (mut world, repo) = (World::shop(&[]), Repo::new());
    world.release();
    let base = repo.commit(&world, "earlier@example.com", "Start");
    let query = "SELECT id, upper(email) AS email, total FROM s.valid";
    world.model("s.orders", "kind FULL, grain id", query);
    let head = repo.commit(&world, "ana@example.com", "Shout");
    let mut job = merge_request(&world, &repo, &base, "fee");
    let roles = json!({"sub": "pipeline", "roles": ["shop:submitter", "shop:steward"]});
    job.env("ASSENT_TOKEN", token(SECRET, roles));
    let plan = run(job, "ci --no-preview --json --markdown packet.md", 3);
    let packet = std::fs::read_to_string(repo.path().join("packet.md")).unwrap();
    assert!(packet.contains("email") && !(packet + &plan).to_lowercase().contains("zq1"));
    world.approve(&plan.parse().unwrap());

    let fay = ["-c", "user.name=f", "-c", "user.email=fay@example.com"];
    repo.git(&["checkout", "-q", &base]);
    repo.git(&[&fay[..], &["merge", "--no-ff", "-m", "Merge", &head]].concat());
    let merged = || {
        let mut job = repo.assent(&world);
        job.envs([("GITLAB_CI", "true"), ("GITLAB_USER_EMAIL", "fay@example.com")]);
        job.env(
            "CI_COMMIT_MESSAGE",
            "Merge\n\n/expect s.orders:total\n\nSee merge request acme/data!7",
        );
        job.env("CI_COMMIT_BEFORE_SHA", &base);
        job
    };
    let plan: Value = run(merged(), "ci --json", 0).parse().unwrap();
    assert_eq!(plan["source"]["authors"], json!(["ana@example.com"]));
    world.ci().post("environments/prod/freeze", json!({"reason": "Year end."})).expect(200);
    run(merged(), "ci", 4);
    run(merged(), "ci --allow-waiting", 0);
}
