//! Columns that come, go or change type: in the models, and in the sources under them.

use super::{Subject, fold};
use crate::compiler::{ChangeKind, Diagnostic, Name};
use crate::domain::change::Change;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::governance::Dangling;
use crate::domain::reads::{Query, Reads};
use crate::domain::schema::SchemaDiff;
use crate::domain::words;

pub fn check(subject: &Subject, changes: &[Change]) -> Vec<Finding> {
    let (released, proposed) = (subject.released(), subject.proposed());
    let mut findings = fold::by_cause(
        subject,
        changes.iter().filter_map(|change| of_model(subject, change)).collect(),
    );
    findings.extend(proposed.governance.dangling.iter().map(dangling));
    for (source, columns) in &proposed.catalog.relations {
        let known =
            released.catalog.relations.get(source).filter(|_| proposed.model(source).is_none());
        let drift = known
            .map(|known| SchemaDiff::between(known, columns))
            .filter(|drift| !drift.is_empty());
        let Some(drift) = drift else { continue };
        for reader in proposed.project.graph.children(source) {
            let message = format!("since the last release, its source `{source}` {drift}");
            findings.push(finding(Grade::Expected, reader, &source.to_string(), message));
        }
    }
    findings
}

fn of_model(subject: &Subject, change: &Change) -> Option<Finding> {
    let (grade, what) = match (&change.schema, change.change) {
        (_, ChangeKind::Removed) => (Grade::Review, "the model is removed".into()),
        (Some(schema), _) if schema.broken().next().is_some() || schema.reordered => {
            (Grade::Review, format!("it {schema}"))
        }
        (schema, _) => (Grade::Expected, format!("it {}", schema.as_ref()?)),
    };
    let readers = words::list(readers(subject, change), ", ");
    let readers = if readers.is_empty() { readers } else { format!("; that is read by {readers}") };
    Some(finding(grade, &change.model, "columns", what + &readers))
}

/// The released metrics, policies and consumers that read a column which goes or changes type.
fn readers(subject: &Subject, change: &Change) -> Vec<String> {
    let (code, model) = (subject.released(), &change.model);
    let is_touched = |reads: &Reads| match &change.schema {
        Some(schema) => schema.lost().any(|column| reads.has(model, column)),
        None => reads.relations().any(|name| name == model),
    };
    let rules = &code.governance;
    let metrics = rules
        .metrics
        .iter()
        .filter(|(_, it)| is_touched(&it.reads))
        .map(|(name, _)| ("metric", name));
    let policies = rules
        .policies_on(model)
        .filter(|(_, it)| is_touched(&Query::new(it.query(model), &code.project).0.reads));
    let consumers = rules.consumers.iter().filter(|(_, it)| is_touched(&it.all_reads()));
    let all = metrics
        .chain(policies.map(|(name, _)| ("policy", name)))
        .chain(consumers.map(|(name, _)| ("consumer", name)));
    all.map(|(kind, name)| format!("the {kind} `{name}`")).collect()
}

fn dangling(Dangling { reader, model, fault, .. }: &Dangling) -> Finding {
    let Diagnostic { file, line, message, .. } = fault;
    let message = format!(
        "{reader} reads what the plan takes away: {message} ({file}:{line}); change the two together"
    );
    Finding::new(
        reader.check,
        Grade::Blocked,
        model.as_ref(),
        &format!("dangling {}", reader.name),
        message,
    )
    .asking(&reader.owners)
}

fn finding(grade: Grade, model: &Name, subject: &str, message: String) -> Finding {
    Finding::new(Check::Schema, grade, Some(model), subject, message)
}
