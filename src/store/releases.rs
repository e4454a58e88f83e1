//! Release records. They are written once and never changed.

use sqlx::types::Json;
use sqlx::{query_as, query_scalar};

use super::{Db, Result};
use crate::compiler::Name;
use crate::domain::DateTime;
use crate::domain::id::{EnvironmentId, ProjectId};
use crate::domain::page::{Page, Window};
use crate::domain::record::statement::Record;
use crate::domain::release::{Release, ReleaseNumber};

impl Db {
    /// The caller holds the project's lock, which keeps the numbers free of gaps and repeats.
    pub async fn next_release_number(&mut self, project: ProjectId) -> Result<ReleaseNumber> {
        let sql = "SELECT coalesce(max(number), 0) + 1 FROM releases WHERE project_id = $1";
        Ok(query_scalar(sql).bind(project).fetch_one(self.connection()).await?)
    }

    /// Stores the record, and makes it the one that the environment serves.
    pub async fn insert_release(
        &mut self,
        environment: EnvironmentId,
        Record { release, envelope, .. }: &Record,
    ) -> Result<()> {
        sqlx::query(
            "WITH record AS (INSERT INTO releases VALUES ($1, $2, $3, $4, $5, $6, $7))
             UPDATE environments SET release = $2, deleted = false, next_run_at = now(), touched_at = now()
             WHERE id = $3",
        )
        .bind(release.project.id)
        .bind(release.number)
        .bind(environment)
        .bind(release.plan_id)
        .bind(Json(release))
        .bind(envelope.line())
        .bind(release.released_at)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn release(
        &mut self,
        project: ProjectId,
        number: ReleaseNumber,
    ) -> Result<Option<Release>> {
        let sql = "SELECT record FROM releases WHERE project_id = $1 AND number = $2";
        self.optional(query_scalar(sql).bind(project).bind(number)).await
    }

    /// The release that the environment served at `time`.
    pub async fn release_at(
        &mut self,
        project: ProjectId,
        environment: EnvironmentId,
        time: DateTime,
    ) -> Result<Option<Release>> {
        let sql = "SELECT record FROM releases
                   WHERE project_id = $1 AND environment_id = $2 AND released_at <= $3
                   ORDER BY number DESC LIMIT 1";
        self.optional(query_scalar(sql).bind(project).bind(environment).bind(time)).await
    }

    /// Of `release` and those that it builds on, the ones that list a change to `model`, newest first.
    pub async fn history_of(
        &mut self,
        project: ProjectId,
        release: ReleaseNumber,
        model: &Name,
    ) -> Result<Vec<ReleaseNumber>> {
        let sql = "WITH RECURSIVE line (number) AS (
                       SELECT $2
                       UNION ALL
                       SELECT p.base_release FROM line
                       JOIN releases r ON (r.project_id, r.number) = ($1, line.number)
                       JOIN plans p ON p.id = r.plan_id)
                   SELECT number FROM line JOIN releases USING (number)
                   WHERE project_id = $1 AND record->'changes' @> $3 ORDER BY number DESC";
        let change = Json(serde_json::json!([{"model": model}]));
        let query = query_scalar(sql).bind(project).bind(release).bind(change);
        Ok(query.fetch_all(self.connection()).await?)
    }

    pub async fn releases(
        &mut self,
        project: ProjectId,
        environment: Option<EnvironmentId>,
        window: Window,
    ) -> Result<Page<Release>> {
        let sql = "SELECT number::bigint, record FROM releases
                   WHERE project_id = $1 AND ($2::uuid IS NULL OR environment_id = $2) AND number < $3
                   ORDER BY releases.number DESC LIMIT $4";
        self.page(query_as(sql).bind(project).bind(environment), window).await
    }
}
