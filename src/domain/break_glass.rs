//! Break-glass: a release past a closed gate, which its owners review afterwards.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::reason::{Declaration, Reason};
use super::requirement::Requirement;
use super::review::{Decision, Review, standing};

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
    pub fn unreviewed(&self, reviews: &[Review], allow_self_approval: bool) -> Vec<&Requirement> {
        let afterwards: Vec<_> = reviews.iter().filter(|it| it.afterwards).cloned().collect();
        let is_owed = |requirement: &&Requirement| {
            let standing = standing(requirement, &afterwards, allow_self_approval);
            standing.iter().any(|review| review.decision == Decision::Reject)
                || !standing.iter().any(|review| review.approves(requirement))
        };
        self.requirements.iter().filter(is_owed).collect()
    }
}
