//! Trino's names for types, from those that SQLMesh takes in any dialect.

use crate::compiler::lexer::{self, Token, TokenKind};
use crate::compiler::tokens::{self, after, is_any};

const MAX_DEPTH: usize = 64;
const MAX_DIGITS: usize = 38;

/// Names that Trino lacks, with its own.
#[rustfmt::skip]
const OTHER_NAMES: &[(&str, &str)] = &[
    ("bigserial", "bigint"), ("binary", "varbinary"), ("bool", "boolean"), ("bpchar", "varchar"),
    ("bytea", "varbinary"), ("character", "char"), ("datetime", "timestamp"), ("float", "double"),
    ("float4", "real"), ("float8", "double"), ("int2", "smallint"), ("int4", "integer"),
    ("int8", "bigint"), ("jsonb", "json"), ("numeric", "decimal"), ("serial", "integer"),
    ("smallserial", "smallint"), ("string", "varchar"), ("struct", "row"), ("text", "varchar"),
    ("timestampntz", "timestamp"), ("timestamptz", "timestamp"), ("timetz", "time"),
];

type Tokens<'t> = &'t [Token<'t>];

pub fn data_type(written: &str) -> Option<String> {
    whole(&lexer::significant(written), 0)
}

/// Whether a type is spelt in a way that Trino does not read.
pub fn is_foreign(tokens: Tokens) -> bool {
    let is_other = |token: &Token| OTHER_NAMES.iter().any(|(name, _)| token.is_word(name));
    tokens.iter().any(|token| is_other(token) || token.is_symbol("["))
}

/// The type that `tokens` start with, and the tokens after it. Times keep microseconds, as
/// Iceberg's do, and `numeric` keeps a fraction, where Trino's defaults would round both.
pub fn read<'t>(tokens: Tokens<'t>) -> Option<(String, Tokens<'t>)> {
    nested(tokens, 0)
}

fn whole(tokens: Tokens, depth: usize) -> Option<String> {
    nested(tokens, depth).filter(|(_, rest)| rest.is_empty()).map(|(spelling, _)| spelling)
}

fn nested<'t>(tokens: Tokens<'t>, depth: usize) -> Option<(String, Tokens<'t>)> {
    let (first, mut rest) = tokens.split_first().filter(|_| depth < MAX_DEPTH)?;
    let written = (first.kind == TokenKind::Word).then(|| first.text.to_ascii_lowercase())?;
    let mut name = OTHER_NAMES.iter().find(|it| it.0 == written).map_or(&*written, |it| it.1);
    match (name, after(rest, "precision"), after(rest, "varying")) {
        ("int", ..) => name = "integer",
        ("double", Some(later), _) => rest = later,
        ("char", _, Some(later)) => (name, rest) = ("varchar", later),
        ("interval", ..) => return interval(rest),
        _ => {}
    }
    let mut arguments = Vec::new();
    if let Some(close) = tokens::closing(rest, 0).filter(|_| rest[0].is_symbol("(")) {
        let items = tokens::split_commas(&rest[1..close]).into_iter();
        arguments = items.map(|item| argument(name, item, depth + 1)).collect::<Option<_>>()?;
        rest = &rest[close + 1..];
    }
    let arguments = match (name, arguments.join(", ")) {
        ("double", _) => String::new(),
        (_, given) if !given.is_empty() => format!("({given})"),
        ("time" | "timestamp", _) => "(6)".into(),
        _ if written == "numeric" => format!("({MAX_DIGITS}, 9)"),
        _ => String::new(),
    };
    let zoned = after(rest, "with time zone");
    let zone = if zoned.is_some() || written.ends_with("ptz") || written == "timetz" {
        " with time zone"
    } else {
        ""
    };
    rest = zoned.or(after(rest, "without time zone")).unwrap_or(rest);
    let mut spelling = format!("{name}{arguments}{zone}");
    while let [open, close, later @ ..] = rest
        && (open.text, close.text) == ("[", "]")
    {
        (spelling, rest) = (format!("array({spelling})"), later);
    }
    Some((spelling, rest))
}

fn argument(of: &str, item: Tokens, depth: usize) -> Option<String> {
    let is_type = |field: &Token, next: &Token| {
        next.kind == TokenKind::Symbol
            || field.is_word("interval") && is_any(next, &["day", "year"])
            || is_any(next, &["precision", "varying", "with", "without"])
    };
    match (of, item) {
        ("row", [field, next, ..]) if field.identifier().is_some() && !is_type(field, next) => {
            Some(format!("{} {}", field.text, whole(&item[1..], depth)?))
        }
        (_, [number]) if number.kind == TokenKind::Number => Some(number.text.into()),
        _ => whole(item, depth),
    }
}

fn interval<'t>(fields: Tokens<'t>) -> Option<(String, Tokens<'t>)> {
    let read = |span| Some((format!("interval {span}"), after(fields, span)?));
    ["day to second", "year to month"].into_iter().find_map(read)
}

pub fn exact_type<'v>(numbers: impl Iterator<Item = &'v str>) -> String {
    let (mut whole, mut scale) = (1, 0);
    for number in numbers {
        if number.contains(['e', 'E']) {
            return "varchar".into();
        }
        let digits = number.trim_start_matches('-');
        let (before, after) = digits.split_once('.').unwrap_or((digits, ""));
        (whole, scale) = (whole.max(before.len()), scale.max(after.len()));
    }
    match whole + scale {
        ..=MAX_DIGITS => format!("decimal({MAX_DIGITS}, {scale})"),
        _ => "varchar".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_spelling_of_a_type_gives_trinos() {
        for (written, expected) in [
            ("TEXT", "varchar"),
            ("int", "integer"),
            ("Double Precision", "double"),
            ("character varying(10)", "varchar(10)"),
            ("numeric", "decimal(38, 9)"),
            ("NUMERIC(10,2)", "decimal(10, 2)"),
            ("decimal", "decimal"),
            ("timestamp", "timestamp(6)"),
            ("timestampntz", "timestamp(6)"),
            ("timestamptz", "timestamp(6) with time zone"),
            ("timestamp(3) WITH TIME ZONE", "timestamp(3) with time zone"),
            ("time without time zone", "time(6)"),
            ("text[][]", "array(array(varchar))"),
            ("map(text, array(bool))", "map(varchar, array(boolean))"),
            ("ROW(date date, \"A b\" text)", "row(date date, \"A b\" varchar)"),
            ("row(double precision, varchar(2))", "row(double, varchar(2))"),
            ("interval day to second", "interval day to second"),
        ] {
            assert_eq!(data_type(written).as_deref(), Some(expected));
            assert_eq!(data_type(expected).as_deref(), Some(expected));
        }
        for written in ["", "int, b int", "int default 1", "int)", "decimal((select 1))", "a.b"] {
            assert_eq!(data_type(written), None, "{written}");
        }
    }

    #[test]
    fn no_digit_is_lost() {
        assert_eq!(exact_type(["-1.25", "12345678901234567890"].into_iter()), "decimal(38, 2)");
        assert_eq!(exact_type([&*"9".repeat(37), "0.25"].into_iter()), "varchar");
        assert_eq!(exact_type(["1.2345678901234567890e5"].into_iter()), "varchar");
    }
}
