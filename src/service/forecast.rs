//! An impact-only plan: it chooses its tables as any plan does, and builds and stores nothing.

use uuid::Uuid;

use super::jobs::Case;
use super::progress::Tracker;
use super::submit::{Descent, Prepared, base_release, new_plan};
use super::{Caller, Error, Result, Service, now};
use crate::domain::access::Action;
use crate::domain::environment::{Environment, normalize_name};
use crate::domain::forecast::Forecast;
use crate::domain::job::Fence;
use crate::domain::plan::NewPlan;
use crate::evidence;
use crate::warehouse::Login;

impl Service {
    pub async fn forecast(&self, caller: &Caller, project: &str, new: NewPlan) -> Result<Forecast> {
        let project = self.enter(caller, project, Action::Submit).await?;
        if new.options.takeover.is_some() {
            let message = "what a takeover does depends on the rows; make a shadow plan";
            return Err(Error::invalid("/options/takeover", message));
        }
        let Prepared { new, bundle, code, .. } = self.prepare(&project, new, None).await?;
        let (name, mut db) = (normalize_name(&new.environment), self.store.read().await?);
        let environment = db.environment(project.id, &name).await?.unwrap_or_else(|| Environment {
            id: Uuid::new_v4().into(),
            name,
            protected: false,
            pinned: false,
            deleted: false,
            release: None,
            execution_time: None,
            freeze: None,
            created_at: now(),
        });
        let base = base_release(&mut db, &project, Some(&environment)).await?;
        drop(db);
        let plan =
            new_plan(caller, &project, &environment, base, new, &bundle, Descent::default())?;
        let case = Case { project, environment, plan };

        // No job has raised this fence, so nothing can be written under it.
        let (fence, tracker) =
            (Fence { job: Uuid::new_v4().into(), attempt: 0 }, Tracker::default());
        let forecast = async {
            let sides = self.sides_of(None, &case, code, case.plan.execution_time).await?;
            let swap = sides.swap(&case);
            let subject = self.subject(fence, &case, &sides, &swap, Login::Builder, &tracker);
            Ok(evidence::forecast(&subject).await?)
        };
        Box::pin(forecast).await.map_err(|error| match error {
            Error::Failed(cause) => Error::invalid("/files", cause),
            other => other,
        })
    }
}
