//! The job that takes a plan from `building` to its gate: choose snapshots, build, examine.

use std::collections::BTreeSet;

use uuid::Uuid;

use super::builder::{Builder, login_for};
use super::code::find_release;
use super::jobs::Case;
use super::progress::Tracker;
use super::projects::find_environment;
use super::{Error, Result, Service};
use crate::compiler::{self, Comparison, Hook, Model};
use crate::domain::candidate::{self, Lender};
use crate::domain::code::Code;
use crate::domain::environment::{Environment, PRODUCTION};
use crate::domain::gate::Gate;
use crate::domain::id::PlanId;
use crate::domain::job::Fence;
use crate::domain::lineup::Lineup;
use crate::domain::packet::Packet;
use crate::domain::plan::Status;
use crate::domain::project::Project;
use crate::domain::run::{ModelRun, failures};
use crate::domain::snapshot::{Snapshot, Snapshots};
use crate::domain::swap::{Marker, Swap};
use crate::evidence::{self, Subject};
use crate::warehouse::Login;

/// A plan's two sides: what its environment serves, and what it proposes.
pub struct Sides {
    pub served: Lineup,
    pub candidate: Lineup,
    pub comparison: Comparison,
}

impl Sides {
    pub fn swap(&self, case: &Case) -> Swap {
        // A new environment is compared with production, but shows nothing yet.
        let nothing = Lineup::default();
        let shown = if case.environment.release.is_some() { &self.served } else { &nothing };
        Swap::between(case.project.id, &case.environment, shown, &self.candidate)
    }

    /// The candidate's snapshots that are not being served.
    pub fn incoming(&self) -> Vec<&Snapshot> {
        let snapshots = self.candidate.snapshots.values();
        snapshots.filter(|new| self.served.relation(&new.model) != Some(&new.relation)).collect()
    }
}

impl Service {
    pub(super) async fn build_plan(&self, fence: Fence, id: PlanId) -> Result<()> {
        let case = self.case(id).await?;
        let tracker = Tracker::default();
        let mut packet = None;
        if case.plan.status == Status::Building {
            packet = self
                .tracked(fence, &case.plan, &tracker, self.examine(fence, &case, &tracker))
                .await?;
        }
        if packet.is_none() {
            // The work was stopped, perhaps with rows in staging.
            self.warehouse.raise_fence(fence).await?;
        }

        let (mut db, case) = self.conclude(fence, id).await?;
        if let Some(packet) = packet.filter(|_| case.plan.status == Status::Building) {
            let digest = packet.digest(&case.plan);
            db.save_packet(id, &packet, digest).await?;
            db.set_status(id, Gate::of(&packet, digest, &[], false).verdict, None).await?;
        }
        Ok(db.commit().await?)
    }

    async fn examine(&self, fence: Fence, case: &Case, tracker: &Tracker) -> Result<Packet> {
        let Case { project, plan, .. } = case;
        tracker.begin("comparing", 0);
        let mut sides = self.sides(fence, case).await?;

        let own = sides.candidate.snapshots.values().filter(|snapshot| snapshot.plan_id == plan.id);
        let own: Vec<_> = own.collect();
        let builder =
            self.builder(fence, Login::Builder, &sides.candidate, plan.execution_time, tracker);
        builder.hook(Hook::BeforeAll, &case.environment).await?;
        if plan.rollback_of.is_some() {
            // The tables that come back hold released code's rows, and may have come due since.
            let restored: Vec<_> =
                sides.incoming().into_iter().filter(|s| s.plan_id != plan.id).collect();
            let runner = Builder { login: login_for(&case.environment), ..builder };
            all_built(
                &runner
                    .refresh(&restored, self.recorded_marker(project, &case.environment).await?)
                    .await?,
            )?;
        }
        all_built(&builder.create(&own).await?)?;
        builder.hook(Hook::AfterAll, &case.environment).await?;

        let relations: Vec<_> = own.iter().map(|snapshot| &snapshot.relation).collect();
        let mut published = self.warehouse.published(&relations).await?;
        for snapshot in sides.candidate.snapshots.values_mut() {
            if let Some(built) = published.remove(&snapshot.relation) {
                snapshot.columns = built.columns;
            }
        }
        self.save_candidate(fence, case, &sides.served, &sides.candidate.snapshots).await?;

        tracker.begin("running audits and diffs", 0);
        let swap = sides.swap(case);
        Ok(evidence::examine(&self.subject(case, &sides, &swap, Login::Builder)).await?)
    }

