//! Patches: rows that a plan computes aside, and that its release puts into a table being served.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::DateTime;
use super::code::Code;
use super::due::builds_in_order;
use super::interval::Interval;
use super::snapshot::Contents;
use crate::compiler::{Kind, Model, Name};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patch {
    pub extent: Extent,
    /// The table that holds the new rows until the release.
    pub rows: Name,
    /// The table that holds the old ones after it, for the rollback window.
    pub displaced: Name,
}

/// Which of a table's rows are computed again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    /// None: new code takes over from the next interval.
    Nothing,
    /// Whole intervals of a time-range model. It may run on into the future.
    Window(Interval),
    Whole,
}

impl Extent {
    /// The time that it replaces in a table with these contents. It ends where the table does.
    pub fn of(self, table: &Contents) -> Option<Interval> {
        let built = Interval::between(None, Some(table.intervals.hull()?.end));
        let replaced = match self {
            Self::Nothing => None,
            Self::Window(window) => Some(window.within(built)),
            Self::Whole => Some(built),
        };
        replaced.filter(|interval| !interval.is_empty())
    }

    pub fn window(self) -> Option<Interval> {
        if let Self::Window(window) = self { Some(window) } else { None }
    }
}

/// How a restatement spreads.
#[derive(Clone, Debug, Default)]
pub struct Cascade {
    /// Every model that it reaches. A view's extent only says what passes through it.
    pub reached: BTreeMap<Name, Extent>,
    /// Models that forbid restatement. They keep their rows, and it stops there.
    pub skipped: Vec<Name>,
}

impl Cascade {
    /// From the window of each root, down through everything that reads it.
    pub fn from(code: &Code, roots: &BTreeMap<Name, Interval>) -> Self {
        let mut cascade = Self::default();
        let mut passed: BTreeMap<&Name, Interval> = BTreeMap::new();
        for model in code.models() {
            let parents = code.project.graph.parents(&model.name);
            let windows = parents
                .iter()
                .filter_map(|parent| passed.get(parent))
                .chain(roots.get(&model.name));
            let Some(window) = windows.copied().reduce(Interval::hull) else { continue };
            if matches!(model.kind, Kind::Seed(_))
                || model.kind.incremental().is_some_and(|it| it.disable_restatement)
            {
                cascade.skipped.push(model.name.clone());
                continue;
            }
            let (extent, onward) = redo(model, window);
            passed.insert(&model.name, onward);
            cascade.reached.insert(model.name.clone(), extent);
        }
        cascade
    }
}

/// What a model must redo when its inputs change within `window`, and when its own rows then do.
fn redo(model: &Model, window: Interval) -> (Extent, Interval) {
    if model.kind.incremental().is_none() {
        return (Extent::Whole, window);
    }
    if model.kind.keeps_state() {
        return (Extent::Whole, Interval::ALL);
    }
    let end: Option<DateTime> = Some(window.end).filter(|_| !builds_in_order(model));
    let window = Interval::between(Some(window.start), end).widened(model.schedule.unit);
    (Extent::Window(window), window)
}
