//! Who must approve a plan. The rules released in the target decide, so that a plan cannot loosen
//! its own gate.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::change::Change;
use super::code::Code;
use super::finding::{Finding, Grade};
use super::governance::{Harmless, Product};
use super::packet::Packet;
use super::seal::Edits;
use crate::compiler::{ChangeKind, Digest, Name};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Requirement {
    pub product: String,
    /// Empty means any reviewer.
    pub owners: BTreeSet<String>,
    /// How many distinct people must approve.
    pub needed: u32,
    /// The product's models that the plan edits or moves.
    pub models: BTreeSet<Name>,
    /// The suspicious findings that an approval must accept.
    pub must_accept: BTreeSet<String>,
    /// The product's `auto_approve` rule under which nobody need approve.
    pub waived_by: Option<Harmless>,
    /// The ids of the findings that ask its owners.
    pub findings: BTreeSet<String>,
    /// The digest of its models' fingerprints and its rules, before and after.
    pub edits: Digest,
    /// The digest of all that its owners approve. A review counts wherever this is the same.
    pub evidence: Digest,
}

/// The product whose owners answer for `model`. A new model is judged by the rules that it brings,
/// unless a released product already claims its name.
pub fn product_of(model: &Name, released: &Code, proposed: &Code) -> Product {
    let under = |code: &Code| code.model(model).map(|model| code.governance.product(model));
    under(released)
        .or_else(|| released.governance.declared(model).next().map(|it| it.product.clone()))
        .or_else(|| under(proposed))
        .unwrap_or_else(Product::unowned)
}

/// Who answers for code that belongs to no model. For a standalone audit that is its present owner,
/// or else the owners of the first model that it guards.
pub fn keeper_of(label: &str, released: &Code, proposed: &Code) -> Product {
    match released.project.standalone(label).or(proposed.project.standalone(label)) {
        Some((owner @ Some(_), _)) => Product::of_owner(owner),
        Some((None, reads)) => {
            let guarded = reads.iter().find(|it| released.model(it).is_some());
            guarded.map_or_else(Product::unowned, |model| product_of(model, released, proposed))
        }
        None => Product::unowned(),
    }
}

/// One requirement for each product that is edited, moves, or has a finding to look at. A product
/// that a change only reaches is not asked.
pub fn required(released: &Code, proposed: &Code, packet: &Packet) -> Vec<Requirement> {
    let Packet { changes, findings, .. } = packet;
    let of_model = |model: Option<&Name>| {
        let Some(model) = model else { return vec![Product::unowned()] };
        // Several released products may claim a name that no model had yet.
        let claimants = released.governance.declared(model).map(|it| it.product.clone());
        claimants.chain([product_of(model, released, proposed)]).collect()
    };
    let (mut asked, unset) = (BTreeMap::new(), Digest::of(""));
    let mut ask = |product: Product,
                   model: Option<&Name>,
                   harmless: Option<Harmless>,
                   finding: Option<&Finding>| {
        let allowed = released.governance.named(&product.name).filter(|it| it.product == product);
        let allowed = |rule: Harmless| allowed?.promises.auto_approve.range(rule..).next().copied();
        let waived_by = harmless.and_then(allowed);
        let requirement = asked.entry(product.clone()).or_insert_with(|| Requirement {
            product: product.name,
            owners: product.owners,
            needed: product.approvals,
            models: BTreeSet::new(),
            must_accept: BTreeSet::new(),
            waived_by,
            findings: BTreeSet::new(),
            edits: unset,
            evidence: unset,
        });
        requirement.models.extend(model.cloned());
        let suspicious = finding.filter(|finding| finding.grade == Grade::Suspicious);
        requirement.must_accept.extend(suspicious.map(|finding| finding.id.clone()));
        requirement.findings.extend(finding.map(|finding| finding.id.clone()));
        requirement.waived_by = requirement.waived_by.zip(waived_by).map(|(a, b)| a.max(b));
    };
    for change in
        changes.iter().filter(|change| is_edit(change, released, proposed) || change.moved())
    {
        let model = Some(&change.model);
        of_model(model).into_iter().for_each(|product| ask(product, model, harm(change), None));
    }
    for finding in findings.iter().filter(|finding| finding.grade >= Grade::Review) {
        let further = finding.effects.iter().map(|effect| Some(&effect.model));
        for model in [finding.model.as_ref()].into_iter().chain(further) {
            let products =
                finding.asks.clone().map_or_else(|| of_model(model), |owners| vec![owners]);
            products.into_iter().for_each(|product| ask(product, model, None, Some(finding)));
        }
    }
    let edits = Edits::between(released, proposed);
    let asked = asked.into_values();
    asked.map(|it| Requirement { edits: edits.of(&it.product, &it.models), ..it }).collect()
}

/// The products, metrics and consumers that a plan reaches, but that need not approve it.
pub fn told(released: &Code, proposed: &Code, packet: &Packet) -> Vec<Product> {
    let changed = packet.changes.iter().map(|change| &change.model);
    let models = changed.chain(packet.downstream.iter().map(|it| &it.model));
    let rules = &released.governance;
    let metrics = packet.metrics.iter().filter_map(|it| Some(&rules.metrics.get(&it.name)?.owners));
    let consumers =
        packet.consumers.iter().filter_map(|it| Some(&rules.consumers.get(&it.name)?.owners));
    let reached = models.map(|model| product_of(model, released, proposed));
    let reached: BTreeSet<_> = reached.chain(metrics.chain(consumers).cloned()).collect();
    let is_asked = |product: &Product| {
        packet.requirements.iter().any(|it| it.product == product.name && it.waived_by.is_none())
    };
    reached.into_iter().filter(|product| !product.owners.is_empty() && !is_asked(product)).collect()
}

/// The narrowest `auto_approve` rule that covers a change.
fn harm(change: &Change) -> Option<Harmless> {
    match change.change {
        ChangeKind::Metadata => Some(Harmless::Metadata),
        ChangeKind::Added | ChangeKind::Removed => None,
        // A preview shows one interval, and an embedded model has no rows to compare.
        _ if change.rows.is_none() || change.preview.is_some() || change.moved() => None,
        _ => Some(Harmless::NoDataChange),
    }
}

/// A model that changes through its parents may have had its own metadata edited as well.
pub fn is_edit(change: &Change, released: &Code, proposed: &Code) -> bool {
    let [before, after] = [released, proposed]
        .map(|code| code.model(&change.model).map(|model| &model.metadata_properties));
    !matches!(change.change, ChangeKind::Indirect | ChangeKind::Restated) || before != after
}
