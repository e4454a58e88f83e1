//! A data contract in the Open Data Contract Standard, version 3: the parts that can be checked.

mod keys;
mod quality;
mod read;

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

pub use self::read::read;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contract {
    pub file: String,
    pub version: Option<String>,
    pub objects: Vec<Object>,
    /// The `latency` and `frequency` that name no column: promises about the whole product.
    pub freshness: Option<Duration>,
    /// What it states and no query can measure, such as `availability` or another engine's rule.
    pub unchecked: Vec<String>,
}

impl Contract {
    pub fn terms_of<'a>(&'a self, object: &'a str) -> impl Iterator<Item = &'a Term> {
        // Either may leave out the schema.
        let is_same = move |it: &&Object| {
            let [a, b] = [it.name.as_str(), object].map(|name| name.rsplit('.'));
            a.zip(b).all(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        self.objects.iter().filter(is_same).flat_map(|it| &it.terms)
    }

    /// Its terms that a later contract, or the lack of one, no longer promises.
    pub fn dropped_in<'a>(
        &'a self,
        later: Option<&'a Self>,
    ) -> impl Iterator<Item = (&'a Object, &'a Term)> {
        let terms = self
            .objects
            .iter()
            .flat_map(|object| object.terms.iter().map(move |term| (object, term)));
        terms.filter(move |(object, term)| {
            !later.is_some_and(|it| it.terms_of(&object.name).any(|new| new.implies(term)))
        })
    }
}

/// One table.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// A model's name, with or without its schema.
    pub name: String,
    pub terms: Vec<Term>,
}

/// One thing that is promised of a table.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Column(String),
    LogicalType {
        column: String,
        logical: String,
    },
    PhysicalType {
        column: String,
        physical: String,
    },
    Rule(Rule),
    /// The newest value of a column is at most this old.
    Latency {
        column: String,
        age: Duration,
    },
    /// The oldest is.
    Retention {
        column: String,
        age: Duration,
    },
}

/// A number about the rows, and the bounds that it must keep.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// For people: "`id` is unique".
    pub label: String,
    /// The columns that it needs.
    pub columns: Vec<String>,
    /// Gives the number. [`OBJECT`] stands for the table.
    pub query: String,
    pub bound: Bound,
    /// False where its `severity` is `warning` or `info`.
    pub blocking: bool,
    pub sense: Sense,
}

/// What a rule counts, as far as that lets a stricter one be told from another one.
#[derive(Clone, Debug, PartialEq)]
pub enum Sense {
    Opaque,
    /// Rows below this limit, of the kind named: a `minimum`, say. An upper limit is negated.
    Floor(String, f64),
    /// Rows with a value that is none of these.
    Among(BTreeSet<String>),
    /// Values of its columns that repeat.
    Key,
}

impl Rule {
    /// Whether it counts every row that `other` does.
    fn covers(&self, other: &Self) -> bool {
        let is_same_column = self.columns == other.columns;
        match (&self.sense, &other.sense) {
            (Sense::Floor(kind, new), Sense::Floor(same, old)) => {
                is_same_column && kind == same && new >= old
            }
            (Sense::Among(new), Sense::Among(old)) => is_same_column && new.is_subset(old),
            (Sense::Key, Sense::Key) => self.columns.iter().all(|it| other.columns.contains(it)),
            _ => false,
        }
    }
}

pub const OBJECT: &str = "{object}";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Is(f64),
    IsNot(f64),
    Above(f64),
    AtLeast(f64),
    Below(f64),
    AtMost(f64),
    Between(f64, f64),
    Outside(f64, f64),
}

impl Bound {
    /// A range includes its ends.
    pub fn holds(self, value: f64) -> bool {
        match self {
            Self::Is(limit) => value == limit,
            Self::IsNot(limit) => value != limit,
            Self::Above(limit) => value > limit,
            Self::AtLeast(limit) => value >= limit,
            Self::Below(limit) => value < limit,
            Self::AtMost(limit) => value <= limit,
            Self::Between(low, high) => (low..=high).contains(&value),
            Self::Outside(low, high) => !(low..=high).contains(&value),
        }
    }

