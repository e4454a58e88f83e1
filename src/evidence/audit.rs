//! Audits: the proposed ones, and the released ones that the plan weakens or removes.

use std::collections::BTreeSet;

use super::{Subject, concurrently};
use crate::compiler::{Diagnostic, Name, RenderedAudit};
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::packet::{AuditOutcome, AuditResult};
use crate::domain::words;
use crate::warehouse::{Error, Login, Result, Warehouse, refusal};

/// Every model whose code, checks or inputs the plan changes, even where its table is reused.
pub(super) fn scope<'a>(subject: &Subject<'a>) -> Vec<&'a Name> {
    let project = &subject.candidate.code.project;
    let changed: BTreeSet<_> =
        subject.comparison.changes.iter().map(|change| &change.model).collect();
    let models = subject.candidate.code.models().filter(|model| {
        changed.contains(&model.name)
            || subject.replaces(&model.name)
            || project.graph.parents(&model.name).iter().any(|parent| subject.replaces(parent))
            || project.audit_reads(model).iter().any(|read| subject.replaces(read))
    });
    models.map(|model| &model.name).collect()
}

/// Whether its audits read only a table of the plan's own, which only an audited build can change.
pub(super) fn is_settled(subject: &Subject, name: &Name) -> bool {
    let code = &subject.candidate.code;
    code.model(name).zip(subject.candidate.snapshots.get(name)).is_some_and(|(model, snapshot)| {
        snapshot.plan_id == subject.plan.id
            && model.kind.has_table()
            && code.project.audit_reads(model).is_empty()
    })
}

pub(super) async fn check(
    subject: &Subject<'_>,
    models: &[&Name],
) -> Result<(Vec<AuditResult>, Vec<Finding>)> {
    let work = models.iter().map(|model| check_model(subject, model)).collect();
    let (results, findings): (Vec<_>, Vec<_>) =
        concurrently(subject.concurrency, work).await?.into_iter().unzip();
    Ok((results.concat(), findings.concat()))
}

pub async fn run(
    warehouse: &dyn Warehouse,
    login: Login,
    model: Option<&Name>,
    audit: &RenderedAudit,
) -> Result<AuditResult> {
    let outcome = match refusal(warehouse.failing_rows(login, &audit.sql).await)? {
        Ok(failing) if failing.rows == 0 => AuditOutcome::Passed,
        Ok(failing) => AuditOutcome::Failed(failing),
        Err(error) => AuditOutcome::Error { error },
    };
    Ok(AuditResult {
        model: model.cloned(),
        audit: audit.label.clone(),
        blocking: audit.blocking,
        outcome,
    })
}

/// `None` if it passed. A blocking audit that could not run has not passed, so it blocks.
pub fn finding(result: &AuditResult) -> Option<Finding> {
    let grade = match (&result.outcome, result.blocking) {
        (_, true) => Grade::Blocked,
        (AuditOutcome::Error { .. }, false) => Grade::Suspicious,
        (_, false) => Grade::Review,
    };
    let message = format!("the audit `{}` {}", result.audit, trouble(&result.outcome)?);
    Some(Finding::new(Check::Audit, grade, result.model.as_ref(), &result.audit, message))
}

fn trouble(outcome: &AuditOutcome) -> Option<String> {
    match outcome {
        AuditOutcome::Passed => None,
        AuditOutcome::Failed(failing) => {
            Some(format!("fails on {}", words::count(failing.rows, "row")))
        }
        AuditOutcome::Error { error } => Some(format!("could not run: {error}")),
    }
}

async fn check_model(
    subject: &Subject<'_>,
    model: &Name,
) -> Result<(Vec<AuditResult>, Vec<Finding>)> {
    let Subject { warehouse, login, served, candidate, time, .. } = *subject;
    let unrendered = |error: Diagnostic| Error::Refused(error.to_string());
    let proposed = candidate.audits(&candidate.code, model, time, None).map_err(unrendered)?;
    let released = served.audits(&served.code, model, time, None).map_err(unrendered)?;

    let (mut results, mut findings) = (vec![], vec![]);
    for audit in &proposed {
        let result = run(warehouse, login, Some(model), audit).await?;
        let mut found = finding(&result);
        // An owner who already lives with a failing audit is asked only if it gets worse.
        if let Some(found) = found.as_mut().filter(|found| found.grade == Grade::Review)
            && let Some(same) = released.iter().find(|old| old.code == audit.code)
            && let AuditOutcome::Failed(before) =
                run(warehouse, login, Some(model), same).await?.outcome
            && matches!(&result.outcome, AuditOutcome::Failed(now) if now.rows <= before.rows)
        {
            found.grade = Grade::Expected;
            found.message += &format!("; it fails on {} today", words::number(before.rows));
        }
        findings.extend(found);
        results.push(result);
    }

    let on_candidate = candidate.audits(&served.code, model, time, None).map_err(unrendered)?;
    for old in &released {
        let kept = proposed.iter().find(|new| new.code == old.code);
        let how = match kept {
            Some(_)
                if proposed
                    .iter()
                    .any(|new| new.code == old.code && new.blocking >= old.blocking) =>
            {
                continue;
            }
            Some(_) => "makes non-blocking",
            None if proposed.iter().any(|new| new.name == old.name) => "changes",
            None => "removes",
        };
        let message = format!("the plan {how} the audit `{}`", old.label);
        findings.push(Finding::new(Check::Rule, Grade::Review, Some(model), &old.label, message));

        let Some(audit) = on_candidate.iter().find(|audit| audit.code == old.code) else {
            continue;
        };
        if let Some(trouble) = trouble(&run(warehouse, login, Some(model), audit).await?.outcome) {
            let message =
                format!("the released audit `{}`, which the plan {how}, {trouble}", old.label);
            let subject = format!("released {}", old.label);
            findings.push(Finding::new(
                Check::Audit,
                Grade::Suspicious,
                Some(model),
                &subject,
                message,
            ));
        }
    }
    Ok((results, findings))
}
