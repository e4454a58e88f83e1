//! Who a token says is calling.

pub mod token;

use self::token::Tokens;
use super::{Error, Result, Service};
use crate::domain::access::Actor;

pub struct Identity {
    tokens: Tokens,
}

impl Identity {
    /// `issuers` is the text of the operator's file of OIDC issuers.
    pub fn new(secret: &str, _issuers: Option<&str>) -> Result<Self, String> {
        Ok(Self { tokens: Tokens::new(secret)? })
    }
}

impl Service {
    pub async fn authenticate(&self, token: &str) -> Result<Actor> {
        self.identity.tokens.verify(token).map_err(Error::Unauthenticated)
    }
}
