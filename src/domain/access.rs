//! Who is calling, and what their roles let them do.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::IntoDeserializer as _;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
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

    /// Whether it stands for a person's judgement, which no pipeline can have.
    pub fn is_personal(self) -> bool {
        matches!(self, Self::Reviewer | Self::Steward | Self::Emergency)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&words::label(self))
    }
}

/// A role in one project, or in all: `shop:reviewer`, `*:viewer`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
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

impl TryFrom<String> for Grant {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("`{text}` is not PROJECT:ROLE or *:ROLE"))
    }
}

impl From<Grant> for String {
    fn from(grant: Grant) -> Self {
        grant.to_string()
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
    /// What it takes to promote or run an environment.
    pub fn in_environment(protected: bool) -> Self {
        if protected { Self::Release } else { Self::Develop }
    }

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
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Person {
    /// An outside issuer's subjects start with its name: `okta:00u1`.
    pub sub: String,
    pub email: Option<String>,
    pub groups: BTreeSet<String>,
    /// Absent for a token that was signed with the shared secret alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// Other names of whoever is behind the token. They keep one person from counting as two, and
    /// never make an owner.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub aliases: BTreeSet<String>,
}

/// Where a token came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = TokenOrigin)]
pub enum Origin {
    /// The name of the OIDC issuer that signed it.
    Issuer(String),
    /// The subject of the admin who issued it.
    IssuedBy(String),
    /// The GitHub login of whoever started the workflow.
    StartedBy(String),
    /// The GitHub login under which they reviewed or commented, and which an admin has mapped to them.
    Github(String),
}

impl Person {
    /// Whether `name`, a subject or an email address, is surely this person: the test for an owner.
    pub fn is_called(&self, name: &str) -> bool {
        [&self.sub].into_iter().chain(self.address()).any(|own| same_name(own, name))
    }

    /// Whether `name` may be whoever is behind the token: the test for an author, where doubt bars.
    pub fn may_be_called(&self, name: &str) -> bool {
        let at_issuer = match &self.origin {
            Some(Origin::Issuer(_)) => self.sub.split_once(':').map(|(_, subject)| subject),
            _ => None,
        };
        self.names().chain(at_issuer).any(|own| same_name(own, name))
    }

    /// Two tokens are one person's if they share a subject, an address or an alias.
    pub fn is(&self, other: &Self) -> bool {
        self.names().any(|own| other.names().any(|theirs| same_name(own, theirs)))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.sub].into_iter().chain(self.address()).chain(&self.aliases).map(String::as_str)
    }

    /// An issuer's subjects mean nothing to a reader, so an address is preferred.
    pub fn short_name(&self) -> &str {
        self.email.as_ref().unwrap_or(&self.sub)
    }

    fn address(&self) -> Option<&String> {
        self.email.as_ref().filter(|email| email.contains('@'))
    }
}

/// Addresses and `@logins` ignore case; subjects do not.
fn same_name(a: &str, b: &str) -> bool {
    a == b || (a.contains('@') && a.eq_ignore_ascii_case(b))
}

impl fmt::Display for Person {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sub)?;
        match (&self.origin, &self.email) {
            (Some(Origin::IssuedBy(admin)), _) => write!(f, " (token issued by {admin})"),
            (Some(Origin::StartedBy(login)), _) => write!(f, " (started by @{login})"),
            (Some(Origin::Github(login)), _) => write!(f, " (as @{login} on GitHub)"),
            // An issuer's subjects mean nothing to a reader.
            (Some(Origin::Issuer(_)), Some(email)) => write!(f, " ({email})"),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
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
            groups: groups.iter().map(|g| g.to_string()).collect(),
            ..Self::default()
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

    #[test]
    fn a_name_in_doubt_bars_an_author_and_makes_no_owner() {
        let origin = Some(Origin::Issuer("corp".into()));
        let outside = Person { origin, ..Person::named("corp:a", &[]) };
        assert!(outside.may_be_called("a") && !outside.is_called("a"));
        assert!(!outside.is(&Person::named("partner:a", &[])));

        let issued = Person { aliases: ["admin".into()].into(), ..Person::named("b", &[]) };
        assert!(issued.may_be_called("admin") && !issued.is_called("admin"));
        assert!(issued.is(&Person::named("admin", &[])) && Person::named("admin", &[]).is(&issued));
    }
}
