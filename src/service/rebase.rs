//! Making a stale plan's change again, on top of what has been released since.

use super::plans::find_plan;
use super::submit::{Descent, Prepared, base_release, propose};
use super::{Caller, Error, Result, Service};
use crate::domain::access::Action;
use crate::domain::id::PlanId;
use crate::domain::log::Act;
use crate::domain::options::Options;
use crate::domain::plan::{NewPlan, NewRebase, Plan, PlanReport, Status};
use crate::domain::project::Project;
use crate::domain::release::NewRollback;
use crate::domain::{merge, words};

impl Service {
    /// The caller adds nothing to the change, so it stays its submitter's.
    pub async fn rebase(
        &self,
        caller: &Caller,
        project: &str,
        id: PlanId,
        new: NewRebase,
    ) -> Result<PlanReport> {
        let project = self.enter(caller, project, Action::Develop).await?;
        let stale = find_plan(&mut self.store.read().await?, &project, id).await?;
        if stale.rollback_of.is_some() {
            caller.authorize(&project.name, Action::Release)?;
        }
        let prepared = self.prepare_rebase(caller, &project, &stale, &new).await;
        let act = Act::within(&project.name, "rebase_plan").on(id).with(&new);
        self.change(caller, act, async |db| {
            db.lock_project(project.id).await?;
            check_stale(&find_plan(db, &project, id).await?)?;
            let descent = Descent { rollback_of: stale.rollback_of, rebase_of: Some(&stale) };
            let report = propose(db, caller, &project, prepared?, descent).await?;
            self.check_open_plans(db, &project).await.map(|()| report)
        })
        .await
    }

    async fn prepare_rebase(
        &self,
        caller: &Caller,
        project: &Project,
        stale: &Plan,
        new: &NewRebase,
    ) -> Result<Prepared> {
        check_stale(stale)?;
        let mut db = self.store.read().await?;
        let environment = db.environment(project.id, &stale.environment).await?;
        let environment =
            environment.ok_or_else(|| Error::internal("a plan has no environment"))?;
        let onto = base_release(&mut db, project, Some(&environment)).await?;
        let proposed = db.files(project.id, stale.bundle).await?;
        drop(db);
        // With the clock as it was, the evidence has no cause of its own to differ.
        let execution_time =
            new.execution_time.or(environment.execution_time.max(Some(stale.execution_time)));
        let auto_promote = stale.auto_promote && caller.authorize_in(project, &environment).is_ok();
        if let Some(number) = stale.rollback_of {
            let reason = stale.intent.summary.clone();
            let again = NewRollback { reason, execution_time };
            return self.prepare_rollback(project, number, &again).await;
        }

        let from = self.released_code(project.id, stale.base_release).await?;
        let released = self.released_code(project.id, onto).await?;
        let mut files = merge::replay(&from.files, &proposed, &released.files).map_err(|paths| {
            Error::Conflict(format!(
                "the plan and a later release have both changed {}; merge them, and submit the result",
                words::some_names(paths)
            ))
        })?;
        if proposed == from.files && !stale.options.restate.is_empty() {
            files.clear();
        }
        let plan = NewPlan {
            environment: stale.environment.clone(),
            files,
            base: None,
            options: Options { select: vec![], ..stale.options.clone() },
            intent: stale.intent.clone(),
            key: stale.key.clone(),
            source: stale.source.clone(),
            execution_time,
            auto_promote,
        };
        Ok(self.prepare(project, plan, None).await?.derived_from(onto))
    }
}

fn check_stale(plan: &Plan) -> Result<()> {
    match plan.status {
        Status::Stale => Ok(()),
        status => {
            Err(Error::Conflict(format!("the plan is {status}; only a stale one is rebased")))
        }
    }
}
