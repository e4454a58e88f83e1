//! Promotes a pull request's plan when that is wanted and nothing stands in the way, then merges it.

use std::time::Duration;

use super::{Look, SOON, refusal};
use crate::domain::access::Action;
use crate::domain::plan::{NewPromotion, NewRebase, NewWithdrawal, Plan, Status};
use crate::domain::pull::{Taken, latest_decisions, preview_key};
use crate::domain::run::NewRun;
use crate::domain::words;
use crate::integrations::github;
use crate::service::{Caller, Result};

/// GitHub works out whether a branch can be merged within seconds, and sends no event.
const MOMENT: Duration = Duration::from_secs(3);

impl Look<'_> {
    pub(super) async fn deploy(&mut self) -> Result<()> {
        let Some(report) = self.report.clone() else { return Ok(()) };
        let (plan, project) = (&report.plan, &self.project.name);
        if plan.status == Status::Released {
            return self.follow_up(plan).await;
        }
        let commander = self.commander().await?;
        let decisions = latest_decisions(&self.reviews);
        let latest: Vec<_> = decisions.iter().map(|(_, review)| *review).collect();
        let is_approved = self.turn.memory.is_approved(&report, &latest);
        if plan.status == Status::Stale {
            let is_wanted = commander.is_some() || is_approved || self.has_new_review();
            return self.rebase(plan, is_wanted).await;
        }
        let is_first_try = self.turn.memory.promoted != Some(plan.id);
        let by_approval = is_approved && is_first_try && self.settings.deploys_on_approval();
        let is_open = plan.status == Status::Approved && report.missing.is_empty();
        if !Status::AT_THE_GATE.contains(&plan.status) {
            return Ok(());
        }
        if commander.is_none() && !by_approval {
            let next = match self.settings.deploy_command() {
                Some(command) => format!("A releaser deploys it by commenting `{command}`."),
                None if is_first_try => "It is deployed once someone approves this commit.".into(),
                None => {
                    "The deploy failed. A releaser can promote the plan again in Assent.".into()
                }
            };
            self.remarks.extend((is_open && self.turn.link.deploy).then_some(next));
            return Ok(());
        }

        let mut obstacles = self.situation(&decisions).obstacles();
        if is_open && obstacles.is_empty() {
            let (command, caller) = commander.unzip();
            let caller = caller.unwrap_or_else(|| self.bot());
            let promoted = self.service.promote(&caller, project, plan.id, NewPromotion::default());
            let Some(why) = refusal(promoted.await)? else {
                self.turn.memory.promoted = Some(plan.id);
                let (login, commit) = (caller.actor.person.sub, self.pull.head.sha.clone());
                self.turn
                    .memory
                    .commands
                    .extend(command.map(|id| (id, Taken { login, commit, refusal: None })));
                return self.read_plan().await;
            };
            obstacles.push(why);
        }
        if !is_open {
            obstacles.insert(0, "its gate is closed".into());
        }
        if plan.status == Status::Approved && self.turn.link.deploy {
            self.again = if self.pull.mergeable.is_none() { MOMENT } else { SOON };
        }
        self.remarks.push(format!("The deploy is held back: {}.", words::list(obstacles, "; ")));
        Ok(())
    }

    /// The comment by which a releaser has asked for this commit's deploy, until that is carried out.
    async fn commander(&mut self) -> Result<Option<(i64, Caller)>> {
        let Some(command) = self.settings.deploy_command() else { return Ok(None) };
        let memory = &self.turn.memory;
        let asking = self
            .comments
            .iter()
            .filter(|it| it.says(&command) && !memory.commands.contains_key(&it.id));
        let mut refused = None;
        for comment in asking.rev() {
            let Some(user) = &comment.user else { continue };
            let caller = self.caller(user, format!("github command {}", comment.id)).await?;
            let why = match caller.filter(|it| it.actor.may(&self.project.name, Action::Release)) {
                _ if !memory.has_shown_before(comment.created_at) => {
                    "it came before this commit's evidence"
                }
                None => "that GitHub user is not mapped to a releaser",
                Some(caller) => return Ok(Some((comment.id, caller))),
            };
            refused
                .get_or_insert(format!("`{command}` by `{}` does not count: {why}.", user.login));
        }
        self.remarks.extend(refused);
        Ok(None)
    }

    /// Only where someone is waiting, or each release would rebuild every open pull request.
    async fn rebase(&mut self, plan: &Plan, is_wanted: bool) -> Result<()> {
        let has_failed = self.turn.memory.setback.as_ref().is_some_and(|(id, _)| *id == plan.id);
        if is_wanted && !has_failed {
            let bot = self.bot();
            let rebased =
                self.service.rebase(&bot, &self.project.name, plan.id, NewRebase::default());
            self.turn.memory.setback = refusal(rebased.await)?.map(|why| (plan.id, why));
            self.read_plan().await?;
        }
        let environment = &plan.environment;
        self.remarks.push(match self.turn.memory.setback.as_ref().filter(|(id, _)| *id == plan.id) {
            Some((_, why)) => format!("`{environment}` has a newer release, and {why}."),
            None if is_wanted => format!("`{environment}` has a newer release, so the plan is made again."),
            None => format!("`{environment}` has a newer release. The next push or review makes the plan again."),
        });
        Ok(())
    }

    async fn follow_up(&mut self, plan: &Plan) -> Result<()> {
        if let Some(why) = self.situation(&[]).against_merging() {
            self.remarks.push(format!("The pull request should not be merged: {why}."));
            return Ok(());
        }
        if self.turn.memory.followed_up != Some(plan.id) {
            if self.settings.invalidate_environment_after_deploy {
                self.drop_preview().await?;
            }
            if self.settings.run_on_deploy_to_prod && self.turn.link.deploy {
                let bot = Caller {
                    idempotency_key: Some(format!("run after {}", plan.id)),
                    ..self.bot()
                };
                refusal(
                    self.service
                        .start_run(&bot, &plan.project, &plan.environment, NewRun::default())
                        .await,
                )?;
            }
            self.turn.memory.followed_up = Some(plan.id);
            self.wake_siblings().await?;
        }
        let Some(method) = self.settings.merge_method.filter(|_| self.turn.link.deploy) else {
            return Ok(());
        };
        let (key, head) = (&self.turn.key, self.pull.head.sha.clone());
        let others = self
            .service
            .store
            .read()
            .await?
            .unreleased_siblings(self.project.id, key, &head)
            .await?;
        if !others.is_empty() {
            self.remarks
                .push(format!("The merge waits for the deploy of {}.", words::names(others)));
            self.again = SOON;
            return Ok(());
        }
        // The check must pass first, since GitHub may require it.
        self.post_check().await?;
        match self.repository.merge(self.turn.number, &head, method).await {
            Ok(()) => {
                self.remarks.push("The pull request is merged.".into());
                self.again = Duration::ZERO;
            }
            Err(github::Error::Refused(_, why)) => {
                self.remarks.push(format!("GitHub refused the merge: {why}"));
                self.again = SOON;
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    async fn wake_siblings(&self) -> Result<()> {
        let mut db = self.service.store.read().await?;
        Ok(db.wake_pulls(self.turn.link.repository_id, &[self.turn.number]).await?)
    }

    /// The plan of a merged pull request stays, for a releaser to promote.
    pub(super) async fn clean_up(&mut self) -> Result<()> {
        self.drop_preview().await?;
        if self.pull.merged {
            self.remarks.push("The pull request is merged.".into());
            return Ok(());
        }
        let reason = "its pull request was closed".to_owned().try_into().ok();
        for key in [self.turn.key.clone(), preview_key(&self.turn.key)] {
            let plan = self.newest_plan(&key, None).await?;
            if let Some(plan) =
                plan.filter(|it| Status::OPEN.contains(&it.status) || it.status == Status::Stale)
            {
                let new = NewWithdrawal { reason: reason.clone() };
                refusal(self.service.withdraw(&self.bot(), &plan.project, plan.id, new).await)?;
            }
        }
        self.read_plan().await
    }

    async fn drop_preview(&self) -> Result<()> {
        if let Some(environment) = self.preview().await?.filter(|it| !it.pinned) {
            let bot = self.bot();
            refusal(
                self.service.delete_environment(&bot, &self.project.name, &environment.name).await,
            )?;
        }
        Ok(())
    }
}
