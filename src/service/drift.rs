//! Noticing that released views were changed outside Assent, and restoring them.

use uuid::Uuid;

use super::projects::find_environment;
use super::{Caller, Error, Result, Service};
use crate::domain::access::Action;
use crate::domain::drift::{DriftReport, DriftedView, NewRestoration, restoring};
use crate::domain::environment::Environment;
use crate::domain::event::News;
use crate::domain::job::Fence;
use crate::domain::lineup::Lineup;
use crate::domain::log::Act;
use crate::domain::project::Project;
use crate::domain::swap::Swap;
use crate::warehouse::{self, Turnover};

impl Service {
    pub async fn drift(&self, caller: &Caller, project: &str, name: &str) -> Result<DriftReport> {
        let project = self.enter(caller, project, Action::Read).await?;
        let environment = find_environment(&mut self.store.read().await?, &project, name).await?;
        self.drift_report(&project, &environment).await
    }

    /// It needs no job: it is one swap, which goes through only while the marker is the release's.
    pub async fn restore(
        &self,
        caller: &Caller,
        project: &str,
        name: &str,
        new: NewRestoration,
    ) -> Result<DriftReport> {
        let project = self.enter(caller, project, Action::Release).await?;
        let environment = find_environment(&mut self.store.read().await?, &project, name).await?;
        let mut restored = self.drift_report(&project, &environment).await?.drift;
        restored.retain(|it| it.is_restored_by(&new));
        if !restored.is_empty() {
            let swap = &restoring(self.released_views(&project, &environment).await?, &restored);
            let live = self.recorded_marker(&project, &environment).await?.plan;
            let turnover = Turnover { swap, patches: &[], clearings: &[], from: live, to: live };
            let fence = Fence { job: Uuid::new_v4().into(), attempt: 1 };
            let warehouse = self.warehouse(&project).await?;
            warehouse.raise_fence(fence).await?;
            let swapped = async { warehouse.swap(fence, turnover).await?.commit().await };
            swapped.await.map_err(|error| match error {
                warehouse::Error::Unavailable(_) => error.into(),
                other => Error::Conflict(format!("nothing was restored: {other}")),
            })?;
            let act = Act::within(&project.name, "restore_views").on(&environment.name);
            let act = act.with(&serde_json::json!({"restored": restored}));
            self.store.read().await?.log(Some(&caller.actor.person), &act).await?;
        }
        Ok(DriftReport { restored, ..self.drift_report(&project, &environment).await? })
    }

    async fn drift_report(
        &self,
        project: &Project,
        environment: &Environment,
    ) -> Result<DriftReport> {
        let Environment { name, release, .. } = environment;
        if !environment.protected {
            return Err(Error::Conflict(format!(
                "`{name}` is not protected, so it is not watched"
            )));
        }
        let drift = self.look_for_drift(project, environment).await?;
        let drift =
            drift.ok_or_else(|| Error::Conflict(format!("a release of `{name}` is going on")))?;
        Ok(DriftReport { environment: name.clone(), release: *release, drift, restored: vec![] })
    }

    /// Logs what is new. `None` where a release came between.
    pub(super) async fn look_for_drift(
        &self,
        project: &Project,
        environment: &Environment,
    ) -> Result<Option<Vec<DriftedView>>> {
        let warehouse = self.warehouse(project).await?;
        let drift = warehouse.drift(&self.released_views(project, environment).await?).await?;
        let recorded = self.recorded_marker(project, environment).await?;
        if warehouse.marker(environment.id).await? != recorded {
            return Ok(None);
        }
        let code = self.released_code(project.id, environment.release).await?;
        let mut db = self.store.begin().await?;
        db.lock_project(project.id).await?;
        if db.save_drift(environment.id, &drift).await? && !drift.is_empty() {
            let act = Act::within(&project.name, "notice_drift").on(&environment.name);
            db.log(None, &act.with(&serde_json::json!({"drift": drift}))).await?;
            let models = drift.iter().map(|view| &view.model).collect();
            let news = News::of_drift(&environment.name, &code, models);
            db.publish(project.id, environment, news).await?;
            let (project, environment) = (&project.name, &environment.name);
            tracing::warn!(project, environment, "views were changed outside Assent");
        }
        db.commit().await?;
        Ok(Some(drift))
    }

    async fn released_views(&self, project: &Project, environment: &Environment) -> Result<Swap> {
        let served = self.lineup(project.id, environment.release).await?;
        Ok(Swap::between(project.id, environment, &Lineup::default(), &served))
    }
}
