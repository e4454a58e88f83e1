//! The commands.

use std::process::Command;

use super::provider::{Provider, RUNNER_TOKEN};
use super::{AUDIENCE, accepting};
use crate::cli::run;
use crate::support::*;

fn client(world: &World) -> Command {
    let mut command = assent();
    command.env("ASSENT_URL", &world.api.url).env("ASSENT_PROJECT", "shop");
    command
}

#[track_caller]
fn with_token(world: &World, token: &str, line: &str, code: i32) -> String {
    let mut command = client(world);
    command.env("ASSENT_TOKEN", token);
    run(command, line, code)
}

#[track_caller]
fn as_admin(world: &World, line: &str, code: i32) -> String {
    with_token(world, &token(SECRET, json!({"sub": "admin", "roles": ["*:admin"]})), line, code)
}

#[test]
fn an_admin_manages_bindings_and_tokens() {
    let corp = Provider::start();
    let world = accepting(&[(&corp, json!({}))]);
    let admin = |line: &str, code| as_admin(&world, line, code);
    let whoami = |token: &str, code| with_token(&world, token, "whoami", code);
    let made = |line: &str, field: &str| {
        admin(&format!("{line} --json"), 0).parse::<Value>().unwrap()[field]
            .as_str()
            .unwrap()
            .to_owned()
    };

    let member = corp.token(json!({"groups": ["data"]}));
    let id = made("binding add viewer --issuer corp --group data --global", "id");
    assert_contains(whoami(&member, 0), "*:viewer");
    assert_contains(admin("binding list --global", 0), "the group data");
    assert_contains(admin("binding list", 0), "no bindings");
    admin(&format!("binding remove {id} --global"), 0);
    assert_contains(whoami(&member, 0), "none");
    admin("binding add viewer --issuer corp --group data --ref main", 2);
    admin("binding add viewer --issuer corp --repository-id 11", 2);

    let nightly = made("tokens issue nightly --role submitter", "token");
    assert_contains(whoami(&nightly, 0), "shop/nightly (token issued by admin)");
    let listed = admin("tokens list", 0);
    assert!(listed.contains("shop:submitter") && !listed.contains(&nightly));
    admin(&format!("tokens revoke {}", &listed.lines().nth(1).unwrap()[..36]), 0);
    assert_contains(whoami(&nightly, 1), "revoked");

    let owner = made("tokens issue owner --global --role shop:reviewer --group finance", "token");
    assert_contains(whoami(&owner, 0), "finance");
    assert_contains(admin("tokens revoke-subject owner", 0), "1 token on record");
    whoami(&owner, 1);
}

#[test]
fn a_job_signs_in_by_itself() {
    let actions = Provider::start();
    let world = accepting(&[(&actions, json!({"name": "github", "kind": "github_actions"}))]);
    let job = |audience: &str, line: &str, code| {
        let mut command = client(&world);
        command
            .env("ACTIONS_ID_TOKEN_REQUEST_URL", format!("{}/job?api-version=2.0", actions.url))
            .env("ACTIONS_ID_TOKEN_REQUEST_TOKEN", RUNNER_TOKEN)
            .env("ASSENT_AUDIENCE", audience);
        run(command, line, code)
    };
    assert_contains(run(client(&world), "whoami", 1), "set ASSENT_TOKEN");
    assert_contains(job(AUDIENCE, "whoami", 1), "the repository 11 of the owner 7");

    let ids = "--repository-id 11 --repository-owner-id 7 --ref refs/heads/main";
    as_admin(&world, &format!("binding add submitter --issuer github {ids}"), 0);
    assert_contains(job(AUDIENCE, "whoami", 0), "github:org/data (started by @Pusher)");
    assert_contains(job("", "whoami", 1), "`aud` must be");
    assert_eq!(actions.scene().audiences, [AUDIENCE, AUDIENCE, &world.api.url]);
}
