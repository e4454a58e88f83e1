//! Managing role bindings. No project means those that hold in all of them.

use uuid::Uuid;

use super::scoped_act;
use crate::domain::identity::binding::{Binding, Holder, NewBinding};
use crate::domain::page::{Page, Window};
use crate::domain::words;
use crate::service::{Caller, Error, Result, Service, now};

impl Service {
    pub async fn bind_role(
        &self,
        caller: &Caller,
        project: Option<&str>,
        new: NewBinding,
    ) -> Result<Binding> {
        self.administer(caller, project).await?;
        let act = scoped_act(project, "bind_role", "bind_global_role").with(&new);
        let NewBinding { issuer, holder, role } = new;
        let issuers = || self.identity.providers.iter().map(|provider| &provider.issuer);
        let Some(known) = issuers().find(|known| known.name == issuer) else {
            let hint = words::did_you_mean(&issuer, issuers().map(|known| &known.name));
            return Err(Error::invalid("/issuer", format!("there is no issuer `{issuer}`{hint}")));
        };
        let holder = holder.at(known).map_err(|fault| Error::invalid("/holder", fault))?;
        if role.is_personal() && matches!(holder, Holder::Workflow(_)) {
            return Err(Error::invalid(
                "/role",
                format!("a workflow cannot have the role `{role}`"),
            ));
        }
        let (id, project) = (Uuid::new_v4(), project.map(String::from));
        let binding = Binding { id, project, issuer, holder, role, created_at: now() };
        self.change(caller, act, async |db| {
            if !db.insert_binding(&binding).await? {
                return Err(Error::Conflict("there is already such a binding".into()));
            }
            Ok(binding)
        })
        .await
    }

    pub async fn unbind_role(
        &self,
        caller: &Caller,
        project: Option<&str>,
        id: Uuid,
    ) -> Result<Binding> {
        self.administer(caller, project).await?;
        let act = scoped_act(project, "unbind_role", "unbind_global_role").on(id);
        self.change(caller, act, async |db| {
            let removed = db.delete_binding(project, id).await?;
            removed.ok_or_else(|| Error::NotFound(format!("there is no binding {id} here")))
        })
        .await
    }

    pub async fn bindings(
        &self,
        caller: &Caller,
        project: Option<&str>,
        window: Window,
    ) -> Result<Page<Binding>> {
        self.administer(caller, project).await?;
        Ok(self.store.read().await?.bindings(project, window).await?)
    }
}
