//! Builds models: stage, audit, publish.

use std::collections::BTreeSet;

use super::order::parents_first;
use super::progress::Tracker;
use super::{Error, Result};
use crate::compiler::{Diagnostic, Hook, HookContext, Kind, Model, Name, Rendered};
use crate::domain::DateTime;
use crate::domain::environment::Environment;
use crate::domain::job::Fence;
use crate::domain::lineup::{Lineup, Staged};
use crate::domain::packet::AuditOutcome;
use crate::domain::run::{ModelRun, ModelRunStatus};
use crate::domain::snapshot::Snapshot;
use crate::domain::swap::Marker;
use crate::evidence::audit;
use crate::warehouse::{Batch, Login, Publication, Rows, Shape, Warehouse, refusal};

pub fn can_build(kind: &Kind) -> bool {
    matches!(kind, Kind::View | Kind::Full | Kind::Embedded | Kind::Seed(_))
}

/// The login for code that an environment has accepted. Only a protected one has had it reviewed.
pub fn login_for(environment: &Environment) -> Login {
    if environment.protected { Login::Runner } else { Login::Builder }
}

pub struct Builder<'a> {
    pub warehouse: &'a dyn Warehouse,
    pub fence: Fence,
    pub login: Login,
    pub concurrency: usize,
    pub lineup: &'a Lineup,
    pub time: DateTime,
    pub tracker: &'a Tracker,
}

#[derive(Clone, Copy)]
enum Target {
    /// A snapshot that no view shows until the swap. It is audited with the rest of the plan,
    /// when every table that its audits may read is there.
    New,
    /// A table that is or was released, while its environment is at this marker.
    Released(Marker),
}

