//! Who is calling, and what their roles let them do.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::IntoDeserializer as _;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Viewer,
    Catalog,
    Submitter,
    Reviewer,
    Steward,
    Releaser,
    Emergency,
    Admin,
}

impl Role {
    pub fn named(name: &str) -> Option<Self> {
        let parsed: Result<_, serde::de::value::Error> =
            Self::deserialize(name.into_deserializer());
        parsed.ok()
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&words::label(self))
    }
}

/// A role in one project, or in all: `shop:reviewer`, `*:viewer`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grant {
    /// `None` is every project.
    pub project: Option<String>,
    pub role: Role,
}

impl Grant {
    pub fn parse(text: &str) -> Option<Self> {
        let (project, role) = text.rsplit_once(':')?;
        Some(Self { project: (project != "*").then(|| project.into()), role: Role::named(role)? })
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.project.as_deref().unwrap_or("*"), self.role)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Read what holds no value from the data: projects, lineage, release records.
    ReadRecords,
    /// Read plans, packets and runs.
    Read,
    /// See the values of restricted columns.
    SeeRestricted,
    Submit,
    Review,
    /// Promote or run an unprotected environment.
    Develop,
    /// Promote or run a protected environment, or roll back any.
    Release,
    /// Release past a closed gate.
    BreakGlass,
    Administer,
}

impl Action {
    /// Any one of these allows it.
    pub fn roles(self) -> &'static [Role] {
        use Role::*;
        match self {
            Self::ReadRecords => {
                &[Viewer, Catalog, Submitter, Reviewer, Steward, Releaser, Emergency, Admin]
            }
            Self::Read => &[Viewer, Submitter, Reviewer, Steward, Releaser, Emergency, Admin],
            Self::SeeRestricted => &[Steward],
            Self::Submit => &[Submitter],
            Self::Review => &[Reviewer, Steward],
            Self::Develop => &[Submitter, Releaser],
            Self::Release => &[Releaser],
            Self::BreakGlass => &[Emergency],
            Self::Administer => &[Admin],
        }
    }
}

/// A person or a pipeline, as its token described it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Person {
    pub sub: String,
    pub email: Option<String>,
    pub groups: BTreeSet<String>,
}

impl Person {
    /// Whether `name`, a subject or an email address, is this person.
    pub fn is_called(&self, name: &str) -> bool {
        let same_address =
            |address: &str| address.contains('@') && address.eq_ignore_ascii_case(name);
        self.sub == name
            || same_address(&self.sub)
            || self.email.as_deref().is_some_and(same_address)
    }

    /// Two tokens are one person's if they share a subject or an address.
    pub fn is(&self, other: &Self) -> bool {
        self.is_called(&other.sub)
            || other.email.as_deref().is_some_and(|email| self.is_called(email))
    }
}

#[derive(Clone, Debug)]
pub struct Actor {
    pub person: Person,
    pub grants: Vec<Grant>,
}

impl Actor {
    pub fn has(&self, project: &str, role: Role) -> bool {
        let covers = |grant: &Grant| grant.project.as_deref().is_none_or(|name| name == project);
        self.grants.iter().any(|grant| grant.role == role && covers(grant))
    }

    pub fn may(&self, project: &str, action: Action) -> bool {
        action.roles().iter().any(|role| self.has(project, *role))
    }

    /// The projects in which it has any role; `None` is all of them.
    pub fn projects(&self) -> Option<Vec<String>> {
        self.grants.iter().map(|grant| grant.project.clone()).collect()
    }
}

#[cfg(test)]
impl Person {
    pub fn named(sub: &str, groups: &[&str]) -> Self {
        Self {
            sub: sub.into(),
            email: None,
            groups: groups.iter().map(|g| g.to_string()).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grant_holds_in_its_own_project_only() {
        let grants = ["shop:reviewer", "*:catalog"].map(|text| Grant::parse(text).unwrap()).into();
        let actor = Actor { person: Person::named("a", &[]), grants };
        assert!(actor.may("shop", Action::Review) && actor.may("shop", Action::Read));
        assert!(actor.may("hr", Action::ReadRecords) && !actor.may("hr", Action::Read));
        assert_eq!(Grant::parse("shop:owner"), None);
    }

    #[test]
    fn addresses_ignore_case_and_subjects_do_not() {
        let person = Person { email: Some("CI@example.com".into()), ..Person::named("aB", &[]) };
        assert!(person.is_called("ci@example.com") && person.is_called("aB"));
        assert!(!person.is_called("ab"));
        assert!(Person::named("ci@example.com", &[]).is(&person));
    }
}
