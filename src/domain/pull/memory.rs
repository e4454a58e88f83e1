//! What the bot keeps between its looks at a pull request: above all, what it showed, and when.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{PullReview, ReviewState};
use crate::compiler::Digest;
use crate::domain::DateTime;
use crate::domain::id::PlanId;
use crate::domain::plan::PlanReport;
use crate::domain::review::{Decision, Review};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The commit that `shown` and `setback` are about.
    head: String,
    /// Oldest first.
    shown: Vec<Shown>,
    /// By the id of the review, or of the comment that asks for a deploy.
    pub reviews: BTreeMap<i64, Taken>,
    pub commands: BTreeMap<i64, Taken>,
    /// The GitHub users whose approval has been passed on, and not taken back.
    pub approvers: BTreeSet<i64>,
    /// The plan that the bot last promoted. It does so again only on a new command.
    pub promoted: Option<PlanId>,
    /// The release whose follow-up, the clean-up and the run, is done.
    pub followed_up: Option<PlanId>,
    /// Why this plan could not be rebased.
    pub setback: Option<(PlanId, String)>,
    pub comment: Option<Posted>,
    /// The digest of what the head's check last said.
    pub check: Option<Digest>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Shown {
    plan: PlanId,
    digest: Digest,
    evidence: BTreeSet<Digest>,
    /// By GitHub's clock, like the time of a review.
    at: DateTime,
}

/// What came of a review or a command.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Taken {
    pub login: String,
    /// The head when it was first seen. GitHub may move a review to a later one.
    pub commit: String,
    /// Why it does not count.
    pub refusal: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Posted {
    /// Of what was sent, and of what GitHub made of it.
    pub sent: Digest,
    pub stored: Digest,
}

impl Memory {
    pub fn move_to(&mut self, head: &str) {
        if self.head != head {
            (self.head, self.shown, self.check, self.setback) = (head.into(), vec![], None, None);
        }
    }

    /// Someone else has edited or deleted the comment, so nobody can be taken to have read it.
    pub fn forget_shown(&mut self) {
        (self.shown, self.comment) = (vec![], None);
    }

    pub fn show(&mut self, report: &PlanReport, at: DateTime) {
        let Some(digest) = report.plan.digest else { return };
        if self.shown.last().is_none_or(|last| last.digest != digest) {
            let evidence = report.packet.requirements.iter().map(|it| it.evidence).collect();
            self.shown.push(Shown { plan: report.plan.id, digest, evidence, at });
        }
    }

    /// GitHub's times are whole seconds, so the same second is too soon.
    fn shown_before(&self, time: DateTime) -> impl Iterator<Item = &Shown> {
        self.shown.iter().filter(move |shown| shown.at < time)
    }

    pub fn has_shown_before(&self, time: DateTime) -> bool {
        self.shown_before(time).next().is_some()
    }

    /// Whether `review` is about this commit, and about `theirs`: the evidence that its reviewer
    /// now answers for. A page that was open may show any version of the comment, so they must
    /// all agree, unless the review says which one it means.
    pub fn admit(&self, review: &PullReview, theirs: &BTreeSet<Digest>) -> Result<(), String> {
        if review.commit_id.as_ref() != Some(&self.head) {
            return Err("it is about an earlier commit".into());
        }
        let seen: Vec<_> =
            review.submitted_at.iter().flat_map(|at| self.shown_before(*at)).collect();
        let is_same = |shown: &&Shown| shown.evidence.is_superset(theirs);
        let is_named =
            |it: &&Shown| review.body.iter().any(|body| body.contains(&it.digest.short()));
        if seen.is_empty() {
            Err("it was given before the evidence for this commit was shown".into())
        } else if seen.iter().all(is_same) || seen.iter().any(|it| is_same(it) && is_named(it)) {
            Ok(())
        } else {
            Err("the evidence for this commit has changed; review again, and quote the packet's digest".into())
        }
    }

    pub fn counts(&self, review: &PullReview) -> bool {
        self.reviews
            .get(&review.id)
            .is_some_and(|it| it.refusal.is_none() && it.commit == self.head)
    }

    /// Whether someone has approved this very commit, on GitHub or in Assent.
    pub fn is_approved(&self, report: &PlanReport, latest: &[&PullReview]) -> bool {
        let is_of_head = |id| id == report.plan.id || self.shown.iter().any(|it| it.plan == id);
        let decisions = || report.reviews.iter().filter(|it| it.decision != Decision::Comment);
        let in_assent = decisions().any(|review| {
            let is_last = |it: &Review| std::ptr::eq(it, review);
            review.decision == Decision::Approve
                && is_of_head(review.plan_id)
                && decisions().rfind(|it| it.reviewer.is(&review.reviewer)).is_some_and(is_last)
        });
        in_assent || latest.iter().any(|it| it.state == ReviewState::Approved && self.counts(it))
    }
}
