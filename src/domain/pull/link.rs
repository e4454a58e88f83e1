//! What an admin sets up: a project's repository, and who GitHub's users are.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::DateTime;
use crate::domain::access::{Actor, Grant, Origin, Person};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = NewGithubLink)]
pub struct NewLink {
    /// `owner/name`. The app must be installed on it.
    pub repository: String,
    /// The protected environment that pull requests are planned for. `prod`, unless given.
    pub environment: Option<String>,
    /// Whether the bot promotes and merges. True, unless given.
    pub deploy: Option<bool>,
    /// Whether comments show values from the data. True, unless given; never in a public repository.
    pub values: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = GithubLink)]
pub struct Link {
    pub repository: String,
    /// A name can pass to someone else. This cannot.
    pub repository_id: i64,
    pub installation_id: i64,
    pub environment: String,
    pub deploy: bool,
    pub values: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = NewGithubUser)]
pub struct NewMapping {
    pub login: String,
    /// As in this person's tokens, so that they count once wherever they review.
    pub sub: String,
    pub email: Option<String>,
    #[serde(default)]
    pub groups: BTreeSet<String>,
    /// Such as `shop:reviewer`.
    #[schema(value_type = Vec<String>)]
    pub roles: Vec<Grant>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = GithubUser)]
pub struct Mapping {
    /// GitHub's own, which stays when a login changes hands.
    pub id: i64,
    pub login: String,
    pub person: Person,
    #[schema(value_type = Vec<String>)]
    pub roles: Vec<Grant>,
    pub created_at: DateTime,
}

impl Mapping {
    pub fn new(id: i64, new: NewMapping, now: DateTime) -> Self {
        let NewMapping { login, sub, email, groups, roles } = new;
        let (origin, aliases) = (Some(Origin::Github(login.clone())), [format!("@{login}")].into());
        Self {
            id,
            login,
            person: Person { sub, email, groups, origin, aliases },
            roles,
            created_at: now,
        }
    }

    pub fn actor(&self) -> Actor {
        Actor { person: self.person.clone(), grants: self.roles.clone() }
    }
}
