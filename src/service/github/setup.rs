//! Linking a repository, and saying who GitHub's users are. Both hand out the service's own rights,
//! so both are for an admin of all projects.

use crate::domain::access::Action;
use crate::domain::environment::PRODUCTION;
use crate::domain::log::Act;
use crate::domain::page::{Page, Window};
use crate::domain::pull::{Link, Mapping, NewLink, NewMapping};
use crate::integrations::github;
use crate::service::projects::find_environment;
use crate::service::{Caller, Error, Result, Service, now};

impl Service {
    pub async fn link_repository(
        &self,
        caller: &Caller,
        project: &str,
        new: NewLink,
    ) -> Result<Link> {
        caller.authorize("*", Action::Administer)?;
        let project = self.enter(caller, project, Action::Administer).await?;
        let name = new.environment.as_deref().unwrap_or(PRODUCTION);
        let environment = find_environment(&mut self.store.read().await?, &project, name).await?;
        if !environment.protected {
            return Err(Error::invalid(
                "/environment",
                format!("`{name}` is not protected, so it has no gate"),
            ));
        }
        if !new
            .repository
            .split_once('/')
            .is_some_and(|(owner, name)| is_name(owner) && is_name(name))
        {
            return Err(Error::invalid("/repository", "a repository is named as `owner/name`"));
        }
        let found = self.github()?.find(&new.repository).await;
        let (repository_id, installation_id) = found.map_err(|error| {
            unknown(error, "/repository", "the app is not installed on that repository")
        })?;
        let link = Link {
            repository: new.repository.clone(),
            repository_id,
            installation_id,
            environment: environment.name,
            deploy: new.deploy.unwrap_or(true),
            values: new.values.unwrap_or(true),
        };
        self.change(caller, Act::within(&project.name, "link_repository").with(&new), async |db| {
            if db.link(project.id).await?.is_some_and(|old| old.repository_id != repository_id) {
                db.delete_link(project.id).await?;
            }
            db.put_link(project.id, &link).await?;
            Ok(link)
        })
        .await
    }

    pub async fn linked_repository(&self, caller: &Caller, project: &str) -> Result<Link> {
        let project = self.enter(caller, project, Action::Read).await?;
        self.store.read().await?.link(project.id).await?.ok_or_else(|| unlinked(&project.name))
    }

    pub async fn unlink_repository(&self, caller: &Caller, project: &str) -> Result<Link> {
        let project = self.enter(caller, project, Action::Administer).await?;
        self.change(caller, Act::within(&project.name, "unlink_repository"), async |db| {
            db.delete_link(project.id).await?.ok_or_else(|| unlinked(&project.name))
        })
        .await
    }

    /// Replaces any mapping of that user.
    pub async fn map_user(&self, caller: &Caller, mut new: NewMapping) -> Result<Mapping> {
        caller.authorize("*", Action::Administer)?;
        if new.sub.trim().is_empty() {
            return Err(Error::invalid("/sub", "a person needs a subject"));
        }
        let (app, link) = (self.github()?, self.store.read().await?.any_link().await?);
        let link = link.ok_or_else(|| Error::Conflict("link a repository first".into()))?;
        let missing = "GitHub has no such user";
        if !is_name(&new.login) {
            return Err(Error::invalid("/login", missing));
        }
        let user = app.repository(&link).user(&new.login).await;
        let user = user.map_err(|error| unknown(error, "/login", missing))?;
        let act = Act::new("map_github_user").on(&user.login).with(&new);
        new.login = user.login;
        let mapping = Mapping::new(user.id, new, now());
        self.change(caller, act, async |db| {
            db.put_mapping(&mapping).await?;
            Ok(mapping)
        })
        .await
    }

    pub async fn mapped_users(&self, caller: &Caller, window: Window) -> Result<Page<Mapping>> {
        caller.authorize("*", Action::Administer)?;
        Ok(self.store.read().await?.mappings(window).await?)
    }

    pub async fn unmap_user(&self, caller: &Caller, login: &str) -> Result<Mapping> {
        caller.authorize("*", Action::Administer)?;
        self.change(caller, Act::new("unmap_github_user").on(login), async |db| {
            let removed = db.delete_mapping(login).await?;
            removed
                .ok_or_else(|| Error::NotFound(format!("the GitHub user `{login}` is not mapped")))
        })
        .await
    }
}

fn is_name(name: &str) -> bool {
    !name.trim_matches('.').is_empty()
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn unlinked(project: &str) -> Error {
    Error::NotFound(format!("`{project}` is not linked to a repository"))
}

fn unknown(error: github::Error, pointer: &str, message: &str) -> Error {
    match error {
        github::Error::Refused(404, _) => Error::invalid(pointer, message),
        other => other.into(),
    }
}
