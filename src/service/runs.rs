//! Starting, cancelling and reading runs, and hearing from loaders.

use std::time::Duration;

use uuid::Uuid;

use super::projects::find_environment;
use super::{Caller, Error, Result, Service, now};
use crate::compiler::Name;
use crate::domain::access::{Action, Person};
use crate::domain::environment::Environment;
use crate::domain::id::RunId;
use crate::domain::job::Task;
use crate::domain::log::Act;
use crate::domain::page::{Page, Window};
use crate::domain::project::Project;
use crate::domain::run::{NewRun, Run, RunStatus};
use crate::domain::source::Loaded;
use crate::store::Db;

impl Service {
    pub async fn start_run(
        &self,
        caller: &Caller,
        project: &str,
        environment: &str,
        new: NewRun,
    ) -> Result<Run> {
        let project = self.enter(caller, project, Action::Develop).await?;
        let found = find_environment(&mut self.store.read().await?, &project, environment).await?;
        caller.authorize_in(&project, &found)?;
        if !new.select.is_empty() {
            let code = self.released_code(project.id, found.release).await?;
            code.select(&new.select).map_err(|cause| Error::invalid("/select", cause))?;
        }
        let act = Act::within(&project.name, "start_run")
            .with(&serde_json::json!({"environment": environment, "run": new}));
        self.change(caller, act, async |db| {
            db.lock_project(project.id).await?;
            let environment = find_environment(db, &project, environment).await?;
            queue_run(db, &project, environment, new.clone(), Some(caller.actor.person.clone()))
                .await
        })
        .await
    }

    /// What it has published stays. It ends as `failed` once its queries have stopped.
    pub async fn cancel_run(&self, caller: &Caller, project: &str, id: RunId) -> Result<Run> {
        let project = self.enter(caller, project, Action::Develop).await?;
        let act = Act::within(&project.name, "cancel_run").on(id);
        self.change(caller, act, async |db| {
            let run = find_run(db, &project.name, id).await?;
            caller
                .authorize_in(&project, &find_environment(db, &project, &run.environment).await?)?;
            if !db.cancel_run(id, &caller.actor.person).await? {
                return Err(Error::Conflict("the run has ended already".into()));
            }
            Ok(shown(caller, find_run(db, &project.name, id).await?))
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
        let read = || async { find_run(&mut self.store.read().await?, project, id).await };
        Ok(shown(
            caller,
            self.settled(id.0, wait, read, |run| run.status == RunStatus::Running).await?,
        ))
    }

    pub async fn runs(
        &self,
        caller: &Caller,
        project: &str,
        environment: Option<&str>,
        window: Window,
    ) -> Result<Page<Run>> {
        let project = self.enter(caller, project, Action::Read).await?;
        let page = self.store.read().await?.runs(project.id, environment, window).await?;
        Ok(page.map(|run| shown(caller, run)))
    }

    /// A loader says how far its source is complete. That decides what production builds, so it
    /// takes the role that runs production. It never moves back, so calls may arrive out of order.
    pub async fn mark_loaded(
        &self,
        caller: &Caller,
        project: &str,
        source: &Name,
        loaded: Loaded,
    ) -> Result<Loaded> {
        let project = self.enter(caller, project, Action::Release).await?;
        if loaded.through > now() + chrono::TimeDelta::days(1) {
            return Err(Error::invalid(
                "/through",
                format!("{} is more than a day ahead", loaded.through),
            ));
        }
        let act = Act::within(&project.name, "mark_loaded").on(source).with(&loaded);
        self.change(caller, act, async |db| {
            db.lock_project(project.id).await?;
            Ok(Loaded { through: db.mark_loaded(project.id, source, loaded.through).await? })
        })
        .await
    }
}

/// The caller holds the project's lock.
pub(super) async fn queue_run(
    db: &mut Db,
    project: &Project,
    environment: Environment,
    new: NewRun,
    starter: Option<Person>,
) -> Result<Run> {
    let created_at = now();
    let execution_time = environment.clock(new.execution_time, created_at);
    let run = Run {
        id: Uuid::new_v4().into(),
        project: project.name.clone(),
        environment: environment.name,
        status: RunStatus::Running,
        error: None,
        selectors: new.select,
        models: vec![],
        audits: vec![],
        execution_time: execution_time.map_err(|why| Error::invalid("/execution_time", why))?,
        starter,
        cancelled_by: None,
        created_at,
        finished_at: None,
    };
    db.insert_run(project.id, environment.id, &run).await?;
    db.advance_environment(environment.id, run.execution_time).await?;
    db.enqueue(project.id, Task::Run(run.id), Some(environment.id)).await?;
    Ok(run)
}

fn shown(caller: &Caller, mut run: Run) -> Run {
    if !caller.sees_restricted(&run.project) {
        run.redact();
    }
    run
}

async fn find_run(db: &mut Db, project: &str, id: RunId) -> Result<Run> {
    let found = db.run(id).await?.filter(|run| run.project == project);
    found.ok_or_else(|| Error::NotFound(format!("`{project}` has no run {id}")))
}
