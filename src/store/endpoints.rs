//! Agents' endpoints.

use sqlx::types::Json;
use sqlx::{query_as, query_scalar};

use super::{Db, Result};
use crate::domain::endpoint::Endpoint;
use crate::domain::id::ProjectId;
use crate::domain::page::{Page, Window};

impl Db {
    /// Replaces any of that name.
    pub async fn put_endpoint(&mut self, project: ProjectId, endpoint: &Endpoint) -> Result<()> {
        let put = sqlx::query(
            "INSERT INTO endpoints (project_id, name, endpoint) VALUES ($1, $2, $3)
             ON CONFLICT (project_id, name) DO UPDATE SET endpoint = excluded.endpoint",
        );
        put.bind(project)
            .bind(&endpoint.name)
            .bind(Json(endpoint))
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn delete_endpoint(
        &mut self,
        project: ProjectId,
        name: &str,
    ) -> Result<Option<Endpoint>> {
        let sql = "DELETE FROM endpoints WHERE project_id = $1 AND name = $2 RETURNING endpoint";
        self.optional(query_scalar(sql).bind(project).bind(name)).await
    }

    pub async fn endpoints(
        &mut self,
        project: ProjectId,
        window: Window,
    ) -> Result<Page<Endpoint>> {
        let sql = "SELECT position, endpoint FROM endpoints
                   WHERE project_id = $1 AND position < $2 ORDER BY position DESC LIMIT $3";
        self.page(query_as(sql).bind(project), window).await
    }

    pub async fn all_endpoints(&mut self, project: ProjectId) -> Result<Vec<Endpoint>> {
        self.all(query_scalar("SELECT endpoint FROM endpoints WHERE project_id = $1").bind(project))
            .await
    }
}
