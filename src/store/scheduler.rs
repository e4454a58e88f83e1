//! When runs are due, and how far their sources are loaded.

use std::collections::BTreeMap;
use std::time::Duration;

use sqlx::query_scalar;
use uuid::Uuid;

use super::{Db, Result};
use crate::compiler::Name;
use crate::domain::DateTime;
use crate::domain::id::{EnvironmentId, ProjectId};

impl Db {
    /// How long until a run, a sweep or a promotion is due. Zero if one is.
    pub async fn next_due(&mut self) -> Result<Option<Duration>> {
        let sql = "SELECT extract(epoch FROM least(
                       (SELECT min(next_run_at) FROM environments e JOIN projects p ON p.id = e.project_id
                        WHERE p.scheduler AND e.protected),
                       (SELECT min(swept_at) + interval '1 hour' FROM projects),
                       (SELECT now() FROM plans WHERE auto_promote AND status = 'approved' LIMIT 1)
                   ) - now())::float8";
        let seconds: Option<f64> = query_scalar(sql).fetch_one(self.connection()).await?;
        Ok(seconds.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default()))
    }

    pub async fn due_environments(&mut self) -> Result<Vec<EnvironmentId>> {
        let sql = "SELECT e.id FROM environments e JOIN projects p ON p.id = e.project_id
                   WHERE p.scheduler AND e.protected AND e.next_run_at <= now()";
        let due: Vec<Uuid> = query_scalar(sql).fetch_all(self.connection()).await?;
        Ok(due.into_iter().map(Into::into).collect())
    }

    /// True for one caller only, and for none while the environment is busy. Should that run never
    /// say when the next is due, one follows in five minutes.
    pub async fn claim_tick(&mut self, id: EnvironmentId) -> Result<bool> {
        let claim = sqlx::query(
            "UPDATE environments SET next_run_at = now() + interval '5 minutes'
             WHERE id = $1 AND next_run_at <= now() AND NOT EXISTS (SELECT FROM jobs WHERE environment_id = $1)",
        );
        Ok(claim.bind(id).execute(self.connection()).await?.rows_affected() == 1)
    }

    /// A loader's call during the run has already made it due again, and that stands.
    pub async fn schedule(
        &mut self,
        id: EnvironmentId,
        tick: Option<DateTime>,
        retry: bool,
    ) -> Result<()> {
        let sql = "UPDATE environments SET next_run_at = least($2, CASE WHEN $3 THEN now() + interval '5 minutes' END)
                   WHERE id = $1 AND next_run_at > now()";
        sqlx::query(sql).bind(id).bind(tick).bind(retry).execute(self.connection()).await?;
        Ok(())
    }

    /// Gives how far the source now reaches, and wakes the scheduler.
    pub async fn mark_loaded(
        &mut self,
        project: ProjectId,
        source: &Name,
        through: DateTime,
    ) -> Result<DateTime> {
        let mark = query_scalar(
            "WITH woken AS (UPDATE environments SET next_run_at = now() WHERE project_id = $1 AND release IS NOT NULL)
             INSERT INTO loaded AS l VALUES ($1, $2, $3)
             ON CONFLICT (project_id, source) DO UPDATE SET through = greatest(l.through, $3) RETURNING through",
        );
        Ok(mark
            .bind(project)
            .bind(source.to_string())
            .bind(through)
            .fetch_one(self.connection())
            .await?)
    }

    pub async fn loaded(&mut self, project: ProjectId) -> Result<BTreeMap<Name, DateTime>> {
        let sql = "SELECT coalesce(json_object_agg(source, through), '{}') FROM loaded WHERE project_id = $1";
        self.one(query_scalar(sql).bind(project)).await
    }
}
