//! A review: one person's decision on one packet.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::DateTime;
use super::access::Person;
use super::plan::Status;
use crate::compiler::Digest;

/// The owner that stands for whoever has the `steward` role.
pub const STEWARDS: &str = "role:steward";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Approve,
    Reject,
    Comment,
}

impl Decision {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Approve => "approved",
            Self::Reject => "rejected",
            Self::Comment => "commented",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Review {
    pub reviewer: Person,
    /// The roles in which they reviewed.
    pub standing: Standing,
    /// Whether they submitted the plan or are one of its authors.
    pub self_review: bool,
    pub decision: Decision,
    /// The packet that they saw.
    pub digest: Digest,
    pub note: Option<String>,
    /// The ids of the suspicious findings that they accept.
    pub accept: BTreeSet<String>,
    pub created_at: DateTime,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct Standing {
    pub reviewer: bool,
    pub steward: bool,
}

impl Review {
    /// Whether it speaks for one of `owners`. No owners means any reviewer.
    pub fn speaks_for(&self, owners: &BTreeSet<String>) -> bool {
        if owners.is_empty() {
            return self.standing.reviewer;
        }
        owners.iter().any(|owner| match owner.as_str() {
            // Only the role makes a steward, whatever a subject or a group is called.
            STEWARDS => self.standing.steward,
            _ => {
                self.standing.reviewer
                    && (self.reviewer.is_called(owner) || self.reviewer.groups.contains(owner))
            }
        })
    }
}

/// A review as it was recorded, and what it did.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReviewReceipt {
    #[serde(flatten)]
    pub review: Review,
    /// The products that the reviewer owns, of those that must approve. With none, it counts for
    /// nothing.
    pub products: Vec<String>,
    pub plan_status: Status,
    /// What still keeps the gate closed.
    pub missing: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewReview {
    pub decision: Decision,
    /// The plan's `digest` as the reviewer saw it. A comment needs none.
    pub digest: Option<String>,
    pub note: Option<String>,
    /// The ids of suspicious findings that the reviewer accepts. Accepting needs a note.
    #[serde(default)]
    pub accept: BTreeSet<String>,
}
