//! Tokens signed with the shared secret (HS256).

use std::collections::BTreeSet;
use std::time::Duration;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::Deserialize;
use serde_json::json;

use crate::domain::access::{Actor, Grant, Person};

const ISSUER: &str = "assent";

/// As long as the hash, which is what RFC 7518 asks of an HS256 key.
const MIN_SECRET_BYTES: usize = 32;

#[derive(Clone)]
pub struct Tokens {
    encoding: EncodingKey,
    decoding: DecodingKey,
    validation: Validation,
}

#[derive(Deserialize)]
struct Claims {
    sub: String,
    email: Option<String>,
    groups: Option<BTreeSet<String>>,
    roles: Option<Vec<String>>,
}

impl Tokens {
    pub fn new(secret: &str) -> Result<Self, String> {
        if secret.len() < MIN_SECRET_BYTES {
            return Err(format!("the JWT secret must be at least {MIN_SECRET_BYTES} bytes long"));
        }
        let mut validation = Validation::new(Algorithm::HS256);
        validation.set_issuer(&[ISSUER]);
        validation.set_audience(&[ISSUER]);
        // Unless they are required, a token without `iss` or `aud` would pass their checks.
        validation.set_required_spec_claims(&["iss", "aud", "sub", "exp"]);
        validation.validate_nbf = true;
        validation.leeway = 0;
        Ok(Self {
            encoding: EncodingKey::from_secret(secret.as_bytes()).map_err(|e| e.to_string())?,
            decoding: DecodingKey::from_secret(secret.as_bytes()).map_err(|e| e.to_string())?,
            validation,
        })
    }

    pub fn issue(&self, actor: &Actor, lifetime: Duration) -> Result<String, String> {
        let claims = json!({
            "iss": ISSUER,
            "aud": ISSUER,
            "sub": actor.person.sub,
            "exp": jsonwebtoken::get_current_timestamp().saturating_add(lifetime.as_secs()),
            "email": actor.person.email,
            "groups": actor.person.groups,
            "roles": actor.grants.iter().map(Grant::to_string).collect::<Vec<_>>(),
        });
        jsonwebtoken::encode(&Header::default(), &claims, &self.encoding).map_err(|e| e.to_string())
    }

    /// A role that this version does not know grants nothing.
    pub fn verify(&self, token: &str) -> Result<Actor, String> {
        let decoded = jsonwebtoken::decode(token, &self.decoding, &self.validation);
        let Claims { sub, email, groups, roles } = decoded.map_err(|e| explain(e.kind()))?.claims;
        let (groups, roles) = (groups.unwrap_or_default(), roles.unwrap_or_default());
        let texts = [&sub].into_iter().chain(&email).chain(&groups).chain(&roles);
        if texts.into_iter().any(|text| text.contains('\0')) || sub.trim().is_empty() {
            return Err("the token's `sub` is empty, or a claim holds a NUL character".into());
        }
        let grants = roles.iter().filter_map(|role| Grant::parse(role)).collect();
        Ok(Actor { person: Person { sub, email, groups }, grants })
    }
}

fn explain(error: &ErrorKind) -> String {
    match error {
        ErrorKind::ExpiredSignature => "the token has expired".into(),
        ErrorKind::ImmatureSignature => "the token is not valid yet".into(),
        ErrorKind::InvalidSignature => "the token is not signed with this server's secret".into(),
        ErrorKind::InvalidIssuer | ErrorKind::InvalidAudience => {
            format!("the token's `iss` and `aud` must be `{ISSUER}`")
        }
        ErrorKind::MissingRequiredClaim(claim) => format!("the token has no `{claim}`"),
        _ => "the token is not an HS256 JWT with the expected claims".into(),
    }
}
