//! Checks tokens against the keys that an OIDC issuer publishes.

mod fetch;
mod keys;
mod sign_in;

use std::sync::Arc;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Header, Validation};

use self::keys::Keys;
use crate::domain::identity::claims::Claims;
use crate::domain::identity::issuer::{Algorithm, Issuer};

/// How far the issuer's clock may be from ours.
const LEEWAY_SECONDS: u64 = 30;

pub struct Provider {
    pub issuer: Issuer,
    keys: Arc<Keys>,
    client_secret: Option<String>,
}

pub enum Error {
    /// The token is no good, for this reason.
    Refused(String),
    /// The issuer's keys cannot be had, so the token cannot be judged.
    Unavailable,
}

impl Provider {
    /// It fetches nothing until a token needs it, so the service starts while an issuer is down.
    pub fn new(issuer: Issuer) -> Result<Self, String> {
        let variable = issuer.sign_in.as_ref().and_then(|it| it.client_secret_variable.as_ref());
        let unset = |name| format!("{name}, the client secret for `{}`, is not set", issuer.name);
        let client_secret =
            variable.map(|name| std::env::var(name).map_err(|_| unset(name))).transpose()?;
        Ok(Self { keys: Arc::new(Keys::new(issuer.clone())), issuer, client_secret })
    }

    pub async fn verify(&self, token: &str) -> Result<Claims, Error> {
        self.verify_for(&self.issuer.audience, token).await
    }

    async fn verify_for(&self, audience: &str, token: &str) -> Result<Claims, Error> {
        let refused = |why: &str| Error::Refused(why.into());
        let header = jsonwebtoken::decode_header(token).ok().filter(|header| self.allows(header));
        let header = header.ok_or_else(|| refused("the token's algorithm is not its issuer's"))?;
        let Header { jwk: None, jku: None, x5c: None, x5u: None, crit: None, .. } = header else {
            return Err(refused("the token's header brings a key or an extension of its own"));
        };
        let kid = header.kid.as_deref().ok_or_else(|| refused("the token has no `kid`"))?;
        let key = self.keys.find(kid, header.alg).await?;

        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.issuer.issuer]);
        validation.set_audience(&[audience]);
        // Unless they are required, a token without `iss` or `aud` would pass their checks.
        validation.set_required_spec_claims(&["iss", "aud", "exp"]);
        validation.validate_nbf = true;
        validation.leeway = LEEWAY_SECONDS;
        let decoded = jsonwebtoken::decode(token, &key, &validation);
        Ok(Claims(decoded.map_err(|error| Error::Refused(explain(audience, error.kind())))?.claims))
    }

    fn allows(&self, header: &Header) -> bool {
        let algorithm = match header.alg {
            jsonwebtoken::Algorithm::RS256 => Algorithm::Rs256,
            jsonwebtoken::Algorithm::ES256 => Algorithm::Es256,
            _ => return false,
        };
        self.issuer.algorithms.contains(&algorithm)
    }
}

fn explain(audience: &str, error: &ErrorKind) -> String {
    match error {
        ErrorKind::ExpiredSignature => "the token has expired".into(),
        ErrorKind::ImmatureSignature => "the token is not valid yet".into(),
        ErrorKind::InvalidSignature => "the token is not signed with its issuer's key".into(),
        ErrorKind::InvalidAudience => {
            format!("the token's `aud` must be `{audience}`")
        }
        ErrorKind::MissingRequiredClaim(claim) => format!("the token has no `{claim}`"),
        _ => "the token is not a JWT with the expected claims".into(),
    }
}
