//! The column lineage facet.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::Scene;
use crate::compiler::{ANY_COLUMN, ColumnEdge, Model, Name, Transformation};
use crate::domain::words;

/// For each input column, the ways in which it is used.
type Inputs = BTreeMap<(Name, String), BTreeSet<Transformation>>;

impl Scene<'_> {
    /// Columns whose names are not known are left out, as the facet has no way to say "all".
    pub(super) fn column_lineage(&self, model: &Model) -> Value {
        let (mut fields, mut rows) = (BTreeMap::<_, Inputs>::new(), Inputs::new());
        for edge in self.edges(&model.name) {
            let inputs = match edge.to_column {
                _ if edge.from_column == ANY_COLUMN => continue,
                _ if edge.transformation == Transformation::Unused => continue,
                Some(column) if column == ANY_COLUMN => continue,
                Some(column) => fields.entry(column).or_default(),
                None => &mut rows,
            };
            inputs.entry((edge.from, edge.from_column)).or_default().insert(edge.transformation);
        }
        let fields =
            fields.into_iter().map(|(name, it)| (name, json!({"inputFields": self.fields(it)})));
        json!({"fields": BTreeMap::from_iter(fields), "dataset": self.fields(rows)})
    }

    /// Followed through embedded models, to what those read.
    fn edges(&self, model: &Name) -> BTreeSet<ColumnEdge> {
        let graph = &self.listing.lineup.code.project.graph;
        let embedded = graph.parents(model).into_iter().filter(|parent| self.is_embedded(parent));
        let embedded: BTreeMap<_, _> = embedded.map(|it| (it, self.edges(it))).collect();
        let mut edges: BTreeSet<_> =
            embedded.values().flatten().filter(|it| it.to_column.is_none()).cloned().collect();
        for edge in graph.column_edges(model) {
            let Some(inner) = embedded.get(&edge.from) else {
                edges.insert(edge);
                continue;
            };
            let feeding =
                inner.iter().filter(|it| it.to_column.as_ref() == Some(&edge.from_column));
            edges.extend(feeding.map(|first| ColumnEdge {
                from: first.from.clone(),
                from_column: first.from_column.clone(),
                transformation: first.transformation.max(edge.transformation),
                ..edge.clone()
            }));
        }
        edges
    }

    fn fields(&self, inputs: Inputs) -> Vec<Value> {
        let fields = inputs.into_iter().map(|((relation, column), uses)| {
            let mut field = self.dataset(&relation);
            field["field"] = json!(column);
            field["transformations"] = uses.into_iter().map(transformation).collect();
            field
        });
        fields.collect()
    }
}

fn transformation(how: Transformation) -> Value {
    let is_count = how == Transformation::Count;
    let subtype = words::label(if is_count { &Transformation::Aggregation } else { &how });
    let kind = if how.is_direct() { "DIRECT" } else { "INDIRECT" };
    json!({"type": kind, "subtype": subtype.to_uppercase(), "masking": is_count})
}
