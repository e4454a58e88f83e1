//! The shared PostgreSQL, which is the one that `assent dev` embeds.

use std::collections::BTreeMap;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use assent::warehouse::postgres::{ROLES_SQL, SANDBOX_SQL};
use aws_lc_rs::{digest, hmac};
use base64::prelude::*;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use url::Url;

use super::{SECRET, Sql, assent, eventually};

pub static CLUSTER: LazyLock<Cluster> = LazyLock::new(Cluster::start);

pub struct Cluster {
    pub folder: PathBuf,
    superuser: Url,
    passwords: Value,
    /// A static is never dropped, so this shell cleans up when our end closes its input. A line
    /// there makes it stop the server and start it again.
    keeper: Child,
}

impl Cluster {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap().keep();
        let script = r#"trap : INT TERM
                        while "$0" dev --data-dir "$1" --port 0 --jobs 0 </dev/null >"$1/out" 2>&1 & read -r _
                        do kill $!; wait $!; done
                        kill $!; wait $!; rm -rf "$1""#;
        let mut keeper = Command::new("sh");
        keeper
            .args(["-c", script, env!("CARGO_BIN_EXE_assent")])
            .arg(&folder)
            .env("ASSENT_HOME", &folder);
        let keeper = keeper
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let superuser = await_start(&folder);
        let passwords = std::fs::read(folder.join("secrets.json")).unwrap();
        let passwords = serde_json::from_slice(&passwords).unwrap();
        let cluster = Self { superuser, passwords, folder, keeper };
        cluster.hasten();
        cluster
    }

    fn hasten(&self) {
        // Its data is thrown away, and no test kills the machine.
        let mut admin = self.admin();
        for setting in ["fsync", "full_page_writes", "autovacuum"] {
            admin.run(&format!("ALTER SYSTEM SET {setting} = off"));
        }
        admin.run("SELECT pg_reload_conf()");
        hash_once(&mut admin, self.superuser.username(), self.superuser.password().unwrap());
        for login in ["state", "publisher", "builder", "runner"] {
            let password = self.passwords[login].as_str().unwrap();
            hash_once(&mut admin, &format!("assent_{login}"), password);
        }
    }

    /// Shuts it down in good order, and starts it again.
    pub fn restart(&self) {
        std::fs::remove_file(self.folder.join("dev.env")).unwrap();
        writeln!(self.keeper.stdin.as_ref().unwrap()).unwrap();
        assert_eq!(await_start(&self.folder), self.superuser, "its port was taken meanwhile");
        self.hasten();
    }

    /// Kills one of its processes, upon which it ends them all and recovers from its log.
    pub fn crash(&self) {
        let checkpointer = || {
            let sql = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'";
            let mut admin = Sql::try_connect(&self.url("superuser", "postgres")).ok()?;
            admin.try_run(sql).ok()?.parse().ok()
        };
        let victim = eventually("the checkpointer", checkpointer);
        kill(Pid::from_raw(victim), Signal::SIGKILL).unwrap();
        eventually("recovery", || checkpointer().filter(|new| *new != victim));
    }

    pub fn data(&self) -> PathBuf {
        self.folder.join("postgres/data")
    }

    /// The folder of its own `pg_dump` and the like.
    pub fn programs(&self) -> PathBuf {
        self.admin().run("SELECT setting FROM pg_config WHERE name = 'BINDIR'").into()
    }

    /// `login` is `superuser`, `state`, `publisher`, `builder` or `runner`.
    pub fn url(&self, login: &str, database: &str) -> String {
        let mut url = self.superuser.clone();
        url.set_path(database);
        if login != "superuser" {
            url.set_username(&format!("assent_{login}")).unwrap();
            url.set_password(self.passwords[login].as_str()).unwrap();
        }
        url.into()
    }

    /// Makes a warehouse's own roles as the manual says, and gives its variables.
    pub fn logins_for(&self, warehouse: &str, database: &str) -> BTreeMap<String, String> {
        let (url, folder) = (self.url("superuser", database), tempfile::tempdir().unwrap());
        let arguments = ["logins", "--for", warehouse, "--warehouse", &url, "--save", "dev.env"];
        let output = assent().args(arguments).current_dir(&folder).output().unwrap();
        let mut admin = Sql::connect(&url);
        admin.run(&String::from_utf8(output.stdout).unwrap());
        let mut variables = read_env(folder.path()).unwrap();
        for value in variables.values_mut() {
            let url: Url = value.trim_matches('\'').parse().unwrap();
            hash_once(&mut admin, url.username(), url.password().unwrap());
            *value = url.into();
        }
        variables
    }

    fn admin(&self) -> Sql {
        Sql::connect(&self.url("superuser", "postgres"))
    }
}

