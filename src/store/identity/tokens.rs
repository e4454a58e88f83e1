//! Tokens that were issued, revoked or spent.

use sqlx::types::Json;
use sqlx::{query_as, query_scalar};
use uuid::Uuid;

use crate::domain::DateTime;
use crate::domain::identity::issued::IssuedToken;
use crate::domain::page::{Page, Window};
use crate::store::{Db, Result};

impl Db {
    pub async fn insert_token(&mut self, token: &IssuedToken) -> Result<()> {
        sqlx::query(
            "INSERT INTO tokens (id, project, person, roles, created_at, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6)",
        )
        .bind(token.id)
        .bind(&token.project)
        .bind(Json(&token.person))
        .bind(Json(&token.roles))
        .bind(token.created_at)
        .bind(token.expires_at)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn tokens(
        &mut self,
        project: Option<&str>,
        window: Window,
    ) -> Result<Page<IssuedToken>> {
        let sql = "SELECT position, to_json(tokens) FROM tokens
                   WHERE project IS NOT DISTINCT FROM $1 AND position < $2 ORDER BY position DESC LIMIT $3";
        self.page(query_as(sql).bind(project), window).await
    }

    pub async fn revoke_token(
        &mut self,
        project: Option<&str>,
        id: Uuid,
        at: DateTime,
    ) -> Result<Option<IssuedToken>> {
        let sql = "UPDATE tokens SET revoked_at = coalesce(revoked_at, $3)
                   WHERE project IS NOT DISTINCT FROM $1 AND id = $2 RETURNING to_json(tokens)";
        self.optional(query_scalar(sql).bind(project).bind(id).bind(at)).await
    }

    /// Gives the live tokens on record that were the subject's, or that it had issued.
    pub async fn revoke_subject(&mut self, sub: &str, at: DateTime) -> Result<Vec<Uuid>> {
        let revoke = query_scalar(
            "WITH cut_off AS (
                 INSERT INTO revocations VALUES ($1, $2)
                 ON CONFLICT (sub) DO UPDATE SET revoked_at = greatest(revocations.revoked_at, $2))
             UPDATE tokens SET revoked_at = $2
             WHERE $1 IN (person->>'sub', person->'origin'->>'issued_by')
               AND revoked_at IS NULL AND expires_at > $2
             RETURNING id",
        );
        Ok(revoke.bind(sub).bind(at).fetch_all(self.connection()).await?)
    }

    /// False if it had been spent. It is remembered for a day past its expiry, as clocks differ.
    pub async fn spend_token(
        &mut self,
        issuer: &str,
        jti: &str,
        expires_at: DateTime,
    ) -> Result<bool> {
        let spend = sqlx::query(
            "WITH expired AS (
                 DELETE FROM spent_tokens WHERE (issuer, jti) IN (
                     SELECT issuer, jti FROM spent_tokens WHERE expires_at < now() - interval '24 hours'
                     LIMIT 100 FOR UPDATE SKIP LOCKED))
             INSERT INTO spent_tokens VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        );
        let spent =
            spend.bind(issuer).bind(jti).bind(expires_at).execute(self.connection()).await?;
        Ok(spent.rows_affected() == 1)
    }
}
