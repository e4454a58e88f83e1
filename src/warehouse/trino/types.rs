//! Trino's types: which of them Iceberg stores, and the SQL that turns a value into text and back.

use std::fmt;

use crate::compiler::Column;
use crate::compiler::lexer::{self, Token, TokenKind};
use crate::compiler::name::quote_identifier;
use crate::domain::words;
use crate::warehouse::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Its name without the sizes, as `timestamp with time zone`, and those.
    Scalar(String, Vec<u32>),
    Array(Box<Type>),
    Map(Box<Type>, Box<Type>),
    Row(Vec<(Option<String>, Type)>),
}

pub const INSTANT: &str = "timestamp with time zone";
/// Each holds every value of those before it.
pub const INTEGERS: [&str; 4] = ["tinyint", "smallint", "integer", "bigint"];

impl Type {
    /// From a type as Trino prints it.
    pub fn parse(text: &str) -> Self {
        Self::of(&lexer::significant(text))
    }

    fn of(tokens: &[Token]) -> Self {
        let parts = match tokens {
            [_, open, inner @ .., close] if open.text == "(" && close.text == ")" => split(inner),
            _ => vec![],
        };
        match (tokens.first(), &parts[..]) {
            (Some(name), [item]) if name.is_word("array") => Self::Array(Self::of(item).into()),
            (Some(name), [key, value]) if name.is_word("map") => {
                Self::Map(Self::of(key).into(), Self::of(value).into())
            }
            (Some(name), [_, ..]) if name.is_word("row") => {
                Self::Row(parts.into_iter().map(Self::field).collect())
            }
            _ => {
                let words = tokens.iter().filter(|token| token.kind == TokenKind::Word);
                let name = words::list(words.map(|word| word.text.to_ascii_lowercase()), " ");
                Self::Scalar(name, tokens.iter().filter_map(|it| it.text.parse().ok()).collect())
            }
        }
    }

    fn field(tokens: &[Token]) -> (Option<String>, Self) {
        let goes_on = |word: &Token| ["with", "day", "year"].iter().any(|it| word.is_word(it));
        match tokens {
            [name, next, ..] if next.kind == TokenKind::Word && !goes_on(next) => {
                (name.spelling().map(String::from), Self::of(&tokens[1..]))
            }
            _ => (None, Self::of(tokens)),
        }
    }

    pub fn scalar(name: &str, sizes: &[u32]) -> Self {
        Self::Scalar(name.into(), sizes.into())
    }

    /// Empty unless it is a scalar.
    pub fn name(&self) -> &str {
        if let Self::Scalar(name, _) = self { name } else { "" }
    }

    /// The nearest type that an Iceberg table has. A column has it in a view too, so that a model
    /// keeps its shape when its kind changes.
    pub fn stored(&self) -> Self {
        match self {
            Self::Scalar(name, _) => match name.as_str() {
                "tinyint" | "smallint" => Self::scalar("integer", &[]),
                "char" | "varchar" | "json" | "ipaddress" | "unknown" => {
                    Self::scalar("varchar", &[])
                }
                "time" | "timestamp" | INSTANT => Self::scalar(name, &[6]),
                _ => self.clone(),
            },
            Self::Array(item) => Self::Array(item.stored().into()),
            Self::Map(key, value) => Self::Map(key.stored().into(), value.stored().into()),
            Self::Row(fields) => {
                let field = |(at, (name, it)): (usize, &(Option<String>, Self))| {
                    (name.clone().or_else(|| Some(format!("field{at}"))), it.stored())
                };
                Self::Row(fields.iter().enumerate().map(field).collect())
            }
        }
    }

    /// A value of this type as one of `other`.
    pub fn cast(&self, value: &str, other: &Self) -> String {
        match (self.name(), other.name()) {
            // A cast would take only a scalar.
            ("json", "varchar") => format!("json_format({value})"),
            _ if self == other => value.into(),
            _ => format!("CAST({value} AS {other})"),
        }
    }

    /// Text that is equal where values of this type are, and NULL for NULL.
    pub fn text(&self, value: &str) -> String {
        let json = |array: String| format!("json_format(CAST({array} AS json))");
        // Lambdas nest, and each must have a name that the value does not use.
        let item = format!("_{}", value.len());
        match self {
            Self::Scalar(name, _) => match name.as_str() {
                "varbinary" => format!("('\\x' || lower(to_hex({value})))"),
                "json" => format!("json_format({value})"),
                INSTANT => format!("CAST(at_timezone({value}, 'UTC') AS varchar)"),
                // Adding zero makes one of `0` and `-0`.
                "real" | "double" => format!("IF({value} IS NOT NULL, format('%s', {value} + 0))"),
                _ => format!("CAST({value} AS varchar)"),
            },
            Self::Array(of) if ["boolean", "integer", "bigint"].contains(&of.name()) => {
                json(value.into())
            }
            Self::Array(of) => json(format!("transform({value}, {item} -> {})", of.text(&item))),
            Self::Map(key, of) => {
                let entry = Self::Row(vec![(None, *key.clone()), (None, *of.clone())]).text(&item);
                json(format!("array_sort(transform(map_entries({value}), {item} -> {entry}))"))
            }
            Self::Row(fields) => {
                let parts =
                    fields.iter().zip(1..).map(|((_, of), at)| (format!("({value})[{at}]"), of));
                format!("IF({value} IS NOT NULL, {})", spelling(parts))
            }
        }
    }

