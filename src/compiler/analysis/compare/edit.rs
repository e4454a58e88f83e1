//! What was done to one model's own code.

use std::collections::{BTreeMap, BTreeSet};

use super::difference::{Difference, list};
use super::{Category, Version};
use crate::compiler::analysis::node::{Node, named_by};
use crate::compiler::{Digest, Kind, Model, Name};

pub(super) struct Edit {
    /// What the edit does to the model's output.
    pub own: Difference,
    /// What other columns in its inputs do to it, as through `*`.
    pub reshaped: Difference,
    pub properties: Vec<&'static str>,
    pub reasons: Vec<String>,
}

impl Edit {
    /// `None` unless both versions have the model.
    pub fn of(name: &Name, before: Version, after: Version) -> Option<Self> {
        let (old_model, old) = before.models.get(name).zip(before.graph.nodes.get(name))?;
        let (model, new) = after.models.get(name).zip(after.graph.nodes.get(name))?;
        let edited = (old.written != new.written).then(|| over_old_inputs(model, before, after));
        let edited = edited.as_ref().unwrap_or(old);
        let total = Difference::between(&old.shape, &new.shape);
        let (own, reshaped) = total.split(&Difference::between(&old.shape, &edited.shape));

        let is_seed = matches!(model.kind, Kind::Seed(_));
        let is_rewritten = old.whole != edited.whole || (!own.is_empty() && old.text != new.text);
        let mut reasons = match &new.unanalysed {
            Some(why) if is_rewritten => {
                vec![format!("its query changed, and is not analysed: {why}")]
            }
            _ if is_rewritten && own.is_empty() => {
                vec!["its query changed where no output depends on it".to_owned()]
            }
            _ => own.sentences(if is_seed { "values" } else { "expression" }),
        };
        let mut properties = differing(&old_model.data_properties, &model.data_properties);
        properties.extend(differing(&old_model.metadata_properties, &model.metadata_properties));
        let mut properties = Vec::from_iter(properties);
        reasons.extend((!properties.is_empty()).then(|| format!("{} changed", list(&properties))));
        properties.extend(is_rewritten.then_some(if is_seed { "values" } else { "query" }));
        Some(Self { own, reshaped, properties, reasons })
    }

    /// `None` where the edit leaves the output alone.
    pub fn category(&self) -> Option<Category> {
        let category =
            if self.own.is_breaking() { Category::Breaking } else { Category::NonBreaking };
        (!self.own.is_empty()).then_some(category)
    }
}

/// The new code over the old inputs' columns, which tells an edit from what comes from upstream.
fn over_old_inputs(model: &Model, before: Version, after: Version) -> Node {
    let was_read: BTreeSet<_> = before.graph.inputs(&model.name).collect();
    let shape_of =
        |name: &Name| if was_read.contains(name) { before } else { after }.graph.shape_of(name);
    let catalog = &after.graph.catalog;
    Node::new(model, named_by(model).keys(), &shape_of, catalog, &mut Vec::new())
}

fn differing(
    before: &BTreeMap<&'static str, Digest>,
    after: &BTreeMap<&'static str, Digest>,
) -> BTreeSet<&'static str> {
    let names = before.keys().chain(after.keys()).copied();
    names.filter(|name| before.get(name) != after.get(name)).collect()
}
