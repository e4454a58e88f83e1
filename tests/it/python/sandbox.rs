//! What a project's Python cannot do.

use super::*;

/// Each attempt with the name of what it raised, or else its value.
fn attempts(world: &mut World, attempts: &[&str]) -> String {
    let body = format!(
        "import os, socket, subprocess, tempfile, threading\n\
         def attempt(code):\n    try: return str(eval(code, scope))\n    except Exception as error: return type(error).__name__\n\
         scope = {{**locals()}}\n\
         return pd.DataFrame([(at, attempt(code)) for at, code in enumerate({})], columns=['at', 'outcome'])",
        json!(attempts)
    );
    frames(world, "m", "columns={'at': 'int', 'outcome': 'text'}", &body);
    world.release();
    world.sql("SELECT string_agg(outcome, ' ' ORDER BY at) FROM s.m")
}

#[test]
fn it_has_no_secret_no_files_no_processes_and_no_network() {
    let mut world = world(&[("ASSENT_PYTHON_MEBIBYTES", "1024")]);
    let folder = tempfile::tempdir().unwrap();
    let secret = folder.path().join("secret");
    std::fs::write(&secret, "kept").unwrap();
    let port = listen(axum::Router::new()).rsplit_once(':').unwrap().1.to_owned();
    let cases = [
        ("[name for name in os.environ if 'ASSENT' in name]".to_owned(), "[]"),
        ("open(f'/proc/{os.getppid()}/environ').read()".into(), "PermissionError"),
        (format!("open({secret:?}).read()"), "PermissionError"),
        (format!("os.open({secret:?}, os.O_RDONLY | os.O_TRUNC)"), "OSError"),
        (format!("os.chmod({secret:?}, 0o777)"), "OSError"),
        (format!("open({:?}, 'w')", folder.path().join("new")), "PermissionError"),
        ("os.kill(os.getppid(), 0)".into(), "OSError"),
        ("subprocess.run(['true'])".into(), "OSError"),
        (format!("socket.create_connection(('127.0.0.1', {port}))"), "PermissionError"),
        // Past the friendly message, at the kernel.
        ("__import__('ctypes').CDLL(None).socket(2, 1, 0)".into(), "-1"),
        ("socket.socket(socket.AF_UNIX)".into(), "OSError"),
        ("bytearray(2 << 30)".into(), "MemoryError"),
        ("context.fetchall('DELETE FROM raw.events RETURNING 1')".into(), "Refusal"),
        ("context.fetchall('SELECT * FROM _assent.markers')".into(), "Refusal"),
        ("context.fetchone('SELECT current_user')[0].endswith('builder')".into(), "True"),
        ("tempfile.TemporaryFile().write(b'ab')".into(), "2"),
        ("threading.Thread().start()".into(), "None"),
    ];
    let (code, outcomes): (Vec<_>, Vec<_>) =
        cases.iter().map(|(code, outcome)| (&**code, *outcome)).unzip();
    assert_eq!(attempts(&mut world, &code), outcomes.join(" "));
    assert_eq!(std::fs::read_to_string(secret).unwrap(), "kept");
}

#[test]
fn an_operator_can_give_it_a_network_and_variables() {
    let mut world = world(&[
        ("ASSENT_PYTHON_NETWORK", "true"),
        ("ASSENT_PYTHON_VARIABLES", "API"),
        ("API", "key"),
    ]);
    let url = listen(axum::Router::new().fallback(async || "fetched"));
    let fetch = format!("__import__('urllib.request').request.urlopen('{url}').read().decode()");
    let outcomes =
        attempts(&mut world, &[&fetch, "os.environ['API']", "socket.socket(socket.AF_UNIX)"]);
    assert_eq!(outcomes, "fetched key OSError");
}

#[test]
fn it_is_ended_at_its_time_limit_and_a_crash_fails_only_its_plan() {
    let mut world = world(&[("ASSENT_PYTHON_SECONDS", "1")]);
    let model = |body| {
        format!(
            "import os, time\nfrom sqlmesh import model\n@model('s.m', columns={{'a': 'int'}})\ndef f(): {body}\n"
        )
    };
    world.file("models/m.py", &model("time.sleep(3600)"));
    assert_contains(
        failure(&world.plan()),
        "it took more than 1 second, the limit of ASSENT_PYTHON_SECONDS",
    );
    world.file("models/m.py", &format!("{}os._exit(3)\n", model("pass")));
    assert_contains(refusal(&world), "this file gave no answer: Python exited with the code 3");
    assert_eq!(world.staged(), "0");
}

#[test]
fn it_is_ended_where_its_files_or_its_threads_are_too_many() {
    let mut world = world(&[("ASSENT_PYTHON_MEBIBYTES", "1024")]);
    for (excess, cause) in [
        (
            "kept = [open('a', 'w'), tempfile.TemporaryFile()]\nfor file in kept: file.truncate(600 << 20)",
            "more than 1024 MiB of files",
        ),
        (
            "threading.stack_size(1 << 18)\nfor _ in range(300): threading.Timer(3600, id).start()",
            "more than 256 threads",
        ),
    ] {
        let file = format!(
            "import tempfile, threading, time\nfrom sqlmesh import model\n{excess}\ntime.sleep(3600)\n\
             @model('s.m', columns={{'a': 'int'}})\ndef f(): pass\n"
        );
        world.file("models/m.py", &file);
        assert_contains(refusal(&world), cause);
    }
}
