//! Sessions of the pages. One holds a credential and no roles of its own, so a binding that is
//! removed, or a subject that is revoked, holds from the next page on.

use chrono::TimeDelta;
use serde_json::Value;
use url::Url;

use crate::compiler::Digest;
use crate::domain::access::Person;
use crate::domain::identity::claims::Claims;
use crate::domain::identity::credential::{Basis, Profile};
use crate::domain::identity::issuer::SignIn;
use crate::domain::identity::session::{Answer, Attempt, SESSION_SECONDS, SignInLink};
use crate::domain::log::Act;
use crate::integrations::oidc::{self, Provider};
use crate::service::{Error, Result, Service, now};

const SESSION: TimeDelta = TimeDelta::seconds(SESSION_SECONDS as i64);
const LINK: TimeDelta = TimeDelta::hours(24);

impl Service {
    /// It lasts no longer than the token.
    pub async fn sign_in_link(&self, token: &str) -> Result<SignInLink> {
        let credential = self.identity.credential(token).await?;
        self.unless_revoked(&credential).await?;
        if matches!(credential.basis, Basis::Workflow { .. }) {
            return Err(Error::Forbidden("a workflow has no browser".into()));
        }
        let claims = jsonwebtoken::dangerous::insecure_decode_claims::<Value>(token);
        let end = Claims(claims.map_err(Error::internal)?).time("exp");
        let (secret, expires_at) = (new_secret(), end.into_iter().fold(now() + LINK, Ord::min));
        self.store
            .read()
            .await?
            .insert_session(Digest::of(&secret), true, &credential, expires_at)
            .await?;
        Ok(SignInLink {
            url: format!("{}?link={secret}", self.links().to(&["sign-in"])),
            expires_at,
        })
    }

    /// Whom a link would sign in. Asking does not use it up, as a chat's preview would.
    pub async fn holder_of_link(&self, link: &str) -> Result<Person> {
        let credential = self.store.read().await?.session(Digest::of(link), true).await?;
        Ok(credential.ok_or_else(spent)?.actor.person)
    }

    /// Gives the session's secret.
    pub async fn follow_link(&self, link: &str) -> Result<String> {
        let (person, secret) = (self.holder_of_link(link).await?, new_secret());
        let mut db = self.store.begin().await?;
        if !db.spend_link(Digest::of(link), Digest::of(&secret), now() + SESSION).await? {
            return Err(spent());
        }
        db.log(Some(&person), &Act::new("sign_in")).await?;
        db.commit().await?;
        Ok(secret)
    }

    /// The names of the issuers at which people can sign in.
    pub fn sign_in_issuers(&self) -> Vec<&str> {
        let issuers = self.identity.providers.iter().map(|provider| &provider.issuer);
        issuers.filter(|it| it.sign_in.is_some()).map(|it| it.name.as_str()).collect()
    }

    pub async fn begin_sign_in(&self, issuer: &str) -> Result<(Url, Attempt)> {
        let (provider, client) = self.client_at(issuer)?;
        let [state, nonce, verifier] = [(); 3].map(|()| new_secret());
        let attempt = Attempt { issuer: issuer.into(), state, nonce, verifier };
        let url = provider.authorization_url(client, &attempt, &self.callback()).await;
        Ok((url.map_err(failed)?, attempt))
    }

    /// Gives the session's secret.
    pub async fn finish_sign_in(&self, attempt: &Attempt, answer: Answer) -> Result<String> {
        let (provider, client) = self.client_at(&attempt.issuer)?;
        let is_theirs = answer.iss.is_none_or(|iss| iss == provider.issuer.issuer);
        if answer.state.as_ref() != Some(&attempt.state) || !is_theirs {
            return Err(Error::Unauthenticated("that answer is for another sign-in".into()));
        }
        let Some(code) = answer.code else {
            let why = answer.error.unwrap_or("no reason".into());
            return Err(Error::Unauthenticated(format!(
                "`{}` did not sign you in: {why:.100}",
                attempt.issuer
            )));
        };
        let claims =
            provider.redeem(client, attempt, &self.callback(), &code).await.map_err(failed)?;
        let credential = claims.credential(&provider.issuer).map_err(Error::Unauthenticated)?;
        self.unless_revoked(&credential).await?;
        let (secret, mut db) = (new_secret(), self.store.begin().await?);
        db.insert_session(Digest::of(&secret), false, &credential, now() + SESSION).await?;
        db.log(Some(&credential.actor.person), &Act::new("sign_in")).await?;
        db.commit().await?;
        Ok(secret)
    }

    pub async fn session(&self, secret: &str) -> Result<Profile> {
        let credential = self.store.read().await?.session(Digest::of(secret), false).await?;
        let credential =
            credential.ok_or_else(|| Error::Unauthenticated("your session has ended".into()))?;
        let bindings = self.unless_revoked(&credential).await?;
        Ok(credential.profile(&bindings))
    }

    pub async fn sign_out(&self, secret: &str) -> Result<()> {
        Ok(self.store.read().await?.delete_session(Digest::of(secret)).await?)
    }

    fn client_at(&self, issuer: &str) -> Result<(&Provider, &SignIn)> {
        let provider = self.identity.providers.iter().find(|it| it.issuer.name == issuer);
        let client = provider.and_then(|it| Some((it, it.issuer.sign_in.as_ref()?)));
        client.ok_or_else(|| Error::NotFound(format!("nobody signs in at `{issuer}`")))
    }

    fn callback(&self) -> String {
        self.links().to(&["sign-in", "callback"])
    }
}

fn new_secret() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

fn spent() -> Error {
    Error::Unauthenticated("this link has been used, or has expired".into())
}

fn failed(error: oidc::Error) -> Error {
    match error {
        oidc::Error::Refused(why) => Error::Unauthenticated(why),
        oidc::Error::Unavailable => Error::Unavailable(
            "the issuer did not complete the sign-in; the service's log says why".into(),
        ),
    }
}
