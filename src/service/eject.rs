//! Ejecting a project: `prod` becomes plain tables and views, and serves no release any more.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use uuid::Uuid;

use super::builder::{failed, login_for};
use super::patience::Patience;
use super::projects::find_environment;
use super::{Caller, Error, Result, Service, find_project, now};
use crate::compiler::Name;
use crate::domain::access::Action;
use crate::domain::ejection::{Departure, Ejection, Form, NewEjection};
use crate::domain::environment::{Environment, PRODUCTION};
use crate::domain::id::EjectionId;
use crate::domain::job::{Fence, Task};
use crate::domain::lineup::Lineup;
use crate::domain::log::Act;
use crate::domain::project::Project;
use crate::domain::release::ReleaseNumber;
use crate::domain::run::RunStatus;
use crate::evidence::concurrently;
use crate::warehouse::{self, Batch, Rows, Shape, Warehouse};

impl Service {
    pub async fn eject(
        &self,
        caller: &Caller,
        project: &str,
        new: NewEjection,
    ) -> Result<Ejection> {
        let project = self.enter(caller, project, Action::Administer).await?;
        let proposed = self.propose_ejection(caller, &project, &new).await;
        if new.dry_run {
            return proposed;
        }
        self.change(caller, Act::within(&project.name, "start_ejection").with(&new), async |db| {
            let ejection = proposed?;
            db.lock_project(project.id).await?;
            let environment = find_environment(db, &project, PRODUCTION).await?;
            db.save_ejection(&ejection).await?;
            db.enqueue(project.id, Task::Eject(ejection.id), Some(environment.id)).await?;
            Ok(ejection)
        })
        .await
    }

    /// Waits up to `wait` while it is going on.
    pub async fn ejection(
        &self,
        caller: &Caller,
        project: &str,
        id: EjectionId,
        wait: Duration,
    ) -> Result<Ejection> {
        self.enter(caller, project, Action::Read).await?;
        let read = || async {
            let found =
                self.store.read().await?.ejection(id).await?.filter(|it| it.project == project);
            found.ok_or_else(|| Error::NotFound(format!("`{project}` has no ejection {id}")))
        };
        self.settled(id.0, wait, read, |it| it.status == RunStatus::Running).await
    }

    async fn propose_ejection(
        &self,
        caller: &Caller,
        project: &Project,
        NewEjection { owner, release, dry_run }: &NewEjection,
    ) -> Result<Ejection> {
        let warehouse = self.warehouse(project).await?;
        let moving = warehouse.moving().map_err(|error| Error::Conflict(error.to_string()))?;
        let environment =
            find_environment(&mut self.store.read().await?, project, PRODUCTION).await?;
        let release = release_to_leave(&environment, *release)?;
        // The job takes a missing marker for its own doing.
        if self.has_left(project, &environment).await? {
            return Err(Error::Conflict(warehouse::Error::MarkerMoved.to_string()));
        }
        let served = self.lineup(project.id, Some(release)).await?;
        let foreign = warehouse.incumbents(&Vec::from_iter(served.snapshots.keys())).await?;
        let skipped = foreign.into_iter().map(|it| it.name).collect();
        let departure = departure(&environment, owner, &served, &skipped)?;
        let obstacles = warehouse::refusal(moving.obstacles_to_leaving(&departure).await)?
            .map_err(Error::Conflict)?;
        if !obstacles.is_empty() {
            return Err(Error::Conflict(warehouse::Error::Obstructed(obstacles).to_string()));
        }
        Ok(Ejection {
            id: Uuid::new_v4().into(),
            project: project.name.clone(),
            status: if *dry_run { RunStatus::Succeeded } else { RunStatus::Running },
            error: None,
            dry_run: *dry_run,
            owner: owner.clone(),
            release,
            relations: departure.relations(),
            skipped,
            starter: caller.actor.person.clone(),
            created_at: now(),
        })
    }

