//! What has expired, and what has been dropped.

use std::time::Duration;

use sqlx::query_scalar;

use super::encode::labels;
use super::{Db, Result};
use crate::compiler::Name;
use crate::domain::environment::Environment;
use crate::domain::id::{EnvironmentId, ProjectId};
use crate::domain::plan::Status;
use crate::domain::project::Project;

impl Db {
    pub async fn claim_sweep(&mut self) -> Result<Option<Project>> {
        let sql = "UPDATE projects p SET swept_at = now() WHERE id = (
                       SELECT id FROM projects WHERE swept_at < now() - interval '1 hour'
                       LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
                   RETURNING to_json(p)";
        self.optional(query_scalar(sql)).await
    }

    pub async fn expired_environments(
        &mut self,
        project: ProjectId,
        life: Duration,
    ) -> Result<Vec<Environment>> {
        let sql = "SELECT to_json(e) FROM environments e
                   WHERE project_id = $1 AND NOT (protected OR pinned OR deleted)
                     AND touched_at < now() - make_interval(secs => $2)
                     AND NOT EXISTS (SELECT FROM jobs WHERE environment_id = e.id)
                   ORDER BY name";
        self.all(query_scalar(sql).bind(project).bind(life.as_secs_f64())).await
    }

    /// Marks the snapshots and patch tables that no environment serves, no rollback can return to,
    /// and no open or newly stale plan has a use for. Gives all that are marked and not yet dropped.
    pub async fn expire_relations(
        &mut self,
        project: ProjectId,
        window: Duration,
    ) -> Result<Vec<Name>> {
        let open = [&Status::OPEN[..], &[Status::Promoting]].concat();
        let expire = sqlx::query(
            "WITH open AS (
                 SELECT * FROM plans WHERE project_id = $1 AND status = ANY($3)
                 -- One that was closed in the middle of its build may still be making tables.
                 UNION ALL SELECT p.* FROM jobs JOIN plans p ON p.id = (task->>'build')::uuid
                 WHERE p.project_id = $1 AND status <> ALL($3)),
             recent AS (
                 SELECT r.* FROM releases r JOIN environments e ON e.id = r.environment_id
                 WHERE r.project_id = $1 AND NOT e.deleted
                   AND released_at > now() - make_interval(secs => $2)),
             -- The releases whose lineups a plan may yet be compared with or return to.
             bases AS (
                 SELECT (record->>'base_release')::int AS number FROM recent
                 UNION SELECT base_release FROM open
                 UNION SELECT release FROM environments WHERE project_id = $1),
             -- A stale plan's tables wait for its rebase.
             proposed AS (
                 SELECT candidate FROM open UNION ALL SELECT candidate FROM plans
                 WHERE project_id = $1 AND status = 'stale' AND created_at > now() - make_interval(secs => $2)),
             chosen AS (SELECT value::uuid AS id FROM proposed, jsonb_each_text(candidate) WHERE value IS NOT NULL),
             needed AS (
                 SELECT snapshot_id AS id FROM bases b
                 JOIN releases r ON (r.project_id, r.number) = ($1, b.number)
                 JOIN served v ON v.environment_id = r.environment_id
                     AND v.since <= b.number AND coalesce(v.until, 2147483647) > b.number
                 UNION TABLE chosen
                 UNION SELECT (origin->>'snapshot')::uuid FROM snapshots JOIN chosen USING (id) WHERE origin IS NOT NULL),
             -- A plan that has not chosen yet might choose anything.
             quiet AS (SELECT WHERE NOT EXISTS (SELECT FROM open WHERE candidate IS NULL)),
             patches AS (
                 UPDATE patch_tables t SET expired = true FROM quiet
                 WHERE project_id = $1 AND plan_id NOT IN (SELECT id FROM open UNION SELECT plan_id FROM recent)
                   AND NOT EXISTS (SELECT FROM open o, jsonb_each(o.choices->'patches') p WHERE p.value->>'rows' = t.relation))
             UPDATE snapshots SET expired = true FROM quiet
             WHERE project_id = $1 AND NOT expired AND id NOT IN (TABLE needed)",
        );
        expire
            .bind(project)
            .bind(window.as_secs_f64())
            .bind(labels(&open))
            .execute(self.connection())
            .await?;
        let sql = "SELECT to_json(relation) FROM snapshots WHERE project_id = $1 AND expired AND NOT dropped
                   UNION ALL SELECT to_json(relation) FROM patch_tables WHERE project_id = $1 AND expired";
        self.all(query_scalar(sql).bind(project)).await
    }

    pub async fn mark_dropped(&mut self, project: ProjectId, relations: &[Name]) -> Result<()> {
        sqlx::query(
            "WITH patches AS (DELETE FROM patch_tables WHERE project_id = $1 AND relation = ANY($2))
             UPDATE snapshots SET dropped = true WHERE project_id = $1 AND expired AND relation = ANY($2)",
        )
        .bind(project)
        .bind(Vec::from_iter(relations.iter().map(Name::to_string)))
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// Every table that was made for an environment and is not yet dropped.
    pub async fn relations_of(&mut self, environment: EnvironmentId) -> Result<Vec<Name>> {
        let sql = "SELECT to_json(relation) FROM snapshots WHERE environment_id = $1 AND NOT dropped
                   UNION ALL
                   SELECT to_json(relation) FROM patch_tables JOIN plans ON id = plan_id WHERE environment_id = $1";
        self.all(query_scalar(sql).bind(environment)).await
    }
}
