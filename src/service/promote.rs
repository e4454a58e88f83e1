//! Promotion: catch up, check again, swap the views, record the release.

use super::builder::login_for;
use super::examine::all_built;
use super::gate::{announce, follow_gate, judged, out_of_play, report, rival, start_promotion};
use super::jobs::Case;
use super::plans::find_plan;
use super::progress::Tracker;
use super::projects::find_environment;
use super::status::move_holds;
use super::swap::blockers_among;
use super::{Caller, Error, Result, Service};
use crate::compiler::ChangeKind;
use crate::domain::access::Action;
use crate::domain::event::News;
use crate::domain::finding::Finding;
use crate::domain::id::PlanId;
use crate::domain::job::Fence;
use crate::domain::log::Act;
use crate::domain::plan::{NewPromotion, PlanReport, Status};
use crate::domain::progress::Steps as _;
use crate::domain::replaced::Replaced;
use crate::domain::snapshot::Snapshot;
use crate::domain::words;
use crate::evidence::recheck::{self, Stops};
use crate::failure;
use crate::warehouse::Turnover;

impl Service {
    pub async fn promote(
        &self,
        caller: &Caller,
        project: &str,
        id: PlanId,
        new: NewPromotion,
    ) -> Result<PlanReport> {
        let project = self.enter(caller, project, Action::Develop).await?;
        let act = Act::within(&project.name, "promote_plan").on(id).with(&new);
        self.change(caller, act, async |db| {
            let project = db.lock_project(project.id).await?;
            let mut plan = find_plan(db, &project, id).await?;
            let environment = find_environment(db, &project, &plan.environment).await?;
            caller.authorize_in(&project, &environment)?;
            plan.promoter = Some(caller.actor.person.clone());
            if new.when_open
                && Status::OPEN.contains(&plan.status)
                && plan.status != Status::Blocked
                && !plan.options.is_shadow()
            {
                plan.auto_promote = true;
                db.save_promotion(&plan).await?;
                return follow_gate(db, &project, plan).await;
            }
            if let Some(reason) = out_of_play(&plan) {
                return Err(Error::GateClosed { status: plan.status, missing: vec![reason] });
            }
            let (mut report, verdict) = judged(db, &project, plan).await?;
            if !report.missing.is_empty() {
                let status = verdict.unwrap_or(report.plan.status);
                return Err(Error::GateClosed { status, missing: report.missing });
            }
            if let Some(reason) = rival(db, &project, &environment).await? {
                return Err(Error::Conflict(reason));
            }
            start_promotion(db, &project, &environment, &mut report.plan).await?;
            Ok(report)
        })
        .await
    }

    /// The job. It holds the environment's lock.
    pub(super) async fn promote_plan(&self, fence: Fence, id: PlanId) -> Result<()> {
        let case = self.case(id).await?;
        if !self.is_live(&case).await? {
            let tracker = Tracker::default();
            let blockers = self
                .tracked(fence, (&case.plan).into(), &tracker, self.go_live(fence, &case, &tracker))
                .await?;
            if let Some(blockers) = blockers.filter(|blockers| !blockers.is_empty()) {
                return self.return_to_gate(fence, id, None, blockers).await;
            }
        }
        if !self.settle(fence, &case, "the views were not swapped").await? {
            return Ok(());
        }
        match self.follow_up(fence, &case).await {
            Ok(()) => {}
            Err(passing @ Error::Unavailable(_)) => return Err(passing),
            // The release is live whatever happens here, so it must still be recorded.
            Err(error) => tracing::warn!(%error, "the work that follows the swap did not finish"),
        }
        self.record_release(fence, &case).await
    }

    /// For a job that has failed too often.
    pub(super) async fn end_promotion(&self, fence: Fence, id: PlanId, cause: &str) -> Result<()> {
        let case = self.case(id).await?;
        if self.settle(fence, &case, cause).await? {
            self.record_release(fence, &case).await?;
        }
        Ok(())
    }

    /// Whether the plan is live; `otherwise` it goes back to its gate. The marker decides, whatever
    /// the job saw: a commit can succeed after the connection that asked for it was lost.
    async fn settle(&self, fence: Fence, case: &Case, otherwise: &str) -> Result<bool> {
        self.warehouse(&case.project).await?.raise_fence(fence).await?;
        let is_live = self.is_live(case).await?;
        if !is_live {
            self.return_to_gate(fence, case.plan.id, Some(otherwise), vec![]).await?;
        }
        Ok(is_live)
    }

    async fn is_live(&self, case: &Case) -> Result<bool> {
        let warehouse = self.warehouse(&case.project).await?;
        Ok(warehouse.marker(case.environment.id).await?.plan == Some(case.plan.id))
    }

