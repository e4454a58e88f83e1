//! The lint rules that the project's config turns on.

use super::Subject;
use crate::compiler::Severity;
use crate::domain::finding::{Check, Finding, Grade};

/// One of the linter's `rules` blocks. One of its `warn_rules` is shown on the models that change.
pub fn check(subject: &Subject) -> Vec<Finding> {
    let findings = subject.candidate.code.project.lints.iter().filter_map(|lint| {
        let grade = match lint.diagnostic.severity {
            Severity::Error => Grade::Blocked,
            Severity::Warning => subject.change(&lint.model).map(|_| Grade::Expected)?,
        };
        let about = format!("{} {}", lint.rule, lint.diagnostic.message);
        Some(Finding::new(
            Check::Lint,
            grade,
            Some(&lint.model),
            &about,
            format!("{} [{}]", lint.diagnostic, lint.rule),
        ))
    });
    findings.collect()
}
