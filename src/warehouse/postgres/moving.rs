//! PostgreSQL can rename and redefine inside a transaction, so it can hand names over.

use std::collections::BTreeMap;

use async_trait::async_trait;

use super::{Postgres, eject, handover, incumbent, reconcile, sqlmesh};
use crate::compiler::{Column, Name};
use crate::domain::ejection::Departure;
use crate::domain::job::Fence;
use crate::domain::swap::{Marker, Obstacle};
use crate::domain::takeover::sqlmesh::Built;
use crate::warehouse::{Login, Moving, Result};

#[async_trait]
impl Moving for Postgres {
    fn restoration(&self, name: &Name, aside: &Name) -> String {
        handover::restoration(name, aside)
    }

    async fn built_by_sqlmesh(&self, schema: &str) -> Result<Built> {
        sqlmesh::built(self.builder.session().await?, schema).await
    }

    async fn built_under(&self, views: &[&Name]) -> Result<Built> {
        reconcile::built_under(&mut self.publisher.session().await?, &self.naming, views).await
    }

    async fn has_rows(&self, relation: &Name, condition: Option<&str>) -> Result<bool> {
        let session = &mut self.builder.session().await?;
        incumbent::has_rows(session, relation, condition.unwrap_or("true")).await
    }

    async fn checksum(&self, login: Login, relation: &Name, columns: &[Column]) -> Result<i64> {
        incumbent::checksum(&mut self.login(login).session().await?, relation, columns).await
    }

    async fn obstacles_to_leaving(&self, departure: &Departure) -> Result<Vec<Obstacle>> {
        Ok(eject::survey(self, &mut self.publisher.session().await?, departure).await?.obstacles)
    }

    async fn eject(
        &self,
        fence: Fence,
        departure: &Departure,
        staged: &BTreeMap<Name, Name>,
        from: Marker,
    ) -> Result<()> {
        eject::eject(self, fence, departure, staged, from).await
    }
}
