//! The SQL that a warehouse speaks, which is what a project is compiled for.
//!
//! Whatever differs between engines is a method here, so that no other module asks which it has.

mod destination;
mod expressions;
mod postgres;
mod trino;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::destination::Destination;
use super::Diagnostic;
use super::text::Text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    #[default]
    Postgres,
    Trino,
}

/// How an engine reads a query, where the analysis has to know.
pub(super) struct Grammar {
    /// `x -> x + 1` is a function, and not an operator.
    pub lambdas: bool,
    /// `a.b` may be a field of the column `a`, and `row(b integer)` is a type.
    pub row_fields: bool,
    /// `DESC` puts NULL first.
    pub nulls_sort_high: bool,
    /// An expression in `ORDER BY` can name the select list's aliases.
    pub sorts_by_aliases: bool,
    /// `USING` takes its columns out of the items that it joins.
    pub using_hides_columns: bool,
    /// `AS t (a, b)` has to name every column.
    pub aliases_are_complete: bool,
    /// A string takes the type of what it is compared with, and `DATE '…'` is only a cast of one.
    pub untyped_strings: bool,
    /// A session can have tables of its own.
    pub temporary_tables: bool,
}

/// The names of an engine's own functions, between spaces.
pub(super) struct Functions {
    /// Written like calls, but absent from the warehouse's catalog.
    pub syntax: &'static str,
    /// The catalog calls these volatile, though only the lambda that they are given can be.
    pub higher_order: &'static str,
    pub plain: &'static str,
    pub aggregate: &'static str,
    pub return_set: &'static str,
    pub clock: &'static str,
    pub volatile: &'static str,
}

/// The types that a string may stand for in a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TimeType {
    Date,
    Timestamp,
    Zoned,
}

/// One item of `partitioned_by`.
pub(super) struct Partition {
    pub column: String,
    /// As the table's properties spell it.
    pub field: String,
    /// SQL that is equal for the rows of one partition, if there is any.
    pub value: Option<String>,
}

impl Target {
    /// In the order of their declaration.
    pub(super) const ALL: [Self; 2] = [Self::Postgres, Self::Trino];

    /// As a header and sqlglot name it.
    pub fn dialect(self) -> &'static str {
        match self {
            Self::Postgres => "postgres",
            Self::Trino => "trino",
        }
    }

    /// Whether SQL in this dialect needs no translation.
    pub(super) fn speaks(self, dialect: &str) -> bool {
        dialect == self.dialect() || (self, dialect) == (Self::Postgres, "postgresql")
    }

    pub(super) fn grammar(self) -> &'static Grammar {
        match self {
            Self::Postgres => &postgres::GRAMMAR,
            Self::Trino => &trino::GRAMMAR,
        }
    }

    pub(super) fn functions(self) -> &'static Functions {
        match self {
            Self::Postgres => &postgres::FUNCTIONS,
            Self::Trino => &trino::FUNCTIONS,
        }
    }

    /// A name as the warehouse reports it, given as it reads between quotes.
    pub fn fold(self, name: &str) -> String {
        if self.ignores_case() { name.to_lowercase() } else { name.to_owned() }
    }

    /// Even between quotes.
    pub(super) fn ignores_case(self) -> bool {
        self == Self::Trino
    }

    /// A type's name in one spelling, if `written` is a type's name and nothing more.
    pub fn data_type(self, written: &str) -> Result<String, String> {
        let spelling = match self {
            Self::Postgres => postgres::data_type(written),
            Self::Trino => trino::data_type(written),
        };
        spelling.ok_or_else(|| format!("`{written}` is not a type"))
    }

    /// A type that keeps every digit of these numbers, or else text.
    pub(super) fn exact_type<'v>(self, numbers: impl Iterator<Item = &'v str>) -> String {
        match self {
            Self::Postgres => "numeric".into(),
            Self::Trino => trino::exact_type(numbers),
        }
    }

    /// One word for a timestamp without a zone that keeps microseconds, once it is respelt.
    pub(super) fn fine_timestamp(self) -> &'static str {
        match self {
            Self::Postgres => "TIMESTAMP",
            Self::Trino => "TIMESTAMPNTZ",
        }
    }

    /// A whole statement, with what SQLMesh lets pass written as the engine needs it. `None` if it
    /// can stay as it is.
    pub(super) fn respell_statement(self, sql: &Text) -> Result<Option<Text>, Diagnostic> {
        match self {
            Self::Postgres => Ok(postgres::respell(sql)),
            Self::Trino => trino::respell(sql).map(Some),
        }
    }

    /// The same for any other SQL, such as a key or a metric.
    pub(super) fn respell(self, sql: &Text) -> Result<Text, Diagnostic> {
        match self {
            Self::Postgres => Ok(sql.clone()),
            Self::Trino => trino::respell(sql),
        }
    }

    /// A statement that is pointed at its tables, in which the one that it writes may have an alias.
    pub(super) fn respell_write(self, sql: String) -> String {
        match self {
            Self::Postgres => sql,
            Self::Trino => trino::without_alias(&sql).unwrap_or(sql),
        }
    }

    /// `None` where tables are not partitioned.
    pub(super) fn partitions(self, list: &Text) -> Result<Option<Vec<Partition>>, Diagnostic> {
        match self {
            Self::Postgres => Ok(None),
            Self::Trino => {
                list.list().iter().map(trino::partition).collect::<Result<_, _>>().map(Some)
            }
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Postgres => "PostgreSQL",
            Self::Trino => "Trino",
        })
    }
}

impl TimeType {
    /// From a type's name in any engine's spelling.
    pub fn of(data_type: &str) -> Option<Self> {
        let data_type = data_type.to_ascii_lowercase();
        match data_type.split([' ', '(']).next()? {
            _ if data_type.ends_with(']') => None,
            "date" => Some(Self::Date),
            "timestamptz" => Some(Self::Zoned),
            "timestamp" if data_type.contains("with time zone") => Some(Self::Zoned),
            "timestamp" => Some(Self::Timestamp),
            _ => None,
        }
    }
}
