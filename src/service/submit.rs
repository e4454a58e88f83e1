//! Submitting a plan: compile it now, so that faults come back at once, and queue its build.

use std::collections::BTreeMap;
use std::sync::Arc;

use uuid::Uuid;

use super::projects::find_environment;
use super::{Caller, Error, Result, Service, now};
use crate::compiler::diagnostic::nearest;
use crate::compiler::{Bundle, Catalog, Diagnostics, Model, Name};
use crate::domain::access::Action;
use crate::domain::code::Code;
use crate::domain::due::Calendar;
use crate::domain::environment::{self, Environment, PRODUCTION, normalize_name};
use crate::domain::job::Task;
use crate::domain::log::Act;
use crate::domain::plan::{NewPlan, Plan, PlanReport, Status};
use crate::domain::project::Project;
use crate::domain::pull::PullKey;
use crate::domain::release::ReleaseNumber;
use crate::domain::takeover::Mode;
use crate::domain::{selection, words};
use crate::store::Db;

const MAX_KEY_BYTES: usize = 500;

impl Service {
    pub async fn submit(&self, caller: &Caller, project: &str, new: NewPlan) -> Result<PlanReport> {
        let project = self.enter(caller, project, Action::Submit).await?;
        let prepared = self.prepare(&project, new.clone(), None).await;
        let NewPlan { environment, options, key, source, .. } = &new;
        let detail = serde_json::json!({"environment": environment, "options": options, "key": key, "source": source});
        // An error waits, so that a repeat gets its first answer whatever has been released since.
        self.change_with(
            caller,
            Act::within(&project.name, "submit_plan").with(&detail),
            &new,
            async |db| {
                let report = propose(db, caller, &project, prepared?, Descent::default()).await?;
                self.check_open_plans(db, &project).await.map(|()| report)
            },
        )
        .await
    }

    /// Works out the plan's files, compiles them, and checks everything that can be checked at once.
    pub(super) async fn prepare(
        &self,
        project: &Project,
        mut new: NewPlan,
        catalog: Option<Catalog>,
    ) -> Result<Prepared> {
        let _turn;
        (new.files, _turn) = self.whole(project, new.base.take(), new.files).await?;
        check_request(&new)?;
        let mut db = self.store.read().await?;
        let environment = db.environment(project.id, &normalize_name(&new.environment)).await?;
        let base = base_release(&mut db, project, environment.as_ref()).await?;
        drop(db);
        let released = self.released_code(project.id, base).await?;

        let mut files = std::mem::take(&mut new.files);
        let is_derived = files.is_empty() || !new.options.select.is_empty();
        let catalog = catalog.or_else(|| files.is_empty().then(|| released.catalog.clone()));
        if files.is_empty() {
            files.clone_from(&released.files);
        } else if !new.options.select.is_empty() {
            let selected = selection::files(
                &released,
                &self.compile(project, files, None, &released).await?.1,
                &new.options.select,
            );
            files = selected.map_err(|cause| Error::invalid("/options/select", cause))?;
        }
        let (bundle, code) = self.compile(project, files, catalog, &released).await?;
        code.check_names(&released)?;
        Calendar::new(&code, now()).check_starts()?;
        self.check_reads(project, &code).await?;
        check_models_named(&new, &code)?;
        let protected = environment.is_some_and(|environment| environment.protected);
        if new.options.takeover.is_some() {
            let refused = |error: crate::warehouse::Error| {
                Error::invalid("/options/takeover", error.to_string())
            };
            self.warehouse(project).await?.moving().map_err(refused)?;
        }
        check_takeover(&new, protected)?;
        let resolved = new.options.resolve(
            &released,
            &code,
            protected,
            new.execution_time.unwrap_or_else(now),
        );
        resolved.map_err(|(option, cause)| {
            Error::invalid(format!("/options/{option}"), format!("`{option}`: {cause}"))
        })?;
        Ok(Prepared { new, bundle, code, derived_from: is_derived.then_some(base) })
    }

    /// A read of one of Assent's views as a source would go around the plan, to a model that it
    /// removes, or around review, to an unprotected environment.
    async fn check_reads(&self, project: &Project, code: &Code) -> Result<()> {
        let mut reads: BTreeMap<Name, Vec<&Model>> = BTreeMap::new();
        for model in code.models() {
            let sources = code.project.graph.sources(&model.name).into_iter().cloned();
            for read in sources
                .chain(code.project.audit_reads(model))
                .filter(|read| code.model(read).is_none())
            {
                reads.entry(read).or_default().push(model);
            }
        }
        let mut errors = vec![];
        let warehouse = self.warehouse(project).await?;
        for (view, holder) in warehouse.holders(&Vec::from_iter(reads.keys())).await? {
            if self.store.read().await?.is_readable_by(holder, project.id).await? {
                continue;
            }
            errors.extend(reads.remove(&view).into_iter().flatten().map(|reader| {
                let message = format!(
                    "`{}` reads `{view}`, which is a view of this project or of an unprotected environment, but no model of this plan",
                    reader.name
                );
                code.project.error_at(reader, message).hint("keep that model, or stop reading it")
            }));
        }
        Ok(Diagnostics::check(errors).map(drop)?)
    }
}

