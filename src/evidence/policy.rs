//! Row policies: how many rows each role sees, children that lack their parent's, and edits to them.

use std::collections::BTreeSet;

use super::{Subject, gather};
use crate::compiler::{ChangeKind, Kind, Name};
use crate::domain::change::Change;
use crate::domain::code::Code;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::governance::{Policy, Product};
use crate::domain::lineup::Lineup;
use crate::domain::measure::{PolicyResult, Visible};
use crate::domain::reads::Query;
use crate::domain::words;
use crate::warehouse::Result;

pub async fn check(
    subject: &Subject<'_>,
    changes: &[Change],
) -> Result<(Vec<PolicyResult>, Vec<Finding>)> {
    let (results, mut findings) = match subject.warehouse.abilities().filters_rows {
        true => measure_all(subject, changes).await?,
        false => (vec![], unenforceable(subject.proposed())),
    };
    findings.extend(edits(subject));
    findings.extend(unguarded_children(subject));
    Ok((
        results,
        findings.into_iter().map(|finding| finding.asking(&Product::stewards())).collect(),
    ))
}

/// Every policy, whether or not the plan touches it: no view would keep a row from its role.
fn unenforceable(code: &Code) -> Vec<Finding> {
    let finding = |(name, Policy { models, role, .. }): (&String, &Policy)| {
        let message = format!(
            "the policy `{name}` cannot be enforced: this warehouse's views show every role the \
             same rows, so `{role}` would see them all. Filter them in its own access control, \
             and take the policy out"
        );
        let model = code.project.models.keys().find(|model| models.matches(model));
        Finding::new(Check::Policy, Grade::Blocked, model, &format!("unenforced {name}"), message)
    };
    code.governance.policies.iter().map(finding).collect()
}

async fn measure_all(
    subject: &Subject<'_>,
    changes: &[Change],
) -> Result<(Vec<PolicyResult>, Vec<Finding>)> {
    let move_later = changes.iter().filter(|it| it.preview.is_some() || it.follows.is_some());
    let move_later: BTreeSet<_> = move_later.map(|change| &change.model).collect();
    let mut due = BTreeSet::new();
    for model in subject.candidate.snapshots.keys() {
        let [before, after] =
            [subject.served, subject.candidate].map(|lineup| lineup.filters(model));
        let is_touched = before != after || subject.replaces(model) || move_later.contains(model);
        due.extend(
            before
                .into_iter()
                .chain(after)
                .filter(|_| is_touched)
                .map(|filter| (model, filter.role)),
        );
    }
    let roles = Vec::from_iter(due.iter().map(|(_, role)| role.as_str()).collect::<BTreeSet<_>>());
    let missing = subject.warehouse.missing_roles(&roles).await?;
    let work = due
        .iter()
        .map(|(model, role)| measure(subject, changes, model, role, missing.contains(role)));
    gather(subject, work.collect()).await
}

fn of_role<'a>(lineup: &'a Lineup, model: &'a Name, role: &str) -> Vec<(&'a String, &'a Policy)> {
    lineup.policies(model).into_iter().filter(|(_, policy)| policy.role == role).collect()
}

async fn visible(
    subject: &Subject<'_>,
    lineup: &Lineup,
    model: &Name,
    role: &str,
) -> Result<Result<Visible, String>> {
    let conditions = of_role(lineup, model, role)
        .into_iter()
        .map(|(_, policy)| format!(" AND ({})", policy.rows));
    let sql = format!(
        "SELECT count(CASE WHEN true{} THEN 1 END), count(*) FROM {model}",
        conditions.collect::<String>()
    );
    Ok(subject.answer(lineup, &sql).await?.map(|rows| {
        let mut counts = rows.iter().flatten().flatten().filter_map(|count| count.parse().ok());
        Visible { rows: counts.next().unwrap_or(0), of: counts.next().unwrap_or(0) }
    }))
}

