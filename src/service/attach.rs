//! Attaching the result of an outside harness to a plan.

use super::gate::follow_gate;
use super::plans::find_plan;
use super::{Caller, Error, Result, Service, now};
use crate::domain::access::Action;
use crate::domain::eval::{AttachedEval, NewEval};
use crate::domain::id::PlanId;
use crate::domain::log::Act;
use crate::domain::plan::{PlanReport, Status};

const MAX_ATTACHED: usize = 200;
const MAX_ATTACHED_BYTES: usize = 4000;

impl Service {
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
