//! Reading releases, and undoing one.

use super::code::find_release;
use super::projects::find_environment;
use super::submit::{Prepared, propose};
use super::{Caller, Error, Result, Service, now};
use crate::domain::access::Action;
use crate::domain::log::Act;
use crate::domain::page::{Page, Window};
use crate::domain::plan::{Intent, NewPlan, PlanReport};
use crate::domain::project::Project;
use crate::domain::release::{NewRollback, Release, ReleaseNumber};
use crate::domain::words;

impl Service {
    pub async fn release(
        &self,
        caller: &Caller,
        project: &str,
        number: ReleaseNumber,
    ) -> Result<Release> {
        let project = self.enter(caller, project, Action::ReadRecords).await?;
        find_release(&mut self.store.read().await?, project.id, number).await
    }

    pub async fn releases(
        &self,
        caller: &Caller,
        project: &str,
        environment: Option<&str>,
        window: Window,
    ) -> Result<Page<Release>> {
        let project = self.enter(caller, project, Action::ReadRecords).await?;
        let mut db = self.store.read().await?;
        let environment = match environment {
            Some(name) => Some(find_environment(&mut db, &project, name).await?.id),
            None => None,
        };
        Ok(db.releases(project.id, environment, window).await?)
    }

    /// A rollback is a plan like any other, of the files that the release replaced.
    pub async fn roll_back(
        &self,
        caller: &Caller,
        project: &str,
        number: ReleaseNumber,
        new: NewRollback,
    ) -> Result<PlanReport> {
        let project = self.enter(caller, project, Action::Release).await?;
        let prepared = self.prepare_rollback(&project, number, &new).await;
        let act = Act::within(&project.name, "roll_back_release").with(&serde_json::json!({"release": number, "reason": new.reason, "execution_time": new.execution_time}));
        self.change(caller, act, async |db| {
            propose(db, caller, &project, prepared?, Some(number)).await
        })
        .await
    }

    async fn prepare_rollback(
        &self,
        project: &Project,
        number: ReleaseNumber,
        new: &NewRollback,
    ) -> Result<Prepared> {
        let mut db = self.store.read().await?;
        let release = find_release(&mut db, project.id, number).await?;
        let Some(previous) = release.base_release else {
            return Err(Error::Conflict(format!(
                "there is no release before {number} to return to"
            )));
        };
        let window = self.settings.retention.rollback;
        if release.released_at + window < now() {
            let window = words::duration(window);
            return Err(Error::Conflict(format!(
                "release {number} is more than {window} old; submit the earlier files as a plan"
            )));
        }
        let previous = find_release(&mut db, project.id, previous).await?;
        let environment = find_environment(&mut db, project, &release.environment).await?;
        let plan = NewPlan {
            environment: release.environment,
            files: db.files(project.id, previous.bundle).await?,
            intent: Intent { summary: new.reason.clone(), expect: vec![] },
            execution_time: new.execution_time.or(environment.execution_time),
            ..NewPlan::default()
        };
        // Against the sources as they were, so that `*` cannot bring in a column that nobody approved.
        let catalog = db.catalog(previous.plan_id).await?;
        drop(db);
        self.prepare(project, plan, Some(catalog)).await
    }
}
