//! A generic test as YAML names it, turned into the Jinja that calls its macro.

use std::sync::LazyLock;

use regex::Regex;

use super::jinja::blocks::{self, pattern};
use super::properties::Entry;
use super::settings::Settings;
use crate::compiler::Diagnostic;
use crate::compiler::macros::{Value, Variables};
use crate::compiler::text::Text;
use crate::compiler::yaml::{Node, Yaml};

/// Settings that may stand among the arguments.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "alias", "database", "enabled", "error_if", "fail_calc", "limit", "meta", "schema", "severity",
    "store_failures", "store_failures_as", "tags", "warn_if", "where",
];
const OTHER_KEYS: &[&str] = &["arguments", "config", "description", "name", "test_name"];

/// A string that is a call, and so needs no braces.
static CALL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*(env_var|ref|var|source|doc)\s*\(.+\)\s*$"));
static NO_WORD: LazyLock<Regex> = LazyLock::new(|| pattern("[^0-9a-zA-Z_]+"));

pub struct Generic {
    /// The one that dbt gives it.
    pub name: String,
    pub settings: Settings,
    /// It takes the tested rows as `_model`.
    pub call: Text,
    /// The other names that `call` uses.
    pub locals: Variables,
}

/// `on` is the tested model's name, or the source's and its table's.
pub fn read(test: Entry, on: &[&str], column: Option<String>) -> Result<Generic, Diagnostic> {
    let file = test.file();
    let (written, body) = match (&test.node.value, test.node.get("test_name")) {
        (_, Some(name)) => (name.sql(file)?, test),
        (Yaml::Map(entries), _) => match entries.as_slice() {
            [only] => (
                file.generate(only.key_span.clone(), &only.key),
                Entry { node: &only.node, ..test },
            ),
            _ => return Err(test.error("a test is one name, with its arguments indented below it")),
        },
        _ => (test.node.sql(file)?, test),
    };
    let (namespace, kind) = written.as_str().split_once('.').unwrap_or(("", written.as_str()));
    let found = find(test, &written, namespace, kind)?;

    let beside = body.node.entries(file).unwrap_or_default().iter();
    let beside =
        beside.filter(|it| !SETTINGS.contains(&&*it.key) && !OTHER_KEYS.contains(&&*it.key));
    let nested = body.node.get("arguments").map_or(Ok(&[][..]), |it| it.entries(file))?;
    let mut arguments: Vec<_> =
        beside.chain(nested).map(|it| (it.key.as_str(), it.node.clone())).collect();
    if let Some(column) = column.filter(|_| arguments.iter().all(|(key, _)| *key != "column_name"))
    {
        arguments.push(("column_name", Node { span: 0..0, value: Yaml::Text(column) }));
    }
    arguments.sort_by_key(|(key, _)| *key);

    let mut locals = Variables::new();
    let mut call = format!("{{{{ {found}(model=_model");
    for (key, node) in &arguments {
        if blocks::first_word(key) != *key {
            return Err(written.error(format!("`{key}` cannot be the name of an argument")));
        }
        call += &format!(", {key}={}", expression(&Value::from(node), &mut locals));
    }
    let words = arguments.iter().flat_map(|(_, node)| words(&Value::from(node)));
    let words: Vec<_> = words.map(|word| NO_WORD.replace_all(&word, "_").into_owned()).collect();
    let prefix = [namespace, if on.len() > 1 { "source" } else { "" }];
    let parts =
        prefix.into_iter().filter(|it| !it.is_empty()).chain([kind]).chain(on.iter().copied());
    let name = format!("{}_{}", parts.collect::<Vec<_>>().join("_"), words.join("__"));
    Ok(Generic {
        name: body.text("name").unwrap_or(name),
        settings: body.settings(SETTINGS),
        call: written.replaced(call + ") }}"),
        locals,
    })
}

/// The name by which a template calls the test's macro.
fn find(test: Entry, written: &Text, namespace: &str, kind: &str) -> Result<String, Diagnostic> {
    let (engine, name) = (&test.reading.engine, format!("test_{kind}"));
    let packages = match namespace {
        "" => vec![test.package(), &engine.project, "dbt"],
        _ => vec![namespace],
    };
    let others =
        engine.library.all().map(|it| it.package.as_str()).filter(|_| namespace.is_empty());
    let found =
        packages.into_iter().chain(others).find(|it| engine.library.get(it, &name).is_some());
    found.map(|package| format!("{package}.{name}")).ok_or_else(|| {
        let error = written.error(format!("there is no test `{}`", written.as_str()));
        if namespace.is_empty() || engine.library.has_package(namespace) {
            return error.suggest(
                kind,
                engine.library.all().filter_map(|it| it.name.strip_prefix("test_")),
            );
        }
        error.hint(format!("install `{namespace}` with `dbt deps`"))
    })
}

/// Jinja for an argument. Its plain values go into `locals`, so that none has to be escaped.
fn expression(value: &Value, locals: &mut Variables) -> String {
    let mut local = |value: &Value| {
        let name = format!("_{}", locals.len());
        locals.insert(name.clone(), value.clone());
        name
    };
    match value {
        Value::Text(text) if CALL.is_match(text) => format!("({text})"),
        Value::Text(text) => match blocks::tags(text).as_slice() {
            [] => local(value),
            [only] if only.word.is_empty() && only.span.len() == text.trim().len() => {
                format!("({})", &text[only.inner.clone()])
            }
            _ => format!("render({})", local(value)),
        },
        Value::List(items) => {
            format!(
                "[{}]",
                items.iter().map(|it| expression(it, locals)).collect::<Vec<_>>().join(", ")
            )
        }
        Value::Map(entries) => {
            let entry = |(key, value): &(String, Value)| {
                format!(
                    "{}: {}",
                    expression(&Value::Sql(key.clone()), locals),
                    expression(value, locals)
                )
            };
            format!("{{{} }}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        _ => local(value),
    }
}

/// What an argument adds to the test's name.
fn words(value: &Value) -> Vec<String> {
    match value {
        Value::List(items) => items.iter().flat_map(words).collect(),
        Value::Map(entries) => entries.iter().flat_map(|(_, value)| words(value)).collect(),
        _ => vec![value.text().unwrap_or("None".into())],
    }
}
