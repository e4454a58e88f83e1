//! What an operator relies on: limits, fairness, metrics, TLS, and secrets that stay secret.

mod fairness;
mod limits;
mod metrics;
mod secrets;
mod tls;

use std::collections::BTreeMap;

use crate::support::*;

/// What `assent serve` prints when it refuses to start with one setting changed.
#[track_caller]
fn refusal(settings: &BTreeMap<String, String>, name: &str, value: &str) -> String {
    let mut serve = assent();
    serve.args(["serve", "--listen", "127.0.0.1:0", "--log", "trace"]);
    let mut process = Process::spawn(serve.envs(settings).env(name, value));
    eventually("the service to end", || {
        assert!(!process.log().contains("listening"), "it started with {name}={value}");
        process.has_ended().then(|| process.log())
    })
}