    /// Gives the findings that stopped it, if any did.
    async fn go_live(&self, fence: Fence, case: &Case, tracker: &Tracker) -> Result<Vec<Finding>> {
        let Case { project, environment, plan } = case;
        self.check_in_step(project, None).await?;
        let marker = self.recorded_marker(project, environment).await?;
        let time =
            environment.execution_time.map_or(plan.execution_time, |t| t.max(plan.execution_time));
        let mut sides = self.sides(fence, case, time).await?;
        let login = login_for(environment);
        let overtaken = sides.overtaken(case);
        if !overtaken.is_empty() {
            sides.warehouse.clear(fence, &overtaken).await?;
            sides.read_tables().await?;
        }

        let builder = self
            .builder(
                fence,
                project,
                (&sides.candidate, &sides.secrets),
                sides.tables.clone(),
                time,
                tracker,
            )
            .await?;
        let caught_up = builder.build("catching up", &sides.orders(case, login, marker)).await?;
        drop(builder);
        failure::point("promotion.caught_up");
        // One that could not run has failed its model, which `all_built` reports.
        let blockers = Stops::of_audits(caught_up.iter().flat_map(|run| &run.audits)).blockers;
        if !blockers.is_empty() {
            return Ok(blockers);
        }
        all_built(&caught_up)?;

        tracker.begin("checking again", 0);
        sides.read_tables().await?;
        // Going by the time of their rows, since an earlier attempt may have done the catching up.
        let is_newer = |snapshot: &&Snapshot| {
            sides
                .tables
                .get(&snapshot.relation)
                .is_some_and(|it| it.computed_at > Some(plan.execution_time))
        };
        let written =
            sides.candidate.snapshots.values().filter(is_newer).map(|snapshot| &snapshot.model);
        let written: Vec<_> = written.chain(caught_up.iter().map(|run| &run.model)).collect();
        let swap = sides.swap(case);
        let packet = self.store.read().await?.packet(plan.id).await?.unwrap_or_default();
        let checked = recheck::recheck(
            &self.subject(fence, case, &sides, &swap, login, tracker),
            &written,
            &packet,
        )
        .await;
        // An agent's view of a patch's rows would keep the swap from dropping them.
        sides.warehouse.raise_fence(fence).await?;
        let blockers = blockers_among(checked?.past(plan.break_glass.as_ref(), &packet))?;
        if !blockers.is_empty() {
            return Ok(blockers);
        }
        failure::point("promotion.checked");
        let patches: Vec<_> = sides.patches.into_values().collect();
        let clearings: Vec<_> = sides.cleared.into_iter().map(|(_, clearing)| clearing).collect();
        let turnover = Turnover {
            swap: &swap,
            patches: &patches,
            clearings: &clearings,
            from: marker.plan,
            to: Some(plan.id),
        };
        self.swap(fence, case, turnover, &*sides.warehouse, tracker).await
    }

    /// New `blockers` become part of the evidence, which gives the packet a new digest.
    async fn return_to_gate(
        &self,
        fence: Fence,
        id: PlanId,
        error: Option<&str>,
        blockers: Vec<Finding>,
    ) -> Result<()> {
        let (mut db, Case { project, mut plan, environment }) = self.conclude(fence, id).await?;
        let causes = words::list(blockers.iter().map(|finding| &finding.message), "; ");
        if !blockers.is_empty() {
            let mut packet = db.packet(id).await?.unwrap_or_default();
            packet.add(blockers);
            let digest = packet.seal(&plan);
            db.save_packet(id, &packet, digest).await?;
            plan.digest = Some(digest);
        }
        plan.break_glass = None;
        db.save_promotion(&plan).await?;
        let (mut report, verdict) = judged(&mut db, &project, plan).await?;
        report.plan.status = verdict.unwrap_or(Status::Failed);
        db.set_status(id, report.plan.status, Some(error.unwrap_or(&causes))).await?;
        announce(&mut db, &project, &environment, &report).await?;
        Ok(db.commit().await?)
    }

    async fn record_release(&self, fence: Fence, case: &Case) -> Result<()> {
        let id = case.plan.id;
        let before = self.released_code(case.project.id, case.plan.base_release).await?;
        let after = self.code_of(case.project.id, &case.plan).await?;
        let (mut db, Case { project, environment, plan }) = self.conclude(fence, id).await?;
        let base = match plan.base_release {
            Some(number) => db.served(project.id, number).await?,
            None => Default::default(),
        };
        let candidate = db.candidate(id, &base).await?.unwrap_or_default();
        let shown = if environment.release.is_some() { base } else { Default::default() };

        let report = report(&mut db, &project, plan).await?;
        let packet = report.packet.clone();
        let release = self.write_record(&mut db, &project, &environment, report).await?;
        let news = News::of_release(&release, &packet, [&before, &after]);
        db.publish(project.id, &environment, news).await?;
        let touched = release.touched(&before, &after);
        db.insert_product_releases(environment.id, &release, touched).await?;
        move_holds(&mut db, &environment, [&before, &after]).await?;
        let number = release.number;
        db.serve(environment.id, number, &shown, &candidate).await?;
        let changes = release.changes.iter().filter(|it| it.change != ChangeKind::Metadata);
        let changed: Vec<_> = changes.map(|change| &change.model).collect();
        db.clear_failures(environment.id, &changed, false).await?;
        if environment.protected && release.base_release.is_some() {
            let replaced = Replaced::by(number, [&before, &after], changed.into_iter());
            db.insert_replaced(environment.id, &replaced).await?;
        }
        db.advance_environment(environment.id, release.execution_time).await?;
        db.set_status(id, Status::Released, None).await?;
        db.make_stale(project.id, environment.id).await?;
        db.log(
            None,
            &Act::within(&project.name, "release")
                .on(id)
                .with(&serde_json::json!({"number": number})),
        )
        .await?;
        failure::point("release.signed");
        db.commit().await?;
        tracing::info!(project = project.name, environment = environment.name, number, "released");
        Ok(())
    }
}
