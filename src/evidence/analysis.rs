//! What the compiler warned of, could not analyse, or was told to disregard.

use super::Subject;
use crate::compiler::{Category, ChangeKind};
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::words;

pub fn check(subject: &Subject) -> Vec<Finding> {
    let project = &subject.candidate.code.project;
    let mut findings = vec![];
    for change in &subject.comparison.changes {
        let mut find = |grade, about: &str, message: String| {
            findings.push(Finding::new(
                Check::Analysis,
                grade,
                Some(&change.model),
                about,
                message,
            ));
        };
        if let Some(why) = project.graph.unanalysed(&change.model) {
            let message = format!("it is taken to read every column of everything it names: {why}");
            find(Grade::Expected, "unanalysed", message);
        }
        let model = project.models.get(&change.model);
        if let Some(model) = model.filter(|it| it.is_frozen && change.kind != ChangeKind::Metadata)
        {
            let moved =
                project.graph.upstream(&model.name).into_iter().filter(|it| subject.replaces(it));
            let (moved, grade) = (words::some_names(moved), subject.tempered(Grade::Suspicious));
            if !moved.is_empty() {
                let message = format!(
                    "dbt compiled it against the warehouse as it is, without what this plan does to {moved}"
                );
                find(grade, "compiled early", message);
            }
            if model.kind.incremental().is_some() {
                find(
                    grade,
                    "compiled once",
                    "dbt compiled it once, so every run gets the answers that its Jinja got today"
                        .into(),
                );
            }
        }
        if change.overridden && change.category == Some(Category::NonBreaking) {
            let message = "the plan declares this breaking change non-breaking, so tables that read \
                           it keep rows computed from the old version";
            find(Grade::Suspicious, "category", message.into());
        }
    }
    findings.extend(project.warnings.iter().map(|warning| {
        let about = format!("{} {}", warning.file, warning.message);
        Finding::new(Check::Analysis, Grade::Expected, None, &about, warning.to_string())
    }));
    findings
}