    /// The job. It holds the environment's lock, so no run writes the tables that it copies.
    pub(super) async fn perform_ejection(&self, fence: Fence, id: EjectionId) -> Result<()> {
        let (ejection, project, environment) = self.ejection_in_place(id).await?;
        if !self.has_left(&project, &environment).await? {
            let release = release_to_leave(&environment, Some(ejection.release))?;
            let served = self.lineup(project.id, Some(release)).await?;
            let departure = departure(&environment, &ejection.owner, &served, &ejection.skipped)?;
            let secrets = self.secrets(&project, &[&served.code]).await?;
            let warehouse = &*self.warehouse_for(&project, &secrets).await?;
            let staged = copy_tables(warehouse, fence, &environment, &departure).await?;
            let marker = self.recorded_marker(&project, &environment).await?;
            let mut patience = Patience::new(self.settings.swap_patience);
            loop {
                match warehouse.moving()?.eject(fence, &departure, &staged, marker).await {
                    Err(warehouse::Error::Busy(_)) if patience.lasts() => patience.wait().await,
                    ended => break ended?,
                }
            }
        }
        self.end_ejection(fence, id, "the views were not replaced").await
    }

    /// As for a promotion, the marker decides how it ended.
    pub(super) async fn end_ejection(
        &self,
        fence: Fence,
        id: EjectionId,
        otherwise: &str,
    ) -> Result<()> {
        let (mut ejection, project, environment) = self.ejection_in_place(id).await?;
        self.warehouse(&project).await?.raise_fence(fence).await?;
        let has_left = self.has_left(&project, &environment).await?;
        let mut db = self.store.begin().await?;
        db.finish(fence).await?;
        db.lock_project(project.id).await?;
        if has_left {
            db.make_stale(project.id, environment.id).await?;
            let next = db.next_release_number(project.id).await?;
            db.empty_environment(environment.id, next).await?;
            let detail = serde_json::json!({"release": ejection.release, "owner": ejection.owner});
            db.log(None, &Act::within(&project.name, "eject").on(id).with(&detail)).await?;
            ejection.status = RunStatus::Succeeded;
        } else {
            (ejection.status, ejection.error) = (RunStatus::Failed, Some(otherwise.into()));
        }
        db.save_ejection(&ejection).await?;
        Ok(db.commit().await?)
    }

    /// Whether the warehouse has let go of a release that the state database still records.
    async fn has_left(&self, project: &Project, environment: &Environment) -> Result<bool> {
        Ok(environment.release.is_some()
            && self.warehouse(project).await?.marker(environment.id).await?.plan.is_none())
    }

    async fn ejection_in_place(&self, id: EjectionId) -> Result<(Ejection, Project, Environment)> {
        let mut db = self.store.read().await?;
        let ejection =
            db.ejection(id).await?.ok_or_else(|| Error::internal("a job has no ejection"))?;
        let project = find_project(&mut db, &ejection.project).await?;
        let environment = find_environment(&mut db, &project, PRODUCTION).await?;
        Ok((ejection, project, environment))
    }
}

async fn copy_tables(
    warehouse: &dyn Warehouse,
    fence: Fence,
    environment: &Environment,
    departure: &Departure,
) -> Result<BTreeMap<Name, Name>> {
    let copies = departure.remains.iter().filter_map(|remainder| {
        let Form::Table { rows: table, fittings } = &remainder.form else { return None };
        Some(async move {
            let staging = &warehouse.staging_name(fence, Uuid::new_v4().into());
            let query = format!("SELECT * FROM {}", table.sql());
            let batch = Batch::whole(staging, Shape::Like(table), Rows::Query(&query));
            warehouse.stage(fence, login_for(environment), batch).await?;
            warehouse.fit(fence, staging, fittings).await?;
            Ok((remainder.name.clone(), staging.clone()))
        })
    });
    Ok(concurrently(warehouse.concurrency(), copies.collect()).await?.into_iter().collect())
}

fn release_to_leave(
    environment: &Environment,
    expected: Option<ReleaseNumber>,
) -> Result<ReleaseNumber> {
    Err(Error::Conflict(match (environment.release, environment.frozen(now())) {
        (None, _) => format!("`{PRODUCTION}` serves no release, so there is nothing to eject"),
        (_, Some(frozen)) => frozen,
        (Some(release), _) if expected.is_some_and(|expected| expected != release) => {
            format!("`{PRODUCTION}` serves release {release} by now")
        }
        (Some(release), _) => return Ok(release),
    }))
}

fn departure(
    environment: &Environment,
    owner: &str,
    served: &Lineup,
    skipped: &BTreeSet<Name>,
) -> Result<Departure> {
    let time = environment.execution_time.unwrap_or_else(now);
    Departure::of(environment.id, owner, served, skipped, time).map_err(failed)
}
