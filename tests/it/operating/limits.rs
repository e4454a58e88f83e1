//! Past one of the service's limits comes a refusal that names it.

use std::io::{Read as _, Write as _};
use std::net::TcpStream;

use super::*;

#[track_caller]
fn assert_past(reply: Reply, status: u16, limit: &str, words: &str) {
    assert_eq!(reply.headers.contains_key("retry-after"), status == 429, "{reply:?}");
    let problem = reply.expect(status);
    assert_eq!([&problem["type"], &problem["limit"]], ["urn:assent:problem:limit", limit]);
    assert_contains(&problem["detail"], words);
}

/// A request whose body is still to be sent.
fn begin_upload(world: &World, sub: &str, length: &str) -> TcpStream {
    let token = token(SECRET, json!({"sub": sub, "roles": ["*:submitter"]}));
    let mut stream = TcpStream::connect(world.api.url.trim_start_matches("http://")).unwrap();
    let head = "POST /v1/projects/shop/plans HTTP/1.1\r\nHost: localhost";
    write!(stream, "{head}\r\nAuthorization: Bearer {token}\r\n{length}\r\n\r\n").unwrap();
    stream
}

fn status_line(mut stream: &TcpStream) -> Option<String> {
    let mut line = [0; 12];
    stream.read_exact(&mut line).ok().map(|()| String::from_utf8_lossy(&line).into())
}

#[test]
fn bodies_are_bounded_in_size_and_in_number() {
    let world = World::with(&[("ASSENT_COMPILATIONS", "1")]);
    let (ci, spaces) = (world.ci(), |mebibytes: usize| " ".repeat(mebibytes << 20));
    for path in ["plans", "/mcp", "/sign-in"] {
        assert_past(ci.send("POST", path, spaces(65)), 413, "body_size", "64 MiB");
    }
    let values = format!("{{\"files\": [{}0]}}", "0,".repeat(1_000_000));
    assert_past(ci.send("POST", "plans", values), 413, "body_values", "1000000");
    world.api.send("POST", "/v1/github/events", spaces(2)).expect(401);

    let mut unannounced = begin_upload(&world, "ci", "Transfer-Encoding: chunked");
    unannounced.write_all(format!("{:x}\r\n{}", 65 << 20, spaces(65)).as_bytes()).unwrap();
    assert_eq!(status_line(&unannounced).unwrap(), "HTTP/1.1 413");

    // One is being read, 64 wait, and the rest are too many.
    let stalled = [(); 80].map(|()| begin_upload(&world, "hog", "Content-Length: 2000000"));
    stalled.iter().for_each(|stream| stream.set_nonblocking(true).unwrap());
    assert_eq!(eventually("a refusal", || stalled.iter().find_map(status_line)), "HTTP/1.1 429");
    let hog = world.with_claims(json!({"sub": "hog"}));
    assert_past(hog.send("POST", "plans", spaces(2)), 429, "large_bodies", "64");
    let padded = format!("{{\"name\":{}\"other\"}}", spaces(2));
    ci.send("POST", "/v1/projects", padded).expect(201);
}

#[test]
fn each_caller_has_a_rate_for_reads_and_one_for_changes() {
    let world =
        World::with(&[("ASSENT_READS_PER_SECOND", "1"), ("ASSENT_CHANGES_PER_SECOND", "2")]);
    let until_refused = |send: &dyn Fn() -> Reply| {
        std::iter::repeat_with(send)
            .take(1000)
            .enumerate()
            .find(|(_, it)| it.status == 429)
            .unwrap()
    };
    let pipeline = world.with_claims(json!({"sub": "pipeline", "roles": ["*:submitter"]}));
    let (passed, reply) = until_refused(&|| pipeline.post("plans", json!({})));
    assert!(passed >= 20, "{passed}");
    assert_past(reply, 429, "change_rate", "2 a second (ASSENT_CHANGES_PER_SECOND)");
    let (passed, reply) = until_refused(&|| pipeline.get("plans"));
    assert!(passed >= 10, "{passed}");
    assert_eq!(reply.headers["retry-after"], "1");
    assert_past(reply, 429, "read_rate", "ASSENT_READS_PER_SECOND");
    world.ci().get("plans").expect(200);

    // The command is that same caller, and waits.
    until_refused(&|| pipeline.get("/ui/shop"));
    let output = Repo::new().assent(&world).arg("plans").output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn open_plans_are_limited_but_a_successor_and_a_rollback_always_fit() {
    let mut world = World::with(&[("ASSENT_OPEN_PLANS", "1")]);
    for id in 1..=2 {
        world.model("s.a", "kind FULL", &format!("SELECT {id} AS id"));
        world.release();
    }
    world.submit(json!({"key": "a"})).expect(202);
    assert_past(world.submit(json!({"key": "b"})), 429, "open_plans", "ASSENT_OPEN_PLANS");
    let successor = world.submit(json!({"key": "a"})).expect(202);
    let rollback = world.ci().post("releases/2/rollback", json!({"reason": "Wrong."})).expect(202);
    for plan in [successor, rollback] {
        world.act(&plan, "withdraw", json!({"reason": "Room."})).expect(200);
    }
    world.submit(json!({"key": "b"})).expect(202);
}
