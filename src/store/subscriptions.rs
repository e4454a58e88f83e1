//! Subscriptions.

use sqlx::types::Json;
use sqlx::{query_as, query_scalar};
use uuid::Uuid;

use super::encode::labels;
use super::{Db, Result};
use crate::domain::id::ProjectId;
use crate::domain::page::{Page, Window};
use crate::domain::subscription::{Credentials, Subscription};

impl Db {
    /// False if the name is taken.
    pub async fn insert_subscription(
        &mut self,
        project: ProjectId,
        subscription: &Subscription,
        credentials: &Credentials,
    ) -> Result<bool> {
        let insert = sqlx::query(
            "INSERT INTO subscriptions
                 (id, project_id, name, channel, address, events, owners, environments, secrets, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING",
        )
        .bind(subscription.id)
        .bind(project)
        .bind(&subscription.name)
        .bind(subscription.channel)
        .bind(&subscription.address)
        .bind(labels(&subscription.events))
        .bind(Vec::from_iter(&subscription.owners))
        .bind(Vec::from_iter(&subscription.environments))
        .bind(Json(credentials))
        .bind(subscription.created_at);
        Ok(insert.execute(self.connection()).await?.rows_affected() == 1)
    }

    pub async fn subscription(
        &mut self,
        project: ProjectId,
        name: &str,
    ) -> Result<Option<(Subscription, Credentials)>> {
        let sql = "SELECT json_build_array(s, secrets) FROM subscriptions s
                   WHERE (project_id, name) = ($1, $2)";
        self.optional(query_scalar(sql).bind(project).bind(name)).await
    }

    pub async fn subscriptions(
        &mut self,
        project: ProjectId,
        window: Window,
    ) -> Result<Page<Subscription>> {
        let sql = "SELECT position, to_json(s) FROM subscriptions s
                   WHERE project_id = $1 AND position < $2 ORDER BY position DESC LIMIT $3";
        self.page(query_as(sql).bind(project), window).await
    }

    pub async fn save_credentials(&mut self, id: Uuid, credentials: &Credentials) -> Result<()> {
        let update = sqlx::query("UPDATE subscriptions SET secrets = $2 WHERE id = $1");
        update.bind(id).bind(Json(credentials)).execute(self.connection()).await?;
        Ok(())
    }

    /// With its deliveries.
    pub async fn delete_subscription(&mut self, id: Uuid) -> Result<()> {
        let delete = sqlx::query("DELETE FROM subscriptions WHERE id = $1");
        delete.bind(id).execute(self.connection()).await?;
        Ok(())
    }
}
