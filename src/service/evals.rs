//! Registering the agents that evals ask, and attaching the results of an outside harness.

use super::gate::follow_gate;
use super::plans::find_plan;
use super::{Caller, Error, Result, Service, now};
use crate::domain::access::Action;
use crate::domain::endpoint::Endpoint;
use crate::domain::eval::{AttachedEval, NewEval};
use crate::domain::id::PlanId;
use crate::domain::log::Act;
use crate::domain::page::{Page, Window};
use crate::domain::plan::{PlanReport, Status};
use crate::domain::project::is_valid_name;

const MAX_TIMEOUT_SECONDS: u16 = 600;
const MAX_ATTACHED: usize = 200;
const MAX_ATTACHED_BYTES: usize = 4000;

impl Service {
    /// Replaces any of that name.
    pub async fn register_endpoint(
        &self,
        caller: &Caller,
        project: &str,
        endpoint: Endpoint,
    ) -> Result<Endpoint> {
        let project = self.enter(caller, project, Action::Administer).await?;
        if !is_valid_name(&endpoint.name) {
            return Err(Error::invalid(
                "/name",
                "a name is 1 to 63 letters, digits, `_`, `-` and `.`",
            ));
        }
        self.outside
            .outbound
            .check(&endpoint.url)
            .map_err(|cause| Error::invalid("/url", cause))?;
        if endpoint
            .timeout_seconds
            .is_some_and(|seconds| !(1..=MAX_TIMEOUT_SECONDS).contains(&seconds))
        {
            return Err(Error::invalid(
                "/timeout_seconds",
                format!("it is from 1 to {MAX_TIMEOUT_SECONDS}"),
            ));
        }
        let warehouse = self.warehouse(&project).await?;
        if let Some(role) =
            warehouse.missing_roles(&Vec::from_iter(endpoint.role.as_deref())).await?.first()
        {
            return Err(Error::invalid("/role", format!("the warehouse has no role `{role}`")));
        }
        let act = Act::within(&project.name, "register_endpoint").on(&endpoint.name);
        self.change_with(caller, act, &endpoint, async |db| {
            db.put_endpoint(project.id, &endpoint).await?;
            Ok(endpoint.clone().redacted())
        })
        .await
    }

    pub async fn remove_endpoint(
        &self,
        caller: &Caller,
        project: &str,
        name: &str,
    ) -> Result<Endpoint> {
        let project = self.enter(caller, project, Action::Administer).await?;
        let act = Act::within(&project.name, "remove_endpoint").on(name);
        self.change(caller, act, async |db| {
            let removed = db.delete_endpoint(project.id, name).await?.map(Endpoint::redacted);
            removed.ok_or_else(|| {
                Error::NotFound(format!("`{}` has no endpoint `{name}`", project.name))
            })
        })
        .await
    }

    pub async fn endpoints(
        &self,
        caller: &Caller,
        project: &str,
        window: Window,
    ) -> Result<Page<Endpoint>> {
        let project = self.enter(caller, project, Action::Administer).await?;
        let page = self.store.read().await?.endpoints(project.id, window).await?;
        Ok(page.map(Endpoint::redacted))
    }

    /// The result is evidence like any other, so the plan gets a new digest.
    pub async fn attach_eval(
        &self,
        caller: &Caller,
        project: &str,
        id: PlanId,
        new: NewEval,
    ) -> Result<PlanReport> {
        let project = self.enter(caller, project, Action::Submit).await?;
        if new.name.trim().is_empty() {
            return Err(Error::invalid("/name", "an eval needs a name"));
        }
        if serde_json::json!(new).to_string().len() > MAX_ATTACHED_BYTES {
            return Err(Error::invalid(
                "/summary",
                format!("a result is at most {MAX_ATTACHED_BYTES} bytes long; link to the rest"),
            ));
        }
        let act = Act::within(&project.name, "attach_eval").on(id).with(&new);
        self.change(caller, act, async |db| {
            let project = db.lock_project(project.id).await?;
            let mut plan = find_plan(db, &project, id).await?;
            if !Status::AT_THE_GATE.contains(&plan.status) {
                return Err(Error::Conflict(format!(
                    "the plan is {}, so nothing can be attached to it",
                    plan.status
                )));
            }
            // New evidence would leave the rejection behind.
            if plan.status == Status::Rejected {
                return Err(Error::Conflict(
                    "the plan is rejected, so nothing can be attached to it".into(),
                ));
            }
            let mut packet = db.packet(id).await?.unwrap_or_default();
            if packet.attached.len() == MAX_ATTACHED {
                return Err(Error::Conflict(format!(
                    "a plan takes at most {MAX_ATTACHED} results"
                )));
            }
            packet.attach(AttachedEval {
                result: new.clone(),
                attached_by: caller.actor.person.clone(),
                attached_at: now(),
            });
            let digest = packet.seal(&plan);
            db.save_packet(id, &packet, digest).await?;
            plan.digest = Some(digest);
            follow_gate(db, &project, plan).await
        })
        .await
    }
}
