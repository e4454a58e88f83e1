//! Keeps restricted values from those who may not see them.

use std::sync::Arc;

use super::projects::find_environment;
use super::{Caller, Result, Service};
use crate::domain::access::Action;
use crate::domain::code::Code;
use crate::domain::environment::PRODUCTION;
use crate::domain::project::Project;
use crate::domain::secrets::Secrets;
use crate::warehouse::Warehouse;

impl Service {
    pub(super) async fn production(&self, project: &Project) -> Result<Arc<Code>> {
        let release =
            find_environment(&mut self.store.read().await?, project, PRODUCTION).await?.release;
        self.released_code(project.id, release).await
    }

    /// What is restricted in work on these versions of the project.
    pub(super) async fn secrets(
        &self,
        project: &Project,
        versions: &[&Arc<Code>],
    ) -> Result<Secrets> {
        Ok(Secrets::new(&self.production(project).await?, versions))
    }

    /// The warehouse for SQL that could come across them. Errors are stored and logged, so they are
    /// withheld from stewards too.
    pub(super) async fn warehouse_for(
        &self,
        project: &Project,
        secrets: &Secrets,
    ) -> Result<Arc<dyn Warehouse>> {
        let warehouse = self.warehouse(project).await?;
        Ok(if secrets.is_empty() { warehouse } else { warehouse.discreet() })
    }
}

impl Caller {
    pub(super) fn sees_restricted(&self, project: &str) -> bool {
        self.actor.may(project, Action::SeeRestricted)
    }
}
