//! Both databases on a PostgreSQL that takes only TLS, under a private authority.

use std::os::unix::fs::{MetadataExt as _, chown};
use std::path::Path;
use std::process::Command;

use super::*;

/// Writes `NAME.crt` and `NAME.key`. Without a `signer` it is an authority.
fn certify(folder: &Path, name: &str, signer: Option<&str>) {
    let mut arguments = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN={name} \
         -keyout {name}.key -out {name}.crt"
    );
    arguments.extend(signer.map(|signer| {
        format!(
            " -CA {signer}.crt -CAkey {signer}.key -addext basicConstraints=CA:FALSE \
             -addext subjectAltName=DNS:localhost"
        )
    }));
    let output = Command::new("openssl").args(arguments.split(' ')).current_dir(folder).output();
    assert!(output.as_ref().unwrap().status.success(), "{output:?}");
    let owner = folder.metadata().unwrap().uid();
    chown(folder.join(format!("{name}.key")), Some(owner), None).unwrap();
}

#[test]
fn both_databases_are_verified_and_anything_less_is_refused() {
    // A server of its own, since every other test's connections would take up TLS too.
    let folder = tempfile::tempdir().unwrap();
    let mut dev = assent();
    dev.env("ASSENT_JOBS", "0");
    let (_dev, env) = crate::dev::start(dev, folder.path());
    let (data, mut admin) =
        (folder.path().join("postgres/data"), Sql::connect(&env["WAREHOUSE_URL"]));
    for (name, signer) in
        [("ca", None), ("other", None), ("server", Some("ca")), ("assent_state", Some("ca"))]
    {
        certify(&data, name, signer);
    }
    let rules =
        "hostssl all assent_state 127.0.0.1/32 cert\nhostssl all all 127.0.0.1/32 scram-sha-256\n";
    std::fs::write(data.join("pg_hba.conf"), rules).unwrap();
    admin.run("ALTER SYSTEM SET ssl_ca_file = 'ca.crt'");
    admin.run("ALTER SYSTEM SET ssl = on");
    admin.run("SELECT pg_reload_conf()");
    eventually("TLS", || (admin.run("SHOW ssl") == "on").then_some(()));

    let secrets = std::fs::read(folder.path().join("secrets.json")).unwrap();
    let (secrets, data): (Value, _) = (serde_json::from_slice(&secrets).unwrap(), data.display());
    let secret = |name: &str| secrets[name].as_str().unwrap().to_owned();
    let (place, verified) = (
        format!("localhost:{}", secrets["port"]),
        format!("sslmode=verify-full&sslrootcert={data}/ca.crt"),
    );
    let warehouse = |login| {
        format!("postgresql://assent_{login}:{}@{place}/warehouse?{verified}", secret(login))
    };
    let client = format!("&sslcert={data}/assent_state.crt&sslkey={data}/assent_state.key");
    let settings = [
        (
            "ASSENT_DATABASE_URL",
            format!("postgresql://assent_state@{place}/assent_state?{verified}{client}"),
        ),
        ("ASSENT_PUBLISHER_URL", warehouse("publisher")),
        ("ASSENT_BUILDER_URL", warehouse("builder")),
        ("ASSENT_RUNNER_URL", warehouse("runner")),
        ("ASSENT_JWT_SECRET", secret("jwt")),
        ("ASSENT_SIGNING_KEY", secret("signing")),
    ];
    let settings = BTreeMap::from(settings.map(|(name, value)| (name.to_owned(), value)));

    let (_server, url) = Process::serve(&settings);
    let ci = Api::new(&url).bearer(&env["ASSENT_TOKEN"]);
    ci.post("/v1/projects", json!({"name": "shop"})).expect(201);
    let query = "SELECT ssl FROM pg_catalog.pg_stat_ssl WHERE pid = pg_backend_pid()";
    let files = json!({"models/a.sql": format!("MODEL (name s.a, kind FULL); {query}")});
    let plan = json!({"environment": "dev", "files": files, "auto_promote": true});
    let path =
        format!("plans/{}?wait=120", ci.post("plans", plan).expect(202)["id"].as_str().unwrap());
    assert_eq!(ci.get(&path).expect(200)["status"], "released");
    assert_eq!(admin.run("SELECT ssl FROM s__dev.a"), "t");

    for name in ["ASSENT_DATABASE_URL", "ASSENT_BUILDER_URL"] {
        for (right, wrong, cause) in [
            ("ca.crt", "other.crt", "not from the authority in `sslrootcert`"),
            ("ca.crt", "absent.crt", "is missing"),
            ("localhost", "127.0.0.1", "one that the server's certificate names"),
            (&verified, "sslmode=disable", "add `sslmode=verify-full`"),
            ("sslmode", "ssl_mode", "a parameter that is none of sslmode"),
            ("verify-full", "require", "would not be used"),
        ] {
            assert_contains(refusal(&settings, name, &settings[name].replace(right, wrong)), cause);
        }
    }
    let anonymous = settings["ASSENT_DATABASE_URL"].replace(&client, "");
    assert_contains(
        refusal(&settings, "ASSENT_DATABASE_URL", &anonymous),
        "`sslcert` and `sslkey`",
    );
}
