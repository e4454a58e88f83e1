//! What a catalog asks about products: what they hold, what they promise, and who reads them.

use super::projects::find_environment;
use super::{Caller, Error, Released, Result, Service};
use crate::domain::access::Action;
use crate::domain::environment::{Environment, PRODUCTION};
use crate::domain::governance::Product;
use crate::domain::lineup::Lineup;
use crate::domain::listing::{ListedConsumer, ListedProduct, Listing, ProductReport};
use crate::domain::project::Project;
use crate::domain::status::ProductStatus;
use crate::domain::suggestion::{SuggestedConsumer, suggest};
use crate::domain::words;
use crate::integrations::odcs::Export;

/// An environment, with what it serves.
pub struct Served {
    pub project: Project,
    pub environment: Environment,
    pub lineup: Lineup,
}

impl Served {
    pub fn product(&self, name: &str) -> Result<Product> {
        let all = self.lineup.code.products();
        all.iter().find(|product| product.name == name).cloned().ok_or_else(|| {
            let hint = words::did_you_mean(name, all.iter().map(|product| &product.name));
            Error::NotFound(format!("`{}` has no product `{name}`{hint}", self.environment.name))
        })
    }

    fn listing(&self) -> Listing<'_> {
        Listing::new(&self.environment, &self.lineup)
    }
}

impl Service {
    pub(super) async fn visit(
        &self,
        caller: &Caller,
        of: Released<'_>,
        action: Action,
    ) -> Result<Served> {
        let project = self.enter(caller, of.project, action).await?;
        let name = of.environment.unwrap_or(PRODUCTION);
        let environment = find_environment(&mut self.store.read().await?, &project, name).await?;
        let lineup = self.lineup(project.id, environment.release).await?;
        Ok(Served { project, environment, lineup })
    }

    pub async fn products(&self, caller: &Caller, of: Released<'_>) -> Result<Vec<ListedProduct>> {
        let served = self.visit(caller, of, Action::ReadRecords).await?;
        let listing = served.listing();
        Ok(served.lineup.code.products().into_iter().map(|it| listing.product(it)).collect())
    }

    pub async fn products_with_status(
        &self,
        caller: &Caller,
        of: Released<'_>,
    ) -> Result<Vec<(ProductStatus, ListedProduct)>> {
        let served = self.visit(caller, of, Action::ReadRecords).await?;
        let (facts, listing) = (self.facts(&served).await?, served.listing());
        let products = served.lineup.code.products().into_iter();
        Ok(products.map(|it| (facts.status(&it.name), listing.product(it))).collect())
    }

    pub async fn product(
        &self,
        caller: &Caller,
        of: Released<'_>,
        name: &str,
    ) -> Result<ProductReport> {
        let served = self.visit(caller, of, Action::ReadRecords).await?;
        let product = served.product(name)?;
        let versions =
            self.store.read().await?.product_versions(served.environment.id, name).await?;
        Ok(served.listing().report(product, versions))
    }

    /// As YAML.
    pub async fn contract(
        &self,
        caller: &Caller,
        of: Released<'_>,
        name: &str,
        schema: Option<&str>,
    ) -> Result<String> {
        let served = self.visit(caller, of, Action::ReadRecords).await?;
        let report = &served.listing().report(served.product(name)?, vec![]);
        if let Some(schema) = schema.filter(|it| report.views.iter().all(|v| v.view.schema != *it))
        {
            return Err(Error::NotFound(format!("`{name}` has no view in the schema `{schema}`")));
        }
        let written =
            report.listed.contract.as_ref().and_then(|it| served.lineup.code.files.get(it));
        let written = written.map(String::as_str);
        let location = &self.warehouse(&served.project).await?.location();
        let export = Export { project: &served.project.name, report, location, written, schema };
        export.yaml().map_err(|cause| Error::Conflict(format!("it cannot be exported: {cause}")))
    }

    pub async fn consumers(
        &self,
        caller: &Caller,
        of: Released<'_>,
    ) -> Result<Vec<ListedConsumer>> {
        let served = self.visit(caller, of, Action::ReadRecords).await?;
        let (listing, consumers) = (served.listing(), &served.lineup.code.governance.consumers);
        Ok(consumers.iter().map(|(name, consumer)| listing.consumer(name, consumer)).collect())
    }

    pub async fn suggest_consumers(
        &self,
        caller: &Caller,
        of: Released<'_>,
    ) -> Result<Vec<SuggestedConsumer>> {
        let served = self.visit(caller, of, Action::Read).await?;
        let (listing, models) = (served.listing(), Vec::from_iter(served.lineup.snapshots.keys()));
        let views: Vec<_> = models.iter().map(|model| listing.name_of(model)).collect();
        let readers = self.warehouse(&served.project).await?.readers(&views).await?;
        let endpoints = self.store.read().await?.all_endpoints(served.project.id).await?;
        Ok(suggest(&served.lineup.code.governance, &endpoints, &models, readers))
    }
}
