//! Undoing a release. A rollback is a plan like any other, of the files that the release replaced.

use std::collections::BTreeSet;

use super::code::find_release;
use super::projects::find_environment;
use super::submit::{Descent, Prepared, propose};
use super::{Caller, Error, Result, Service, now};
use crate::compiler::{ChangeKind, Name};
use crate::domain::access::Action;
use crate::domain::allowed::may;
use crate::domain::log::Act;
use crate::domain::plan::{Intent, NewPlan, PlanReport};
use crate::domain::project::Project;
use crate::domain::release::{NewRollback, Release, ReleaseNumber};
use crate::domain::{merge, words};
use crate::store::Db;

/// What has become of a release.
pub struct Fate {
    pub is_undone: bool,
    /// Why the caller cannot roll it back. Planning that may still meet a later edit.
    pub roll_back: Result<(), String>,
}

impl Service {
    pub async fn roll_back(
        &self,
        caller: &Caller,
        project: &str,
        number: ReleaseNumber,
        new: NewRollback,
    ) -> Result<PlanReport> {
        let project = self.enter(caller, project, Action::Release).await?;
        let prepared = self.prepare_rollback(&project, number, &new).await;
        let detail = serde_json::json!({"release": number, "rollback": new});
        let act = Act::within(&project.name, "roll_back_release").with(&detail);
        self.change(caller, act, async |db| {
            let descent = Descent { rollback_of: Some(number), rebase_of: None };
            propose(db, caller, &project, prepared?, descent).await
        })
        .await
    }

    pub async fn fate(
        &self,
        caller: &Caller,
        project: &str,
        number: ReleaseNumber,
    ) -> Result<Fate> {
        let project = self.enter(caller, project, Action::ReadRecords).await?;
        let mut db = self.store.read().await?;
        let release = find_release(&mut db, project.id, number).await?;
        let way_back = self.way_back(&mut db, &project, &release).await?;
        let roll_back = way_back.map_err(|why| format!("It cannot be undone: {why}.")).and(may(
            &caller.actor,
            &project.name,
            Action::Release,
        ));
        Ok(Fate { is_undone: db.is_undone(project.id, number).await?, roll_back })
    }

    /// The release that undoing this one returns to, or why there is none.
    async fn way_back(
        &self,
        db: &mut Db,
        project: &Project,
        release: &Release,
    ) -> Result<Result<ReleaseNumber, String>> {
        let (number, window) = (release.number, self.settings.retention.rollback);
        if db.choices(release.plan_id).await?.is_some_and(|it| !it.handovers.is_empty()) {
            return Ok(Err(format!(
                "release {number} is an adoption, and undoing it would leave its names empty; \
                 its packet says how to go back"
            )));
        }
        let Some(previous) = release.base_release else {
            return Ok(Err(format!("there is no release before {number} to return to")));
        };
        Ok(Err(if db.environment(project.id, &release.environment).await?.is_none() {
            format!("the environment `{}` no longer exists", release.environment)
        } else if release.released_at + window < now() {
            let window = words::duration(window);
            format!(
                "release {number} is more than {window} old; submit the earlier files as a plan"
            )
        } else if db.is_undone(project.id, number).await? {
            format!("release {number} has been rolled back already")
        } else if let Some(forced) = release.rollback_of
            && is_unreviewed_glass(db, project, forced).await?
        {
            format!(
                "that would bring back release {forced}, a break-glass that its owners have not \
                 approved; submit its files as a plan"
            )
        } else {
            return Ok(Ok(previous));
        }))
    }

    pub(super) async fn prepare_rollback(
        &self,
        project: &Project,
        number: ReleaseNumber,
        new: &NewRollback,
    ) -> Result<Prepared> {
        let refuse = |why: String| Err(Error::Conflict(why));
        let mut db = self.store.read().await?;
        let release = find_release(&mut db, project.id, number).await?;
        let previous = self.way_back(&mut db, project, &release).await?.map_err(Error::Conflict)?;
        let environment = find_environment(&mut db, project, &release.environment).await?;
        let touched = changed_since(&mut db, project, number, environment.release).await?;
        let patches = db.choices(release.plan_id).await?.unwrap_or_default().patches;
        let previous = find_release(&mut db, project.id, previous).await?;
        let undone = db.files(project.id, release.bundle).await?;
        let restored = db.files(project.id, previous.bundle).await?;
        // Against the sources as they were, so that `*` cannot bring in a column that nobody
        // approved. The rollback of an earlier release is reviewed, and may read newer sources.
        let catalog = match environment.release == Some(number) {
            true => Some(db.catalog(previous.plan_id).await?),
            false => None,
        };
        drop(db);

        let served = self.released_code(project.id, environment.release).await?;
        let graph = &served.project.graph;
        let meets_patch = |model: &&Name| {
            let related = graph.upstream(model).into_iter().chain(graph.downstream(model));
            related.chain([*model]).any(|it| patches.contains_key(it))
        };
        let entangled = words::some_names(touched.iter().filter(meets_patch));
        if !entangled.is_empty() {
            return refuse(format!(
                "release {number} replaced rows, and later releases have changed {entangled}, in the \
                 same line of models; roll those back first"
            ));
        }
        let files = match merge::replay(&undone, &restored, &served.files) {
            Ok(files) => files,
            Err(paths) => {
                let paths = words::some_names(paths);
                return refuse(format!(
                    "later releases have changed {paths} again; roll those back first, or submit a plan"
                ));
            }
        };
        let plan = NewPlan {
            environment: release.environment,
            files,
            intent: Intent { summary: new.reason.clone(), expect: vec![] },
            execution_time: new.execution_time.or(environment.execution_time),
            ..NewPlan::default()
        };
        Ok(self.prepare(project, plan, catalog).await?.derived_from(environment.release))
    }
}

async fn is_unreviewed_glass(
    db: &mut Db,
    project: &Project,
    number: ReleaseNumber,
) -> Result<bool> {
    let id = find_release(db, project.id, number).await?.plan_id;
    let Some(glass) = db.plan(id).await?.and_then(|plan| plan.break_glass) else {
        return Ok(false);
    };
    Ok(!glass.unreviewed(&db.reviews(id).await?, project.allow_self_approval).is_empty())
}

/// The models whose rows or code the releases after `number` have changed, up to `latest`. A
/// release and its rollback cancel out.
pub(super) async fn changed_since(
    db: &mut Db,
    project: &Project,
    number: ReleaseNumber,
    latest: Option<ReleaseNumber>,
) -> Result<BTreeSet<Name>> {
    let (mut changed, mut at) = (BTreeSet::new(), latest);
    while let Some(later) = at.filter(|at| *at > number) {
        let release = find_release(db, project.id, later).await?;
        at = release.base_release;
        match release.rollback_of.filter(|undone| Some(*undone) == at && *undone > number) {
            Some(undone) => at = find_release(db, project.id, undone).await?.base_release,
            None => {
                let changes = release.changes.into_iter();
                changed.extend(
                    changes.filter(|it| it.change != ChangeKind::Metadata).map(|it| it.model),
                );
            }
        }
    }
    match at == Some(number) {
        true => Ok(changed),
        false => Err(Error::Conflict(format!(
            "the environment of release {number} has been deleted since"
        ))),
    }
}
