//! The facets that are used: the standard ones by their schemas, and Assent's own two.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::compiler::Digest;
use crate::domain::id::PlanId;
use crate::domain::links::Links;
use crate::domain::release::{Release, ReleaseNumber};

pub const PRODUCER: &str = concat!("urn:assent:", env!("CARGO_PKG_VERSION"));

/// Its key, its schema's version, and that schema's name without `Facet`.
pub struct Standard(&'static str, &'static str, &'static str);

pub const ASSERTIONS: Standard =
    Standard("dataQualityAssertions", "1-1-0", "DataQualityAssertionsDataset");
pub const COLUMN_LINEAGE: Standard = Standard("columnLineage", "1-2-0", "ColumnLineageDataset");
pub const DOCUMENTATION: Standard = Standard("documentation", "1-1-0", "DocumentationDataset");
pub const JOB_DOCUMENTATION: Standard = Standard("documentation", "1-1-0", "DocumentationJob");
pub const JOB_OWNERSHIP: Standard = Standard("ownership", "1-0-1", "OwnershipJob");
pub const LIFECYCLE: Standard =
    Standard("lifecycleStateChange", "1-0-1", "LifecycleStateChangeDataset");
pub const METRICS: Standard =
    Standard("dataQualityMetrics", "1-0-3", "DataQualityMetricsInputDataset");
pub const NOMINAL_TIME: Standard = Standard("nominalTime", "1-0-1", "NominalTimeRun");
pub const OWNERSHIP: Standard = Standard("ownership", "1-0-1", "OwnershipDataset");
pub const PARENT: Standard = Standard("parent", "1-2-0", "ParentRun");
pub const SCHEMA: Standard = Standard("schema", "1-2-0", "SchemaDataset");
pub const TAGS: Standard = Standard("tags", "1-0-0", "TagsDataset");
pub const VERSION: Standard = Standard("version", "1-0-1", "DatasetVersionDataset");

#[derive(Default, PartialEq, Serialize)]
pub struct Facets(BTreeMap<String, Value>);

impl Facets {
    pub fn add(&mut self, Standard(key, version, name): Standard, body: Value) {
        let file = format!("https://openlineage.io/spec/facets/{version}/{name}Facet.json");
        self.insert(key.into(), format!("{file}#/$defs/{name}Facet"), body);
    }

    /// `schema` is in the service's OpenAPI document.
    pub fn add_own(&mut self, links: &Links, key: &str, schema: &str, body: Value) {
        let url = format!("{}#/components/schemas/{schema}", links.to(&["openapi.json"]));
        self.insert(format!("assent_{key}"), url, body);
    }

    fn insert(&mut self, key: String, schema: String, mut body: Value) {
        (body["_producer"], body["_schemaURL"]) = (json!(PRODUCER), json!(schema));
        self.0.insert(key, body);
    }
}

/// The OpenLineage facet `assent_release`: the release that stands behind a run or a dataset.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseFacet {
    project: String,
    environment: String,
    number: ReleaseNumber,
    plan_id: PlanId,
    /// The signed record, in the API.
    url: String,
    record_digest: Option<Digest>,
    commit: Option<String>,
    approvers: Vec<FacetApprover>,
    break_glass: bool,
    rollback_of: Option<ReleaseNumber>,
}

#[derive(Serialize, ToSchema)]
struct FacetApprover {
    name: String,
    products: Vec<String>,
}

impl ReleaseFacet {
    pub(super) fn of(release: &Release, links: &Links) -> Self {
        let (project, number) = (&release.project.name, release.number);
        let approvers = release.approvers().into_iter();
        let approvers =
            approvers.map(|it| FacetApprover { name: it.person.sub, products: it.products });
        Self {
            project: project.clone(),
            environment: release.environment.clone(),
            number,
            plan_id: release.plan_id,
            url: links.to(&["v1", "projects", project, "releases", &number.to_string()]),
            record_digest: release.record_digest,
            commit: release.source.commit.clone(),
            approvers: approvers.collect(),
            break_glass: release.break_glass.is_some(),
            rollback_of: release.rollback_of,
        }
    }
}

/// The OpenLineage facet `assent_product`: the product that a dataset is part of.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProductFacet {
    pub(super) name: String,
    pub(super) version: Option<String>,
    /// Says whether it is safe to use.
    pub(super) status_url: String,
}
