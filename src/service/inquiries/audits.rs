//! Runs an environment's released audits on the rows that it serves now.

use std::time::Duration;

use super::queue;
use crate::compiler::{LooseAudit, Name, RenderedAudit};
use crate::domain::DateTime;
use crate::domain::access::Action;
use crate::domain::id::InquiryId;
use crate::domain::inquiry::{AuditReport, AuditScope, InquiryKind, NewAudit};
use crate::domain::job::Fence;
use crate::domain::lineup::{Lineup, Overlays, When};
use crate::domain::log::Act;
use crate::domain::packet::{AuditOutcome, AuditResult};
use crate::domain::run::RunStatus;
use crate::evidence::{audit, concurrently};
use crate::service::builder::failed;
use crate::service::projects::find_environment;
use crate::service::{Caller, Error, Result, Service, find_project};
use crate::warehouse::Login;

impl Service {
    pub async fn start_audit(
        &self,
        caller: &Caller,
        project: &str,
        environment: &str,
        NewAudit { select }: NewAudit,
    ) -> Result<AuditReport> {
        let project = self.enter(caller, project, Action::Submit).await?;
        let found = find_environment(&mut self.store.read().await?, &project, environment).await?;
        let code = self.released_code(project.id, found.release).await?;
        code.select(&select).map_err(|cause| Error::invalid("/select", cause))?;
        let request = AuditScope { environment: found.name, select };
        let act = Act::within(&project.name, "start_audit").with(&request);
        self.change(caller, act, async |db| {
            let inquiry = queue(db, caller, &project, InquiryKind::Audit, &request).await?;
            Ok(AuditReport { inquiry, request: request.clone(), passed: None, audits: vec![] })
        })
        .await
    }

    /// Waits up to `wait` while the audits are going on.
    pub async fn audit(
        &self,
        caller: &Caller,
        project: &str,
        id: InquiryId,
        wait: Duration,
    ) -> Result<AuditReport> {
        self.enter(caller, project, Action::Read).await?;
        let read = || async {
            let found = self.store.read().await?.audit(id).await?;
            let found = found.filter(|report| report.inquiry.project == project);
            found.ok_or_else(|| Error::NotFound(format!("`{project}` has no audit {id}")))
        };
        let mut report = self
            .settled(id.0, wait, read, |report| report.inquiry.status == RunStatus::Running)
            .await?;
        if !caller.sees_restricted(project) {
            report.audits.iter_mut().for_each(AuditResult::redact);
        }
        Ok(report)
    }

    pub(in crate::service) async fn perform_audit(
        &self,
        fence: Fence,
        id: InquiryId,
    ) -> Result<()> {
        let mut db = self.store.read().await?;
        let AuditReport { inquiry, request, .. } =
            db.audit(id).await?.ok_or_else(|| Error::internal("a job has no audit"))?;
        let project = find_project(&mut db, &inquiry.project).await?;
        let environment = find_environment(&mut db, &project, &request.environment).await?;
        drop(db);

        let lineup = self.lineup(project.id, environment.release).await?;
        let audits = render(&lineup, &request.select, inquiry.created_at)?;
        let secrets = &self.secrets(&project, &[&lineup.code]).await?;
        let warehouse = &*self.warehouse_for(&project, secrets).await?;
        let work = audits
            .iter()
            .map(|(on, audit)| audit::run(warehouse, Login::Builder, secrets, on.as_ref(), audit));
        let results = concurrently(warehouse.concurrency(), work.collect()).await?;
        let passed =
            results.iter().all(|it| !it.blocking || matches!(it.outcome, AuditOutcome::Passed));

        let mut db = self.store.begin().await?;
        db.finish(fence).await?;
        db.finish_audit(id, passed, &results).await?;
        Ok(db.commit().await?)
    }
}

/// Each audit with the model or source that it is on. They see all of a table at once.
fn render(
    lineup: &Lineup,
    selectors: &[String],
    time: DateTime,
) -> Result<Vec<(Option<Name>, RenderedAudit)>> {
    let (code, overlays) = (&lineup.code, Overlays::new());
    let renderer = lineup.renderer(When::at(time), &overlays);
    let selected = code.select(selectors).map_err(Error::Failed)?;
    let mut audits = vec![];
    for model in code.models().filter(|model| selected.contains(&model.name)) {
        let own = renderer.audits(code, &model.name, None).map_err(failed)?;
        audits.extend(own.into_iter().map(|audit| (Some(model.name.clone()), audit)));
    }
    let is_selected = |loose: &LooseAudit| {
        let fed = loose.subject.iter().flat_map(|source| code.project.graph.downstream(source));
        selectors.is_empty() || loose.reads.iter().chain(fed).any(|model| selected.contains(model))
    };
    let loose = renderer.loose_audits().map_err(failed)?.into_iter().filter(is_selected);
    audits.extend(loose.map(|loose| (loose.subject, loose.audit)));
    Ok(audits)
}
