//! What all jobs share: how one is taken, fenced, tried again and ended.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt as _;
use tokio::sync::watch;

use super::builder::Builder;
use super::code::released_plan;
use super::progress::Tracker;
use super::{Error, Result, Service, find_project};
use crate::domain::DateTime;
use crate::domain::code::Code;
use crate::domain::due::Calendar;
use crate::domain::environment::Environment;
use crate::domain::id::{PlanId, ProjectId};
use crate::domain::job::{Fence, Job, Task};
use crate::domain::lineup::Lineup;
use crate::domain::options::Resolved;
use crate::domain::plan::{Plan, Status};
use crate::domain::project::Project;
use crate::domain::secrets::Secrets;
use crate::domain::snapshot::Tables;
use crate::domain::swap::Marker;
use crate::failure;
use crate::store::{Db, Topic};
use crate::turns::Shares;

/// With the backoff below, a job rides out about two minutes of outage.
const MAX_FAILURES: u32 = 8;
/// A job that kills its worker, as by running it out of memory, never gets to count a failure.
const MAX_ATTEMPTS: i32 = 30;

/// A plan, with where it belongs.
pub struct Case {
    pub project: Project,
    pub environment: Environment,
    pub plan: Plan,
}

impl Case {
    pub fn options(&self, released: &Code, proposed: &Code) -> Result<Resolved> {
        let Self { plan, environment, .. } = self;
        let resolved =
            plan.options.resolve(released, proposed, environment.protected, plan.execution_time);
        resolved.map_err(|(option, cause)| Error::Failed(format!("`{option}`: {cause}")))
    }
}

impl Service {
    /// Passes the state database's notifications to whoever waits, until it is dropped.
    pub async fn relay_news(&self) {
        self.news.relay(&self.store).await;
    }

    /// Waits for a job that the worker's `shares` have room for, and takes a lease on it.
    pub async fn next_job(
        &self,
        lease: Duration,
        mut shares: watch::Receiver<Shares<ProjectId>>,
    ) -> Result<Job> {
        let mut news = self.news.subscribe(Topic::Jobs);
        loop {
            // Asked first, so that a job which comes free between the two is not slept through.
            let next = self.store.next_available(lease).await?;
            let taken = shares.borrow_and_update().clone();
            if let Some(job) = self.store.claim(lease, &taken).await? {
                return Ok(job);
            }
            tokio::select! {
                () = news.next_or(next) => {}
                Ok(()) = shares.changed() => {}
            }
        }
    }

    pub async fn renew_lease(&self, fence: Fence, lease: Duration) -> Result<()> {
        Ok(self.store.hold(fence, lease).await?)
    }

    /// Lets another worker take the job at once.
    pub async fn release_job(&self, fence: Fence) -> Result<()> {
        Ok(self.store.give_back(fence, false, Duration::ZERO).await?)
    }

    /// Does the job, or records why it cannot be done, or gives it back to be tried again.
    pub async fn work(&self, job: Job) -> Result<()> {
        let done = AssertUnwindSafe(self.perform(job)).catch_unwind().await;
        let error = match done.unwrap_or_else(|_| Err(Error::internal("the job panicked"))) {
            Ok(()) => return Ok(()),
            Err(Error::Fenced) => return Err(Error::Fenced),
            Err(error) => error,
        };
        let may_pass = matches!(error, Error::Unavailable(_) | Error::Internal(_));
        tracing::warn!(%error, may_pass, "the job failed");
        if !may_pass || job.failures + 1 >= MAX_FAILURES {
            match self.give_up(job, &error.to_string()).await {
                Ok(()) => return Ok(()),
                Err(error) => tracing::warn!(%error, "cannot record the job's failure yet"),
            }
        }
        let backoff = Duration::from_secs(1 << job.failures.min(6));
        Ok(self.store.give_back(job.fence, true, backoff).await?)
    }

