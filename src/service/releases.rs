//! Reading releases.

use super::code::find_release;
use super::projects::find_environment;
use super::{Caller, Result, Service};
use crate::domain::access::Action;
use crate::domain::page::{Page, Window};
use crate::domain::release::{Release, ReleaseFiles, ReleaseNumber};

impl Service {
    pub async fn release_files(
        &self,
        caller: &Caller,
        project: &str,
        number: ReleaseNumber,
    ) -> Result<ReleaseFiles> {
        let project = self.enter(caller, project, Action::Read).await?;
        let code = self.released_code(project.id, Some(number)).await?;
        let is_restricted = self.secrets(&project, &[&code]).await?.in_files(&[&code]);
        let (mut files, sees_all) = (code.files.clone(), caller.sees_restricted(&project.name));
        let withheld = files.extract_if(.., |path, _| !sees_all && is_restricted(path));
        Ok(ReleaseFiles { withheld: withheld.map(|(path, _)| path).collect(), files })
    }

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
}
