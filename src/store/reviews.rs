//! Reviews. They are only ever added.

use sqlx::query_scalar;
use sqlx::types::Json;

use super::{Db, Result};
use crate::domain::id::PlanId;
use crate::domain::review::Review;

impl Db {
    pub async fn insert_review(&mut self, review: &Review) -> Result<()> {
        let insert = sqlx::query("INSERT INTO reviews (plan_id, review) VALUES ($1, $2)");
        insert.bind(review.plan_id).bind(Json(review)).execute(self.connection()).await?;
        Ok(())
    }

    /// Those of a plan, and of the earlier ones of its line since that was last released. Oldest first.
    pub async fn reviews(&mut self, plan: PlanId) -> Result<Vec<Review>> {
        let sql = "WITH line AS (
                       SELECT p.id, p.position, p.status = 'released' AND p.id <> me.id AS is_spent
                       FROM plans me JOIN plans p USING (project_id, line, environment_id)
                       WHERE me.id = $1 AND p.position <= me.position)
                   SELECT review FROM reviews r JOIN line ON line.id = r.plan_id
                   WHERE line.position > ALL (SELECT position FROM line WHERE is_spent)
                   ORDER BY r.position";
        self.all(query_scalar(sql).bind(plan)).await
    }
}
