//! Projects.

use uuid::Uuid;

use super::{Caller, Error, Result, Service, gate, now};
use crate::domain::access::Action;
use crate::domain::environment::{Environment, PRODUCTION, normalize_name};
use crate::domain::log::Act;
use crate::domain::page::{Page, Window};
use crate::domain::plan::Status;
use crate::domain::project::{self, NewProject, Project, ProjectSettings};
use crate::domain::registration::DEFAULT_WAREHOUSE;
use crate::store::Db;

impl Service {
    pub async fn create_project(&self, caller: &Caller, new: NewProject) -> Result<Project> {
        caller.authorize(&new.name, Action::Administer)?;
        if !project::is_valid_name(&new.name) {
            let rule = "a project's name is 1 to 63 letters, digits, `_`, `-` and `.`, and starts with neither of the last two";
            return Err(Error::invalid("/name", rule));
        }
        let warehouse = new.warehouse.as_deref().unwrap_or(DEFAULT_WAREHOUSE);
        if warehouse != DEFAULT_WAREHOUSE {
            // The project will read whatever that warehouse's logins can.
            caller.authorize("*", Action::Administer)?;
        }
        let project = Project {
            id: Uuid::new_v4().into(),
            name: new.name.clone(),
            warehouse: warehouse.into(),
            scheduler: new.scheduler.unwrap_or(true),
            scheduler_select: vec![],
            allow_self_approval: new.allow_self_approval.unwrap_or(false),
            created_at: now(),
        };
        let act = Act::within(&new.name, "create_project").with(&new);
        self.change(caller, act, async |db| {
            if db.registration(warehouse).await?.is_none() {
                return Err(Error::invalid(
                    "/warehouse",
                    format!("there is no warehouse `{warehouse}`"),
                ));
            }
            if !db.insert_project(&project).await? {
                return Err(Error::Conflict(format!(
                    "there is already a project `{}`",
                    project.name
                )));
            }
            db.put_environment(project.id, PRODUCTION, true, false).await?;
            Ok(project)
        })
        .await
    }

    pub async fn configure_project(
        &self,
        caller: &Caller,
        name: &str,
        settings: ProjectSettings,
    ) -> Result<Project> {
        let id = self.enter(caller, name, Action::Administer).await?.id;
        let act = Act::within(name, "configure_project").on(id).with(&settings);
        self.change(caller, act, async |db| {
            let mut project = db.lock_project(id).await?;
            project.scheduler = settings.scheduler.unwrap_or(project.scheduler);
            project.allow_self_approval =
                settings.allow_self_approval.unwrap_or(project.allow_self_approval);
            project.scheduler_select =
                settings.scheduler_select.clone().unwrap_or(project.scheduler_select);
            db.save_settings(&project).await?;
            // Whose approvals count may just have changed.
            for plan in db.plans_in(id, &Status::AT_THE_GATE).await? {
                gate::follow_gate(db, &project, plan).await?;
            }
            Ok(project)
        })
        .await
    }

    pub async fn project(&self, caller: &Caller, name: &str) -> Result<Project> {
        self.enter(caller, name, Action::ReadRecords).await
    }

    /// The projects in which the caller has a role.
    pub async fn projects(&self, caller: &Caller, window: Window) -> Result<Page<Project>> {
        Ok(self.store.read().await?.projects(caller.actor.projects(), window).await?)
    }
}

pub(super) async fn find_environment(
    db: &mut Db,
    project: &Project,
    name: &str,
) -> Result<Environment> {
    let found =
        db.environment(project.id, &normalize_name(name)).await?.filter(|found| !found.deleted);
    found.ok_or_else(|| Error::NotFound(format!("`{}` has no environment `{name}`", project.name)))
}
