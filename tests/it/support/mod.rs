//! What the tests stand on: one PostgreSQL for all, and for each its own databases and service.

mod cluster;
mod http;
mod process;
mod receiver;
mod repo;
mod sql;
mod trino;
mod world;

use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use serde_json::{Value, json};

pub use self::cluster::{CLUSTER, Cluster, Databases, read_env};
pub use self::http::{Api, Reply, SECRET, token};
pub use self::process::{Process, assent};
pub use self::receiver::{Received, Receiver};
pub use self::repo::Repo;
pub use self::sql::Sql;
pub use self::trino::{Lake, TRINO};
pub use self::world::{World, change, counts, findings};

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<tokio::runtime::Runtime> =
        LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());
    RUNTIME.block_on(future)
}

/// Serves a stand-in on loopback for the rest of the run, and gives its URL.
pub fn listen(router: axum::Router) -> String {
    block_on(async {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, router).into_future());
        url
    })
}

/// Polls until `found` gives something. The limit only turns a hang into a failure.
#[track_caller]
pub fn eventually<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(value) = found() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub fn assert_contains(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

/// One field of each item of an array.
pub fn pluck(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

/// The interpreter that `scripts/python` makes.
pub fn python() -> String {
    let path = repository().join("target/python/bin/python");
    assert!(path.exists(), "run `scripts/python` first, as `make test` does");
    path.to_str().unwrap().into()
}

pub fn repository() -> &'static std::path::Path {
    env!("CARGO_MANIFEST_DIR").as_ref()
}

/// Digits that are only part of an id or a digest do not count, since those are random.
#[track_caller]
pub fn assert_lacks_number(text: &str, number: &str) {
    let mut words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '-');
    assert!(!words.any(|word| word == number), "did not expect {number} in:\n{text}");
}
