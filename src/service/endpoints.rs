//! Registering the agents that evals ask.

use super::{Caller, Error, Result, Service};
use crate::domain::access::Action;
use crate::domain::endpoint::Endpoint;
use crate::domain::log::Act;
use crate::domain::page::{Page, Window};
use crate::domain::project::is_valid_name;

const MAX_TIMEOUT_SECONDS: u16 = 600;

impl Service {
    /// Replaces any of that name.
    pub async fn register_endpoint(
        &self,
        caller: &Caller,
        project: &str,
        endpoint: Endpoint,
    ) -> Result<Endpoint> {
        let project = self.enter(caller, project, Action::Administer).await?;
        if !is_valid_name(&endpoint.name) {
            return Err(Error::invalid(
                "/name",
                "a name is 1 to 63 letters, digits, `_`, `-` and `.`",
            ));
        }
        self.outside
            .outbound
            .check(&endpoint.url)
            .map_err(|cause| Error::invalid("/url", cause))?;
        if endpoint
            .timeout_seconds
            .is_some_and(|seconds| !(1..=MAX_TIMEOUT_SECONDS).contains(&seconds))
        {
            return Err(Error::invalid(
                "/timeout_seconds",
                format!("it is from 1 to {MAX_TIMEOUT_SECONDS}"),
            ));
        }
        let warehouse = self.warehouse(&project).await?;
        if let Some(role) =
            warehouse.missing_roles(&Vec::from_iter(endpoint.role.as_deref())).await?.first()
        {
            return Err(Error::invalid("/role", format!("the warehouse has no role `{role}`")));
        }
        let act = Act::within(&project.name, "register_endpoint").on(&endpoint.name);
        self.change_with(caller, act, &endpoint, async |db| {
            db.put_endpoint(project.id, &endpoint).await?;
            Ok(endpoint.clone().redacted())
        })
        .await
    }

    pub async fn remove_endpoint(
        &self,
        caller: &Caller,
        project: &str,
        name: &str,
    ) -> Result<Endpoint> {
        let project = self.enter(caller, project, Action::Administer).await?;
        let act = Act::within(&project.name, "remove_endpoint").on(name);
        self.change(caller, act, async |db| {
            let removed = db.delete_endpoint(project.id, name).await?.map(Endpoint::redacted);
            removed.ok_or_else(|| {
                Error::NotFound(format!("`{}` has no endpoint `{name}`", project.name))
            })
        })
        .await
    }

    pub async fn endpoints(
        &self,
        caller: &Caller,
        project: &str,
        window: Window,
    ) -> Result<Page<Endpoint>> {
        let project = self.enter(caller, project, Action::Administer).await?;
        let page = self.store.read().await?.endpoints(project.id, window).await?;
        Ok(page.map(Endpoint::redacted))
    }
}
