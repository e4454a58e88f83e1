//! Builds models, parents first. What is built, and where, comes as an [`Order`] for each.

mod batch;
mod copy;
mod inherit;
mod order;
mod supply;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::progress::Tracker;
use super::{Error, Result};
use crate::compiler::{Diagnostic, Hook, HookContext, Kind, Model, Name};
use crate::domain::DateTime;
use crate::domain::due::{Calendar, Due};
use crate::domain::environment::Environment;
use crate::domain::interval::{Interval, Intervals};
use crate::domain::job::Fence;
use crate::domain::lineup::Lineup;
use crate::domain::progress::Steps as _;
use crate::domain::run::{ModelRun, ModelRunStatus};
use crate::domain::secrets::Secrets;
use crate::domain::snapshot::{Contents, Snapshot, Tables};
use crate::domain::swap::Marker;
use crate::domain::takeover::Legacy;
use crate::python::{Caller, Link, Runtime};
use crate::warehouse::{Login, Warehouse, refusal};

/// The login for code that an environment has accepted. Only a protected one has had it reviewed.
pub fn login_for(environment: &Environment) -> Login {
    if environment.protected { Login::Runner } else { Login::Builder }
}

pub struct Builder<'a> {
    /// Discreet, if there are `secrets`.
    pub warehouse: Arc<dyn Warehouse>,
    /// With its errors in full, for a model that handles none of them.
    pub frank: Arc<dyn Warehouse>,
    pub secrets: &'a Secrets,
    pub python: Option<&'a Runtime>,
    pub fence: Fence,
    pub lineup: &'a Lineup,
    pub calendar: Calendar<'a>,
    pub tracker: &'a Tracker,
    /// How far loaders have said that their sources reach.
    pub loaded: BTreeMap<Name, DateTime>,
    /// What the warehouse records of every table in play, kept current as batches are published.
    pub tables: Mutex<Tables>,
    /// Held from audit to publication by tables under a view. Two that were each audited against
    /// the other's old rows could together break the view's audit.
    pub under_views: tokio::sync::Mutex<()>,
}

/// Brings one table up to date, making it first if need be.
#[derive(Clone, Debug)]
pub struct Order {
    /// The snapshot's own relation, or the rows of a patch to it.
    pub table: Name,
    pub login: Login,
    pub bounds: Interval,
    /// Intervals that show where the model's history starts, if the table itself lacks them.
    pub history: Intervals,
    /// Set for a table that is or was released: each batch is then audited before it is published,
    /// and only while the environment is at this marker. A plan's own tables show in no view until
    /// the swap, and are audited with the rest of the plan, when all that an audit may read is there.
    pub released: Option<Marker>,
    /// Set where it starts with the rows of an incumbent.
    pub legacy: Option<Legacy>,
}

impl Order {
    /// For a table that an environment serves.
    pub fn live(snapshot: &Snapshot, login: Login, marker: Option<Marker>) -> Self {
        Self {
            bounds: Interval::between(snapshot.preview_start, None),
            ..Self::new(&snapshot.relation, login, marker)
        }
    }

    pub fn new(table: &Name, login: Login, released: Option<Marker>) -> Self {
        Self {
            table: table.clone(),
            login,
            bounds: Interval::ALL,
            history: Intervals::default(),
            released,
            legacy: None,
        }
    }
}

pub type Orders = BTreeMap<Name, Order>;

/// One order being carried out.
#[derive(Clone, Copy)]
struct Work<'a> {
    model: &'a Model,
    snapshot: &'a Snapshot,
    order: &'a Order,
}

impl Work<'_> {
    fn is_patch(&self) -> bool {
        self.order.table != self.snapshot.relation
    }
}

