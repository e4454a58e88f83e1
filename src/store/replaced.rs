//! The fingerprints that each protected environment's releases have replaced.

use std::collections::BTreeMap;
use std::time::Duration;

use sqlx::query_scalar;
use sqlx::types::Json;

use super::{Db, Result};
use crate::compiler::Name;
use crate::domain::id::EnvironmentId;
use crate::domain::replaced::Replaced;

impl Db {
    pub async fn insert_replaced(&mut self, id: EnvironmentId, all: &[Replaced]) -> Result<()> {
        let sql = "INSERT INTO replaced (environment_id, model, piece, fingerprint, release)
                   SELECT $1, model, piece, fingerprint, release
                   FROM jsonb_populate_recordset(NULL::replaced, $2)";
        sqlx::query(sql).bind(id).bind(Json(all)).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn replaced(
        &mut self,
        id: EnvironmentId,
        models: &[&Name],
        recent: Duration,
    ) -> Result<BTreeMap<Name, Vec<Replaced>>> {
        let query = query_scalar(
            "SELECT coalesce(json_object_agg(model, pieces), '{}') FROM (
             SELECT model, json_agg(r) AS pieces FROM (
                 SELECT *, replaced_at > now() - make_interval(secs => $3) AS is_recent
                 FROM replaced WHERE environment_id = $1 AND model = ANY($2)) r GROUP BY model) models",
        );
        let models = Vec::from_iter(models.iter().map(ToString::to_string));
        self.one(query.bind(id).bind(models).bind(recent.as_secs_f64())).await
    }
}
