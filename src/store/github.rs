//! Linked repositories, mapped GitHub users, and the pull requests that the bot watches.

use std::time::Duration;

use sqlx::types::Json;
use sqlx::{query_as, query_scalar};

use super::{Db, Result};
use crate::domain::id::{PlanId, ProjectId};
use crate::domain::page::{Page, Window};
use crate::domain::pull::{Link, Mapping, Memory, PullKey, Turn};

impl Db {
    pub async fn link(&mut self, project: ProjectId) -> Result<Option<Link>> {
        let sql = "SELECT link FROM github_links WHERE project_id = $1";
        self.optional(query_scalar(sql).bind(project)).await
    }

    pub async fn any_link(&mut self) -> Result<Option<Link>> {
        self.optional(query_scalar("SELECT link FROM github_links LIMIT 1")).await
    }

    pub async fn put_link(&mut self, project: ProjectId, link: &Link) -> Result<()> {
        let put = sqlx::query(
            "INSERT INTO github_links VALUES ($1, $2) ON CONFLICT (project_id) DO UPDATE SET link = $2",
        );
        put.bind(project).bind(Json(link)).execute(self.connection()).await?;
        Ok(())
    }

    /// With what the bot knows of its pull requests.
    pub async fn delete_link(&mut self, project: ProjectId) -> Result<Option<Link>> {
        let sql = "DELETE FROM github_links WHERE project_id = $1 RETURNING link";
        self.optional(query_scalar(sql).bind(project)).await
    }

    pub async fn put_mapping(&mut self, mapping: &Mapping) -> Result<()> {
        let put = sqlx::query(
            "INSERT INTO github_users (id, mapping) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET mapping = $2",
        );
        put.bind(mapping.id).bind(Json(mapping)).execute(self.connection()).await?;
        Ok(())
    }

    /// Revoking a subject ends its mapping, as it does its tokens.
    pub async fn mapping(&mut self, user: i64) -> Result<Option<Mapping>> {
        let sql = "SELECT mapping FROM github_users WHERE id = $1 AND NOT EXISTS (
                       SELECT FROM revocations WHERE sub = mapping->'person'->>'sub'
                       AND revoked_at >= (mapping->>'created_at')::timestamptz)";
        self.optional(query_scalar(sql).bind(user)).await
    }

    pub async fn mappings(&mut self, window: Window) -> Result<Page<Mapping>> {
        let sql = "SELECT position, mapping FROM github_users WHERE position < $1
                   ORDER BY position DESC LIMIT $2";
        self.page(query_as(sql), window).await
    }

    pub async fn delete_mapping(&mut self, login: &str) -> Result<Option<Mapping>> {
        let sql =
            "DELETE FROM github_users WHERE lower(mapping->>'login') = lower($1) RETURNING mapping";
        self.optional(query_scalar(sql).bind(login)).await
    }

    /// Nothing, unless the project is linked to that repository.
    pub async fn watch_pull(&mut self, project: ProjectId, pull: &PullKey) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO pull_requests (project_id, number, key, due_at)
             SELECT $1, $2, $3, now() FROM github_links
             WHERE project_id = $1 AND lower(link->>'repository') = $4
             ON CONFLICT (project_id, number) DO UPDATE SET key = $3, due_at = now()",
        );
        let insert = insert.bind(project).bind(pull.number).bind(pull.key());
        insert.bind(&pull.repository).execute(self.connection()).await?;
        Ok(())
    }

    /// For each project that watches it.
    pub async fn wake_pulls(&mut self, repository: i64, numbers: &[i32]) -> Result<()> {
        let update = sqlx::query(
            "UPDATE pull_requests p SET due_at = now() FROM github_links l
             WHERE l.project_id = p.project_id AND (link->>'repository_id')::bigint = $1 AND number = ANY($2)",
        );
        update.bind(repository).bind(numbers).execute(self.connection()).await?;
        Ok(())
    }

    /// The pull request that this plan is for, if any.
    pub async fn wake_pull_of(&mut self, plan: PlanId) -> Result<()> {
        let update = sqlx::query(
            "UPDATE pull_requests r SET due_at = now() FROM plans p
             WHERE p.id = $1 AND (r.project_id, r.key) = (p.project_id, p.key)",
        );
        update.bind(plan).execute(self.connection()).await?;
        Ok(())
    }

    /// Whatever wakes it during the lease makes `due_at` earlier than the lease's end.
    pub async fn claim_pull(&mut self, lease: Duration) -> Result<Option<Turn>> {
        let claim = query_scalar(
            "UPDATE pull_requests p
             SET leased_until = now() + make_interval(secs => $1), due_at = now() + make_interval(secs => $1)
             FROM github_links l JOIN projects j ON j.id = l.project_id
             WHERE l.project_id = p.project_id AND (p.project_id, p.number) = (
                 SELECT project_id, number FROM pull_requests WHERE due_at <= now() AND leased_until <= now()
                 ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
             RETURNING json_build_object('project', j.name, 'number', number, 'key', key, 'link', link, 'memory', memory)",
        );
        self.optional(claim.bind(lease.as_secs_f64())).await
    }

    pub async fn next_pull(&mut self) -> Result<Option<Duration>> {
        let sql = "SELECT extract(epoch FROM min(greatest(due_at, leased_until)) - now())::float8
                   FROM pull_requests WHERE due_at IS NOT NULL AND greatest(due_at, leased_until) > now()";
        let seconds: Option<f64> = query_scalar(sql).fetch_one(self.connection()).await?;
        Ok(seconds.map(Duration::from_secs_f64))
    }

    /// Ends a turn. It is next due after `again`, or once woken, but never before `rest` is over.
    pub async fn settle_pull(
        &mut self,
        project: ProjectId,
        number: i32,
        memory: &Memory,
        (again, rest): (Option<Duration>, Duration),
    ) -> Result<()> {
        let update = sqlx::query(
            "UPDATE pull_requests SET memory = $3, leased_until = now() + make_interval(secs => $5),
                 due_at = CASE WHEN due_at < leased_until THEN due_at ELSE now() + make_interval(secs => $4) END
             WHERE (project_id, number) = ($1, $2)",
        );
        let update = update.bind(project).bind(number).bind(Json(memory));
        let update = update.bind(again.map(|it| it.as_secs_f64())).bind(rest.as_secs_f64());
        update.execute(self.connection()).await?;
        Ok(())
    }

    /// The other projects that have something on this pull request that is not live at `commit`.
    pub async fn unreleased_siblings(
        &mut self,
        project: ProjectId,
        key: &str,
        commit: &str,
    ) -> Result<Vec<String>> {
        let sql = "SELECT to_json(j.name) FROM pull_requests r
                   JOIN projects j ON j.id = r.project_id JOIN github_links l ON l.project_id = j.id
                   WHERE r.key = $2 AND j.id <> $1 AND NOT EXISTS (
                       SELECT FROM plans p JOIN environments e ON e.id = p.environment_id
                       WHERE (p.project_id, p.key, e.name) = (j.id, $2, link->>'environment')
                         AND p.source->>'commit' = $3
                         AND (p.status = 'released' OR (p.status = 'approved'
                              AND json_array_length(p.packet->'changes') + json_array_length(p.packet->'files') = 0)))
                   ORDER BY j.name";
        self.all(query_scalar(sql).bind(project).bind(key).bind(commit)).await
    }
}
