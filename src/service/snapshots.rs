//! Reading snapshots.

use super::projects::find_environment;
use super::{Caller, Error, Result, Service};
use crate::compiler::Name;
use crate::domain::access::Action;
use crate::domain::id::SnapshotId;
use crate::domain::page::{Page, Window};
use crate::domain::snapshot::Snapshot;

#[derive(Clone, Debug, Default)]
pub struct SnapshotFilter {
    pub model: Option<Name>,
    /// Only what this environment serves now.
    pub environment: Option<String>,
}

impl Service {
    pub async fn snapshot(
        &self,
        caller: &Caller,
        project: &str,
        id: SnapshotId,
    ) -> Result<Snapshot> {
        let project = self.enter(caller, project, Action::Read).await?;
        let found = self.store.read().await?.snapshot(project.id, id).await?;
        found.ok_or_else(|| Error::NotFound(format!("there is no snapshot {id}")))
    }

    pub async fn snapshots(
        &self,
        caller: &Caller,
        project: &str,
        filter: SnapshotFilter,
        window: Window,
    ) -> Result<Page<Snapshot>> {
        let project = self.enter(caller, project, Action::Read).await?;
        let mut db = self.store.read().await?;
        let served_in = match &filter.environment {
            Some(name) => Some(find_environment(&mut db, &project, name).await?.id),
            None => None,
        };
        Ok(db.snapshots(project.id, filter.model.as_ref(), served_in, window).await?)
    }
}
