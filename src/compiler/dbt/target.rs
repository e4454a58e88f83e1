//! What a project needs of its profile and its environment. Neither is stored, as both hold secrets.

use std::collections::BTreeMap;

use super::layout::{Files, PROJECT_FILE};
use crate::compiler::macros::{Value, Variables};
use crate::compiler::name::{quote_identifier, show_identifier};
use crate::compiler::text::{Report, Text};
use crate::compiler::{Diagnostic, Name, yaml};

pub const PROFILES_FILE: &str = "profiles.yml";
/// Stands in for the profile. A project may have its own, and otherwise it is made for the plan.
pub const TARGET_FILE: &str = "dbt_target.yml";

const KEYS: &[&str] = &["database", "env", "name", "schema", "type", "user", "vars"];

#[derive(Clone, Debug)]
pub struct Target {
    pub adapter: Adapter,
    pub name: String,
    pub database: String,
    pub schema: String,
    pub user: Option<String>,
    /// As `--vars` would give them.
    pub vars: Variables,
    /// What `env_var` sees. `None` is a value that was withheld.
    pub env: BTreeMap<String, Option<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Adapter {
    pub name: &'static str,
    /// The one whose macros it falls back on.
    parent: Option<&'static str>,
    /// As a model's header names it.
    pub dialect: &'static str,
}

const fn adapter(
    name: &'static str,
    parent: Option<&'static str>,
    dialect: &'static str,
) -> Adapter {
    Adapter { name, parent, dialect }
}

const POSTGRES: Adapter = adapter("postgres", None, "postgres");
const ADAPTERS: [Adapter; 17] = [
    POSTGRES,
    adapter("alloydb", Some("postgres"), "postgres"),
    adapter("athena", None, "athena"),
    adapter("bigquery", None, "bigquery"),
    adapter("clickhouse", None, "clickhouse"),
    adapter("databricks", Some("spark"), "databricks"),
    adapter("duckdb", None, "duckdb"),
    adapter("fabric", None, "tsql"),
    adapter("greenplum", Some("postgres"), "postgres"),
    adapter("mysql", None, "mysql"),
    adapter("oracle", None, "oracle"),
    adapter("redshift", Some("postgres"), "redshift"),
    adapter("snowflake", None, "snowflake"),
    adapter("spark", None, "spark"),
    adapter("sqlite", None, "sqlite"),
    adapter("sqlserver", None, "tsql"),
    adapter("trino", None, "trino"),
];

impl Adapter {
    /// Those of the macros that `adapter.dispatch` finds, in order.
    pub fn prefixes(self) -> impl Iterator<Item = &'static str> {
        [self.name].into_iter().chain(self.parent).chain(["default"])
    }

    /// A name as the warehouse holds it. dbt quotes names unless told not to, which only in
    /// PostgreSQL makes their case matter.
    pub fn fold(self, name: &str, quoted: Option<bool>) -> String {
        let keeps_case = self.dialect == POSTGRES.dialect && quoted != Some(false);
        if keeps_case { name.into() } else { name.to_lowercase() }
    }

    pub fn quote(self, name: &str) -> String {
        match self.dialect {
            "bigquery" | "databricks" | "mysql" | "spark" => {
                format!("`{}`", name.replace('`', "``"))
            }
            _ => quote_identifier(name),
        }
    }

    /// A name as SQL. Other dialects fold a bare name in their own way, so there it stays bare.
    pub fn spell(self, name: &str) -> String {
        let stays_bare = self.dialect != POSTGRES.dialect && show_identifier(name) == name;
        if stays_bare { name.into() } else { self.quote(name) }
    }

    pub fn path(self, name: &Name) -> String {
        format!("{}.{}", self.spell(&name.schema), self.spell(&name.table))
    }
}

impl Target {
    /// For a project that says nothing.
    pub fn of(project: &str) -> Self {
        Self {
            adapter: POSTGRES,
            name: "prod".into(),
            database: "postgres".into(),
            schema: project.to_lowercase(),
            user: None,
            vars: Variables::new(),
            env: BTreeMap::new(),
        }
    }

    pub fn read(files: &Files, project: &str, report: &Report) -> Self {
        let mut target = Self::of(project);
        let file = &Text::of_file(TARGET_FILE, files.get(TARGET_FILE).map_or("", String::as_str));
        let Some(root) = report.keep(yaml::parse(file)) else { return target };
        report.keep(root.entries(file));
        root.unknown_keys(file, KEYS).into_iter().for_each(|error| report.add(error));
        let text = |key| report.keep(root.get(key)?.text(file));
        let entries = |key| report.keep(root.get(key)?.entries(file));

        target.name = text("name").unwrap_or(target.name);
        target.database = text("database").unwrap_or(target.database);
        target.user = text("user");
        match text("schema") {
            Some(schema) => target.schema = schema,
            None => {
                let message = format!("no profile names a schema, so it is `{}`", target.schema);
                let hint = format!("put `schema: NAME` in {TARGET_FILE}");
                report.add(Diagnostic::in_file(PROJECT_FILE, message).hint(hint).warning());
            }
        }
        if let Some(node) = root.get("type") {
            let known = ADAPTERS.map(|adapter| (adapter.name, adapter));
            let chosen = node.sql(file).and_then(|name| name.choice(&known));
            target.adapter = report.keep(chosen).unwrap_or(POSTGRES);
        }
        for entry in entries("vars").unwrap_or_default() {
            target.vars.insert(entry.key.clone(), Value::from(&entry.node));
        }
        for entry in entries("env").unwrap_or_default() {
            target.env.insert(entry.key.clone(), entry.node.text(file).ok());
        }
        target
    }

    /// What a template sees as `target.key`.
    pub fn field(&self, key: &str) -> Option<&str> {
        Some(match key {
            "name" | "target_name" => &self.name,
            "type" => self.adapter.name,
            "schema" | "dataset" => &self.schema,
            "database" | "dbname" | "project" | "catalog" => &self.database,
            "user" => self.user.as_ref()?,
            _ => return None,
        })
    }
}
