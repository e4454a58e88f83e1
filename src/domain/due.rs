//! What is due: the batches that a table lacks at some time, and may have yet.

use std::collections::{BTreeMap, BTreeSet};

use super::DateTime;
use super::code::Code;
use super::interval::{Interval, Intervals, back, floor, step};
use super::snapshot::Contents;
use crate::compiler::incremental::Strategy;
use crate::compiler::schedule::Moment;
use crate::compiler::{self, Diagnostics, Kind, Model, Name, limits};

/// A project's schedules, read at one `execution_time`.
pub struct Calendar<'a> {
    code: &'a Code,
    pub time: DateTime,
    starts: BTreeMap<&'a Name, DateTime>,
}

/// What a model's inputs offer it.
#[derive(Clone, Debug, Default)]
pub struct Supply {
    /// Time for which a parent or a source does not have its rows yet.
    pub lacking: Intervals,
    /// When a parent's rows were last computed.
    pub computed_at: Option<DateTime>,
    /// Whether it reads a source, which can change at any moment.
    pub has_source: bool,
    /// Whether a source has said that it is not ready.
    pub is_gated: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Due {
    /// In order. The last may end in an unfinished interval.
    pub batches: Vec<Interval>,
    /// Due, but not yet to be had from its inputs.
    pub waiting: Intervals,
}

impl<'a> Calendar<'a> {
    pub fn new(code: &'a Code, time: DateTime) -> Self {
        let mut starts = BTreeMap::new();
        for model in code.models() {
            let schedule = &model.schedule;
            let inherited = || {
                code.project
                    .graph
                    .parents(&model.name)
                    .iter()
                    .filter_map(|p| starts.get(p))
                    .min()
                    .copied()
            };
            let tick_before =
                || schedule.last_tick(schedule.last_tick(time) - chrono::TimeDelta::seconds(1));
            let start = schedule
                .start
                .map(|start| start.as_start(time))
                .or_else(inherited)
                .unwrap_or_else(tick_before);
            starts.insert(&model.name, floor(schedule.unit, start.max(Interval::ALL.start)));
        }
        Self { code, time, starts }
    }

    /// All the time that the model's table is ever to cover.
    pub fn life(&self, model: &Model, built: &Intervals) -> Interval {
        let start = self.starts.get(&model.name).copied().unwrap_or(self.time);
        let is_fixed = matches!(model.schedule.start, Some(Moment::Day(_) | Moment::Instant(_)));
        let start = match built.hull() {
            // Merging an old batch over newer ones would undo them.
            Some(built) if model.kind.keeps_state() => built.start,
            // A start that moves with the clock must not walk past days that were missed.
            Some(built) if !is_fixed && model.kind.incremental().is_some() => {
                start.min(built.start)
            }
            _ => start,
        };
        Interval::between(
            Some(start),
            model.schedule.end.map(|end| floor(model.schedule.unit, end.as_end(self.time))),
        )
    }

    /// Refuses a start so long ago that the model's intervals could not be gone through one by one.
    pub fn check_starts(&self) -> Result<(), Diagnostics> {
        let faults =
            self.code.models().filter(|it| it.kind.incremental().is_some()).filter_map(|model| {
                let Interval { start, end } =
                    self.span(model, &Intervals::default(), Interval::ALL);
                let count =
                    (end - start).num_seconds() / model.schedule.unit.shortest().num_seconds();
                let message = limits::INTERVALS.check(count.try_into().ok()?).err()?;
                let error = self.code.project.error_at(model, message);
                Some(error.hint("give it a later `start`, or a longer `interval_unit`"))
            });
        Diagnostics::check(faults.collect()).map(drop)
    }

    /// The end of the last whole interval that is due.
    pub fn horizon(&self, model: &Model) -> DateTime {
        floor(model.schedule.unit, model.schedule.last_tick(self.time))
            .min(self.life(model, &Intervals::default()).end)
    }

    /// The time that a parent's table is to cover one day, and does not yet.
    pub fn lacking(&self, parent: &Model, contents: &Contents) -> Intervals {
        if !parent.kind.is_scheduled() {
            return Intervals::default();
        }
        let mut has = contents.intervals.clone();
        if let Some((built, at)) =
            has.hull().zip(contents.computed_at).filter(|_| parent.schedule.allow_partials)
        {
            let partial = Interval { start: built.end, end: parent.schedule.last_tick(at) };
            has = has.plus(
                &partial
                    .within(Interval::between(None, Some(step(parent.schedule.unit, built.end, 1))))
                    .into(),
            );
        }
        let life = self.life(parent, &contents.intervals);
        Intervals::from(life).minus(&has)
    }

