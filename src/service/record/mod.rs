//! The record of releases.

use super::{Result, Service, now};
use crate::domain::environment::Environment;
use crate::domain::plan::PlanReport;
use crate::domain::project::Project;
use crate::domain::release::Release;
use crate::store::Db;

impl Service {
    /// The caller holds the project's lock.
    pub(super) async fn write_record(
        &self,
        db: &mut Db,
        project: &Project,
        environment: &Environment,
        report: PlanReport,
    ) -> Result<Release> {
        let number = db.next_release_number(project.id).await?;
        let release = Release::of(report, number, project.allow_self_approval, now());
        db.insert_release(project.id, environment.id, &release).await?;
        Ok(release)
    }
}
