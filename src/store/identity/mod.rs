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

    /// Every request asks this, so it is one statement of three index lookups. `OFFSET 0` hides its
    /// NULLs from the planner, which then plans it once. A token that does not say when it was issued
    /// counts as older than any revocation.
    pub async fn on_record(&mut self, credential: &Credential) -> Result<OnRecord> {
        let query = query_scalar(
            "SELECT json_build_object(
                 'revoked',
                 EXISTS (SELECT FROM revocations WHERE sub = $1 AND revoked_at >= coalesce(issued, '-infinity'))
                     OR (token IS NOT NULL
                         AND NOT EXISTS (SELECT FROM tokens WHERE id = token AND revoked_at IS NULL)),
                 'bindings',
                 ARRAY(SELECT to_json(bindings) FROM bindings WHERE issuer = iss AND key = ANY(keys)))
             FROM (SELECT $2::timestamptz, $3::uuid, $4::text, $5::text[] OFFSET 0) asked (issued, token, iss, keys)",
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