impl Builder<'_> {
    /// Gives a result for each model that had anything to do. It goes on from what is published.
    pub async fn build(&self, step: &str, orders: &Orders) -> Result<Vec<ModelRun>> {
        self.tracker.begin(step, orders.len());
        let (graph, wanted) = (&self.lineup.code.project.graph, orders.keys().collect());
        let audited = orders.iter().filter(|(_, order)| order.released.is_some());
        let compared = audited.map(|(model, _)| (model, self.compared_with(model))).collect();
        let attempt = |model| self.attempt(model, orders);
        order::parents_first(graph, &wanted, &compared, self.warehouse.concurrency(), attempt).await
    }

    /// What the audits of a batch of `model` read, and what could be built before it.
    fn compared_with(&self, model: &Name) -> BTreeSet<Name> {
        let (code, views) = (&self.lineup.code, self.lineup.views_above(model));
        let audited = code.model(model).into_iter().chain(views);
        let mut reads: BTreeSet<_> = audited.flat_map(|it| code.project.audit_reads(it)).collect();
        reads.retain(|read| read != model && !code.project.graph.upstream(read).contains(model));
        reads
    }

    /// The project's `before_all` or `after_all` statements.
    pub async fn hook(&self, hook: Hook, login: Login, environment: &Environment) -> Result<()> {
        let project = &self.lineup.code.project;
        let views = self
            .lineup
            .snapshots
            .keys()
            .map(|model| environment.view_name(model, project.environment_suffix));
        let views: Vec<_> = views.collect();
        let schemas =
            Vec::from_iter(views.iter().map(|view| view.schema.clone()).collect::<BTreeSet<_>>());
        let execution_time = self.calendar.time;
        let context = HookContext {
            environment: &environment.name,
            schemas: &schemas,
            views: &views,
            execution_time,
        };
        let statements = project.render_hook(hook, &context).map_err(failed)?;
        if statements.is_empty() {
            return Ok(());
        }
        let name = if hook == Hook::BeforeAll { "before_all" } else { "after_all" };
        let done = refusal(self.warehouse.execute(login, &statements).await)?;
        done.map_err(|cause| Error::Failed(format!("{name}: {cause}")))
    }

    async fn attempt(&self, name: &Name, orders: &Orders) -> Result<Option<ModelRun>> {
        let found =
            self.lineup.code.model(name).zip(self.lineup.snapshots.get(name)).zip(orders.get(name));
        let ((model, snapshot), order) =
            found.ok_or_else(|| Error::internal(format!("`{name}` has no snapshot")))?;
        let (started, before) = (Instant::now(), self.contents(&order.table));
        let mut run = ModelRun::new(name, ModelRunStatus::Built);
        match self.carry_out(Work { model, snapshot, order }, orders, &mut run).await {
            Ok(()) if self.contents(&order.table) != before => {}
            Ok(()) => run.status = ModelRunStatus::Waiting,
            Err(Error::Failed(cause)) => {
                (run.status, run.error) = (ModelRunStatus::Failed, Some(cause))
            }
            Err(other) => return Err(other),
        }
        run.milliseconds = started.elapsed().as_millis() as u64;
        let run = Some(run)
            .filter(|run| run.status != ModelRunStatus::Waiting || !run.waiting.is_empty());
        self.tracker.finish(run.clone());
        Ok(run)
    }

    async fn carry_out(&self, work: Work<'_>, orders: &Orders, run: &mut ModelRun) -> Result<()> {
        let Work { model, snapshot, order } = work;
        if let Some(origin) =
            snapshot.origin.as_ref().filter(|_| order.released.is_none() && !work.is_patch())
        {
            self.copy(work, origin).await?;
        }
        if let Some(legacy) = &order.legacy {
            self.inherit(work, legacy).await?;
        }
        let contents = self.contents(&order.table);
        let built =
            contents.as_ref().map(|contents| contents.intervals.clone()).unwrap_or_default();
        let due = match (&model.kind, &contents) {
            (Kind::View | Kind::Seed(_), Some(_)) => return Ok(()),
            (Kind::View, None) => return self.create_view(work).await,
            (Kind::Incremental(_), _) => {
                let span = self.calendar.span(model, &built.plus(&order.history), order.bounds);
                let supply =
                    self.supply(work, orders, &Intervals::from(span).minus(&built)).await?;
                self.calendar.batches(model, &built, span, order.bounds, &supply)
            }
            (_, contents) => {
                let latest = Interval::ending(model.schedule.unit, self.calendar.horizon(model));
                let supply = self.supply(work, orders, &latest.into()).await?;
                match contents {
                    Some(contents) => self.calendar.refresh(model, contents, &supply),
                    None => Due { batches: vec![self.calendar.reach(&supply)], ..Due::default() },
                }
            }
        };
        run.waiting = due.waiting.iter().collect();
        // A patch's overlay, and every child, needs the table even before it has a row.
        if contents.is_none()
            && model.kind.incremental().is_some()
            && (due.batches.is_empty() || work.is_patch())
        {
            self.batch(work, None, run).await?;
        }
        let starts_over = model.kind.keeps_state() && contents.is_some() && built.is_empty();
        if starts_over && order.released.is_some() && due.batches.len() > 1 {
            return self.rebuild_aside(work, &due.batches, run).await;
        }
        for interval in due.batches {
            self.batch(work, Some(interval), run).await?;
        }
        Ok(())
    }

    async fn create_view(&self, Work { model, order, .. }: Work<'_>) -> Result<()> {
        let query = self.lineup.view_query(model, self.calendar.time).map_err(failed)?;
        self.warehouse
            .create_view(self.fence, &order.table, &query, &model.declared_columns)
            .await?;
        self.tables().insert(order.table.clone(), Contents { writes: 1, ..Contents::default() });
        Ok(())
    }

    fn caller<'a>(&'a self, model: &'a Model, link: Link<'a>) -> Caller<'a> {
        Caller { runtime: self.python, code: &self.lineup.code, model, secrets: self.secrets, link }
    }

    fn contents(&self, table: &Name) -> Option<Contents> {
        self.tables().get(table).cloned()
    }

    pub fn tables(&self) -> MutexGuard<'_, Tables> {
        self.tables.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn failed(error: Diagnostic) -> Error {
    Error::Failed(error.to_string())
}
