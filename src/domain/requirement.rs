//! Who must approve a plan. The rules released in the target decide, so that a plan cannot loosen
//! its own gate.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::code::Code;
use super::finding::{Finding, Grade};
use super::governance::Product;
use super::packet::Change;
use crate::compiler::{ChangeKind, Name};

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
}

/// The product whose owners answer for `model`. A new model is judged by the rules that it brings,
/// unless a released product already claims its name.
pub fn product_of(model: &Name, released: &Code, proposed: &Code) -> Product {
    let under = |code: &Code| code.model(model).map(|model| code.governance.product(model));
    under(released)
        .or_else(|| released.governance.declared(model).next().cloned())
        .or_else(|| under(proposed))
        .unwrap_or_else(Product::unowned)
}

/// One requirement for each product that is edited, moves, or has a finding to look at. A product
/// that a change only reaches is not asked.
pub fn required(
    released: &Code,
    proposed: &Code,
    changes: &[Change],
    findings: &[Finding],
) -> Vec<Requirement> {
    let edits =
        changes.iter().filter(|change| is_edit(change, released, proposed) || change.moved());
    let edits = edits.map(|change| (Some(&change.model), None));
    let findings =
        findings.iter().filter(|finding| finding.grade >= Grade::Review).map(|finding| {
            (finding.model.as_ref(), (finding.grade == Grade::Suspicious).then_some(&finding.id))
        });

    let mut asked = BTreeMap::new();
    let causes = edits.chain(findings).flat_map(|(model, suspicious)| {
        // Several released products may claim a name that no model had yet.
        let claimants =
            model.into_iter().flat_map(|name| released.governance.declared(name)).cloned();
        let product =
            model.map_or_else(Product::unowned, |name| product_of(name, released, proposed));
        claimants.chain([product]).map(move |product| (product, model, suspicious))
    });
    for (product, model, suspicious) in causes {
        let requirement = asked.entry(product.clone()).or_insert_with(|| Requirement {
            product: product.name,
            owners: product.owners,
            needed: product.approvals,
            models: BTreeSet::new(),
            must_accept: BTreeSet::new(),
        });
        requirement.models.extend(model.cloned());
        requirement.must_accept.extend(suspicious.cloned());
    }
    asked.into_values().collect()
}

/// A model that changes through its parents may have had its own metadata edited as well.
fn is_edit(change: &Change, released: &Code, proposed: &Code) -> bool {
    let [before, after] = [released, proposed]
        .map(|code| code.model(&change.model).map(|model| &model.metadata_properties));
    !matches!(change.change, ChangeKind::Indirect | ChangeKind::Restated) || before != after
}
