//! The signed record, through the binary.

mod contents;
mod keys;
mod provenance;
mod tampering;

use std::io::Write as _;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use tempfile::NamedTempFile;

use crate::support::*;

fn catalog_token() -> String {
    token(SECRET, json!({"sub": "catalog", "roles": ["*:catalog"]}))
}

fn catalog(world: &World) -> Api {
    world.api.bearer(&catalog_token())
}

/// What a command prints for a catalog.
#[track_caller]
fn command(world: &World, project: &str, arguments: &[&str]) -> String {
    let common = ["--url", &world.api.url, "--project", project, "--token", &catalog_token()];
    let output = assent().args(arguments).args(common).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn export(world: &World, project: &str) -> Vec<String> {
    command(world, project, &["export"]).lines().map(String::from).collect()
}

fn current_key(world: &World) -> String {
    catalog(world).get("keys").expect(200)["items"][0]["public_key"].as_str().unwrap().into()
}

fn payload(line: &str) -> String {
    let envelope: Value = serde_json::from_str(line).unwrap();
    String::from_utf8(STANDARD.decode(envelope["payload"].as_str().unwrap()).unwrap()).unwrap()
}

fn saved(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file
}

/// The verdict, with which the exit code must agree.
#[track_caller]
fn verify(export: impl AsRef<[u8]>, arguments: &[&str]) -> Value {
    let file = saved(export);
    let output = assent().args(["verify", "--json"]).arg(file.path()).args(arguments).output();
    let output = output.unwrap();
    let verdict: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some((verdict["verified"] != true).into()), "{verdict}");
    verdict
}

/// The first fault as `kind release`, or `verified`.
#[track_caller]
fn outcome(lines: &[String], arguments: &[&str]) -> String {
    let verdict = verify(lines.join("\n"), arguments);
    match verdict["faults"].as_array().unwrap().first() {
        Some(fault) => format!("{} {}", fault["kind"].as_str().unwrap(), fault["release"]),
        None => "verified".into(),
    }
}

/// The verdict on all that the project has released.
#[track_caller]
pub fn verdict(world: &World) -> Value {
    verify(export(world, "shop").join("\n"), &["--key", &current_key(world)])
}

fn plan_version(world: &mut World, version: u32) -> Value {
    world.model("s.a", "kind FULL", &format!("SELECT {version} AS version"));
    world.plan()
}

fn release_version(world: &mut World, version: u32) {
    let plan = plan_version(world, version);
    world.ship(&plan);
}
