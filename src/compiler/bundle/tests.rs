//! Bundles, and the secrets that must stay out of them.

use super::*;
use crate::compiler::project::tests::{files, lines};
use crate::compiler::{Catalog, Draft, Name};

fn bundle(path: &str, text: &str) -> Result<Bundle, String> {
    Bundle::new([(path.into(), text.into())].into()).map_err(|errors| lines(&errors.into_vec()))
}

/// The config as it is stored. It has no secret left, has kept its lines, and is settled.
#[track_caller]
fn stored(config: &str) -> String {
    let first = bundle("config.yaml", config).unwrap();
    let text = first.files()["config.yaml"].clone();
    assert!(!text.contains("SECRET"), "{text}");
    assert_eq!(text.trim_end().lines().count(), config.trim_end().lines().count(), "{text}");
    assert_eq!(Bundle::new(first.files().clone()).unwrap(), first);
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn gathered(
    files: BTreeMap<String, Vec<u8>>,
    variables: &[(&str, &str)],
) -> Result<Bundle, Diagnostics> {
    let paths: Vec<_> = files.keys().cloned().collect();
    let variables = variables.iter().map(|(name, value)| (name.to_string(), value.to_string()));
    gather(&paths, &|path| Ok(files[path].clone()), &variables.collect())
}

fn bytes(text: &str) -> BTreeMap<String, Vec<u8>> {
    files(text).into_iter().map(|(path, text)| (path, text.into_bytes())).collect()
}

#[test]
fn paths_stay_inside_the_project() {
    for path in ["/etc/passwd", "../a.sql", "models/../../a", "C:\\a.sql", "a\0b", "./"] {
        assert!(bundle(path, "").is_err(), "{path}");
    }
    assert_eq!(
        bundle("a.sql", "x\n\0").unwrap_err(),
        "a.sql:2:1: the file holds a NUL character (save it as UTF-8 text)"
    );
}

#[test]
fn an_editor_makes_no_difference() {
    assert_eq!(bundle(".\\models\\a.sql", "\u{feff}a\r\nb\r\n"), bundle("models/a.sql", "a\nb\n"));
}

#[test]
fn files_of_secrets_are_left_out() {
    assert_eq!(bundle(".env", "PGPASSWORD=SECRET").unwrap(), Bundle::default());
    assert!(bundle("config.py", "password = 'SECRET'").unwrap_err().contains("needs Python"));
}

#[test]
fn connections_are_dropped_in_block_and_flow_style() {
    let block = "gateways:\n  a:\n    connection:\n      # was SECRET\n      password: |\n        SECRET\n      hosts:\n      - SECRET\n    state_connection: {password: SECRET}\n    test_connection:\n    variables: {x: ä}\nproject: p # SECRET\n";
    assert_eq!(stored(block), "gateways: a: variables: {x: ä} project: p");
    let flow = "{gateways: {a: {\"connection\": {password: 'SECRET}'},\n variables: {x: 1}, Test_Connection: {p: SECRET}}}}";
    assert_eq!(stored(flow), "{gateways: {a: { variables: {x: 1}, }}}");
}

#[test]
fn connections_are_dropped_around_jinja() {
    let config = "{% set p = 'SECRET' %}\ngateways:\n  a:\n    connection:\n      port: {{ env_var('P', 'SECRET') }}\n{% if env_var('CI') %}\n      password: {{ p }}\n      user: SECRET\n{% endif %}\n    {{ 'state_' ~ 'connection' }}: {{ {'password': p} }}\nproject: {{ env_var('PATH', 'fallback') }}\n";
    assert_eq!(stored(config), "gateways: a: project: fallback");
    let broken =
        Bundle::new([("config.yaml".into(), "connection: {password: 'SECRET".into())].into());
    assert!(!format!("{:?}", broken.unwrap_err()).contains("SECRET"));
}

#[test]
fn anchors_that_feed_a_connection_go_with_it() {
    let config = "x-login: &login\n  password: &pw SECRET\nvariables:\n  db: &db shop\n  copy: *pw\ngateways:\n  a:\n    connection:\n      <<: *login\n      database: *db\nproject: p\n";
    assert_eq!(stored(config), "variables: db: &db shop gateways: a: project: p");
}

#[test]
fn raw_jinja_survives_being_settled() {
    let config = "project: \"{% raw %}{{ a }}{% b %}{% endraw %}\"\n";
    stored(config);
    let project = Draft::load(&bundle("config.yaml", config).unwrap()).compile(&Catalog::default());
    assert_eq!(project.unwrap().name.unwrap(), "{{ a }}{% b %}");
}

#[test]
fn gather_takes_only_what_the_project_uses() {
    let project = "MODEL (name s.m, kind SEED (path '../data/m.csv'));
--- config.yaml
ignore_patterns: [models/old, '*.tmp.sql']
--- data/m.csv
a
--- data/unused.csv
--- governance.yaml
--- models/old/gone.sql
--- models/deep/x.tmp.sql
--- models/.hidden/x.sql
--- README.md";
    let bundle = gathered(bytes(project), &[]).unwrap();
    assert_eq!(
        Vec::from_iter(bundle.files().keys()),
        ["config.yaml", "data/m.csv", "governance.yaml", "models/m.sql"]
    );
}

#[test]
fn gather_settles_the_config_in_the_clients_environment() {
    let project = "MODEL (name s.m); SELECT @a AS a, @b AS b, @c AS c, @d AS d
--- .env
export B=\"from file\"
--- config.yaml
gateways:
  local:
    connection:
      password: {{ env_var('PASSWORD') }}
variables:
  a: {{ env_var('A', 'unset') }}
  b: {{ env_var('B') }}
  c: {{ user() }}
  d: written";
    let variables = [
        ("A", "set"),
        ("USER", "ci"),
        ("PASSWORD", "x\nleak: SECRET"),
        ("SQLMESH__VARIABLES__D", "overridden"),
        ("SQLMESH__GATEWAYS__LOCAL__CONNECTION__PASSWORD", "SECRET"),
    ];
    let client = gathered(bytes(project), &variables).unwrap();
    assert!(!format!("{client:?}").contains("SECRET"));
    let server = Bundle::new(client.files().clone()).unwrap();
    assert_eq!(server.digest(), client.digest());
    let project = Draft::load(&server).compile(&Catalog::default()).unwrap();
    let query = project.models[&Name::new("s", "m")].query.clone().unwrap();
    assert_eq!(query, "SELECT 'set' AS a, 'from file' AS b, 'ci' AS c, 'overridden' AS d");
}

#[test]
fn gather_decodes_files() {
    let mut files = bytes("--");
    let header =
        "\u{feff}MODEL (name s.m, kind SEED (path 'm.csv', csv_settings (encoding = 'latin-1')));";
    files.insert("models/m.sql".into(), header.encode_utf16().flat_map(u16::to_le_bytes).collect());
    files.insert("models/m.csv".into(), b"word\r\ncr\xe8me\r\n".to_vec());
    assert_eq!(gathered(files.clone(), &[]).unwrap().files()["models/m.csv"], "word\ncrème\n");
    let mut with_env = files.clone();
    with_env.insert(".env".into(), b"REGION=Z\xfcrich".to_vec());
    assert!(
        gathered(with_env, &[]).unwrap_err().to_string().starts_with(".env:1:9: the file is not")
    );
    files.insert("models/m.sql".into(), b"\n-- cr\xe8me".to_vec());
    assert!(
        gathered(files, &[])
            .unwrap_err()
            .to_string()
            .starts_with("models/m.sql:2:6: the file is not valid UTF-8")
    );
}
