//! Whether a pull request's check passes, and what holds its deploy back.

use super::{Account, Link, Pull, PullReview, ReviewState};
use crate::compiler::BotSettings;
use crate::domain::plan::{PlanReport, Status};
use crate::domain::words;

pub struct Situation<'a> {
    pub link: &'a Link,
    pub settings: &'a BotSettings,
    pub pull: &'a Pull,
    /// Each user's last decision.
    pub decisions: &'a [(&'a Account, &'a PullReview)],
    /// The plan of the head commit, once CI has submitted it.
    pub report: Option<&'a PlanReport>,
    /// That plan went live, and was rolled back.
    pub is_undone: bool,
}

/// GitHub lets `neutral` and `skipped` satisfy a required check, so neither can be said here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    Pending,
    Success,
    Failure,
}

impl Situation<'_> {
    /// With a title for the check.
    pub fn conclusion(&self) -> (Conclusion, String) {
        use Conclusion::*;
        let Some(PlanReport { plan, missing, .. }) = self.report else {
            return (Pending, "Waiting for CI to submit this commit's plan".into());
        };
        let lack = self.lacking_approver().or(missing.first().cloned());
        match (plan.status, lack) {
            (Status::Building, _) => (Pending, "Building the plan".into()),
            (Status::Released, _) if self.is_undone => (Failure, "Rolled back".into()),
            (Status::Released, _) => (Success, format!("Live in {}", plan.environment)),
            (Status::Approved | Status::Promoting, None) => (Success, "The gate is open".into()),
            (Status::Blocked, _) => (Failure, "Blocked".into()),
            (
                Status::Approved | Status::Promoting | Status::InReview | Status::Rejected,
                Some(lack),
            ) => (Failure, words::brief(&lack.replace('`', ""), 200)),
            (status, _) => (Failure, format!("The plan is {}", words::phrase(&status))),
        }
    }

    /// Every true reason not to deploy now, apart from those that the gate gives itself.
    pub fn obstacles(&self) -> Vec<String> {
        let (Self { link, settings, pull, .. }, base) = (self, &self.pull.base);
        let is_blocked = settings.check_if_blocked_on_deploy_to_prod
            && pull.mergeable_state == "blocked"
            // Until then, it may be this very check that blocks it.
            && self.conclusion().0 == Conclusion::Success;
        let obstacles = [
            (
                !link.deploy,
                "the bot may not deploy this project, so a releaser promotes the plan".into(),
            ),
            (pull.draft, "the pull request is a draft".into()),
            (pull.mergeable == Some(false), format!("the branch conflicts with `{}`", base.branch)),
            (
                pull.mergeable.is_none(),
                "GitHub has not yet said whether the branch can be merged".into(),
            ),
            (is_blocked, "GitHub's branch protection blocks the merge".into()),
        ];
        let obstacles = obstacles.into_iter().filter(|(holds, _)| *holds).map(|(_, why)| why);
        self.other_base().into_iter().chain(obstacles).chain(self.lacking_approver()).collect()
    }

    /// Why a pull request whose plan went live is not to be merged.
    pub fn against_merging(&self) -> Option<String> {
        let undone = "its release was rolled back";
        self.is_undone.then(|| undone.into()).or_else(|| self.other_base())
    }

    fn other_base(&self) -> Option<String> {
        let base = &self.pull.base;
        let branch = self.settings.prod_branch_name.as_ref().unwrap_or(&base.repo.default_branch);
        (base.branch != *branch)
            .then(|| format!("the pull request is for `{}`, and not `{branch}`", base.branch))
    }

    fn lacking_approver(&self) -> Option<String> {
        let required = &self.settings.required_approvers;
        let has_approved = self.decisions.iter().any(|(user, review)| {
            required.contains(&user.login.to_lowercase())
                && review.state == ReviewState::Approved
                && review.commit_id.as_ref() == Some(&self.pull.head.sha)
        });
        (!required.is_empty() && !has_approved).then(|| {
            format!(
                "the config asks for an approval of this commit from {}",
                words::list(required, " or ")
            )
        })
    }
}