/// A plan that compiles.
pub struct Prepared {
    pub new: NewPlan,
    pub bundle: Arc<Bundle>,
    pub code: Arc<Code>,
    /// The release that some of its files were taken from.
    derived_from: Option<Option<ReleaseNumber>>,
}

impl Prepared {
    pub fn derived_from(self, release: Option<ReleaseNumber>) -> Self {
        Self { derived_from: Some(release), ..self }
    }
}

/// What a plan is made from, if not from its submitter's files.
#[derive(Clone, Copy, Default)]
pub struct Descent<'a> {
    pub rollback_of: Option<ReleaseNumber>,
    pub rebase_of: Option<&'a Plan>,
}

pub(super) async fn propose(
    db: &mut Db,
    caller: &Caller,
    project: &Project,
    Prepared { new, bundle, code, derived_from }: Prepared,
    descent: Descent<'_>,
) -> Result<PlanReport> {
    db.lock_project(project.id).await?;
    let name = normalize_name(&new.environment);
    let existing = db.environment(project.id, &name).await?;
    let (protected, pinned) =
        existing.map_or((false, false), |existing| (existing.protected, existing.pinned));
    let environment = db.put_environment(project.id, &name, protected, pinned).await?;
    if new.auto_promote {
        caller.authorize_in(project, &environment)?;
    }
    let base_release = base_release(db, project, Some(&environment)).await?;
    if derived_from.is_some_and(|release| release != base_release) {
        return Err(Error::Conflict(format!(
            "`{name}` had a new release meanwhile; submit the plan again"
        )));
    }
    let plan = new_plan(caller, project, &environment, base_release, new, &bundle, descent)?;
    db.insert_bundle(project.id, &bundle).await?;
    db.insert_plan(project.id, environment.id, &plan, &code.catalog).await?;
    db.supersede(project.id, plan.id).await?;
    if let Some(pull) = plan.key.as_deref().and_then(PullKey::parse) {
        db.watch_pull(project.id, &pull).await?;
    }
    db.enqueue(project.id, Task::Build(plan.id), None).await?;
    Ok(PlanReport::unexamined(plan))
}

pub(super) fn new_plan(
    caller: &Caller,
    project: &Project,
    environment: &Environment,
    base_release: Option<ReleaseNumber>,
    new: NewPlan,
    bundle: &Bundle,
    Descent { rollback_of, rebase_of }: Descent<'_>,
) -> Result<Plan> {
    let created_at = now();
    let execution_time = environment.clock(new.execution_time, created_at);
    Ok(Plan {
        id: Uuid::new_v4().into(),
        project: project.name.clone(),
        environment: environment.name.clone(),
        status: Status::Building,
        digest: None,
        error: None,
        progress: None,
        base_release,
        release: None,
        rollback_of,
        rebase_of: rebase_of.map(|stale| stale.id),
        bundle: bundle.digest(),
        options: new.options,
        intent: new.intent,
        key: new.key.filter(|key| !key.is_empty()),
        source: new.source,
        execution_time: execution_time.map_err(|why| Error::invalid("/execution_time", why))?,
        submitter: rebase_of.map_or(&caller.actor.person, |stale| &stale.submitter).clone(),
        promoter: new.auto_promote.then(|| caller.actor.person.clone()),
        auto_promote: new.auto_promote,
        break_glass: None,
        created_at,
    })
}

/// An unprotected environment starts from production.
pub(super) async fn base_release(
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
    environment::check_name(&new.environment)
        .map_err(|rule| Error::invalid("/environment", rule))?;
    if new.key.as_ref().is_some_and(|key| key.len() > MAX_KEY_BYTES) {
        return Err(Error::invalid("/key", format!("a key is at most {MAX_KEY_BYTES} bytes long")));
    }
    // More likely a mistake in a pipeline than a wish to remove every model.
    if new.files.is_empty() && new.options.restate.is_empty() {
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

fn check_takeover(new: &NewPlan, protected: bool) -> Result<()> {
    let fault = match new.options.takeover.as_ref().map(|takeover| takeover.mode) {
        Some(_) if !new.options.restate.is_empty() => "a takeover does not go with `restate`",
        Some(Mode::Shadow) if protected => "a shadow plan is for an unprotected environment",
        Some(Mode::Shadow) if new.auto_promote => "a shadow plan is never promoted",
        Some(Mode::Adopt) if normalize_name(&new.environment) != PRODUCTION => {
            "only `prod` has the public names, so only a plan for `prod` adopts"
        }
        _ => return Ok(()),
    };
    Err(Error::invalid("/options/takeover", fault))
}

/// A misspelt name would silently switch off what it was meant to say.
fn check_models_named(new: &NewPlan, code: &Code) -> Result<()> {
    for (at, expectation) in new.intent.expect.iter().enumerate() {
        let Some(known) =
            expectation.model.as_ref().and_then(|model| code.project.graph.columns(model))
        else {
            continue;
        };
        // A column that the plan drops may be named too, so only a near miss is taken for a slip.
        let slip =
            |name: &&String| !known.contains(&name.as_str()) && nearest(name, &known).is_some();
        if let Some(name) = expectation.columns.iter().find(slip) {
            let message =
                format!("there is no column `{name}`{}", words::did_you_mean(name, &known));
            return Err(Error::invalid(format!("/intent/expect/{at}/columns"), message));
        }
    }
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
