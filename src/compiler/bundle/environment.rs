//! Settles a config once: its Jinja is rendered and its secrets go, so that what is stored means
//! the same on every machine.

use std::collections::BTreeMap;

use minijinja::{OutputSpanKind, Value};
use serde_json::json;

use super::secrets;
use crate::compiler::Diagnostic;
use crate::compiler::macros::jinja;
use crate::compiler::text::Text;

/// A settled config is still Jinja, in which these stand for themselves.
const ESCAPES: [(&str, &str); 3] = [("{{", "{{'{{'}}"), ("{%", "{{'{%'}}"), ("{#", "{{'{#'}}")];

/// The keys that `SQLMESH__A__B` variables may set: those that decide what is compiled.
const OVERRIDABLE: &[&str] = &[
    "default_gateway",
    "environment_suffix_target",
    "gateways",
    "linter",
    "model_defaults",
    "model_naming",
    "project",
    "time_column_format",
    "variables",
];

/// The config with `variables` as its environment. Settling it again changes nothing.
pub fn settle(
    path: &str,
    text: &str,
    variables: &BTreeMap<String, String>,
) -> Result<String, Diagnostic> {
    // Connections go first where they can, so that no password is ever put into the text.
    let masked = Text::of_file(path, &mask(text));
    let source = secrets::find(&masked).map_or(text.into(), |spans| secrets::erase(text, &spans));
    let settled = render(&Text::of_file(path, &source), variables).and_then(|rendered| {
        let rendered = super::clean(rendered + &overrides(variables));
        let spans = secrets::find(&Text::of_file(path, &rendered))?;
        Ok(secrets::erase(&rendered, &spans))
    });
    // A line that could not be understood may be the one that holds a password.
    let settled = settled.map_err(|error| Diagnostic { excerpt: String::new(), ..error })?;
    Ok(substitute(&settled, ESCAPES))
}

/// The YAML that a settled config stands for.
pub fn unescape(settled: &str) -> String {
    substitute(settled, ESCAPES.map(|(plain, escaped)| (escaped, plain)))
}

fn substitute(text: &str, pairs: [(&str, &str); 3]) -> String {
    let (mut done, mut rest) = (String::new(), text);
    while let Some(at) = rest.find('{') {
        let found = pairs.into_iter().find(|(from, _)| rest[at..].starts_with(from));
        let (from, to) = found.unwrap_or(("{", "{"));
        done.extend([&rest[..at], to]);
        rest = &rest[at + from.len()..];
    }
    done + rest
}

/// The text as YAML with every byte in its place: expressions become words, and tags spaces.
fn mask(text: &str) -> String {
    let (mut masked, mut end) = (String::new(), 0);
    for tag in jinja::tags(text) {
        let filler = if text[tag.clone()].starts_with("{{") { "x" } else { " " };
        masked.extend([&text[end..tag.start], &filler.repeat(tag.len())]);
        end = tag.end;
    }
    masked + &text[end..]
}

pub fn render(source: &Text, variables: &BTreeMap<String, String>) -> Result<String, Diagnostic> {
    if jinja::tags(source.as_str()).next().is_none() {
        return Ok(source.as_str().to_owned());
    }
    let user = ["LOGNAME", "USER", "USERNAME"].iter().find_map(|name| variables.get(*name));
    let user = user.cloned().unwrap_or_else(|| "assent".into());
    let variables = variables.clone();
    let mut environment = jinja::environment();
    environment.add_function("user", move || user.clone());
    environment.add_function("env_var", move |name: &str, rest: jinja::Fallback| {
        variables.get(name).map_or_else(|| jinja::fallback(&rest), Value::from)
    });
    let (output, spans) = jinja::render(&environment, source)?;

    // A branch that was not taken leaves blank lines, so that errors name the file's own lines.
    let (mut rendered, mut line) = (String::new(), 1);
    for span in spans {
        let mut part = output[span.output_range()].to_owned();
        if span.kind() != OutputSpanKind::Expression {
            part = part.replacen('\n', &"\n".repeat(1 + span.line().saturating_sub(line)), 1);
        }
        line += part.matches('\n').count();
        rendered += &part;
    }
    Ok(rendered)
}

/// Further YAML documents, one for each `SQLMESH__A__B` variable.
pub fn overrides(variables: &BTreeMap<String, String>) -> String {
    let document = |(name, value): (&String, &String)| {
        let path = name.to_lowercase();
        let keys: Vec<_> = path.strip_prefix("sqlmesh__")?.split("__").collect();
        if !OVERRIDABLE.contains(&keys[0]) || keys.iter().any(|key| secrets::is_secret(key, false))
        {
            return None;
        }
        let nested = keys.iter().rev().fold(json!(value), |inner, key| json!({ *key: inner }));
        Some(format!("\n---\n{nested}\n"))
    };
    variables.iter().filter_map(document).collect()
}

/// The variables of a `.env` file.
pub fn dotenv(text: &str) -> impl Iterator<Item = (String, String)> {
    text.lines().filter(|line| !line.trim_start().starts_with('#')).filter_map(|line| {
        let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
        let value = value.trim();
        let value = match value.chars().next() {
            Some(quote @ ('"' | '\'')) => value[1..].rsplit_once(quote)?.0,
            _ => value.split(" #").next()?.trim_end(),
        };
        Some((name.trim().to_owned(), value.to_owned()))
    })
}
