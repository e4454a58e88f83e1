//! Environments.

use sqlx::{query_as, query_scalar};
use uuid::Uuid;

use super::{Db, Result};
use crate::domain::DateTime;
use crate::domain::environment::Environment;
use crate::domain::id::{EnvironmentId, ProjectId};
use crate::domain::page::{Page, Window};

impl Db {
    pub async fn insert_environment(
        &mut self,
        project: ProjectId,
        name: &str,
        protected: bool,
    ) -> Result<Environment> {
        let sql = "INSERT INTO environments AS e (id, project_id, name, protected)
                   VALUES ($1, $2, $3, $4) RETURNING to_json(e)";
        self.one(query_scalar(sql).bind(Uuid::new_v4()).bind(project).bind(name).bind(protected))
            .await
    }

    pub async fn environment(
        &mut self,
        project: ProjectId,
        name: &str,
    ) -> Result<Option<Environment>> {
        let sql = "SELECT to_json(e) FROM environments e WHERE project_id = $1 AND name = $2";
        self.optional(query_scalar(sql).bind(project).bind(name)).await
    }

    pub async fn environments(
        &mut self,
        project: ProjectId,
        window: Window,
    ) -> Result<Page<Environment>> {
        let sql = "SELECT position, to_json(e) FROM environments e
                   WHERE project_id = $1 AND position < $2 ORDER BY position DESC LIMIT $3";
        self.page(query_as(sql).bind(project), window).await
    }

    /// An environment's clock only moves forward.
    pub async fn advance_environment(&mut self, id: EnvironmentId, time: DateTime) -> Result<()> {
        sqlx::query(
            "UPDATE environments SET execution_time = greatest(execution_time, $2) WHERE id = $1",
        )
        .bind(id)
        .bind(time)
        .execute(self.connection())
        .await?;
        Ok(())
    }
}
