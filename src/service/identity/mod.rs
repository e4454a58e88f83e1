//! Who a token says is calling.

mod bindings;
mod exchange;
mod issued;
mod sessions;
pub mod token;

use serde::Deserialize;

use self::token::Tokens;
use super::{Caller, Error, Result, Service};
use crate::domain::access::{Action, Actor};
use crate::domain::identity::binding::Binding;
use crate::domain::identity::claims::Claims;
use crate::domain::identity::credential::{Credential, Profile};
use crate::domain::identity::issuer::{Issuer, Kind};
use crate::domain::log::Act;
use crate::integrations::oidc::{self, Provider};
use crate::turns::Rounds;

pub struct Identity {
    tokens: Tokens,
    providers: Vec<Provider>,
    /// By token.
    lookups: Rounds<String, Result<Vec<Binding>>>,
}

impl Identity {
    /// `issuers` is the text of the operator's file of OIDC issuers.
    pub fn new(secret: &str, issuers: Option<&str>) -> Result<Self, String> {
        let issuers = issuers.map(Issuer::read_all).transpose();
        let issuers = issuers.map_err(|error| format!("the file of issuers: {error}"))?;
        let providers =
            issuers.into_iter().flatten().map(Provider::new).collect::<Result<_, _>>()?;
        Ok(Self { tokens: Tokens::new(secret)?, providers, lookups: Rounds::default() })
    }

    async fn credential(&self, token: &str) -> Result<Credential> {
        let credential = match self.provider_of(token) {
            None => self.tokens.verify(token),
            Some(provider) if provider.issuer.kind == Kind::GithubActions => {
                Err("a workflow's token is good for one call to `POST /v1/exchange`".into())
            }
            Some(provider) => verify(provider, token).await?.credential(&provider.issuer),
        };
        credential.map_err(Error::Unauthenticated)
    }

    /// The unchecked `iss` only chooses whose keys must have signed it.
    fn provider_of(&self, token: &str) -> Option<&Provider> {
        #[derive(Deserialize)]
        struct Unchecked {
            iss: String,
        }
        let Unchecked { iss } = jsonwebtoken::dangerous::insecure_decode_claims(token).ok()?;
        self.providers.iter().find(|provider| provider.issuer.issuer == iss)
    }
}

async fn verify(provider: &Provider, token: &str) -> Result<Claims> {
    provider.verify(token).await.map_err(|error| match error {
        oidc::Error::Refused(why) => Error::Unauthenticated(why),
        oidc::Error::Unavailable => Error::Unavailable(format!(
            "the keys of the issuer `{}` cannot be fetched; the service's log says why",
            provider.issuer.name
        )),
    })
}

impl Service {
    pub async fn authenticate(&self, token: &str) -> Result<Actor> {
        self.profile(token).await.map(Actor::from)
    }

    /// The addresses of the issuers at which people, and their agents, get tokens.
    pub fn issuers_of_people(&self) -> Vec<&str> {
        let issuers = self.identity.providers.iter().map(|provider| &provider.issuer);
        issuers.filter(|it| it.kind != Kind::GithubActions).map(|it| it.issuer.as_str()).collect()
    }

    pub async fn profile(&self, token: &str) -> Result<Profile> {
        let credential = self.identity.credential(token).await?;
        let lookup = self.unless_revoked(&credential);
        let bindings = self.identity.lookups.ask(token.into(), lookup).await?;
        Ok(credential.profile(&bindings))
    }

    /// Its bindings. Nothing is cached, so a change holds at once on every replica.
    async fn unless_revoked(&self, credential: &Credential) -> Result<Vec<Binding>> {
        let on_record = self.store.read().await?.on_record(credential).await?;
        if on_record.revoked {
            return Err(Error::Unauthenticated("the token has been revoked".into()));
        }
        Ok(on_record.bindings)
    }

    /// Lets in an admin of that project; or, with none, an admin of all.
    async fn administer(&self, caller: &Caller, project: Option<&str>) -> Result<()> {
        match project {
            Some(name) => self.enter(caller, name, Action::Administer).await.map(drop),
            None => caller.authorize("*", Action::Administer),
        }
    }
}

/// The operation `local` within a project, or its twin `global` on the whole service.
fn scoped_act(project: Option<&str>, local: &str, global: &str) -> Act {
    project.map_or_else(|| Act::new(global), |project| Act::within(project, local))
}
