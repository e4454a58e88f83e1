//! A plan as one person needs to see it: what they may do, and what is new to them.

use std::collections::BTreeSet;
use std::time::Duration;

use super::plans::find_plan;
use super::{Caller, Fate, Result, Service, now};
use crate::domain::access::Action;
use crate::domain::allowed::Allowed;
use crate::domain::code::Code;
use crate::domain::id::PlanId;
use crate::domain::impact::Impact;
use crate::domain::packet::FileDiff;
use crate::domain::plan::{Plan, PlanReport};
use crate::domain::project::Project;
use crate::domain::review::Decision;
use crate::domain::since::{self, Seen, Since};
use crate::evidence::unified;

pub struct Briefing {
    pub report: PlanReport,
    pub allowed: Allowed,
    pub impact: Impact,
    pub since: Option<Since>,
    /// The newest plan of its line, if that is another.
    pub successor: Option<Plan>,
    /// Why its environment takes no release now.
    pub frozen: Option<String>,
    /// Of its release, if it has one.
    pub fate: Option<Fate>,
}

impl Service {
    /// Unless `seen` is given, what is new is told from the caller's last review in the plan's line.
    pub async fn briefing(
        &self,
        caller: &Caller,
        project: &str,
        id: PlanId,
        seen: Option<Seen>,
    ) -> Result<Briefing> {
        let report = self.plan(caller, project, id, Duration::ZERO).await?;
        let (project, plan) = (self.enter(caller, project, Action::Read).await?, &report.plan);
        let mut db = self.store.read().await?;
        let environment = db.environment(project.id, &plan.environment).await?;
        let protected = environment.as_ref().is_some_and(|it| it.protected);
        let frozen = environment.and_then(|it| it.frozen(now()));
        let (successor, reviews) = (db.successor(id).await?, db.reviews(id).await?);
        drop(db);
        let allowed = Allowed::of(&report, &caller.actor, protected, project.allow_self_approval);
        let (mut impact, mut since) = (Impact::default(), None);
        if plan.digest.is_some() {
            let released = self.released_code(project.id, plan.base_release).await?;
            let proposed = self.code_of(project.id, plan).await?;
            impact = Impact::of(&report.packet, &released, &proposed);
            // A question about new evidence must not cost an owner the view of what is new.
            let own = || reviews.iter().rev().filter(|it| it.reviewer.is(&caller.actor.person));
            let last = own()
                .find(|it| matches!(it.decision, Decision::Approve | Decision::Reject))
                .or_else(|| own().find(|it| it.decision == Decision::Comment));
            let last = last.filter(|review| Some(review.digest) != plan.digest);
            if let Some(seen) = seen.or(last.map(|it| Seen { plan: it.plan_id, at: it.created_at }))
            {
                since = Some(self.since(&project, seen, &report, &proposed).await?);
            }
        }
        let fate = match plan.release {
            Some(number) => Some(self.fate(caller, &project.name, number).await?),
            None => None,
        };
        Ok(Briefing { report, allowed, impact, since, successor, frozen, fate })
    }

    async fn since(
        &self,
        project: &Project,
        seen: Seen,
        report: &PlanReport,
        code: &Code,
    ) -> Result<Since> {
        let mut db = self.store.read().await?;
        let earlier = find_plan(&mut db, project, seen.plan).await?;
        let (before, after) = (db.packet(seen.plan).await?.unwrap_or_default(), &report.packet);
        let files = db.files(project.id, earlier.bundle).await?;
        // Only files that one of the packets shows, so that a rebase does not bring in other people's.
        let edited = before.changes.iter().chain(&after.changes).filter(|it| it.sql_diff.is_some());
        let edited = edited.filter_map(|change| Some(&code.model(&change.model)?.file));
        let others = || before.files.iter().chain(&after.files);
        let mut paths: BTreeSet<_> = edited.chain(others().map(|file| &file.path)).collect();
        paths.retain(|path| !others().any(|file| file.restricted && file.path == **path));
        let edits = paths.into_iter().filter_map(|path| {
            let [old, new] =
                [&files, &code.files].map(|side| side.get(path).map_or("", String::as_str));
            Some(FileDiff { path: path.clone(), diff: unified(path, old, new)?, restricted: false })
        });
        Ok(Since { seen, news: since::news(seen, &before, after), edits: edits.collect() })
    }
}
