//! Environments.

use sqlx::types::Json;
use sqlx::{query_as, query_scalar};
use uuid::Uuid;

use super::{Db, Result};
use crate::domain::DateTime;
use crate::domain::environment::{Environment, Freeze};
use crate::domain::id::{EnvironmentId, ProjectId};
use crate::domain::page::{Page, Window};
use crate::domain::reconciliation::Belief;
use crate::domain::release::ReleaseNumber;

impl Db {
    /// Creates it, brings it back or changes it. In each case its expiry counts from now.
    pub async fn put_environment(
        &mut self,
        project: ProjectId,
        name: &str,
        protected: bool,
        pinned: bool,
    ) -> Result<Environment> {
        let put = query_scalar(
            "INSERT INTO environments AS e (id, project_id, name, protected, pinned) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (project_id, name)
             DO UPDATE SET protected = $4, pinned = $5, deleted = false, touched_at = now()
             RETURNING to_json(e)",
        );
        self.one(put.bind(Uuid::new_v4()).bind(project).bind(name).bind(protected).bind(pinned))
            .await
    }

    pub async fn delete_environment(
        &mut self,
        id: EnvironmentId,
        next: ReleaseNumber,
    ) -> Result<()> {
        let sql = "UPDATE environments SET deleted = true, pinned = false WHERE id = $1";
        sqlx::query(sql).bind(id).execute(self.connection()).await?;
        self.empty_environment(id, next).await
    }

    /// It serves nothing from the release `next` on.
    pub async fn empty_environment(
        &mut self,
        id: EnvironmentId,
        next: ReleaseNumber,
    ) -> Result<()> {
        let sql = "WITH ended AS (UPDATE served SET until = $2 WHERE environment_id = $1 AND until IS NULL),
                   forgotten AS (DELETE FROM failures WHERE environment_id = $1)
                   UPDATE environments
                   SET release = NULL, execution_time = NULL, next_run_at = NULL, drift = '[]'
                   WHERE id = $1";
        sqlx::query(sql).bind(id).bind(next).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn set_freeze(&mut self, id: EnvironmentId, freeze: Option<&Freeze>) -> Result<()> {
        let update = sqlx::query(r#"UPDATE environments SET "freeze" = $2 WHERE id = $1"#);
        update.bind(id).bind(freeze.map(Json)).execute(self.connection()).await?;
        Ok(())
    }

    /// With its project's name.
    pub async fn environment_by_id(&mut self, id: EnvironmentId) -> Result<(String, Environment)> {
        let sql = "SELECT json_build_array(p.name, to_json(e))
                   FROM environments e JOIN projects p ON p.id = e.project_id WHERE e.id = $1";
        self.one(query_scalar(sql).bind(id)).await
    }

    /// Those that serve a release.
    pub async fn live_environments(
        &mut self,
        project: ProjectId,
        protected: bool,
    ) -> Result<Vec<Environment>> {
        let sql = "SELECT to_json(e) FROM environments e
                   WHERE project_id = $1 AND protected = $2 AND release IS NOT NULL ORDER BY name";
        self.all(query_scalar(sql).bind(project).bind(protected)).await
    }

    pub async fn beliefs(&mut self, project: ProjectId) -> Result<Vec<Belief>> {
        let sql = "SELECT json_build_object('id', e.id, 'name', name, 'release', release, 'plan', plan_id,
                       'tasks', ARRAY(SELECT task FROM jobs WHERE environment_id = e.id))
                   FROM environments e LEFT JOIN releases r ON (r.project_id, r.number) = ($1, release)
                   WHERE e.project_id = $1";
        self.all(query_scalar(sql).bind(project)).await
    }

    /// Whether it is one that other projects may read: protected, and not `project`'s own. One that
    /// this state does not know belongs to another installation.
    pub async fn is_readable_by(&mut self, id: EnvironmentId, project: ProjectId) -> Result<bool> {
        let sql = "SELECT NOT EXISTS (SELECT FROM environments WHERE id = $1 AND (project_id = $2 OR NOT protected))";
        Ok(query_scalar(sql).bind(id).bind(project).fetch_one(self.connection()).await?)
    }

    /// Whether a job holds its lock or waits for it.
    pub async fn is_locked(&mut self, id: EnvironmentId) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT FROM jobs WHERE environment_id = $1)";
        Ok(query_scalar(sql).bind(id).fetch_one(self.connection()).await?)
    }

    /// Even if it is deleted.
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
                   WHERE project_id = $1 AND NOT deleted AND position < $2
                   ORDER BY position DESC LIMIT $3";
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
