//! What a warehouse is asked to do, in terms that no engine owns.

use super::Frames;
use crate::compiler::incremental::{Scd, Strategy};
use crate::compiler::model::{Fittings, Seed};
use crate::compiler::{Column, Model, Name, Statement};
use crate::domain::DateTime;
use crate::domain::id::PlanId;
use crate::domain::interval::Interval;
use crate::domain::snapshot::Contents;
use crate::domain::swap::{Marker, RowFilter, Swap};

/// Rows to compute into staging.
pub struct Batch<'a> {
    pub staging: &'a Name,
    pub shape: Shape<'a>,
    pub pre: &'a [Statement],
    pub rows: Rows<'a>,
    pub post: &'a [Statement],
    /// Columns of the shape that the query does not give.
    pub absent: &'a [String],
    pub merge: Merge<'a>,
    /// The table whose rows it is merged with. `None` for a model's first batch.
    pub onto: Option<&'a Name>,
    /// For a staging table that may become the model's.
    pub partitioned_by: &'a [String],
}

impl<'a> Batch<'a> {
    /// One that stands alone, and has no statements around it.
    pub fn whole(staging: &'a Name, shape: Shape<'a>, rows: Rows<'a>) -> Self {
        let (pre, post, merge) = (&[], &[], Merge::Replace);
        Self {
            staging,
            shape,
            pre,
            rows,
            post,
            absent: &[],
            merge,
            onto: None,
            partitioned_by: &[],
        }
    }

    /// All of a model's rows, from a query that Assent itself wrote.
    pub fn copy(model: &'a Model, staging: &'a Name, shape: Shape<'a>, query: &'a str) -> Self {
        let partitioned_by = &model.fittings.partitioned_by;
        Self { partitioned_by, ..Self::whole(staging, shape, Rows::Query(query)) }
    }
}

/// What decides a staging table's columns.
#[derive(Clone, Copy)]
pub enum Shape<'a> {
    OfQuery {
        query: &'a str,
        then: &'a [Column],
    },
    Declared(&'a [Column]),
    /// Exactly the columns of a table that exists.
    Like(&'a Name),
}

#[derive(Clone, Copy)]
pub enum Rows<'a> {
    Query(&'a str),
    Seed(&'a Seed),
    Frames(&'a dyn Frames),
    Nothing,
}

/// How a batch joins the rows that its table has.
pub enum Merge<'a> {
    Replace,
    Append,
    /// Replaces the slice, and is itself cut to it.
    Slice(Slice),
    Key {
        key: &'a [String],
        when_matched: Option<String>,
        filter: Option<String>,
        kept: &'a [String],
    },
    DeleteInsert {
        key: &'a [String],
        filter: Option<String>,
    },
    Partitions(&'a [String]),
    History {
        scd: &'a Scd,
        time: DateTime,
    },
}

/// The rows whose time column falls in an interval.
pub struct Slice {
    pub column: String,
    /// How text or a number spells a time.
    pub format: String,
    pub interval: Interval,
}

impl Slice {
    /// `None` unless it is a time-range model.
    pub fn of(model: &Model, interval: Interval) -> Option<Self> {
        let Some(Strategy::TimeRange { column, format }) = model.kind.strategy() else {
            return None;
        };
        Some(Self { column: column.clone(), format: format.clone(), interval })
    }
}

pub struct Staged {
    pub rows: u64,
    pub columns: Vec<Column>,
    pub removal: Removal,
}

/// Which of a table's rows make way for new ones. None of these needs submitted SQL to be run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Removal {
    Nothing,
    All,
    /// A condition that the warehouse itself wrote.
    Where(String),
    /// The rows whose `place` is in `list`, for as long as the table is in this `file`.
    Listed {
        list: Name,
        /// SQL that the warehouse itself wrote, over a row that is called `old`.
        place: String,
        file: Option<u64>,
    },
}

impl Removal {
    /// As a condition on the row that is called `old`.
    pub(super) fn takes(&self) -> String {
        match self {
            Self::Nothing => "false".into(),
            Self::All => "true".into(),
            Self::Where(condition) => format!("({condition})"),
            Self::Listed { list, place, .. } => {
                format!("({place} IN (SELECT place FROM {}))", list.sql())
            }
        }
    }
}

pub struct Publication<'a> {
    pub staging: &'a Name,
    pub removal: &'a Removal,
    pub table: &'a Name,
    /// For a table that this makes, or replaces whole.
    pub fittings: &'a Fittings,
    /// Its record afterwards, but with the count of `writes` that was last seen: 0 makes the table.
    pub contents: &'a Contents,
    /// For a table that is being served: the release whose code computed the rows.
    pub marker: Option<Marker>,
}

/// Everything that changes together in a release.
#[derive(Clone, Copy)]
pub struct Turnover<'a> {
    pub swap: &'a Swap,
    pub patches: &'a [RowPatch],
    pub clearings: &'a [Clearing],
    pub from: Option<PlanId>,
    /// `None` where the environment is deleted.
    pub to: Option<PlanId>,
}

/// A patch, worked out against its table as that is now.
pub struct RowPatch {
    pub table: Name,
    pub rows: Name,
    pub displaced: Name,
    pub removal: Removal,
    /// The time that `removal` covers.
    pub interval: Interval,
}

/// Intervals that a table must build again.
pub struct Clearing {
    pub table: Name,
    pub interval: Interval,
    /// Set where the table's own `auto_restatement_cron` is the cause.
    pub restated_at: Option<DateTime>,
}

/// Rows that can stand in a `FROM`.
pub struct Rowset {
    pub sql: String,
    pub columns: Vec<Column>,
}

/// One version of a model, for an agent that is being evaluated.
pub struct Shown<'a> {
    pub model: &'a Name,
    pub rows: &'a Rowset,
    pub filters: &'a [RowFilter],
    /// The role that may read it.
    pub reader: Option<&'a str>,
}

pub struct Probe {
    /// They may make temporary tables that the query reads.
    pub pre: Vec<Statement>,
    pub query: String,
}
