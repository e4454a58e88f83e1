//! The command line, as a person and a pipeline use it.

use std::path::Path;
use std::process::Command;

use crate::support::*;

/// Runs a command line that must end with `code`, and gives all that it printed.
#[track_caller]
pub fn run(mut command: Command, line: &str, code: i32) -> String {
    let output = command.args(line.split(' ')).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(code), "assent {line}\n{out}{err}");
    if line.contains("--json") { out } else { out + &err }
}

pub fn within(folder: &Path) -> Command {
    let mut command = assent();
    command.current_dir(folder);
    command
}

fn edit(path: &Path, old: &str, new: &str) {
    let text = std::fs::read_to_string(path).unwrap();
    assert!(text.contains(old));
    std::fs::write(path, text.replace(old, new)).unwrap();
}

#[test]
fn one_person_goes_from_init_to_a_release_with_nothing_copied() {
    let home = tempfile::tempdir().unwrap();
    let here = |folder: &Path| {
        let mut command = within(folder);
        command.env("ASSENT_HOME", home.path());
        command
    };
    run(here(home.path()), "init my-data", 0);
    assert_contains(run(here(home.path()), "init my-data", 1), "nothing was written");
    let project = home.path().join("my-data");
    let assent = |line: &str, code| run(here(&project), line, code);
    let id = |line: &str, code| {
        assent(line, code).parse::<Value>().unwrap()["id"].as_str().unwrap()[..8].to_owned()
    };
    assert_contains(assent("plan", 1), "start `assent dev`");
    let _service = crate::dev::start(here(home.path()), &home.path().join("data"));

    let plan = id("plan --json", 3);
    assert_contains(
        assent(&format!("approve {plan}"), 1),
        "assent project set --allow-self-approval",
    );
    assent("project set --allow-self-approval", 0);
    assert_contains(assent(&format!("promote {plan}"), 3), "needs 1 approval from any reviewer");
    assent(&format!("approve {plan}"), 0);
    assert_contains(assent(&format!("promote {plan}"), 0), "live in prod as release 1");
    assert_contains(assent("releases", 0), "(self-approval allowed)");

    let revenue = project.join("models/revenue.sql");
    edit(&revenue, "GROUP BY", "WHERE NOT refunded GROUP BY");
    assert_contains(assent("plan dev", 0), "live in dev as release 2");
    assert_eq!(assent("psql -XAtc TABLE/**/starter__dev.best_seller", 0), "tea\n");
    let plan = id("plan --json --expect starter.revenue:revenue:0.5", 3);
    let shown = assent("show", 3);
    for part in
        ["+WHERE NOT refunded", "1 removed, 2 unchanged", "-  kettle  32.00", "within the intent"]
    {
        assert_contains(&shown, part);
    }
    assert!(!shown.contains('\x1b'));
    assent(&format!("reject {plan} --as owner -m No"), 0);
    assent(&format!("show {plan}"), 4);

    edit(&revenue, "SUM(amount)", "-SUM(amount)");
    assert_contains(assent("plan", 4), "fails on 2 rows");
    edit(&revenue, "-SUM(amount)", "SUM(amount / 0)");
    assert_contains(assent("plan", 1), "division by zero");
    assert_contains(assent("run", 0), "succeeded");
    assent("promote", 2);
}

#[test]
fn a_pipeline_uses_a_url_and_a_token() {
    let world = World::new();
    let mut signer = assent();
    signer.env("ASSENT_JWT_SECRET", SECRET);
    let token = run(signer, "token ci --role shop:submitter", 0);
    let folder = tempfile::tempdir().unwrap();
    let assent = |line: &str, code| {
        let mut command = within(folder.path());
        command
            .env("ASSENT_URL", &world.api.url)
            .env("ASSENT_TOKEN", token.trim())
            .env("ASSENT_PROJECT", "shop");
        run(command, line, code)
    };
    assent("init", 0);
    std::fs::write(folder.path().join("notes.txt"), "private").unwrap();
    let plan: Value =
        assent("plan --json --key pr-1 --commit abc --author someone", 3).parse().unwrap();
    assert_eq!((&plan["key"], &plan["source"]["commit"]), (&json!("pr-1"), &json!("abc")));
    assert!(!world.state().run("TABLE files").contains("private"));

    let id = plan["id"].as_str().unwrap();
    assert_eq!(assent(&format!("promote {id} --json"), 1).parse::<Value>().unwrap()["status"], 403);
    assert_contains(assent(&format!("approve {id} --as owner"), 1), "--as works only on");
}

#[test]
fn check_needs_no_service_and_points_at_each_fault() {
    let folder = tempfile::tempdir().unwrap();
    assert_contains(run(within(folder.path()), "check", 1), "assent init");
    run(within(folder.path()), "init p", 0);
    assert_contains(run(within(folder.path()), "check p", 0), "Compiled 3 models");
    edit(&folder.path().join("p/models/revenue.sql"), "kind FULL", "kind FUL");
    let shown = run(within(folder.path()), "check p", 1);
    for part in ["--> models/revenue.sql:4:8", "4 |   kind FUL,", "^^^", "did you mean `FULL`?"] {
        assert_contains(&shown, part);
    }
    let problem: Value = run(within(folder.path()), "check p --json", 1).parse().unwrap();
    assert_eq!(problem["errors"][0]["line"], 4);
}

#[test]
fn the_demo_plays_its_story() {
    let stage = tempfile::tempdir().unwrap();
    let demo = |argument: &str| {
        let mut demo = Command::new(repository().join("scripts/demo"));
        demo.arg(argument)
            .env("ASSENT_DEMO_DIR", stage.path())
            .env("ASSENT_HOME", stage.path())
            .output()
            .unwrap()
    };
    let played = demo(env!("CARGO_BIN_EXE_assent"));
    let env = read_env(&stage.path().join("data"));
    let ready = env.map(|env| Api::new(&env["ASSENT_URL"]).get("/readyz").status);
    assert!(demo("--stop").status.success());

    let story = String::from_utf8_lossy(&[played.stdout, played.stderr].concat()).into_owned();
    assert!(played.status.success(), "{story}");
    assert_eq!(ready, Some(200));
    for part in [
        "`revenue` falls by 8",
        "the eval `refund_answer` of `support_agent` fails",
        "201462.40 → 184944.00",
        "`revenue` needs 1 approval from finance",
        "1800 | 184944.00",
        "Verified 3 releases of `shop`",
        "release 2 was removed",
        "finance (reviewer)   http://127.0.0.1:",
    ] {
        assert_contains(&story, part);
    }
}
