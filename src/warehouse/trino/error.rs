//! What Trino's errors mean, and how much of one may be repeated.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::warehouse::Error;

/// Starts of the names of errors that come of the cluster's state at the time.
#[rustfmt::skip]
const PASSING: &[&str] = &[
    "ABANDONED_", "CLUSTER_OUT_OF_MEMORY", "NO_NODES_AVAILABLE", "PAGE_TRANSPORT_", "QUERY_QUEUE_FULL",
    "REMOTE_", "SERVER_", "TOO_MANY_REQUESTS_FAILED", "TRANSACTION_CONFLICT",
];
/// Somebody stopped it, and would not want it back.
const STOPPED: &[&str] = &["ADMINISTRATIVELY_", "USER_CANCELED"];
/// The setting that an error runs into, by the error's name.
const HINTS: [(&str, &str); 2] = [
    ("EXCEEDED_TIME_LIMIT", "ASSENT_STATEMENT_SECONDS limits each statement of submitted SQL"),
    (
        "ICEBERG_TOO_MANY_OPEN_PARTITIONS",
        "partition more coarsely, or raise `iceberg.max-partitions-per-writer`",
    ),
];

/// It comes inside an answer whose status is 200.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    message: Option<String>,
    error_name: String,
    error_type: String,
    error_location: Option<IgnoredAny>,
}

impl Failure {
    /// A `discreet` error quotes no value from the data.
    pub fn into_error(self, discreet: bool) -> Error {
        let is_among = |names: &[&str]| names.iter().any(|it| self.error_name.starts_with(it));
        // An error at a place in the statement's text came before any row was read. No other is
        // safe whatever its name, which a query can choose with `fail`.
        let is_safe = self.error_location.is_some();
        let mut message = match self.message.as_deref() {
            Some(_) if discreet && !is_safe => format!(
                "the query failed ({}; the message is withheld, as it could hold a restricted value)",
                self.error_name
            ),
            Some(message) => without_place(message).into(),
            None => self.error_name.clone(),
        };
        let hints = HINTS.iter().filter(|(name, _)| *name == self.error_name);
        message.extend(hints.map(|(_, hint)| format!(" ({hint})")));
        match self.error_type.as_str() {
            _ if is_among(PASSING) => Error::Unavailable(message),
            _ if is_among(STOPPED) => Error::Exhausted(message),
            "INSUFFICIENT_RESOURCES" => Error::Exhausted(message),
            // The metastore or the files.
            "EXTERNAL" => Error::Unavailable(message),
            _ => Error::Refused(message),
        }
    }
}

/// `line 3:14:` counts in the statement that Assent wrote around the model's SQL.
fn without_place(message: &str) -> &str {
    let placed = message.strip_prefix("line ").and_then(|rest| rest.split_once(": "));
    let is_place = |text: &str| text.bytes().all(|b| b.is_ascii_digit() || b == b':');
    placed.filter(|(place, _)| is_place(place)).map_or(message, |(_, cause)| cause)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn error(name: &str, kind: &str, message: &str, discreet: bool) -> String {
        let place = message.starts_with("line ").then(|| json!({"lineNumber": 1}));
        let failure = json!({"message": message, "errorName": name, "errorType": kind, "errorLocation": place});
        format!("{:?}", serde_json::from_value::<Failure>(failure).unwrap().into_error(discreet))
    }

    #[test]
    fn only_what_may_pass_is_tried_again() {
        assert_eq!(error("REMOTE_HOST_GONE", "INTERNAL_ERROR", "x", false), r#"Unavailable("x")"#);
        assert_eq!(error("ICEBERG_COMMIT_ERROR", "EXTERNAL", "x", false), r#"Unavailable("x")"#);
        assert_eq!(error("COMPILER_ERROR", "INTERNAL_ERROR", "x", false), r#"Refused("x")"#);
        assert_eq!(error("ADMINISTRATIVELY_KILLED", "USER_ERROR", "x", false), r#"Exhausted("x")"#);
    }

    #[test]
    fn a_discreet_error_names_objects_but_no_value() {
        let cast =
            |discreet| error("INVALID_CAST_ARGUMENT", "USER_ERROR", "Cannot cast 'ann'", discreet);
        assert!(cast(false).contains("'ann'") && !cast(true).contains("ann"));
        assert!(!error("DIVISION_BY_ZERO", "USER_ERROR", "ann", true).contains("ann"));
        let unknown = error("COLUMN_NOT_FOUND", "USER_ERROR", "line 2:8: Column 'x' is gone", true);
        assert_eq!(unknown, r#"Refused("Column 'x' is gone")"#);
    }
}
