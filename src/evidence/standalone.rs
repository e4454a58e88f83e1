//! Audits that belong to no model: standalone ones, and those of sources.

use super::{Subject, audit, concurrently};
use crate::compiler::LooseAudit;
use crate::domain::finding::Finding;
use crate::domain::packet::AuditResult;
use crate::warehouse::{Error, Result};

/// Runs those that are new or edited, that read what the plan replaces, or that guard a source
/// from which it builds.
pub async fn check(subject: &Subject<'_>) -> Result<(Vec<AuditResult>, Vec<Finding>)> {
    let [released, proposed] =
        [subject.served, subject.candidate].map(|side| side.loose_audits(subject.time));
    let [released, proposed] =
        [released, proposed].map(|audits| audits.map_err(|e| Error::Refused(e.to_string())));
    let (released, proposed) = (released?, proposed?);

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
        audit::run(subject.warehouse, subject.login, loose.subject.as_ref(), &loose.audit)
    });
    let results = concurrently(subject.concurrency, work.collect()).await?;

    // A source has no owner here, so the finding goes to the model that would carry the fault on.
    let findings = results.iter().zip(due).filter_map(|(result, (_, model))| {
        let finding = audit::finding(result)?;
        let source =
            result.model.as_ref().map(|source| format!("on `{source}`, ")).unwrap_or_default();
        Some(Finding { model, message: format!("{source}{}", finding.message), ..finding })
    });
    let findings = findings.collect();
    Ok((results, findings))
}
