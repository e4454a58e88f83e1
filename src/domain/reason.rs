//! Why someone did what goes against the usual way: a freeze, a hold, a break-glass.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::DateTime;
use super::access::Person;

const MAX_CHARACTERS: usize = 2000;

/// Not blank, and at most 2,000 characters long.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct Reason(String);

impl TryFrom<String> for Reason {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.trim().chars().count() {
            0 => Err("a reason cannot be blank".into()),
            1..=MAX_CHARACTERS => Ok(Self(text.trim().into())),
            _ => Err(format!("a reason is at most {MAX_CHARACTERS} characters long")),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Declaration {
    pub by: Person,
    pub at: DateTime,
    pub reason: Reason,
}

/// "by ana: the quarter is closing".
impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "by {}: {}", self.by.sub, self.reason)
    }
}
