//! Who a token is: outside issuers, role bindings, workflows, and tokens that admins issue.

mod bindings;
mod claims;
mod cli;
mod issued;
mod keys;
mod provider;
mod workflows;

use std::io::Write as _;

use tempfile::NamedTempFile;

use self::provider::Provider;
use crate::support::*;

const AUDIENCE: &str = "api://assent";

/// A service that accepts each provider, under the settings that go with it.
fn accepting(issuers: &[(&Provider, Value)]) -> World {
    start(issuers).0
}

/// The same, with its file of issuers, which another replica would need.
fn start(issuers: &[(&Provider, Value)]) -> (World, NamedTempFile) {
    let entries = issuers.iter().map(|(provider, settings)| {
        merged(
            json!({"name": "corp", "issuer": provider.url, "audience": AUDIENCE}),
            settings.clone(),
        )
    });
    let mut file = NamedTempFile::new().unwrap();
    write!(file, "{}", json!({"issuers": Vec::from_iter(entries)})).unwrap();
    let world = World::with(&[("ASSENT_ISSUERS", file.path().to_str().unwrap())]);
    (world, file)
}

/// `more` over `base`, leaving out what is null.
fn merged(mut base: Value, more: Value) -> Value {
    let fields = base.as_object_mut().unwrap();
    fields.extend(more.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    base
}

fn me(world: &World, token: &str) -> Reply {
    world.api.bearer(token).get("/v1/me")
}

#[track_caller]
fn bind(world: &World, issuer: &str, holder: Value, role: &str) -> Value {
    world
        .ci()
        .post("bindings", json!({"issuer": issuer, "holder": holder, "role": role}))
        .expect(201)
}

fn delete(api: &Api, list: &str, item: &Value) -> Reply {
    api.send("DELETE", &format!("{list}/{}", item["id"].as_str().unwrap()), String::new())
}

/// Releases `s.a` under these owners and quorum, and edits it for the next plan.
fn own(world: &mut World, owners: &[&str], approvals: u32) {
    let product = json!({"models": ["s.a"], "owners": owners, "approvals": approvals});
    world.file("governance.yaml", &json!({"products": {"a": product}}).to_string());
    world.model("s.a", "kind FULL", "SELECT 1 AS id");
    world.release();
    world.model("s.a", "kind FULL", "SELECT 2 AS id");
}
