//! Names of relations, and how names and text are written into SQL.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::lexer::{self, Token};

/// PostgreSQL cuts longer identifiers without a word.
pub const MAX_IDENTIFIER_BYTES: usize = 63;

/// Assent's own schemas start with this. Submitted SQL may not name them.
pub const RESERVED_PREFIX: &str = "_assent";

/// Where a relation that is named without a schema is looked for.
pub const DEFAULT_SCHEMA: &str = "public";

/// A model or a source, with case already folded: `shop.orders`, `shop."Order Lines"`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Name {
    pub schema: String,
    pub table: String,
}

impl Name {
    pub fn new(schema: impl Into<String>, table: impl Into<String>) -> Self {
        Self { schema: schema.into(), table: table.into() }
    }

    /// Reads `[[catalog.]schema.]table`. A warehouse is one database, so a catalog adds nothing.
    pub fn from_parts(parts: &[impl AsRef<str>]) -> Option<Self> {
        match parts {
            [table] => Some(Self::new(DEFAULT_SCHEMA, table.as_ref())),
            [schema, table] | [_, schema, table] => {
                Some(Self::new(schema.as_ref(), table.as_ref()))
            }
            _ => None,
        }
    }

    /// The name as SQL, always quoted.
    pub fn sql(&self) -> String {
        format!("{}.{}", quote_identifier(&self.schema), quote_identifier(&self.table))
    }
}

/// As much of a name as PostgreSQL keeps.
pub fn cut(name: &str) -> &str {
    &name[..name.floor_char_boundary(MAX_IDENTIFIER_BYTES)]
}

pub fn quote_identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A string literal. Every warehouse session has `standard_conforming_strings` on.
pub fn quote_literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// An identifier for people to read: quoted only where folding would change it.
pub fn show_identifier(name: &str) -> String {
    match lexer::significant(name).as_slice() {
        [token] if token.spelling().is_some_and(|folded| folded == name) => name.to_owned(),
        _ => quote_identifier(name),
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}.{}", show_identifier(&self.schema), show_identifier(&self.table)))
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a name like `schema.table`")]
pub struct InvalidName(String);

impl FromStr for Name {
    type Err = InvalidName;

    fn from_str(text: &str) -> Result<Self, InvalidName> {
        let part = |tokens: &[Token]| match tokens {
            [token] => token.spelling().map(String::from).filter(|part| !part.is_empty()),
            _ => None,
        };
        let tokens = lexer::significant(text);
        let parts: Option<Vec<_>> = tokens.split(|token| token.is_symbol(".")).map(part).collect();
        parts.and_then(|parts| Self::from_parts(&parts)).ok_or_else(|| InvalidName(text.into()))
    }
}

impl TryFrom<String> for Name {
    type Error = InvalidName;

    fn try_from(text: String) -> Result<Self, InvalidName> {
        text.parse()
    }
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        name.to_string()
    }
}

impl PartialSchema for Name {
    fn schema() -> RefOr<Schema> {
        String::schema()
    }
}

impl ToSchema for Name {}

/// A column of a model or a source: `shop.orders.total`. The column `*` stands for all of them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ColumnName {
    pub relation: Name,
    pub column: String,
}

impl ColumnName {
    pub fn new(relation: &Name, column: &str) -> Self {
        Self { relation: relation.clone(), column: column.into() }
    }

    /// `None` unless it has a schema, a table and a column.
    pub fn parse(text: &str) -> Option<Self> {
        let tokens = lexer::significant(text);
        let [first, .., dot, last] = tokens.as_slice() else { return None };
        let column = if last.is_symbol("*") { last.text.into() } else { last.identifier()? };
        let relation = text[first.start..dot.start].parse().ok()?;
        (dot.is_symbol(".") && tokens.len() >= 5).then(|| Self { relation, column: column.into() })
    }
}

impl fmt::Display for ColumnName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column = if self.column == "*" { "*".into() } else { show_identifier(&self.column) };
        write!(f, "{}.{column}", self.relation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_bare_parts_and_drops_the_catalog() {
        assert_eq!("DB.Shop.\"Orders\"".parse::<Name>().unwrap(), Name::new("shop", "Orders"));
        assert!("a..b".parse::<Name>().is_err());
        assert!("a.b; DROP TABLE c".parse::<Name>().is_err());
    }

    #[test]
    fn any_name_survives_being_printed() {
        for table in ["orders", "Orders", "a.b", "a\"b", "a b", "1st", "käufe", "a--b", " a"] {
            let name = Name::new("s", table);
            assert_eq!(name.to_string().parse::<Name>().unwrap(), name);
        }
    }
}
