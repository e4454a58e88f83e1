//! Code that returns to what a release replaced, as a plan from an old checkout does.

use std::collections::BTreeSet;

use super::Subject;
use crate::compiler::{ChangeKind, Name};
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::replaced::{Piece, Replaced, pieces};
use crate::domain::words;

pub fn check(subject: &Subject) -> Vec<Finding> {
    let changes = subject.comparison.changes.iter().filter(|_| subject.is_proposal());
    let findings = changes.filter_map(|change| {
        let message = match change.kind {
            // A child returns because its parent does, and that one has the finding.
            ChangeKind::Direct | ChangeKind::Added => returned(subject, &change.model)?,
            ChangeKind::Removed => forgotten(subject, &change.model)?,
            _ => return None,
        };
        let message = format!("{message}; if that is not meant, bring the checkout up to date");
        Some(Finding::new(Check::Revert, Grade::Suspicious, Some(&change.model), "", message))
    });
    findings.collect()
}

fn of<'a>(subject: &Subject<'a>, model: &'a Name) -> impl Iterator<Item = &'a Replaced> + use<'a> {
    subject.replaced.get(model).into_iter().flatten()
}

fn returned(subject: &Subject, model: &Name) -> Option<String> {
    let [served, proposed] = [subject.released(), subject.proposed()].map(|it| pieces(it, model));
    let is_back = |it: &&Replaced| {
        let fingerprint = it.fingerprint.as_ref();
        fingerprint.is_some()
            && proposed.get(&it.piece) == fingerprint
            && served.get(&it.piece) != fingerprint
    };
    let back: Vec<_> = of(subject, model).filter(is_back).collect();
    let release = back.iter().map(|it| it.release).max()?;
    let pieces: BTreeSet<_> = back.iter().map(|it| &it.piece).collect();
    let what = match pieces.contains(&Piece::Whole) {
        true => "the model".into(),
        false => words::list(pieces, ", "),
    };
    Some(format!("the plan takes {what} back to what release {release} replaced"))
}

/// Any model was added by some release, so a removal alone says nothing. A recent model that goes
/// while the plan is about something else is one that its checkout never had.
fn forgotten(subject: &Subject, model: &Name) -> Option<String> {
    let added = of(subject, model).filter(|it| it.fingerprint.is_none() && it.is_recent);
    let release = added.map(|it| it.release).max()?;
    let (released, proposed) =
        (&subject.released().project.graph, &subject.proposed().project.graph);
    let of_kind = |kind| subject.comparison.changes.iter().filter(move |it| it.kind == kind);
    let is_renamed = of_kind(ChangeKind::Added)
        .any(|new| proposed.fingerprint(&new.model) == released.fingerprint(model));
    let readers = released.downstream(model);
    let mut edits = of_kind(ChangeKind::Direct).chain(of_kind(ChangeKind::Added));
    (!is_renamed && edits.any(|edit| !readers.contains(&edit.model)))
        .then(|| format!("the plan removes the model, which release {release} has just added"))
}
