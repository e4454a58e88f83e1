//! dbt projects, from files to SQL.

mod jinja;
mod models;
mod secrets;

use crate::compiler::project::tests::{self, files, lines, name, with_context};
use crate::compiler::{Project, tokens};

/// The project `p`, whose schema is `s`. Text before the first `--- path` is `models/m.sql`.
fn project(text: &str) -> String {
    let own =
        if text.contains("\n--- dbt_project.yml") { "" } else { "\n--- dbt_project.yml\nname: p" };
    let target =
        if text.contains("\n--- dbt_target.yml") { "" } else { "\n--- dbt_target.yml\nschema: s" };
    format!("{text}{own}{target}")
}

#[track_caller]
fn compile(text: &str) -> Project {
    tests::compile(&project(text))
}

#[track_caller]
fn errors(text: &str) -> String {
    tests::errors(&project(text))
}

#[track_caller]
fn warnings(text: &str) -> String {
    lines(&compile(text).warnings)
}

/// The rendered query of `s.m`, on one line.
#[track_caller]
fn query(text: &str) -> String {
    tests::query(&project(text))
}
