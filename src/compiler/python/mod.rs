//! What only Python can say: its models' headers, its macros' SQL, and sqlglot's translations.
//!
//! The compiler puts questions to an [`Interpreter`] that it is handed. A plan stores the answers
//! with its catalog, so compiling it again takes no Python and gives the SQL that was reviewed.

mod config;
mod lexer;
mod oracle;
mod question;
mod sources;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use config::{CONFIG_FILE, Surroundings, settle_config};
pub(super) use oracle::{Oracle, Relation};
pub use question::{Answer, Fault};
pub(super) use question::{Declared, Need, Part, Question, Sql};
pub(super) use sources::{Decorator, needs};

use super::{Diagnostic, Digest};

/// Path to text.
pub type Files = BTreeMap<String, String>;

/// By the digest of their question.
pub type Answers = BTreeMap<Digest, Answer>;

/// What to do about Python being off.
pub const HOW_TO_TURN_ON: &str = "set ASSENT_PYTHON to an interpreter that has sqlglot and pandas, \
                                  for the service and for `assent check`";

pub trait Interpreter: Send + Sync {
    /// A Python that sees these files and no others.
    fn open(&self, files: Files) -> Box<dyn Conversation>;
}

pub trait Conversation: Send + Sync {
    /// An error means that Python gave no answer: it crashed, or passed a limit.
    fn ask(&self, question: &serde_json::Value) -> Result<Answer, String>;
}

/// The default is Python turned off.
#[derive(Clone, Default)]
pub struct Python {
    pub interpreter: Option<Arc<dyn Interpreter>>,
    /// Answers that are not asked for again.
    pub known: Answers,
}

/// A function that is called while a model is built: the model's own, or a signal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    pub file: String,
    /// How Python finds and calls it, with the variables that it may read.
    pub order: serde_json::Value,
    /// Its file, and what that imports. It sees nothing else, so `fingerprint` covers all of it.
    pub files: Arc<Files>,
    pub fingerprint: Digest,
}

pub(super) fn turned_off(error: impl FnOnce(String) -> Diagnostic, what: &str) -> Diagnostic {
    error(format!("{what} needs Python, which is off")).hint(HOW_TO_TURN_ON)
}
