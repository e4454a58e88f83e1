//! One cause gives each owner one finding. Its further effects go under it.

use std::collections::{BTreeMap, BTreeSet};

use super::Subject;
use crate::compiler::{ChangeKind, Name};
use crate::domain::finding::{Effect, Finding, Grade};
use crate::domain::requirement::product_of;

/// `findings` are one check's, at most one on a model, with parents before their children.
pub fn by_cause(subject: &Subject, findings: Vec<Finding>) -> Vec<Finding> {
    if findings.is_empty() {
        return findings;
    }
    let causes =
        causes(subject, &findings.iter().filter_map(|finding| finding.model.as_ref()).collect());
    let mut groups: BTreeMap<_, Vec<Finding>> = BTreeMap::new();
    for finding in findings {
        let Some(model) = &finding.model else { continue };
        let owners = product_of(model, subject.released(), subject.proposed()).owners;
        let cause = causes.get(model).cloned().unwrap_or_else(|| [model.clone()].into());
        // What is as intended must not be buried under what is not.
        groups.entry((cause, owners, finding.grade == Grade::Expected)).or_default().push(finding);
    }
    groups.into_values().filter_map(into_one).collect()
}

/// The first of the gravest, with the others as its effects.
pub fn into_one(mut findings: Vec<Finding>) -> Option<Finding> {
    let gravest = findings.iter().map(|finding| finding.grade).max()?;
    let head = findings.remove(findings.iter().position(|finding| finding.grade == gravest)?);
    let effects = findings
        .into_iter()
        .filter_map(|it| Some(Effect { model: it.model?, message: it.message }));
    Some(Finding { effects: effects.collect(), ..head })
}

/// For each model, the edits upstream that something was found on. An edit is its own cause.
fn causes(subject: &Subject, found_on: &BTreeSet<&Name>) -> BTreeMap<Name, BTreeSet<Name>> {
    let graph = &subject.proposed().project.graph;
    let mut causes: BTreeMap<Name, BTreeSet<Name>> = BTreeMap::new();
    for model in graph.order() {
        let is_found = found_on.contains(model);
        let inherited = graph.parents(model).into_iter().filter_map(|parent| causes.get(parent));
        let inherited: BTreeSet<_> = inherited.flatten().cloned().collect();
        let is_cause = match subject.change(model).map(|change| change.kind) {
            // An embedded model has no rows for anything to be found in.
            Some(ChangeKind::Direct | ChangeKind::Added) => {
                is_found || subject.candidate.relation(model).is_none()
            }
            _ => is_found && inherited.is_empty(),
        };
        let own = if is_cause { [model.clone()].into() } else { inherited };
        causes.insert(model.clone(), own);
    }
    causes
}
