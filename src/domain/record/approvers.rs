//! Who approved a release, going by its record alone. This does not ask the gate, so that it is a
//! check on the gate.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::evidence::RecordedRequirement;
use crate::domain::DateTime;
use crate::domain::access::Person;
use crate::domain::finding::Grade;
use crate::domain::gate::Approval;
use crate::domain::release::Release;
use crate::domain::review::{Decision, Review};
use crate::domain::words;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Approver {
    pub person: Person,
    /// Those for which their approval counted.
    pub products: Vec<String>,
    pub note: Option<String>,
    pub approved_at: DateTime,
}

impl Release {
    pub fn approvers(&self) -> Vec<Approver> {
        let approvers = self.reviews.iter().map(|review| {
            let counted = self.asked().filter(|(asked, approval)| {
                self.counted(asked, approval).any(|it| std::ptr::eq(it, review))
            });
            Approver {
                person: review.reviewer.clone(),
                products: counted.map(|(asked, _)| asked.product.clone()).collect(),
                note: review.note.clone(),
                approved_at: review.created_at,
            }
        });
        approvers.filter(|approver| !approver.products.is_empty()).collect()
    }

    /// Each way in which its reviews do not bear out its approvals, in words.
    pub(super) fn shortfalls(&self) -> Vec<String> {
        let blockers = self.evidence.findings.iter().filter(|it| it.grade == Grade::Blocked);
        let blockers = blockers.map(|finding| format!("the finding {} blocks it", finding.id));
        let required = self.evidence.requirements.iter().map(|it| &it.product);
        let unlisted = (!required.eq(self.approvals.iter().map(|it| &it.product)))
            .then(|| "its approvals are not those that its packet required".into());
        let short = self.asked().filter_map(|(asked, approval)| self.shortfall(asked, approval));
        blockers.chain(unlisted).chain(short).collect()
    }

    fn shortfall(&self, asked: &RecordedRequirement, approval: &Approval) -> Option<String> {
        let Approval { product, needed, .. } = approval;
        if let Some(rejection) = self.standing(approval).find(|it| it.decision == Decision::Reject)
        {
            return Some(format!("{} rejected it for `{product}`", rejection.reviewer.sub));
        }
        let counted: Vec<_> = self.counted(asked, approval).map(|it| &it.reviewer.sub).collect();
        if let Some(name) = approval.approved_by.iter().find(|name| !counted.contains(name)) {
            return Some(format!(
                "it lists {name} for `{product}`, but no review of theirs counts"
            ));
        }
        (approval.waived_by.is_none() && counted.len() < *needed as usize).then(|| {
            let needed = words::count((*needed).into(), "approval");
            format!("`{product}` needed {needed} and had {}", counted.len())
        })
    }

    /// The gate gives one approval for each requirement, in order.
    fn asked(&self) -> impl Iterator<Item = (&RecordedRequirement, &Approval)> {
        self.evidence.requirements.iter().zip(&self.approvals)
    }

    /// Each owner's last decision on the evidence that `approval` is about.
    fn standing<'a>(&'a self, approval: &'a Approval) -> impl Iterator<Item = &'a Review> {
        let decides = |it: &Review| {
            it.decision != Decision::Comment && it.evidence.contains(&approval.evidence)
        };
        self.reviews.iter().zip(1..).filter_map(move |(review, after)| {
            let mut later =
                self.reviews[after..].iter().filter(|it| it.reviewer.is(&review.reviewer));
            let is_replaced = later.any(|later| {
                decides(later)
                    || (review.decision, later.decision) == (Decision::Approve, Decision::Withdraw)
            });
            (decides(review) && review.speaks_for(&approval.owners) && !is_replaced)
                .then_some(review)
        })
    }

    fn counted<'a>(
        &'a self,
        asked: &'a RecordedRequirement,
        approval: &'a Approval,
    ) -> impl Iterator<Item = &'a Review> {
        self.standing(approval).filter(|review| {
            let is_own = review.self_review
                || review.reviewer.is(&self.submitter)
                || self.source.is_by(&review.reviewer);
            review.decision == Decision::Approve
                && asked.must_accept.is_subset(&review.accept)
                && (self.self_approval_allowed || !is_own)
        })
    }
}
