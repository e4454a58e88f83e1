//! The options of the kinds that are built interval by interval.

use super::schedule::Cron;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incremental {
    pub strategy: Strategy,
    /// The most intervals in one query. `None` takes a whole gap at once.
    pub batch_size: Option<u32>,
    pub batch_concurrency: Option<u32>,
    /// How many intervals before a missing one are built again with it.
    pub lookback: u32,
    /// Whether a change keeps the table and its history.
    pub forward_only: bool,
    pub disable_restatement: bool,
    pub on_destructive_change: OnChange,
    pub on_additive_change: OnChange,
    pub auto_restatement: Option<AutoRestatement>,
}

/// How a batch's rows join the table. Keys and conditions are SQL over the model's columns, in
/// which time variables are still unexpanded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// Replaces the batch's range of `column`. `format` is how text or a number spells a time.
    TimeRange {
        column: String,
        format: String,
    },
    UniqueKey {
        key: Vec<String>,
        when_matched: Option<String>,
        merge_filter: Option<String>,
        /// Columns that a match leaves as they were, where there is no `when_matched`.
        kept: Vec<String>,
    },
    /// Replaces the rows that pass `filter` and have one of the batch's keys. NULL matches nothing.
    DeleteInsert {
        key: Vec<String>,
        filter: Option<String>,
    },
    Partition {
        by: Vec<String>,
    },
    /// Appends, or replaces the partitions of `overwrite` where that is given.
    Unmanaged {
        overwrite: Option<Vec<String>>,
    },
    Scd(Scd),
}

/// A slowly changing dimension of type 2.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scd {
    pub key: Vec<String>,
    pub detection: Detection,
    pub valid_from: String,
    pub valid_to: String,
    pub invalidate_hard_deletes: bool,
    pub time_type: String,
}

/// How a changed row is told from an unchanged one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Detection {
    ByTime {
        updated_at: String,
        updated_at_as_valid_from: bool,
    },
    /// `columns` is `None` for all of them.
    ByColumn {
        columns: Option<Vec<String>>,
        updated_at: Option<String>,
        execution_time_as_valid_from: bool,
    },
}

/// What a forward-only change may do to a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnChange {
    Error,
    Warn,
    Allow,
    Ignore,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AutoRestatement {
    pub cron: Cron,
    /// How many of the latest intervals. `None` is all.
    pub intervals: Option<u32>,
}

impl Strategy {
    /// The kind as a header writes it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::TimeRange { .. } => "INCREMENTAL_BY_TIME_RANGE",
            Self::UniqueKey { .. } | Self::DeleteInsert { .. } => "INCREMENTAL_BY_UNIQUE_KEY",
            Self::Partition { .. } => "INCREMENTAL_BY_PARTITION",
            Self::Unmanaged { .. } => "INCREMENTAL_UNMANAGED",
            Self::Scd(Scd { detection: Detection::ByTime { .. }, .. }) => "SCD_TYPE_2_BY_TIME",
            Self::Scd(_) => "SCD_TYPE_2_BY_COLUMN",
        }
    }

    /// Columns that the table has after those of the query.
    pub fn added_columns(&self) -> Vec<&str> {
        match self {
            Self::Scd(scd) => vec![&scd.valid_from, &scd.valid_to],
            _ => Vec::new(),
        }
    }
}
