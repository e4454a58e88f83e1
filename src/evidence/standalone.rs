//! Audits that belong to no model: standalone ones, and those of sources.

use super::{Subject, audit, concurrently, unrendered};
use crate::compiler::LooseAudit;
use crate::domain::finding::Finding;
use crate::domain::lineup::{Lineup, Overlays, When};
use crate::domain::packet::AuditResult;
use crate::warehouse::Result;

/// Runs those that are new or edited, that read what the plan replaces, or that guard a source
/// from which it builds.
pub async fn check(subject: &Subject<'_>) -> Result<(Vec<AuditResult>, Vec<Finding>)> {
    let render = |side: &Lineup| {
        side.renderer(When::at(subject.time), &Overlays::new()).loose_audits().map_err(unrendered)
    };
    let (released, proposed) = (render(subject.served)?, render(subject.candidate)?);

    let graph = &subject.candidate.code.project.graph;
    let reached = |audit: &LooseAudit| {
        let readers = audit.subject.iter().flat_map(|source| graph.children(source));
        audit.reads.iter().chain(readers).find(|model| subject.replaces(model)).cloned()
    };
    let is_new = |audit: &LooseAudit| {
        released.iter().all(|old| {
            (old.audit.code, old.audit.blocking, &old.subject)
                != (audit.audit.code, audit.audit.blocking, &audit.subject)
        })
    };
    let due: Vec<_> = proposed
        .iter()
        .map(|audit| (audit, reached(audit)))
        .filter(|(a, model)| model.is_some() || is_new(a))
        .collect();
    let work = due.iter().map(|(loose, _)| {
        audit::run(
            subject.warehouse,
            subject.login,
            subject.secrets,
            loose.subject.as_ref(),
            &loose.audit,
        )
    });
    let results = concurrently(subject.concurrency, work.collect()).await?;

    // A source has no owner here, so the finding goes to the model that would carry the fault on.
    let findings = results.iter().zip(due).filter_map(|(result, (_, model))| {
        let finding = audit::finding(result)?;
        let source =
            result.model.as_ref().map(|source| format!("on `{source}`, ")).unwrap_or_default();
        Some(Finding { model, message: format!("{source}{}", finding.message), ..finding })
    });
    let mut findings: Vec<_> = findings.collect();

    for (old, source) in released.iter().filter_map(|old| Some((old, old.subject.as_ref()?))) {
        let on_source =
            proposed.iter().filter(|new| new.subject == old.subject).map(|new| new.audit.clone());
        let Some(how) = audit::weakening(&old.audit, &Vec::from_iter(on_source)) else { continue };
        let result =
            audit::run(subject.warehouse, subject.login, subject.secrets, Some(source), &old.audit)
                .await?;
        for reader in graph.children(source) {
            findings.extend(audit::weakened(Some(reader), &old.audit, how, Some(&result)));
        }
    }
    Ok((results, findings))
}
