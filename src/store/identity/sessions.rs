//! Sessions, and the one-time links that open one.

use sqlx::query_scalar;
use sqlx::types::Json;

use crate::compiler::Digest;
use crate::domain::DateTime;
use crate::domain::identity::credential::Credential;
use crate::store::{Db, Result};

impl Db {
    /// It also clears some that have expired away.
    pub async fn insert_session(
        &mut self,
        digest: Digest,
        is_link: bool,
        credential: &Credential,
        expires_at: DateTime,
    ) -> Result<()> {
        let insert = sqlx::query(
            "WITH expired AS (
                 DELETE FROM sessions WHERE digest IN (
                     SELECT digest FROM sessions WHERE expires_at < now() LIMIT 100 FOR UPDATE SKIP LOCKED))
             INSERT INTO sessions VALUES ($1, $2, $3, $4)",
        );
        let insert = insert.bind(digest).bind(is_link).bind(Json(credential)).bind(expires_at);
        insert.execute(self.connection()).await?;
        Ok(())
    }

    pub async fn session(&mut self, digest: Digest, is_link: bool) -> Result<Option<Credential>> {
        let sql = "SELECT credential FROM sessions WHERE digest = $1 AND is_link = $2 AND expires_at > now()";
        self.optional(query_scalar(sql).bind(digest).bind(is_link)).await
    }

    /// Makes a session of a link. False if that has been used, or has expired.
    pub async fn spend_link(
        &mut self,
        link: Digest,
        session: Digest,
        until: DateTime,
    ) -> Result<bool> {
        let update = sqlx::query(
            "UPDATE sessions SET digest = $2, is_link = false, expires_at = least(expires_at, $3)
             WHERE digest = $1 AND is_link AND expires_at > now()",
        );
        let update = update.bind(link).bind(session).bind(until);
        Ok(update.execute(self.connection()).await?.rows_affected() == 1)
    }

    pub async fn delete_session(&mut self, digest: Digest) -> Result<()> {
        let delete = sqlx::query("DELETE FROM sessions WHERE digest = $1");
        delete.bind(digest).execute(self.connection()).await?;
        Ok(())
    }
}
