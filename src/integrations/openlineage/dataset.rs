//! Views and sources as datasets.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Scene;
use super::facet::{self, Facets, ProductFacet};
use crate::compiler::{Kind, Model, Name};
use crate::domain::listing::Location;
use crate::domain::record::evidence::RecordedAudit;

impl Scene<'_> {
    pub(super) fn dataset(&self, relation: &Name) -> Value {
        let Location { engine, host, port, database } = self.location;
        let Name { schema, table } = self.listing.name_of(relation);
        json!({"namespace": format!("{engine}://{host}:{port}"), "name": format!("{database}.{schema}.{table}")})
    }

    /// An embedded model is no dataset, so what it reads stands in for it.
    pub(super) fn inputs(&self, model: &Model) -> Vec<Value> {
        let code = &self.listing.lineup.code;
        let (mut seen, mut pending, mut inputs) = (BTreeSet::new(), vec![&model.name], vec![]);
        while let Some(reader) = pending.pop() {
            let graph = &code.project.graph;
            let reads = graph.parents(reader).into_iter().chain(graph.sources(reader));
            for read in reads.filter(|read| seen.insert(*read)) {
                if self.is_embedded(read) {
                    pending.push(read);
                    continue;
                }
                let (mut dataset, mut facets) = (self.dataset(read), Facets::default());
                if let Some(columns) = code.catalog.relations.get(read) {
                    facets.add(facet::SCHEMA, json!({"fields": columns}));
                }
                dataset["facets"] = json!(facets);
                inputs.push(dataset);
            }
        }
        inputs
    }

    pub(super) fn is_embedded(&self, relation: &Name) -> bool {
        self.listing.lineup.code.model(relation).is_some_and(|it| it.kind == Kind::Embedded)
    }

    pub(super) fn output(&self, model: &Model, state: Option<&str>) -> Value {
        let mut facets = self.description(model);
        facets.add(facet::COLUMN_LINEAGE, self.column_lineage(model));
        if let Some(snapshot) = self.listing.lineup.snapshots.get(&model.name) {
            facets.add(facet::VERSION, json!({"datasetVersion": snapshot.id}));
        }
        if let Some(state) = state {
            facets.add(facet::LIFECYCLE, json!({"lifecycleStateChange": state}));
        }
        facets.add_own(self.links, "release", "ReleaseFacet", self.release_facet.clone());
        let mut dataset = self.dataset(&model.name);
        dataset["facets"] = json!(facets);
        dataset
    }

    /// A facet that is sent again replaces the old one, so an empty list is sent too.
    pub(super) fn description(&self, model: &Model) -> Facets {
        let mut facets = Facets::default();
        let Some(view) = self.listing.view(model) else { return facets };
        let fields = view.columns.iter().map(|column| {
            let mut field = json!({"name": column.name, "type": column.data_type});
            column.description.iter().for_each(|text| field["description"] = json!(text));
            field
        });
        facets.add(facet::SCHEMA, json!({"fields": Vec::from_iter(fields)}));
        facets.add(facet::OWNERSHIP, self.ownership(model));
        let own =
            view.tags.iter().map(|tag| json!({"key": tag, "value": "true", "source": "MODEL"}));
        let spread = view.columns.iter().flat_map(|column| {
            let tag = |tag| json!({"key": tag, "value": "true", "source": "LINEAGE", "field": column.name});
            column.tags.iter().map(tag)
        });
        facets.add(facet::TAGS, json!({"tags": Vec::from_iter(own.chain(spread))}));
        if let Some(description) = &view.description {
            facets.add(facet::DOCUMENTATION, json!({"description": description}));
        }

        let rules = &self.listing.lineup.code.governance;
        let (project, name) = (&self.release.project.name, rules.product(model).name);
        let product = ProductFacet {
            version: rules.promises(&model.name).and_then(|it| Some(it.version?.to_string())),
            status_url: self.links.to(&["v1", "projects", project, "products", &name, "status"]),
            name,
        };
        facets.add_own(self.links, "product", "ProductFacet", json!(product));
        facets
    }

    pub(super) fn ownership(&self, model: &Model) -> Value {
        let owners = self.listing.lineup.code.governance.product(model).owners;
        json!({"owners": Vec::from_iter(owners.iter().map(|name| json!({"name": name})))})
    }

    pub(super) fn audited(
        &self,
        model: &Model,
        audits: &[&RecordedAudit],
        rows: Option<u64>,
    ) -> Value {
        let assertions = audits.iter().map(|audit| {
            let severity = if audit.blocking { "error" } else { "warn" };
            json!({"assertion": audit.name, "success": audit.failing_rows == Some(0), "severity": severity})
        });
        let mut facets = Facets::default();
        facets.add(facet::ASSERTIONS, json!({"assertions": Vec::from_iter(assertions)}));
        if let Some(rows) = rows {
            facets.add(facet::METRICS, json!({"rowCount": rows, "columnMetrics": {}}));
        }
        let mut dataset = self.dataset(&model.name);
        dataset["inputFacets"] = json!(facets);
        dataset
    }
}
