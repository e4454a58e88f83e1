//! Break-glass: a release past a closed gate, which its owners review afterwards.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::governance::anyone_of;
use super::reason::{Declaration, Reason};
use super::requirement::Requirement;
use super::review::{Decision, Review, standing};
use super::words;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewBreakGlass {
    pub reason: Reason,
    /// The plan's `digest` as the caller saw it. With another, the answer is 409.
    pub digest: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BreakGlass {
    #[serde(flatten)]
    pub declared: Declaration,
    /// What kept the gate closed.
    pub passed: Vec<String>,
    /// Whose review it needs afterwards.
    pub requirements: Vec<Requirement>,
}

impl BreakGlass {
    /// Those that no owner has approved since the release. An approval from before it did not know
    /// what would be passed over.
    pub fn unreviewed(&self, reviews: &[Review], allow_self_approval: bool) -> Vec<Owed> {
        let afterwards: Vec<_> = reviews.iter().filter(|it| it.afterwards).cloned().collect();
        let owed = |requirement: &Requirement| {
            let standing = standing(requirement, &afterwards, allow_self_approval);
            let rejections = standing.iter().filter(|review| review.decision == Decision::Reject);
            let rejected_by: Vec<_> = rejections.map(|it| it.reviewer.sub.clone()).collect();
            (!rejected_by.is_empty() || !standing.iter().any(|it| it.approves(requirement)))
                .then(|| Owed { requirement: requirement.clone(), rejected_by })
        };
        self.requirements.iter().filter_map(owed).collect()
    }
}

/// An approval that a break-glass still lacks.
pub struct Owed {
    pub requirement: Requirement,
    pub rejected_by: Vec<String>,
}

impl fmt::Display for Owed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Requirement { product, owners, .. } = &self.requirement;
        match words::list(&self.rejected_by, ", ").as_str() {
            "" => write!(f, "`{product}` needs a review from {}", anyone_of(owners)),
            who => write!(f, "`{product}` was rejected afterwards by {who}; roll the release back"),
        }
    }
}
