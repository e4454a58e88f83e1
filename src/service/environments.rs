//! Creating, changing and deleting environments.

use std::collections::BTreeSet;

use super::projects::find_environment;
use super::{Caller, Error, Result, Service, find_project};
use crate::domain::access::Action;
use crate::domain::environment::{
    self, Environment, EnvironmentReport, EnvironmentSettings, NewEnvironment, PRODUCTION,
    normalize_name,
};
use crate::domain::id::EnvironmentId;
use crate::domain::job::{Fence, Task};
use crate::domain::lineup::Lineup;
use crate::domain::log::Act;
use crate::domain::page::{Page, Window};
use crate::domain::project::Project;
use crate::domain::swap::Swap;
use crate::warehouse::{self, Turnover};

impl Service {
    pub async fn create_environment(
        &self,
        caller: &Caller,
        project: &str,
        new: NewEnvironment,
    ) -> Result<Environment> {
        let project = self.enter(caller, project, Action::Administer).await?;
        environment::check_name(&new.name).map_err(|rule| Error::invalid("/name", rule))?;
        let act = Act::within(&project.name, "create_environment").on(&new.name).with(&new);
        self.change(caller, act, async |db| {
            db.lock_project(project.id).await?;
            let name = normalize_name(&new.name);
            if db.environment(project.id, &name).await?.is_some_and(|existing| !existing.deleted) {
                return Err(Error::Conflict(format!("there is already an environment `{name}`")));
            }
            Ok(db.put_environment(project.id, &name, new.protected, new.pinned).await?)
        })
        .await
    }

    pub async fn configure_environment(
        &self,
        caller: &Caller,
        project: &str,
        name: &str,
        settings: EnvironmentSettings,
    ) -> Result<Environment> {
        let project = self.enter(caller, project, Action::Administer).await?;
        let act = Act::within(&project.name, "configure_environment").on(name).with(&settings);
        self.change(caller, act, async |db| {
            db.lock_project(project.id).await?;
            let old = find_environment(db, &project, name).await?;
            let protected = settings.protected.unwrap_or(old.protected);
            if protected != old.protected {
                if old.name == PRODUCTION {
                    return Err(Error::Conflict(format!("`{PRODUCTION}` is always protected")));
                }
                if db.is_locked(old.id).await? {
                    return Err(Error::Conflict(format!(
                        "a promotion or a run of `{}` is going on",
                        old.name
                    )));
                }
                // Their gates were set under the other rules.
                db.make_stale(project.id, old.id).await?;
            }
            Ok(db
                .put_environment(
                    project.id,
                    &old.name,
                    protected,
                    settings.pinned.unwrap_or(old.pinned),
                )
                .await?)
        })
        .await
    }

    /// Queues the dropping of its views. Its tables are left to the janitor.
    pub async fn delete_environment(
        &self,
        caller: &Caller,
        project: &str,
        name: &str,
    ) -> Result<Environment> {
        let project = self.enter(caller, project, Action::Administer).await?;
        let found = find_environment(&mut self.store.read().await?, &project, name).await?;
        let swap = self.emptying(&project, &found).await?;
        let obstacles = self.warehouse(&project).await?.obstacles(&swap).await?;
        let act = Act::within(&project.name, "delete_environment").on(name);
        self.change(caller, act, async |db| {
            db.lock_project(project.id).await?;
            let environment = find_environment(db, &project, name).await?;
            if environment.protected {
                return Err(Error::Conflict(format!(
                    "`{}` is protected, so it cannot be deleted",
                    environment.name
                )));
            }
            if !obstacles.is_empty() {
                return Err(Error::Conflict(warehouse::Error::Obstructed(obstacles).to_string()));
            }
            db.enqueue(project.id, Task::Delete(environment.id), Some(environment.id)).await?;
            Ok(environment)
        })
        .await
    }

    pub async fn environment(
        &self,
        caller: &Caller,
        project: &str,
        name: &str,
    ) -> Result<EnvironmentReport> {
        let project = self.enter(caller, project, Action::Read).await?;
        let environment = find_environment(&mut self.store.read().await?, &project, name).await?;
        self.with_storage(&project, environment).await
    }

    pub async fn environments(
        &self,
        caller: &Caller,
        project: &str,
        window: Window,
    ) -> Result<Page<EnvironmentReport>> {
        let project = self.enter(caller, project, Action::Read).await?;
        let page = self.store.read().await?.environments(project.id, window).await?;
        let mut items = vec![];
        for environment in page.items {
            items.push(self.with_storage(&project, environment).await?);
        }
        Ok(Page { items, next: page.next })
    }

    async fn with_storage(
        &self,
        project: &Project,
        environment: Environment,
    ) -> Result<EnvironmentReport> {
        let held = self.store.read().await?.relations_of(environment.id).await?;
        let bytes =
            self.warehouse(project).await?.sizes(&Vec::from_iter(&held)).await?.values().sum();
        Ok(EnvironmentReport { environment, bytes })
    }

    async fn emptying(&self, project: &Project, environment: &Environment) -> Result<Swap> {
        let shown = self.lineup(project.id, environment.release).await?;
        Ok(Swap::between(project.id, environment, &shown, &Lineup::default()))
    }

    /// The job. It holds the environment's lock.
    pub(super) async fn perform_deletion(&self, fence: Fence, id: EnvironmentId) -> Result<()> {
        let mut db = self.store.read().await?;
        let (project, environment) = db.environment_by_id(id).await?;
        let project = find_project(&mut db, &project).await?;
        drop(db);
        let swap = self.emptying(&project, &environment).await?;
        let warehouse = self.warehouse(&project).await?;
        if warehouse.marker(id).await?.plan.is_some() {
            let from = self.recorded_marker(&project, &environment).await?.plan;
            let turnover = Turnover { swap: &swap, patches: &[], clearings: &[], from, to: None };
            let pending = warehouse.swap(fence, turnover).await.map_err(|error| match error {
                warehouse::Error::Busy(_) => Error::Unavailable(error.to_string()),
                other => other.into(),
            })?;
            pending.commit().await?;
        }
        let suffixed =
            swap.changes.iter().filter(|change| change.name.schema != change.model.schema);
        let schemas: BTreeSet<_> = suffixed.map(|change| change.name.schema.as_str()).collect();
        warehouse.drop_empty_schemas(&Vec::from_iter(schemas)).await?;

        let mut db = self.store.begin().await?;
        db.finish(fence).await?;
        db.lock_project(project.id).await?;
        db.make_stale(project.id, id).await?;
        let next = db.next_release_number(project.id).await?;
        db.delete_environment(id, next).await?;
        Ok(db.commit().await?)
    }
}
