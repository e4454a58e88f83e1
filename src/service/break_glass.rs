//! Promoting a plan past a closed gate.

use super::gate::{out_of_play, report, rival, start_promotion};
use super::plans::{check_digest, find_plan};
use super::projects::find_environment;
use super::{Caller, Error, Result, Service};
use crate::domain::access::Action;
use crate::domain::break_glass::{BreakGlass, NewBreakGlass};
use crate::domain::event::News;
use crate::domain::id::PlanId;
use crate::domain::log::Act;
use crate::domain::plan::PlanReport;
use crate::domain::requirement::required;

impl Service {
    pub async fn break_glass(
        &self,
        caller: &Caller,
        project: &str,
        id: PlanId,
        new: NewBreakGlass,
    ) -> Result<PlanReport> {
        let project = self.enter(caller, project, Action::BreakGlass).await?;
        let plan = find_plan(&mut self.store.read().await?, &project, id).await?;
        let released = self.released_code(project.id, plan.base_release).await?;
        let proposed = self.code_of(project.id, &plan).await?;
        let act = Act::within(&project.name, "break_glass").on(id).with(&new);
        self.change(caller, act, async |db| {
            let project = db.lock_project(project.id).await?;
            let plan = find_plan(db, &project, id).await?;
            if let Some(reason) = out_of_play(&plan) {
                return Err(Error::GateClosed { status: plan.status, missing: vec![reason] });
            }
            check_digest(&plan, new.digest.as_deref())?;
            let environment = find_environment(db, &project, &plan.environment).await?;
            if let Some(reason) = rival(db, &project, &environment).await? {
                return Err(Error::Conflict(reason));
            }
            let mut report = report(db, &project, plan).await?;
            if report.missing.is_empty() {
                return Err(Error::Conflict("the gate is open, so promote the plan".into()));
            }
            // A rollback asks nobody beforehand, but what it was forced past must be seen too.
            let mut packet = report.packet.clone();
            if packet.requirements.is_empty() && environment.protected {
                packet.requirements = required(&released, &proposed, &packet);
                packet.seal(&report.plan);
            }
            report.plan.promoter = Some(caller.actor.person.clone());
            let glass = BreakGlass {
                declared: caller.declares(&new.reason),
                passed: report.missing.clone(),
                requirements: packet.requirements,
            };
            db.publish(project.id, &environment, News::of_glass(id, &glass, &report.packet))
                .await?;
            report.plan.break_glass = Some(glass);
            start_promotion(db, &project, &environment, &mut report.plan).await?;
            let (by, reason) = (&caller.actor.person.sub, new.reason.to_string());
            tracing::warn!(project = project.name, plan = %id, by, reason, "glass was broken");
            Ok(report)
        })
        .await
    }
}
