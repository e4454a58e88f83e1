//! Signing a browser in.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::DateTime;

/// The longest that a session, and so its cookie, lasts.
pub const SESSION_SECONDS: u32 = 8 * 3600;

/// Signs one browser in, once, with the roles of the token that asked for it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SignInLink {
    pub url: String,
    pub expires_at: DateTime,
}

/// What a browser holds while its user is away at an issuer. Each value ties the answer to this
/// browser and this attempt.
#[derive(Serialize, Deserialize)]
pub struct Attempt {
    pub issuer: String,
    pub state: String,
    pub nonce: String,
    /// PKCE's.
    pub verifier: String,
}

/// What the issuer sends the browser back with.
#[derive(Deserialize)]
pub struct Answer {
    pub state: Option<String>,
    pub code: Option<String>,
    pub iss: Option<String>,
    pub error: Option<String>,
}
