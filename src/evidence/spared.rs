//! What a change that is declared non-breaking moves all the same, once the tables below it run.

use std::collections::BTreeSet;

use super::{Subject, fold};
use crate::compiler::{Category, ColumnName, Direction, Name};
use crate::domain::change::Change;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::reads::Reads;

/// `found` are the findings so far: whoever has one on a model is being asked already.
pub fn check(subject: &Subject, changes: &[Change], found: &[Finding]) -> Vec<Finding> {
    let is_declared = |change: &&Change| {
        change.category == Some(Category::NonBreaking)
            && subject.change(&change.model).is_some_and(|it| it.overridden)
    };
    let declared = changes.iter().filter(|_| subject.is_proposal()).filter(is_declared);
    declared.flat_map(|cause| below(subject, cause, found)).collect()
}

fn below(subject: &Subject, cause: &Change, found: &[Finding]) -> Vec<Finding> {
    let Some(movement) = cause.caused().filter(|it| it.rows.moved()) else { return vec![] };
    let (code, graph) = (subject.proposed(), &subject.proposed().project.graph);
    let traced =
        movement.columns.iter().flat_map(|it| graph.trace(&cause.model, it, Direction::Downstream));
    // With no column, it is the rows that move.
    let mut moved: BTreeSet<_> = traced.map(|edge| (edge.to, edge.to_column)).collect();
    if movement.rows.added + movement.rows.removed > 0 {
        moved.extend(graph.downstream(&cause.model).into_iter().map(|it| (it.clone(), None)));
    }
    moved.retain(|(model, _)| !subject.replaces(model));

    let about = format!("spared by {}", cause.model);
    let finding = |check, model: &Name, what: &str| {
        let message = format!("{what} can move from the next run on, with `{}`", cause.model);
        Finding::new(check, Grade::Review, Some(model), &format!("{about}: {what}"), message)
    };
    let is_news = |name: &&Name| {
        moved.iter().any(|(model, _)| model == *name)
            && !found.iter().any(|it| it.check == Check::Diff && it.model.as_ref() == Some(*name))
    };
    let models = graph.order().iter().filter(is_news).map(|it| finding(Check::Diff, it, "it"));
    let mut findings = fold::by_cause(subject, models.collect());

    let first_moved = |reads: &Reads| {
        let is_read = |(model, column): &&(Name, Option<String>)| match column {
            Some(column) => reads.includes(&ColumnName::new(model, column)),
            None => reads.relations().any(|read| read == model),
        };
        moved.iter().find(is_read).map(|(model, _)| model)
    };
    let rules = [&subject.released().governance, &code.governance];
    let metrics = rules.iter().flat_map(|it| &it.metrics);
    let metrics = metrics
        .map(|(name, it)| (Check::Metric, format!("the metric `{name}`"), &it.reads, &it.owners));
    let consumers = rules.iter().flat_map(|it| &it.consumers).map(|(name, it)| {
        (Check::Consumer, format!("what the consumer `{name}` reads"), &it.reads, &it.owners)
    });
    let mut seen = BTreeSet::new();
    for (check, what, reads, owners) in metrics.chain(consumers) {
        if let Some(model) = first_moved(reads).filter(|_| seen.insert(what.clone())) {
            findings.push(finding(check, model, &what).asking(owners));
        }
    }
    findings
}
