//! What a product's status goes by: failed runs, holds and drift.

use std::collections::BTreeMap;

use sqlx::query_scalar;
use sqlx::types::Json;

use super::{Db, Result};
use crate::compiler::Name;
use crate::domain::drift::DriftedView;
use crate::domain::id::{EnvironmentId, RunId};
use crate::domain::reason::Declaration;
use crate::domain::status::Failure;

fn texts(models: &[&Name]) -> Vec<String> {
    models.iter().map(ToString::to_string).collect()
}

impl Db {
    /// With no models, the run failed as a whole.
    pub async fn insert_failures(&mut self, run: RunId, models: Option<&[&Name]>) -> Result<()> {
        let sql =
            "INSERT INTO failures SELECT environment_id, unnest(coalesce($2::text[], '{NULL}')), id
                   FROM runs WHERE id = $1
                   ON CONFLICT (environment_id, model) DO UPDATE SET run_id = $1";
        sqlx::query(sql).bind(run).bind(models.map(texts)).execute(self.connection()).await?;
        Ok(())
    }

    /// `whole` also forgets a run that failed as a whole.
    pub async fn clear_failures(
        &mut self,
        id: EnvironmentId,
        models: &[&Name],
        whole: bool,
    ) -> Result<()> {
        let sql = "DELETE FROM failures
                   WHERE environment_id = $1 AND (model = ANY($2) OR (model IS NULL AND $3))";
        sqlx::query(sql)
            .bind(id)
            .bind(texts(models))
            .bind(whole)
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn failures(&mut self, id: EnvironmentId) -> Result<Vec<Failure>> {
        let sql = "SELECT to_json(f) FROM failures f WHERE environment_id = $1 ORDER BY model";
        self.all(query_scalar(sql).bind(id)).await
    }

    /// By product.
    pub async fn holds(&mut self, id: EnvironmentId) -> Result<BTreeMap<String, Declaration>> {
        let sql = "SELECT coalesce(jsonb_object_agg(product, hold), '{}') FROM holds WHERE environment_id = $1";
        self.one(query_scalar(sql).bind(id)).await
    }

    pub async fn set_hold(
        &mut self,
        id: EnvironmentId,
        product: &str,
        hold: Option<&Declaration>,
    ) -> Result<()> {
        let sql = match hold {
            Some(_) => {
                "INSERT INTO holds VALUES ($1, $2, $3) ON CONFLICT (environment_id, product) DO UPDATE SET hold = $3"
            }
            None => "DELETE FROM holds WHERE (environment_id, product) = ($1, $2)",
        };
        let query = sqlx::query(sql).bind(id).bind(product).bind(hold.map(Json));
        query.execute(self.connection()).await?;
        Ok(())
    }

    /// Text that changes whenever an environment's statuses may have, but for the time that passes and
    /// a job that is under way. Whatever writes a table is a run, a release or a job with a lock.
    pub async fn stamp(&mut self, project: &str, environment: &str) -> Result<Option<String>> {
        let sql = "SELECT md5(ROW(e.id, e.release, e.deleted, e.drift, p.allow_self_approval,
                       (SELECT max(position) FROM runs WHERE project_id = p.id),
                       (SELECT max(number) FROM releases WHERE project_id = p.id),
                       ARRAY(SELECT id FROM jobs WHERE project_id = p.id AND environment_id IS NOT NULL ORDER BY id),
                       ARRAY(SELECT h FROM holds h WHERE environment_id = e.id ORDER BY product),
                       (SELECT count(*) FROM plans g JOIN reviews ON plan_id = g.id
                        WHERE g.project_id = p.id AND break_glass IS NOT NULL))::text)
                   FROM projects p JOIN environments e ON e.project_id = p.id
                   WHERE p.name = $1 AND e.name = $2";
        let query = query_scalar(sql).bind(project).bind(environment);
        Ok(query.fetch_optional(self.connection()).await?)
    }

    /// As it was last seen.
    pub async fn drift(&mut self, id: EnvironmentId) -> Result<Vec<DriftedView>> {
        self.one(query_scalar("SELECT drift FROM environments WHERE id = $1").bind(id)).await
    }

    /// False if that is what was seen before.
    pub async fn save_drift(&mut self, id: EnvironmentId, drift: &[DriftedView]) -> Result<bool> {
        let update =
            sqlx::query("UPDATE environments SET drift = $2 WHERE id = $1 AND drift <> $2");
        Ok(update.bind(id).bind(Json(drift)).execute(self.connection()).await?.rows_affected() == 1)
    }
}
