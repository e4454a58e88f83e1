//! Exchanging a GitHub Actions token, once, for a short-lived one of this service.

use std::time::Duration;

use super::verify;
use crate::domain::DateTime;
use crate::domain::access::Actor;
use crate::domain::identity::credential::{Basis, Credential};
use crate::domain::identity::issuer::Kind;
use crate::domain::identity::workflow::{Exchanged, Workflow};
use crate::domain::log::Act;
use crate::service::{Caller, Error, Result, Service};

const LIFETIME: Duration = Duration::from_mins(15);

impl Service {
    pub async fn exchange_token(&self, token: &str) -> Result<Exchanged> {
        let provider = self.identity.provider_of(token);
        let provider =
            provider.filter(|it| it.issuer.kind == Kind::GithubActions).ok_or_else(|| {
                Error::Unauthenticated(
                    "the token is not from a `github_actions` issuer of this service".into(),
                )
            })?;
        let (claims, issuer) = (verify(provider, token).await?, &provider.issuer);
        let run = Workflow::read(&claims).map_err(Error::Unauthenticated)?;
        let credential = Credential {
            actor: Actor { person: run.person(issuer), grants: vec![] },
            issued_at: claims.time("iat"),
            basis: Basis::Workflow { issuer: issuer.name.clone(), run: run.clone().into() },
        };
        let bindings = self.unless_revoked(&credential).await?;
        // With a key, a repeat would get the first answer where it must be refused.
        let caller = Caller { actor: credential.profile(&bindings).into(), idempotency_key: None };

        let act = Act::new("exchange_token").on(&caller.actor.person.sub).with(&run);
        let expires_at = claims.time("exp").unwrap_or(DateTime::MAX_UTC);
        let spent = self.spend(&caller, act.clone(), &issuer.name, &run, expires_at).await;
        // Any repository on GitHub can get this far, so only one with a binding may write to the log.
        if let Err(Error::Forbidden(why) | Error::Unauthenticated(why)) = &spent
            && !bindings.is_empty()
        {
            self.log_refusal(&caller, act, why).await?;
        }
        spent?;
        let token =
            self.identity.tokens.for_workflow(caller.actor.person, &issuer.name, run, LIFETIME);
        Ok(Exchanged { token: token.map_err(Error::Internal)?, expires_in: LIFETIME.as_secs() })
    }

    async fn spend(
        &self,
        caller: &Caller,
        act: Act,
        issuer: &str,
        run: &Workflow,
        expires_at: DateTime,
    ) -> Result<()> {
        if run.is_open_to_strangers() {
            let why = format!("a workflow that `{}` started gets no token", run.event_name);
            return Err(Error::Forbidden(why));
        }
        if caller.actor.grants.is_empty() {
            return Err(Error::Forbidden(format!(
                "no binding admits this run of the repository {} of the owner {}",
                run.repository_id, run.repository_owner_id
            )));
        }
        self.change(caller, act, async |db| {
            if !db.spend_token(issuer, &run.jti, expires_at).await? {
                return Err(Error::Unauthenticated("the token has already been exchanged".into()));
            }
            Ok(())
        })
        .await
    }
}
