//! A token that has been verified, and the roles that it comes to.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::binding::{Binding, Holder, repository_key};
use super::workflow::Workflow;
use crate::domain::access::{Action, Actor, Grant, Person};
use crate::domain::{DateTime, words};

#[derive(Serialize, Deserialize)]
pub struct Credential {
    /// With the roles that the token itself names.
    pub actor: Actor,
    pub issued_at: Option<DateTime>,
    pub basis: Basis,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// Signed by someone who has the shared secret.
    Secret,
    /// Issued by an admin, and on record under this id.
    Issued(Uuid),
    /// Signed by an outside issuer, for someone who is each of `holders`.
    Provider { issuer: String, holders: Vec<Holder>, groups_known: bool },
    /// Given for a workflow's own token.
    Workflow { issuer: String, run: Box<Workflow> },
}

/// What the state database has to say about a credential.
#[derive(Deserialize)]
pub struct OnRecord {
    pub revoked: bool,
    /// Those that its keys find.
    pub bindings: Vec<Binding>,
}

/// Who a token is, and what it may do now.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Profile {
    #[serde(flatten)]
    pub person: Person,
    #[schema(value_type = Vec<String>)]
    pub roles: BTreeSet<Grant>,
    /// Why it has less than one might expect.
    pub notes: Vec<String>,
}

impl Credential {
    /// The issuer and the keys under which its bindings are, if it can have any.
    pub fn binding_keys(&self) -> Option<(&str, Vec<String>)> {
        match &self.basis {
            Basis::Secret | Basis::Issued(_) => None,
            Basis::Provider { issuer, holders, .. } => {
                Some((issuer, holders.iter().map(Holder::key).collect()))
            }
            Basis::Workflow { issuer, run } => {
                Some((issuer, vec![repository_key(&run.repository_id)]))
            }
        }
    }

    /// `bindings` are those that its keys find.
    pub fn profile(self, bindings: &[Binding]) -> Profile {
        let Actor { person, grants } = self.actor;
        let (mut roles, mut notes) = (BTreeSet::from_iter(grants), vec![]);
        match self.basis {
            Basis::Secret | Basis::Issued(_) => {}
            Basis::Workflow { run, .. } => {
                let admitting = bindings.iter().filter(
                    |binding| matches!(&binding.holder, Holder::Workflow(rule) if rule.admits(&run)),
                );
                roles.extend(admitting.map(Binding::grant));
                roles.retain(|grant| !grant.role.is_personal());
            }
            Basis::Provider { groups_known, .. } => {
                roles.extend(bindings.iter().map(Binding::grant));
                if !groups_known {
                    notes.push(
                        "the issuer left the groups out of the token, so they are unknown and none counts"
                            .into(),
                    );
                }
                // Only an address tells that this is a plan's author, or someone who has already
                // approved through another issuer.
                let needs_address = |grant: &Grant| {
                    person.email.is_none() && Action::Review.roles().contains(&grant.role)
                };
                let withheld: Vec<_> = roles.extract_if(.., needs_address).collect();
                if !withheld.is_empty() {
                    let withheld = words::names(withheld);
                    notes.push(format!("without a verified address it does not get {withheld}"));
                }
            }
        }
        Profile { person, roles, notes }
    }
}

impl From<Profile> for Actor {
    fn from(Profile { person, roles, .. }: Profile) -> Self {
        Self { person, grants: roles.into_iter().collect() }
    }
}
