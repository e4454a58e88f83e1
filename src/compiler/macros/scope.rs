//! What a macro can see: variables, definitions, and the circumstances of one rendering.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Dialect;
use super::jinja::Library;
use super::time::Times;
use crate::compiler::limits::Budget;
use crate::compiler::name::quote_literal;
use crate::compiler::python::Oracle;
use crate::compiler::text::Text;
use crate::compiler::yaml::{Node, Yaml};
use crate::compiler::{Destination, Digest, Name};

/// By name, in lower case.
pub type Variables = BTreeMap<String, Value>;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Number(String),
    Text(String),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
    /// A blueprint's variable or an audit's argument.
    Sql(String),
}

/// What every file of a project shares.
#[derive(Clone, Debug, Default)]
pub struct Globals {
    pub destination: Destination,
    pub variables: Variables,
    pub default_gateway: String,
    pub gateways: BTreeMap<String, Variables>,
    pub jinja: Library,
    pub python: Arc<Oracle>,
    /// It counts only while the project is compiled.
    pub budget: Budget,
}

/// What one model or audit adds.
#[derive(Clone, Debug, Default)]
pub struct Locals {
    pub gateway: Option<String>,
    pub dialect: Option<Dialect>,
    pub blueprint: Variables,
    /// Each `@DEF`, unexpanded, in the order of the file.
    pub definitions: Vec<(String, Text)>,
}

/// What is known only once SQL is about to run. Headers are expanded without it.
#[derive(Clone, Debug)]
pub struct Runtime<'a> {
    pub stage: Stage,
    pub times: Times,
    pub model: Option<&'a Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Creating,
    Evaluating,
    Promoting,
    Auditing,
    Testing,
    BeforeAll,
    AfterAll,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Creating => "creating",
            Self::Evaluating => "evaluating",
            Self::Promoting => "promoting",
            Self::Auditing => "auditing",
            Self::Testing => "testing",
            Self::BeforeAll => "before_all",
            Self::AfterAll => "after_all",
        }
    }
}

impl Value {
    /// The value as SQL. A map has no such form.
    pub fn sql(&self) -> Option<String> {
        Some(match self {
            Self::Null => "NULL".into(),
            Self::Bool(value) => value.to_string().to_uppercase(),
            Self::Number(sql) | Self::Sql(sql) => sql.clone(),
            Self::Text(text) => quote_literal(text),
            Self::List(items) => {
                format!("({})", items.iter().map(Self::sql).collect::<Option<Vec<_>>>()?.join(", "))
            }
            Self::Map(_) => return None,
        })
    }

    /// Roughly what a copy costs, in bytes.
    pub fn size(&self) -> usize {
        8 + match self {
            Self::Null | Self::Bool(_) => 0,
            Self::Number(text) | Self::Text(text) | Self::Sql(text) => text.len(),
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Map(entries) => entries.iter().map(|(key, it)| key.len() + it.size()).sum(),
        }
    }

    pub fn digest(&self) -> Digest {
        match self {
            Self::List(items) => Digest::of_parts(items.iter().map(Self::digest)),
            Self::Map(entries) => Digest::of_parts(
                entries.iter().flat_map(|(key, value)| [Digest::of(key), value.digest()]),
            ),
            _ => Digest::of(self.sql().unwrap_or_default()),
        }
    }
}

impl From<&Node> for Value {
    fn from(node: &Node) -> Self {
        match &node.value {
            Yaml::Null => Self::Null,
            Yaml::Bool(value) => Self::Bool(*value),
            Yaml::Number(number) => Self::Number(number.clone()),
            Yaml::Text(text) => Self::Text(text.clone()),
            Yaml::List(items) => Self::List(items.iter().map(Self::from).collect()),
            Yaml::Map(entries) => Self::Map(
                entries.iter().map(|entry| (entry.key.clone(), Self::from(&entry.node))).collect(),
            ),
        }
    }
}
