//! Runs: bring an environment's tables up to date, with the code that it has released.

use std::time::Duration;

use uuid::Uuid;

use super::builder::login_for;
use super::progress::Tracker;
use super::projects::find_environment;
use super::{Caller, Error, Result, Service, find_project, now};
use crate::compiler::Hook;
use crate::domain::access::Action;
use crate::domain::id::RunId;
use crate::domain::job::{Fence, Task};
use crate::domain::page::{Page, Window};
use crate::domain::run::{ModelRun, NewRun, Run, RunStatus, failures};

impl Service {
    pub async fn start_run(
        &self,
        caller: &Caller,
        project: &str,
        environment: &str,
        new: NewRun,
    ) -> Result<Run> {
        let project = self.enter(caller, project, Action::Develop).await?;
        self.change(caller, &("run", project.id, environment, &new), async |db| {
            db.lock_project(project.id).await?;
            let environment = find_environment(db, &project, environment).await?;
            if environment.protected {
                caller.authorize(&project.name, Action::Release)?;
            }
            let created_at = now();
            let execution_time = environment.clock(new.execution_time, created_at);
            let run = Run {
                id: Uuid::new_v4().into(),
                project: project.name.clone(),
                environment: environment.name,
                status: RunStatus::Running,
                error: None,
                models: vec![],
                execution_time: execution_time
                    .map_err(|why| Error::invalid("/execution_time", why))?,
                starter: caller.actor.person.clone(),
                created_at,
                finished_at: None,
            };
            db.insert_run(project.id, environment.id, &run).await?;
            db.advance_environment(environment.id, run.execution_time).await?;
            db.enqueue(Task::Run(run.id), Some(environment.id)).await?;
            Ok(run)
        })
        .await
    }

    /// Waits up to `wait` while the run is going on.
    pub async fn run(
        &self,
        caller: &Caller,
        project: &str,
        id: RunId,
        wait: Duration,
    ) -> Result<Run> {
        self.enter(caller, project, Action::Read).await?;
        let read = || async {
            let found =
                self.store.read().await?.run(id).await?.filter(|run| run.project == project);
            found.ok_or_else(|| Error::NotFound(format!("`{project}` has no run {id}")))
        };
        self.settled(id.0, wait, read, |run| run.status == RunStatus::Running).await
    }

    pub async fn runs(&self, caller: &Caller, project: &str, window: Window) -> Result<Page<Run>> {
        let project = self.enter(caller, project, Action::Read).await?;
        Ok(self.store.read().await?.runs(project.id, window).await?)
    }

    /// The job. It holds the environment's lock.
    pub(super) async fn perform_run(&self, fence: Fence, id: RunId) -> Result<()> {
        let mut db = self.store.read().await?;
        let run = db.run(id).await?.ok_or_else(|| Error::internal("a job has no run"))?;
        let project = find_project(&mut db, &run.project).await?;
        let environment = find_environment(&mut db, &project, &run.environment).await?;
        drop(db);

        let lineup = self.lineup(project.id, environment.release).await?;
        let marker = self.recorded_marker(&project, &environment).await?;
        let tracker = Tracker::default();
        let builder =
            self.builder(fence, login_for(&environment), &lineup, run.execution_time, &tracker);
        let snapshots: Vec<_> = lineup.snapshots.values().collect();
        builder.hook(Hook::BeforeAll, &environment).await?;
        let models = builder.refresh(&snapshots, marker).await?;
        builder.hook(Hook::AfterAll, &environment).await?;
        self.end_run(fence, id, &models, failures(&models).as_deref()).await
    }

    pub(super) async fn end_run(
        &self,
        fence: Fence,
        id: RunId,
        models: &[ModelRun],
        error: Option<&str>,
    ) -> Result<()> {
        let mut db = self.store.begin().await?;
        db.finish(fence).await?;
        db.finish_run(id, models, error).await?;
        Ok(db.commit().await?)
    }
}
