//! The feed of events.

use sqlx::types::Json;
use sqlx::{query_as, query_scalar};
use uuid::Uuid;

use super::encode::labels;
use super::{Db, Result};
use crate::domain::environment::Environment;
use crate::domain::event::{Event, EventType, Happening, News};
use crate::domain::id::ProjectId;
use crate::domain::page::{Page, Window};

/// Narrows a list of events.
pub struct EventFilter<'a> {
    pub types: &'a [EventType],
    /// The protected ones, unless given.
    pub environment: Option<&'a str>,
}

impl Db {
    /// Adds an event to the feed and to the outbox. The project's lock is held until the commit, so
    /// no event can appear behind one that a reader has already seen.
    pub async fn publish(
        &mut self,
        project: ProjectId,
        environment: &Environment,
        news: News,
    ) -> Result<()> {
        let name = self.lock_project(project).await?.name;
        sqlx::query(
            "WITH e AS (
                 INSERT INTO events
                 SELECT $1, n, $2, $3, $4, $5, $6, $7 || jsonb_build_object('id', $8::uuid, 'sequence', n,
                     'timestamp', clock_timestamp(), 'project', $9::text, 'environment', $4::text)
                 FROM (SELECT coalesce(max(sequence), 0) + 1 FROM events WHERE project_id = $1) next (n)
                 RETURNING events AS event)
             INSERT INTO deliveries (subscription_id, sequence)
             SELECT s.id, (e.event).sequence FROM subscriptions s, e
             WHERE s.project_id = $1 AND wants(s, e.event) AND s.disabled IS NULL",
        )
        .bind(project)
        .bind(news.happening.kind())
        .bind(news.subject)
        .bind(&environment.name)
        .bind(environment.protected)
        .bind(Vec::from_iter(news.audience))
        .bind(Json(news.happening))
        .bind(Uuid::new_v4())
        .bind(name)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn last_about(
        &mut self,
        project: ProjectId,
        subject: &str,
    ) -> Result<Option<Happening>> {
        let sql = "SELECT event FROM events WHERE (project_id, subject) = ($1, $2)
                   ORDER BY sequence DESC LIMIT 1";
        self.optional(query_scalar(sql).bind(project).bind(subject)).await
    }

    /// Oldest first.
    pub async fn events_after(
        &mut self,
        project: ProjectId,
        after: i64,
        limit: u16,
    ) -> Result<Vec<Event>> {
        let sql = "SELECT event FROM events WHERE project_id = $1 AND sequence > $2
                   ORDER BY sequence LIMIT $3";
        self.all(query_scalar(sql).bind(project).bind(after).bind(i64::from(limit))).await
    }

    pub async fn events(
        &mut self,
        project: ProjectId,
        filter: EventFilter<'_>,
        window: Window,
    ) -> Result<Page<Event>> {
        let sql = "SELECT sequence, event FROM events
                   WHERE project_id = $1 AND type = ANY($2) AND coalesce(environment = $3, protected)
                     AND sequence < $4
                   ORDER BY sequence DESC LIMIT $5";
        let query = query_as(sql).bind(project).bind(labels(filter.types));
        self.page(query.bind(filter.environment), window).await
    }
}
