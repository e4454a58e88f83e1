//! The job that takes a plan from `building` to its gate: build, then examine.

use super::gate::follow_gate;
use super::jobs::Case;
use super::progress::Tracker;
use super::{Error, Result, Service};
use crate::compiler::Hook;
use crate::domain::id::PlanId;
use crate::domain::job::Fence;
use crate::domain::packet::Packet;
use crate::domain::plan::Status;
use crate::domain::progress::Steps as _;
use crate::domain::run::{ModelRun, failures};
use crate::evidence;
use crate::failure;
use crate::warehouse::Login;

impl Service {
    pub(super) async fn build_plan(&self, fence: Fence, id: PlanId) -> Result<()> {
        let case = self.case(id).await?;
        let tracker = Tracker::default();
        let mut packet = None;
        if case.plan.status == Status::Building {
            packet = self
                .tracked(fence, (&case.plan).into(), &tracker, self.examine(fence, &case, &tracker))
                .await?;
        }
        if packet.is_none() {
            // The work was stopped, perhaps with rows in staging.
            self.warehouse(&case.project).await?.raise_fence(fence).await?;
        }

        let (mut db, Case { project, mut plan, .. }) = self.conclude(fence, id).await?;
        if let Some(mut packet) = packet.filter(|_| plan.status == Status::Building) {
            if let Some(stale) = plan.rebase_of {
                packet.inherit(&db.packet(stale).await?.unwrap_or_default(), &plan);
            }
            let digest = packet.seal(&plan);
            db.save_packet(id, &packet, digest).await?;
            (plan.digest, plan.status) = (Some(digest), Status::InReview);
            db.set_status(id, plan.status, None).await?;
            follow_gate(&mut db, &project, plan).await?;
        }
        failure::point("plan.sealed");
        Ok(db.commit().await?)
    }

    async fn examine(&self, fence: Fence, case: &Case, tracker: &Tracker) -> Result<Packet> {
        let Case { project, plan, environment } = case;
        tracker.begin("comparing", 0);
        self.check_in_step(project, None).await?;
        let mut sides = self.sides(fence, case, plan.execution_time).await?;

        let orders =
            sides.orders(case, Login::Builder, self.recorded_marker(project, environment).await?);
        let builder = self
            .builder(
                fence,
                project,
                (&sides.candidate, &sides.secrets),
                sides.tables.clone(),
                sides.time,
                tracker,
            )
            .await?;
        builder.hook(Hook::BeforeAll, Login::Builder, environment).await?;
        all_built(&builder.build("building", &orders).await?)?;
        builder.hook(Hook::AfterAll, Login::Builder, environment).await?;
        drop(builder);
        failure::point("plan.built");

        sides.read_tables().await?;
        let own = sides.candidate.snapshots.values_mut().filter(|it| it.plan_id == plan.id);
        let own: Vec<_> = own.collect();
        let relations = Vec::from_iter(own.iter().map(|snapshot| &snapshot.relation));
        let mut shapes = sides.warehouse.shapes(&relations).await?;
        for snapshot in own {
            snapshot.columns = shapes.remove(&snapshot.relation).unwrap_or_default();
        }
        self.save_candidate(fence, case, &sides.served, &sides.candidate.snapshots, &sides.choices)
            .await?;

        let swap = sides.swap(case);
        let examined =
            evidence::examine(&self.subject(fence, case, &sides, &swap, Login::Builder, tracker))
                .await;
        failure::point("plan.examined");
        // This drops the control's tables and the agents' views.
        sides.warehouse.raise_fence(fence).await?;
        let mut packet = examined?;
        packet.environments = self.other_environments(case, &sides).await?;
        packet.cleared = sides.cleared.into_iter().map(|(cleared, _)| cleared).collect();
        Ok(packet)
    }
}

pub fn all_built(runs: &[ModelRun]) -> Result<()> {
    failures(runs).map_or(Ok(()), |failures| Err(Error::Failed(failures)))
}
