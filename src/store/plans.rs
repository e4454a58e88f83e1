//! Plans, with their packets and reviews.

use sqlx::types::Json;
use sqlx::{query_as, query_scalar};

use super::{Db, Result};
use crate::compiler::{Catalog, Digest};
use crate::domain::access::Person;
use crate::domain::id::{EnvironmentId, PlanId, ProjectId};
use crate::domain::packet::Packet;
use crate::domain::page::{Page, Window};
use crate::domain::plan::{Plan, Progress, Status};
use crate::domain::review::Review;
use crate::domain::words;

/// A query of `plan`, which is a [`Plan`] without the large columns.
macro_rules! plans {
    ($columns:literal, $rest:literal) => {
        concat!(
            "SELECT ", $columns, " FROM (
                SELECT p.id, p.position, p.project_id, j.name AS project, e.name AS environment,
                       status, digest, error, progress, base_release, r.number AS release, rollback_of,
                       bundle, options, intent, key, source, p.execution_time, submitter, promoter,
                       p.created_at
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

pub(super) fn labels(statuses: &[Status]) -> Vec<String> {
    statuses.iter().map(words::label).collect()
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
                 bundle, options, intent, key, source, execution_time, submitter, created_at, catalog)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)",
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
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn plan(&mut self, id: PlanId) -> Result<Option<Plan>> {
        self.optional(query_scalar(plans!("to_json(plan)", "WHERE id = $1")).bind(id)).await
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

    pub async fn start_promoting(&mut self, plan: PlanId, promoter: &Person) -> Result<()> {
        sqlx::query("UPDATE plans SET status = $2, promoter = $3, error = NULL WHERE id = $1")
            .bind(plan)
            .bind(Status::Promoting)
            .bind(Json(promoter))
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

    pub async fn supersede(&mut self, project: ProjectId, key: &str) -> Result<()> {
        sqlx::query(
            "UPDATE plans SET status = $3, progress = NULL
             WHERE project_id = $1 AND key = $2 AND (status = ANY($4) OR status = $5)",
        )
        .bind(project)
        .bind(key)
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

    /// Held over each try at the swap, and by a review of a plan that is being promoted, so that a
    /// rejection lands either before the gate is asked or after the release.
    pub async fn lock_swap(&mut self, plan: PlanId) -> Result<()> {
        let lock = sqlx::query("SELECT pg_advisory_xact_lock(hashtextextended($1::text, 1))");
        lock.bind(plan).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn insert_review(&mut self, plan: PlanId, review: &Review) -> Result<()> {
        sqlx::query("INSERT INTO reviews (plan_id, review) VALUES ($1, $2)")
            .bind(plan)
            .bind(Json(review))
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// Oldest first.
    pub async fn reviews(&mut self, plan: PlanId) -> Result<Vec<Review>> {
        let sql = "SELECT review FROM reviews WHERE plan_id = $1 ORDER BY position";
        self.all(query_scalar(sql).bind(plan)).await
    }
}
