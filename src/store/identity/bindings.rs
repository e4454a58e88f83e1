//! Role bindings. No project means those that hold in all of them.

use sqlx::types::Json;
use sqlx::{query_as, query_scalar};
use uuid::Uuid;

use crate::domain::identity::binding::Binding;
use crate::domain::page::{Page, Window};
use crate::store::{Db, Result};

impl Db {
    /// False if there already is one like it.
    pub async fn insert_binding(&mut self, binding: &Binding) -> Result<bool> {
        let inserted = sqlx::query(
            "INSERT INTO bindings (id, project, issuer, holder, key, role, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
        )
        .bind(binding.id)
        .bind(&binding.project)
        .bind(&binding.issuer)
        .bind(Json(&binding.holder))
        .bind(binding.holder.key())
        .bind(binding.role.to_string())
        .bind(binding.created_at)
        .execute(self.connection())
        .await?;
        Ok(inserted.rows_affected() == 1)
    }

    pub async fn delete_binding(
        &mut self,
        project: Option<&str>,
        id: Uuid,
    ) -> Result<Option<Binding>> {
        let sql = "DELETE FROM bindings WHERE project IS NOT DISTINCT FROM $1 AND id = $2
                   RETURNING to_json(bindings)";
        self.optional(query_scalar(sql).bind(project).bind(id)).await
    }

    pub async fn bindings(
        &mut self,
        project: Option<&str>,
        window: Window,
    ) -> Result<Page<Binding>> {
        let sql = "SELECT position, to_json(bindings) FROM bindings
                   WHERE project IS NOT DISTINCT FROM $1 AND position < $2 ORDER BY position DESC LIMIT $3";
        self.page(query_as(sql).bind(project), window).await
    }
}
