//! Freezing an environment, and lifting the freeze.

use super::gate::promote_waiting;
use super::projects::find_environment;
use super::{Caller, Error, Result, Service, now};
use crate::domain::access::Action;
use crate::domain::environment::{Environment, Freeze, NewFreeze};
use crate::domain::log::Act;

impl Service {
    /// Replaces any earlier freeze. It also stops a promotion that has not swapped its views yet.
    pub async fn freeze(
        &self,
        caller: &Caller,
        project: &str,
        name: &str,
        new: NewFreeze,
    ) -> Result<Environment> {
        let project = self.enter(caller, project, Action::Release).await?;
        if let Some(until) = new.until.filter(|until| *until <= now()) {
            return Err(Error::invalid("/until", format!("{until} is in the past")));
        }
        let act = Act::within(&project.name, "freeze_environment").on(name).with(&new);
        self.change(caller, act, async |db| {
            let environment = find_environment(db, &project, name).await?;
            db.lock_swap(environment.id.0).await?;
            db.lock_project(project.id).await?;
            let freeze = Some(Freeze { declared: caller.declares(&new.reason), until: new.until });
            db.set_freeze(environment.id, freeze.as_ref()).await?;
            Ok(Environment { freeze, ..environment })
        })
        .await
    }

    pub async fn unfreeze(
        &self,
        caller: &Caller,
        project: &str,
        name: &str,
    ) -> Result<Environment> {
        let project = self.enter(caller, project, Action::Release).await?;
        let act = Act::within(&project.name, "unfreeze_environment").on(name);
        self.change(caller, act, async |db| {
            let project = db.lock_project(project.id).await?;
            let environment = find_environment(db, &project, name).await?;
            db.set_freeze(environment.id, None).await?;
            promote_waiting(db, &project).await?;
            Ok(Environment { freeze: None, ..environment })
        })
        .await
    }
}
