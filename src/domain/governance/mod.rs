//! `governance.yaml`: products, tags, row policies, metrics, consumers, and when a source is ready.

mod consumer;
mod file;
mod metric;
mod patterns;
mod product;
mod protection;
mod read;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

pub use self::consumer::{Consumer, Eval, Matcher, Prompt, Question};
pub use self::file::{ConsumerKind, Harmless, json_schema};
pub use self::metric::Metric;
pub use self::patterns::Patterns;
pub use self::product::{Declared, DiffLimits, Evidence, Product, Promises, Version, anyone_of};
pub use self::protection::{Policy, Tag};
pub use self::read::{Dangling, wants};
use super::finding::Check;
use crate::compiler::{Model, Name};

#[derive(Default)]
pub struct Governance {
    pub products: Vec<Declared>,
    pub tags: BTreeMap<String, Tag>,
    pub policies: BTreeMap<String, Policy>,
    /// With those of `METRIC` files.
    pub metrics: BTreeMap<String, Metric>,
    pub consumers: BTreeMap<String, Consumer>,
    /// Who else may approve for an owner that is a dbt group.
    groups: BTreeMap<String, BTreeSet<String>>,
    sources: BTreeMap<Name, Readiness>,
    /// Names in metrics, policies and consumers that match nothing in this code.
    pub dangling: Vec<Dangling>,
    /// The `reference` of each such name that does match.
    resolved: BTreeSet<String>,
}

/// How a source says that an interval of it is complete.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Readiness {
    /// Its loader calls the API.
    Loader,
    /// A condition, with time variables.
    When(String),
}

impl Governance {
    /// The product of `model` under these rules.
    pub fn product(&self, model: &Model) -> Product {
        let declared = self.declared(&model.name).next().map(|it| it.product.clone());
        declared.unwrap_or_else(|| {
            let mut product = Product::of_owner(model.owner.as_deref());
            let behind = model.owner.as_ref().and_then(|owner| self.groups.get(owner));
            product.owners.extend(behind.into_iter().flatten().cloned());
            product
        })
    }

    /// The declared products that claim this name, whether or not such a model exists yet.
    pub fn declared<'a>(&'a self, model: &Name) -> impl Iterator<Item = &'a Declared> + use<'a> {
        let model = model.clone();
        self.products.iter().filter(move |declared| declared.models.matches(&model))
    }

    pub fn named(&self, product: &str) -> Option<&Declared> {
        self.products.iter().find(|declared| declared.product.name == product)
    }

    pub fn promises(&self, model: &Name) -> Option<&Promises> {
        self.declared(model).next().map(|declared| &declared.promises)
    }

    pub fn policies_on<'a>(
        &'a self,
        model: &'a Name,
    ) -> impl Iterator<Item = (&'a String, &'a Policy)> {
        self.policies.iter().filter(|(_, policy)| policy.models.matches(model))
    }

    pub fn readiness(&self, source: &Name) -> Option<&Readiness> {
        self.sources.get(source)
    }

    /// Whether a source can become ready without anyone saying so.
    pub fn polls(&self) -> bool {
        self.sources.values().any(|readiness| *readiness != Readiness::Loader)
    }

    /// Whether a metric, a policy or a consumer reads something that is not there.
    pub fn dangles(&self, check: Check, name: &str) -> bool {
        self.dangling.iter().any(|it| it.reader.check == check && it.reader.name == name)
    }

    /// The dangling names that did not match in `released` either. Those are slips, and so errors.
    /// The others name what the plan takes away, which their owners must hear of.
    pub fn slips<'a>(&'a self, released: &'a Self) -> impl Iterator<Item = &'a Dangling> {
        self.dangling.iter().filter(|name| !released.resolved.contains(&name.reference))
    }
}
