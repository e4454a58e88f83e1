//! Changes to who approves what, and to code that belongs to no model. The present owners judge them.

use std::collections::{BTreeMap, BTreeSet};

use super::Subject;
use crate::compiler::Name;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::governance::Product;
use crate::domain::requirement::product_of;
use crate::domain::words;

pub fn check(subject: &Subject) -> Vec<Finding> {
    let mut findings = moved_models(subject);
    let (released, proposed) = (&subject.served.code, &subject.candidate.code);
    // The first release has nothing to loosen; the owners of its models approve all of it.
    if released.project.models.is_empty() && !proposed.project.models.is_empty() {
        return findings;
    }
    let (old, new) = (&released.project.properties, &proposed.project.properties);
    for label in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
        let verb = match (old.get(label), new.get(label)) {
            (old, new) if old == new => continue,
            (None, _) => "adds",
            (_, None) => "removes",
            _ => "changes",
        };
        findings.push(Finding::new(
            Check::Rule,
            Grade::Review,
            None,
            label,
            format!("the plan {verb} {label}"),
        ));
    }
    findings.extend(changed_claims(subject));
    findings.extend(changed_readiness(subject));
    findings
}

/// One finding for each way that models pass from one product's rules to another's.
fn moved_models(subject: &Subject) -> Vec<Finding> {
    let (released, proposed) = (&subject.served.code, &subject.candidate.code);
    let mut moves: BTreeMap<(Product, Product), Vec<&Name>> = BTreeMap::new();
    for model in proposed.models() {
        let (from, to) =
            (product_of(&model.name, released, proposed), proposed.governance.product(model));
        if from != to {
            moves.entry((from, to)).or_default().push(&model.name);
        }
    }
    let findings = moves.into_iter().map(|((from, to), models)| {
        let message = format!("approval of {} passes from {from} to {to}", words::names(&models));
        Finding::new(Check::Rule, Grade::Review, models.first().copied(), &to.to_string(), message)
    });
    findings.collect()
}

/// A product's patterns also decide who approves models that do not exist yet.
fn changed_claims(subject: &Subject) -> Vec<Finding> {
    let (released, proposed) = (&subject.served.code, &subject.candidate.code);
    let before = released.governance.rules();
    let findings = proposed.governance.rules().into_iter().filter_map(|(product, now)| {
        let patterns = before.iter().find(|(old, _)| *old == product).map(|(_, patterns)| patterns);
        let model = proposed
            .models()
            .find(|model| proposed.governance.product(model) == *product)
            .map(|model| &model.name);
        let message = format!("`{}` now claims {}", product.name, words::names(&now));
        (patterns != Some(&now))
            .then(|| Finding::new(Check::Rule, Grade::Review, model, &product.name, message))
    });
    findings.collect()
}

fn changed_readiness(subject: &Subject) -> Vec<Finding> {
    let (released, proposed) = (&subject.served.code, &subject.candidate.code);
    let reads = proposed.models().flat_map(|model| {
        proposed.project.graph.sources(&model.name).into_iter().map(move |s| (model, s))
    });
    let changed = reads.filter(|(_, source)| {
        released.governance.readiness(source) != proposed.governance.readiness(source)
    });
    let findings = changed.map(|(model, source)| {
        let message = format!("the plan changes when its source `{source}` is ready");
        Finding::new(Check::Rule, Grade::Review, Some(&model.name), &source.to_string(), message)
    });
    findings.collect()
}
