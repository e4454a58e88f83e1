//! The SQL that Assent writes itself, where engines spell it differently.

use serde_json::Value;

use super::{Target, TimeType, postgres, trino};
use crate::compiler::name::quote_literal;

impl Target {
    /// The time that PostgreSQL would read in `text`, for an engine that has to be told its type.
    pub(in crate::compiler) fn time(self, text: &str, data_type: TimeType) -> String {
        match self {
            Self::Postgres => quote_literal(text),
            Self::Trino => trino::time(text, data_type),
        }
    }

    /// A number in a type whose quotients and averages keep their fractions.
    pub fn fractional(self, number: &str) -> String {
        match self {
            Self::Postgres => number.to_owned(),
            Self::Trino => format!("(CAST({number} AS DOUBLE))"),
        }
    }

    /// Whether any of the regular expressions `patterns`, which are SQL, is found in `text`.
    pub(in crate::compiler) fn matches_any(self, text: &str, patterns: &[&str]) -> String {
        match self {
            Self::Postgres => format!("{text} ~ ANY (ARRAY[{}])", patterns.join(", ")),
            Self::Trino => any(patterns, |pattern| format!("REGEXP_LIKE({text}, {pattern})")),
        }
    }

    pub(in crate::compiler) fn is_like_any(self, text: &str, patterns: &[&str]) -> String {
        match self {
            Self::Postgres => format!("{text} LIKE ANY (ARRAY[{}])", patterns.join(", ")),
            Self::Trino => any(patterns, |pattern| format!("{text} LIKE ({pattern})")),
        }
    }

    /// Whether `text` as a whole does not match the regular expression `form`.
    pub(in crate::compiler) fn lacks_form(self, text: &str, form: &str, any_case: bool) -> String {
        match (self, any_case) {
            (Self::Postgres, true) => format!("{text} !~* '^{form}$'"),
            (Self::Postgres, false) => format!("{text} !~ '^{form}$'"),
            // Its `$` would let a last line break pass.
            (Self::Trino, true) => format!(r"NOT REGEXP_LIKE({text}, '(?i)\A{form}\z')"),
            (Self::Trino, false) => format!(r"NOT REGEXP_LIKE({text}, '\A{form}\z')"),
        }
    }

    /// The digest of `text` in hexadecimal. `None` if the engine lacks the `function`.
    pub(in crate::compiler) fn hash(self, function: &str, text: &str) -> Option<String> {
        Some(match (self, function) {
            (Self::Postgres, "md5") => format!("MD5({text})"),
            (Self::Postgres, _) => format!("ENCODE({function}(CONVERT_TO({text}, 'UTF8')), 'hex')"),
            (Self::Trino, "sha224" | "sha384") => return None,
            (Self::Trino, _) => format!("LOWER(TO_HEX({function}(TO_UTF8({text}))))"),
        })
    }

    /// A query for the dates from `first` to `last`, a `part` apart, as the column `date_PART`.
    pub(in crate::compiler) fn date_spine(self, part: &str, first: &str, last: &str) -> String {
        match self {
            Self::Postgres => postgres::date_spine(part, first, last),
            Self::Trino => trino::date_spine(part, first, last),
        }
    }

    /// Whether a contract's `pattern`, which is ECMAScript's, is found in `text`.
    pub(in crate::compiler) fn finds(self, text: &str, pattern: &str) -> String {
        match self {
            Self::Postgres => format!("{text} ~ {}", postgres::pattern(pattern)),
            Self::Trino => format!("REGEXP_LIKE({text}, {})", quote_literal(pattern)),
        }
    }

    /// Whether a value of any type is this number, so that 1 is 1.00. NULL for NULL.
    pub(in crate::compiler) fn is_number(self, value: &str, number: &str) -> String {
        match self {
            Self::Postgres => format!("{value} = {}", quote_literal(number)),
            Self::Trino => format!(
                "IF({value} IS NOT NULL, TRY_CAST({value} AS decimal(38, 9)) IS NOT DISTINCT FROM {number})"
            ),
        }
    }

    /// A value of a test's rows.
    pub(in crate::compiler) fn literal(self, value: &Value, data_type: &str) -> String {
        match (self, value) {
            (Self::Postgres, Value::Null) => format!("CAST(NULL AS {data_type})"),
            (Self::Postgres, _) => {
                format!("CAST({} AS {data_type})", quote_literal(&postgres::text(value, data_type)))
            }
            (Self::Trino, _) => trino::literal(value, data_type),
        }
    }

    /// One row of a `VALUES` list.
    pub(in crate::compiler) fn row(self, values: &str) -> String {
        match self {
            Self::Postgres => format!("({values})"),
            // Otherwise a lone value that is a row itself would be spread into columns.
            Self::Trino => format!("ROW({values})"),
        }
    }

    /// A query for `count` rows of a select list, which may be empty.
    pub(in crate::compiler) fn repeated(self, list: &str, count: usize) -> String {
        match self {
            Self::Postgres => format!("SELECT {list} FROM GENERATE_SERIES(1, {count})"),
            Self::Trino => {
                let list = if list.is_empty() { "_row" } else { list };
                format!("SELECT {list} FROM UNNEST(REPEAT(0, {count})) AS _rows(_row)")
            }
        }
    }

    /// A `timestamp` in UTC, as the clock's function of this type would give it.
    pub(in crate::compiler) fn clock(self, timestamp: &str, data_type: &str) -> String {
        match self {
            Self::Postgres => format!("CAST('{timestamp}+00' AS {data_type})"),
            Self::Trino => {
                let data_type = trino::data_type(data_type).unwrap_or_default();
                format!("CAST(TIMESTAMP '{timestamp} UTC' AS {data_type})")
            }
        }
    }
}

fn any(items: &[&str], test: impl Fn(&str) -> String) -> String {
    Vec::from_iter(items.iter().map(|item| test(item))).join(" OR ")
}
