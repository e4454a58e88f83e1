//! A metric before and after, in total and by dimension.

use maud::{Markup, html};

use crate::domain::diff::WITHHELD;
use crate::domain::document::Tone;
use crate::domain::measure::{Breakdown, MetricResult, Shift};
use crate::domain::words;
use crate::ui::parts::{pill, prose, table, verbatim};

pub fn card(metric: &MetricResult) -> Markup {
    let is_new = metric.definition.before.is_none();
    let tolerance = metric.tolerance.unwrap_or(0.0);
    html! { .card.metric {
        .heading {
            h3 { (verbatim(&metric.name)) }
            @match &metric.total {
                _ if metric.definition.after.is_none() => (pill(Tone::Odd, "removed")),
                None => (pill(Tone::Odd, "not measured")),
                _ if is_new => (pill(Tone::Faint, "new")),
                Some(total) if total.after.as_deref() == Some(WITHHELD) => (pill(Tone::Faint, "restricted")),
                Some(total) if metric.tolerance.is_some() && total.exceeds(tolerance) => {
                    (pill(Tone::Odd, format!("beyond its tolerance of {}", words::percent(tolerance))))
                }
                _ if metric.moves() || metric.moves_later => (pill(Tone::Notable, "moves")),
                _ => (pill(Tone::Good, "does not move")),
            }
        }
        @if let Some(total) = &metric.total {
            dl.figures {
                @if !is_new { div { dt { "Before" } dd { (value(&total.before)) } } }
                div { dt { "After" } dd { (value(&total.after)) } }
                @if !total.share().is_empty() { div { dt { "Change" } dd { (share(total)) } } }
            }
        }
        @if metric.moves_later { p { "It moves from the next run on." } }
        @if let Some(served) = metric.served.as_ref().filter(|it| it.size() > 0.0) {
            p.quiet { (prose(&format!("Its sources have moved too. With that, it {served}."))) }
        }
        @if !is_new && metric.definition.before != metric.definition.after {
            p.strong { "Its definition changes." }
            dl.definition {
                dt { "Before" } dd { code { (verbatim(metric.definition.before.as_deref().unwrap_or("none"))) } }
                dt { "After" } dd { code { (verbatim(metric.definition.after.as_deref().unwrap_or("none"))) } }
            }
        }
        @for by in metric.by.iter().filter(|by| by.moved > 0 && !is_new) { (breakdown(by)) }
    } }
}

fn value(value: &Option<String>) -> String {
    verbatim(words::value(value.as_deref()))
}

/// With a true minus, which is as wide as the plus.
fn share(shift: &Shift) -> String {
    shift.share().replace('-', "−")
}

fn breakdown(by: &Breakdown) -> Markup {
    let size = |value: &Option<String>| {
        value
            .as_ref()
            .and_then(|it| it.parse::<f64>().ok())
            .filter(|it| it.is_finite())
            .map_or(0.0, f64::abs)
    };
    let largest = by
        .segments
        .iter()
        .flat_map(|it| [&it.shift.before, &it.shift.after])
        .map(size)
        .fold(f64::MIN_POSITIVE, f64::max);
    let width = |value| format!("{:.1}%", size(value) / largest * 100.0);
    // They were chosen by how far they move, but dates are read in order.
    let mut segments: Vec<_> = by.segments.iter().collect();
    segments.sort_by_key(|it| {
        it.value.as_ref().filter(|it| chrono::NaiveDate::parse_and_remainder(it, "%F").is_ok())
    });
    let rows = html! { @for segment in segments { tr {
        th scope="row" { (value(&segment.value)) }
        td.number { (value(&segment.shift.before)) }
        td.number { (value(&segment.shift.after)) }
        td.number.strong { (share(&segment.shift)) }
        td.picture { svg.pair height="16" aria-hidden="true" {
            rect.before width=(width(&segment.shift.before)) height="6" rx="2" {}
            rect.after y="9" width=(width(&segment.shift.after)) height="6" rx="2" {}
        } }
    } } };
    let dimension = verbatim(&by.dimension);
    html! {
        @if by.segments.is_empty() { p.quiet { "Its values by " code { (dimension) } " are restricted." } } @else {
            (table(&format!("By {dimension}"), &[&format!("By {dimension}"), "#Before", "#After", "#Change", ""], rows))
        }
        p.quiet { "It moves in " (words::number(by.moved)) " of " (words::count(by.count, "value")) " of " code { (dimension) } "." }
    }
}
