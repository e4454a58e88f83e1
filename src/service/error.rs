//! Why a use case did not happen. The entrances turn this into a status code or an exit code.

use std::time::Duration;

use crate::compiler::Diagnostics;
use crate::domain::limit::Limit;
use crate::domain::plan::Status;
use crate::domain::words;
use crate::integrations::github;
use crate::{store, warehouse};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Unauthenticated(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Conflict(String),
    #[error("the plan is {status}, and cannot be promoted: {}", words::list(.missing, "; "))]
    GateClosed { status: Status, missing: Vec<String> },
    /// `pointer` is the JSON Pointer of the field at fault.
    #[error("{message}")]
    Invalid { pointer: String, message: String },
    #[error("this Idempotency-Key was used for a different request")]
    KeyReused,
    #[error("the project does not compile: {0}")]
    Compile(#[from] Diagnostics),
    #[error("{message}")]
    TooMany { limit: Limit, message: String, wait: Duration },
    /// A job's work cannot succeed as it stands.
    #[error("{0}")]
    Failed(String),
    /// Trying again may help.
    #[error("{0}")]
    Unavailable(String),
    #[error("GitHub's rate limit is reached for {} seconds", .0.as_secs())]
    Limited(Duration),
    #[error("a later attempt has taken over this job")]
    Fenced,
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub fn invalid(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self::Invalid { pointer: pointer.into(), message: message.into() }
    }

    /// A diagnostic may quote its file, and a seed may hold restricted values.
    pub fn for_log(&self) -> String {
        let Self::Compile(errors) = self else { return self.to_string() };
        let first = errors.clone().into_vec().into_iter().next();
        let place = first.map(|it| format!(", at {}:{}", it.file, it.line));
        format!("the project does not compile{}", place.unwrap_or_default())
    }

    /// Whether the caller is at fault, and may be told all of it.
    pub fn is_refusal(&self) -> bool {
        !matches!(
            self,
            Self::Failed(_)
                | Self::Unavailable(_)
                | Self::Limited(_)
                | Self::Fenced
                | Self::Internal(_)
        )
    }

    pub fn internal(cause: impl ToString) -> Self {
        Self::Internal(cause.to_string())
    }
}

impl From<store::Error> for Error {
    fn from(error: store::Error) -> Self {
        match error {
            store::Error::Fenced => Self::Fenced,
            _ if error.is_outage() => Self::Unavailable(error.to_string()),
            _ => Self::internal(error),
        }
    }
}

impl From<github::Error> for Error {
    fn from(error: github::Error) -> Self {
        match error {
            github::Error::Limited(wait) => Self::Limited(wait),
            other => Self::Unavailable(other.to_string()),
        }
    }
}

impl From<warehouse::Error> for Error {
    fn from(error: warehouse::Error) -> Self {
        match error {
            warehouse::Error::Fenced => Self::Fenced,
            warehouse::Error::Unavailable(_) => Self::Unavailable(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}
