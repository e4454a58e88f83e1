//! Reading plans, and withdrawing one.

use std::time::Duration;

use super::gate::report;
use super::{Caller, Error, PlanFilter, Result, Service};
use crate::domain::access::Action;
use crate::domain::environment::normalize_name;
use crate::domain::id::PlanId;
use crate::domain::log::Act;
use crate::domain::page::{Page, Window};
use crate::domain::plan::{NewWithdrawal, Plan, PlanReport, Status};
use crate::domain::project::Project;
use crate::store::Db;

impl Service {
    /// Waits up to `wait` while the plan is being built or promoted.
    pub async fn plan(
        &self,
        caller: &Caller,
        project: &str,
        id: PlanId,
        wait: Duration,
    ) -> Result<PlanReport> {
        let project = self.enter(caller, project, Action::Read).await?;
        let read = || async { find_plan(&mut self.store.read().await?, &project, id).await };
        let plan = self.settled(id.0, wait, read, |plan| plan.status.is_working()).await?;
        let mut db = self.store.read().await?;
        let mut report = report(&mut db, &project, plan).await?;
        if caller.sees_restricted(&project.name) && report.plan.digest.is_some() {
            report.packet = db.packet(id).await?.unwrap_or_default();
        }
        Ok(report)
    }

    pub async fn plans(
        &self,
        caller: &Caller,
        project: &str,
        mut filter: PlanFilter,
        window: Window,
    ) -> Result<Page<Plan>> {
        let project = self.enter(caller, project, Action::Read).await?;
        filter.environment = filter.environment.as_deref().map(normalize_name);
        Ok(self.store.read().await?.plans(project.id, &filter, window).await?)
    }

    pub async fn withdraw(
        &self,
        caller: &Caller,
        project: &str,
        id: PlanId,
        new: NewWithdrawal,
    ) -> Result<PlanReport> {
        let project = self.enter(caller, project, Action::Develop).await?;
        let act = Act::within(&project.name, "withdraw_plan").on(id).with(&new);
        self.change(caller, act, async |db| {
            let project = db.lock_project(project.id).await?;
            let (plan, person) = (find_plan(db, &project, id).await?, &caller.actor.person);
            if !plan.is_by(person) {
                caller.authorize(&project.name, Action::Release)?;
            }
            if !Status::OPEN.contains(&plan.status) && plan.status != Status::Stale {
                let message = format!("the plan is {}, so it cannot be withdrawn", plan.status);
                return Err(Error::Conflict(message));
            }
            let reason = new.reason.map(|reason| format!(": {reason}")).unwrap_or_default();
            let why = format!("{} withdrew it{reason}", person.sub);
            db.set_status(id, Status::Withdrawn, Some(&why)).await?;
            let plan = find_plan(db, &project, id).await?;
            report(db, &project, plan).await
        })
        .await
    }
}

pub(super) async fn find_plan(db: &mut Db, project: &Project, id: PlanId) -> Result<Plan> {
    let found = db.plan(id).await?.filter(|plan| plan.project == project.name);
    found.ok_or_else(|| Error::NotFound(format!("`{}` has no plan {id}", project.name)))
}

pub(super) fn check_digest(plan: &Plan, seen: Option<&str>) -> Result<()> {
    match plan.digest.zip(seen).filter(|(digest, seen)| digest.to_string() != *seen) {
        Some((digest, _)) => Err(Error::Conflict(format!(
            "that is another packet than this plan's, whose digest is {digest}; read it again"
        ))),
        None => Ok(()),
    }
}
