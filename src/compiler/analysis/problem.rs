//! Faults that analysis finds in a model. The project places them in the model's file.

use crate::compiler::diagnostic::nearest;
use crate::compiler::lexer::Span;
use crate::compiler::{Name, Severity};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub model: Name,
    /// In the model's `query`.
    pub span: Option<Span>,
    pub severity: Severity,
    pub kind: ProblemKind,
    pub message: String,
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    Cycle,
    UnknownModel,
    UnknownColumn,
    AmbiguousColumn,
    DuplicateColumn,
    UnknownGrain,
    Syntax,
}

/// A problem that does not yet know its model.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub kind: ProblemKind,
    pub span: Option<Span>,
    pub message: String,
    pub hint: Option<String>,
}

impl Fault {
    pub fn new(kind: ProblemKind, span: Option<Span>, message: impl Into<String>) -> Self {
        Self { kind, span, message: message.into(), hint: None }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn suggest(self, written: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        match nearest(written, known) {
            Some(near) => self.hint(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    pub fn of(self, model: &Name, severity: Severity) -> Problem {
        let Self { kind, span, message, hint } = self;
        Problem { model: model.clone(), span, severity, kind, message, hint }
    }
}
