//! Says beforehand how a release could be undone, and what that would not bring back.

use super::Subject;
use crate::compiler::{ChangeKind, Kind};
use crate::domain::packet::{Change, Rollback};
use crate::domain::words;

pub fn describe(subject: &Subject, changes: &[Change]) -> Rollback {
    let Some(release) = subject.plan.base_release else {
        let how = "There is no earlier release to return to. To take a model away again, release \
                   the project without it.";
        return Rollback { restores: None, how: how.into(), limits: vec![] };
    };
    let how = format!(
        "While it is the latest release of {}, `assent rollback` makes a plan that restores the \
         code of release {release} and swaps the views back to that release's tables, which are kept.",
        subject.plan.environment
    );
    let kind = |change: &Change| subject.served.code.model(&change.model).map(|model| &model.kind);
    let refreshed =
        changes.iter().filter(|c| subject.replaces(&c.model) && kind(c) == Some(&Kind::Full));
    let added = changes.iter().filter(|change| change.change == ChangeKind::Added);
    let removed = changes.iter().filter(|change| change.change == ChangeKind::Removed);
    let limits = [
        (
            refreshed.collect::<Vec<_>>(),
            "A table that has come due since is recomputed from the sources as they are then",
        ),
        (added.collect(), "A new view is dropped again, unless someone has built on it by then"),
        (removed.collect(), "A dropped view returns without the grants that were added by hand"),
    ];
    let limits =
        limits.iter().filter(|(changes, _)| !changes.is_empty()).map(|(changes, limit)| {
            format!("{limit}: {}.", words::names(changes.iter().map(|change| &change.model)))
        });
    Rollback { restores: Some(release), how, limits: limits.collect() }
}
