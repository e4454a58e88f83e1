//! Registered warehouses.

use sqlx::types::Json;
use sqlx::{query_as, query_scalar};

use super::{Db, Result};
use crate::domain::id::{JobId, ProjectId};
use crate::domain::page::{Page, Window};
use crate::domain::registration::{self, Registration};

impl Db {
    /// False if its name is taken, or one with the same key.
    pub async fn insert_registration(&mut self, new: &Registration) -> Result<bool> {
        let insert = sqlx::query(
            r#"INSERT INTO warehouses (name, key, engine, url, catalog, "user", concurrency, created_at)
               SELECT name, $2, engine, url, catalog, "user", concurrency, created_at
               FROM jsonb_populate_record(NULL::warehouses, $1) ON CONFLICT DO NOTHING"#,
        );
        let insert = insert.bind(Json(new)).bind(registration::key(&new.name));
        Ok(insert.execute(self.connection()).await?.rows_affected() == 1)
    }

    /// Whether its name is taken, or one with the same key.
    pub async fn is_registered(&mut self, name: &str) -> Result<bool> {
        let query = query_scalar("SELECT EXISTS (SELECT FROM warehouses WHERE key = $1)");
        Ok(query.bind(registration::key(name)).fetch_one(self.connection()).await?)
    }

    pub async fn set_concurrency(
        &mut self,
        name: &str,
        concurrency: Option<u32>,
    ) -> Result<Option<Registration>> {
        let sql = "UPDATE warehouses w SET concurrency = $2 WHERE name = $1 RETURNING to_json(w)";
        self.optional(query_scalar(sql).bind(name).bind(concurrency.map(i64::from))).await
    }

    pub async fn registration(&mut self, name: &str) -> Result<Option<Registration>> {
        let sql = "SELECT to_json(w) FROM warehouses w WHERE name = $1";
        self.optional(query_scalar(sql).bind(name)).await
    }

    pub async fn registrations(&mut self, window: Window) -> Result<Page<Registration>> {
        let sql = "SELECT position, to_json(w) FROM warehouses w
                   WHERE position < $1 ORDER BY position DESC LIMIT $2";
        self.page(query_as(sql), window).await
    }

    /// `None` once the job is finished.
    pub async fn registration_of_job(&mut self, job: JobId) -> Result<Option<Registration>> {
        let sql = "SELECT to_json(w) FROM jobs j JOIN projects p ON p.id = j.project_id
                   JOIN warehouses w ON w.name = p.warehouse WHERE j.id = $1";
        self.optional(query_scalar(sql).bind(job)).await
    }

    pub async fn warehouse_of(&mut self, project: ProjectId) -> Result<String> {
        let query = query_scalar("SELECT warehouse FROM projects WHERE id = $1").bind(project);
        Ok(query.fetch_one(self.connection()).await?)
    }
}
