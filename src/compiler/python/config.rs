//! `config.py`. It may hold passwords, so it is run once and never stored: its values go on as YAML.

use std::collections::BTreeMap;

use serde_json::json;

use super::{Answer, Files, Interpreter, turned_off};
use crate::compiler::Diagnostic;
use crate::compiler::bundle::dotenv;
use crate::compiler::dbt;

pub const CONFIG_FILE: &str = "config.py";

/// What the config may read. On the service that is nothing.
#[derive(Default)]
pub struct Surroundings<'a> {
    pub folder: Option<&'a str>,
    pub variables: BTreeMap<String, String>,
}

/// Puts `config.yaml` in the place of a `config.py` among `files`, after what it holds already.
pub fn settle_config(
    files: &mut Files,
    interpreter: Option<&dyn Interpreter>,
    Surroundings { folder, mut variables }: Surroundings,
) -> Result<(), Diagnostic> {
    // Beside a dbt project, it only tells SQLMesh to read that.
    if files.contains_key(dbt::PROJECT_FILE) {
        files.remove(CONFIG_FILE);
    }
    if !files.contains_key(CONFIG_FILE) {
        return Ok(());
    }
    let error = |message| Diagnostic::in_file(CONFIG_FILE, message);
    let interpreter = interpreter.ok_or_else(|| turned_off(error, "this config"))?;
    variables.extend(files.get(".env").into_iter().flat_map(|text| dotenv(text)));
    let is_code =
        |path: &str| path.ends_with(".py") && !path.starts_with('/') && !path.contains("..");
    let code = files.iter().filter(|(path, _)| is_code(path));
    let conversation =
        interpreter.open(code.map(|(path, text)| (path.clone(), text.clone())).collect());
    let config = match conversation
        .ask(&json!({"ask": "config", "folder": folder, "variables": variables}))
    {
        Ok(Answer::Config(config)) => config,
        // Its lines are not quoted, since any of them may hold a password.
        Ok(Answer::Fault(fault)) => {
            let line =
                fault.calls.iter().rfind(|call| call.file == CONFIG_FILE).map_or(1, |it| it.line);
            return Err(Diagnostic {
                line: line as u32,
                ..error(format!("it fails: {}", fault.cause()))
            });
        }
        Ok(_) => return Err(error("it gave an answer that cannot be read".into())),
        Err(cause) => return Err(error(format!("it gave no answer: {cause}"))),
    };
    files.remove(CONFIG_FILE);
    // YAML configs are Jinja first, and none of this is.
    let values = ["{{", "{%", "{#"].iter().fold(format!("{config:#}"), |text, tag| {
        text.replace(tag, &format!("{{\\u{:04x}", tag.as_bytes()[1]))
    });
    let name = ["config.yml", "sqlmesh.yaml", "sqlmesh.yml"]
        .into_iter()
        .find(|it| files.contains_key(*it));
    let yaml = files.entry(name.unwrap_or("config.yaml").into()).or_default();
    *yaml += &format!("{}{values}\n", if yaml.trim().is_empty() { "" } else { "\n---\n" });
    Ok(())
}
