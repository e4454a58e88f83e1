//! Who is asking, and whether they may.

use super::{Error, Result, now};
use crate::domain::access::{Action, Actor};
use crate::domain::environment::Environment;
use crate::domain::project::Project;
use crate::domain::reason::{Declaration, Reason};
use crate::domain::words;

/// Who is asking.
#[derive(Clone, Debug)]
pub struct Caller {
    pub actor: Actor,
    /// A repeat of a request that changes something, under the same key, gets the first answer.
    pub idempotency_key: Option<String>,
}

impl Caller {
    pub(super) fn declares(&self, reason: &Reason) -> Declaration {
        Declaration { by: self.actor.person.clone(), at: now(), reason: reason.clone() }
    }

    /// Whether it may promote and run this environment.
    pub(super) fn authorize_in(&self, project: &Project, environment: &Environment) -> Result<()> {
        self.authorize(&project.name, Action::in_environment(environment.protected))
    }

    pub(super) fn authorize(&self, project: &str, action: Action) -> Result<()> {
        if self.actor.may(project, action) {
            return Ok(());
        }
        // Every role can read, so naming them all would bury the simple answer.
        let roles = if matches!(action, Action::Read | Action::ReadRecords) {
            &action.roles()[..1]
        } else {
            action.roles()
        };
        let roles = words::list(roles.iter().map(|role| format!("`{project}:{role}`")), " or ");
        Err(Error::Forbidden(format!("this needs the role {roles}")))
    }
}
