//! Says beforehand how a release could be undone, and what that would not bring back.

use super::Subject;
use crate::compiler::{ChangeKind, Kind};
use crate::domain::change::Change;
use crate::domain::packet::Rollback;
use crate::domain::{forward, words};

/// The changes that it applies to, and what it is.
type Limit<'a> = (&'a dyn Fn(&Change) -> bool, &'a str);

pub fn describe(subject: &Subject, changes: &[Change]) -> Rollback {
    let Some(release) = subject.plan.base_release else {
        let how = "There is no earlier release to return to. To take a model away again, release \
                   the project without it.";
        return Rollback { restores: None, how: how.into(), limits: vec![] };
    };
    let how = format!(
        "For {}, `assent rollback` makes a plan that restores the code and the rows of release \
         {release}, which are kept. Once {} has a later release, that plan is reviewed as usual, \
         and what the later one has reached is built afresh.",
        words::duration(subject.rollback_window),
        subject.plan.environment
    );
    let released = |change: &Change| subject.served.code.model(&change.model);
    let is_replaced = |change: &Change| subject.replaces(&change.model);
    let only_gains = |change: &Change| {
        subject.choices.forward_only.contains(&change.model)
            && change.schema.as_ref().is_some_and(|it| it.removed.is_empty())
    };
    let limits: [Limit; 6] = [
        (
            &|c| is_replaced(c) && released(c).is_some_and(|m| m.kind == Kind::Managed),
            "A managed table follows its sources, so it gets the old code but not its old rows",
        ),
        (
            &|c| is_replaced(c) && released(c).is_some_and(|m| m.kind.is_scheduled()),
            "Whatever has come due since is computed from the sources as they are then",
        ),
        (
            &|c| is_replaced(c) && !only_gains(c) && released(c).is_some_and(forward::has_history),
            "History that is recorded after the release is lost",
        ),
        (
            &|c| !is_replaced(c) && subject.choices.forward_only.contains(&c.model),
            "Rows that the new code has built by then stay, until they are restated",
        ),
        (
            &|c| c.change == ChangeKind::Added,
            "A new view is dropped again, unless someone has built on it by then",
        ),
        (
            &|c| c.change == ChangeKind::Removed,
            "A dropped view returns without the grants that were added by hand",
        ),
    ];
    let limits = limits.iter().filter_map(|(applies, limit)| {
        let models = words::names(
            changes.iter().filter(|change| applies(change)).map(|change| &change.model),
        );
        (!models.is_empty()).then(|| format!("{limit}: {models}."))
    });
    Rollback { restores: Some(release), how, limits: limits.collect() }
}
