//! One model's change: how its rows move, how its columns shift, samples, and the edit.

use maud::{Markup, html};

use crate::compiler::{ChangeKind, Digest, Name};
use crate::domain::change::Change;
use crate::domain::diff::{ColumnDiff, Numbers, Row, RowCounts, RowDiff};
use crate::domain::document::{Document, whole};
use crate::domain::words;
use crate::ui::document;
use crate::ui::parts::{prose, sentence, table, verbatim, wide};

pub fn anchor(model: &Name) -> String {
    format!("change-{}", Digest::of(model.to_string()).short())
}

pub fn how(change: &Change) -> &'static str {
    match change.change {
        ChangeKind::Added if change.has_incumbent => "Against production",
        ChangeKind::Added => "New",
        ChangeKind::Removed => "Removed",
        ChangeKind::Direct => "Edited",
        ChangeKind::Indirect => "Reads what changes",
        ChangeKind::Metadata => "Only its settings",
        ChangeKind::Restated => "Computed again",
    }
}

pub fn card(change: &Change) -> Markup {
    let mut schema = Document::default();
    change.schema.iter().for_each(|it| schema.schema_diff(it));
    html! { .card id=(anchor(&change.model)) {
        .heading { h3 { (verbatim(&change.model)) } span.quiet { (how(change)) " · " (verbatim(&change.product)) } }
        @if let Some(interval) = change.preview { p { "No row moves until the next run. This is a preview of " (interval) "." } }
        @if let Some(counts) = change.rows { (bar(counts)) }
        @if let Some(drift) = &change.drift {
            p { (prose(&format!("Some of this is its sources' doing: {}. The change's own: {}.", drift.source.rows, drift.change.rows))) }
        }
        (document::draw(&schema, 3))
        @if let Some(diff) = change.diff.as_ref().filter(|_| change.rows.is_some_and(|it| it.moved())) {
            @for place in &diff.concentration { p { (sentence(&place.to_string())) } }
            (shifts(&diff.columns))
            (samples(diff))
        }
        @if let Some(diff) = change.diff.as_ref() { (caveats(diff)) }
        @if let Some(diff) = &change.sql_diff { (document::diff(diff)) }
        @if change.rows.is_none() { @for reason in &change.reasons { p.quiet { (sentence(reason)) } } }
    } }
}

fn bar(counts: RowCounts) -> Markup {
    let parts = [
        ("removed", "−", counts.removed),
        ("changed", "~", counts.changed),
        ("added", "+", counts.added),
        ("unchanged", "=", counts.unchanged),
    ];
    let parts: Vec<_> = parts.into_iter().filter(|(.., count)| *count > 0).collect();
    let total = parts.iter().map(|(.., count)| count).sum::<u64>() as f64;
    // One row in a million must still be seen.
    let widths: Vec<_> =
        parts.iter().map(|(.., count)| (*count as f64 / total).max(0.01)).collect();
    let scale = 100.0 / widths.iter().sum::<f64>();
    let starts = widths.iter().scan(0.0, |end, width| Some(std::mem::replace(end, *end + width)));
    html! {
        @if parts.is_empty() { p.quiet { "It has no rows, before or after." } } @else {
            svg.bar height="14" aria-hidden="true" { @for ((start, width), (name, ..)) in starts.zip(&widths).zip(&parts) {
                rect class=(name) x=(format!("{:.2}%", start * scale)) width=(format!("{:.2}%", width * scale)) height="14" {}
            } }
            ul.legend { @for (name, sign, count) in &parts { li {
                span class={ "key " (name) } aria-hidden="true" { (sign) }
                strong { (words::number(*count)) } " " (name)
                @if counts.before() > 0 && *name != "unchanged" { span.quiet { " (" (words::percent(*count as f64 / counts.before() as f64)) ")" } }
            } } }
        }
    }
}

/// The columns whose values or statistics move.
fn shifts(columns: &[ColumnDiff]) -> Markup {
    let moved = columns.iter().filter_map(|it| Some((it, it.before.as_ref()?, it.after.as_ref()?)));
    let moved: Vec<_> = moved
        .filter(|(it, old, new)| {
            it.changed > 0 || old.null_share != new.null_share || old.numbers != new.numbers
        })
        .collect();
    let shift = |old: String, new: String| html! { @if old == new { span.quiet { (new) } } @else { span.old { (old) " →" } " " strong { (new) } } };
    let rounded = |text: &String| {
        text.parse::<f64>().map_or(text.clone(), |it| match it.abs() {
            0.0 | 1.0.. => format!("{it:.2}"),
            0.01.. => format!("{it:.4}"),
            _ => format!("{it:.2e}"),
        })
    };
    let rows = html! { @for (column, old, new) in &moved { tr {
        th scope="row" { (verbatim(&column.name)) }
        td.number { @if column.changed > 0 { (words::number(column.changed)) } }
        td.number { (shift(words::percent(old.null_share), words::percent(new.null_share))) }
        @if let Some((old, new)) = old.numbers.as_ref().zip(new.numbers.as_ref()) {
            td.number { (shift(words::value(Some(&old.sum)), words::value(Some(&new.sum)))) }
            td.number { (shift(words::value(Some(&rounded(&old.mean))), words::value(Some(&rounded(&new.mean))))) }
            td.picture { (ranges(old, new)) }
        } @else { td colspan="3" {} }
    } } };
    html! { @if !moved.is_empty() {
        (table("Columns that move", &["Column", "#Values changed", "#Empty", "#Sum", "#Mean", "Least, mean, most"], rows))
    } }
}

