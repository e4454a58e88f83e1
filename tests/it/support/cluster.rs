//! The shared PostgreSQL, which is the one that `assent dev` embeds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use assent::warehouse::postgres::{ROLES_SQL, SANDBOX_SQL};
use aws_lc_rs::{digest, hmac};
use base64::prelude::*;
use serde_json::Value;
use url::Url;

use super::{SECRET, Sql, eventually};

pub static CLUSTER: LazyLock<Cluster> = LazyLock::new(Cluster::start);

pub struct Cluster {
    pub folder: PathBuf,
    superuser: Url,
    passwords: Value,
    /// A static is never dropped, so this shell cleans up when our end closes its input.
    _keeper: Child,
}

impl Cluster {
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap().keep();
        let script = r#""$0" dev --data-dir "$1" --port 0 --jobs 0 </dev/null >"$1/out" 2>&1 &
                        trap '' INT TERM; read -r _; kill $!; wait $!; rm -rf "$1""#;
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
        let env = eventually("the shared PostgreSQL", || {
            let out = std::fs::read_to_string(folder.join("out")).unwrap_or_default();
            assert!(!out.contains("error:"), "{out}");
            read_env(&folder)
        });
        // Its data is thrown away, and no test kills the machine.
        let mut admin = Sql::connect(&env["WAREHOUSE_URL"]);
        admin.run("ALTER SYSTEM SET fsync = off");
        admin.run("SELECT pg_reload_conf()");
        let passwords: Value =
            serde_json::from_slice(&std::fs::read(folder.join("secrets.json")).unwrap()).unwrap();
        let superuser: Url = env["WAREHOUSE_URL"].parse().unwrap();
        hash_once(&mut admin, superuser.username(), superuser.password().unwrap());
        for login in ["state", "publisher", "builder", "runner"] {
            hash_once(&mut admin, &format!("assent_{login}"), passwords[login].as_str().unwrap());
        }
        Self { superuser, passwords, folder, _keeper: keeper }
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

    fn admin(&self) -> Sql {
        Sql::connect(&self.url("superuser", "postgres"))
    }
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
}

impl Databases {
    pub fn create() -> Self {
        static ROLES: Mutex<()> = Mutex::new(());
        let id = uuid::Uuid::new_v4().simple();
        let (state, warehouse) = (format!("state_{id}"), format!("warehouse_{id}"));
        let mut admin = CLUSTER.admin();
        admin.run(&format!("CREATE DATABASE {state} OWNER assent_state"));
        admin.run(&format!("REVOKE ALL ON DATABASE {state} FROM PUBLIC"));
        admin.run(&format!("CREATE DATABASE {warehouse}"));
        let _alone = ROLES.lock();
        Sql::connect(&CLUSTER.url("superuser", &warehouse)).run(&[ROLES_SQL, SANDBOX_SQL].concat());
        Self { state, warehouse }
    }

    /// The variables that `assent serve` needs.
    pub fn settings(&self) -> BTreeMap<String, String> {
        let settings = [
            ("ASSENT_DATABASE_URL", CLUSTER.url("state", &self.state)),
            ("ASSENT_PUBLISHER_URL", CLUSTER.url("publisher", &self.warehouse)),
            ("ASSENT_BUILDER_URL", CLUSTER.url("builder", &self.warehouse)),
            ("ASSENT_RUNNER_URL", CLUSTER.url("runner", &self.warehouse)),
            ("ASSENT_JWT_SECRET", SECRET.into()),
            ("ASSENT_SIGNING_KEY", "5e".repeat(32)),
        ];
        settings.map(|(name, value)| (name.into(), value)).into()
    }
}

impl Drop for Databases {
    fn drop(&mut self) {
        let mut admin = CLUSTER.admin();
        for database in [&self.state, &self.warehouse] {
            admin.try_run(&format!("DROP DATABASE {database} WITH (FORCE)")).ok();
        }
    }
}
