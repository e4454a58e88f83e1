//! The gate: a pure function of a packet and its reviews.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::governance::{Harmless, anyone_of};
use super::packet::Packet;
use super::plan::Status;
use super::requirement::Requirement;
use super::review::{Decision, Review, standing};
use super::words;
use crate::compiler::Digest;

#[derive(Clone, Debug)]
pub struct Gate {
    /// One of [`Status::AT_THE_GATE`].
    pub verdict: Status,
    pub approvals: Vec<Approval>,
    /// Everything that keeps it closed, in words.
    pub missing: Vec<String>,
}

/// How far one product's requirement is met.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Approval {
    pub product: String,
    /// Empty means any reviewer.
    pub owners: BTreeSet<String>,
    pub needed: u32,
    /// The digest of what they approve. It is among the `evidence` of each review that counts.
    pub evidence: Digest,
    pub approved_by: Vec<String>,
    pub rejected_by: Vec<String>,
    /// The product's `auto_approve` rule under which nobody need approve.
    pub waived_by: Option<Harmless>,
    pub satisfied: bool,
}

impl Gate {
    /// `reviews` are oldest first.
    pub fn of(packet: &Packet, reviews: &[Review], allow_self_approval: bool) -> Self {
        let approval = |it| Approval::of(it, &standing(it, reviews, allow_self_approval));
        let approvals: Vec<_> = packet.requirements.iter().map(approval).collect();

        let verdict = if packet.blockers().next().is_some() {
            Status::Blocked
        } else if approvals.iter().any(|approval| !approval.rejected_by.is_empty()) {
            Status::Rejected
        } else if approvals.iter().all(|approval| approval.satisfied) {
            Status::Approved
        } else {
            Status::InReview
        };
        let blockers = packet.blockers().map(|finding| finding.blocks(&finding.message));
        let missing = blockers.chain(approvals.iter().filter_map(Approval::missing)).collect();
        Self { verdict, approvals, missing }
    }
}

impl Approval {
    fn of(requirement: &Requirement, reviews: &[&Review]) -> Self {
        let owners_who = |did: &dyn Fn(&Review) -> bool| -> Vec<String> {
            reviews.iter().filter(|it| did(it)).map(|review| review.reviewer.sub.clone()).collect()
        };
        let approved_by = owners_who(&|review| review.approves(requirement));
        let rejected_by = owners_who(&|review| review.decision == Decision::Reject);
        Self {
            product: requirement.product.clone(),
            owners: requirement.owners.clone(),
            needed: requirement.needed,
            evidence: requirement.evidence,
            waived_by: requirement.waived_by,
            satisfied: rejected_by.is_empty()
                && (requirement.waived_by.is_some()
                    || approved_by.len() >= requirement.needed as usize),
            approved_by,
            rejected_by,
        }
    }