/// Before above after, on one scale: a line from the least value to the most, with a dot at the mean.
fn ranges(old: &Numbers, new: &Numbers) -> Markup {
    let numbers = [old, new]
        .map(|it| [&it.min, &it.mean, &it.max].map(|text| text.parse::<f64>().unwrap_or(f64::NAN)));
    let all = numbers.as_flattened();
    let (least, most) =
        all.iter().fold((f64::MAX, f64::MIN), |(least, most), it| (least.min(*it), most.max(*it)));
    let x = |value: f64| {
        format!("{:.1}%", 4.0 + 92.0 * (value - least) / (most - least).max(f64::MIN_POSITIVE))
    };
    let said =
        format!("Before: from {} to {}. After: from {} to {}.", old.min, old.max, new.min, new.max);
    html! { @if all.iter().all(|it| it.is_finite()) { svg.pair height="20" role="img" aria-label=(said) {
        title { (said) }
        @for (([min, mean, max], side), y) in numbers.into_iter().zip(["before", "after"]).zip([5, 15]) {
            line class=(side) x1=(x(min)) x2=(x(max)) y1=(y) y2=(y) {}
            circle class=(side) cx=(x(mean)) cy=(y) r="4" {}
        }
    } } }
}

fn samples(RowDiff { columns, samples, .. }: &RowDiff) -> Markup {
    let value = |value: &Option<String>| {
        html! {
            span.quiet[value.is_none()] { (verbatim(words::brief(whole(value), 60))) }
        }
    };
    // The first column names the row. What changed comes next, so that it is seen without scrolling.
    let mut order = Vec::from_iter(0..columns.len());
    order.sort_by_key(|at| *at > 0 && columns[*at].changed == 0);
    let plain = |what: &str, sign: &str, rows: &[Row]| {
        html! { @for row in rows { tr class=(what) {
            th scope="row" { (sign) span.word { " " (what) } }
            @for cell in order.iter().filter_map(|at| row.get(*at)) { td { (value(cell)) } }
        } } }
    };
    // Without quotes, a space at either end could not be seen.
    let full = |value: &Option<String>| match verbatim(whole(value)) {
        text if text.trim() == text => text,
        text => format!("“{text}”"),
    };
    let is_empty =
        samples.changed.is_empty() && samples.added.is_empty() && samples.removed.is_empty();
    html! { @if !is_empty { (wide("Sample rows", html! { table.samples {
        thead { tr { th scope="col" { span.word { "Sample" } } @for at in &order { th scope="col" { (verbatim(&columns[*at].name)) } } } }
        tbody {
            @for row in &samples.changed { tr {
                th scope="row" { "~" span.word { " changed" } }
                @for (old, new) in order.iter().filter_map(|at| row.before.get(*at).zip(row.after.get(*at))) {
                    @if old == new { td { (value(new)) } } @else { td.changed { del { (full(old)) } " → " ins { (full(new)) } } }
                }
            } }
            (plain("added", "+", &samples.added))
            (plain("removed", "−", &samples.removed))
        }
    } })) } }
}

fn caveats(diff: &RowDiff) -> Markup {
    let tolerated = diff.columns.iter().filter_map(|it| {
        Some(format!("Values of `{}` within {} count as equal.", it.name, it.tolerance?))
    });
    let caveats = [
        (diff.repeated_keys > 0).then(|| {
            format!(
                "The rows of {} were compared whole.",
                words::count(diff.repeated_keys, "repeated key")
            )
        }),
        diff.upper_bound
            .then(|| "Near values made some rows hard to pair, so fewer may differ.".into()),
        (!diff.ignored.is_empty())
            .then(|| format!("Not compared: {}.", words::names(&diff.ignored))),
        diff.columns
            .iter()
            .any(|it| it.restricted)
            .then(|| "Only a steward sees the values of restricted columns.".into()),
    ];
    let caveats = words::list(caveats.into_iter().flatten().chain(tolerated), " ");
    html! { @if !caveats.is_empty() { p.quiet { (prose(&caveats)) } } }
}
