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
        let approvers = self.decisions_that_stand().map(|review| {
            let counted = self.asked().filter(|(asked, approval)| counts(review, asked, approval));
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
        let Approval { product, owners, needed, .. } = approval;
        let rejects = |it: &&Review| it.decision == Decision::Reject && it.speaks_for(owners);
        if let Some(rejection) = self.decisions_that_stand().find(rejects) {
            return Some(format!("{} rejected it for `{product}`", rejection.reviewer.sub));
        }
        let counted = self.decisions_that_stand().filter(|it| counts(it, asked, approval));
        let counted: Vec<_> = counted.map(|review| &review.reviewer.sub).collect();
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

    /// Each person's last decision, if it is about this packet and they may review it.
    fn decisions_that_stand(&self) -> impl Iterator<Item = &Review> {
        let decisions = self.reviews.iter().filter(|it| it.decision != Decision::Comment);
        let last = decisions.clone().zip(1..).filter_map(move |(review, after)| {
            let is_replaced =
                decisions.clone().skip(after).any(|later| later.reviewer.is(&review.reviewer));
            (!is_replaced).then_some(review)
        });
        last.filter(|review| {
            Some(review.digest) == self.digest
                && (self.self_approval_allowed || !self.is_by(&review.reviewer))
        })
    }

    fn is_by(&self, person: &Person) -> bool {
        person.is(&self.submitter) || self.source.authors.iter().any(|name| person.is_called(name))
    }
}

fn counts(review: &Review, asked: &RecordedRequirement, approval: &Approval) -> bool {
    review.decision == Decision::Approve
        && review.speaks_for(&approval.owners)
        && asked.must_accept.is_subset(&review.accept)
}