    /// The whole intervals within `bounds` that an incremental model with this history should have by now.
    pub fn span(&self, model: &Model, history: &Intervals, bounds: Interval) -> Interval {
        let unit = model.schedule.unit;
        let bounds = Interval {
            start: floor(unit, bounds.start),
            end: floor(unit, bounds.end).min(self.horizon(model)),
        };
        self.life(model, history).within(bounds)
    }

    /// The batches that fill `span`. A child never gets an interval that a parent lacks.
    pub fn batches(
        &self,
        model: &Model,
        built: &Intervals,
        span: Interval,
        bounds: Interval,
        supply: &Supply,
    ) -> Due {
        let Some(options) = model.kind.incremental() else { return Due::default() };
        let (unit, missing) = (model.schedule.unit, Intervals::from(span).minus(built));
        // After a change to a longer unit, the interval that was under way is built whole.
        let missing = if model.kind.keeps_state() {
            missing
        } else {
            missing.iter().map(|gap| gap.widened(unit)).collect()
        };
        let lacking: Intervals = supply.lacking.iter().map(|gap| gap.widened(unit)).collect();
        let mut ready = missing.minus(&lacking);
        if builds_in_order(model) {
            ready = ready.within(Interval::between(
                None,
                missing.minus(&ready).hull().map(|held| held.start),
            ));
        }
        let waiting = missing.minus(&ready);

        let partial =
            Interval { start: self.horizon(model), end: model.schedule.last_tick(self.time) };
        let partial = partial.within(self.life(model, built)).within(bounds);
        // Rows that are only appended could not be replaced when the interval is finished.
        let appends = options.strategy == Strategy::Unmanaged { overwrite: None };
        if model.schedule.allow_partials && !appends && waiting.is_empty() && !supply.is_gated {
            ready = ready.plus(&Intervals::from(partial).minus(built));
        }
        let looked_back = ready.iter().map(|gap| Interval {
            start: back(unit, gap.start, options.lookback).max(span.start),
            ..gap
        });
        let ready: Intervals = looked_back.collect();
        Due {
            batches: ready.iter().flat_map(|gap| gap.split(unit, options.batch_size)).collect(),
            waiting,
        }
    }

    /// How far a table that is computed whole, now, would reach.
    pub fn reach(&self, supply: &Supply) -> Interval {
        Interval::between(
            None,
            Some(supply.lacking.hull().map_or(self.time, |lacking| lacking.start.min(self.time))),
        )
    }

    /// A table that is refreshed whole is due at each tick. It can lose nothing by going early, so
    /// it waits only if nothing that it reads has moved, and goes again when a late parent arrives.
    pub fn refresh(&self, model: &Model, contents: &Contents, supply: &Supply) -> Due {
        let (reach, horizon) = (self.reach(supply), self.horizon(model));
        let reached = contents.intervals.hull().map_or(Interval::ALL.start, |built| built.end);
        let tick = if model.kind == Kind::Managed {
            self.time
        } else {
            model.schedule.last_tick(self.time)
        };
        let has_ticked =
            contents.computed_at < Some(tick.min(self.life(model, &Intervals::default()).end));
        let has_news = supply.has_source || supply.computed_at > contents.computed_at;
        let goes = !supply.is_gated
            && ((reach.end > reached && (has_ticked || reached < horizon))
                || (has_ticked && has_news));
        let from =
            if goes { reach.end } else { reached }.max(step(model.schedule.unit, horizon, -1));
        Due {
            batches: Vec::from_iter(goes.then_some(reach)),
            waiting: Interval { start: from, end: horizon }.into(),
        }
    }

    /// The earliest time at which anything in the project comes due.
    pub fn next_tick(&self) -> Option<DateTime> {
        let refreshed = self.code.models().filter(|model| model.kind.is_scheduled());
        let ticks = refreshed.flat_map(|model| {
            let restatement =
                model.kind.incremental().and_then(|options| options.auto_restatement.as_ref());
            let crons =
                [&model.schedule.cron].into_iter().chain(restatement.map(|auto| &auto.cron));
            crons.filter_map(|cron| cron.next_tick(self.time, model.schedule.zone))
        });
        ticks.min()
    }
}

/// Whether each batch builds on the ones before it.
pub fn builds_in_order(model: &Model) -> bool {
    let reads_itself = || {
        model.query.iter().any(|query| compiler::relations(query, &|_| true).contains(&model.name))
            || model.program.is_some() && model.depends_on.contains(&model.name)
    };
    model.kind.keeps_state() || reads_itself()
}

/// The tables and the sources whose rows a model reads, looking through views.
pub fn inputs<'a>(code: &'a Code, model: &Name) -> (Vec<&'a Model>, BTreeSet<&'a Name>) {
    let graph = &code.project.graph;
    let (mut tables, mut sources) = (vec![], BTreeSet::from_iter(graph.sources(model)));
    let (mut pending, mut seen) = (graph.parents(model), BTreeSet::new());
    while let Some(name) = pending.pop() {
        match code.model(name).filter(|_| seen.insert(name)) {
            Some(parent) if parent.kind.has_table() => tables.push(parent),
            Some(_) => {
                pending.extend(graph.parents(name));
                sources.extend(graph.sources(name));
            }
            None => {}
        }
    }
    (tables, sources)
}

