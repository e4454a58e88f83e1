//! The job of a run: brings an environment's tables up to date, with the code that it has released.

use std::collections::{BTreeMap, BTreeSet};

use super::builder::{Builder, Order, Orders, failed, login_for};
use super::progress::{Tracked, Tracker};
use super::{Error, Result, Service, find_project};
use crate::compiler::{Hook, LooseAudit, Name};
use crate::domain::due::Calendar;
use crate::domain::environment::Environment;
use crate::domain::event::News;
use crate::domain::finding::Grade;
use crate::domain::id::RunId;
use crate::domain::interval::{Interval, back, floor};
use crate::domain::job::Fence;
use crate::domain::lineup::{Lineup, Overlays, When};
use crate::domain::packet::AuditResult;
use crate::domain::patch::Cascade;
use crate::domain::project::Project;
use crate::domain::run::{ModelRun, ModelRunStatus, Run, failures};
use crate::domain::snapshot::Tables;
use crate::domain::{DateTime, forward, words};
use crate::evidence::{audit, concurrently};
use crate::failure;
use crate::warehouse::{Clearing, Login};

impl Service {
    /// It holds the environment's lock.
    pub(super) async fn perform_run(&self, fence: Fence, id: RunId) -> Result<()> {
        let (mut run, project, environment) = self.run_in_place(id).await?;
        let lineup = self.lineup(project.id, environment.release).await?;
        let tracker = Tracker::resuming(std::mem::take(&mut run.models));
        let mut ended = None;
        if run.cancelled_by.is_none() {
            let work =
                self.bring_up_to_date(fence, &run, (&project, &environment), &lineup, &tracker);
            ended = self.tracked(fence, Tracked::Run(id), &tracker, work).await?;
        }
        run.models = tracker.models();
        let is_complete = ended.is_some();
        let error = match ended {
            Some((audits, held)) => {
                run.models
                    .extend(held.iter().map(|model| ModelRun::new(model, ModelRunStatus::Held)));
                let on_sources = audits
                    .iter()
                    .filter_map(audit::finding)
                    .filter(|found| found.grade == Grade::Blocked);
                let on_sources = on_sources
                    .filter_map(|found| Some(format!("`{}`: {}", found.model?, found.message)));
                let error = words::list(on_sources.chain(failures(&run.models)), "; ");
                run.audits = audits;
                Some(error).filter(|error| !error.is_empty())
            }
            None => {
                self.warehouse(&project).await?.raise_fence(fence).await?;
                Some("it was cancelled".into())
            }
        };
        let places: BTreeMap<_, _> =
            lineup.code.project.graph.order().iter().zip(0usize..).collect();
        run.models.sort_by_key(|model| places.get(&model.model).copied());

        run.error = error;

        let mut db = self.store.begin().await?;
        db.finish(fence).await?;
        db.lock_project(project.id).await?;
        if run.starter.is_none() {
            let polls = lineup.code.governance.polls()
                && run.models.iter().any(|model| !model.waiting.is_empty());
            let next = Calendar::new(&lineup.code, run.execution_time).next_tick();
            db.schedule(environment.id, next, polls || run.error.is_some()).await?;
        }
        let failed = failed_models(&run, &lineup);
        if is_complete {
            let selected = lineup.code.select(&run.selectors).map_err(Error::Failed)?;
            db.clear_failures(environment.id, &Vec::from_iter(&selected), true).await?;
            db.insert_failures(id, Some(&failed)).await?;
        }
        db.finish_run(id, Some((&run.models, &run.audits)), run.error.as_deref()).await?;
        let news = News::of_run(&run, environment.release, &lineup.code, &failed);
        db.publish(project.id, &environment, news).await?;
        failure::point("run.ended");
        Ok(db.commit().await?)
    }

    /// Records that the run failed as a whole.
    pub(super) async fn abandon_run(&self, fence: Fence, id: RunId, cause: &str) -> Result<()> {
        let (run, project, environment) = self.run_in_place(id).await?;
        // The released code may be the very thing that cannot be had.
        let code = self.released_code(project.id, environment.release).await.unwrap_or_default();
        let run = Run { error: Some(cause.into()), ..run };
        let mut db = self.store.begin().await?;
        db.finish(fence).await?;
        let news = News::of_run(&run, environment.release, &code, &[]);
        db.publish(project.id, &environment, news).await?;
        db.insert_failures(id, None).await?;
        db.finish_run(id, None, Some(cause)).await?;
        Ok(db.commit().await?)
    }

    async fn run_in_place(&self, id: RunId) -> Result<(Run, Project, Environment)> {
        let mut db = self.store.read().await?;
        let run = db.run(id).await?.ok_or_else(|| Error::internal("a job has no run"))?;
        let project = find_project(&mut db, &run.project).await?;
        let environment = db.environment(project.id, &run.environment).await?;
        let environment = environment.ok_or_else(|| Error::internal("a run has no environment"))?;
        Ok((run, project, environment))
    }

