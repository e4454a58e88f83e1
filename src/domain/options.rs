//! A plan's options: as they are written, and as they apply to its models.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::DateTime;
use super::code::Code;
use super::interval::{Interval, floor};
use super::takeover::{Mode, Takeover};
use crate::compiler::schedule::Moment;
use crate::compiler::{Category, Model, Name};

/// Times are dates, timestamps, or relative like `1 week ago`. Models are selectors.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = PlanOptions)]
pub struct Options {
    /// Overrides whether an edited model's change reaches its children.
    pub categories: BTreeMap<Name, Category>,
    /// Takes only these models' edits. The others stay as they are released.
    pub select: Vec<String>,
    /// Incremental models keep their rows, and the new code starts with the next interval.
    pub forward_only: bool,
    /// Forward-only models compute their intervals again from this time on.
    pub effective_from: Option<String>,
    /// Models that may lose columns or history.
    pub allow_destructive: Vec<String>,
    /// Models or sources whose rows are computed again, with everything downstream.
    pub restate: Vec<String>,
    /// The start of the restatement; or, in an unprotected environment, of new tables.
    pub start: Option<String>,
    /// Likewise. A date includes that day.
    pub end: Option<String>,
    /// Moves `start` back, for each new table, until it covers this many of its cron's ticks.
    pub min_intervals: Option<u16>,
    /// Shadows or adopts what another tool has under the names of the new models.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub takeover: Option<Takeover>,
}

/// An option that cannot be followed: its name, and why.
pub type Fault = (&'static str, String);

#[derive(Clone, Debug, Default)]
pub struct Resolved {
    pub effective_from: Option<DateTime>,
    pub allow_destructive: BTreeSet<Name>,
    /// Where restatement begins, and over what time.
    pub restate: BTreeMap<Name, Interval>,
    /// Where each new table of a development plan starts, if the plan says.
    pub preview_starts: BTreeMap<Name, DateTime>,
    /// The `end` option: the plan builds no interval past it that is not built already.
    pub until: Option<DateTime>,
}

impl Options {
    pub fn is_shadow(&self) -> bool {
        self.takeover.as_ref().is_some_and(|it| it.mode == Mode::Shadow)
    }

    /// `released` is there so that a model which the plan removes can be named.
    pub fn resolve(
        &self,
        released: &Code,
        code: &Code,
        protected: bool,
        time: DateTime,
    ) -> Result<Resolved, Fault> {
        let moment = |option, text: &Option<String>| {
            text.as_deref().map(str::parse::<Moment>).transpose().map_err(|e| (option, e))
        };
        let start = moment("start", &self.start)?.map(|start| start.as_start(time));
        let end = moment("end", &self.end)?.map(|end| end.as_end(time));
        let effective_from =
            moment("effective_from", &self.effective_from)?.map(|from| from.as_start(time));
        let window = Interval::between(start, end);
        let bound = if start.is_some() { "start" } else { "end" };

        if window.is_empty() {
            return Err(("end", "`end` is before `start`".into()));
        }
        if protected && self.restate.is_empty() && window != Interval::ALL {
            return Err((
                bound,
                "in a protected environment, `start` and `end` go only with `restate`".into(),
            ));
        }
        if effective_from > Some(time) || start > Some(time) {
            return Err((
                if start > Some(time) { "start" } else { "effective_from" },
                "it is in the future".into(),
            ));
        }
        let by_kind = || {
            code.models().any(|model| model.kind.incremental().is_some_and(|it| it.forward_only))
        };
        if effective_from.is_some() && !self.forward_only && !by_kind() {
            return Err(("effective_from", "it goes only with a forward-only change".into()));
        }

        let mut resolved = Resolved { effective_from, until: end, ..Resolved::default() };
        resolved.allow_destructive = select_either(released, code, &self.allow_destructive)
            .map_err(|e| ("allow_destructive", e))?;
        for selector in &self.restate {
            // Asking for what is downstream lets a source be named too.
            let models = code
                .select(std::slice::from_ref(selector))
                .or_else(|error| readers(code, selector).ok_or(error));
            resolved.restate.extend(
                models.map_err(|e| ("restate", e))?.into_iter().map(|model| (model, window)),
            );
        }
        if self.restate.is_empty() {
            resolved.preview_starts = start
                .map(|start| self.preview_starts(code, start, end.unwrap_or(time).min(time)))
                .unwrap_or_default();
        }
        Ok(resolved)
    }

    /// A parent starts no later than its children.
    fn preview_starts(
        &self,
        code: &Code,
        start: DateTime,
        end: DateTime,
    ) -> BTreeMap<Name, DateTime> {
        let mut starts = BTreeMap::new();
        let models: Vec<&Model> = code.models().collect();
        for model in models.into_iter().rev() {
            let earlier = |tick: DateTime| {
                model
                    .schedule
                    .last_tick(tick.max(Interval::ALL.start) - chrono::TimeDelta::seconds(1))
            };
            let covering = self.min_intervals.map(|count| {
                (0..count).fold(model.schedule.last_tick(end), |tick, _| earlier(tick))
            });
            let children = code
                .project
                .graph
                .children(&model.name)
                .into_iter()
                .filter_map(|child| starts.get(child).copied());
            let start = children.chain(covering).fold(start, DateTime::min);
            starts.insert(model.name.clone(), floor(model.schedule.unit, start));
        }
        starts.retain(|name, _| {
            code.model(name).is_some_and(|model| model.kind.incremental().is_some())
        });
        starts
    }
}

/// The models that read the sources which `selector` names.
fn readers(code: &Code, selector: &str) -> Option<BTreeSet<Name>> {
    let downstream = code.select(&[format!("{selector}+")]).ok()?;
    let reads_source = |model: &Name| !code.project.graph.sources(model).is_empty();
    let is_first = |model: &&Name| {
        reads_source(model)
            || code.project.graph.parents(model).iter().all(|p| !downstream.contains(p))
    };
    Some(downstream.iter().filter(is_first).cloned().collect())
}

/// What the selectors pick in either version. One that picks nothing in both is an error.
pub fn select_either(
    released: &Code,
    proposed: &Code,
    selectors: &[String],
) -> Result<BTreeSet<Name>, String> {
    let mut selected = BTreeSet::new();
    for selector in selectors.chunks(1) {
        let (old, new) = (released.select(selector), proposed.select(selector));
        selected.extend(old.iter().flatten().cloned());
        selected.extend(new.or_else(|error| old.map_err(|_| error))?);
    }
    Ok(selected)
}
