//! What is new in a packet to someone who has seen an earlier one of its line.

use super::DateTime;
use super::id::PlanId;
use super::packet::{FileDiff, Packet};

/// The plan that they saw, and when.
#[derive(Clone, Copy, Debug)]
pub struct Seen {
    pub plan: PlanId,
    pub at: DateTime,
}

#[derive(Debug)]
pub struct Since {
    pub seen: Seen,
    pub news: Vec<String>,
    /// From the SQL that they saw to this.
    pub edits: Vec<FileDiff>,
}

/// `before` and `after` are one packet where results have been attached to the plan that was seen.
pub fn news(seen: Seen, before: &Packet, after: &Packet) -> Vec<String> {
    let attached = after.attached.iter().filter(|it| it.attached_at > seen.at).map(|it| {
        let verb = if it.result.passed { "passes" } else { "fails" };
        format!("The eval `{}` was attached, and {verb}.", it.result.name)
    });
    let changes = after.changes.iter().filter_map(|new| {
        let Some(old) = before.changes.iter().find(|old| old.model == new.model) else {
            return Some(format!("It now also changes `{}`.", new.model));
        };
        let (old, rows) = old.rows.zip(new.rows).filter(|(old, new)| old != new)?;
        Some(format!("The rows of `{}` were: {old}. They are now: {rows}.", new.model))
    });
    let dropped =
        before.changes.iter().filter(|old| after.changes.iter().all(|it| it.model != old.model));
    let dropped = dropped.map(|old| format!("It no longer changes `{}`.", old.model));
    let found = after.findings.iter().filter(|new| !before.findings.contains(new));
    let found = found.map(|new| {
        let is_known = before.findings.iter().any(|old| old.id == new.id);
        format!(
            "{}: {}",
            if is_known { "A finding has changed" } else { "A new finding" },
            new.said()
        )
    });
    let gone = before.findings.iter().filter(|old| after.findings.iter().all(|it| it.id != old.id));
    let gone = gone.map(|old| format!("No longer found: {}", old.said()));
    attached.chain(changes).chain(dropped).chain(found).chain(gone).collect()
}
