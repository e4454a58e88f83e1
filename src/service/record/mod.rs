//! The record of releases: writing it, and exporting it.

mod keys;
mod provenance;

use futures_util::{Stream, StreamExt as _, stream};

use super::{Caller, Error, Result, Service, now};
use crate::domain::access::Action;
use crate::domain::environment::Environment;
use crate::domain::plan::PlanReport;
use crate::domain::project::Project;
use crate::domain::record::statement::Record;
use crate::domain::release::{Occasion, Release, ReleaseNumber};
use crate::store::Db;

/// How many records an export reads at a time.
const BATCH: ReleaseNumber = 100;

impl Service {
    /// The caller holds the project's lock. The views are swapped already, so this fails only where
    /// trying again can help.
    pub(super) async fn write_record(
        &self,
        db: &mut Db,
        project: &Project,
        environment: &Environment,
        report: PlanReport,
    ) -> Result<Release> {
        let code = match self.code_of(project.id, &report.plan).await {
            // Only an upgrade since the swap can do this.
            Err(Error::Compile(_)) => None,
            code => Some(code?),
        };
        db.hold_keys().await?;
        let key = self.signer(&db.keys().await?)?;
        let occasion = Occasion {
            project,
            environment,
            rules: code.as_ref().map(|code| &code.governance),
            head: db.heads(Some(project.id)).await?.remove(&project.id),
            key: key.public(),
            now: now(),
        };
        let record = Record::sign(Release::of(report, occasion), key);
        db.insert_release(environment.id, &record).await?;
        Ok(record.release)
    }

    /// A release, and what is wrong with its signature. This is the service checking itself, and so
    /// no substitute for verifying an export.
    pub async fn checked_release(
        &self,
        caller: &Caller,
        project: &str,
        number: ReleaseNumber,
    ) -> Result<(Release, Result<(), &'static str>)> {
        let release = self.release(caller, project, number).await?;
        let (project, mut db) = (release.project.id, self.store.read().await?);
        let envelope = db.envelopes(project, number, number).await?.concat();
        let keys = db.keys().await?.into_iter().map(|term| term.public_key);
        let checked = Record::check(
            &envelope,
            keys,
            &release,
            db.release(project, number - 1).await?.as_ref(),
        );
        Ok((release, checked))
    }

    /// JSON Lines: the keys' endorsements, then the project's records, each oldest first.
    pub async fn export_record(
        &self,
        caller: &Caller,
        project: &str,
    ) -> Result<impl Stream<Item = Result<String>> + use<>> {
        let project = self.enter(caller, project, Action::ReadRecords).await?.id;
        // Read together, so that no record lacks its endorsement and no endorsement its record.
        let mut db = self.store.begin().await?;
        db.hold_keys().await?;
        let keys = db.keys().await?;
        let last = db.heads(Some(project)).await?.get(&project).map_or(0, |head| head.number);
        db.commit().await?;

        let endorsements = keys.iter().rev().filter_map(|key| key.endorsement.as_ref());
        let endorsements = lines(endorsements.map(|envelope| envelope.line()));
        let store = self.store.clone();
        let records = stream::iter((1..=last).step_by(BATCH as usize)).then(move |first| {
            let (store, last) = (store.clone(), last.min(first + BATCH - 1));
            async move { Ok(lines(store.read().await?.envelopes(project, first, last).await?)) }
        });
        Ok(stream::iter([Ok(endorsements)]).chain(records))
    }
}

fn lines(envelopes: impl IntoIterator<Item = String>) -> String {
    envelopes.into_iter().map(|line| line + "\n").collect()
}
