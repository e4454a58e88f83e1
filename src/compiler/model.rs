//! A compiled model: what its header says, and its query in the form that is analysed.

use std::collections::{BTreeMap, BTreeSet};

use super::incremental::{Incremental, Strategy};
use super::python::Function;
use super::{Column, Digest, Name, Schedule};

#[derive(Clone, Debug)]
pub struct Model {
    pub name: Name,
    /// The file that defines it.
    pub file: String,
    pub kind: Kind,
    pub schedule: Schedule,
    pub owner: Option<String>,
    pub tags: BTreeSet<String>,
    /// Keys that are said to identify a row. They are not enforced.
    pub grains: Vec<Vec<String>>,
    /// Columns that are said to hold another model's grain.
    pub references: Vec<Vec<String>>,
    /// The header's `columns`: the table's types and order. Empty where the query decides.
    pub declared_columns: Vec<Column>,
    /// Relations that it reads without its query showing it: `depends_on`, and its statements'.
    pub depends_on: BTreeSet<Name>,
    /// Whether its SQL can come by values of relations that it does not name.
    pub reads_blindly: bool,
    pub fittings: Fittings,
    /// The query with its macros expanded and its models under their own names. Time variables
    /// hold fixed, distinct stand-ins. A seed has none. It is analysed and shown, never run.
    pub query: Option<String>,
    /// Whether Python wrote or translated any of `query`, so that its file does not show it.
    pub is_generated: bool,
    /// Whether dbt wrote `query`, from what the warehouse held when the plan was submitted.
    pub is_frozen: bool,
    /// The Python function whose frames are its rows. It then has no query.
    pub program: Option<Function>,
    /// An interval is built only once each of these says that it is ready.
    pub signals: Vec<Function>,
    /// Whatever decides its rows besides `query`, by the name a reviewer knows it under: `kind`,
    /// `stamp`, `columns`, a seed's values, statements that write.
    pub data_properties: BTreeMap<&'static str, Digest>,
    /// Everything else that can be edited, likewise: `owner`, `description`, `audits`, `cron`.
    pub metadata_properties: BTreeMap<&'static str, Digest>,
}

impl Model {
    /// A model whose header gives only its name and kind, before its query is known.
    pub fn new(name: Name, file: impl Into<String>, kind: Kind) -> Self {
        Self {
            name,
            file: file.into(),
            kind,
            schedule: Schedule::default(),
            owner: None,
            tags: BTreeSet::new(),
            grains: Vec::new(),
            references: Vec::new(),
            declared_columns: Vec::new(),
            depends_on: BTreeSet::new(),
            reads_blindly: false,
            fittings: Fittings::default(),
            query: None,
            is_generated: false,
            is_frozen: false,
            program: None,
            signals: Vec::new(),
            data_properties: BTreeMap::new(),
            metadata_properties: BTreeMap::new(),
        }
    }

    /// Whether statements around its query can change its rows.
    pub fn has_statements(&self) -> bool {
        let has = |key| self.data_properties.contains_key(key);
        self.kind.has_table() && (has("pre_statements") || has("post_statements"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    View,
    Full,
    /// A table that is refreshed whenever what it reads may have changed, whatever its cron.
    Managed,
    Embedded,
    Seed(Seed),
    /// Every kind that is built interval by interval.
    Incremental(Box<Incremental>),
}

impl Kind {
    /// The kind as a header writes it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::View => "VIEW",
            Self::Full => "FULL",
            Self::Managed => "MANAGED",
            Self::Embedded => "EMBEDDED",
            Self::Seed(_) => "SEED",
            Self::Incremental(incremental) => incremental.strategy.name(),
        }
    }

    /// Whether its rows are stored in a table.
    pub fn has_table(&self) -> bool {
        !matches!(self, Self::View | Self::Embedded)
    }

    /// Whether its rows depend on what the table held before, so that a rebuild may change any.
    pub fn keeps_state(&self) -> bool {
        self.strategy().is_some_and(|strategy| !matches!(strategy, Strategy::TimeRange { .. }))
    }

    /// Whether runs compute its rows, afresh or a part at a time.
    pub fn is_scheduled(&self) -> bool {
        self.is_refreshed() || self.incremental().is_some()
    }

    /// Whether each run computes all of its rows afresh.
    pub fn is_refreshed(&self) -> bool {
        matches!(self, Self::Full | Self::Managed)
    }

    /// Its options, if it is built by interval.
    pub fn incremental(&self) -> Option<&Incremental> {
        if let Self::Incremental(incremental) = self { Some(incremental) } else { None }
    }

    /// How its batches join the table, if it is built by interval.
    pub fn strategy(&self) -> Option<&Strategy> {
        self.incremental().map(|incremental| &incremental.strategy)
    }
}

/// A seed's file, read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seed {
    pub file: String,
    /// With their declared or inferred types. They are also the model's `declared_columns`.
    pub columns: Vec<Column>,
    pub rows: Vec<SeedRow>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SeedRow {
    /// Where the row starts in its file, for errors.
    pub line: u32,
    /// Text that the warehouse reads as each column's type; `None` is NULL.
    pub values: Vec<Option<String>>,
}

/// What a model's header, comments and statements put on its table and views, besides rows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fittings {
    pub description: Option<String>,
    pub column_descriptions: BTreeMap<String, String>,
    /// Roles that may select from the environment's view. `public` is everyone.
    pub readers: BTreeSet<String>,
    pub indexes: Vec<Index>,
    /// Conditions that no row may break, as SQL, from `CHECK` and `NOT NULL` constraints.
    pub checks: Vec<String>,
    /// Each a column, or a transform of one as Iceberg writes it: `day(at)`, `bucket(id, 16)`.
    pub partitioned_by: Vec<String>,
}

/// From `CREATE INDEX`, or a primary key or unique constraint. Assent chooses its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Index {
    pub unique: bool,
    /// What follows the table's name, such as `USING btree (id) WHERE open`.
    pub definition: String,
}
