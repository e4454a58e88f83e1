//! Submitting a plan: compile it now, so that faults come back at once, and queue its build.

use uuid::Uuid;

use super::projects::find_environment;
use super::{Caller, Error, Result, Service, builder, now};
use crate::compiler::Diagnostics;
use crate::domain::access::Action;
use crate::domain::code::Code;
use crate::domain::environment::{Environment, PRODUCTION, normalize_name};
use crate::domain::job::Task;
use crate::domain::plan::{NewPlan, Plan, PlanReport, Status};
use crate::domain::project::Project;
use crate::domain::release::ReleaseNumber;
use crate::domain::selection;
use crate::store::Db;

const MAX_ENVIRONMENT_BYTES: usize = 100;
const MAX_KEY_BYTES: usize = 500;

impl Service {
    pub async fn submit(&self, caller: &Caller, project: &str, new: NewPlan) -> Result<PlanReport> {
        let project = self.enter(caller, project, Action::Submit).await?;
        let settled = self.settle_files(&project, new.clone()).await;
        // An error waits, so that a repeat gets its first answer whatever has been released since.
        self.change(caller, &("submit", project.id, &new), async |db| {
            self.propose(db, caller, &project, settled?, None).await
        })
        .await
    }

    /// Works out the files of a plan that takes some of them from the release.
    async fn settle_files(&self, project: &Project, mut new: NewPlan) -> Result<NewPlan> {
        if new.options.select.is_empty() {
            return Ok(new);
        }
        let mut db = self.store.read().await?;
        let environment = db.environment(project.id, &normalize_name(&new.environment)).await?;
        let base = base_release(&mut db, project, environment.as_ref()).await?;
        drop(db);
        let released = self.lineup(project.id, base).await?.code;
        let proposed = self.compile(new.files).await?.1;
        let files = selection::files(&released, &proposed, &new.options.select);
        new.files = files.map_err(|cause| Error::invalid("/options/select", cause))?;
        Ok(new)
    }

    /// `rollback_of` must still be the environment's release, once its lock is held.
    pub(super) async fn propose(
        &self,
        db: &mut Db,
        caller: &Caller,
        project: &Project,
        mut new: NewPlan,
        rollback_of: Option<ReleaseNumber>,
    ) -> Result<PlanReport> {
        check_request(&new)?;
        let (bundle, code) = self.compile(std::mem::take(&mut new.files)).await?;
        self.check_buildable(project, &code).await?;
        check_models_named(&new, &code)?;

        db.lock_project(project.id).await?;
        let name = normalize_name(&new.environment);
        let environment = match db.environment(project.id, &name).await? {
            Some(environment) => environment,
            None => db.insert_environment(project.id, &name, false).await?,
        };
        if let Some(number) = rollback_of.filter(|number| environment.release != Some(*number)) {
            return Err(Error::Conflict(format!(
                "release {number} is not the latest of `{name}`; only the latest can be rolled back"
            )));
        }
        let base_release = base_release(db, project, Some(&environment)).await?;
        let created_at = now();
        let execution_time = environment.clock(new.execution_time, created_at);
        let plan = Plan {
            id: Uuid::new_v4().into(),
            project: project.name.clone(),
            environment: name,
            status: Status::Building,
            digest: None,
            error: None,
            progress: None,
            base_release,
            release: None,
            rollback_of,
            bundle: bundle.digest(),
            options: new.options,
            intent: new.intent,
            key: new.key.filter(|key| !key.is_empty()),
            source: new.source,
            execution_time: execution_time.map_err(|why| Error::invalid("/execution_time", why))?,
            submitter: caller.actor.person.clone(),
            promoter: None,
            created_at,
        };
        if let Some(key) = &plan.key {
            db.supersede(project.id, key).await?;
        }
        db.insert_bundle(project.id, &bundle).await?;
        db.insert_plan(project.id, environment.id, &plan, &code.catalog).await?;
        db.enqueue(Task::Build(plan.id), None).await?;
        Ok(PlanReport::unexamined(plan))
    }

    async fn check_buildable(&self, project: &Project, code: &Code) -> Result<()> {
        let graph = &code.project.graph;
        let unbuildable = code.models().filter(|model| !builder::can_build(&model.kind));
        let mut errors: Vec<_> = unbuildable
            .map(|model| {
                let message = format!("models of kind {} cannot be built yet", model.kind.name());
                code.project.error_at(model, message).hint("use FULL, VIEW, EMBEDDED or SEED")
            })
            .collect();
        // Such a read would go around the plan: to a model that it removes, or to unreviewed rows.
        let sources: Vec<_> = code.models().flat_map(|model| graph.sources(&model.name)).collect();
        for view in self.warehouse.own_views(project.id, &sources).await? {
            for reader in graph.children(&view).into_iter().filter_map(|name| code.model(name)) {
                let message = format!(
                    "`{}` reads `{view}`, which is one of this project's views but no model of this plan",
                    reader.name
                );
                errors.push(
                    code.project
                        .error_at(reader, message)
                        .hint("keep that model, or stop reading it"),
                );
            }
        }
        Ok(Diagnostics::check(errors).map(drop)?)
    }
}

/// An unprotected environment starts from production.
async fn base_release(
    db: &mut Db,
    project: &Project,
    environment: Option<&Environment>,
) -> Result<Option<ReleaseNumber>> {
    match environment {
        Some(environment) if environment.protected || environment.release.is_some() => {
            Ok(environment.release)
        }
        _ => Ok(find_environment(db, project, PRODUCTION).await?.release),
    }
}

fn check_request(new: &NewPlan) -> Result<()> {
    if new.environment.trim().is_empty() || new.environment.len() > MAX_ENVIRONMENT_BYTES {
        let rule = format!("an environment's name is 1 to {MAX_ENVIRONMENT_BYTES} bytes long");
        return Err(Error::invalid("/environment", rule));
    }
    if new.key.as_ref().is_some_and(|key| key.len() > MAX_KEY_BYTES) {
        return Err(Error::invalid("/key", format!("a key is at most {MAX_KEY_BYTES} bytes long")));
    }
    // More likely a mistake in a pipeline than a wish to remove every model.
    if new.files.is_empty() {
        return Err(Error::invalid("/files", "a plan needs the project's files"));
    }
    match new
        .intent
        .expect
        .iter()
        .position(|e| e.max_changed.is_some_and(|share| !(0.0..=1.0).contains(&share)))
    {
        Some(at) => Err(Error::invalid(
            format!("/intent/expect/{at}/max_changed"),
            "a share is from 0 to 1",
        )),
        None => Ok(()),
    }
}

/// A misspelt name would silently switch off what it was meant to say.
fn check_models_named(new: &NewPlan, code: &Code) -> Result<()> {
    let categories =
        new.options.categories.keys().map(|model| ("/options/categories".to_owned(), model));
    let expected = new.intent.expect.iter().enumerate();
    let expected = expected
        .filter_map(|(at, e)| Some((format!("/intent/expect/{at}/model"), e.model.as_ref()?)));
    let Some((pointer, model)) =
        categories.chain(expected).find(|(_, model)| code.model(model).is_none())
    else {
        return Ok(());
    };
    Err(Error::invalid(pointer, code.no_such_model(model)))
}
