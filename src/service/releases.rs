//! Reading releases, and undoing one.

use super::code::find_release;
use super::projects::find_environment;
use super::{Caller, Error, Result, Service};
use crate::domain::access::Action;
use crate::domain::page::{Page, Window};
use crate::domain::plan::{Intent, NewPlan, PlanReport};
use crate::domain::release::{NewRollback, Release, ReleaseNumber};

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
        self.change(caller, &("roll back", project.id, number, &new), async |db| {
            let release = find_release(db, project.id, number).await?;
            let Some(previous) = release.base_release else {
                return Err(Error::Conflict(format!(
                    "there is no release before {number} to return to"
                )));
            };
            let previous = find_release(db, project.id, previous).await?;
            let environment = find_environment(db, &project, &release.environment).await?;
            let plan = NewPlan {
                environment: release.environment,
                files: db.files(project.id, previous.bundle).await?,
                intent: Intent { summary: new.reason.clone(), expect: vec![] },
                execution_time: new.execution_time.or(environment.execution_time),
                ..NewPlan::default()
            };
            self.propose(db, caller, &project, plan, Some(number)).await
        })
        .await
    }
}
