//! Clears away what nothing needs any more. A sweep is claimed in the state database, so any number
//! of replicas can do the looking.

use std::time::Duration;

use super::{Caller, Error, Result, Service};
use crate::domain::access::{Action, Person};
use crate::domain::housekeeping::{NewSweep, Sweep};
use crate::domain::job::Task;
use crate::domain::log::Act;
use crate::domain::project::Project;
use crate::failure;
use crate::warehouse::Error::{Exhausted, Refused, Unavailable};

/// How long compiled code is kept after its last use.
const UNUSED: Duration = Duration::from_mins(5);

impl Service {
    /// Gives back the memory of projects that nobody is asking about, until it is dropped.
    pub async fn forget_unused(&self) {
        loop {
            tokio::time::sleep(UNUSED / 20).await;
            self.boards.forget_unused();
            self.compiled.forget_unused(UNUSED);
            // The allocator returns memory only when it is called, and an idle service does not.
            mimalloc::collect(true);
        }
    }

    /// Sweeps each project that has not been swept for an hour.
    pub async fn sweep_all(&self) -> Result<()> {
        loop {
            let Some(project) = self.store.read().await?.claim_sweep().await? else {
                return Ok(());
            };
            let swept = self.sweep_project(&project, None, false).await;
            let project = project.name;
            match swept {
                Ok(Sweep { environments, dropped, kept, .. }) => {
                    if environments.len() + dropped.len() + kept.len() > 0 {
                        tracing::info!(
                            project,
                            ?environments,
                            dropped = dropped.len(),
                            ?kept,
                            "swept"
                        );
                    }
                }
                // The other projects may be in other warehouses.
                Err(error) => tracing::warn!(project, %error, "cannot sweep"),
            }
        }
    }

    pub async fn sweep(&self, caller: &Caller, project: &str, new: NewSweep) -> Result<Sweep> {
        let project = self.enter(caller, project, Action::Administer).await?;
        self.sweep_project(&project, Some(&caller.actor.person), new.dry_run).await
    }

    /// Tables are first marked as expired, under the project's lock, so that no plan can take one
    /// up while it is being dropped.
    async fn sweep_project(
        &self,
        project: &Project,
        by: Option<&Person>,
        dry_run: bool,
    ) -> Result<Sweep> {
        // A state that is out of step takes for unused what a release unknown to it may need.
        if let Some(cause) = self.out_of_step(project, None).await? {
            return Err(Error::Conflict(cause));
        }
        let mut db = self.store.begin().await?;
        db.lock_project(project.id).await?;
        let retention = self.settings.retention;
        let expired = db.expired_environments(project.id, retention.environment).await?;
        for environment in &expired {
            db.enqueue(project.id, Task::Delete(environment.id), Some(environment.id)).await?;
        }
        let mut pending = db.expire_relations(project.id, retention.rollback).await?;
        if by.is_some() || expired.len() + pending.len() > 0 {
            let environments: Vec<_> =
                expired.iter().map(|environment| &environment.name).collect();
            let detail = serde_json::json!({"environments": environments, "tables": pending});
            db.log(by, &Act::within(&project.name, "sweep").with(&detail)).await?;
        }
        if dry_run {
            drop(db)
        } else {
            db.commit().await?
        }

        failure::point("janitor.marked");
        let warehouse = self.warehouse(project).await?;
        let sizes = warehouse.sizes(&Vec::from_iter(&pending)).await?;
        let environments = expired.into_iter().map(|environment| environment.name).collect();
        let mut sweep = Sweep { dry_run, environments, ..Sweep::default() };
        if dry_run {
            sweep.dropped = std::mem::take(&mut pending);
        }
        // A table goes only after the views on it, so go round while that helps.
        while !pending.is_empty() {
            let tried = std::mem::take(&mut pending);
            sweep.kept.clear();
            for relation in &tried {
                match warehouse.drop_snapshot(relation).await {
                    Ok(()) => sweep.dropped.push(relation.clone()),
                    Err(Refused(cause) | Exhausted(cause) | Unavailable(cause)) => {
                        sweep.kept.push(format!("{relation}: {cause}"));
                        pending.push(relation.clone());
                    }
                    Err(other) => return Err(other.into()),
                }
            }
            if pending.len() == tried.len() {
                break;
            }
        }
        if !dry_run {
            failure::point("janitor.dropped");
            warehouse.tidy().await?;
            let mut db = self.store.read().await?;
            db.mark_dropped(project.id, &sweep.dropped).await?;
            db.forget_deliveries(project.id).await?;
        }
        let watched = self.store.read().await?.live_environments(project.id, true).await?;
        for environment in watched.iter().filter(|_| !dry_run) {
            self.look_for_drift(project, environment).await?;
        }
        sweep.bytes = sweep.dropped.iter().filter_map(|relation| sizes.get(relation)).sum();
        Ok(sweep)
    }
}
