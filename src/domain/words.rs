//! Counts and lists as they are written in a sentence.

use std::fmt::Display;

use crate::compiler::diagnostic::nearest;

/// `1 row`, `12,000 rows`.
pub fn count(n: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(n), if n == 1 { "" } else { "s" })
}

pub fn number(n: u64) -> String {
    match n {
        0..1000 => n.to_string(),
        _ => format!("{},{:03}", number(n / 1000), n % 1000),
    }
}

/// In the largest unit that measures it exactly: `7 days`.
pub fn duration(duration: std::time::Duration) -> String {
    let seconds = duration.as_secs();
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (length, unit) = units
        .into_iter()
        .find(|(length, _)| seconds.is_multiple_of(*length))
        .unwrap_or((1, "second"));
    count(seconds / length, unit)
}

pub fn list(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// Names in backticks, separated by commas.
pub fn names(items: impl IntoIterator<Item = impl Display>) -> String {
    list(items.into_iter().map(|item| format!("`{item}`")), ", ")
}

/// The word that stands for a unit variant in JSON, such as `in_review`.
pub fn label(variant: &impl serde::Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(serde_json::Value::String(word)) => word,
        _ => String::new(),
    }
}

/// The end of a message about a name that is not known.
pub fn did_you_mean(written: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    nearest(written, known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_read_naturally() {
        assert_eq!(
            [0, 1, 1_002_030].map(|n| count(n, "row")),
            ["0 rows", "1 row", "1,002,030 rows"]
        );
    }
}
