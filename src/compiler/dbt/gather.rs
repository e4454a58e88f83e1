//! Picks a dbt project's files, and takes from its profile and its environment what is no secret.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde_json::{Map, json};

use super::jinja::blocks::pattern;
use super::jinja::{Engine, Library, Scene};
use super::layout::{self, Files, IGNORE_FILE, PACKAGE_LISTS, PROJECT_FILE, Package};
use super::target::{PROFILES_FILE, TARGET_FILE, Target};
use crate::compiler::Diagnostic;
use crate::compiler::limits::Budget;
use crate::compiler::text::{Report, Text};
use crate::compiler::yaml::{self, Node};

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"env_var\(\s*\\?['"]+(\w+)"#));
static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)secret|passw|token|credential|(api|access|private)_?key|(^|_)(pwd|pass|salt)($|_)",
    )
});
static LOGIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"://[^/@\n]*@"));

/// The files of the project on the client, settled in `variables`. `load` reads one of `paths`.
pub fn gather(
    paths: &BTreeSet<&str>,
    load: &dyn Fn(&str) -> Result<String, Diagnostic>,
    variables: &BTreeMap<String, String>,
) -> Result<Files, Diagnostic> {
    let mut files = Files::new();
    let add = |files: &mut Files, is_used: &dyn Fn(&str) -> bool| {
        let mut used = paths.iter().filter(|path| is_used(path));
        used.try_for_each(|path| load(path).map(|text| drop(files.insert((*path).into(), text))))
    };
    let at_root = [PROJECT_FILE, PROFILES_FILE, TARGET_FILE, IGNORE_FILE];
    add(&mut files, &|path| at_root.contains(&path) || PACKAGE_LISTS.contains(&path))?;
    // The folders may depend on variables.
    settle(&mut files, None, variables)?;
    // Faults in these files are reported when the bundle is compiled.
    if let Some(project) = Package::own(&files) {
        add(&mut files, &|path| project.installs(path))?;
    }
    for package in layout::packages(&files, &Budget::new(0), &Report::default()) {
        add(&mut files, &package.uses())?;
    }
    let profiles = files.remove(PROFILES_FILE);
    settle(&mut files, profiles, variables)?;
    Ok(files)
}

/// Writes a target file from `profiles`, and from those of `variables` that the project names.
/// Settling again changes nothing.
pub fn settle(
    files: &mut Files,
    profiles: Option<String>,
    variables: &BTreeMap<String, String>,
) -> Result<(), Diagnostic> {
    let Some(project) = Package::own(files) else {
        return Ok(());
    };
    // What dbt wrote there may hold any variable's value.
    files.retain(|path, _| !path.starts_with("target/") && !path.starts_with("logs/"));
    for list in PACKAGE_LISTS {
        files.entry(list.into()).and_modify(|text| *text = LOGIN.replace_all(text, "://").into());
    }

    let written = files.get(TARGET_FILE).cloned().unwrap_or_default();
    let own = yaml::parse(&Text::of_file(TARGET_FILE, &written))?;
    let shown = |name: &str, value: &String| (!SECRET.is_match(name)).then(|| value.clone());
    let mut found = Map::new();
    if let Some(profiles) = profiles.filter(|_| own.get("schema").is_none()) {
        let mut target = Target::of(&project.name);
        target.env.extend(variables.iter().map(|(name, value)| (name.clone(), shown(name, value))));
        let file = Text::of_file(PROFILES_FILE, &profiles);
        // A line that could not be understood may be the one that holds a password.
        let read = profile(&project, &file, target);
        found = read.map_err(|error| Diagnostic { excerpt: String::new(), ..error })?;
        let names_user = files.values().any(|text| text.contains("target.user"));
        found.retain(|key, _| own.get(key).is_none() && (key != "user" || names_user));
    }

    let code = files.iter().filter(|(path, _)| !PACKAGE_LISTS.contains(&path.as_str()));
    let named = code.flat_map(|(_, text)| VARIABLE.captures_iter(text).map(|it| it[1].to_owned()));
    let named = named.filter(|name| own.get("env").and_then(|env| env.get(name)).is_none());
    let env: BTreeMap<_, _> = named
        .filter_map(|name| Some((name.clone(), shown(&name, variables.get(&name)?))))
        .collect();
    found.extend((!env.is_empty()).then(|| ("env".into(), json!(env))));
    if !found.is_empty() {
        let before = if written.is_empty() { written } else { written + "\n---\n" };
        files.insert(TARGET_FILE.into(), format!("{before}{:#}\n", json!(found)));
    }
    Ok(())
}

/// The fields of the output that dbt would use. None if the file lacks the project's profile.
fn profile(
    project: &Package,
    file: &Text,
    target: Target,
) -> Result<Map<String, serde_json::Value>, Diagnostic> {
    let variable = |name: &str| target.env.get(name).cloned().flatten();
    let (named, chosen) = (variable("DBT_PROFILE"), variable("DBT_TARGET"));
    let engine = Arc::new(Engine::new(project.name.clone(), target, Library::default()));
    let text = |node: &Node, file: &Text| {
        let (value, _) = engine.evaluate(&node.sql(file)?, Scene::of(&project.name));
        value?.text().ok_or_else(|| node.error(file, "expected text"))
    };
    let own = project.root.get("profile").map(|name| text(name, &project.file)).transpose()?;
    let root = yaml::parse_for_dbt(file, &Budget::new(0), &Report::default())?;
    let Some(profile) = named.or(own).and_then(|name| root.get(&name)) else {
        return Ok(Map::new());
    };
    let default = || profile.get("target").map_or(Ok("default".into()), |name| text(name, file));
    let name = chosen.map_or_else(default, Ok)?;
    let output = profile.get("outputs").and_then(|outputs| outputs.get(&name));
    let output =
        output.ok_or_else(|| profile.error(file, format!("the profile has no target `{name}`")))?;
    let field =
        |keys: &[&str]| keys.iter().find_map(|key| output.get(key)).map(|it| text(it, file));

    let adapter = field(&["type"]).transpose()?;
    let schema = field(&["schema", "dataset"]).transpose()?;
    let schema = schema.or((adapter.as_deref() == Some("duckdb")).then(|| "main".into()));
    // Few models name these, so a variable that only a connection needs may be missing.
    let user = field(&["user"]).and_then(Result::ok);
    let database = field(&["dbname", "database", "project", "catalog"]).and_then(Result::ok);
    let fields = [
        ("name", Some(name)),
        ("type", adapter),
        ("schema", schema),
        ("database", database),
        ("user", user),
    ];
    Ok(fields.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into()))).collect())
}
