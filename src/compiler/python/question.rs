//! What is said between the compiler and Python.

use std::fmt::Write as _;

use serde::{Deserialize, Serialize};

use super::Files;
use crate::compiler::Name;

#[derive(Debug, Serialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub enum Question<'a> {
    /// The models that a file declares.
    Models {
        file: &'a str,
    },
    Macro {
        file: &'a str,
        name: &'a str,
        arguments: Vec<&'a str>,
    },
    /// The SQL of a model with `is_sql=True`, by its place among those of its file.
    Query {
        file: &'a str,
        place: usize,
    },
    Translation {
        part: Part,
        sql: &'a str,
    },
}

impl Question<'_> {
    /// The file whose code answers it.
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::Models { file } | Self::Macro { file, .. } | Self::Query { file, .. } => {
                Some(file)
            }
            Self::Translation { .. } => None,
        }
    }
}

/// What a piece of SQL is, which decides how it is parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Statement,
    Expression,
    Relation,
    Type,
    /// `name type, …`.
    Columns,
    /// `WHEN MATCHED …`.
    Clauses,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// Ask again, with this fact.
    Need(Need),
    Sql(Sql),
    Models(Vec<Declared>),
    Config(serde_json::Value),
    Fault(Fault),
}

/// A fact goes back under the very words in which it was asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "fact", content = "about", rename_all = "snake_case")]
pub enum Need {
    Times(String),
    Stage(String),
    Model(String),
    Variable(String),
    Blueprint(String),
    Columns(String),
    Types(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sql {
    pub text: String,
    /// A relation for want of whose columns the text is fit only for analysis.
    pub lacking: Option<Name>,
}

/// One `@model`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Declared {
    pub line: usize,
    pub function: String,
    pub is_sql: bool,
    /// `MODEL (…)`.
    pub header: String,
    /// The queries that its function plainly makes.
    pub queries: Vec<String>,
    pub pre_statements: Vec<String>,
    pub post_statements: Vec<String>,
    pub on_virtual_update: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    /// Its class, unless it is Assent's own refusal.
    exception: Option<String>,
    message: String,
    /// Where in the SQL of a translation, in characters.
    pub(in crate::compiler) offset: Option<usize>,
    /// The calls in the project's files, innermost last.
    pub(in crate::compiler) calls: Vec<Call>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    pub file: String,
    pub line: usize,
    function: String,
}

impl Fault {
    pub fn cause(&self) -> String {
        match (&self.exception, self.message.as_str()) {
            (Some(exception), "") => exception.clone(),
            (Some(exception), message) => format!("{exception}: {message}"),
            (None, message) => message.to_owned(),
        }
    }

    /// As Python prints one. `None` where the project's own code played no part.
    pub fn traceback(&self, files: &Files) -> Option<String> {
        let mut text = String::new();
        for Call { file, line, function } in &self.calls {
            let Some(source) = files.get(file) else { continue };
            let Some(code) = source.lines().nth(line.saturating_sub(1)) else { continue };
            // Only what stands in the files is repeated, since a name could carry data.
            let function = if source.contains(function) { function } else { "<module>" };
            let _ = write!(
                text,
                "\n  File \"{file}\", line {line}, in {function}\n    {:.200}",
                code.trim()
            );
        }
        (!text.is_empty()).then(|| format!("Traceback (most recent call last):{text}"))
    }
}
