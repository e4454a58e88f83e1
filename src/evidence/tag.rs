//! Tags: the columns that gain or lose one, where one must never be, and edits to the tags themselves.

use std::collections::BTreeSet;

use super::{Subject, fold};
use crate::compiler::{ANY_COLUMN, ColumnName, Name};
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::governance::{Product, Tag};
use crate::domain::spread::{Spread, is_redefined};
use crate::domain::words;

pub fn check(subject: &Subject) -> Vec<Finding> {
    let (released, proposed) = (subject.released(), subject.proposed());
    let names: BTreeSet<_> =
        released.governance.tags.keys().chain(proposed.governance.tags.keys()).collect();
    let mut findings = vec![];
    for name in names {
        let (old, new) = (released.governance.tags.get(name), proposed.governance.tags.get(name));
        let before = old.map(|tag| Spread::of(tag, released, released)).unwrap_or_default();
        let after = new.map(|tag| Spread::of(tag, proposed, proposed)).unwrap_or_default();
        let forbidden = forbidden(subject, name, old, new, &after);
        let is_told =
            |model: &Name| forbidden.iter().any(|finding| finding.model.as_ref() == Some(model));
        findings.extend(flow(subject, name, &before, &after, &is_told));
        findings.extend(forbidden);
        findings.extend(edit(name, old, new));
        findings.extend(new.iter().flat_map(|new| clearances(subject, name, old, new)));
    }
    findings.into_iter().map(|finding| finding.asking(&Product::stewards())).collect()
}

fn columns<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let names: Vec<_> = names.into_iter().collect();
    if names.iter().any(|name| *name == ANY_COLUMN) {
        "any of its columns".into()
    } else {
        words::names(names)
    }
}

/// A released `never_in` that the plan lifts, or gets round by a clearance, is for a steward to accept.
fn forbidden(
    subject: &Subject,
    name: &str,
    old: Option<&Tag>,
    new: Option<&Tag>,
    after: &Spread,
) -> Vec<Finding> {
    let as_released =
        old.map(|tag| Spread::of(tag, subject.released(), subject.proposed())).unwrap_or_default();
    let findings = subject.proposed().models().filter_map(|model| {
        let model = &model.name;
        let carried = |tag: Option<&Tag>, spread: &Spread| {
            Some(columns(spread.within(model)))
                .filter(|it| !it.is_empty() && tag.is_some_and(|tag| tag.never_in.matches(model)))
        };
        let (grade, columns, rule) = match carried(new, after) {
            Some(columns) => (Grade::Blocked, columns, "where it must never be"),
            None => {
                (Grade::Suspicious, carried(old, &as_released)?, "which the released rules forbid")
            }
        };
        let message = format!("the tag `{name}` reaches {columns}, {rule}");
        Some(Finding::new(Check::Tag, grade, Some(model), &format!("never {name}"), message))
    });
    findings.collect()
}

/// One finding for all that gains the tag, and one for all that loses it.
fn flow(
    subject: &Subject,
    name: &str,
    before: &Spread,
    after: &Spread,
    is_told: &dyn Fn(&Name) -> bool,
) -> Vec<Finding> {
    let (mut gained, mut lost) = (vec![], vec![]);
    for model in
        subject.proposed().models().map(|model| &model.name).filter(|model| !is_told(model))
    {
        let finding = |grade, verb: &str, names: Vec<&String>| {
            let message = format!("the tag `{name}` {verb} {}", columns(names.clone()));
            (!names.is_empty()).then(|| {
                Finding::new(Check::Tag, grade, Some(model), &format!("{verb} {name}"), message)
            })
        };
        let new =
            after.within(model).filter(|column| before.within(model).all(|old| old != *column));
        gained.extend(finding(Grade::Review, "now reaches", new.collect()));
        let gone: Vec<_> =
            before.within(model).filter(|column| !after.covers(model, column)).collect();
        // A column that is dropped takes its values with it.
        let kept = subject.proposed().project.graph.columns(model);
        let stays = gone
            .iter()
            .any(|column| kept.as_ref().is_none_or(|kept| kept.contains(&column.as_str())));
        lost.extend(finding(
            if stays { Grade::Review } else { Grade::Expected },
            "no longer reaches",
            gone,
        ));
    }
    [gained, lost].into_iter().filter_map(fold::into_one).collect()
}

fn edit(name: &str, old: Option<&Tag>, new: Option<&Tag>) -> Option<Finding> {
    let (check, what) = match (old, new) {
        (None, Some(new)) => {
            (Check::Tag, format!("puts the tag `{name}` on {}", words::names(&new.columns)))
        }
        (Some(old), Some(new)) => {
            let untagged = words::names(old.columns.difference(&new.columns));
            let weakened = [
                (!untagged.is_empty()).then(|| format!("takes it off {untagged}")),
                (old.restricted && !new.restricted).then(|| "lets everyone see its values".into()),
                (!new.never_in.includes(&old.never_in))
                    .then(|| "changes where it must never be".into()),
            ];
            match words::list(weakened.into_iter().flatten(), " and ") {
                how if !how.is_empty() => {
                    (Check::Rule, format!("weakens the tag `{name}`: it {how}"))
                }
                _ if Tag { cleared: &new.cleared | &old.cleared, ..old.clone() } == *new => {
                    return None;
                }
                _ => (Check::Tag, format!("makes the tag `{name}` stricter")),
            }
        }
        (_, None) => (Check::Rule, format!("removes the tag `{name}`")),
    };
    Some(Finding::new(
        check,
        Grade::Review,
        None,
        &format!("tag {name}"),
        format!("the plan {what}"),
    ))
}

/// A clearance is a decision about a column as it was, so a new definition needs a new one.
fn clearances(subject: &Subject, name: &str, old: Option<&Tag>, new: &Tag) -> Vec<Finding> {
    let findings = new.cleared.iter().filter_map(|cleared| {
        let ColumnName { relation, column } = cleared;
        let (check, message) = match old.is_some_and(|old| old.cleared.contains(cleared)) {
            // A rollback is reviewed only for `rule` findings.
            false if subject.plan.rollback_of.is_some() => (Check::Rule, format!("the plan clears `{column}` of the tag `{name}` again")),
            false => (Check::Tag, format!("the plan clears `{column}` of the tag `{name}`, which then stops there")),
            true if is_redefined(cleared, subject.released(), subject.proposed()) => {
                (Check::Tag, format!("`{column}` was cleared of the tag `{name}`, and the plan changes how it is computed"))
            }
            true => return None,
        };
        Some(Finding::new(check, Grade::Review, Some(relation), &format!("cleared {name} {column}"), message))
    });
    findings.collect()
}
