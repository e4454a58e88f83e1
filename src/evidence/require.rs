//! Evidence that a product demands of every plan that edits or moves it.

use std::collections::{BTreeMap, BTreeSet};

use super::Subject;
use crate::compiler::{ChangeKind, Name};
use crate::domain::change::Change;
use crate::domain::eval::Awaited;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::governance::Evidence;
use crate::domain::packet::Packet;
use crate::domain::requirement::is_edit;
use crate::domain::words;

/// The released rules decide, and for a new model those that it brings as well.
pub fn check(subject: &Subject, packet: &Packet) -> (Vec<Awaited>, Vec<Finding>) {
    let (released, proposed) = (subject.released(), subject.proposed());
    let mut demands: BTreeMap<_, Vec<&Change>> = BTreeMap::new();
    let touched = packet
        .changes
        .iter()
        .filter(|change| is_edit(change, released, proposed) || change.moved());
    for change in touched.filter(|_| subject.is_proposal()) {
        let brought = proposed
            .governance
            .declared(&change.model)
            .filter(|_| change.change == ChangeKind::Added);
        let rules = released.governance.declared(&change.model).chain(brought);
        let wanted: BTreeSet<_> = rules
            .flat_map(|it| it.promises.require.iter().map(|evidence| (&it.product.name, evidence)))
            .collect();
        wanted.into_iter().for_each(|demand| demands.entry(demand).or_default().push(change));
    }
    let audited = packet.audits.iter().filter_map(|audit| audit.model.as_ref());
    let covered = Covered {
        by_audits: audited.collect(),
        by_tests: packet.tests.iter().map(|test| &test.model).collect(),
    };
    let (mut awaited, mut findings) = (vec![], vec![]);
    for ((product, evidence), changes) in demands {
        let lacking: Vec<_> = changes
            .iter()
            .filter(|change| lacks(subject, packet, &covered, change, evidence))
            .map(|it| &it.model)
            .collect();
        let Some(model) = lacking.first() else { continue };
        let lack = match evidence {
            Evidence::Intent => "the plan states no intent; say what it is meant to do".into(),
            Evidence::Diff => {
                format!("the rows of {} could not be compared", words::some_names(&lacking))
            }
            Evidence::Audits | Evidence::Tests => {
                format!("there are none on {}", words::some_names(&lacking))
            }
            Evidence::Eval(_) => "no such eval has run; attach its result to the plan".into(),
        };
        let message = format!("`{product}` requires `{evidence}`, but {lack}");
        let finding = Finding::new(
            Check::Require,
            Grade::Blocked,
            Some(model),
            &format!("{product} {evidence}"),
            message,
        );
        if let Evidence::Eval(eval) = evidence {
            awaited.push(Awaited { eval: eval.clone(), finding: finding.id.clone() });
        }
        findings.push(finding);
    }
    (awaited, findings)
}

struct Covered<'a> {
    by_audits: BTreeSet<&'a Name>,
    by_tests: BTreeSet<&'a Name>,
}

fn lacks(
    subject: &Subject,
    packet: &Packet,
    covered: &Covered,
    change: &Change,
    evidence: &Evidence,
) -> bool {
    let (model, intent) = (&change.model, &subject.plan.intent);
    let has_new_rows = subject.replaces(model) && subject.candidate.relation(model).is_some();
    match evidence {
        Evidence::Intent => {
            intent.summary.as_deref().is_none_or(|text| text.trim().is_empty())
                && intent.expect.is_empty()
        }
        Evidence::Diff => subject.replaces(model) && change.rows.is_none(),
        Evidence::Audits => has_new_rows && !covered.by_audits.contains(model),
        Evidence::Tests => has_new_rows && !covered.by_tests.contains(model),
        Evidence::Eval(name) => {
            let mut run = packet.evals.iter().filter(|eval| eval.passed.is_some());
            change.change != ChangeKind::Metadata
                && !run.any(|eval| name.as_ref().is_none_or(|name| *name == eval.name))
        }
    }
}
