//! What is waiting for the caller, across projects.

use super::gate::report;
use super::{Caller, Result, Service, find_project};
use crate::domain::access::Action;
use crate::domain::inbox::InboxItem;
use crate::domain::page::{Page, Window};
use crate::domain::plan::Status;

impl Service {
    pub async fn inbox(&self, caller: &Caller, window: Window) -> Result<Page<InboxItem>> {
        let (actor, mut db) = (&caller.actor, self.store.read().await?);
        let kept = self.settings.retention.rollback;
        let (mut items, mut last) = (vec![], None);
        for (position, plan) in db.waiting_plans(actor.projects(), kept, window.before).await? {
            if !actor.may(&plan.project, Action::Read) {
                continue;
            }
            let project = find_project(&mut db, &plan.project).await?;
            let report = report(&mut db, &project, plan).await?;
            // Nothing is owed for a break-glass that has been reviewed or rolled back.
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
