//! How every change is made: in one transaction with its entry in the log, once for each idempotency key.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Caller, Error, Result, Service};
use crate::compiler::Digest;
use crate::domain::access::Action;
use crate::domain::log::{Act, Entry, LogFilter};
use crate::domain::page::{Page, Window};
use crate::domain::words;
use crate::failure;
use crate::store::{Db, Earlier};

/// What a refused caller wrote is kept only in part.
const MAX_REFUSAL_CHARACTERS: usize = 1000;

impl Service {
    /// An act without a subject takes the `id` of what it makes.
    pub(super) async fn change<T: Serialize + DeserializeOwned>(
        &self,
        caller: &Caller,
        act: Act,
        work: impl AsyncFnOnce(&mut Db) -> Result<T>,
    ) -> Result<T> {
        self.change_with(caller, act, &(), work).await
    }

    /// `unlogged` is the part of the request that is too large or too secret for the log.
    pub(super) async fn change_with<T: Serialize + DeserializeOwned>(
        &self,
        caller: &Caller,
        mut act: Act,
        unlogged: &impl Serialize,
        work: impl AsyncFnOnce(&mut Db) -> Result<T>,
    ) -> Result<T> {
        let mut db = self.store.begin().await?;
        let keyed = caller.idempotency_key.as_ref().map(|key| {
            let [who, request] =
                [serde_json::json!(caller.actor.person), serde_json::json!((&act, unlogged))];
            (Digest::of_parts([&who.to_string(), key]), Digest::of(request.to_string()))
        });
        if let Some((key, request)) = keyed {
            match db.claim_key(key, request).await? {
                Earlier::None => {}
                Earlier::InFlight => {
                    return Err(Error::Conflict(
                        "a request with this Idempotency-Key is still going on".into(),
                    ));
                }
                Earlier::Finished { same_request: false, .. } => return Err(Error::KeyReused),
                Earlier::Finished { response, .. } => {
                    return serde_json::from_value(response).map_err(Error::internal);
                }
            }
        }
        let answer = work(&mut db).await?;
        act.subject =
            act.subject.or_else(|| serde_json::json!(answer)["id"].as_str().map(String::from));
        db.log(Some(&caller.actor.person), &act).await?;
        if let Some((key, request)) = keyed {
            db.remember_key(key, request, &answer).await?;
        }
        failure::point("act.made");
        db.commit().await?;
        failure::point("act.committed");
        Ok(answer)
    }

    /// An entrance calls this for each act that it was refused, since some refusals are its own.
    pub async fn log_refusal(&self, caller: &Caller, act: Act, why: &str) -> Result<()> {
        let brief = |text: &str| words::brief(text, MAX_REFUSAL_CHARACTERS).replace('\0', "\\0");
        let act = Act {
            project: act.project.as_deref().map(brief),
            subject: act.subject.as_deref().map(brief),
            ..act
        };
        Ok(self.store.read().await?.log_refusal(&caller.actor.person, &act, &brief(why)).await?)
    }

    /// Passes on how an act went, having logged it if it was refused.
    pub async fn witnessed<T>(&self, caller: &Caller, act: Act, outcome: Result<T>) -> Result<T> {
        if let Some(refusal) = outcome.as_ref().err().filter(|error| error.is_refusal()) {
            self.log_refusal(caller, act, &refusal.for_log()).await?;
        }
        outcome
    }

    /// One project's log; or, for an admin of all projects, the whole service's.
    pub async fn log(
        &self,
        caller: &Caller,
        project: Option<&str>,
        filter: &LogFilter,
        window: Window,
    ) -> Result<Page<Entry>> {
        match project {
            Some(name) => drop(self.enter(caller, name, Action::Read).await?),
            None => caller.authorize("*", Action::Administer)?,
        }
        Ok(self.store.read().await?.entries(project, filter, window).await?)
    }
}
