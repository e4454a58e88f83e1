//! Findings, the gravest first, and within a grade the visitor's own first.

use maud::{Markup, html};

use crate::domain::document::Tone;
use crate::domain::finding::{Finding, Grade};
use crate::domain::requirement::Requirement;
use crate::domain::words;
use crate::ui::parts::{capital, class, pill, prose, sentence, verbatim};

const LISTED: usize = 15;

pub fn draw(findings: &[Finding], theirs: &[Requirement], all: bool) -> Markup {
    let is_theirs = |finding: &Finding| theirs.iter().any(|it| it.findings.contains(&finding.id));
    let grade = |grade: Grade, tone: Tone, word: &str| {
        let mut found: Vec<_> = findings.iter().filter(|it| it.grade == grade).collect();
        found.sort_by_key(|finding| !is_theirs(finding));
        let left_out = if all { 0 } else { found.len().saturating_sub(LISTED) };
        html! { @if !found.is_empty() {
            ul class={ "findings " (class(tone)) } { @for finding in &found[..found.len() - left_out] {
                (item(finding, pill(tone, word), is_theirs(finding)))
            } }
            @if left_out > 0 { p.more { a.button href="?all=true" { "Show " (words::count(left_out as u64, "more finding")) } } }
        } }
    };
    let expected = findings.iter().filter(|it| it.grade == Grade::Expected).count() as u64;
    html! { @if !findings.is_empty() {
        h2 { "Findings" }
        (grade(Grade::Blocked, Tone::Bad, "blocks it"))
        (grade(Grade::Suspicious, Tone::Odd, "needs a close look"))
        (grade(Grade::Review, Tone::Notable, "to review"))
        @if expected > 0 {
            details { summary { (words::count(expected, "finding")) " as expected, or harmless" } (grade(Grade::Expected, Tone::Faint, "expected")) }
        }
    } }
}

fn item(finding: &Finding, grade: Markup, is_theirs: bool) -> Markup {
    const EFFECTS: usize = 5;
    html! { li {
        p.meta {
            (grade)
            span { (capital(&words::label(&finding.check))) @if let Some(model) = &finding.model { " in " code { (verbatim(model)) } } }
            @if is_theirs { span.yours { "Yours" } }
        }
        p { (sentence(&finding.message)) }
        @if !finding.effects.is_empty() { ul.quiet {
            @for effect in finding.effects.iter().take(EFFECTS) { li { "Also in " code { (verbatim(&effect.model)) } ": " (prose(&effect.message)) } }
            @if finding.effects.len() > EFFECTS { li { "And in " (words::count((finding.effects.len() - EFFECTS) as u64, "more model")) "." } }
        } }
    } }
}
