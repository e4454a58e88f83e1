//! Idempotency keys. A key commits with the change that it guards, and is kept for 24 hours.

use serde::Serialize;
use sqlx::types::Json;

use super::{Db, Result};
use crate::compiler::Digest;

/// What became of the last request with the same key.
pub enum Earlier {
    None,
    InFlight,
    Finished { same_request: bool, response: serde_json::Value },
}

impl Db {
    /// Holds the key until this transaction ends.
    pub async fn claim_key(&mut self, key: Digest, request: Digest) -> Result<Earlier> {
        let lock = sqlx::query_scalar("SELECT pg_try_advisory_xact_lock(hashtextextended($1, 0))");
        let locked: bool = lock.bind(key).fetch_one(self.connection()).await?;
        if !locked {
            return Ok(Earlier::InFlight);
        }
        let earlier = sqlx::query_as(
            "SELECT request = $2, response FROM idempotency_keys
             WHERE key = $1 AND created_at > now() - interval '24 hours'",
        );
        Ok(match earlier.bind(key).bind(request).fetch_optional(self.connection()).await? {
            Some((same_request, Json(response))) => Earlier::Finished { same_request, response },
            None => Earlier::None,
        })
    }

    pub async fn remember_key(
        &mut self,
        key: Digest,
        request: Digest,
        response: &impl Serialize,
    ) -> Result<()> {
        sqlx::query(
            "WITH expired AS (
                 DELETE FROM idempotency_keys WHERE key IN (
                     SELECT key FROM idempotency_keys
                     WHERE created_at < now() - interval '24 hours' AND key <> $1
                     LIMIT 100 FOR UPDATE SKIP LOCKED))
             INSERT INTO idempotency_keys VALUES ($1, $2, $3::json)
             ON CONFLICT (key) DO UPDATE SET request = $2, response = $3::json, created_at = now()",
        )
        .bind(key)
        .bind(request)
        .bind(serde_json::json!(response).to_string())
        .execute(self.connection())
        .await?;
        Ok(())
    }
}
