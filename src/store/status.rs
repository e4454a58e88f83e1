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
