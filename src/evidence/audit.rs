//! Audits: the proposed ones, and the released ones that the plan weakens or removes.

use super::{Subject, preview, rowset, unrendered};
use crate::compiler::{Name, RenderedAudit};
use crate::domain::code::Code;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::interval::Interval;
use crate::domain::lineup::{Lineup, Overlays, When};
use crate::domain::packet::{AuditOutcome, AuditResult, FailingRows};
use crate::domain::secrets::Secrets;
use crate::domain::words;
use crate::warehouse::{Login, Result, Slice, Warehouse, refusal};

/// Every model whose code, checks or inputs the plan changes, even where its table is reused.
pub(super) fn scope<'a>(subject: &Subject<'a>) -> Vec<&'a Name> {
    let project = &subject.candidate.code.project;
    let models = subject.candidate.code.models().filter(|model| {
        // A time-range model's audits saw each batch as it came, and its rows have not changed.
        let follows_parents = Slice::of(model, Interval::ALL).is_none();
        subject.change(&model.name).is_some()
            || subject.replaces(&model.name)
            || (follows_parents
                && project.graph.parents(&model.name).iter().any(|parent| subject.replaces(parent)))
            || project.audit_reads(model).iter().any(|read| subject.replaces(read))
    });
    models.map(|model| &model.name).collect()
}

/// Whether its audits read only a table of the plan's own, which only catching up can change.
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
        subject.step("auditing", work).await?.into_iter().unzip();
    Ok((results.concat(), findings.concat()))
}

