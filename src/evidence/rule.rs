//! Changes to who approves what, and to code that belongs to no model. The present owners judge them.

use std::collections::{BTreeMap, BTreeSet};

use super::Subject;
use crate::compiler::Name;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::governance::{Declared, Product};
use crate::domain::requirement::{keeper_of, product_of};
use crate::domain::words;

pub fn check(subject: &Subject) -> Vec<Finding> {
    let mut findings = moved_models(subject);
    let (released, proposed) = (subject.released(), subject.proposed());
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
        let finding = Finding::new(
            Check::Rule,
            Grade::Review,
            None,
            label,
            format!("the plan {verb} {label}"),
        );
        findings.push(finding.asking(&keeper_of(label, released, proposed)));
    }
    findings.extend(changed_claims(subject));
    findings.extend(widened_grants(subject));
    findings.extend(changed_readiness(subject));
    findings
}

/// One finding for each way that models pass from one product's rules to another's.
fn moved_models(subject: &Subject) -> Vec<Finding> {
    let (released, proposed) = (subject.released(), subject.proposed());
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
    let (released, proposed) = (subject.released(), subject.proposed());
    let findings =
        proposed.governance.products.iter().filter_map(|Declared { product, models, .. }| {
            let before =
                released.governance.named(&product.name).filter(|old| old.product == *product);
            let model =
                proposed.models().map(|model| &model.name).find(|model| models.matches(model));
            let message = format!("`{}` now claims {models}", product.name);
            (before.map(|old| &old.models) != Some(models))
                .then(|| Finding::new(Check::Rule, Grade::Review, model, &product.name, message))
        });
    findings.collect()
}

/// More readers is no harmless edit of metadata.
fn widened_grants(subject: &Subject) -> Vec<Finding> {
    let findings = subject.comparison.changes.iter().filter_map(|change| {
        let [old, new] =
            [subject.released(), subject.proposed()].map(|code| code.model(&change.model));
        let gained = words::names(new?.fittings.readers.difference(&old?.fittings.readers));
        let message = format!("the plan lets {gained} read it");
        (!gained.is_empty()).then(|| {
            Finding::new(Check::Rule, Grade::Review, Some(&change.model), "grants", message)
        })
    });
    findings.collect()
}

fn changed_readiness(subject: &Subject) -> Vec<Finding> {
    let (released, proposed) = (subject.released(), subject.proposed());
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
