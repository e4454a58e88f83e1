//! Counts for the metrics and the limits.

use serde::Deserialize;
use sqlx::query_scalar;

use super::encode::labels;
use super::{Db, Result};
use crate::domain::environment::Environment;
use crate::domain::id::ProjectId;
use crate::domain::job::{Job, Outcome};
use crate::domain::plan::Status;
use crate::domain::project::Project;

/// How many of something a project has in one group.
#[derive(Deserialize)]
pub struct Tally {
    pub project: String,
    pub group: String,
    pub count: u32,
    /// 0 where there are none.
    pub oldest_seconds: f64,
}

/// A query of tallies, from the projects `p`, their groups `g (name)` and the items `i (created_at)`.
macro_rules! tallies {
    ($joins:literal) => {
        concat!(
            "SELECT json_build_object('project', p.name, 'group', g.name, 'count', count(i.created_at),
                 'oldest_seconds', greatest(extract(epoch FROM now() - min(i.created_at)), 0))
             FROM projects p ", $joins, " GROUP BY p.name, g.name"
        )
    };
}

impl Db {
    pub async fn tally_jobs(&mut self) -> Result<Vec<Tally>> {
        self.all(query_scalar(tallies!(
            "CROSS JOIN unnest('{waiting,behind,running,retrying}'::text[]) g (name)
             LEFT JOIN jobs i ON i.project_id = p.id AND g.name = CASE
                 WHEN i.available_at > now() AND i.leased THEN 'running'
                 WHEN i.available_at > now() THEN 'retrying'
                 WHEN EXISTS (SELECT FROM jobs WHERE environment_id = i.environment_id AND position < i.position)
                     THEN 'behind'
                 ELSE 'waiting' END"
        )))
        .await
    }

    pub async fn tally_plans(&mut self) -> Result<Vec<Tally>> {
        let query = query_scalar(tallies!(
            "CROSS JOIN unnest($1::text[]) g (name)
             LEFT JOIN plans i ON (i.project_id, i.status) = (p.id, g.name)
                 AND (SELECT protected FROM environments WHERE id = i.environment_id)"
        ));
        self.all(query.bind(labels(&Status::OPEN))).await
    }

    pub async fn tally_outbox(&mut self) -> Result<Vec<Tally>> {
        self.all(query_scalar(tallies!(
            "JOIN subscriptions g ON g.project_id = p.id
             LEFT JOIN deliveries i ON i.subscription_id = g.id AND i.status = 'pending'"
        )))
        .await
    }

    /// How many each project has.
    pub async fn disabled_subscriptions(&mut self) -> Result<Vec<(String, u32)>> {
        let sql = "SELECT json_build_array(p.name, count(s.disabled))
                   FROM projects p LEFT JOIN subscriptions s ON s.project_id = p.id GROUP BY p.name";
        self.all(query_scalar(sql)).await
    }

    /// Those of all projects that serve a release.
    pub async fn protected_environments(&mut self) -> Result<Vec<(Project, Environment)>> {
        let sql = "SELECT json_build_array(p, e) FROM projects p JOIN environments e ON e.project_id = p.id
                   WHERE protected AND NOT deleted AND release IS NOT NULL";
        self.all(query_scalar(sql)).await
    }

    pub async fn count_open_plans(&mut self, project: ProjectId) -> Result<u64> {
        let sql = "SELECT to_json(count(*)) FROM plans WHERE project_id = $1 AND status = ANY($2)";
        self.one(query_scalar(sql).bind(project).bind(labels(&Status::OPEN))).await
    }

    /// The name of a job's project, and how the attempt went by what it has recorded.
    pub async fn outcome(&mut self, job: Job) -> Result<(String, Outcome)> {
        let query = query_scalar(
            "SELECT json_build_array(name, CASE
                 WHEN EXISTS (SELECT FROM jobs WHERE id = $2) THEN 'retried'
                 WHEN EXISTS (
                     SELECT FROM plans WHERE id = $4 AND (status = 'failed' OR $3 = 'promote' AND status <> 'released')
                     UNION ALL SELECT FROM runs WHERE id = $4 AND status = 'failed'
                     UNION ALL SELECT FROM inquiries WHERE id = $4 AND status = 'failed'
                     UNION ALL SELECT FROM ejections WHERE id = $4 AND ejection->>'error' IS NOT NULL
                 ) THEN 'failed'
                 ELSE 'succeeded' END)
             FROM projects WHERE id = $1",
        );
        let (task, subject) = job.task.parts();
        self.one(query.bind(job.project).bind(job.fence.job).bind(task).bind(subject)).await
    }
}
