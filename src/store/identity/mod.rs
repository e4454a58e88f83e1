//! Role bindings, issued tokens and revocations.

mod bindings;
mod sessions;
mod tokens;

use sqlx::query_scalar;

use super::{Db, Result};
use crate::domain::DateTime;
use crate::domain::access::Person;
use crate::domain::identity::credential::{Basis, Credential, OnRecord};

impl Db {
    /// Whether this person, or a token that was issued in their name, has been revoked since then.
    pub async fn is_revoked_since(
        &mut self,
        person: Option<&Person>,
        time: DateTime,
    ) -> Result<bool> {
        let sql = "SELECT to_json(EXISTS (SELECT FROM revocations WHERE sub = $1 AND revoked_at >= $2)
                       OR EXISTS (SELECT FROM tokens WHERE person->>'sub' = $1 AND revoked_at >= $2))";
        self.one(query_scalar(sql).bind(person.map(|it| &it.sub)).bind(time)).await
    }

    /// Every request asks this, so it is one statement of three index lookups. A token that does
    /// not say when it was issued counts as older than any revocation.
    pub async fn on_record(&mut self, credential: &Credential) -> Result<OnRecord> {
        let query = query_scalar(
            "SELECT json_build_object(
                 'revoked',
                 EXISTS (SELECT FROM revocations WHERE sub = $1 AND revoked_at >= coalesce($2::timestamptz, '-infinity'))
                     OR ($3::uuid IS NOT NULL
                         AND NOT EXISTS (SELECT FROM tokens WHERE id = $3 AND revoked_at IS NULL)),
                 'bindings',
                 ARRAY(SELECT to_json(bindings) FROM bindings WHERE issuer = $4 AND key = ANY($5)))",
        );
        let id = match credential.basis {
            Basis::Issued(id) => Some(id),
            _ => None,
        };
        let (issuer, keys) = credential.binding_keys().unzip();
        let query = query.bind(&credential.actor.person.sub).bind(credential.issued_at);
        self.one(query.bind(id).bind(issuer).bind(keys)).await
    }
}
