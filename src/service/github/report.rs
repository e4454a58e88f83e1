//! The bot's one comment and its check, each written only when it has something new to say.

use super::Look;
use crate::compiler::Digest;
use crate::domain::document::{Document, Tone};
use crate::domain::environment::Environment;
use crate::domain::pull::{Comment, Posted, latest_decisions, preview_key};
use crate::integrations::github::{CheckRun, MAX_TEXT_BYTES};
use crate::service::Result;

impl Look<'_> {
    /// Several projects may share a pull request, so each has its own.
    fn marker(&self) -> String {
        format!("<!-- assent:{} -->", self.project.name)
    }

    fn own_comment(&self) -> Option<&Comment> {
        let marker = self.marker();
        self.comments.iter().find(|it| it.is_from(&self.app.id) && it.body.starts_with(&marker))
    }

    pub(super) fn check_own_comment(&mut self) {
        let standing = self.own_comment().map(|comment| Digest::of(&comment.body));
        if standing != self.turn.memory.comment.as_ref().map(|posted| posted.stored) {
            self.turn.memory.forget_shown();
        }
    }

    /// The pull request's own environment, while it is there.
    pub(super) async fn preview(&self) -> Result<Option<Environment>> {
        let Some(plan) = self.newest_plan(&preview_key(&self.turn.key), None).await? else {
            return Ok(None);
        };
        let found = self
            .service
            .store
            .read()
            .await?
            .environment(self.project.id, &plan.environment)
            .await?;
        Ok(found.filter(|it| !it.deleted && !it.protected))
    }

    pub(super) async fn show(&mut self) -> Result<()> {
        // The check first: a pass that is no longer true is worse than an old comment.
        if self.pull.is_open() {
            self.post_check().await?;
        }
        let text = self.comment_text().await?;
        let sent = Digest::of(&text);
        if self.turn.memory.comment.as_ref().is_some_and(|posted| posted.sent == sent) {
            return Ok(());
        }
        let old = self.own_comment().map(|comment| comment.id);
        let comment = self.repository.comment(self.turn.number, old, &text).await?;
        self.turn.memory.comment = Some(Posted { sent, stored: Digest::of(&comment.body) });
        if let Some(report) = &self.report {
            self.turn.memory.show(report, comment.updated_at);
        }
        Ok(())
    }

    async fn comment_text(&self) -> Result<String> {
        let (project, commit) = (&self.project.name, &self.pull.head.sha);
        let mut head = format!("{}\n### Assent: `{project}` at `{commit:.7}`\n\n", self.marker());
        let mut remarks = self.remarks.clone();
        let is_spent = !self.pull.is_open()
            || self.report.as_ref().is_some_and(|it| it.plan.release.is_some());
        if let Some(preview) = self.preview().await?.filter(|it| it.release.is_some() && !is_spent)
        {
            remarks.push(format!("Its views are in the environment `{}`.", preview.name));
        }
        let page = match &self.report {
            Some(report) => {
                let url = self.service.links().plan(project, report.plan.id);
                head += &format!("[Open the plan]({url})\n\n");
                Document::of_pull(
                    report,
                    &remarks,
                    self.turn.link.values && self.pull.base.repo.private,
                )
            }
            None => {
                let mut page = Document::default();
                page.line(Tone::Plain, "CI has not submitted a plan for this commit.");
                remarks.iter().for_each(|remark| page.line(Tone::Plain, remark));
                page
            }
        };
        let rest = "The rest is too long for a comment. The plan's page has it all.";
        Ok(format!("{head}{}", page.markdown_within(MAX_TEXT_BYTES - head.len(), rest)))
    }

    pub(super) async fn post_check(&mut self) -> Result<()> {
        let Self { turn, pull, report, project, .. } = &*self;
        let (conclusion, title) = self.situation(&latest_decisions(&self.reviews)).conclusion();
        let url = report.as_ref().map(|it| self.service.links().plan(&project.name, it.plan.id));
        let said = Digest::of(format!("{conclusion:?} {title} {url:?}"));
        if turn.memory.check == Some(said) {
            return Ok(());
        }
        let run = CheckRun {
            name: &format!("Assent / {}", project.name),
            commit: &pull.head.sha,
            conclusion,
            title: &title,
            summary: "The evidence is in Assent's comment on the pull request, and on the plan's page.",
            url: url.as_deref(),
        };
        self.repository.check(&run).await?;
        self.turn.memory.check = Some(said);
        // Branch protection may have been waiting for just this.
        if self.pull.mergeable_state == "blocked" {
            self.again = self.again.min(std::time::Duration::from_secs(3));
        }
        Ok(())
    }
}
