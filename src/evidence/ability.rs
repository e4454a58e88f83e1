//! What a project declares and its warehouse cannot do, and where the promises are weaker there.

use super::Subject;
use crate::compiler::Model;
use crate::compiler::model::Fittings;
use crate::domain::abilities::Caveat;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::words;

pub fn check(subject: &Subject) -> (Vec<Caveat>, Vec<Finding>) {
    let abilities = subject.warehouse.abilities();
    let mut findings = vec![];
    let changes = subject.comparison.changes.iter();
    for model in changes.filter_map(|change| subject.proposed().model(&change.model)) {
        findings.extend((!abilities.grants).then(|| readers(model)).flatten());
        if !abilities.constrains {
            findings.extend(indexes(model).into_iter().chain(constraints(subject, model)));
        }
    }
    let patched = Vec::from_iter(subject.patches.keys());
    ([abilities.caveats, subject.warehouse.caveats(subject.swap, &patched)].concat(), findings)
}

fn readers(model: &Model) -> Option<Finding> {
    let roles = words::names(&model.fittings.readers);
    (!roles.is_empty()).then(|| {
        let message = format!(
            "Assent grants nothing on this warehouse, so its own access control has to let {roles} read it"
        );
        Finding::new(Check::Analysis, Grade::Expected, Some(&model.name), "grants", message)
    })
}

fn indexes(model: &Model) -> Option<Finding> {
    model.fittings.indexes.iter().any(|index| !index.unique).then(|| {
        let message = "this warehouse has no indexes, so its own are left out";
        Finding::new(Check::Analysis, Grade::Expected, Some(&model.name), "indexes", message)
    })
}

/// Its owner accepts that once for each constraint.
fn constraints(subject: &Subject, model: &Model) -> Option<Finding> {
    let declared = rules(&model.fittings);
    let released = subject.released().model(&model.name).map(|old| rules(&old.fittings));
    let is_known = released.is_some_and(|known| declared.iter().all(|it| known.contains(it)));
    let grade = if is_known { Grade::Expected } else { subject.tempered(Grade::Suspicious) };
    (!declared.is_empty()).then(|| {
        let message = format!(
            "this warehouse enforces no constraints, so rows may break {}; an audit can check them",
            words::list(&declared, " and ")
        );
        Finding::new(Check::Audit, grade, Some(&model.name), "unenforced", message)
    })
}

fn rules(fittings: &Fittings) -> Vec<String> {
    let keys = fittings.indexes.iter().filter(|index| index.unique);
    let keys = keys.map(|index| format!("`UNIQUE {}`", index.definition));
    keys.chain(fittings.checks.iter().map(|check| format!("`{check}`"))).collect()
}
