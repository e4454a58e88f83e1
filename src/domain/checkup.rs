//! A checkup: what in a project and a warehouse will not work, and what mends each thing.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::takeover::Claim;
use crate::compiler::{Diagnostic, Name, Severity};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Checkup {
    /// The project's errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
    pub ailments: Vec<Ailment>,
    /// The models whose names another tool holds.
    pub incumbents: Vec<Name>,
    /// What could not be looked at, and why.
    pub unchecked: Vec<String>,
}

impl Checkup {
    /// Whether anything stands in the way of work as far as `goal`.
    pub fn fails(&self, goal: Bearing) -> bool {
        self.diagnostics.iter().any(|it| it.severity == Severity::Error)
            || self.ailments.iter().any(|it| it.bearing <= goal)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Ailment {
    pub bearing: Bearing,
    pub message: String,
    pub mend: Mend,
}

/// What an ailment stands in the way of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Bearing {
    /// Starting the service, or its plans.
    Work,
    /// Only an adoption. A shadow plan works without the mend.
    Adoption,
    /// Nothing for certain.
    Risk,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mend {
    /// For a superuser, in the warehouse.
    Sql(String),
    Step(String),
}

impl Bearing {
    pub fn sql(self, message: impl Into<String>, sql: impl Into<String>) -> Ailment {
        Ailment { bearing: self, message: message.into(), mend: Mend::Sql(sql.into()) }
    }

    pub fn step(self, message: impl Into<String>, step: impl Into<String>) -> Ailment {
        Ailment { bearing: self, message: message.into(), mend: Mend::Step(step.into()) }
    }
}

impl fmt::Display for Ailment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.mend {
            Mend::Sql(sql) => write!(f, "{}. Run: {sql}", self.message),
            Mend::Step(step) => write!(f, "{}. {step}", self.message),
        }
    }
}

/// What a project asks of the warehouse.
#[derive(Default)]
pub struct Needs<'a> {
    pub sources: BTreeSet<Name>,
    /// Production's views.
    pub views: Vec<&'a Name>,
    pub claims: Vec<Claim<'a>>,
}
