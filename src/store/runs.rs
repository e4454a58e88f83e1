//! Runs.

use sqlx::types::Json;
use sqlx::{query_as, query_scalar};

use super::{Db, Result};
use crate::domain::id::{EnvironmentId, ProjectId, RunId};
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
            "INSERT INTO runs (id, project_id, environment_id, status, execution_time, starter, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
        )
        .bind(run.id)
        .bind(project)
        .bind(environment)
        .bind(run.status)
        .bind(run.execution_time)
        .bind(Json(&run.starter))
        .bind(run.created_at)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn finish_run(
        &mut self,
        id: RunId,
        models: &[ModelRun],
        error: Option<&str>,
    ) -> Result<()> {
        sqlx::query(
            "UPDATE runs SET status = $2, models = $3, error = $4, finished_at = now() WHERE id = $1",
        )
        .bind(id)
        .bind(if error.is_some() { RunStatus::Failed } else { RunStatus::Succeeded })
        .bind(Json(models))
        .bind(error)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn run(&mut self, id: RunId) -> Result<Option<Run>> {
        self.optional(query_scalar(runs!("to_json(run)", "WHERE id = $1")).bind(id)).await
    }

    pub async fn runs(&mut self, project: ProjectId, window: Window) -> Result<Page<Run>> {
        let sql = runs!(
            "position, to_json(run)",
            "WHERE project_id = $1 AND position < $2 ORDER BY position DESC LIMIT $3"
        );
        self.page(query_as(sql).bind(project), window).await
    }
}
