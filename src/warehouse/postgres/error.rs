//! What PostgreSQL's errors mean, and how much of one may be repeated.

use sqlx::postgres::{PgDatabaseError, PgErrorPosition};

use crate::warehouse::Error;

/// Codes whose main message names objects at most. Any value is in the detail.
#[rustfmt::skip]
const WITHOUT_VALUES: &[&str] = &[
    "08", "21000", "22001", "22012", "23502", "23505", "23514", "25", "28", "2BP01", "40", "42501",
    "42701", "42P16", "53", "55P03", "57",
];

const QUERY_CANCELED: &str = "57014";

/// Internal errors that come of another session's changing the catalog.
const RACES: [&str; 3] =
    ["tuple concurrently updated", "cache lookup failed", "could not open relation with OID"];

const MEANINGS: &[(&str, &str)] = &[
    ("22P02", "a value is not valid for its type"),
    ("22003", "a number is out of range"),
    ("22007", "a value is not a date or a time"),
    ("22008", "a date or a time is out of range"),
    ("22", "a value cannot be used"),
];

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        translate(&error, false)
    }
}

/// A `discreet` error quotes no value from the data.
pub fn translate(error: &sqlx::Error, discreet: bool) -> Error {
    let server = error.as_database_error().and_then(|e| e.try_downcast_ref::<PgDatabaseError>());
    let describe = if discreet { without_values } else { in_full };
    match (server, error) {
        (Some(server), _) if is_passing(server) => Error::Unavailable(describe(server)),
        (Some(server), _) if server.code() == QUERY_CANCELED => Error::Exhausted(format!(
            "{} (ASSENT_STATEMENT_SECONDS limits each statement of submitted SQL)",
            describe(server)
        )),
        // Insufficient resources, and errors of the system under it.
        (Some(server), _) if ["53", "58"].iter().any(|it| server.code().starts_with(it)) => {
            Error::Exhausted(describe(server))
        }
        (Some(server), _) => Error::Refused(describe(server)),
        (None, sqlx::Error::ColumnDecode { .. }) if discreet => {
            Error::Refused("its result cannot be read".into())
        }
        (None, sqlx::Error::ColumnDecode { .. } | sqlx::Error::RowNotFound) => {
            Error::Refused(error.to_string())
        }
        (None, _) => Error::Unavailable(error.to_string()),
    }
}

/// A lost connection, a refused login, a shutdown, or a collision with another transaction.
fn is_passing(error: &PgDatabaseError) -> bool {
    let codes = ["08", "25P03", "28", "40", "53300", "55P03", "57P"];
    codes.iter().any(|code| error.code().starts_with(code))
        || (error.code() == "XX000" && RACES.iter().any(|it| error.message().starts_with(it)))
        || (error.code() == "23505" && error.schema() == Some("pg_catalog"))
}

fn in_full(error: &PgDatabaseError) -> String {
    let notes = [error.detail(), error.hint()].into_iter().flatten();
    notes.fold(error.message().to_owned(), |text, note| {
        format!("{}. {note}", text.trim_end_matches('.'))
    })
}

fn without_values(error: &PgDatabaseError) -> String {
    let code = error.code();
    // An error at a place in the statement's text came before any row was read.
    if matches!(error.position(), Some(PgErrorPosition::Original(_))) {
        return in_full(error);
    }
    // A function can raise any message under any code.
    if WITHOUT_VALUES.iter().any(|it| code.starts_with(it))
        && error.routine() != Some("exec_stmt_raise")
    {
        return error.message().into();
    }
    let meaning =
        MEANINGS.iter().find(|(it, _)| code.starts_with(it)).map_or("the query failed", |it| it.1);
    format!(
        "{meaning} (SQLSTATE {code}; the message is withheld, as it could hold a restricted value)"
    )
}
