//! The Trino that `scripts/trino` runs, and a catalog of it for each test.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

use super::{Api, eventually, python, repository};

pub static TRINO: LazyLock<Trino> = LazyLock::new(Trino::find);

pub struct Trino {
    /// Where it asks for no credentials.
    pub url: String,
    /// Where it asks for the user's password, or a token signed with the key.
    pub tls_url: String,
    pub ca_file: String,
    pub user: String,
    pub password: String,
    /// In base 64.
    pub jwt_key: String,
}

impl Trino {
    /// `ASSENT_TEST_TRINO` is the folder that `scripts/trino start` was given, if it was given one.
    fn find() -> Self {
        let folder = std::env::var_os("ASSENT_TEST_TRINO")
            .map_or_else(|| repository().join("target/trino"), PathBuf::from);
        let text = std::fs::read_to_string(folder.join("trino.env"))
            .expect("run `make trino-test`, or set ASSENT_TEST_TRINO to a running Trino's folder");
        let setting = |name: &str| {
            let prefix = format!("TRINO_{name}=");
            text.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap().to_owned()
        };
        let [url, tls_url, ca_file, user, password, jwt_key] =
            ["URL", "TLS_URL", "CA_FILE", "USER", "PASSWORD", "JWT_KEY"].map(setting);
        Self { url, tls_url, ca_file, user, password, jwt_key }
    }
}

/// An empty Iceberg catalog, and a client of it that shares no code with the service's.
pub struct Lake {
    pub catalog: String,
    api: Api,
    /// What [`Self::run_postgres`] has been given, and how many statements that made.
    translated: (String, usize),
    folder: TempDir,
}

/// The columns' names, and the rows with each value as PostgreSQL would print it.
#[derive(Default)]
struct Answer {
    names: Vec<String>,
    rows: Vec<Vec<Option<String>>>,
}

impl Lake {
    pub fn create() -> Self {
        Self::with(tempfile::tempdir().unwrap(), "")
    }

    /// Under the rules of Trino's file-based access control. The test's own user is `tests`.
    pub fn guarded(rules: &Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("rules.json");
        std::fs::write(&file, rules.to_string()).unwrap();
        let file = file.display();
        Self::with(
            folder,
            &format!(r#", "iceberg.security" = 'FILE', "security.config-file" = '{file}'"#),
        )
    }

    fn with(folder: TempDir, properties: &str) -> Self {
        let catalog = format!("lake_{}", uuid::Uuid::new_v4().simple());
        let api = Api::new(&TRINO.url)
            .header("x-trino-user", "tests")
            .header("x-trino-catalog", &catalog)
            .header("x-trino-time-zone", "UTC")
            .header("x-trino-client-capabilities", "PARAMETRIC_DATETIME");
        let lake = Self { catalog, api, translated: Default::default(), folder };
        lake.run(&format!(
            r#"CREATE CATALOG {} USING iceberg WITH (
               "iceberg.catalog.type" = 'TESTING_FILE_METASTORE', "hive.metastore.catalog.dir" = 'file://{}/lake'{properties})"#,
            lake.catalog,
            lake.folder.path().display()
        ));
        // The worker loads a catalog at its first task, and Trino 434 may fail that task meanwhile.
        lake.run("CREATE SCHEMA probe");
        eventually("the worker to load the catalog", || {
            match lake.try_run("CREATE TABLE probe.probe AS SELECT 1 AS one") {
                Err(error) if error.starts_with("No catalog") => None,
                outcome => Some(outcome.unwrap()),
            }
        });
        lake.run("DROP TABLE probe.probe;\nDROP SCHEMA probe");
        lake
    }

    /// As [`super::Sql::run`]. A statement ends at a semicolon that ends its line.
    #[track_caller]
    pub fn run(&self, sql: &str) -> String {
        self.try_run(sql).unwrap_or_else(|error| panic!("{sql}\n{error}"))
    }

