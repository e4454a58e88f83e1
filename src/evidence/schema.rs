//! Columns that come, go or change type: in the models, and in the sources under them.

use super::Subject;
use crate::compiler::{ChangeKind, Name};
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::packet::Change;
use crate::domain::schema::SchemaDiff;
use crate::domain::words;

pub fn check(subject: &Subject, changes: &[Change]) -> Vec<Finding> {
    let mut findings: Vec<_> = changes.iter().filter_map(of_model).collect();
    let (released, proposed) = (&subject.served.code, &subject.candidate.code);
    for (source, columns) in &proposed.catalog.relations {
        let known =
            released.catalog.relations.get(source).filter(|_| proposed.model(source).is_none());
        let drift = known
            .map(|known| SchemaDiff::between(known, columns))
            .filter(|drift| !drift.is_empty());
        let Some(drift) = drift else { continue };
        for reader in proposed.project.graph.children(source) {
            let message =
                format!("since the last release, its source `{source}` {}", describe(&drift));
            findings.push(finding(Grade::Expected, reader, &source.to_string(), message));
        }
    }
    findings
}

fn of_model(change: &Change) -> Option<Finding> {
    if change.change == ChangeKind::Removed {
        return Some(finding(Grade::Review, &change.model, "model", "the model is removed".into()));
    }
    let schema = change.schema.as_ref()?;
    let breaks_readers = schema.lost().next().is_some() || schema.reordered;
    let grade = if breaks_readers { Grade::Review } else { Grade::Expected };
    Some(finding(grade, &change.model, "columns", format!("it {}", describe(schema))))
}

fn finding(grade: Grade, model: &Name, subject: &str, message: String) -> Finding {
    Finding::new(Check::Schema, grade, Some(model), subject, message)
}

fn describe(diff: &SchemaDiff) -> String {
    let mut parts = vec![];
    for (verb, columns) in [("gains", &diff.added), ("loses", &diff.removed)] {
        if !columns.is_empty() {
            parts.push(format!(
                "{verb} {}",
                words::names(columns.iter().map(|column| &column.name))
            ));
        }
    }
    parts.extend(
        diff.retyped
            .iter()
            .map(|c| format!("changes `{}` from {} to {}", c.name, c.before, c.after)),
    );
    parts.extend(diff.reordered.then(|| "reorders its columns".into()));
    words::list(parts, " and ")
}
