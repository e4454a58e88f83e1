//! Noticing that the state database and the warehouse are out of step, and the way on from there.

use super::{Caller, Error, Result, Service};
use crate::domain::access::Action;
use crate::domain::id::EnvironmentId;
use crate::domain::log::Act;
use crate::domain::page::Window;
use crate::domain::project::Project;
use crate::domain::reconciliation::{Disagreement, Reconciliation, disagreements};
use crate::domain::words;
use crate::warehouse::refusal;

impl Service {
    pub async fn reconciliation(&self, caller: &Caller, project: &str) -> Result<Reconciliation> {
        let project = self.enter(caller, project, Action::Read).await?;
        Ok(Reconciliation { disagreements: self.disagreements(&project).await?, let_go: vec![] })
    }

    /// Makes both databases forget what these environments serve. One that is stopped halfway still
    /// disagrees, so asking again finishes it.
    pub async fn let_go(&self, caller: &Caller, project: &str) -> Result<Reconciliation> {
        let project = self.enter(caller, project, Action::Administer).await?;
        let warehouse = self.warehouse(&project).await?;
        let found = self.disagreements(&project).await?;
        let act =
            Act::within(&project.name, "let_go").with(&serde_json::json!({"disagreements": found}));
        self.change(caller, act, async |db| {
            db.lock_project(project.id).await?;
            let next = db.next_release_number(project.id).await?;
            for disagreement in &found {
                let id = disagreement.environment_id;
                let refuse = |why: &str| Error::Conflict(format!("{disagreement}, and {why}"));
                if db.is_locked(id).await? {
                    return Err(refuse("a job there has not ended yet"));
                }
                refusal(warehouse.let_go(disagreement.marker(), disagreement.views()).await)?
                    .map_err(|cause| refuse(&format!("its views cannot go: {cause}")))?;
                db.make_stale(project.id, id).await?;
                db.empty_environment(id, next).await?;
            }
            Ok(Reconciliation { disagreements: vec![], let_go: found.clone() })
        })
        .await
    }

    /// For a service that has just started, since a restore comes with a start.
    pub async fn report_disagreements(&self) -> Result<()> {
        let projects = self.store.read().await?.projects(None, Window::first(u16::MAX)).await?;
        for project in projects.items {
            if let Ok(Some(cause)) = self.out_of_step(&project, None).await {
                tracing::error!(project = project.name, "{cause}");
            }
        }
        Ok(())
    }

    /// A release in any environment would take the number of one that is lost, so a plan looks at
    /// them all. A run looks `only` at its own.
    pub(super) async fn check_in_step(
        &self,
        project: &Project,
        only: Option<EnvironmentId>,
    ) -> Result<()> {
        self.out_of_step(project, only).await?.map_or(Ok(()), |cause| Err(Error::Failed(cause)))
    }

    pub(super) async fn out_of_step(
        &self,
        project: &Project,
        only: Option<EnvironmentId>,
    ) -> Result<Option<String>> {
        let mut found = self.disagreements(project).await?;
        found.retain(|it| only.is_none_or(|id| id == it.environment_id));
        Ok((!found.is_empty()).then(|| {
            format!(
                "the state database and the warehouse are out of step, as after a restore: {}. \
                 `assent reconcile` shows the way on",
                words::list(found, "; ")
            )
        }))
    }

    async fn disagreements(&self, project: &Project) -> Result<Vec<Disagreement>> {
        let beliefs = async || Ok::<_, Error>(self.store.read().await?.beliefs(project.id).await?);
        let before = beliefs().await?;
        let markers = self.warehouse(project).await?.markers(project.id).await?;
        Ok(disagreements(&before, &markers, &beliefs().await?))
    }
}
