//! Passes GitHub's reviews on to the plan, as the people whom their authors are mapped to.

use super::{Look, refusal};
use crate::domain::log::Act;
use crate::domain::plan::{PlanReport, Status};
use crate::domain::pull::{Account, PullReview, ReviewState, Taken, latest_decisions};
use crate::domain::review::{Decision, NewReview, Standing};
use crate::service::{Caller, Error, Result};

impl Look<'_> {
    pub(super) async fn take_reviews(&mut self) -> Result<()> {
        let reviews = self.reviews.clone();
        for (user, review) in latest_decisions(&reviews) {
            let is_counted = |it: &&PullReview| {
                it.user.as_ref().is_some_and(|it| it.id == user.id)
                    && self.turn.memory.reviews.get(&it.id).is_some_and(|it| it.refusal.is_none())
            };
            // A later approval that was refused does not keep a dismissed one alive.
            let counted = reviews.iter().rfind(is_counted);
            let mut ends = [review].into_iter().chain(counted);
            if let Some(end) = ends.find(|it| it.state != ReviewState::Approved) {
                self.take_back(user, end).await?;
            }
            let is_new = !self.turn.memory.reviews.contains_key(&review.id);
            let at_gate =
                self.report.as_ref().filter(|it| Status::AT_THE_GATE.contains(&it.plan.status));
            if let Some(report) =
                at_gate.filter(|_| is_new && review.state != ReviewState::Dismissed)
            {
                let refusal = self.pass_on(report, user, review).await?;
                if refusal.is_none() && review.state == ReviewState::Approved {
                    self.turn.memory.approvers.insert(user.id);
                }
                let (login, commit) = (user.login.clone(), self.pull.head.sha.clone());
                self.turn.memory.reviews.insert(review.id, Taken { login, commit, refusal });
                self.read_plan().await?;
            }
            let taken = self.turn.memory.reviews.get(&review.id);
            if let Some(why) =
                taken.and_then(|it| it.refusal.as_ref()).filter(|_| self.is_on_head(review))
            {
                self.remarks.push(format!("The review by `{}` does not count: {why}.", user.login));
            }
        }
        Ok(())
    }

    fn is_on_head(&self, review: &PullReview) -> bool {
        review.state != ReviewState::Dismissed
            && review.commit_id.as_ref() == Some(&self.pull.head.sha)
    }

    /// Whether a review of this commit waits for a plan that can take it.
    pub(super) fn has_new_review(&self) -> bool {
        let is_new =
            |it: &PullReview| self.is_on_head(it) && !self.turn.memory.reviews.contains_key(&it.id);
        latest_decisions(&self.reviews).iter().any(|(_, review)| is_new(review))
    }

    /// `key` makes the act safe to repeat, should the bot be stopped before it remembers.
    pub(super) async fn caller(&self, user: &Account, key: String) -> Result<Option<Caller>> {
        let mapping = self.service.store.read().await?.mapping(user.id).await?;
        Ok(mapping.map(|it| Caller { actor: it.actor(), idempotency_key: Some(key) }))
    }

    /// Gives the reason if it does not count.
    async fn pass_on(
        &self,
        report: &PlanReport,
        user: &Account,
        review: &PullReview,
    ) -> Result<Option<String>> {
        let (PlanReport { plan, packet, .. }, project) = (report, &self.project.name);
        let key = format!("github review {} of {}", review.id, plan.id);
        let Some(caller) = self.caller(user, key).await? else {
            return Ok(Some("no admin has mapped that GitHub user to a person in Assent".into()));
        };
        let standing = Standing::of(&caller.actor, project);
        let theirs =
            packet.requirements.iter().filter(|it| standing.owns(&caller.actor.person, &it.owners));
        let admitted = self.turn.memory.admit(review, &theirs.map(|it| it.evidence).collect());
        let is_approval = review.state == ReviewState::Approved;
        let (mut accept, note) = review.acceptance();
        // One review speaks to every project on the pull request.
        accept.retain(|id| packet.findings.iter().any(|finding| finding.id == *id));
        let decision = if is_approval { Decision::Approve } else { Decision::Reject };
        let new =
            NewReview { decision, digest: plan.digest.map(|it| it.to_string()), note, accept };
        let outcome = match admitted {
            Err(why) => Err(Error::Conflict(why)),
            Ok(())
                if is_approval
                    && !self.project.allow_self_approval
                    && self.is_author(user).await? =>
            {
                Err(Error::Forbidden("its author also wrote a part of the pull request".into()))
            }
            Ok(()) => self.service.review(&caller, project, plan.id, new).await,
        };
        // The usual words would quote the findings, and so the data.
        let outcome = outcome.map_err(|error| match error {
            Error::Invalid { pointer, .. } if pointer == "/accept" => Error::invalid(
                pointer,
                "it needs an `/accept` line for each suspicious finding of theirs",
            ),
            other => other,
        });
        let act = Act::within(project, "review_plan").on(plan.id);
        refusal(self.service.witnessed(&caller, act, outcome).await)
    }

    async fn is_author(&self, user: &Account) -> Result<bool> {
        let commits = self.repository.commits(self.turn.number).await?;
        let has_opened = self.pull.user.as_ref().is_some_and(|opener| opener.id == user.id);
        Ok(has_opened || commits.iter().any(|commit| commit.is_by(user)))
    }

    /// An approval that was dismissed, or followed by a request for changes, ends on any commit. A
    /// rejection does not end by dismissal, which would let someone else overrule an owner.
    async fn take_back(&mut self, user: &Account, review: &PullReview) -> Result<()> {
        if !self.turn.memory.approvers.contains(&user.id) {
            return Ok(());
        }
        let plan = self.newest_plan(&self.turn.key, Some(&self.turn.link.environment)).await?;
        let caller = self.caller(user, format!("github withdrawal {}", review.id)).await?;
        if let Some((plan, caller)) = plan.zip(caller) {
            if plan.status == Status::Building || plan.status == Status::Failed {
                // The approval may yet be carried over, so this waits for a plan that can take it.
                return Ok(());
            }
            let (digest, note, accept) = Default::default();
            let new = NewReview { decision: Decision::Withdraw, digest, note, accept };
            refusal(self.service.review(&caller, &self.project.name, plan.id, new).await)?;
        }
        self.turn.memory.approvers.remove(&user.id);
        self.read_plan().await
    }
}
