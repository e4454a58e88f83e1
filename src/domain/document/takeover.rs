//! What a plan takes over from another tool, or is compared with.

use super::Tone::*;
use super::{Document, cell};
use crate::domain::change::Change;
use crate::domain::packet::Packet;
use crate::domain::takeover::{Basis, Fate, Mode, TakenOver, TakeoverReport};
use crate::domain::words;

impl Document {
    pub fn taken_over(&mut self, models: &[TakenOver]) {
        let rows = models.iter().map(|TakenOver { model, kind, owner, kept, fate }| {
            let rows = kept.as_ref().map_or("built afresh".into(), |kept| {
                let assumed = if kept.basis == Basis::Assumed { "taken as " } else { "" };
                match kept.intervals.is_empty() {
                    true => "copied, with no interval".into(),
                    false => format!("copied, {assumed}{}", words::list(&kept.intervals, ", ")),
                }
            });
            let fate = fate.as_ref().map(|fate| match fate {
                Fate::Redefined { .. } => "is redefined in place".into(),
                Fate::SetAside { name, .. } => format!("moves to {name}"),
            });
            vec![
                cell(Strong, model),
                cell(Plain, rows),
                cell(Faint, format!("{kind} of {owner}")),
                cell(Plain, fate.unwrap_or_default()),
            ]
        });
        self.table(&["model", "its rows", "today", "which"], rows);
    }
}

impl TakeoverReport {
    pub fn title(&self) -> String {
        match self.mode {
            Mode::Shadow => format!("Compared with {}", self.from),
            Mode::Adopt => format!("Taken over from {}", self.from),
        }
    }

    /// For the summary.
    pub(super) fn sentences(&self, packet: &Packet) -> Vec<String> {
        let (from, count) = (&self.from, words::count(self.models.len() as u64, "model"));
        let opening = match self.mode {
            Mode::Shadow => format!("It builds {count} beside {from}'s, and writes nothing there."),
            Mode::Adopt => format!(
                "It takes {count} over from {from}, which must be stopped before the release."
            ),
        };
        let kept = self.models.iter().filter(|it| it.kept.is_some()).map(|it| &it.model);
        let kept = words::some_names(kept);
        let such = |is: fn(&Change) -> bool| {
            let changes = packet.changes.iter().filter(|change| change.has_incumbent && is(change));
            words::some_names(changes.map(|change| &change.model))
        };
        let (differing, unknown) = (such(Change::moved), such(|change| change.rows.is_none()));
        let sentences = [
            (true, opening),
            (!kept.is_empty(), format!("The history of {kept} is copied, not rebuilt.")),
            (!differing.is_empty(), format!("It differs from {from} in {differing}.")),
            (!unknown.is_empty(), format!("The rows of {unknown} could not be compared.")),
            (
                differing.is_empty() && unknown.is_empty(),
                format!("Every row and column is the same as {from}'s."),
            ),
        ];
        sentences.into_iter().filter_map(|(holds, sentence)| holds.then_some(sentence)).collect()
    }
}
