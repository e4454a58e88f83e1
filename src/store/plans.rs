//! Plans, with their packets.

use std::time::Duration;

use sqlx::types::Json;
use sqlx::{query_as, query_scalar};
use uuid::Uuid;

use super::encode::labels;
use super::{Db, Result};
use crate::compiler::{Catalog, Digest};
use crate::domain::access::Person;
use crate::domain::id::{EnvironmentId, PlanId, ProjectId};
use crate::domain::packet::Packet;
use crate::domain::page::{Page, Window};
use crate::domain::plan::{Plan, Status};
use crate::domain::progress::Progress;
use crate::domain::release::ReleaseNumber;

/// A query of `plan`, which is a [`Plan`] without the large columns.
macro_rules! plans {
    ($columns:literal, $rest:literal) => {
        concat!(
            "SELECT ", $columns, " FROM (
                SELECT p.id, p.position, p.project_id, j.name AS project, e.name AS environment,
                       status, digest, error, progress, base_release, r.number AS release, rollback_of,
                       bundle, options, intent, key, source, p.execution_time, submitter, promoter,
                       rebase_of, auto_promote, break_glass, p.created_at, e.protected
                FROM plans p
                JOIN projects j ON j.id = p.project_id
                JOIN environments e ON e.id = p.environment_id
                LEFT JOIN releases r ON r.plan_id = p.id
            ) plan ", $rest
        )
    };
}

/// Narrows a list of plans.
#[derive(Clone, Debug, Default)]
pub struct PlanFilter {
    pub environment: Option<String>,
    pub status: Option<Status>,
    pub key: Option<String>,
}

