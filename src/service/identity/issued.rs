//! Issuing and revoking tokens.

use chrono::TimeDelta;
use uuid::Uuid;

use super::scoped_act;
use crate::domain::access::{Grant, Origin, Person};
use crate::domain::identity::issued::{
    DEFAULT_HOURS, IssuedToken, MAX_HOURS, NewProjectToken, NewRevocation, NewToken, Revocation,
    SignedToken,
};
use crate::domain::log::Act;
use crate::domain::page::{Page, Window};
use crate::domain::project::is_valid_name;
use crate::service::{Caller, Error, Result, Service, now};

const MAX_SUBJECT_BYTES: usize = 1000;

impl Service {
    /// A project's admin can make neither a reviewer nor a token under someone's name.
    pub async fn issue_project_token(
        &self,
        caller: &Caller,
        project: &str,
        new: NewProjectToken,
    ) -> Result<SignedToken> {
        self.administer(caller, Some(project)).await?;
        if !is_valid_name(&new.name) {
            return Err(Error::invalid(
                "/name",
                "a name is 1 to 63 letters, digits, `_`, `-` and `.`",
            ));
        }
        if let Some(role) = new.roles.iter().find(|role| role.is_personal()) {
            let why = format!("a project's token is for a pipeline, so it cannot be `{role}`");
            return Err(Error::invalid("/roles", why));
        }
        let grant = |role| Grant { project: Some(project.into()), role };
        let token = NewToken {
            sub: format!("{project}/{}", new.name),
            email: None,
            groups: Default::default(),
            roles: new.roles.into_iter().map(grant).collect(),
            hours: new.hours,
        };
        self.issue(caller, Act::within(project, "issue_token"), token).await
    }

    pub async fn issue_global_token(&self, caller: &Caller, new: NewToken) -> Result<SignedToken> {
        self.administer(caller, None).await?;
        check_subject(&new.sub)?;
        self.issue(caller, Act::new("issue_global_token"), new).await
    }

    async fn issue(&self, caller: &Caller, act: Act, new: NewToken) -> Result<SignedToken> {
        let admin = &caller.actor.person;
        // Or a token could renew itself for ever, and hide who is behind it.
        if matches!(admin.origin, Some(Origin::IssuedBy(_) | Origin::StartedBy(_))) {
            return Err(Error::Forbidden(
                "a token that this service issued cannot issue another".into(),
            ));
        }
        let hours = new.hours.unwrap_or(DEFAULT_HOURS);
        if !(1..=MAX_HOURS).contains(&hours) {
            return Err(Error::invalid("/hours", format!("it is from 1 to {MAX_HOURS}")));
        }
        if new.roles.is_empty() {
            return Err(Error::invalid("/roles", "a token needs a role"));
        }
        let (act, created_at) = (act.with(&new), now());
        let token = IssuedToken {
            id: Uuid::new_v4(),
            project: act.project.clone(),
            person: Person {
                sub: new.sub,
                email: new.email,
                groups: new.groups,
                origin: Some(Origin::IssuedBy(admin.sub.clone())),
                // The admin sees the secret, so whatever it does may be their doing.
                aliases: admin.names().map(String::from).collect(),
            },
            roles: new.roles,
            created_at,
            expires_at: created_at + TimeDelta::hours(hours.into()),
            revoked_at: None,
        };
        let record = self
            .change(caller, act, async |db| {
                db.insert_token(&token).await?;
                Ok(token)
            })
            .await?;
        // Signed outside the change, whose answer is stored. A repeat signs the same record again.
        let token = self.identity.tokens.for_record(&record).map_err(Error::Internal)?;
        Ok(SignedToken { token, record })
    }

    pub async fn tokens(
        &self,
        caller: &Caller,
        project: Option<&str>,
        window: Window,
    ) -> Result<Page<IssuedToken>> {
        self.administer(caller, project).await?;
        Ok(self.store.read().await?.tokens(project, window).await?)
    }

    pub async fn revoke_token(
        &self,
        caller: &Caller,
        project: Option<&str>,
        id: Uuid,
    ) -> Result<IssuedToken> {
        self.administer(caller, project).await?;
        let act = scoped_act(project, "revoke_token", "revoke_global_token").on(id);
        self.change(caller, act, async |db| {
            let revoked = db.revoke_token(project, id, now()).await?;
            revoked.ok_or_else(|| Error::NotFound(format!("there is no token {id} here")))
        })
        .await
    }

    /// It reaches tokens that are on no record, such as those signed offline.
    pub async fn revoke_subject(
        &self,
        caller: &Caller,
        NewRevocation { sub }: NewRevocation,
    ) -> Result<Revocation> {
        self.administer(caller, None).await?;
        check_subject(&sub)?;
        self.change(caller, Act::new("revoke_subject").on(&sub), async |db| {
            let revoked_at = now();
            let tokens = db.revoke_subject(&sub, revoked_at).await?;
            Ok(Revocation { sub, revoked_at, tokens })
        })
        .await
    }
}

fn check_subject(sub: &str) -> Result<()> {
    if sub.trim().is_empty() || sub.len() > MAX_SUBJECT_BYTES {
        return Err(Error::invalid(
            "/sub",
            format!("a subject is 1 to {MAX_SUBJECT_BYTES} bytes long"),
        ));
    }
    Ok(())
}