    fn missing(&self) -> Option<String> {
        let product = &self.product;
        if !self.rejected_by.is_empty() {
            return Some(format!(
                "`{product}` was rejected by {}",
                words::list(&self.rejected_by, ", ")
            ));
        }
        let short = u64::from(self.needed).saturating_sub(self.approved_by.len() as u64);
        let noun = if self.approved_by.is_empty() { "approval" } else { "more approval" };
        (!self.satisfied).then(|| {
            format!(
                "`{product}` needs {} from {}",
                words::count(short, noun),
                anyone_of(&self.owners)
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Decision::{Approve, Comment, Reject, Withdraw};
    use super::*;
    use crate::domain::DateTime;
    use crate::domain::access::Person;
    use crate::domain::finding::{Check, Finding, Grade};
    use crate::domain::review::{STEWARDS, Standing};

    fn digest() -> Digest {
        Digest::of("packet")
    }

    fn packet(owner: &str, needed: u32, must_accept: &[&str]) -> Packet {
        let requirement = Requirement {
            product: "orders".into(),
            owners: [owner.into()].into(),
            needed,
            models: BTreeSet::new(),
            must_accept: must_accept.iter().map(|id| id.to_string()).collect(),
            waived_by: None,
            findings: BTreeSet::new(),
            edits: digest(),
            evidence: digest(),
        };
        Packet { requirements: vec![requirement], ..Packet::default() }
    }

    fn review(sub: &str, group: &str, decision: Decision) -> Review {
        Review {
            plan_id: uuid::Uuid::nil().into(),
            reviewer: Person::named(sub, &[group]),
            standing: Standing { reviewer: true, steward: false },
            self_review: false,
            decision,
            digest: digest(),
            evidence: [digest()].into(),
            afterwards: false,
            note: None,
            accept: BTreeSet::new(),
            created_at: DateTime::UNIX_EPOCH,
        }
    }

    fn verdict(packet: &Packet, reviews: &[Review]) -> Status {
        Gate::of(packet, reviews, false).verdict
    }

    #[test]
    fn only_an_owner_opens_or_shuts_it() {
        let packet = packet("finance", 1, &[]);
        let gate = Gate::of(&packet, &[], false);
        assert_eq!(gate.missing, ["`orders` needs 1 approval from finance"]);
        assert_eq!(verdict(&packet, &[review("a", "sales", Approve)]), Status::InReview);
        assert_eq!(verdict(&packet, &[review("a", "sales", Reject)]), Status::InReview);
        assert_eq!(verdict(&packet, &[review("a", "finance", Approve)]), Status::Approved);
        assert_eq!(verdict(&packet, &[review("finance", "", Approve)]), Status::Approved);
    }

    #[test]
    fn a_quorum_counts_people() {
        let packet = packet("finance", 2, &[]);
        let [a, b] = ["a", "b"].map(|sub| review(sub, "finance", Approve));
        assert_eq!(verdict(&packet, &[a.clone(), a.clone()]), Status::InReview);
        assert_eq!(verdict(&packet, &[a.clone(), b.clone()]), Status::Approved);

        let shared = [a, b].map(|mut review| {
            review.reviewer.email = Some("one@example.com".into());
            review
        });
        assert_eq!(verdict(&packet, &shared), Status::InReview);
    }

    #[test]
    fn a_persons_latest_decision_stands() {
        let packet = packet("finance", 1, &[]);
        let [yes, no, remark] = [Approve, Reject, Comment].map(|d| review("a", "finance", d));
        assert_eq!(verdict(&packet, &[yes.clone(), no.clone()]), Status::Rejected);
        assert_eq!(verdict(&packet, &[no.clone(), yes, remark]), Status::Approved);
        assert_eq!(verdict(&packet, &[no, review("b", "finance", Approve)]), Status::Rejected);
    }

    #[test]
    fn an_approval_is_bound_to_its_evidence() {
        let other =
            Review { evidence: [Digest::of("other")].into(), ..review("a", "finance", Approve) };
        assert_eq!(verdict(&packet("finance", 1, &[]), &[other]), Status::InReview);

        let packet = packet("finance", 1, &["diff-1"]);
        let silent = review("a", "finance", Approve);
        let accepting = Review { accept: ["diff-1".into()].into(), ..silent.clone() };
        assert_eq!(verdict(&packet, &[silent]), Status::InReview);
        assert_eq!(verdict(&packet, &[accepting]), Status::Approved);
    }

    #[test]
    fn a_withdrawal_ends_an_approval_of_any_evidence_but_no_other_rejection() {
        let packet = packet("finance", 1, &[]);
        let [yes, no, back] = [Approve, Reject, Withdraw].map(|d| review("a", "finance", d));
        let elsewhere =
            |it: &Review| Review { evidence: [Digest::of("other")].into(), ..it.clone() };
        assert_eq!(verdict(&packet, &[yes.clone(), back.clone()]), Status::InReview);
        assert_eq!(verdict(&packet, &[no.clone(), back.clone()]), Status::InReview);
        assert_eq!(verdict(&packet, &[yes.clone(), elsewhere(&back)]), Status::InReview);
        assert_eq!(verdict(&packet, &[no.clone(), elsewhere(&back)]), Status::Rejected);
        assert_eq!(verdict(&packet, &[no, elsewhere(&yes)]), Status::Rejected);
    }

    #[test]
    fn self_approval_counts_only_while_allowed() {
        let packet = packet("finance", 1, &[]);
        let own = [Review { self_review: true, ..review("a", "finance", Approve) }];
        assert_eq!(verdict(&packet, &own), Status::InReview);
        assert_eq!(Gate::of(&packet, &own, true).verdict, Status::Approved);
    }

    #[test]
    fn only_the_role_makes_a_steward() {
        let packet = packet(STEWARDS, 1, &[]);
        let pretender = review(STEWARDS, STEWARDS, Approve);
        let standing = Standing { reviewer: false, steward: true };
        let steward = Review { standing, ..review("a", "", Approve) };
        assert_eq!(verdict(&packet, &[pretender]), Status::InReview);
        assert_eq!(verdict(&packet, &[steward]), Status::Approved);
    }

    #[test]
    fn no_approval_passes_a_blocked_finding() {
        let mut packet = packet("finance", 1, &[]);
        packet.add([Finding::new(Check::Audit, Grade::Blocked, None, "", "an audit fails")]);
        assert_eq!(verdict(&packet, &[review("a", "finance", Approve)]), Status::Blocked);
    }
}
