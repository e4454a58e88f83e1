//! A review: one person's decision on one packet.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::DateTime;
use super::access::{Actor, Person, Role};
use super::id::PlanId;
use super::packet::Packet;
use super::plan::{Plan, Status};
use super::requirement::Requirement;
use crate::compiler::Digest;

/// The owner that stands for whoever has the `steward` role.
pub const STEWARDS: &str = "role:steward";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Approve,
    Reject,
    Comment,
    /// Takes back the reviewer's own approval or rejection.
    Withdraw,
}

impl Decision {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Approve => "approved",
            Self::Reject => "rejected",
            Self::Comment => "commented",
            Self::Withdraw => "withdrew their decision",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Review {
    /// The plan that it was given on: an earlier one of the line, where it is carried over.
    pub plan_id: PlanId,
    pub reviewer: Person,
    /// The roles in which they reviewed.
    pub standing: Standing,
    /// Whether they submitted the plan or are one of its authors.
    pub self_review: bool,
    pub decision: Decision,
    /// The packet that they saw.
    pub digest: Digest,
    /// The `evidence` of each requirement that they speak for.
    pub evidence: BTreeSet<Digest>,
    /// Whether it was given after a break-glass release.
    pub afterwards: bool,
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

impl Standing {
    pub fn of(actor: &Actor, project: &str) -> Self {
        let has = |role| actor.has(project, role);
        Self { reviewer: has(Role::Reviewer), steward: has(Role::Steward) }
    }

    /// Whether `person`, in these roles, speaks for one of `owners`. No owners means any reviewer.
    pub fn owns(self, person: &Person, owners: &BTreeSet<String>) -> bool {
        // Only the role makes a steward, whatever a subject or a group is called.
        let named = owners.iter().filter(|owner| *owner != STEWARDS);
        (self.steward && owners.contains(STEWARDS))
            || (self.reviewer && (owners.is_empty() || person.is_among(named)))
    }
}

impl Person {
    pub fn is_among<'a>(&self, owners: impl IntoIterator<Item = &'a String>) -> bool {
        owners.into_iter().any(|owner| self.is_called(owner) || self.groups.contains(owner))
    }
}

impl Review {
    pub fn speaks_for(&self, owners: &BTreeSet<String>) -> bool {
        self.standing.owns(&self.reviewer, owners)
    }

    pub fn approves(&self, requirement: &Requirement) -> bool {
        self.decision == Decision::Approve && requirement.must_accept.is_subset(&self.accept)
    }
}

/// Those of a line's reviews that bear on `plan`. Its own authors do not count, whenever they reviewed.
pub fn bearing_on(plan: &Plan, packet: &Packet, mut reviews: Vec<Review>) -> Vec<Review> {
    let holds = |review: &Review| {
        review.decision != Decision::Comment
            && packet.requirements.iter().any(|it| review.evidence.contains(&it.evidence))
    };
    let carried: Vec<_> =
        reviews.iter().filter(|it| holds(it)).map(|it| it.reviewer.clone()).collect();
    reviews.retain(|review| {
        let takes_back = review.decision == Decision::Withdraw
            && carried.iter().any(|person| person.is(&review.reviewer));
        review.plan_id == plan.id || holds(review) || takes_back
    });
    reviews.iter_mut().for_each(|review| review.self_review |= plan.is_by(&review.reviewer));
    reviews
}

/// Each owner's latest decision on this very evidence, if it may count. `reviews` are oldest first.
pub fn standing<'a>(
    requirement: &Requirement,
    reviews: &'a [Review],
    allow_self_approval: bool,
) -> Vec<&'a Review> {
    let mut standing: Vec<&Review> = vec![];
    for review in reviews.iter().filter(|review| review.decision != Decision::Comment) {
        let is_about_it = review.evidence.contains(&requirement.evidence);
        standing.retain(|earlier| {
            // Whatever the evidence is by then, a withdrawn approval does not come back.
            let is_withdrawn =
                review.decision == Decision::Withdraw && earlier.decision == Decision::Approve;
            !(earlier.reviewer.is(&review.reviewer) && (is_about_it || is_withdrawn))
        });
        standing.extend((is_about_it && review.speaks_for(&requirement.owners)).then_some(review));
    }
    // Naming an objector as an author must not be a way past the objection.
    standing.retain(|it| allow_self_approval || !it.self_review || it.decision == Decision::Reject);
    standing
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
    /// The plan's `digest` as the reviewer saw it. A comment or a withdrawal needs none.
    pub digest: Option<String>,
    pub note: Option<String>,
    /// The ids of suspicious findings that the reviewer accepts. Accepting needs a note.
    #[serde(default)]
    pub accept: BTreeSet<String>,
}
