//! Starts runs and promotions by the clock. Each is claimed in the state database, so any number of
//! replicas can do the looking.

use std::time::Duration;

use super::gate::promote_waiting;
use super::runs::queue_run;
use super::{Result, Service, find_project};
use crate::domain::log::Act;
use crate::domain::run::NewRun;
use crate::store::Topic;

impl Service {
    /// Returns once [`schedule`](Self::schedule) or [`sweep_all`](Self::sweep_all) has work.
    pub async fn await_due(&self) -> Result<()> {
        let mut news = self.news.subscribe(Topic::Clock);
        loop {
            let next = self.store.read().await?.next_due().await?;
            if next == Some(Duration::ZERO) {
                return Ok(());
            }
            news.next_or(next).await;
        }
    }

    /// Starts a run in each environment whose next tick has come, and the promotions that can start.
    pub async fn schedule(&self) -> Result<()> {
        let due = self.store.read().await?.due_environments().await?;
        for id in due {
            let mut db = self.store.begin().await?;
            let project = db.environment_by_id(id).await?.0;
            let project = find_project(&mut db, &project).await?;
            db.lock_project(project.id).await?;
            if db.claim_tick(id).await? {
                let environment = db.environment_by_id(id).await?.1;
                let new = NewRun { execution_time: None, select: project.scheduler_select.clone() };
                let run = queue_run(&mut db, &project, environment, new, None).await?;
                db.log(None, &Act::within(&project.name, "start_run").on(run.id)).await?;
            }
            db.commit().await?;
        }
        // Nothing else tells when a freeze has run out, or another plan's promotion has failed.
        let waiting = self.store.read().await?.projects_to_promote().await?;
        for id in waiting {
            let mut db = self.store.begin().await?;
            let project = db.lock_project(id).await?;
            promote_waiting(&mut db, &project).await?;
            db.commit().await?;
        }
        Ok(())
    }
}