    #[track_caller]
    pub fn run_as(&self, user: &str, sql: &str) -> String {
        let api = Api::new(&TRINO.url)
            .header("x-trino-user", user)
            .header("x-trino-catalog", &self.catalog);
        let Answer { rows, .. } = ask(&api, sql).unwrap_or_else(|error| panic!("{sql}\n{error}"));
        Vec::from_iter(rows.iter().map(|row| line(row, str::to_owned))).join("\n")
    }

    pub fn try_run(&self, sql: &str) -> Result<String, String> {
        let mut lines = vec![];
        for statement in sql.trim_end().trim_end_matches(';').split(";\n") {
            lines
                .extend(ask(&self.api, statement)?.rows.iter().map(|row| line(row, str::to_owned)));
        }
        Ok(lines.join("\n"))
    }

    /// Translates a script. Earlier ones go with it, as they say which types the columns have.
    pub fn run_postgres(&mut self, script: &str) -> Result<(), String> {
        self.translated.0 += &format!("{script}\n;\n");
        let output = Command::new(python())
            .arg(repository().join("scripts/to_trino.py"))
            .arg(&self.translated.0)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let statements = String::from_utf8(output.stdout).unwrap();
        for statement in statements.split_terminator('\0').skip(self.translated.1) {
            self.translated.1 += 1;
            ask(&self.api, statement).map_err(|error| format!("{statement}\n{error}"))?;
        }
        Ok(())
    }

    /// A query's answer as `psql --csv` prints one, with NULL as `\N`.
    #[track_caller]
    pub fn csv(&self, sql: &str) -> String {
        let Answer { names, rows } =
            ask(&self.api, sql).unwrap_or_else(|error| panic!("{sql}\n{error}"));
        let quote = |text: &str| match text.contains([',', '"', '\n']) {
            true => format!("\"{}\"", text.replace('"', "\"\"")),
            false => text.to_owned(),
        };
        let header = names.into_iter().map(Some).collect();
        [header].iter().chain(&rows).map(|row| line(row, quote) + "\n").collect()
    }
}

impl Drop for Lake {
    fn drop(&mut self) {
        self.try_run(&format!("DROP CATALOG {}", self.catalog)).ok();
    }
}

fn ask(api: &Api, sql: &str) -> Result<Answer, String> {
    let send = |method, path: &str, body: &str| {
        api.try_send(method, path, body.into()).map(|it| it.body).map_err(|e| e.to_string())
    };
    let mut page = send("POST", "/v1/statement", sql)?;
    let mut data = vec![];
    while let Some(next) = page["nextUri"].as_str() {
        page = send("GET", next.strip_prefix(&TRINO.url).unwrap(), "")?;
        data.extend(page["data"].as_array().into_iter().flatten().cloned());
    }
    if page["stats"]["state"] != "FINISHED" {
        return Err(page["error"]["message"].as_str().map_or(page.to_string(), String::from));
    }
    let (Value::Array(columns), Value::Null) = (&page["columns"], &page["updateType"]) else {
        return Ok(Answer::default());
    };
    let field = |column: &Value, name: &str| column[name].as_str().unwrap().to_owned();
    let row = |row: &Value| {
        columns.iter().enumerate().map(|(n, it)| text(&row[n], &field(it, "type"))).collect()
    };
    let names = columns.iter().map(|column| field(column, "name")).collect();
    Ok(Answer { names, rows: data.iter().map(row).collect() })
}

fn line(row: &[Option<String>], quote: impl Fn(&str) -> String) -> String {
    let values = row.iter().map(|value| value.as_deref().map_or(r"\N".into(), &quote));
    values.collect::<Vec<_>>().join(",")
}

fn text(value: &Value, kind: &str) -> Option<String> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(value) => if *value { "t" } else { "f" }.into(),
        Value::String(text) if kind.starts_with("timestamp") => {
            let (time, zone) = text.strip_suffix(" UTC").map_or((&**text, ""), |it| (it, "+00"));
            let (whole, fraction) = time.split_once('.').unwrap_or((time, ""));
            match fraction.trim_end_matches('0') {
                "" => format!("{whole}{zone}"),
                fraction => format!("{whole}.{fraction}{zone}"),
            }
        }
        Value::String(text) => text.clone(),
        other => other.to_string(),
    })
}
