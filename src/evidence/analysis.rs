//! What the compiler warned of, could not analyse, or was told to disregard.

use super::Subject;
use crate::compiler::Category;
use crate::domain::finding::{Check, Finding, Grade};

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
