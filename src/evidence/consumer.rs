//! Declared consumers. Those whose data moves are asked; those that a change only reaches are told.

use std::collections::BTreeSet;

use super::Subject;
use crate::compiler::ChangeKind;
use crate::domain::change::Change;
use crate::domain::finding::{Check, Effect, Finding, Grade};
use crate::domain::governance::Consumer;
use crate::domain::measure::ConsumerImpact;
use crate::domain::reads::Reads;
use crate::domain::words;

pub fn check(subject: &Subject, changes: &[Change]) -> (Vec<ConsumerImpact>, Vec<Finding>) {
    let [old, new] =
        [subject.released(), subject.proposed()].map(|code| &code.governance.consumers);
    let (mut impacts, mut findings) = (vec![], vec![]);
    for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
        let (old, new) = (old.get(name), new.get(name));
        let Some(ruling) = old.or(new) else { continue };
        let reads: Reads = old.iter().chain(&new).map(|consumer| &consumer.reads).collect();
        let reached: Vec<_> = changes
            .iter()
            .filter(|it| it.change != ChangeKind::Added && it.reaches(&reads))
            .collect();
        let moved: Vec<_> = reached.iter().copied().filter(|change| change.moves(&reads)).collect();
        let found =
            moved_finding(name, &reads, &moved).into_iter().chain(edit(subject, name, old, new));
        findings.extend(found.map(|finding| finding.asking(&ruling.owners)));
        let [reached, moved] = [reached, moved]
            .map(|list| Vec::from_iter(list.into_iter().map(|it| it.model.clone())));
        let (kind, owners) = (ruling.kind, ruling.owners.owners.clone());
        impacts.extend((!reached.is_empty()).then(|| ConsumerImpact {
            name: name.clone(),
            kind,
            owners,
            reached,
            moved,
        }));
    }
    (impacts, findings)
}

fn moved_finding(name: &str, reads: &Reads, moved: &[&Change]) -> Option<Finding> {
    let mut effects = moved.iter().map(|change| {
        let broken = words::names(change.broken_for(reads));
        let what = match change.caused().filter(|it| it.rows.moved()) {
            _ if change.change == ChangeKind::Removed => "the model is removed".into(),
            _ if !broken.is_empty() => format!("it loses or retypes {broken}"),
            Some(movement) => movement.to_string(),
            None => "its rows can move".into(),
        };
        Effect { model: change.model.clone(), message: what }
    });
    let first = effects.next()?;
    let message = format!("what the consumer `{name}` reads moves: {}", first.message);
    Some(Finding {
        effects: effects.collect(),
        ..Finding::new(Check::Consumer, Grade::Review, Some(&first.model), name, message)
    })
}

fn edit(
    subject: &Subject,
    name: &str,
    old: Option<&Consumer>,
    new: Option<&Consumer>,
) -> Option<Finding> {
    let (check, what) = match (old, new) {
        (_, None) => (Check::Rule, format!("removes the consumer `{name}`")),
        (None, _) => (Check::Consumer, format!("declares the consumer `{name}`")),
        (Some(old), Some(new)) => {
            let unread = old.reads.columns().filter(|it| !new.reads.includes(it));
            // Those that are gone altogether are findings already.
            let unread =
                words::names(unread.filter(|it| subject.proposed().project.graph.has_column(it)));
            let evals = words::names(
                old.evals
                    .iter()
                    .filter(|(name, eval)| new.evals.get(*name) != Some(eval))
                    .map(|it| it.0),
            );
            let weakened = [
                (old.owners != new.owners).then(|| format!("passes it to {}", new.owners)),
                (!unread.is_empty()).then(|| format!("no longer watches {unread}")),
                (!evals.is_empty()).then(|| format!("changes or removes the evals {evals}")),
            ];
            // A glob takes in new models by itself.
            let has_more = new.reads.columns().any(|it| {
                !old.reads.includes(&it) && subject.released().project.graph.has_column(&it)
            });
            match words::list(weakened.into_iter().flatten(), " and ") {
                how if !how.is_empty() => {
                    (Check::Rule, format!("weakens the consumer `{name}`: it {how}"))
                }
                _ if has_more || old.evals != new.evals || old.kind != new.kind => {
                    (Check::Consumer, format!("adds to the consumer `{name}`"))
                }
                _ => return None,
            }
        }
    };
    let model = old.or(new)?.reads.relations().next();
    Some(Finding::new(
        check,
        Grade::Review,
        model,
        &format!("consumer {name}"),
        format!("the plan {what}"),
    ))
}
