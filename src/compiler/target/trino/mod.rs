//! Trino's SQL, and Iceberg's partitions.

mod casts;
mod functions;
mod names;
mod partition;
mod types;
mod values;

pub use self::functions::FUNCTIONS;
pub use self::names::without_alias;
pub use self::partition::partition;
pub use self::types::{data_type, exact_type};
pub use self::values::literal;
use super::{Grammar, TimeType};
use crate::compiler::lexer::{self, TokenKind};
use crate::compiler::name::quote_literal;
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, guard, tokens};

pub const GRAMMAR: Grammar = Grammar {
    lambdas: true,
    row_fields: true,
    nulls_sort_high: false,
    sorts_by_aliases: true,
    using_hides_columns: true,
    aliases_are_complete: true,
    untyped_strings: false,
    temporary_tables: false,
};

/// Doing it again changes nothing.
pub fn respell(sql: &Text) -> Result<Text, Diagnostic> {
    guard::check_closed(sql, &sql.tokens())?;
    check(sql)?;
    let sql = names::respell(&casts::respell(sql)?)?;
    Ok(casts::name_columns(&sql))
}

/// Refuses what Trino cannot run, and what it would end elsewhere than the lexer does: the text
/// between the two ends would be SQL that nothing has checked.
fn check(sql: &Text) -> Result<(), Diagnostic> {
    for token in lexer::lex(sql.as_str()) {
        let (message, hint) = match token.kind {
            TokenKind::Comment
                if token.text.starts_with("/*") && token.text[2..].contains("/*") =>
            {
                ("Trino's comments do not nest", "take out the inner `/*`")
            }
            TokenKind::String if !token.text.starts_with('\'') => {
                ("Trino has no such string", r"write '…', or U&'\000A' for an escape")
            }
            TokenKind::Symbol if token.text.contains('`') => {
                ("Trino has no backquotes", "put a name in double quotes")
            }
            _ => continue,
        };
        return Err(sql.error_at(token.span(), message).hint(hint));
    }
    let tokens = sql.tokens();
    match tokens::after(&tokens, "create temp").or(tokens::after(&tokens, "create temporary")) {
        Some(_) => Err(sql
            .covering(&tokens[..2])
            .error("Trino has no temporary tables")
            .hint("use a CTE, or a model of its own")),
        None => Ok(()),
    }
}

pub fn time(text: &str, data_type: TimeType) -> String {
    let literal = quote_literal(&match text.split_at_checked(10) {
        Some((day, time)) if time.starts_with('T') => format!("{day} {}", &time[1..]),
        _ => text.to_owned(),
    });
    match data_type {
        TimeType::Date if !text.contains(':') => format!("CAST({literal} AS date)"),
        TimeType::Date => format!("CAST(CAST({literal} AS timestamp(6)) AS date)"),
        TimeType::Timestamp => format!("CAST({literal} AS timestamp(6))"),
        TimeType::Zoned => format!("CAST({literal} AS timestamp(6) with time zone)"),
    }
}

/// A `sequence` has at most 10,000 items and cannot be empty, so two of them count the steps.
pub fn date_spine(part: &str, first: &str, last: &str) -> String {
    let date = format!("DATE_ADD('{part}', 100 * _hundreds.n + _ones.n, _bounds.low)");
    let hundreds = format!("GREATEST(DATE_DIFF('{part}', _bounds.low, _bounds.high), 0) / 100");
    format!(
        "SELECT {date} AS date_{part} FROM (SELECT {first} AS low, {last} AS high) AS _bounds \
         CROSS JOIN UNNEST(SEQUENCE(0, {hundreds})) AS _hundreds(n) \
         CROSS JOIN UNNEST(SEQUENCE(0, 99)) AS _ones(n) WHERE {date} <= _bounds.high"
    )
}