/// Gives the superuser's URL.
fn await_start(folder: &Path) -> Url {
    let env = eventually("PostgreSQL", || {
        let out = std::fs::read_to_string(folder.join("out")).unwrap_or_default();
        assert!(!out.lines().any(|line| line.starts_with("error:")), "{out}");
        read_env(folder)
    });
    env["WAREHOUSE_URL"].parse().unwrap()
}

/// Stores the password for SCRAM with one round. The usual 4,096, in a debug build, would be the
/// greatest cost of most tests.
fn hash_once(admin: &mut Sql, role: &str, password: &str) {
    let mac = |key: &[u8], text: &[u8]| hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), text);
    let salted = mac(password.as_bytes(), b"salt\0\0\0\x01");
    let [client, server] = [b"Client Key", b"Server Key"].map(|it| mac(salted.as_ref(), it));
    let stored = digest::digest(&digest::SHA256, client.as_ref());
    let [salt, stored, server] =
        [b"salt", stored.as_ref(), server.as_ref()].map(|it| BASE64_STANDARD.encode(it));
    admin.run(&format!("ALTER ROLE {role} PASSWORD 'SCRAM-SHA-256$1:{salt}${stored}:{server}'"));
}

pub fn read_env(data_dir: &Path) -> Option<BTreeMap<String, String>> {
    let text = std::fs::read_to_string(data_dir.join("dev.env")).ok()?;
    Some(
        text.lines()
            .map(|line| line.split_once('=').unwrap())
            .map(|(k, v)| (k.into(), v.into()))
            .collect(),
    )
}

/// An empty state database and an empty warehouse, set up as the manual says.
pub struct Databases {
    pub state: String,
    pub warehouse: String,
    pub state_server: &'static Cluster,
    pub warehouse_server: &'static Cluster,
}

impl Databases {
    pub fn create() -> Self {
        Self::on(&CLUSTER, &CLUSTER)
    }

    pub fn on(state_server: &'static Cluster, warehouse_server: &'static Cluster) -> Self {
        static ROLES: Mutex<()> = Mutex::new(());
        let id = uuid::Uuid::new_v4().simple();
        let (state, warehouse) = (format!("state_{id}"), format!("warehouse_{id}"));
        let mut admin = state_server.admin();
        admin.run(&format!("CREATE DATABASE {state} OWNER assent_state"));
        admin.run(&format!("REVOKE ALL ON DATABASE {state} FROM PUBLIC"));
        warehouse_server.admin().run(&format!("CREATE DATABASE {warehouse}"));
        let _alone = ROLES.lock();
        Sql::connect(&warehouse_server.url("superuser", &warehouse))
            .run(&[ROLES_SQL, SANDBOX_SQL].concat());
        Self { state, warehouse, state_server, warehouse_server }
    }

    /// The warehouse's.
    pub fn url(&self, login: &str) -> String {
        self.warehouse_server.url(login, &self.warehouse)
    }

    /// The variables that `assent serve` needs.
    pub fn settings(&self) -> BTreeMap<String, String> {
        let settings = [
            ("ASSENT_DATABASE_URL", self.state_server.url("state", &self.state)),
            ("ASSENT_PUBLISHER_URL", self.url("publisher")),
            ("ASSENT_BUILDER_URL", self.url("builder")),
            ("ASSENT_RUNNER_URL", self.url("runner")),
            ("ASSENT_JWT_SECRET", SECRET.into()),
            ("ASSENT_SIGNING_KEY", "5e".repeat(32)),
        ];
        settings.map(|(name, value)| (name.into(), value)).into()
    }
}

impl Drop for Databases {
    fn drop(&mut self) {
        for (server, database) in
            [(self.state_server, &self.state), (self.warehouse_server, &self.warehouse)]
        {
            server.admin().try_run(&format!("DROP DATABASE {database} WITH (FORCE)")).ok();
        }
    }
}
