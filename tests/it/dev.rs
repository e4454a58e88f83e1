//! `assent dev`, as the contract describes it.

use std::collections::BTreeMap;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt as _;
use std::os::unix::process::CommandExt as _;
use std::path::Path;
use std::process::Command;

use nix::sys::signal::Signal;
use nix::unistd::{Uid, User};

use crate::support::*;

pub fn start(mut command: Command, folder: &Path) -> (Process, BTreeMap<String, String>) {
    let before = std::fs::metadata(folder.join("dev.env")).and_then(|file| file.modified()).ok();
    let mut process =
        Process::spawn(command.args(["dev", "--port", "0", "--data-dir"]).arg(folder));
    let env = eventually("dev.env", || {
        process.assert_running();
        let written =
            std::fs::metadata(folder.join("dev.env")).and_then(|file| file.modified()).ok();
        read_env(folder).filter(|_| written.is_some() && written != before)
    });
    (process, env)
}

fn postmaster(folder: &Path) -> nix::unistd::Pid {
    let text = std::fs::read_to_string(folder.join("postgres/data/postmaster.pid")).unwrap();
    nix::unistd::Pid::from_raw(text.lines().next().unwrap().parse().unwrap())
}

#[test]
fn a_plan_approved_before_a_kill_is_promoted_after_it() {
    // A folder that only its owner can enter, which PostgreSQL's user is not when we are root.
    let private =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir().unwrap();
    let folder = private.path().join("data dir");
    let (mut process, first) = start(assent(), &folder);
    let as_ = |env: &BTreeMap<String, String>, sub: &str, role: &str| {
        let claims = json!({"sub": sub, "roles": [format!("shop:{role}")]});
        Api::new(&env["ASSENT_URL"]).bearer(&token(&env["ASSENT_JWT_SECRET"], claims))
    };
    let admin = Api::new(&first["ASSENT_URL"]).bearer(&first["ASSENT_TOKEN"]);
    admin.post("/v1/projects", json!({"name": "shop"})).expect(201);
    Sql::connect(&first["WAREHOUSE_URL"])
        .run("CREATE SCHEMA s; CREATE TABLE s.source AS SELECT 7 AS id");
    let files = json!({"models/a.sql": "MODEL (name s.a, kind FULL); SELECT id FROM s.source"});
    let plan = as_(&first, "ci", "submitter")
        .post("plans", json!({"environment": "prod", "files": files}))
        .expect(202);
    let path = format!("plans/{}", plan["id"].as_str().unwrap());
    let review = json!({"decision": "approve", "digest": admin.get(&format!("{path}?wait=120")).expect(200)["digest"]});
    admin.post(&format!("{path}/reviews"), review.clone()).expect(403);
    as_(&first, "owner", "reviewer").post(&format!("{path}/reviews"), review).expect(201);

    // First the service alone is killed, and then its PostgreSQL with it.
    process.end(Signal::SIGKILL);
    let (mut process, _) = start(assent(), &folder);
    nix::sys::signal::kill(postmaster(&folder), Signal::SIGKILL).unwrap();
    process.end(Signal::SIGKILL);
    let (mut process, env) = start(assent(), &folder);

    assert_eq!(env["ASSENT_JWT_SECRET"], first["ASSENT_JWT_SECRET"]);
    let releaser = as_(&env, "ci", "releaser");
    releaser.post(&format!("{path}/promote"), json!({})).expect(202);
    assert_eq!(releaser.get(&format!("{path}?wait=120")).expect(200)["status"], "released");
    assert_eq!(
        Sql::connect(&env["WAREHOUSE_URL"]).run("SELECT id, current_setting('fsync') FROM s.a"),
        "7,on"
    );

    // The key of the first start has signed it, and is found in both places.
    let export = private.path().join("export");
    std::fs::write(&export, releaser.get("record").expect(200).to_string()).unwrap();
    for key in [Path::new(&first["ASSENT_PUBLIC_KEY"]), &folder.join("signing-key.pub")] {
        let verified = assent().arg("verify").arg(&export).arg("--key").arg(key).output().unwrap();
        assert_contains(String::from_utf8_lossy(&verified.stdout), "Verified 1 release");
    }

    let second = assent().args(["dev", "--port", "0", "--data-dir"]).arg(&folder).output().unwrap();
    assert_contains(String::from_utf8_lossy(&second.stderr), "already running");
    assert_eq!(
        std::fs::metadata(folder.join("dev.env")).unwrap().permissions().mode() & 0o777,
        0o600
    );
    assert!(process.end(Signal::SIGTERM).success());
    assert!(Sql::try_connect(&env["WAREHOUSE_URL"]).is_err());
}

#[test]
fn it_runs_as_an_ordinary_user() {
    let folder =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o755)).tempdir().unwrap();
    let mut command = assent();
    if Uid::effective().is_root() {
        let (user, copy) =
            (User::from_name("nobody").unwrap().unwrap(), folder.path().join("assent"));
        // By another process: a file that one of our own threads had open for writing could not be run.
        assert!(
            Command::new("cp").arg(command.get_program()).arg(&copy).status().unwrap().success()
        );
        std::os::unix::fs::chown(&folder, Some(user.uid.as_raw()), None).unwrap();
        let variables: Vec<_> =
            command.get_envs().map(|(k, v)| (k.to_owned(), v.unwrap().to_owned())).collect();
        command = Command::new(copy);
        command
            .env_clear()
            .envs(variables)
            .uid(user.uid.as_raw())
            .gid(user.gid.as_raw())
            .current_dir("/");
    }
    let (_process, env) = start(command, &folder.path().join("data"));
    Api::new(&env["ASSENT_URL"]).get("/readyz").expect(200);
}

#[test]
fn it_says_how_to_get_postgresql() {
    let folder = tempfile::tempdir().unwrap();
    let mut dev = assent();
    let output = dev
        .args(["dev", "--port", "0", "--data-dir"])
        .arg(folder.path())
        .env("ASSENT_PG_BIN", folder.path());
    let output = output.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_contains(String::from_utf8_lossy(&output.stderr), "apt-get install postgresql");
}
