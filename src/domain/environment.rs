//! Environments, and the names of their views.

use chrono::{SubsecRound as _, TimeDelta};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::id::EnvironmentId;
use super::reason::{Declaration, Reason};
use super::release::ReleaseNumber;
use super::{DateTime, words};
use crate::compiler::name::MAX_IDENTIFIER_BYTES;
use crate::compiler::{Digest, Name, SuffixTarget};

pub const PRODUCTION: &str = "prod";

/// A client's "now" may be a little ahead of the server's.
const CLOCK_SKEW: TimeDelta = TimeDelta::seconds(2);

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Environment {
    pub id: EnvironmentId,
    pub name: String,
    /// Whether its plans need review.
    pub protected: bool,
    /// Whether it is kept when it would have expired.
    pub pinned: bool,
    /// Its row stays for the sake of its records, and comes back if the name is used again.
    #[serde(default, skip_serializing)]
    #[schema(ignore)]
    pub deleted: bool,
    /// The release that it serves.
    pub release: Option<ReleaseNumber>,
    /// The time of its last run or release. No later work may claim an earlier one.
    pub execution_time: Option<DateTime>,
    /// It may have run out: see its `until`.
    pub freeze: Option<Freeze>,
    pub created_at: DateTime,
}

/// While it lasts, nothing is released but by break-glass. Plans, reviews and runs go on.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Freeze {
    #[serde(flatten)]
    pub declared: Declaration,
    pub until: Option<DateTime>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewFreeze {
    pub reason: Reason,
    /// It lasts until it is lifted, unless this is given.
    #[serde(default, deserialize_with = "super::era::optional")]
    pub until: Option<DateTime>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct EnvironmentReport {
    #[serde(flatten)]
    pub environment: Environment,
    /// What its own tables take, with those kept for plans and rollbacks.
    pub bytes: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEnvironment {
    pub name: String,
    #[serde(default)]
    pub protected: bool,
    #[serde(default)]
    pub pinned: bool,
}

/// The settings to change; the others stay.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EnvironmentSettings {
    pub protected: Option<bool>,
    pub pinned: Option<bool>,
}

impl Environment {
    /// The view that shows `model` here.
    pub fn view_name(&self, model: &Name, target: SuffixTarget) -> Name {
        if self.name == PRODUCTION {
            return model.clone();
        }
        let Name { schema, table } = model;
        match target {
            SuffixTarget::Schema => Name::new(self.suffixed(schema), table),
            SuffixTarget::Table => Name::new(schema, self.suffixed(table)),
        }
    }

    /// That it is frozen, in words, if it is.
    pub fn frozen(&self, now: DateTime) -> Option<String> {
        let freeze = self.freeze.as_ref().filter(|it| it.until.is_none_or(|until| now < until))?;
        let until = freeze.until.map(|until| format!(" until {}", words::minute(until)));
        Some(format!("`{}` is frozen{} {}", self.name, until.unwrap_or_default(), freeze.declared))
    }

    /// The time that stands in for the clock in a plan or a run here.
    pub fn clock(&self, requested: Option<DateTime>, now: DateTime) -> Result<DateTime, String> {
        let earliest = self.execution_time.unwrap_or(DateTime::UNIX_EPOCH);
        match requested.map(|time| time.trunc_subsecs(6)) {
            None => Ok(now.max(earliest)),
            Some(time) if time > now + CLOCK_SKEW => Err(format!("{time} is in the future")),
            Some(time) if time < earliest => Err(format!(
                "{time} is before the last run or release of `{}`, at {earliest}",
                self.name
            )),
            Some(time) => Ok(time),
        }
    }

    fn suffixed(&self, name: &str) -> String {
        let whole = format!("{name}__{}", self.name);
        if whole.len() <= MAX_IDENTIFIER_BYTES {
            return whole;
        }
        shortened(&whole, &format!("_{}", Digest::of(&whole).short()))
    }
}

pub fn check_name(name: &str) -> Result<(), &'static str> {
    if name.trim().is_empty() || name.len() > 100 {
        Err("an environment's name is 1 to 100 bytes long")
    } else {
        Ok(())
    }
}

/// An environment's name as it stands in a schema's: `PR-12` is `pr_12`.
pub fn normalize_name(name: &str) -> String {
    name.to_lowercase().chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect()
}

/// As much of `name` as leaves room for all of `suffix` in an identifier.
pub fn shortened(name: &str, suffix: &str) -> String {
    let room = MAX_IDENTIFIER_BYTES.saturating_sub(suffix.len());
    format!("{}{suffix}", &name[..name.floor_char_boundary(room)])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn view(environment: &str, schema: &str, target: SuffixTarget) -> Name {
        let environment = Environment {
            id: uuid::Uuid::nil().into(),
            name: normalize_name(environment),
            protected: false,
            pinned: false,
            deleted: false,
            release: None,
            execution_time: None,
            freeze: None,
            created_at: DateTime::UNIX_EPOCH,
        };
        environment.view_name(&Name::new(schema, "orders"), target)
    }

    #[test]
    fn only_production_has_no_suffix() {
        assert_eq!(view("Prod", "shop", SuffixTarget::Schema), Name::new("shop", "orders"));
        assert_eq!(view("PR-12", "shop", SuffixTarget::Schema), Name::new("shop__pr_12", "orders"));
        assert_eq!(view("dev", "shop", SuffixTarget::Table), Name::new("shop", "orders__dev"));
    }

    #[test]
    fn long_names_stay_distinct_within_the_limit() {
        let schema = "ü".repeat(31);
        let [a, b] = ["a", "b"].map(|name| view(name, &schema, SuffixTarget::Schema).schema);
        assert_ne!(a, b);
        assert!(a.len() <= MAX_IDENTIFIER_BYTES);
    }
}
