//! Values as the protocol sends them, put into the forms that the rest of Assent reads.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use chrono::{DateTime, NaiveDateTime, TimeZone as _};
use chrono_tz::Tz;
use serde_json::Value;

use super::types::{INSTANT, Type};

/// As JSON: times in ISO 8601 and UTC, bytes in hex, and a row as an object.
pub fn json(value: Value, of: &Type) -> Value {
    match (value, of) {
        (Value::Array(items), Type::Array(of)) => {
            items.into_iter().map(|it| json(it, of)).collect()
        }
        (Value::Array(items), Type::Row(fields)) => {
            let fields = items.into_iter().zip(fields).enumerate().map(|(at, (it, (name, of)))| {
                (name.clone().unwrap_or_else(|| format!("field{at}")), json(it, of))
            });
            fields.collect()
        }
        (Value::Object(entries), Type::Map(_, of)) => {
            let mut entries =
                Vec::from_iter(entries.into_iter().map(|(key, it)| (key, json(it, of))));
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            entries.into_iter().collect()
        }
        (Value::String(text), _) => match of.name() {
            "json" => serde_json::from_str(&text).unwrap_or(text.into()),
            name => scalar(&text, name).unwrap_or(text).into(),
        },
        (value, _) => value,
    }
}

fn scalar(text: &str, name: &str) -> Option<String> {
    const LOCAL: &str = "%Y-%m-%d %H:%M:%S%.f";
    let iso =
        |time: NaiveDateTime| trimmed(&time.format("%Y-%m-%dT%H:%M:%S%.9f").to_string()).to_owned();
    Some(match name {
        "varbinary" => format!("\\x{}", hex::encode(STANDARD.decode(text).ok()?)),
        "time" => trimmed(text).into(),
        "timestamp" => iso(NaiveDateTime::parse_from_str(text, LOCAL).ok()?),
        INSTANT => {
            let (local, zone) = text.rsplit_once(' ')?;
            let utc = match zone.parse::<Tz>() {
                Ok(zone) => {
                    let local = NaiveDateTime::parse_from_str(local, LOCAL).ok()?;
                    zone.from_local_datetime(&local).earliest()?.naive_utc()
                }
                Err(_) => DateTime::parse_from_str(text, &format!("{LOCAL} %:z")).ok()?.naive_utc(),
            };
            iso(utc) + "+00:00"
        }
        _ => return None,
    })
}

/// The text of its [`json`].
pub fn text(value: Value, of: &Type) -> Option<String> {
    match json(value, of) {
        Value::Null => None,
        Value::String(text) => Some(text),
        Value::Number(number) => Some(number.to_string().trim_end_matches(".0").into()),
        other => Some(other.to_string()),
    }
}

/// As SQL writes it, with a space in a timestamp.
pub fn plain(value: Value, of: &Type) -> Option<String> {
    let text = text(value, of)?;
    Some(match of.name() {
        "timestamp" | INSTANT => text.replacen('T', " ", 1).replacen("+00:00", "+00", 1),
        _ => text,
    })
}

/// Without the zeros that end a fraction.
pub fn trimmed(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

pub fn cut(mut text: String, characters: usize) -> String {
    text.truncate(text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at));
    text
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn equal_values_get_equal_text() {
        for (value, of, expected) in [
            (json!("2024-01-01 10:00:00.500"), "timestamp(3)", "2024-01-01T10:00:00.5"),
            (json!("2024-01-01 10:00:00 Europe/Berlin"), INSTANT, "2024-01-01T09:00:00+00:00"),
            (json!("2024-01-01 10:00:00.000 +01:00"), INSTANT, "2024-01-01T09:00:00+00:00"),
            (json!("2024-01-01 09:00:00.000000 UTC"), INSTANT, "2024-01-01T09:00:00+00:00"),
            (json!(100.0), "double", "100"),
            (json!([1, "/w=="]), "row(a integer, b varbinary)", r#"{"a":1,"b":"\\xff"}"#),
        ] {
            assert_eq!(text(value, &Type::parse(of)).unwrap(), expected);
        }
    }
}
