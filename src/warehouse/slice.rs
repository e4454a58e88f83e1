//! Which rows of a table fall in an interval, as SQL.

use std::fmt::Write as _;

use super::{Error, Result, Slice};
use crate::compiler::Column;
use crate::compiler::name::{quote_identifier, quote_literal};
use crate::compiler::schedule::IntervalUnit;
use crate::domain::DateTime;

/// PostgreSQL's spellings of the parts of a time, longest first, and strftime's.
const PARTS: [(&str, &str); 10] = [
    ("Mon", "%b"),
    ("YYYY", "%Y"),
    ("HH24", "%H"),
    ("DDD", "%j"),
    ("YY", "%y"),
    ("MM", "%m"),
    ("DD", "%d"),
    ("HH", "%H"),
    ("MI", "%M"),
    ("SS", "%S"),
];
const MAX_LISTED_TIMES: usize = 100_000;

/// Assent writes this condition itself, so the publisher may evaluate it. The same one decides
/// what is deleted and what is inserted, and it names instants, not local times.
/// `instant` writes one for a date or timestamp column of the given type.
pub fn condition(
    slice: &Slice,
    columns: &[Column],
    instant: fn(DateTime, &str) -> String,
) -> Result<String> {
    let found = columns.iter().find(|column| column.name == slice.column);
    let found =
        found.ok_or_else(|| Error::Refused(format!("it has no time column `{}`", slice.column)))?;
    let (column, data_type) = (quote_identifier(&found.name), found.data_type.as_str());
    let (first, last) = (slice.interval.start, slice.interval.last());
    if data_type == "date" || data_type.starts_with("timestamp") {
        let [first, last] = [first, last].map(|time| instant(time, data_type));
        return Ok(format!("{column} BETWEEN {first} AND {last}"));
    }

    let unknown = || {
        Error::Refused(format!(
            "`{}` is not a time format that Assent knows; write it as strftime does",
            slice.format
        ))
    };
    let format = strftime(&slice.format).ok_or_else(unknown)?;
    let is_number = ["smallint", "integer", "bigint", "numeric", "decimal", "real", "double"]
        .iter()
        .any(|n| data_type.starts_with(n));
    let spell = |time: DateTime| {
        let mut text = String::new();
        write!(text, "{}", time.format(&format)).map_err(|_| unknown())?;
        Ok(if is_number {
            format!("0{}", text.replace(|c: char| !c.is_ascii_digit(), ""))
        } else {
            quote_literal(&text)
        })
    };
    if sorts_by_time(&format) {
        return Ok(format!("{column} BETWEEN {} AND {}", spell(first)?, spell(last)?));
    }
    // `31/01/2024` sorts after `01/02/2024`, so a range would take the wrong rows. Name each day.
    if ["%H", "%I", "%M", "%S", "%T", "%R"].iter().any(|part| format.contains(part)) {
        return Err(Error::Refused(format!(
            "a time format with hours must start with the year, unlike `{}`",
            slice.format
        )));
    }
    let days = slice
        .interval
        .widened(IntervalUnit::Day)
        .split(IntervalUnit::Day, Some(1))
        .take(MAX_LISTED_TIMES);
    let days: Vec<String> = days.map(|day| spell(day.start)).collect::<Result<_>>()?;
    Ok(if days.is_empty() { "false".into() } else { format!("{column} IN ({})", days.join(", ")) })
}

/// `None` where letters are left that stand for no part of a time.
fn strftime(format: &str) -> Option<String> {
    if format.contains('%') {
        return Some(format.replace("%f", "%6f"));
    }
    let (mut text, mut rest) = (String::new(), format);
    while let Some(next) = rest.chars().next() {
        let is_here = |(part, _): &&(&str, &str)| {
            rest.starts_with(part) || rest.starts_with(&part.to_lowercase())
        };
        let (length, written) = match (PARTS.iter().find(is_here), next) {
            (Some((part, written)), _) => (part.len(), *written),
            (_, '"') => rest[1..].split_once('"').map(|(quoted, _)| (quoted.len() + 2, quoted))?,
            _ if next.is_alphabetic() && next != 'T' => return None,
            _ => (next.len_utf8(), &rest[..next.len_utf8()]),
        };
        text += written;
        rest = &rest[length..];
    }
    Some(text)
}

/// Whether it goes from the largest part to the smallest, in digits.
fn sorts_by_time(format: &str) -> bool {
    let parts: String = format
        .replace("%F", "%Y%m%d")
        .replace("%T", "%H%M%S")
        .split('%')
        .skip(1)
        .filter_map(|p| p.chars().next())
        .collect();
    parts == "s" || parts == "Yj" || "YmdHMS6".starts_with(&parts.replace('y', "Y"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::interval::Interval;

    #[test]
    fn each_type_of_column_gets_its_own_spelling() {
        let [start, end] =
            ["2024-01-31T00:00:00Z", "2024-02-02T00:00:00Z"].map(|time| time.parse().unwrap());
        for (data_type, format, expected) in [
            (
                "date",
                "YYYYMMDD",
                "BETWEEN 2024-01-31 00:00:00 UTC AND 2024-02-01 23:59:59.999999 UTC",
            ),
            ("integer", "%Y-%m-%d", "BETWEEN 020240131 AND 020240201"),
            ("text", "yyyy-mm-dd HH24", "BETWEEN '2024-01-31 00' AND '2024-02-01 23'"),
            (
                "text",
                r#"YYYY-MM-DD"T"HH24:MI"#,
                "BETWEEN '2024-01-31T00:00' AND '2024-02-01T23:59'",
            ),
            ("text", "DD-Mon-YYYY", "IN ('31-Jan-2024', '01-Feb-2024')"),
            ("text", "%d/%m/%Y", "IN ('31/01/2024', '01/02/2024')"),
        ] {
            let slice = Slice {
                column: "t".into(),
                format: format.into(),
                interval: Interval { start, end },
            };
            let columns = [Column { name: "t".into(), data_type: data_type.into() }];
            let found = condition(&slice, &columns, |time, _| time.to_string());
            assert_eq!(found.unwrap(), format!("\"t\" {expected}"));
        }
        assert_eq!(strftime("YYYY-Q"), None);
    }
}
