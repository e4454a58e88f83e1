//! Projects.

use sqlx::{query_as, query_scalar};

use super::{Db, Result};
use crate::domain::id::ProjectId;
use crate::domain::page::{Page, Window};
use crate::domain::project::Project;

impl Db {
    /// False if the name is taken.
    pub async fn insert_project(&mut self, project: &Project) -> Result<bool> {
        let insert = sqlx::query(
            "INSERT INTO projects (id, name, warehouse, scheduler, allow_self_approval, created_at)
             VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (name) DO NOTHING",
        )
        .bind(project.id)
        .bind(&project.name)
        .bind(&project.warehouse)
        .bind(project.scheduler)
        .bind(project.allow_self_approval)
        .bind(project.created_at);
        Ok(insert.execute(self.connection()).await?.rows_affected() == 1)
    }

    pub async fn save_settings(&mut self, project: &Project) -> Result<()> {
        sqlx::query("UPDATE projects SET scheduler = $2, allow_self_approval = $3, scheduler_select = $4 WHERE id = $1")
            .bind(project.id)
            .bind(project.scheduler)
            .bind(project.allow_self_approval)
            .bind(&project.scheduler_select)
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn project(&mut self, name: &str) -> Result<Option<Project>> {
        self.optional(query_scalar("SELECT to_json(p) FROM projects p WHERE name = $1").bind(name))
            .await
    }

    /// Every transaction that moves a plan, a release or a run takes this lock first. So they
    /// cannot deadlock, and what one reads stays true until it commits.
    pub async fn lock_project(&mut self, id: ProjectId) -> Result<Project> {
        let sql = "SELECT to_json(p) FROM projects p WHERE id = $1 FOR NO KEY UPDATE";
        self.one(query_scalar(sql).bind(id)).await
    }

    /// `names` narrows the list; `None` is every project.
    pub async fn projects(
        &mut self,
        names: Option<Vec<String>>,
        window: Window,
    ) -> Result<Page<Project>> {
        let sql = "SELECT position, to_json(p) FROM projects p
                   WHERE ($1::text[] IS NULL OR name = ANY($1)) AND position < $2
                   ORDER BY position DESC LIMIT $3";
        self.page(query_as(sql).bind(names), window).await
    }
}
