//! New indexes, constraints and partitions, rehearsed on the rows of a table that the plan reuses.

use super::Subject;
use crate::compiler::Model;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::lineup::When;
use crate::warehouse::{Error, Result};

pub async fn check(subject: &Subject<'_>) -> Result<Vec<Finding>> {
    let mut findings = vec![];
    let constrains = subject.warehouse.abilities().constrains;
    for model in subject
        .comparison
        .changes
        .iter()
        .filter_map(|change| subject.candidate.code.model(&change.model))
    {
        let (name, new) = (&model.name, &model.fittings);
        let is_same = |old: &Model| {
            (&old.fittings.indexes, &old.fittings.checks) == (&new.indexes, &new.checks)
                && old.fittings.partitioned_by == new.partitioned_by
        };
        let is_reused = subject
            .candidate
            .snapshots
            .get(name)
            .is_some_and(|snapshot| snapshot.plan_id != subject.plan.id);
        let may_differ =
            subject.replaces(name) || !subject.served.code.model(name).is_some_and(is_same);
        let is_constrained = constrains && !(new.indexes.is_empty() && new.checks.is_empty());
        let has_any = is_constrained || !new.partitioned_by.is_empty();
        if !(model.kind.has_table() && is_reused && may_differ && has_any) {
            continue;
        }
        let Some(rows) = super::rowset(subject.candidate, name, When::at(subject.time))? else {
            continue;
        };
        let rehearsed = subject.warehouse.rehearse(subject.login, &rows.sql, new).await;
        // Running out of room or time would not show that they fail to hold.
        if let Err(Error::Refused(cause)) = rehearsed {
            let message = match is_constrained {
                true => format!("its indexes and constraints do not hold on its rows: {cause}"),
                false => format!("its table cannot be partitioned so: {cause}"),
            };
            findings.push(Finding::new(
                Check::Audit,
                Grade::Blocked,
                Some(name),
                "constraints",
                message,
            ));
        } else {
            rehearsed?;
        }
    }
    Ok(findings)
}
