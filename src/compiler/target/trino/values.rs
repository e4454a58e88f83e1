//! Values as SQL. Trino casts text to few types, so the others are built from their parts.

use serde_json::Value;

use super::types;
use crate::compiler::lexer::{self, Token};
use crate::compiler::name::quote_literal;
use crate::compiler::target::TimeType;
use crate::compiler::tokens;

pub fn literal(value: &Value, data_type: &str) -> String {
    let data_type = types::data_type(data_type).unwrap_or(data_type.into());
    let tokens = lexer::significant(&data_type);
    let name = tokens.first().map_or("", |token| token.text);
    let parts = tokens.get(1..).and_then(tokens::inside).map(tokens::split_commas);
    let spelt = |part: &[Token]| match part {
        [first, .., last] | [first @ last] => &data_type[first.start..last.span().end],
        [] => "",
    };
    let text = value.as_str().map_or_else(|| value.to_string(), String::from);
    // In a CSV file, a nested value is JSON.
    let parsed = value.as_str().and_then(|text| serde_json::from_str(text).ok());
    let sql = match (name, parts.as_deref(), parsed.as_ref().unwrap_or(value)) {
        _ if value.is_null() => "NULL".into(),
        ("array", Some([element]), Value::Array(items)) => {
            array(items.iter().map(|item| literal(item, spelt(element))))
        }
        ("map", Some([key, of_value]), Value::Object(entries)) => format!(
            "MAP({}, {})",
            array(entries.keys().map(|it| literal(&it.as_str().into(), spelt(key)))),
            array(entries.values().map(|it| literal(it, spelt(of_value))))
        ),
        ("row", Some(fields), Value::Object(entries)) if names_all(fields, entries.keys()) => {
            let field = |field: &&[Token]| {
                let given = entries.iter().find(|(key, _)| is_named(field, key));
                literal(given.map_or(&Value::Null, |(_, value)| value), spelt(&field[1..]))
            };
            format!("ROW({})", Vec::from_iter(fields.iter().map(field)).join(", "))
        }
        ("json", ..) => format!("JSON_PARSE({})", quote_literal(&text)),
        ("varbinary", ..) if let Some(digits) = text.strip_prefix(r"\x") => {
            format!("FROM_HEX({})", quote_literal(digits))
        }
        ("real" | "double", ..) if let Some(name) = unbounded(&text) => quote_literal(name),
        _ if let Some(time) = TimeType::of(&data_type) => return super::time(&text, time),
        _ => quote_literal(&text),
    };
    format!("CAST({sql} AS {data_type})")
}

/// Trino has one spelling for each.
fn unbounded(text: &str) -> Option<&'static str> {
    match text.to_ascii_lowercase().as_str() {
        "inf" | "infinity" => Some("Infinity"),
        "-inf" | "-infinity" => Some("-Infinity"),
        "nan" => Some("NaN"),
        _ => None,
    }
}

fn array(items: impl Iterator<Item = String>) -> String {
    format!("ARRAY[{}]", Vec::from_iter(items).join(", "))
}

fn is_named(field: &[Token], name: &str) -> bool {
    field.len() > 1 && field[0].spelling().is_some_and(|it| it.eq_ignore_ascii_case(name))
}

/// A key that is no field's must not be dropped. The warehouse then refuses the value as text.
fn names_all<'k>(fields: &[&[Token]], mut keys: impl Iterator<Item = &'k String>) -> bool {
    keys.all(|key| fields.iter().any(|field| is_named(field, key)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn nested_values_are_built_from_their_parts() {
        for (value, data_type, expected) in [
            (json!(null), "text", "CAST(NULL AS varchar)"),
            (json!("[it's]"), "varchar", "CAST('[it''s]' AS varchar)"),
            (json!("-inf"), "double", "CAST('-Infinity' AS double)"),
            (json!({"a": 1}), "jsonb", r#"CAST(JSON_PARSE('{"a":1}') AS json)"#),
            (
                json!(r#"["2024-01-01", null]"#),
                "array(date)",
                "CAST(ARRAY[CAST('2024-01-01' AS date), CAST(NULL AS date)] AS array(date))",
            ),
            (
                json!({"1": true}),
                "map(integer, boolean)",
                "CAST(MAP(ARRAY[CAST('1' AS integer)], ARRAY[CAST('true' AS boolean)]) \
                 AS map(integer, boolean))",
            ),
            (
                json!({"B": 2}),
                "row(a date, b real)",
                "CAST(ROW(CAST(NULL AS date), CAST('2' AS real)) AS row(a date, b real))",
            ),
            (json!({"c": 2}), "row(a date)", r#"CAST('{"c":2}' AS row(a date))"#),
        ] {
            assert_eq!(literal(&value, data_type), expected);
        }
    }
}
