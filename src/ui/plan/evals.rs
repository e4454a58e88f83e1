//! Evals: rankings side by side, and answers before and after.

use maud::{Markup, html};

use crate::domain::diff::Row;
use crate::domain::document::{Tone, whole};
use crate::domain::eval::{AttachedEval, EvalResult};
use crate::domain::words;
use crate::ui::parts::{outside, person, pill, sentence, verbatim};

const LISTED: usize = 20;

pub fn draw(evals: &[EvalResult], attached: &[AttachedEval]) -> Markup {
    let mut evals: Vec<_> = evals.iter().collect();
    evals.sort_by_key(|eval| (eval.passed == Some(true), eval.before == eval.after));
    html! {
        @for eval in evals { (card(eval)) }
        @for AttachedEval { result, attached_by, .. } in attached { .card {
            .heading { h3 { (outside(result.url.as_ref(), html! { (verbatim(&result.name)) })) } (state(Some(result.passed))) }
            @if let Some(summary) = &result.summary { p.words { (verbatim(summary)) } }
            p.quiet { "Attached by " (person(attached_by)) @if let Some(score) = result.score { ", with a score of " (score) } "." }
        } }
    }
}

fn state(passed: Option<bool>) -> Markup {
    match passed {
        Some(true) => pill(Tone::Good, "passed"),
        Some(false) => pill(Tone::Bad, "failed"),
        None => pill(Tone::Odd, "could not run"),
    }
}

fn card(eval: &EvalResult) -> Markup {
    let sides = [("Before", &eval.before, &eval.after), ("After", &eval.after, &eval.before)];
    let is_same = eval.before == eval.after && eval.passed == Some(true);
    let comparison = html! { .sides { @for (title, rows, other) in sides { @if let Some(rows) = rows { div {
        h4 { (title) }
        @if eval.ranking.is_some() { (ranking(rows, other.as_deref(), title == "After")) }
        @else if eval.pass_rate.is_some() { (answers(rows)) }
        @else { blockquote { @for row in rows.iter().take(LISTED) { .words { (text(row)) } } } }
    } } } } };
    html! { .card {
        .heading {
            h3 { (verbatim(&eval.consumer)) span.quiet { " / " } (verbatim(&eval.name)) @if eval.released { span.quiet { " (as released)" } } }
            (state(eval.passed))
        }
        @if eval.pass_rate.is_some() { p { "Asked: " q { (verbatim(&eval.question)) } } }
        p { (sentence(&eval.verdict)) }
        @if eval.before.is_none() && eval.after.is_none() {
            @if eval.restricted { p.quiet { "Its answers are restricted." } }
        } @else if is_same {
            details { summary { "The same before and after" } (comparison) }
        } @else { (comparison) }
    } }
}

fn text(row: &Row) -> String {
    verbatim(words::brief(&words::list(row.iter().map(whole), ", "), 1500))
}

fn ranking(rows: &[Row], other: Option<&[Row]>, is_after: bool) -> Markup {
    html! { ol.ranking { @for (place, row) in rows.iter().enumerate().take(LISTED) { li {
        span { (text(row)) }
        @match other.map(|other| other.iter().position(|it| it == row)) {
            Some(None) if is_after => span.good { "+ new" },
            Some(None) => span.bad { "✕ drops out" },
            Some(Some(was)) if is_after && was > place => span.notable { "↑ up " (was - place) },
            Some(Some(was)) if is_after && was < place => span.notable { "↓ down " (place - was) },
            _ => {}
        }
    } } } }
}

/// An answer that was given several times is shown once.
fn answers(rows: &[Row]) -> Markup {
    html! { @for same in rows.chunk_by(|a, b| a == b).take(LISTED) {
        blockquote { .words { (text(&same[0])) } @if same.len() > 1 { small.quiet { "Given " (same.len()) " times" } } }
    } }
}