    async fn perform(&self, Job { fence, project, task, failures }: Job) -> Result<()> {
        if fence.attempt - failures as i32 > MAX_ATTEMPTS {
            let cause =
                format!("it was begun {MAX_ATTEMPTS} times, and each time its process stopped");
            return Err(Error::Failed(cause));
        }
        failure::point("job.claimed");
        self.warehouse_of_job(fence).await?.for_project(project).raise_fence(fence).await?;
        match task {
            Task::Build(plan) => self.build_plan(fence, plan).await,
            Task::Promote(plan) => self.promote_plan(fence, plan).await,
            Task::Run(run) => self.perform_run(fence, run).await,
            Task::Delete(environment) => self.perform_deletion(fence, environment).await,
            Task::Eject(ejection) => self.perform_ejection(fence, ejection).await,
            Task::Diff(diff) => self.perform_diff(fence, diff).await,
            Task::Audit(audit) => self.perform_audit(fence, audit).await,
        }
    }

    async fn give_up(&self, Job { fence, task, .. }: Job, cause: &str) -> Result<()> {
        // The warehouse may be the very thing that is out of reach. A swap must wait for it.
        if !matches!(task, Task::Promote(_) | Task::Eject(_))
            && let Ok(warehouse) = self.warehouse_of_job(fence).await
        {
            warehouse.raise_fence(fence).await.ok();
        }
        match task {
            Task::Promote(plan) => self.end_promotion(fence, plan, cause).await,
            Task::Run(run) => self.abandon_run(fence, run, cause).await,
            Task::Eject(ejection) => self.end_ejection(fence, ejection, cause).await,
            Task::Delete(_) => Ok(self.store.read().await?.finish(fence).await?),
            Task::Diff(id) | Task::Audit(id) => {
                let mut db = self.store.begin().await?;
                db.finish(fence).await?;
                db.fail_inquiry(id, cause).await?;
                Ok(db.commit().await?)
            }
            Task::Build(id) => {
                let (mut db, case) = self.conclude(fence, id).await?;
                if case.plan.status == Status::Building {
                    db.set_status(id, Status::Failed, Some(cause)).await?;
                }
                Ok(db.commit().await?)
            }
        }
    }

    pub(super) async fn case(&self, plan: PlanId) -> Result<Case> {
        load_case(&mut self.store.read().await?, plan).await
    }

    /// The transaction that ends a plan's job, with the plan as it stands under the project's lock.
    pub(super) async fn conclude(&self, fence: Fence, plan: PlanId) -> Result<(Db, Case)> {
        let mut db = self.store.begin().await?;
        db.finish(fence).await?;
        let project = load_case(&mut db, plan).await?.project.id;
        db.lock_project(project).await?;
        let case = load_case(&mut db, plan).await?;
        Ok((db, case))
    }

    pub(super) async fn builder<'a>(
        &'a self,
        fence: Fence,
        project: &Project,
        (lineup, secrets): (&'a Lineup, &'a Secrets),
        tables: Tables,
        time: DateTime,
        tracker: &'a Tracker,
    ) -> Result<Builder<'a>> {
        let (calendar, loaded) =
            (Calendar::new(&lineup.code, time), self.store.read().await?.loaded(project.id).await?);
        Ok(Builder {
            warehouse: self.warehouse_for(project, secrets).await?,
            frank: self.warehouse(project).await?,
            secrets,
            python: self.outside.python.as_ref(),
            fence,
            lineup,
            calendar,
            tracker,
            loaded,
            tables: tables.into(),
            under_views: ().into(),
        })
    }

    /// The marker that the warehouse should hold, going by the state database.
    pub(super) async fn recorded_marker(
        &self,
        project: &Project,
        environment: &Environment,
    ) -> Result<Marker> {
        let plan = match environment.release {
            Some(number) => {
                Some(released_plan(&mut self.store.read().await?, project.id, number).await?.id)
            }
            None => None,
        };
        Ok(Marker { environment: environment.id, plan })
    }
}

async fn load_case(db: &mut Db, id: PlanId) -> Result<Case> {
    let plan = db.plan(id).await?.ok_or_else(|| Error::internal("a job has no plan"))?;
    let project = find_project(db, &plan.project).await?;
    let environment = db.environment(project.id, &plan.environment).await?;
    let environment = environment.ok_or_else(|| Error::internal("a plan has no environment"))?;
    Ok(Case { project, environment, plan })
}
