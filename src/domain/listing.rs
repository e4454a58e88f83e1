//! Products and consumers as a catalog lists them. No value from the data is in them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::DateTime;
use super::environment::Environment;
use super::governance::{Consumer, ConsumerKind, Product};
use super::lineup::Lineup;
use super::reads::Reads;
use super::release::ReleaseNumber;
use super::spread::Spread;
use crate::compiler::{ANY_COLUMN, Model, Name};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ListedProduct {
    #[serde(flatten)]
    pub product: Product,
    pub version: Option<String>,
    /// The file of its contract.
    pub contract: Option<String>,
    /// How old its data may be.
    pub freshness_seconds: Option<u64>,
    pub models: Vec<Name>,
    /// Those that read its models.
    pub metrics: Vec<String>,
    pub consumers: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ProductReport {
    #[serde(flatten)]
    pub listed: ListedProduct,
    pub environment: String,
    pub release: Option<ReleaseNumber>,
    /// One for each model that is not embedded.
    pub views: Vec<ListedView>,
    /// Newest first.
    pub versions: Vec<ProductVersion>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ProductVersion {
    pub version: String,
    /// The release that brought it.
    pub release: ReleaseNumber,
    pub released_at: DateTime,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ListedView {
    pub model: Name,
    /// What to query.
    pub view: Name,
    pub kind: String,
    pub description: Option<String>,
    /// The model's own.
    pub tags: BTreeSet<String>,
    pub grain: Vec<String>,
    pub columns: Vec<ListedColumn>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ListedColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub data_type: String,
    pub description: Option<String>,
    /// Those that lineage brings to it.
    pub tags: Vec<String>,
    pub restricted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ListedConsumer {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ConsumerKind,
    pub owners: BTreeSet<String>,
    /// Models and columns.
    pub reads: Vec<String>,
    pub products: BTreeSet<String>,
    pub evals: Vec<String>,
}

/// Where a warehouse is, as catalogs name it.
#[derive(Clone, Debug)]
pub struct Location {
    pub engine: &'static str,
    pub host: String,
    pub port: u16,
    pub database: String,
}

/// What an environment serves, ready to be described.
pub struct Listing<'a> {
    pub environment: &'a Environment,
    pub lineup: &'a Lineup,
    /// Each tag's name, whether it is restricted, and where it has spread.
    tags: Vec<(&'a String, bool, Spread)>,
}

impl<'a> Listing<'a> {
    pub fn new(environment: &'a Environment, lineup: &'a Lineup) -> Self {
        let code = &lineup.code;
        let tags = code.governance.tags.iter();
        let tags = tags.map(|(name, tag)| (name, tag.restricted, Spread::of(tag, code, code)));
        Self { environment, lineup, tags: tags.collect() }
    }

    pub fn product(&self, product: Product) -> ListedProduct {
        let code = &self.lineup.code;
        let promises = code.governance.named(&product.name).map(|it| &it.promises);
        let models: Vec<_> = code.models_of(&product.name).map(|it| it.name.clone()).collect();
        let is_reader = |reads: &Reads| reads.relations().any(|read| models.contains(read));
        let metrics = code.governance.metrics.iter().filter(|(_, it)| is_reader(&it.reads));
        let consumers = code.governance.consumers.iter().filter(|(_, it)| is_reader(&it.reads));
        ListedProduct {
            version: promises.and_then(|it| it.version).map(|version| version.to_string()),
            contract: promises.and_then(|it| Some(it.contract.as_ref()?.file.clone())),
            freshness_seconds: promises.and_then(|it| Some(it.freshness?.as_secs())),
            metrics: metrics.map(|(name, _)| name.clone()).collect(),
            consumers: consumers.map(|(name, _)| name.clone()).collect(),
            models,
            product,
        }
    }

    pub fn report(&self, product: Product, versions: Vec<ProductVersion>) -> ProductReport {
        let views = self.lineup.code.models_of(&product.name).filter_map(|it| self.view(it));
        ProductReport {
            views: views.collect(),
            listed: self.product(product),
            environment: self.environment.name.clone(),
            release: self.environment.release,
            versions,
        }
    }

    /// `None` for an embedded model.
    pub fn view(&self, model: &Model) -> Option<ListedView> {
        let snapshot = self.lineup.snapshots.get(&model.name)?;
        let columns = snapshot.columns.iter().map(|column| {
            let tags = self.tags.iter().filter(|(.., it)| it.covers(&model.name, &column.name));
            ListedColumn {
                name: column.name.clone(),
                data_type: column.data_type.clone(),
                description: model.fittings.column_descriptions.get(&column.name).cloned(),
                restricted: tags.clone().any(|(_, restricted, _)| *restricted),
                tags: tags.map(|(name, ..)| name.to_string()).collect(),
            }
        });
        Some(ListedView {
            model: model.name.clone(),
            view: self.name_of(&model.name),
            kind: model.kind.name().into(),
            description: model.fittings.description.clone(),
            tags: model.tags.clone(),
            grain: model.grains.first().cloned().unwrap_or_default(),
            columns: columns.collect(),
        })
    }

    /// A source has the same name everywhere.
    pub fn name_of(&self, relation: &Name) -> Name {
        let code = &self.lineup.code;
        match code.model(relation) {
            Some(_) => self.environment.view_name(relation, code.project.environment_suffix),
            None => relation.clone(),
        }
    }

    pub fn consumer(&self, name: &str, consumer: &Consumer) -> ListedConsumer {
        let code = &self.lineup.code;
        let reads = consumer.reads.columns().map(|read| match read.column == ANY_COLUMN {
            true => read.relation.to_string(),
            false => read.to_string(),
        });
        let models = consumer.reads.relations().filter_map(|read| code.model(read));
        ListedConsumer {
            name: name.into(),
            kind: consumer.kind,
            owners: consumer.owners.owners.clone(),
            reads: reads.collect(),
            products: models.map(|model| code.governance.product(model).name).collect(),
            evals: consumer.evals.keys().cloned().collect(),
        }
    }
}
