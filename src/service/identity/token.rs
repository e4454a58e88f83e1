//! Tokens signed with the shared secret (HS256).

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

use chrono::TimeDelta;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::domain::DateTime;
use crate::domain::access::{Actor, Grant, Origin, Person};
use crate::domain::identity::claims::instant;
use crate::domain::identity::credential::{Basis, Credential};
use crate::domain::identity::issued::IssuedToken;
use crate::domain::identity::workflow::Workflow;
use crate::service::now;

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
    #[serde(default)]
    iat: Value,
    assent: Option<Provenance>,
}

/// The private claim of a token that the service itself gave out.
#[derive(Serialize, Deserialize)]
struct Provenance {
    origin: Option<Origin>,
    aliases: BTreeSet<String>,
    cause: Cause,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Cause {
    Issued(Uuid),
    Workflow { issuer: String, run: Box<Workflow> },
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

    /// A token that is on no record.
    pub fn issue(&self, actor: &Actor, lifetime: Duration) -> Result<String, String> {
        self.sign(&actor.person, &actor.grants, starting_now(lifetime), None)
    }

    /// The same record always gives the same token.
    pub(super) fn for_record(&self, record: &IssuedToken) -> Result<String, String> {
        let life = record.created_at..record.expires_at;
        self.sign(&record.person, &record.roles, life, Some(Cause::Issued(record.id)))
    }

    /// It names no role: each request gets those that the run's bindings give then.
    pub(super) fn for_workflow(
        &self,
        person: Person,
        issuer: &str,
        run: Workflow,
        lifetime: Duration,
    ) -> Result<String, String> {
        let cause = Cause::Workflow { issuer: issuer.into(), run: run.into() };
        self.sign(&person, &[], starting_now(lifetime), Some(cause))
    }

    fn sign<'a>(
        &self,
        person: &Person,
        grants: impl IntoIterator<Item = &'a Grant>,
        life: Range<DateTime>,
        cause: Option<Cause>,
    ) -> Result<String, String> {
        let Person { sub, email, groups, origin, aliases } = person.clone();
        let mut claims = json!({
            "iss": ISSUER,
            "aud": ISSUER,
            "sub": sub,
            // With its fraction, so that a token made just after a revocation is not caught by it.
            "iat": life.start.timestamp_micros() as f64 / 1e6,
            "exp": life.end.timestamp(),
            "email": email,
            "groups": groups,
            "roles": Vec::from_iter(grants),
        });
        if let Some(cause) = cause {
            claims["assent"] = json!(Provenance { origin, aliases, cause });
        }
        jsonwebtoken::encode(&Header::default(), &claims, &self.encoding).map_err(|e| e.to_string())
    }

    /// A role that this version does not know grants nothing.
    pub(super) fn verify(&self, token: &str) -> Result<Credential, String> {
        let decoded = jsonwebtoken::decode(token, &self.decoding, &self.validation);
        let Claims { sub, email, groups, roles, iat, assent } =
            decoded.map_err(|e| explain(e.kind()))?.claims;
        let (groups, roles) = (groups.unwrap_or_default(), roles.unwrap_or_default());
        let texts = [&sub].into_iter().chain(&email).chain(&groups).chain(&roles);
        if texts.into_iter().any(|text| text.contains('\0')) || sub.trim().is_empty() {
            return Err("the token's `sub` is empty, or a claim holds a NUL character".into());
        }
        let grants = roles.iter().filter_map(|role| Grant::parse(role)).collect();
        let (origin, aliases, basis) = match assent {
            Some(Provenance { origin, aliases, cause }) => (origin, aliases, cause.into()),
            None => (None, BTreeSet::new(), Basis::Secret),
        };
        let actor = Actor { person: Person { sub, email, groups, origin, aliases }, grants };
        Ok(Credential { actor, issued_at: instant(&iat), basis })
    }
}

impl From<Cause> for Basis {
    fn from(cause: Cause) -> Self {
        match cause {
            Cause::Issued(id) => Self::Issued(id),
            Cause::Workflow { issuer, run } => Self::Workflow { issuer, run },
        }
    }
}

fn starting_now(lifetime: Duration) -> Range<DateTime> {
    let start = now();
    let end = TimeDelta::from_std(lifetime).ok().and_then(|life| start.checked_add_signed(life));
    start..end.unwrap_or(DateTime::MAX_UTC)
}

fn explain(error: &ErrorKind) -> String {
    match error {
        ErrorKind::ExpiredSignature => "the token has expired".into(),
        ErrorKind::ImmatureSignature => "the token is not valid yet".into(),
        ErrorKind::InvalidSignature => "the token is not signed with this server's secret".into(),
        ErrorKind::InvalidIssuer | ErrorKind::InvalidAudience => {
            format!("the token's `iss` and `aud` must be `{ISSUER}`")
        }
        ErrorKind::InvalidAlgorithm => {
            "the token is neither HS256 nor from an issuer that this server accepts".into()
        }
        ErrorKind::MissingRequiredClaim(claim) => format!("the token has no `{claim}`"),
        _ => "the token is not an HS256 JWT with the expected claims".into(),
    }
}
