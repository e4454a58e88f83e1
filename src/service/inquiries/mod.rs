//! Diffs and audits on demand. They only read, as the builder, so they take no environment's lock.

mod audits;
mod diffs;
mod rules;
mod tables;

use serde::Serialize;
use uuid::Uuid;

use super::{Caller, Result, now};
use crate::domain::inquiry::{Inquiry, InquiryKind};
use crate::domain::job::Task;
use crate::domain::project::Project;
use crate::domain::run::RunStatus;
use crate::store::Db;

async fn queue(
    db: &mut Db,
    caller: &Caller,
    project: &Project,
    kind: InquiryKind,
    request: &(impl Serialize + Sync),
) -> Result<Inquiry> {
    let inquiry = Inquiry {
        id: Uuid::new_v4().into(),
        project: project.name.clone(),
        status: RunStatus::Running,
        error: None,
        starter: caller.actor.person.clone(),
        created_at: now(),
        finished_at: None,
    };
    let task = match kind {
        InquiryKind::Diff => Task::Diff(inquiry.id),
        InquiryKind::Audit => Task::Audit(inquiry.id),
    };
    db.insert_inquiry(project.id, kind, &inquiry, request).await?;
    db.enqueue(project.id, task, None).await?;
    Ok(inquiry)
}
