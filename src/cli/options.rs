//! A plan's options, as flags.

use clap::Args;

use crate::compiler::{Category, Name};
use crate::domain::options::Options;

#[derive(Args)]
pub struct PlanOptions {
    /// Take only these models' edits
    #[arg(short, long, value_name = "SELECTOR")]
    select: Vec<String>,
    /// Rebuild everything downstream of this edited model
    #[arg(long, value_name = "MODEL")]
    breaking: Vec<Name>,
    /// Rebuild nothing downstream on account of this edited model
    #[arg(long, value_name = "MODEL")]
    non_breaking: Vec<Name>,
    /// Keep incremental models' rows; the new code starts with the next interval
    #[arg(long)]
    forward_only: bool,
    /// Compute forward-only models' intervals again from this time on
    #[arg(long, value_name = "TIME")]
    effective_from: Option<String>,
    /// Let these models lose columns or history
    #[arg(long, value_name = "SELECTOR")]
    allow_destructive: Vec<String>,
    /// Compute these models' rows again with the released code, and everything downstream
    #[arg(long, value_name = "SELECTOR", conflicts_with_all = ["select", "forward_only"])]
    pub restate: Vec<String>,
    /// The start of the restatement, or of a development plan's new tables
    #[arg(long, value_name = "TIME")]
    start: Option<String>,
    /// Their end. A date includes that day
    #[arg(long, value_name = "TIME")]
    end: Option<String>,
    /// Move --start back until each new table covers this many of its cron's ticks
    #[arg(long, value_name = "COUNT")]
    min_intervals: Option<u16>,
}

impl From<PlanOptions> for Options {
    fn from(flags: PlanOptions) -> Self {
        let PlanOptions {
            select,
            forward_only,
            effective_from,
            allow_destructive,
            restate,
            start,
            end,
            min_intervals,
            ..
        } = flags;
        let breaking = flags.breaking.into_iter().map(|model| (model, Category::Breaking));
        let non_breaking =
            flags.non_breaking.into_iter().map(|model| (model, Category::NonBreaking));
        let categories = breaking.chain(non_breaking).collect();
        Self {
            categories,
            select,
            forward_only,
            effective_from,
            allow_destructive,
            restate,
            start,
            end,
            min_intervals,
            takeover: None,
        }
    }
}