    /// Gives the results of the audits that belong to no model, and the models that were held back.
    async fn bring_up_to_date(
        &self,
        fence: Fence,
        run: &Run,
        (project, environment): (&Project, &Environment),
        lineup: &Lineup,
        tracker: &Tracker,
    ) -> Result<(Vec<AuditResult>, BTreeSet<Name>)> {
        let (login, time) = (login_for(environment), run.execution_time);
        self.check_in_step(project, Some(environment.id)).await?;
        let marker = Some(self.recorded_marker(project, environment).await?);
        let selected = lineup.code.select(&run.selectors).map_err(Error::Failed)?;
        let relations: Vec<_> =
            lineup.snapshots.values().map(|snapshot| &snapshot.relation).collect();
        let tables = self.warehouse(project).await?.published(&relations).await?;
        let own = lineup
            .snapshots
            .values()
            .filter(|s| s.environment_id == environment.id && selected.contains(&s.model));
        let mut orders: Orders = own
            .map(|snapshot| {
                let history = tables
                    .get(&snapshot.relation)
                    .map(|table| table.intervals.clone())
                    .unwrap_or_default();
                (snapshot.model.clone(), Order { history, ..Order::live(snapshot, login, marker) })
            })
            .collect();

        let secrets = &self.secrets(project, &[&lineup.code]).await?;
        let builder =
            self.builder(fence, project, (lineup, secrets), tables, time, tracker).await?;
        builder.hook(Hook::BeforeAll, login, environment).await?;
        let loose =
            lineup.renderer(When::at(time), &Overlays::new()).loose_audits().map_err(failed)?;
        let (of_sources, standalone): (Vec<_>, Vec<_>) =
            loose.into_iter().partition(|audit| audit.subject.is_some());

        let graph = &lineup.code.project.graph;
        let feeds_run = |audit: &LooseAudit| {
            audit.subject.iter().flat_map(|s| graph.downstream(s)).any(|m| selected.contains(m))
        };
        let mut audits =
            run_audits(&builder, login, &Vec::from_iter(of_sources.into_iter().filter(feeds_run)))
                .await?;
        let blocked = audits
            .iter()
            .filter_map(audit::finding)
            .filter(|finding| finding.grade == Grade::Blocked);
        let below = blocked
            .filter_map(|finding| finding.model)
            .flat_map(|source| graph.downstream(&source));
        let mut held: BTreeSet<_> =
            below.filter(|model| orders.remove(model).is_some()).cloned().collect();

        restate_automatically(&builder, environment, &orders).await?;
        failure::point("run.begun");
        let built = builder.build("running", &orders).await?;
        held.extend(
            built
                .into_iter()
                .filter(|model| model.status == ModelRunStatus::Held)
                .map(|model| model.model),
        );
        held.retain(|model| lineup.code.model(model).is_some_and(|model| model.kind.has_table()));
        audits.extend(run_audits(&builder, login, &standalone).await?);
        builder.hook(Hook::AfterAll, login, environment).await?;
        Ok((audits, held))
    }
}

async fn run_audits(
    Builder { warehouse, secrets, .. }: &Builder<'_>,
    login: Login,
    audits: &[LooseAudit],
) -> Result<Vec<AuditResult>> {
    let work = audits.iter().map(|loose| {
        audit::run(&**warehouse, login, secrets, loose.subject.as_ref(), &loose.audit)
    });
    Ok(concurrently(warehouse.concurrency(), work.collect()).await?)
}

/// Clears the intervals that `auto_restatement_cron` has made due again, there and downstream.
/// Their rows stay until the run replaces them, so a failure on the way loses nothing.
async fn restate_automatically(
    builder: &Builder<'_>,
    environment: &Environment,
    orders: &Orders,
) -> Result<()> {
    let (lineup, time) = (builder.lineup, builder.calendar.time);
    let roots = due_restatements(lineup, orders, &builder.tables(), time);
    // Nobody reviews this, so it never costs a model downstream its history.
    let is_spared = |model: &Name| {
        !roots.contains_key(model) && lineup.code.model(model).is_some_and(forward::has_history)
    };
    let clearings =
        Cascade::from(&lineup.code, &roots).reached.into_iter().filter_map(|(model, extent)| {
            let snapshot = lineup.snapshots.get(&model).filter(|snapshot| {
                snapshot.environment_id == environment.id && !is_spared(&model)
            })?;
            let (interval, restated_at) = (
                extent.window().unwrap_or(Interval::ALL),
                roots.contains_key(&model).then_some(time),
            );
            Some(Clearing { table: snapshot.relation.clone(), interval, restated_at })
        });
    let clearings: Vec<_> = clearings.collect();
    if !clearings.is_empty() {
        builder.warehouse.clear(builder.fence, &clearings).await?;
        let cleared = builder
            .warehouse
            .published(&Vec::from_iter(clearings.iter().map(|it| &it.table)))
            .await?;
        builder.tables().extend(cleared);
    }
    Ok(())
}

/// Those that failed or were held back, and whatever reads a source that failed its audit.
fn failed_models<'a>(run: &'a Run, lineup: &'a Lineup) -> Vec<&'a Name> {
    let stopped = run.models.iter();
    let stopped =
        stopped.filter(|it| matches!(it.status, ModelRunStatus::Failed | ModelRunStatus::Held));
    let blocked =
        run.audits.iter().filter_map(audit::finding).filter(|it| it.grade == Grade::Blocked);
    let below =
        blocked.filter_map(|it| it.model).flat_map(|it| lineup.code.project.graph.downstream(&it));
    let failed: BTreeSet<_> = stopped.map(|it| &it.model).chain(below).collect();
    failed.into_iter().collect()
}

fn due_restatements(
    lineup: &Lineup,
    orders: &Orders,
    tables: &Tables,
    time: DateTime,
) -> BTreeMap<Name, Interval> {
    let due = lineup.code.models().filter_map(|model| {
        let auto = model.kind.incremental()?.auto_restatement.as_ref()?;
        let last = tables.get(&orders.get(&model.name)?.table)?.restated_at;
        let end = floor(model.schedule.unit, time);
        let start = auto.intervals.map(|count| back(model.schedule.unit, end, count));
        (last < Some(auto.cron.last_tick(time, model.schedule.zone)))
            .then(|| (model.name.clone(), Interval::between(start, Some(end))))
    });
    due.collect()
}
