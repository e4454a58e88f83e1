//! `assent serve`: its settings are checked before it listens.

use crate::support::*;

#[test]
fn settings_that_would_break_a_promise_are_refused() {
    let databases = Databases::create();
    let Databases { state, warehouse, .. } = &databases;
    let refusal = |name: &str, value: &str| {
        let mut serve = assent();
        let output = serve
            .args(["serve", "--listen", "127.0.0.1:0"])
            .envs(databases.settings())
            .env(name, value)
            .output();
        let output = output.unwrap();
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    let wrong_password = CLUSTER.url("runner", warehouse).replace('@', "-hunter2@");
    for (name, value, cause) in [
        ("ASSENT_JWT_SECRET", "hunter2".into(), "at least 32 bytes"),
        ("ASSENT_SIGNING_KEY", "hunter2".into(), "64 hexadecimal digits"),
        ("ASSENT_CONCURRENCY", "0".into(), "1..=256"),
        ("ASSENT_DATABASE_URL", CLUSTER.url("state", "absent"), "the state database"),
        ("ASSENT_RUNNER_URL", wrong_password, "the runner cannot connect"),
        ("ASSENT_BUILDER_URL", CLUSTER.url("superuser", warehouse), "must not be a superuser"),
        ("ASSENT_BUILDER_URL", CLUSTER.url("publisher", warehouse), "four different roles"),
        ("ASSENT_BUILDER_URL", CLUSTER.url("builder", "warehouse"), "different databases"),
        ("ASSENT_VIEW_OWNER", "absent".into(), "does not exist"),
    ] {
        let message = refusal(name, &value);
        assert_contains(&message, cause);
        assert!(!message.contains("hunter2"), "{message}");
    }
    Sql::connect(&CLUSTER.url("superuser", state))
        .run(&format!("GRANT CONNECT ON DATABASE {state} TO PUBLIC"));
    assert_contains(refusal("ASSENT_JOBS", "1"), "can connect to the state database");
}