impl Db {
    pub async fn insert_plan(
        &mut self,
        project: ProjectId,
        environment: EnvironmentId,
        plan: &Plan,
        catalog: &Catalog,
    ) -> Result<()> {
        sqlx::query(
            "INSERT INTO plans (id, project_id, environment_id, status, base_release, rollback_of,
                 bundle, options, intent, key, source, execution_time, submitter, created_at, catalog,
                 rebase_of, promoter, auto_promote, line)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18,
                 coalesce('key ' || $10, (SELECT line FROM plans WHERE id = $16), $1::text))",
        )
        .bind(plan.id)
        .bind(project)
        .bind(environment)
        .bind(plan.status)
        .bind(plan.base_release)
        .bind(plan.rollback_of)
        .bind(plan.bundle)
        .bind(Json(&plan.options))
        .bind(Json(&plan.intent))
        .bind(&plan.key)
        .bind(Json(&plan.source))
        .bind(plan.execution_time)
        .bind(Json(&plan.submitter))
        .bind(plan.created_at)
        .bind(Json(catalog))
        .bind(plan.rebase_of)
        .bind(plan.promoter.as_ref().map(Json))
        .bind(plan.auto_promote)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn plan(&mut self, id: PlanId) -> Result<Option<Plan>> {
        self.optional(query_scalar(plans!("to_json(plan)", "WHERE id = $1")).bind(id)).await
    }

    /// The plan that became this release.
    pub async fn released_plan(
        &mut self,
        project: ProjectId,
        number: ReleaseNumber,
    ) -> Result<Option<Plan>> {
        let sql = plans!(
            "to_json(plan)",
            "WHERE id = (SELECT plan_id FROM releases WHERE project_id = $1 AND number = $2)"
        );
        self.optional(query_scalar(sql).bind(project).bind(number)).await
    }

    /// One that was released, if any was, since its code is the likeliest to be needed anyway.
    pub async fn plan_of_bundle(&mut self, project: ProjectId, of: Digest) -> Result<Option<Plan>> {
        let sql = plans!(
            "to_json(plan)",
            "WHERE project_id = $1 AND bundle = $2 ORDER BY release DESC NULLS LAST LIMIT 1"
        );
        self.optional(query_scalar(sql).bind(project).bind(of)).await
    }

    /// The newest plan of its line, if that is another.
    pub async fn successor(&mut self, id: PlanId) -> Result<Option<Plan>> {
        let sql = plans!(
            "to_json(plan)",
            "WHERE id = (SELECT p.id FROM plans me JOIN plans p USING (project_id, line)
                         WHERE me.id = $1 AND p.position > me.position ORDER BY p.position DESC LIMIT 1)"
        );
        self.optional(query_scalar(sql).bind(id)).await
    }

    pub async fn plans(
        &mut self,
        project: ProjectId,
        filter: &PlanFilter,
        window: Window,
    ) -> Result<Page<Plan>> {
        let query = query_as(plans!(
            "position, to_json(plan)",
            "WHERE project_id = $1 AND ($2::text IS NULL OR environment = $2)
               AND ($3::text IS NULL OR status = $3) AND ($4::text IS NULL OR key = $4)
               AND position < $5
             ORDER BY position DESC LIMIT $6"
        ));
        let query = query.bind(project).bind(&filter.environment).bind(filter.status);
        self.page(query.bind(&filter.key), window).await
    }

    pub async fn plans_in(&mut self, project: ProjectId, statuses: &[Status]) -> Result<Vec<Plan>> {
        let sql = plans!("to_json(plan)", "WHERE project_id = $1 AND status = ANY($2)");
        self.all(query_scalar(sql).bind(project).bind(labels(statuses))).await
    }

    /// The plans of protected environments that may be waiting for someone, each with its position,
    /// newest first. `None` is every project. A stale plan waits as long as its tables are kept.
    pub async fn waiting_plans(
        &mut self,
        projects: Option<Vec<String>>,
        stale_for: Duration,
        before: i64,
    ) -> Result<Vec<(i64, Plan)>> {
        let query = query_scalar(plans!(
            "json_build_array(position, to_json(plan))",
            "WHERE ($1::text[] IS NULL OR project = ANY($1)) AND protected AND position < $4
               AND (status = ANY($2) OR break_glass IS NOT NULL
                    OR (status = 'stale' AND created_at > now() - make_interval(secs => $3)))
             ORDER BY position DESC"
        ));
        let query = query.bind(projects).bind(labels(&Status::AT_THE_GATE));
        self.all(query.bind(stale_for.as_secs_f64()).bind(before)).await
    }

    /// Among the service's latest few thousand. `None` is every project.
    pub async fn plans_by(
        &mut self,
        projects: &Option<Vec<String>>,
        person: &Person,
        limit: u16,
    ) -> Result<Vec<Plan>> {
        let query = query_scalar(plans!(
            "to_json(plan)",
            "WHERE ($1::text[] IS NULL OR project = ANY($1)) AND protected AND status <> 'superseded'
               AND position > (SELECT max(position) - 5000 FROM plans)
               AND (submitter->>'sub' = ANY($2) OR source->'authors' ?| $2)
             ORDER BY position DESC LIMIT $3"
        ));
        self.all(query.bind(projects).bind(Vec::from_iter(person.names())).bind(i64::from(limit)))
            .await
    }

    pub async fn released_plans(
        &mut self,
        projects: &Option<Vec<String>>,
        limit: u16,
    ) -> Result<Vec<Plan>> {
        let query = query_scalar(plans!(
            "to_json(plan)",
            "WHERE ($1::text[] IS NULL OR project = ANY($1)) AND protected AND status = 'released'
             ORDER BY position DESC LIMIT $2"
        ));
        self.all(query.bind(projects).bind(i64::from(limit))).await
    }

    /// The plans that went live by break-glass, oldest first.
    pub async fn broken_glass(
        &mut self,
        project: ProjectId,
        environment: &str,
    ) -> Result<Vec<Plan>> {
        let query = query_scalar(plans!(
            "to_json(plan)",
            "WHERE project_id = $1 AND environment = $2 AND break_glass IS NOT NULL
               AND release IS NOT NULL ORDER BY position"
        ));
        self.all(query.bind(project).bind(environment)).await
    }

    /// Whether a rollback of this release has gone live, and has not been undone in its turn.
    pub async fn is_undone(&mut self, project: ProjectId, release: ReleaseNumber) -> Result<bool> {
        let sql = "WITH RECURSIVE undoing (number, depth) AS (
                       SELECT $2::int, 0
                       UNION SELECT r.number, depth + 1 FROM undoing u
                       JOIN plans p ON (p.project_id, p.rollback_of) = ($1, u.number)
                       JOIN releases r ON r.plan_id = p.id)
                   SELECT depth % 2 = 1 FROM undoing ORDER BY number DESC LIMIT 1";
        Ok(query_scalar(sql).bind(project).bind(release).fetch_one(self.connection()).await?)
    }

    /// The projects with an approved plan that is to be promoted as soon as it can be.
    pub async fn projects_to_promote(&mut self) -> Result<Vec<ProjectId>> {
        let sql = "SELECT DISTINCT to_jsonb(project_id) FROM plans WHERE auto_promote AND status = 'approved'";
        self.all(query_scalar(sql)).await
    }

    pub async fn catalog(&mut self, plan: PlanId) -> Result<Catalog> {
        self.one(query_scalar("SELECT catalog FROM plans WHERE id = $1").bind(plan)).await
    }

    pub async fn packet(&mut self, plan: PlanId) -> Result<Option<Packet>> {
        let sql = "SELECT packet FROM plans WHERE id = $1 AND packet IS NOT NULL";
        self.optional(query_scalar(sql).bind(plan)).await
    }

    pub async fn save_packet(
        &mut self,
        plan: PlanId,
        packet: &Packet,
        digest: Digest,
    ) -> Result<()> {
        sqlx::query("UPDATE plans SET packet = $2::json, digest = $3 WHERE id = $1")
            .bind(plan)
            .bind(serde_json::json!(packet).to_string())
            .bind(digest)
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn set_status(
        &mut self,
        plan: PlanId,
        status: Status,
        error: Option<&str>,
    ) -> Result<()> {
        sqlx::query("UPDATE plans SET status = $2, error = $3, progress = NULL WHERE id = $1")
            .bind(plan)
            .bind(status)
            .bind(error)
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// Sets who asks for it to be promoted, whether that waits for the gate, and any break-glass.
    pub async fn save_promotion(&mut self, plan: &Plan) -> Result<()> {
        sqlx::query(
            "UPDATE plans SET (promoter, auto_promote, break_glass) = ($2, $3, $4) WHERE id = $1",
        )
        .bind(plan.id)
        .bind(plan.promoter.as_ref().map(Json))
        .bind(plan.auto_promote)
        .bind(plan.break_glass.as_ref().map(Json))
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// False if the plan has left the status `during`, so that the work is no longer wanted.
    pub async fn set_progress(
        &mut self,
        plan: PlanId,
        during: Status,
        progress: Option<&Progress>,
    ) -> Result<bool> {
        let update = sqlx::query("UPDATE plans SET progress = $3 WHERE id = $1 AND status = $2");
        let update = update.bind(plan).bind(during).bind(progress.map(Json));
        Ok(update.execute(self.connection()).await?.rows_affected() == 1)
    }

    /// The other plans of its line.
    pub async fn supersede(&mut self, project: ProjectId, newer: PlanId) -> Result<()> {
        sqlx::query(
            "UPDATE plans SET status = $3, progress = NULL
             WHERE project_id = $1 AND id <> $2 AND line = (SELECT line FROM plans WHERE id = $2)
               AND (status = ANY($4) OR status = $5)",
        )
        .bind(project)
        .bind(newer)
        .bind(Status::Superseded)
        .bind(labels(&Status::OPEN))
        .bind(Status::Stale)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn make_stale(
        &mut self,
        project: ProjectId,
        environment: EnvironmentId,
    ) -> Result<()> {
        sqlx::query(
            "UPDATE plans SET status = $3, progress = NULL
             WHERE project_id = $1 AND environment_id = $2 AND status = ANY($4)",
        )
        .bind(project)
        .bind(environment)
        .bind(Status::Stale)
        .bind(labels(&Status::OPEN))
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// Held, for a plan and for its environment, over each try at the swap. A review takes the one
    /// and a freeze the other, so that each lands either before the gate is asked or after the release.
    pub async fn lock_swap(&mut self, id: Uuid) -> Result<()> {
        let lock = sqlx::query("SELECT pg_advisory_xact_lock(hashtextextended($1::text, 1))");
        lock.bind(id).execute(self.connection()).await?;
        Ok(())
    }
}
