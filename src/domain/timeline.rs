//! How far each table of an environment is built, and what it lacks.

use super::DateTime;
use super::due::Calendar;
use super::id::RunId;
use super::interval::{Interval, Intervals};
use super::lineup::Lineup;
use super::snapshot::Tables;
use super::status::Failure;
use crate::compiler::Name;

pub struct Track {
    pub model: Name,
    /// `None` for a table that is computed whole.
    pub built: Option<Intervals>,
    /// What has come due, and is not built.
    pub missing: Intervals,
    pub computed_at: Option<DateTime>,
    /// The last run to try it, if that failed.
    pub failed_in: Option<RunId>,
}

/// One for each table that runs keep current. Those in trouble come first.
pub fn tracks(lineup: &Lineup, tables: &Tables, failures: &[Failure], now: DateTime) -> Vec<Track> {
    let calendar = Calendar::new(&lineup.code, now);
    let tracks =
        lineup.code.models().filter(|model| model.kind.is_scheduled()).filter_map(|model| {
            let contents = tables.get(lineup.relation(&model.name)?)?;
            let built = model.kind.incremental().map(|_| contents.intervals.clone());
            let due =
                |built| Intervals::from(calendar.span(model, built, Interval::ALL)).minus(built);
            let failure =
                failures.iter().find(|it| it.model.as_ref().is_none_or(|it| *it == model.name));
            Some(Track {
                model: model.name.clone(),
                missing: built.as_ref().map(due).unwrap_or_default(),
                computed_at: contents.computed_at,
                failed_in: failure.map(|it| it.run_id),
                built,
            })
        });
    let mut tracks: Vec<_> = tracks.collect();
    tracks.sort_by_key(|it| (it.failed_in.is_none(), it.missing.is_empty(), it.built.is_none()));
    tracks
}