/// The other way: the tables that have `table` among their [`inputs`].
pub fn readers<'a>(code: &'a Code, table: &Name) -> BTreeSet<&'a Name> {
    let (graph, has_table) =
        (&code.project.graph, |name: &Name| code.model(name).is_some_and(|it| it.kind.has_table()));
    let (mut pending, mut seen) = (graph.children(table), BTreeSet::new());
    while let Some(name) = pending.pop().filter(|_| has_table(table)) {
        if seen.insert(name) && !has_table(name) {
            pending.extend(graph.children(name));
        }
    }
    seen.retain(|name| has_table(name));
    seen
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAILY: &str = "kind INCREMENTAL_BY_TIME_RANGE (time_column ds";

    fn time(text: &str) -> DateTime {
        format!("2024-{text}:00Z").parse().unwrap()
    }

    fn days(list: &[(&str, &str)]) -> Intervals {
        list.iter()
            .map(|(start, end)| Interval {
                start: time(&format!("{start}T00:00")),
                end: time(&format!("{end}T00:00")),
            })
            .collect()
    }

    fn due(header: &str, now: &str, built: &Intervals, lacking: Intervals) -> Vec<String> {
        let code = Code::of(&[(
            "models/a.sql",
            &format!("MODEL (name s.a, {header}); SELECT CURRENT_DATE AS ds"),
        )])
        .unwrap();
        let supply = Supply { lacking, ..Supply::default() };
        let (calendar, model) = (Calendar::new(&code, time(now)), code.models().next().unwrap());
        let due = calendar.batches(
            model,
            built,
            calendar.span(model, built, Interval::ALL),
            Interval::ALL,
            &supply,
        );
        due.batches.iter().map(|batch| batch.to_string().replace("2024-", "")).collect()
    }

    #[test]
    fn gaps_are_found_with_their_lookback_and_cut_into_batches() {
        let built = days(&[("01-01", "01-03"), ("01-04", "01-08")]);
        let header = format!("{DAILY}, lookback 1, batch_size 2), start '2024-01-01'");
        assert_eq!(
            due(&header, "01-10T00:30", &built, days(&[])),
            ["01-02 to 01-03", "01-07 to 01-08", "01-09"]
        );
        assert_eq!(
            due(
                &format!("{DAILY}), start '2024-01-01', end '2024-01-08'"),
                "02-01T00:00",
                &built,
                days(&[])
            ),
            ["01-03", "01-08"]
        );
    }

    #[test]
    fn only_a_kind_without_state_skips_what_a_parent_lacks() {
        let lacking = || days(&[("01-02", "01-03")]);
        let keyed = "kind INCREMENTAL_BY_UNIQUE_KEY (unique_key ds), start '2024-01-01'";
        assert_eq!(
            due(&format!("{DAILY}), start '2024-01-01'"), "01-04T00:00", &days(&[]), lacking()),
            ["01-01", "01-03"]
        );
        assert_eq!(due(keyed, "01-04T00:00", &days(&[]), lacking()), ["01-01"]);
    }

    #[test]
    fn a_start_that_moves_leaves_no_hole() {
        let built = days(&[("01-01", "01-02")]);
        for start in ["", ", start '1 day ago'"] {
            assert_eq!(
                due(&format!("{DAILY}){start}"), "01-05T09:00", &days(&[]), days(&[])),
                ["01-04"]
            );
            assert_eq!(
                due(&format!("{DAILY}){start}"), "01-05T09:00", &built, days(&[])),
                ["01-02 to 01-04"]
            );
        }
    }

    #[test]
    fn an_unfinished_interval_goes_as_far_as_the_tick() {
        let header = format!(
            "{DAILY}), start '2024-01-01', cron '@hourly', interval_unit 'day', allow_partials true"
        );
        assert_eq!(
            due(&header, "01-02T05:30", &days(&[("01-01", "01-02")]), days(&[])),
            ["01-02 00:00 until 01-02 05:00"]
        );
    }

    #[test]
    fn a_daily_cron_in_a_zone_builds_one_day_each_day_over_a_clock_change() {
        let header =
            format!("{DAILY}), start '2024-03-28', cron '30 2 * * *', cron_tz 'Europe/Berlin'");
        for (built_to, now, expected) in
            [("03-29", "03-30", "03-29"), ("03-30", "03-31", "03-30"), ("03-31", "04-01", "03-31")]
        {
            assert_eq!(
                due(&header, &format!("{now}T02:00"), &days(&[("03-28", built_to)]), days(&[])),
                [expected]
            );
        }
    }
}
