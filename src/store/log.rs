//! The log. A trigger refuses anything but adding to it.

use sqlx::query_as;
use sqlx::types::Json;

use super::{Db, Result};
use crate::domain::access::Person;
use crate::domain::log::{Act, Entry, LogFilter};
use crate::domain::page::{Page, Window};

impl Db {
    /// In the transaction that does the act, so that neither commits without the other.
    pub async fn log(&mut self, actor: Option<&Person>, act: &Act) -> Result<()> {
        self.write_entry(actor, act, None).await
    }

    pub async fn log_refusal(&mut self, actor: &Person, act: &Act, refusal: &str) -> Result<()> {
        self.write_entry(Some(actor), act, Some(refusal)).await
    }

    async fn write_entry(
        &mut self,
        actor: Option<&Person>,
        act: &Act,
        refusal: Option<&str>,
    ) -> Result<()> {
        sqlx::query("INSERT INTO log (actor, project, action, subject, detail, refusal) VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(actor.map(Json))
            .bind(&act.project)
            .bind(&act.action)
            .bind(&act.subject)
            .bind(Json(&act.detail))
            .bind(refusal)
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// One project's entries, or all.
    pub async fn entries(
        &mut self,
        project: Option<&str>,
        filter: &LogFilter,
        window: Window,
    ) -> Result<Page<Entry>> {
        let query = query_as(
            "SELECT position, to_json(log) FROM log
             WHERE ($1::text IS NULL OR project = $1)
               AND ($2::text IS NULL OR actor->>'sub' = $2 OR lower(actor->>'email') = lower($2))
               AND ($3::text IS NULL OR action = $3) AND ($4::text IS NULL OR subject ^@ $4)
               AND ($5::bool IS NULL OR (refusal IS NOT NULL) = $5)
               AND ($6::timestamptz IS NULL OR at >= $6) AND ($7::timestamptz IS NULL OR at < $7)
               AND position < $8
             ORDER BY position DESC LIMIT $9",
        );
        let LogFilter { actor, action, subject, refused, since, until } = filter;
        self.page(
            query
                .bind(project)
                .bind(actor)
                .bind(action)
                .bind(subject)
                .bind(refused)
                .bind(since)
                .bind(until),
            window,
        )
        .await
    }
}
