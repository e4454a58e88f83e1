//! The operators, casts and functions that a constant expression may use.

use std::cmp::Ordering;

use super::Constant::{self, Bool, Float, Integer, List, Null, Text};

pub fn number(text: &str) -> Result<Constant, String> {
    let text = text.trim();
    let float = text.parse().ok().filter(|value: &f64| value.is_finite()).map(Float);
    text.parse().ok().map(Integer).or(float).ok_or_else(|| format!("`{text}` is not a number"))
}

pub fn binary(left: &Constant, operator: &str, right: &Constant) -> Result<Constant, String> {
    let order = |holds: fn(Ordering) -> bool| {
        let order = compare(left, right).map(|order| Bool(holds(order)));
        order.ok_or_else(|| format!("cannot compare {} with {}", left.sql(), right.sql()))
    };
    let equals = |other| compare(left, other) == Some(Ordering::Equal);
    Ok(match (operator, left, right) {
        ("and" | "or", ..) => {
            let (decisive, sides) = (operator == "or", [left.truth(), right.truth()]);
            match sides {
                _ if sides.contains(&Some(decisive)) => Bool(decisive),
                [Some(_), Some(_)] => Bool(!decisive),
                _ => Null,
            }
        }
        (_, Null, _) | (_, _, Null) => Null,
        ("in", _, List(items)) => Bool(items.iter().any(equals)),
        ("=" | "==" | "in", ..) => Bool(equals(right)),
        ("<>" | "!=", ..) => Bool(!equals(right)),
        ("<", ..) => order(Ordering::is_lt)?,
        ("<=", ..) => order(Ordering::is_le)?,
        (">", ..) => order(Ordering::is_gt)?,
        (">=", ..) => order(Ordering::is_ge)?,
        ("like", Text(text), Text(pattern)) => Bool(like(text, pattern)?),
        ("ilike", Text(text), Text(pattern)) => {
            Bool(like(&text.to_lowercase(), &pattern.to_lowercase())?)
        }
        ("||", ..) | ("+", Text(_), Text(_)) => Text(text(left) + &text(right)),
        _ => arithmetic(left, operator, right)
            .ok_or_else(|| format!("cannot work out {} {operator} {}", left.sql(), right.sql()))?,
    })
}

fn arithmetic(left: &Constant, operator: &str, right: &Constant) -> Option<Constant> {
    if let (Integer(a), Integer(b)) = (left, right) {
        return match operator {
            "+" => a.checked_add(*b),
            "-" => a.checked_sub(*b),
            "*" => a.checked_mul(*b),
            "/" => a.checked_div(*b),
            "%" => a.checked_rem(*b),
            _ => None,
        }
        .map(Integer);
    }
    let (a, b) = (float(left)?, float(right)?);
    let value = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" => a % b,
        _ => return None,
    };
    value.is_finite().then_some(Float(value))
}

pub fn compare(left: &Constant, right: &Constant) -> Option<Ordering> {
    match (left, right) {
        (Integer(a), Integer(b)) => Some(a.cmp(b)),
        (Text(a), Text(b)) => Some(a.cmp(b)),
        (List(a), List(b)) => (a == b).then_some(Ordering::Equal),
        _ => float(left)?.partial_cmp(&float(right)?),
    }
}

pub fn cast(value: Constant, data_type: &str) -> Result<Constant, String> {
    Ok(match (data_type, value) {
        (_, Null) => Null,
        ("text" | "varchar", value) => Text(text(&value)),
        // In ISO form they compare as text does.
        ("date", Text(text)) => Text(text.chars().take("YYYY-MM-DD".len()).collect()),
        ("timestamp" | "timestamptz", value @ Text(_)) => value,
        ("boolean" | "bool", Text(text)) => {
            Bool(matches!(text.to_lowercase().as_str(), "true" | "t" | "yes" | "y" | "on" | "1"))
        }
        ("boolean" | "bool", value) => Bool(value.holds()),
        ("int" | "integer" | "bigint" | "smallint", value) => match number(&text(&value))? {
            Float(value) => Integer(value.round() as i64),
            integer => integer,
        },
        ("float" | "real" | "numeric" | "decimal", value) => {
            float(&number(&text(&value))?).map_or(Null, Float)
        }
        (_, value) => return Err(format!("cannot cast {} to {data_type} in a macro", value.sql())),
    })
}

pub fn function(name: &str, arguments: Vec<Constant>) -> Result<Constant, String> {
    let present = || arguments.iter().filter(|argument| **argument != Null);
    let order = |a: &&Constant, b: &&Constant| compare(a, b).unwrap_or(Ordering::Equal);
    Ok(match (name, arguments.as_slice()) {
        ("coalesce", _) => present().next().cloned().unwrap_or(Null),
        ("concat", _) => Text(present().map(text).collect()),
        ("greatest", _) => present().max_by(order).cloned().unwrap_or(Null),
        ("least", _) => present().min_by(order).cloned().unwrap_or(Null),
        ("nullif", [a, b]) => {
            if a == b {
                Null
            } else {
                a.clone()
            }
        }
        ("lower" | "upper" | "trim" | "length" | "abs", [Null]) => Null,
        ("lower", [Text(text)]) => Text(text.to_lowercase()),
        ("upper", [Text(text)]) => Text(text.to_uppercase()),
        ("trim", [Text(text)]) => Text(text.trim_matches(' ').into()),
        ("length", [Text(text)]) => Integer(text.chars().count() as i64),
        ("abs", [Integer(value)]) => Integer(value.saturating_abs()),
        ("abs", [Float(value)]) => Float(value.abs()),
        _ => return Err(format!("`{name}(…)` has no value before the query runs")),
    })
}

fn float(value: &Constant) -> Option<f64> {
    match value {
        Integer(value) => Some(*value as f64),
        Float(value) => Some(*value),
        Bool(value) => Some(f64::from(*value)),
        _ => None,
    }
}

fn text(value: &Constant) -> String {
    match value {
        Text(text) => text.clone(),
        Bool(value) => value.to_string(),
        _ => value.sql(),
    }
}

fn like(text: &str, pattern: &str) -> Result<bool, String> {
    if text.len().saturating_mul(pattern.len()) > 1 << 16 {
        return Err("this text is too long to match in a macro".into());
    }
    let text: Vec<char> = text.chars().collect();
    // Whether the pattern so far matches each prefix of the text.
    let mut matched: Vec<bool> = (0..=text.len()).map(|length| length == 0).collect();
    for wanted in pattern.chars() {
        let step = |length: usize| {
            length > 0 && matched[length - 1] && (wanted == '_' || wanted == text[length - 1])
        };
        let first = matched.iter().position(|is| *is).unwrap_or(usize::MAX);
        matched = (0..=text.len())
            .map(|length| if wanted == '%' { length >= first } else { step(length) })
            .collect();
    }
    Ok(matched[text.len()])
}
