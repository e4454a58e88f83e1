//! Tokens that admins issue, and their revocation.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::domain::DateTime;
use crate::domain::access::{Grant, Person, Role};

pub const DEFAULT_HOURS: u32 = 24;
pub const MAX_HOURS: u32 = 90 * 24;

/// A token for a pipeline of one project. It has no way to name a person, an address or a group.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewProjectToken {
    /// Its subject will be `PROJECT/NAME`.
    pub name: String,
    /// Any but `reviewer`, `steward` and `emergency`.
    pub roles: BTreeSet<Role>,
    /// 24 unless given, and at most 2160.
    pub hours: Option<u32>,
}

/// A token for anyone, with any roles.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    pub sub: String,
    pub email: Option<String>,
    #[serde(default)]
    pub groups: BTreeSet<String>,
    /// Each is `PROJECT:ROLE` or `*:ROLE`.
    #[schema(value_type = Vec<String>)]
    pub roles: BTreeSet<Grant>,
    /// 24 unless given, and at most 2160.
    pub hours: Option<u32>,
}

/// All that is kept of a token.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct IssuedToken {
    pub id: Uuid,
    /// Null for one that an admin of all projects issued for anyone.
    pub project: Option<String>,
    pub person: Person,
    #[schema(value_type = Vec<String>)]
    pub roles: BTreeSet<Grant>,
    pub created_at: DateTime,
    pub expires_at: DateTime,
    pub revoked_at: Option<DateTime>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct SignedToken {
    /// The secret. No other answer has it.
    pub token: String,
    #[serde(flatten)]
    pub record: IssuedToken,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRevocation {
    /// As `GET /v1/me` and the log give it.
    pub sub: String,
}

/// The end of a subject's tokens up to now.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Revocation {
    pub sub: String,
    pub revoked_at: DateTime,
    /// The tokens on record that ended with it: the subject's own, and those that it issued.
    pub tokens: Vec<Uuid>,
}