    /// Whether every value that keeps this bound keeps `other`.
    fn implies(self, other: Self) -> bool {
        let limits = [self, other].into_iter().flat_map(|bound| match bound {
            Self::Between(low, high) | Self::Outside(low, high) => [low, high],
            Self::Is(it)
            | Self::IsNot(it)
            | Self::Above(it)
            | Self::AtLeast(it)
            | Self::Below(it)
            | Self::AtMost(it) => [it; 2],
        });
        let mut edges = limits.flat_map(|limit| [limit.next_down(), limit, limit.next_up()]);
        edges.all(|value| !self.holds(value) || other.holds(value))
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Is(limit) => write!(f, "{limit}"),
            Self::IsNot(limit) => write!(f, "not {limit}"),
            Self::Above(limit) => write!(f, "above {limit}"),
            Self::AtLeast(limit) => write!(f, "at least {limit}"),
            Self::Below(limit) => write!(f, "below {limit}"),
            Self::AtMost(limit) => write!(f, "at most {limit}"),
            Self::Between(low, high) => write!(f, "between {low} and {high}"),
            Self::Outside(low, high) => write!(f, "not between {low} and {high}"),
        }
    }
}

/// What follows "it promises that".
impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hours = |age: &Duration| age.as_secs_f64() / 3600.0;
        match self {
            Self::Column(column) => write!(f, "`{column}` exists"),
            Self::LogicalType { column, logical: name }
            | Self::PhysicalType { column, physical: name } => write!(f, "`{column}` is {name}"),
            Self::Rule(rule) => f.write_str(&rule.label),
            Self::Latency { column, age } => {
                write!(f, "the newest `{column}` is at most {} hours old", hours(age))
            }
            Self::Retention { column, age } => {
                write!(f, "the oldest `{column}` is at most {} days old", hours(age) / 24.0)
            }
        }
    }
}

impl Term {
    /// Whether whoever relied on `other` can still do so.
    fn implies(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Rule(new), Self::Rule(old)) => {
                let allows_fewer = new.bound == Bound::Is(0.0) && new.covers(old);
                (new.query == old.query || allows_fewer)
                    && new.bound.implies(old.bound)
                    && new.blocking >= old.blocking
            }
            (Self::Latency { column, age }, Self::Latency { column: same, age: limit })
            | (Self::Retention { column, age }, Self::Retention { column: same, age: limit }) => {
                column == same && age <= limit
            }
            (
                Self::PhysicalType { column, physical },
                Self::PhysicalType { column: same, physical: old },
            ) => column == same && spelled_out(physical) == spelled_out(old),
            _ => self == other,
        }
    }

    pub fn columns(&self) -> &[String] {
        match self {
            Self::Rule(rule) => &rule.columns,
            Self::Column(column)
            | Self::LogicalType { column, .. }
            | Self::PhysicalType { column, .. }
            | Self::Latency { column, .. }
            | Self::Retention { column, .. } => std::slice::from_ref(column),
        }
    }
}

/// A type's name as the standard of SQL has it, and its sizes.
fn spelled_out(written: &str) -> (&str, String) {
    let (name, sizes) = written.split_once('(').unwrap_or((written, ""));
    let name = match name.trim() {
        "int2" => "smallint",
        "int" | "int4" => "integer",
        "int8" => "bigint",
        "decimal" => "numeric",
        "float4" => "real",
        "float8" => "double precision",
        "bool" => "boolean",
        "char" => "character",
        "varchar" => "character varying",
        "timestamp" => "timestamp without time zone",
        "timestamptz" => "timestamp with time zone",
        other => other,
    };
    (name, sizes.replace(' ', ""))
}
