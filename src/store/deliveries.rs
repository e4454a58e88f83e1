//! The outbox. A courier leases a whole subscription, so a receiver gets one message at a time, and
//! a slow one ties up only one courier.

use std::time::Duration;

use sqlx::types::Json;
use sqlx::{query_as, query_scalar};
use uuid::Uuid;

use super::{Db, Result};
use crate::domain::id::ProjectId;
use crate::domain::page::{Page, Window};
use crate::domain::subscription::{Attempt, Delivery, NewReplay, Parcel, Sequel};

impl Db {
    /// The oldest that is due, of the subscription that has waited longest. A catalog's events wait
    /// for those before them, since it keeps whatever it was told last.
    pub async fn claim_delivery(&mut self, lease: Duration) -> Result<Option<Parcel>> {
        let claim = query_scalar(
            "WITH next AS (
                 SELECT s.id, d.position, d.sequence, d.sent, jsonb_array_length(d.attempts) AS attempts
                 FROM subscriptions s
                 JOIN LATERAL (
                     SELECT * FROM deliveries
                     WHERE subscription_id = s.id AND status = 'pending'
                       AND (s.channel = 'openlineage' OR available_at <= now())
                     ORDER BY position LIMIT 1) d ON d.available_at <= now()
                 WHERE s.disabled IS NULL AND s.free_at <= now()
                 ORDER BY s.free_at LIMIT 1 FOR NO KEY UPDATE OF s SKIP LOCKED)
             UPDATE subscriptions s SET free_at = now() + make_interval(secs => $1)
             FROM next, events e
             WHERE s.id = next.id AND (e.project_id, e.sequence) = (s.project_id, next.sequence)
             RETURNING json_build_object('position', next.position, 'project_id', s.project_id,
                 'subscription', s, 'credentials', s.secrets, 'event', e.event,
                 'sent', next.sent, 'attempts', next.attempts)",
        );
        self.optional(claim.bind(lease.as_secs_f64())).await
    }

    /// How long until a retry comes due or a lease lapses. Another courier may be about to take a
    /// delivery that is due, and to die with its `lease`.
    pub async fn next_delivery(&mut self, lease: Duration) -> Result<Option<Duration>> {
        let sql = "SELECT extract(epoch FROM least(
                       (SELECT min(CASE WHEN available_at > now() THEN available_at
                                        ELSE now() + make_interval(secs => $1) END)
                        FROM deliveries WHERE status = 'pending'),
                       (SELECT min(free_at) FROM subscriptions WHERE free_at > now())) - now())::float8";
        let query = query_scalar(sql).bind(lease.as_secs_f64());
        let seconds: Option<f64> = query.fetch_one(self.connection()).await?;
        Ok(seconds.map(Duration::from_secs_f64))
    }

    /// Ends a courier's turn. With no attempt to record, the delivery goes on from `sent` at once.
    pub async fn settle_delivery(
        &mut self,
        parcel: &Parcel,
        attempt: Option<(Attempt, Sequel)>,
    ) -> Result<()> {
        let (attempt, sequel) = attempt.unzip();
        let seconds = |of: fn(&Sequel) -> Duration| sequel.as_ref().map(of).unwrap_or_default();
        // The subscription first, which is the order in which its deletion locks them.
        sqlx::query(
            "WITH s AS (
                 UPDATE subscriptions SET free_at = now() + make_interval(secs => $7), disabled = $8
                 WHERE id = $1 RETURNING id)
             UPDATE deliveries SET sent = $3, status = coalesce($4, status), attempts = attempts || $5,
                                   available_at = now() + make_interval(secs => $6)
             FROM s WHERE position = $2 AND status = 'pending'",
        )
        .bind(parcel.subscription.id)
        .bind(parcel.position)
        .bind(parcel.sent as i32)
        .bind(sequel.as_ref().map(|it| it.status))
        .bind(Json(Vec::from_iter(attempt)))
        .bind(seconds(|it| it.retry_in).as_secs_f64())
        .bind(seconds(|it| it.rest).as_secs_f64())
        .bind(sequel.as_ref().filter(|it| it.disables).and_then(|it| it.error.as_ref()))
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn deliveries(
        &mut self,
        subscription: Uuid,
        window: Window,
    ) -> Result<Page<Delivery>> {
        let sql = "SELECT d.position, to_jsonb(d) || jsonb_build_object('event_id', e.event->'id', 'type', e.type,
                       'next_attempt_at', CASE d.status WHEN 'pending' THEN greatest(d.available_at, s.free_at) END)
                   FROM deliveries d JOIN subscriptions s ON s.id = d.subscription_id
                   JOIN events e ON (e.project_id, e.sequence) = (s.project_id, d.sequence)
                   WHERE s.id = $1 AND d.position < $2 ORDER BY d.position DESC LIMIT $3";
        self.page(query_as(sql).bind(subscription), window).await
    }

    /// Enables the subscription, ends the waits of what is pending, and queues what is not.
    pub async fn replay(&mut self, subscription: Uuid, replay: &NewReplay) -> Result<u64> {
        let query = query_scalar(
            "WITH enabled AS (UPDATE subscriptions SET disabled = NULL WHERE id = $1),
             hurried AS (
                 UPDATE deliveries SET available_at = now()
                 WHERE subscription_id = $1 AND status = 'pending' AND sequence BETWEEN $2 AND $3 RETURNING 1),
             queued AS (
                 INSERT INTO deliveries (subscription_id, sequence)
                 SELECT s.id, e.sequence FROM subscriptions s JOIN events e USING (project_id)
                 WHERE s.id = $1 AND e.sequence BETWEEN $2 AND $3 AND wants(s, e) AND NOT EXISTS (
                     SELECT FROM deliveries WHERE (subscription_id, sequence) = (s.id, e.sequence)
                     AND (status = 'pending' OR (status = 'delivered' AND NOT $4)))
                 ORDER BY e.sequence RETURNING 1)
             SELECT to_json((SELECT count(*) FROM hurried) + (SELECT count(*) FROM queued))
             FROM pg_notify('assent', 'deliveries')",
        );
        let (from, through) = (replay.from.unwrap_or(0), replay.through.unwrap_or(i64::MAX));
        self.one(query.bind(subscription).bind(from).bind(through).bind(replay.all)).await
    }

    /// Keeps the log of deliveries to its last 30 days.
    pub async fn forget_deliveries(&mut self, project: ProjectId) -> Result<()> {
        let delete = sqlx::query(
            "DELETE FROM deliveries d USING subscriptions s
             WHERE s.id = d.subscription_id AND s.project_id = $1
               AND d.status <> 'pending' AND d.available_at < now() - interval '30 days'",
        );
        delete.bind(project).execute(self.connection()).await?;
        Ok(())
    }
}