pub async fn run(
    warehouse: &dyn Warehouse,
    login: Login,
    secrets: &Secrets,
    model: Option<&Name>,
    audit: &RenderedAudit,
) -> Result<AuditResult> {
    let outcome = match refusal(warehouse.failing_rows(login, &audit.sql).await)? {
        Ok(failing) if failing.rows == 0 => AuditOutcome::Passed,
        Ok(failing) => {
            let restricted = secrets.in_query(&audit.written, &failing.columns);
            AuditOutcome::Failed(FailingRows { restricted, ..failing })
        }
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

/// What audits look at, one part at a time: a batch's range of a time-range model, as in a run, or else all rows.
struct Part {
    when: When,
    rows: Option<String>,
}

async fn parts(subject: &Subject<'_>, lineup: &Lineup, name: &Name) -> Result<Vec<Part>> {
    let (time, whole) = (subject.time, When::at(subject.time));
    let model = lineup.code.model(name).filter(|model| Slice::of(model, Interval::ALL).is_some());
    let Some((model, table)) = model.zip(rowset(lineup, name, whole)?) else {
        return Ok(vec![Part { when: whole, rows: None }]);
    };
    let is_candidate = std::ptr::eq(lineup, subject.candidate);
    if let Some(interval) = preview::interval(subject, name).filter(|_| is_candidate)
        && let Ok(Some(rows)) = refusal(preview::rows(subject, lineup, name, interval).await)?
    {
        return Ok(vec![Part { when: When { time, interval }, rows: Some(rows.sql) }]);
    }
    let built = || {
        lineup
            .relation(name)
            .and_then(|table| subject.tables.get(table))
            .map(|it| it.intervals.clone())
    };
    let is_partly_new =
        subject.choices.forward_only.contains(name) || subject.patches.contains_key(name);
    let intervals =
        if is_partly_new { subject.computed(name) } else { built().unwrap_or_default() };
    let size = model.kind.incremental().and_then(|options| options.batch_size);
    let mut batches: Vec<_> =
        intervals.iter().flat_map(|gap| gap.split(model.schedule.unit, size)).collect();
    // Rows of an unfinished interval are audited with the last whole one.
    if let Some(last) =
        batches.last_mut().filter(|_| model.schedule.allow_partials && !is_partly_new)
    {
        last.end = last.end.max(time);
    }
    if batches.is_empty() {
        batches.push(whole.interval);
    }
    let parts =
        batches.into_iter().filter_map(|interval| Slice::of(model, interval)).map(|slice| {
            let in_range = subject.warehouse.condition(&slice, &table.columns)?;
            let rows = Some(format!("(SELECT * FROM {} AS model WHERE {in_range})", table.sql));
            Ok(Part { when: When { time, interval: slice.interval }, rows })
        });
    parts.collect()
}

/// One model's audits under some code, on some lineup's rows: for each part, a list of them.
struct Audits(Vec<Vec<RenderedAudit>>);

impl Audits {
    fn of(lineup: &Lineup, code: &Code, model: &Name, parts: &[Part]) -> Result<Self> {
        let rendered = parts.iter().map(|part| {
            lineup.renderer(part.when, &Overlays::new()).audits(code, model, part.rows.clone())
        });
        rendered.collect::<std::result::Result<_, _>>().map(Self).map_err(unrendered)
    }

    fn list(&self) -> &[RenderedAudit] {
        self.0.first().map_or(&[], Vec::as_slice)
    }

    /// Runs the one that is `like` another on every part, and adds up its failing rows.
    async fn run(
        &self,
        subject: &Subject<'_>,
        model: &Name,
        like: &RenderedAudit,
    ) -> Result<Option<AuditResult>> {
        let mut total: Option<AuditResult> = None;
        for part in &self.0 {
            let Some(audit) = part.iter().find(|audit| audit.code == like.code) else { continue };
            let result = AuditResult {
                blocking: like.blocking,
                ..run(subject.warehouse, subject.login, subject.secrets, Some(model), audit).await?
            };
            match (total.as_mut().map(|total| &mut total.outcome), &result.outcome) {
                (Some(AuditOutcome::Failed(sum)), AuditOutcome::Failed(more)) => {
                    sum.rows += more.rows
                }
                (None | Some(AuditOutcome::Passed), _) => total = Some(result),
                _ => {}
            }
        }
        Ok(total)
    }
}

async fn check_model(
    subject: &Subject<'_>,
    model: &Name,
) -> Result<(Vec<AuditResult>, Vec<Finding>)> {
    let Subject { served, candidate, .. } = *subject;
    let new_parts = parts(subject, candidate, model).await?;
    let proposed = Audits::of(candidate, &candidate.code, model, &new_parts)?;
    let released = Audits::of(served, &served.code, model, &parts(subject, served, model).await?)?;

    let (mut results, mut findings) = (vec![], vec![]);
    // A time-range table's audits have seen each of its batches, and cannot be asked about all at once.
    let has_seen_rows = candidate.code.model(model).is_some_and(|it| {
        let reads_new_rows =
            candidate.code.project.audit_reads(it).iter().any(|read| subject.replaces(read));
        Slice::of(it, Interval::ALL).is_some()
            && !(subject.replaces(model)
                || subject.choices.forward_only.contains(model)
                || reads_new_rows)
    });
    let is_old = |new: &RenderedAudit| {
        released.list().iter().any(|old| old.code == new.code && old.blocking >= new.blocking)
    };
    for audit in proposed.list().iter().filter(|audit| !(has_seen_rows && is_old(audit))) {
        let Some(result) = proposed.run(subject, model, audit).await? else { continue };
        let mut found = finding(&result);
        // An owner who already lives with a failing audit is asked only if it gets worse.
        if let Some(found) = found.as_mut().filter(|found| found.grade == Grade::Review)
            && let Some(AuditOutcome::Failed(before)) =
                released.run(subject, model, audit).await?.map(|it| it.outcome)
            && matches!(&result.outcome, AuditOutcome::Failed(now) if now.rows <= before.rows)
        {
            found.grade = Grade::Expected;
            found.message += &format!("; it fails on {} today", words::number(before.rows));
        }
        findings.extend(found);
        results.push(result);
    }

    // A model that goes takes its audits with it; its removal is the finding.
    for old in released.list().iter().filter(|_| candidate.code.model(model).is_some()) {
        let Some(how) = weakening(old, proposed.list()) else { continue };
        let result = Audits::of(candidate, &served.code, model, &new_parts)?
            .run(subject, model, old)
            .await?;
        findings.extend(weakened(Some(model), old, how, result.as_ref()));
    }
    Ok((results, findings))
}

/// What the plan does to a released audit, if it does not keep it at its strength.
pub(super) fn weakening(old: &RenderedAudit, proposed: &[RenderedAudit]) -> Option<&'static str> {
    let kept = proposed.iter().filter(|new| new.code == old.code).map(|new| new.blocking).max();
    match kept {
        Some(blocking) => (old.blocking && !blocking).then_some("makes non-blocking"),
        None if proposed.iter().any(|new| new.name == old.name) => Some("changes"),
        None => Some("removes"),
    }
}

/// That is for the owner to review, and suspicious if the audit would have failed.
pub(super) fn weakened(
    model: Option<&Name>,
    old: &RenderedAudit,
    how: &str,
    result: Option<&AuditResult>,
) -> Vec<Finding> {
    let label = &old.label;
    let rule = Finding::new(
        Check::Rule,
        Grade::Review,
        model,
        label,
        format!("the plan {how} the audit `{label}`"),
    );
    let failing = result.and_then(|result| trouble(&result.outcome)).map(|trouble| {
        let message = format!("the released audit `{label}`, which the plan {how}, {trouble}");
        Finding::new(Check::Audit, Grade::Suspicious, model, &format!("released {label}"), message)
    });
    [rule].into_iter().chain(failing).collect()
}