impl<'a> Builder<'a> {
    /// Builds those of `snapshots` that an earlier attempt has not.
    pub async fn create(&self, snapshots: &[&'a Snapshot]) -> Result<Vec<ModelRun>> {
        let published = self.warehouse.published(&relations(snapshots)).await?;
        let missing =
            snapshots.iter().filter(|snapshot| !published.contains_key(&snapshot.relation));
        let missing = missing.map(|snapshot| &snapshot.model).collect();
        self.build_all("building", missing, Target::New).await
    }

    /// Recomputes those of `snapshots` whose cron has ticked since their rows were computed.
    pub async fn refresh(
        &self,
        snapshots: &[&'a Snapshot],
        marker: Marker,
    ) -> Result<Vec<ModelRun>> {
        let published = self.warehouse.published(&relations(snapshots)).await?;
        let due = snapshots.iter().filter(|snapshot| {
            let through = published.get(&snapshot.relation).and_then(|table| table.through);
            snapshot.environment_id == marker.environment
                && self.lineup.code.model(&snapshot.model).is_some_and(|model| {
                    model.kind == Kind::Full && through < Some(model.schedule.last_tick(self.time))
                })
        });
        let due = due.map(|snapshot| &snapshot.model).collect();
        self.build_all("refreshing", due, Target::Released(marker)).await
    }

    /// The project's `before_all` or `after_all` statements.
    pub async fn hook(&self, hook: Hook, environment: &Environment) -> Result<()> {
        let project = &self.lineup.code.project;
        let views = self
            .lineup
            .snapshots
            .keys()
            .map(|model| environment.view_name(model, project.environment_suffix));
        let views: Vec<_> = views.collect();
        let schemas =
            Vec::from_iter(views.iter().map(|view| view.schema.clone()).collect::<BTreeSet<_>>());
        let context = HookContext {
            environment: &environment.name,
            schemas: &schemas,
            views: &views,
            execution_time: self.time,
        };
        let statements = project.render_hook(hook, &context).map_err(failed)?;
        if statements.is_empty() {
            return Ok(());
        }
        let name = if hook == Hook::BeforeAll { "before_all" } else { "after_all" };
        let done = refusal(self.warehouse.execute(self.login, &statements).await)?;
        done.map_err(|cause| Error::Failed(format!("{name}: {cause}")))
    }

    async fn build_all(
        &self,
        step: &str,
        models: BTreeSet<&Name>,
        target: Target,
    ) -> Result<Vec<ModelRun>> {
        self.tracker.begin(step, models.len());
        let graph = &self.lineup.code.project.graph;
        parents_first(graph, &models, self.concurrency, |model| self.attempt(model, target)).await
    }

    async fn attempt(&self, name: &Name, target: Target) -> Result<ModelRun> {
        let mut run = ModelRun::held(name);
        let built = match self.lineup.code.model(name).zip(self.lineup.snapshots.get(name)) {
            Some((model, snapshot)) => self.build(model, snapshot, target, &mut run).await,
            None => Err(Error::internal(format!("`{name}` has no snapshot to build"))),
        };
        (run.status, run.error) = match built {
            Ok(()) => (ModelRunStatus::Built, None),
            Err(Error::Failed(cause)) => (ModelRunStatus::Failed, Some(cause)),
            Err(other) => return Err(other),
        };
        self.tracker.advance();
        Ok(run)
    }

    async fn build(
        &self,
        model: &Model,
        snapshot: &Snapshot,
        target: Target,
        run: &mut ModelRun,
    ) -> Result<()> {
        let table = &snapshot.relation;
        if model.kind == Kind::View {
            return self.create_view(model, table).await;
        }
        let staging = &self.warehouse.staging_name(self.fence, snapshot.id);
        let (itself, marker) = match target {
            Target::New => (staging, None),
            Target::Released(marker) => (table, Some(marker)),
        };
        let Rendered { pre, query, post } =
            self.lineup.render(model, self.time, staging, itself).map_err(failed)?;
        let query = query.as_deref().unwrap_or_default();
        let (shape, rows) = match (&model.kind, target) {
            (Kind::Seed(seed), _) => (Shape::Declared(&seed.columns), Rows::Seed(seed)),
            (_, Target::Released(_)) => (Shape::Like(table), Rows::Query(query)),
            _ if model.declared_columns.is_empty() => (Shape::OfQuery(query), Rows::Query(query)),
            _ => (Shape::Declared(&model.declared_columns), Rows::Query(query)),
        };
        let staged = self
            .warehouse
            .stage(self.login, Batch { staging, shape, pre: &pre, rows, post: &post })
            .await?;

        let published = async {
            if marker.is_some() {
                self.audit(model, staging, run).await?;
            }
            let through = model.schedule.last_tick(self.time);
            let publication =
                Publication { staging, table, fittings: &model.fittings, through, marker };
            Ok(self.warehouse.publish(self.fence, publication).await?)
        };
        match published.await {
            Ok(()) => run.rows = staged,
            Err(error) => {
                return self.warehouse.discard(staging).await.map_err(Error::from).and(Err(error));
            }
        }
        Ok(())
    }

    async fn create_view(&self, model: &Model, view: &Name) -> Result<()> {
        let Rendered { query, .. } =
            self.lineup.render(model, self.time, view, view).map_err(failed)?;
        let query = query.as_deref().unwrap_or_default();
        Ok(self.warehouse.create_view(self.fence, view, query, &model.declared_columns).await?)
    }

    /// The model's audits, and the blocking ones of the views above it, which would show the new
    /// rows the moment that they are published.
    async fn audit(&self, model: &Model, staging: &Name, run: &mut ModelRun) -> Result<()> {
        let rows = staging.sql();
        let staged = Some(Staged { model: &model.name, rows: &rows });
        for audited in [model].into_iter().chain(self.lineup.views_above(&model.name)) {
            let audits = self
                .lineup
                .audits(&self.lineup.code, &audited.name, self.time, staged)
                .map_err(failed)?;
            for rendered in
                audits.iter().filter(|audit| audit.blocking || audited.name == model.name)
            {
                run.audits.push(
                    audit::run(self.warehouse, self.login, Some(&audited.name), rendered).await?,
                );
            }
        }
        let failing =
            run.audits.iter().filter(|a| a.blocking && !matches!(a.outcome, AuditOutcome::Passed));
        match failing
            .filter_map(|result| Some((result.model.as_ref()?, audit::finding(result)?)))
            .next()
        {
            Some((on, finding)) if *on == model.name => Err(Error::Failed(finding.message)),
            Some((view, finding)) => {
                Err(Error::Failed(format!("on `{view}` above it, {}", finding.message)))
            }
            None => Ok(()),
        }
    }
}

fn relations<'a>(snapshots: &[&'a Snapshot]) -> Vec<&'a Name> {
    snapshots.iter().map(|snapshot| &snapshot.relation).collect()
}

fn failed(error: Diagnostic) -> Error {
    Error::Failed(error.to_string())
}
