//! What is waiting for the caller, across projects.

use super::gate::report;
use super::{Caller, Result, Service, find_project};
use crate::domain::access::Action;
use crate::domain::inbox::InboxItem;
use crate::domain::page::{Page, Window};
use crate::domain::plan::{Plan, Status};

/// How many of the caller's plans, and of the latest releases, are recalled.
const RECENT: u16 = 8;

impl Service {
    /// The latest plans that the caller submitted or wrote, and the latest that anyone released, in
    /// the protected environments that the caller may read.
    pub async fn recent(&self, caller: &Caller) -> Result<(Vec<Plan>, Vec<Plan>)> {
        let (actor, mut db) = (&caller.actor, self.store.read().await?);
        let reading =
            actor.grants.iter().filter(|grant| Action::Read.roles().contains(&grant.role));
        let projects: Option<Vec<_>> = reading.map(|grant| grant.project.clone()).collect();
        let own = db.plans_by(&projects, &actor.person, RECENT).await?;
        Ok((own, db.released_plans(&projects, RECENT).await?))
    }

    pub async fn inbox(&self, caller: &Caller, window: Window) -> Result<Page<InboxItem>> {
        let (actor, mut db) = (&caller.actor, self.store.read().await?);
        let kept = self.settings.retention.rollback;
        let (mut items, mut last) = (vec![], None);
        for (position, plan) in db.waiting_plans(actor.projects(), kept, window.before).await? {
            if !actor.may(&plan.project, Action::Read) {
                continue;
            }
            let project = find_project(&mut db, &plan.project).await?;
            // Old break-glasses pile up, and their packets are large.
            if let Some(glass) = plan.break_glass.as_ref().filter(|_| plan.release.is_some())
                && glass
                    .unreviewed(&db.reviews(plan.id).await?, project.allow_self_approval)
                    .is_empty()
            {
                continue;
            }
            let report = report(&mut db, &project, plan).await?;
            // Nothing is owed for one that has been rolled back.
            if report.plan.status == Status::Released && report.missing.is_empty() {
                continue;
            }
            let Some(item) = InboxItem::of(report, actor, project.allow_self_approval) else {
                continue;
            };
            if items.len() == usize::from(window.limit) {
                return Ok(Page { items, next: last });
            }
            items.push(item);
            last = Some(position.to_string());
        }
        Ok(Page { items, next: None })
    }
}
