//! Reading plans.

use std::time::Duration;

use super::code::find_release;
use super::{Caller, Error, PlanFilter, Result, Service};
use crate::domain::access::Action;
use crate::domain::document;
use crate::domain::environment::normalize_name;
use crate::domain::gate::Gate;
use crate::domain::id::PlanId;
use crate::domain::page::{Page, Window};
use crate::domain::plan::{Plan, PlanReport, Status};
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
}

pub(super) async fn find_plan(db: &mut Db, project: &Project, id: PlanId) -> Result<Plan> {
    let found = db.plan(id).await?.filter(|plan| plan.project == project.name);
    found.ok_or_else(|| Error::NotFound(format!("`{}` has no plan {id}", project.name)))
}

pub(super) async fn report(db: &mut Db, project: &Project, plan: Plan) -> Result<PlanReport> {
    Ok(judged(db, project, plan).await?.0)
}

/// The report, without restricted values, and the gate's verdict if there is a packet to judge.
pub(super) async fn judged(
    db: &mut Db,
    project: &Project,
    plan: Plan,
) -> Result<(PlanReport, Option<Status>)> {
    let Some(digest) = plan.digest else { return Ok((PlanReport::unexamined(plan), None)) };
    let packet = db.packet(plan.id).await?.unwrap_or_default().redacted();
    let reviews = db.reviews(plan.id).await?;
    // A released plan was judged by the setting of its day.
    let allow_self_approval = match plan.release {
        Some(number) => find_release(db, project.id, number).await?.self_approval_allowed,
        None => project.allow_self_approval,
    };
    let Gate { verdict, approvals, missing } =
        Gate::of(&packet, digest, &reviews, allow_self_approval);
    Ok((
        PlanReport {
            plan,
            summary: document::summary(&packet),
            packet,
            approvals,
            reviews,
            missing,
        },
        Some(verdict),
    ))
}
