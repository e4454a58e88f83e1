//! Which key signs. The state database says so for every replica at once, and each holds the secret.

use crate::domain::access::Action;
use crate::domain::log::Act;
use crate::domain::page::Page;
use crate::domain::record::key::{PublicKey, SecretKey};
use crate::domain::record::succession::{Endorsement, KeyTerm, Outgoing};
use crate::service::{Caller, Error, Result, Service};
use crate::store::Db;

impl Service {
    /// Makes sure, before any work, that this process can sign. The first to start gives the
    /// service its key; another takes its place unendorsed only if it is declared `lost`.
    pub async fn take_up_key(&self, lost: Option<PublicKey>) -> Result<()> {
        let mut db = self.store.begin().await?;
        // Asked before the lock too, so that an ordinary start waits for no release.
        if self.signer(&db.keys().await?).is_ok() {
            return Ok(());
        }
        db.lock_keys().await?;
        let terms = db.keys().await?;
        match terms.first().map(|term| term.public_key) {
            None => drop(db.insert_key(self.keyring.first().public(), None).await?),
            Some(current) if self.keyring.get(current).is_some() => {}
            Some(current) if lost == Some(current) => {
                self.hand_over(&mut db, &terms, Outgoing::Lost(current)).await?;
                db.log(None, &Act::new("replace_lost_key").on(current)).await?;
            }
            Some(current) => {
                return Err(Error::Conflict(format!(
                    "releases are signed by {current}, whose secret is not in ASSENT_SIGNING_KEY. \
                     If it is gone for good, name that public key in ASSENT_LOST_KEY"
                )));
            }
        }
        Ok(db.commit().await?)
    }

    /// The service's keys. They are the same for every project.
    pub async fn keys(&self, caller: &Caller, project: &str) -> Result<Page<KeyTerm>> {
        self.enter(caller, project, Action::ReadRecords).await?;
        Ok(Page { items: self.store.read().await?.keys().await?, next: None })
    }

    /// Retires the key that signs, for the unused one that this process holds.
    pub async fn rotate_key(&self, caller: &Caller) -> Result<KeyTerm> {
        caller.authorize("*", Action::Administer)?;
        self.change(caller, Act::new("rotate_key"), async |db| {
            db.lock_keys().await?;
            let terms = db.keys().await?;
            self.hand_over(db, &terms, Outgoing::Held(self.signer(&terms)?)).await
        })
        .await
    }

    /// A replica that has missed a rotation must not sign, and leaves the job to one that can.
    pub(super) fn signer(&self, terms: &[KeyTerm]) -> Result<&SecretKey> {
        terms.first().and_then(|current| self.keyring.get(current.public_key)).ok_or_else(|| {
            Error::Unavailable("this replica's ASSENT_SIGNING_KEY lacks the key that signs".into())
        })
    }

    /// The caller has locked the keys, so the heads stand still.
    async fn hand_over(
        &self,
        db: &mut Db,
        terms: &[KeyTerm],
        outgoing: Outgoing<'_>,
    ) -> Result<KeyTerm> {
        let is_unused = |key: &&SecretKey| terms.iter().all(|it| it.public_key != key.public());
        let [successor] = Vec::from_iter(self.keyring.all().filter(is_unused))[..] else {
            return Err(Error::Conflict(
                "ASSENT_SIGNING_KEY must hold exactly one key that has never signed; \
                 `assent key generate` makes one"
                    .into(),
            ));
        };
        let endorsement = Endorsement::sign(outgoing, successor, db.heads(None).await?);
        Ok(db.insert_key(successor.public(), Some(&endorsement)).await?)
    }
}
