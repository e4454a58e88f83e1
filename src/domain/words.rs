//! Counts and lists as they are written in a sentence.

use std::fmt::Display;

use crate::compiler::diagnostic::nearest;
pub use crate::compiler::diagnostic::number;

/// `1 row`, `12,000 rows`.
pub fn count(n: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(n), if n == 1 { "" } else { "s" })
}

/// A value from the data: a number with its thousands apart, and cut to a readable length.
pub fn value(value: Option<&str>) -> String {
    let text = value.unwrap_or("NULL");
    let (sign, digits) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest));
    let (whole, tail) = digits.split_once('.').unwrap_or((digits, ""));
    match whole.parse::<u64>() {
        // Four digits are as likely a year, and `007` is a code.
        Ok(n) if n.to_string() == whole && tail.bytes().all(|b| b.is_ascii_digit()) => {
            let whole = if n < 10_000 && tail.is_empty() { whole.into() } else { number(n) };
            let tail = if tail.len() > 6 && n > 0 { tail[..6].trim_end_matches('0') } else { tail };
            format!("{sign}{whole}{}{tail}", if tail.is_empty() { "" } else { "." })
        }
        _ => brief(text, 80),
    }
}

/// Shows control characters instead of letting them move the cursor, hide lines or turn text round.
pub fn visible(text: &str) -> String {
    let is_direction = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let shown = |c: char| match c {
        '\n' | '\t' => c.to_string(),
        _ if c.is_control() || is_direction(c) => c.escape_default().to_string(),
        _ => c.to_string(),
    };
    text.chars().map(shown).collect()
}

pub fn minute(time: super::DateTime) -> String {
    time.format("%Y-%m-%d %H:%M UTC").to_string()
}

/// At most `width` characters of it.
pub fn brief(text: &str, width: usize) -> String {
    text.char_indices().nth(width).map_or(text.into(), |(at, _)| format!("{}…", &text[..at]))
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

/// To the nearest large unit: `3 days`, `30 hours`.
pub fn age(age: chrono::TimeDelta) -> String {
    match age.num_minutes().max(0).unsigned_abs() {
        minutes @ ..120 => count(minutes, "minute"),
        minutes @ ..4320 => count((minutes + 30) / 60, "hour"),
        minutes => count((minutes + 720) / 1440, "day"),
    }
}

/// A share, with as many decimals as it takes not to read as nothing.
pub fn percent(share: f64) -> String {
    match share.abs() * 100.0 {
        percent if percent > 0.0 && percent < 0.01 => "under 0.01%".into(),
        percent if percent > 0.0 && percent < 1.0 => format!("{percent:.2}%"),
        percent => format!("{percent:.1}%").replace(".0%", "%"),
    }
}

pub fn list(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// Names in backticks, separated by commas.
pub fn names(items: impl IntoIterator<Item = impl Display>) -> String {
    list(items.into_iter().map(|item| format!("`{item}`")), ", ")
}

/// The first few of them, and how many more there are.
pub fn some_names(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.into_iter().collect();
    match items.split_at_checked(5) {
        Some((first, more @ [_, _, ..])) => format!("{} and {} more", names(first), more.len()),
        _ => names(items),
    }
}

/// The word that stands for a unit variant in JSON, such as `in_review`.
pub fn label(variant: &impl serde::Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(serde_json::Value::String(word)) => word,
        _ => String::new(),
    }
}

/// Its [`label`] as it is read: `in review`.
pub fn phrase(variant: &impl serde::Serialize) -> String {
    label(variant).replace('_', " ")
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
