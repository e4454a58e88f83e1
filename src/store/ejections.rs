//! Ejections.

use sqlx::query_scalar;
use sqlx::types::Json;

use super::{Db, Result};
use crate::domain::ejection::Ejection;
use crate::domain::id::EjectionId;

impl Db {
    pub async fn save_ejection(&mut self, ejection: &Ejection) -> Result<()> {
        let sql =
            "INSERT INTO ejections VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET ejection = $2";
        sqlx::query(sql).bind(ejection.id).bind(Json(ejection)).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn ejection(&mut self, id: EjectionId) -> Result<Option<Ejection>> {
        self.optional(query_scalar("SELECT ejection FROM ejections WHERE id = $1").bind(id)).await
    }
}
