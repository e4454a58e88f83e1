//! Promotion: catch up, check again, swap the views, record the release.

use std::time::Duration;

use tokio::time::Instant;

use super::builder::login_for;
use super::examine::all_built;
use super::jobs::Case;
use super::plans::{find_plan, judged, report};
use super::progress::Tracker;
use super::projects::find_environment;
use super::reviews::follow_gate;
use super::{Caller, Error, Result, Service, find_project};
use crate::domain::access::Action;
use crate::domain::finding::{Finding, Grade};
use crate::domain::id::PlanId;
use crate::domain::job::{Fence, Task};
use crate::domain::log::Act;
use crate::domain::plan::{Plan, PlanReport, Status};
use crate::domain::secrets::Secrets;
use crate::domain::snapshot::Snapshot;
use crate::domain::words;
use crate::evidence::{self, audit};
use crate::store::Db;
use crate::warehouse::{self, Turnover};

impl Service {
    pub async fn promote(&self, caller: &Caller, project: &str, id: PlanId) -> Result<PlanReport> {
        let project = self.enter(caller, project, Action::Develop).await?;
        let act = Act::within(&project.name, "promote_plan").on(id);
        self.change(caller, act, async |db| {
            let project = db.lock_project(project.id).await?;
            let plan = find_plan(db, &project, id).await?;
            let environment = find_environment(db, &project, &plan.environment).await?;
            caller.authorize_in(&project, &environment)?;
            check_open(follow_gate(db, &project, plan).await?)?;
            let promoting = db.plans_in(project.id, &[Status::Promoting]).await?;
            if let Some(other) =
                promoting.iter().find(|other| other.environment == environment.name)
            {
                let message =
                    format!("plan {} is being promoted to `{}`", other.id, environment.name);
                return Err(Error::Conflict(message));
            }
            db.start_promoting(id, &caller.actor.person).await?;
            db.enqueue(Task::Promote(id), Some(environment.id)).await?;
            let plan = find_plan(db, &project, id).await?;
            report(db, &project, plan).await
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
        self.end_promotion(fence, id, "the views were not swapped").await
    }

    /// The marker decides how a promotion ended, whatever its job saw: a commit can succeed after
    /// the connection that asked for it was lost.
    pub(super) async fn end_promotion(
        &self,
        fence: Fence,
        id: PlanId,
        otherwise: &str,
    ) -> Result<()> {
        self.warehouse.raise_fence(fence).await?;
        let case = self.case(id).await?;
        if self.is_live(&case).await? {
            // The release is live whatever happens here, so it must still be recorded.
            if let Err(error) = self.follow_up(fence, &case).await {
                tracing::warn!(%error, "the work that follows the swap did not finish");
            }
            self.record_release(fence, id).await
        } else {
            self.return_to_gate(fence, id, Some(otherwise), vec![]).await
        }
    }

    async fn is_live(&self, case: &Case) -> Result<bool> {
        Ok(self.warehouse.marker(case.environment.id).await?.plan == Some(case.plan.id))
    }

    /// Gives the findings that stopped it, if any did.
    async fn go_live(&self, fence: Fence, case: &Case, tracker: &Tracker) -> Result<Vec<Finding>> {
        let Case { project, environment, plan } = case;
        let marker = self.recorded_marker(project, environment).await?;
        let time =
            environment.execution_time.map_or(plan.execution_time, |t| t.max(plan.execution_time));
        let mut sides = self.sides(fence, case, time).await?;
        let login = login_for(environment);
        let overtaken = sides.overtaken(case);
        if !overtaken.is_empty() {
            self.warehouse.clear(fence, &overtaken).await?;
            self.read_tables(&mut sides).await?;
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
        let audits = caught_up.iter().flat_map(|run| &run.audits).filter_map(audit::finding);
        let mut blockers: Vec<_> =
            audits.filter(|finding| finding.grade == Grade::Blocked).collect();
        if !blockers.is_empty() {
            return Ok(blockers);
        }
        all_built(&caught_up)?;

        tracker.begin("checking again", 0);
        self.read_tables(&mut sides).await?;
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
        let checked = evidence::blockers_now(
            &self.subject(fence, case, &sides, &swap, login),
            &written,
            &packet,
        )
        .await;
        // An agent's view of a patch's rows would keep the swap from dropping them.
        self.warehouse.raise_fence(fence).await?;
        blockers = checked?;
        if !blockers.is_empty() {
            return Ok(blockers);
        }
        let patches: Vec<_> = sides.patches.into_values().collect();
        let clearings: Vec<_> = sides.cleared.into_iter().map(|(_, clearing)| clearing).collect();
        let turnover = Turnover {
            swap: &swap,
            patches: &patches,
            clearings: &clearings,
            from: marker.plan,
            to: Some(plan.id),
        };
        self.swap(fence, case, turnover, &sides.secrets, tracker).await
    }

    async fn swap(
        &self,
        fence: Fence,
        case: &Case,
        turnover: Turnover<'_>,
        secrets: &Secrets,
        tracker: &Tracker,
    ) -> Result<Vec<Finding>> {
        tracker.begin("swapping the views", 0);
        let deadline = Instant::now() + self.settings.swap_patience;
        let mut backoff = Duration::from_millis(20);
        loop {
            let open_gate = self.hold_gate(case).await?;
            let swapped = self.warehouse_for(secrets).swap(fence, turnover).await;
            drop(open_gate);
            match swapped {
                Ok(()) => return Ok(vec![]),
                Err(warehouse::Error::Obstructed(obstacles)) => {
                    return Ok(obstacles.iter().map(evidence::obstacle_finding).collect());
                }
                Err(busy @ warehouse::Error::Busy(_)) if Instant::now() < deadline => {
                    tracker.begin(&busy.to_string(), 0);
                    tokio::time::sleep(backoff.mul_f64(rand::random_range(0.5..1.5))).await;
                    backoff = (backoff * 2).min(Duration::from_secs(1));
                }
                Err(busy @ warehouse::Error::Busy(_)) => {
                    return Err(Error::Failed(format!("gave up {busy}; promote it again later")));
                }
                Err(other) => return Err(other.into()),
            }
        }
    }

    /// Asks the gate again. No review can close it until the transaction that this gives is dropped.
    async fn hold_gate(&self, case: &Case) -> Result<Db> {
        let mut db = self.store.begin().await?;
        db.lock_swap(case.plan.id).await?;
        let project = find_project(&mut db, &case.project.name).await?;
        match judged(&mut db, &project, case.plan.clone()).await? {
            (_, Some(Status::Approved)) => Ok(db),
            (report, _) => Err(Error::Failed(format!(
                "the gate has closed: {}",
                words::list(report.missing, "; ")
            ))),
        }
    }

    /// New `blockers` become part of the evidence, which gives the packet a new digest.
    async fn return_to_gate(
        &self,
        fence: Fence,
        id: PlanId,
        error: Option<&str>,
        blockers: Vec<Finding>,
    ) -> Result<()> {
        let (mut db, Case { project, mut plan, .. }) = self.conclude(fence, id).await?;
        let causes = words::list(blockers.iter().map(|finding| &finding.message), "; ");
        if !blockers.is_empty() {
            let mut packet = db.packet(id).await?.unwrap_or_default();
            packet.add(blockers);
            let digest = packet.digest(&plan);
            db.save_packet(id, &packet, digest).await?;
            plan.digest = Some(digest);
        }
        let verdict = judged(&mut db, &project, plan).await?.1.unwrap_or(Status::Failed);
        db.set_status(id, verdict, Some(error.unwrap_or(&causes))).await?;
        Ok(db.commit().await?)
    }

    async fn record_release(&self, fence: Fence, id: PlanId) -> Result<()> {
        let (mut db, Case { project, environment, plan }) = self.conclude(fence, id).await?;
        let base = match plan.base_release {
            Some(number) => db.served(project.id, number).await?,
            None => Default::default(),
        };
        let candidate = db.candidate(id, &base).await?.unwrap_or_default();
        let shown = if environment.release.is_some() { base } else { Default::default() };

        let report = report(&mut db, &project, plan).await?;
        let release = self.write_record(&mut db, &project, &environment, report).await?;
        let number = release.number;
        db.serve(environment.id, number, &shown, &candidate).await?;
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
        db.commit().await?;
        tracing::info!(project = project.name, environment = environment.name, number, "released");
        Ok(())
    }
}

fn check_open(report: PlanReport) -> Result<()> {
    let Plan { status, environment, .. } = report.plan;
    let reason = match status {
        Status::Approved => return Ok(()),
        Status::Blocked | Status::InReview | Status::Rejected => {
            return Err(Error::GateClosed { status, missing: report.missing });
        }
        Status::Building => "its evidence is not ready".into(),
        Status::Failed => report.plan.error.unwrap_or_default(),
        Status::Promoting | Status::Released => "it has been promoted already".into(),
        Status::Stale => format!("`{environment}` has a newer release; submit the change again"),
        Status::Superseded => "a newer plan has the same key".into(),
        Status::Withdrawn => "it was withdrawn".into(),
    };
    Err(Error::GateClosed { status, missing: vec![reason] })
}