async fn measure(
    subject: &Subject<'_>,
    changes: &[Change],
    model: &Name,
    role: &str,
    is_missing: bool,
) -> Result<(PolicyResult, Vec<Finding>)> {
    let [old, new] = [subject.served, subject.candidate].map(|lineup| of_role(lineup, model, role));
    let before = match subject.served.relation(model) {
        Some(_) => visible(subject, subject.served, model, role).await?.ok(),
        None => None,
    };
    let after = visible(subject, subject.candidate, model, role).await?;
    let names = words::names(new.iter().map(|(name, _)| name));
    let verdict = match (&after, before) {
        _ if new
            .iter()
            .any(|(name, _)| subject.proposed().governance.dangles(Check::Policy, name)) =>
        {
            None
        }
        _ if is_missing && !new.is_empty() => Some((
            Grade::Blocked,
            format!(
                "the policy {names} is for the role `{role}`, which the warehouse does not have"
            ),
        )),
        (Err(cause), _) => {
            Some((Grade::Blocked, format!("the policy {names} cannot be enforced: {cause}")))
        }
        (Ok(after), Some(before)) => {
            let is_edited = old.iter().map(|it| &it.1.rows).ne(new.iter().map(|it| &it.1.rows));
            // Rows that come or go are the owner's to judge; rows that cross the line are a steward's.
            let is_redrawn = new.iter().any(|(_, policy)| {
                let reads = Query::new(policy.query(model), &subject.proposed().project).0.reads;
                changes.iter().any(|change| {
                    change.moves_values(&reads) || (change.model != *model && change.moves(&reads))
                })
            });
            let grade = if is_edited || is_redrawn { Grade::Review } else { Grade::Expected };
            let why = if is_redrawn && !is_edited {
                let when = if subject.replaces(model) {
                    "has moved"
                } else {
                    "moves from the next run on"
                };
                format!("; what the policy {names} reads {when}")
            } else {
                String::new()
            };
            (after.rows != before.rows || is_redrawn).then(|| {
                (grade, format!("the role `{role}` will see {after}, and sees {before} today{why}"))
            })
        }
        (Ok(_), None) => None,
    };
    let finding = verdict
        .map(|(grade, message)| Finding::new(Check::Policy, grade, Some(model), role, message));
    let policies = old.iter().chain(&new).map(|(name, _)| name.to_string()).collect();
    Ok((
        PolicyResult {
            model: model.clone(),
            role: role.into(),
            policies,
            before,
            after: after.ok(),
        },
        Vec::from_iter(finding),
    ))
}

fn edits(subject: &Subject) -> Vec<Finding> {
    let [old, new] = [subject.released(), subject.proposed()].map(|code| &code.governance.policies);
    let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let findings = names.into_iter().filter_map(|name| {
        let (old, new) = (old.get(name), new.get(name));
        let says = |it: &Policy| format!("`{}` sees only `{}` in {}", it.role, it.rows, it.models);
        let (check, what) = match (old, new) {
            _ if old == new => return None,
            (_, None) => (Check::Rule, format!("removes the policy `{name}`")),
            (None, Some(new)) => {
                (Check::Policy, format!("adds the policy `{name}`: {}", says(new)))
            }
            (Some(old), Some(new)) => {
                // Whether another condition is stricter cannot be told.
                let only_grows = (&old.role, &old.rows) == (&new.role, &new.rows)
                    && new.models.includes(&old.models);
                let check = if only_grows { Check::Policy } else { Check::Rule };
                (
                    check,
                    format!("changes the policy `{name}`: today {}; then {}", says(old), says(new)),
                )
            }
        };
        let models = [subject.released(), subject.proposed()]
            .into_iter()
            .flat_map(|code| code.project.models.keys());
        let model =
            models.into_iter().find(|model| old.or(new).is_some_and(|it| it.models.matches(model)));
        Some(Finding::new(
            check,
            Grade::Review,
            model,
            &format!("policy {name}"),
            format!("the plan {what}"),
        ))
    });
    findings.collect()
}

/// A child is built from all of its parent's rows. A steward hears of that once, and again if it is edited.
fn unguarded_children(subject: &Subject) -> Vec<Finding> {
    let known = gaps(subject.released());
    let is_edited = |child: &Name| {
        subject.change(child).is_some_and(|change| change.kind == ChangeKind::Direct)
    };
    let news =
        gaps(subject.proposed()).into_iter().filter(|gap| !known.contains(gap) || is_edited(gap.0));
    let findings = news.map(|(child, parent, role)| {
        let message = format!(
            "it reads all rows of `{parent}`, but has no policy for the role `{role}` as that has"
        );
        Finding::new(
            Check::Policy,
            Grade::Review,
            Some(child),
            &format!("unguarded {role}"),
            message,
        )
    });
    findings.collect()
}

/// Each child, parent and role for which the parent has a policy and the child has none.
fn gaps(code: &Code) -> BTreeSet<(&Name, &Name, &String)> {
    let (graph, mut gaps) = (&code.project.graph, BTreeSet::new());
    for parent in code.project.models.keys() {
        for (_, Policy { role, .. }) in code.governance.policies_on(parent) {
            let (mut pending, mut seen) = (graph.children(parent), BTreeSet::new());
            while let Some(child) = pending.pop() {
                if code.model(child).is_some_and(|it| it.kind == Kind::Embedded) {
                    pending.extend(graph.children(child).into_iter().filter(|it| seen.insert(*it)));
                } else if code.governance.policies_on(child).all(|(_, policy)| policy.role != *role)
                {
                    gaps.insert((child, parent, role));
                }
            }
        }
    }
    gaps
}
