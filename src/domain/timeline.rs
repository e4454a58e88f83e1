//! How far each table of an environment is built, and what it lacks.

use std::collections::BTreeSet;

use super::DateTime;
use super::due::Calendar;
use super::id::RunId;
use super::interval::{Interval, Intervals};
use super::lineup::Lineup;
use super::snapshot::Tables;
use super::status::Failure;
use crate::compiler::{Model, Name};

pub struct Track {
    pub model: Name,
    /// `None` for a table that is computed whole.
    pub built: Option<Intervals>,
    /// What has come due, and is not built.
    pub missing: Intervals,
    pub computed_at: Option<DateTime>,
    /// An interval is missing, or a tick has passed since it was computed whole.
    pub is_behind: bool,
    /// The last run to try it, if that failed.
    pub failed_in: Option<RunId>,
}

/// One for each table that runs keep current. Those in trouble come first.
pub fn tracks(lineup: &Lineup, tables: &Tables, failures: &[Failure], now: DateTime) -> Vec<Track> {
    let calendar = Calendar::new(&lineup.code, now);
    // A table that no source feeds has nothing to catch up with.
    let (graph, mut fed) = (&lineup.code.project.graph, BTreeSet::new());
    for Model { name, .. } in lineup.code.models() {
        if graph.sources(name).into_iter().next().is_some()
            || graph.parents(name).iter().any(|it| fed.contains(it))
        {
            fed.insert(name);
        }
    }
    let tracks =
        lineup.code.models().filter(|model| model.kind.is_scheduled()).filter_map(|model| {
            let contents = tables.get(lineup.relation(&model.name)?)?;
            let built = model.kind.incremental().map(|_| contents.intervals.clone());
            let due =
                |built| Intervals::from(calendar.span(model, built, Interval::ALL)).minus(built);
            let failure =
                failures.iter().find(|it| it.model.as_ref().is_none_or(|it| *it == model.name));
            let missing = built.as_ref().map(due).unwrap_or_default();
            let tick = model.schedule.last_tick(now).min(calendar.life(model, &missing).end);
            let is_stale = fed.contains(&model.name) && contents.computed_at < Some(tick);
            Some(Track {
                is_behind: if built.is_some() { !missing.is_empty() } else { is_stale },
                model: model.name.clone(),
                missing,
                computed_at: contents.computed_at,
                failed_in: failure.map(|it| it.run_id),
                built,
            })
        });
    let mut tracks: Vec<_> = tracks.collect();
    tracks.sort_by_key(|it| (it.failed_in.is_none(), !it.is_behind, it.built.is_none()));
    tracks
}