    /// Reads text as a seed's file or a program writes it. Trino's own casts take fewer spellings.
    pub fn read(&self, text: &str) -> String {
        // JSON casts to none of these.
        if let Self::Array(of) = self
            && ["date", "time", "timestamp", INSTANT, "uuid", "varbinary"].contains(&of.name())
        {
            let item = of.read("_item");
            return format!(
                "transform(CAST(json_parse({text}) AS array(varchar)), _item -> {item})"
            );
        }
        let read = match self.name() {
            "varchar" => return text.into(),
            "" => format!("json_parse({text})"),
            "real" | "double" => format!(
                "regexp_replace(regexp_replace(trim({text}), '(?i)inf(inity)?$', 'Infinity'), '(?i)^nan$', 'NaN')"
            ),
            "varbinary" => {
                format!("IF(starts_with({text}, '\\x'), from_hex(substr({text}, 3)), to_utf8({text}))")
            }
            "boolean" => format!(
                "CASE WHEN lower(trim({text})) IN ('y', 'yes', 'on') THEN 'true'
                      WHEN lower(trim({text})) IN ('n', 'no', 'off') THEN 'false' ELSE trim({text}) END"
            ),
            "date" => format!("regexp_replace(trim({text}), '[T ][0-9:.]+$')"),
            "timestamp" | INSTANT => format!(
                "regexp_replace(regexp_replace(trim({text}), '(?<=[0-9])T(?=[0-9])', ' '), 'Z$', '+00:00')"
            ),
            _ => format!("trim({text})"),
        };
        format!("CAST({read} AS {self})")
    }
}

/// Several values as one text that is never NULL. On it, a join can hash and NULL matches NULL.
pub fn spelling<'a>(values: impl IntoIterator<Item = (String, &'a Type)>) -> String {
    let texts = values.into_iter().map(|(value, of)| of.text(&value));
    format!("json_format(CAST(ARRAY[{}] AS json))", words::list(texts, ", "))
}

/// With the name and the type that a table would give it.
pub fn stored(column: &Column) -> Column {
    let data_type = Type::parse(&column.data_type).stored().to_string();
    Column { name: column.name.to_lowercase(), data_type }
}

/// Refuses text that could be more than a type's name.
pub fn checked(written: &str) -> Result<String> {
    let mut depth = 0;
    let is_plain = lexer::significant(written).iter().all(|token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        let is_word = matches!(token.kind, TokenKind::Word | TokenKind::Quoted | TokenKind::Number);
        depth >= 0 && (is_word || ["(", ")", ","].contains(&token.text))
    });
    match is_plain && depth == 0 {
        true => Ok(format!("{written}\n")),
        false => Err(Error::Refused(format!("`{written}` is not a type"))),
    }
}

/// At the commas that are in no brackets.
fn split<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0;
    let is_outer_comma = |token: &Token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        depth == 0 && token.text == ","
    };
    tokens.split(is_outer_comma).collect()
}

/// As Trino's catalog prints it, but that the names of a row's fields always have quotes.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(name, sizes) if sizes.is_empty() => f.write_str(name),
            Self::Scalar(name, sizes) => {
                let (first, rest) = name.split_at(name.find(' ').unwrap_or(name.len()));
                write!(f, "{first}({}){rest}", words::list(sizes, ","))
            }
            Self::Array(item) => write!(f, "array({item})"),
            Self::Map(key, value) => write!(f, "map({key}, {value})"),
            Self::Row(fields) => {
                let fields = fields.iter().map(|(name, of)| match name {
                    Some(name) => format!("{} {of}", quote_identifier(name)),
                    None => of.to_string(),
                });
                write!(f, "row({})", words::list(fields, ", "))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_type_is_stored_as_the_nearest_that_iceberg_has() {
        for (printed, stored) in [
            ("decimal(10, 2)", "decimal(10,2)"),
            ("timestamp(0) with time zone", "timestamp(6) with time zone"),
            ("map(varchar(1), array(smallint))", "map(varchar, array(integer))"),
            ("INTERVAL DAY TO SECOND", "interval day to second"),
            (
                r#"row(day date, "a, b" decimal(3, 2), timestamp(3) with time zone, unknown)"#,
                r#"row("day" date, "a, b" decimal(3,2), "field2" timestamp(6) with time zone, "field3" varchar)"#,
            ),
        ] {
            assert_eq!(Type::parse(printed).stored().to_string(), stored);
            assert_eq!(Type::parse(stored).stored().to_string(), stored);
        }
    }
}
