//! The job queue: `SKIP LOCKED` to share it, leases to survive a worker, fences to outlast one.

use std::time::Duration;

use sqlx::query_scalar;
use sqlx::types::Json;
use uuid::Uuid;

use super::{Db, Error, Result, Store};
use crate::domain::id::{EnvironmentId, ProjectId};
use crate::domain::job::{Fence, Job, Task};
use crate::turns::Shares;

impl Db {
    /// A job that names an environment holds its lock until it is finished, also between attempts.
    /// The caller holds the project's lock, so such jobs commit in the order of their positions.
    pub async fn enqueue(
        &mut self,
        project: ProjectId,
        task: Task,
        lock: Option<EnvironmentId>,
    ) -> Result<()> {
        sqlx::query(
            "INSERT INTO jobs (id, project_id, task, environment_id) VALUES ($1, $2, $3, $4)",
        )
        .bind(Uuid::new_v4())
        .bind(project)
        .bind(Json(task))
        .bind(lock)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// Removes the job, in the transaction that records its result.
    pub async fn finish(&mut self, fence: Fence) -> Result<()> {
        let delete = sqlx::query("DELETE FROM jobs WHERE id = $1 AND attempt = $2");
        let deleted = delete.bind(fence.job).bind(fence.attempt).execute(self.connection()).await?;
        held(deleted.rows_affected())
    }
}

impl Store {
    /// Takes a job that is free, or whose last holder's lease has lapsed: the oldest of the projects
    /// that have fewest of this process's `shares`.
    pub async fn claim(&self, lease: Duration, shares: &Shares<ProjectId>) -> Result<Option<Job>> {
        let claim = query_scalar(
            "UPDATE jobs SET attempt = attempt + 1, leased = true, available_at = now() + make_interval(secs => $1)
             WHERE id = (
                 SELECT id FROM jobs j
                 WHERE available_at <= now() AND NOT ($3 AND project_id = ANY($2)) AND NOT EXISTS (
                     SELECT FROM jobs WHERE environment_id = j.environment_id AND position < j.position)
                 ORDER BY cardinality(array_positions($2, project_id)), position
                 LIMIT 1 FOR UPDATE SKIP LOCKED)
             RETURNING json_build_object(
                 'job', id, 'attempt', attempt, 'project', project_id, 'task', task, 'failures', failures)",
        );
        let busy = Vec::from_iter(shares.holders.iter().map(|project| project.0));
        let claim = claim.bind(lease.as_secs_f64()).bind(busy).bind(shares.is_crowded());
        self.read().await?.optional(claim).await
    }

    /// How long until a lease lapses or a backoff ends. Another worker may be about to take a job that
    /// is free, and to die with its `lease`.
    pub async fn next_available(&self, lease: Duration) -> Result<Option<Duration>> {
        let sql = "SELECT min(CASE WHEN available_at > now()
                                   THEN extract(epoch FROM available_at - now())::float8 ELSE $1 END)
                   FROM jobs";
        let query = query_scalar(sql).bind(lease.as_secs_f64());
        let seconds: Option<f64> = query.fetch_one(&self.pool).await?;
        Ok(seconds.map(Duration::from_secs_f64))
    }

    /// Keeps other workers off the job for `time` from now.
    pub async fn hold(&self, fence: Fence, time: Duration) -> Result<()> {
        let update = sqlx::query(
            "UPDATE jobs SET available_at = now() + make_interval(secs => $3)
             WHERE id = $1 AND attempt = $2",
        );
        let update = update.bind(fence.job).bind(fence.attempt).bind(time.as_secs_f64());
        held(update.execute(&self.pool).await?.rows_affected())
    }

    /// Gives the job back, to be tried again after `backoff`.
    pub async fn give_back(&self, fence: Fence, failed: bool, backoff: Duration) -> Result<()> {
        let update = sqlx::query(
            "UPDATE jobs SET failures = failures + $3::int, leased = false,
                 available_at = now() + make_interval(secs => $4)
             WHERE id = $1 AND attempt = $2",
        );
        let update = update.bind(fence.job).bind(fence.attempt).bind(failed);
        held(update.bind(backoff.as_secs_f64()).execute(&self.pool).await?.rows_affected())
    }

    /// For a process that knows it is the only one: no need to wait out the leases of the dead.
    pub async fn lapse_leases(&self) -> Result<()> {
        let lapse = sqlx::raw_sql(
            "UPDATE jobs SET available_at = now();
             UPDATE subscriptions SET free_at = now();
             UPDATE pull_requests SET leased_until = now()",
        );
        lapse.execute(&self.pool).await?;
        Ok(())
    }

    /// A transaction for a worker. No other can take the job until it ends.
    pub async fn begin_fenced(&self, fence: Fence) -> Result<Db> {
        let mut db = self.begin().await?;
        // So a worker that stalls in the middle of one must lose it soon.
        sqlx::query("SET LOCAL idle_in_transaction_session_timeout = '10s'")
            .execute(db.connection())
            .await?;
        let check = sqlx::query("SELECT FROM jobs WHERE id = $1 AND attempt = $2 FOR KEY SHARE");
        let found = check.bind(fence.job).bind(fence.attempt).execute(db.connection()).await?;
        held(found.rows_affected()).map(|()| db)
    }
}

fn held(rows: u64) -> Result<()> {
    if rows == 1 { Ok(()) } else { Err(Error::Fenced) }
}
