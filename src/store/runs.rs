//! Runs.

use sqlx::types::Json;
use sqlx::{query_as, query_scalar};

use super::{Db, Result};
use crate::domain::access::Person;
use crate::domain::id::{EnvironmentId, ProjectId, RunId};
use crate::domain::packet::AuditResult;
use crate::domain::page::{Page, Window};
use crate::domain::run::{ModelRun, Run, RunStatus};

/// A query of `run`, which is a [`Run`].
macro_rules! runs {
    ($columns:literal, $rest:literal) => {
        concat!(
            "SELECT ", $columns, " FROM (
                SELECT r.*, j.name AS project, e.name AS environment FROM runs r
                JOIN projects j ON j.id = r.project_id JOIN environments e ON e.id = r.environment_id
            ) run ", $rest
        )
    };
}

impl Db {
    pub async fn insert_run(
        &mut self,
        project: ProjectId,
        environment: EnvironmentId,
        run: &Run,
    ) -> Result<()> {
        sqlx::query(
            "INSERT INTO runs (id, project_id, environment_id, status, execution_time, starter, created_at, selectors)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        )
        .bind(run.id)
        .bind(project)
        .bind(environment)
        .bind(run.status)
        .bind(run.execution_time)
        .bind(run.starter.as_ref().map(Json))
        .bind(run.created_at)
        .bind(&run.selectors)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// False if the run has been cancelled, so that the work is no longer wanted.
    pub async fn save_models(&mut self, id: RunId, models: &[ModelRun]) -> Result<bool> {
        let sql = "UPDATE runs SET models = $2 WHERE id = $1 RETURNING cancelled_by IS NULL";
        Ok(query_scalar(sql).bind(id).bind(Json(models)).fetch_one(self.connection()).await?)
    }

    /// False if it has ended.
    pub async fn cancel_run(&mut self, id: RunId, by: &Person) -> Result<bool> {
        let cancel = sqlx::query(
            "UPDATE runs SET cancelled_by = coalesce(cancelled_by, $2) WHERE id = $1 AND status = $3",
        );
        let cancel = cancel.bind(id).bind(Json(by)).bind(RunStatus::Running);
        Ok(cancel.execute(self.connection()).await?.rows_affected() == 1)
    }

    /// Without `results`, it keeps those that it has reported so far.
    pub async fn finish_run(
        &mut self,
        id: RunId,
        results: Option<(&[ModelRun], &[AuditResult])>,
        error: Option<&str>,
    ) -> Result<()> {
        sqlx::query(
            "UPDATE runs SET status = $2, models = coalesce($3, models), audits = coalesce($4, audits),
                             error = $5, finished_at = now()
             WHERE id = $1",
        )
        .bind(id)
        .bind(if error.is_some() { RunStatus::Failed } else { RunStatus::Succeeded })
        .bind(results.map(|(models, _)| Json(models)))
        .bind(results.map(|(_, audits)| Json(audits)))
        .bind(error)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn run(&mut self, id: RunId) -> Result<Option<Run>> {
        self.optional(query_scalar(runs!("to_json(run)", "WHERE id = $1")).bind(id)).await
    }

    pub async fn runs(
        &mut self,
        project: ProjectId,
        environment: Option<&str>,
        window: Window,
    ) -> Result<Page<Run>> {
        let sql = runs!(
            "position, to_json(run)",
            "WHERE project_id = $1 AND ($2::text IS NULL OR environment = $2) AND position < $3
             ORDER BY position DESC LIMIT $4"
        );
        self.page(query_as(sql).bind(project).bind(environment), window).await
    }
}