    /// The candidate is chosen once and stored, so a later attempt goes on with the same tables.
    pub(super) async fn sides(&self, fence: Fence, case: &Case) -> Result<Sides> {
        let Case { project, plan, .. } = case;
        let served = self.lineup(project.id, plan.base_release).await?;
        let code = self.code_of(project.id, plan).await?;
        let comparison =
            compiler::compare(served.code.version(), code.version(), &plan.options.categories);
        let stored = self.store.read().await?.candidate(plan.id, &served.snapshots).await?;
        let snapshots = match stored {
            Some(snapshots) => snapshots,
            None => {
                let chosen = self.choose(case, &code, Lender::new(&served, &comparison)).await?;
                self.save_candidate(fence, case, &served, &chosen).await?;
                chosen
            }
        };
        Ok(Sides { served, candidate: Lineup { code, snapshots }, comparison })
    }

    async fn choose(&self, case: &Case, code: &Code, served: Lender<'_>) -> Result<Snapshots> {
        let Case { project, plan, environment } = case;
        // A rollback prefers the tables that it returns to, and development prefers production's.
        let mut db = self.store.read().await?;
        let preferred = match plan.rollback_of {
            Some(number) => find_release(&mut db, project.id, number).await?.base_release,
            None if environment.protected => None,
            None => find_environment(&mut db, project, PRODUCTION).await?.release,
        };
        drop(db);
        let preferred =
            self.lineup(project.id, preferred.filter(|r| Some(*r) != plan.base_release)).await?;
        let preferred = Lender::compared(&preferred, code, &plan.options.categories);

        let create = |model: &Model, inputs: BTreeSet<_>| {
            let id = Uuid::new_v4().into();
            Snapshot {
                id,
                model: model.name.clone(),
                kind: model.kind.name().into(),
                fingerprint: code.project.graph.fingerprint(&model.name),
                relation: self.warehouse.snapshot_name(&model.name, id),
                columns: vec![],
                inputs,
                plan_id: plan.id,
                environment_id: environment.id,
            }
        };
        // What a rollback does not change keeps the table that runs have kept current.
        let lenders =
            if plan.rollback_of.is_some() { [served, preferred] } else { [preferred, served] };
        Ok(candidate::choose(code, &lenders, create))
    }

    async fn save_candidate(
        &self,
        fence: Fence,
        case: &Case,
        served: &Lineup,
        chosen: &Snapshots,
    ) -> Result<()> {
        let mut db = self.store.begin_fenced(fence).await?;
        db.save_candidate(case.project.id, case.plan.id, &served.snapshots, chosen).await?;
        Ok(db.commit().await?)
    }

    pub(super) fn subject<'a>(
        &'a self,
        case: &'a Case,
        sides: &'a Sides,
        swap: &'a Swap,
        login: Login,
    ) -> Subject<'a> {
        Subject {
            warehouse: &*self.warehouse,
            login,
            concurrency: self.settings.concurrency,
            time: case.plan.execution_time,
            plan: &case.plan,
            protected: case.environment.protected,
            served: &sides.served,
            candidate: &sides.candidate,
            comparison: &sides.comparison,
            swap,
        }
    }

    /// The marker that the warehouse should hold, going by the state database.
    pub(super) async fn recorded_marker(
        &self,
        project: &Project,
        environment: &Environment,
    ) -> Result<Marker> {
        let plan = match environment.release {
            Some(number) => {
                Some(find_release(&mut self.store.read().await?, project.id, number).await?.plan_id)
            }
            None => None,
        };
        Ok(Marker { environment: environment.id, plan })
    }
}

pub fn all_built(runs: &[ModelRun]) -> Result<()> {
    failures(runs).map_or(Ok(()), |failures| Err(Error::Failed(failures)))
}
