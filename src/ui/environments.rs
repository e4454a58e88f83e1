//! Environments, each with its tables on a time line, and its runs.

use axum::extract::{Path, Query, State};
use chrono::{TimeDelta, Utc};
use maud::{Markup, html};
use serde::Deserialize;

use super::inbox::Paging;
use super::layout::Tab;
use super::parts::{at, empty, older, pill, query, sentence, table, time, verbatim};
use super::visitor::Visitor;
use super::{App, Page, runs};
use crate::domain::document::Tone;
use crate::domain::environment::Environment;
use crate::domain::interval::{Interval, Intervals};
use crate::domain::timeline::Track;
use crate::domain::words;
use crate::service::Released;

const MAX_TRACKS: usize = 100;

#[derive(Deserialize)]
pub struct Span {
    /// 0 is all of its history.
    days: Option<u16>,
}

fn marks(environment: &Environment) -> Markup {
    html! { span.marks {
        @if environment.frozen(Utc::now()).is_some() { (pill(Tone::Odd, "frozen")) }
        @if environment.protected { (pill(Tone::Faint, "protected")) }
        @if environment.pinned { (pill(Tone::Faint, "pinned")) }
    } }
}

pub async fn list(
    State(service): App,
    visitor: Visitor,
    Path(project): Path<String>,
    Query(paging): Query<Paging>,
) -> Page {
    let mut page = service.environments(&visitor.caller, &project, paging.window()).await?;
    page.items.sort_by_key(|it| !it.environment.protected);
    let main = html! {
        h1 { "Environments" }
        ul.rows { @for report in &page.items { li {
            @let environment = &report.environment;
            div {
                a.title href=(at(&project, &["environments", &environment.name])) { (environment.name) }
                p.meta {
                    span { @if let Some(number) = environment.release { "serves release " (number) } @else { "serves nothing yet" } }
                    @if let Some(at) = environment.execution_time { span { "last brought up to date " (time(at)) } }
                    span { (format!("{:.1} MB", report.bytes as f64 / 1e6)) }
                }
            }
            (marks(environment))
        } } }
        (older(page.next.as_ref(), &[]))
    };
    Ok(visitor.page("Environments", Some((&project, Tab::Environments)), main))
}

pub async fn page(
    State(service): App,
    visitor: Visitor,
    Path((project, name)): Path<(String, String)>,
    Query(Span { days }): Query<Span>,
    Query(paging): Query<Paging>,
) -> Page {
    let (environment, tracks) = service
        .timeline(&visitor.caller, Released { project: &project, environment: Some(&name) })
        .await?;
    let runs =
        service.runs(&visitor.caller, &project, Some(&environment.name), paging.window()).await?;
    let (days, now) = (days.unwrap_or(0), Utc::now());
    let first = tracks
        .iter()
        .filter_map(|it| it.built.as_ref()?.plus(&it.missing).hull())
        .map(|it| it.start)
        .min();
    let start = if days == 0 { first.unwrap_or(now) } else { now - TimeDelta::days(days.into()) };
    let window = Interval { start, end: now };
    let main = html! {
        .heading { h1 { (environment.name) } (marks(&environment)) }
        p.meta {
            @if let Some(number) = environment.release { span { "Serves " a href=(at(&project, &["releases", &number.to_string()])) { "release " (number) } } }
            span { a href={ (at(&project, &["releases"])) (query(&[("environment", &environment.name)])) } { "All its releases" } }
        }
        @if let Some(frozen) = environment.frozen(now) { p.notice.odd { (sentence(&frozen)) } }
        .heading { h2 { "Tables" } (runs::start_form(&visitor, &project, &environment, "Run now", &[])) }
        @if tracks.is_empty() {
            (empty("No table here is kept current by runs.", html! { "Views and seeds need none." }))
        } @else { .card {
            @if first.is_some() { nav.filters aria-label="Period" {
                @for (span, title) in [(0, "All"), (90, "90 days"), (30, "30 days"), (7, "7 days")] {
                    a href=(query(&[("days", &span.to_string())])) aria-current=[(span == days).then_some("true")] { (title) }
                }
            } }
            (table("Time line", &["Model", "State", &format!("{} to now", start.format("%-d %b %Y"))], html! {
                @for track in tracks.iter().take(MAX_TRACKS) { (line(&project, track, window)) }
            }))
            @if tracks.len() > MAX_TRACKS { p.quiet { "And " (words::number((tracks.len() - MAX_TRACKS) as u64)) " more. Those in trouble are listed first." } }
        } }
        h2 { "Runs" }
        (runs::list(&runs.items))
        (older(runs.next.as_ref(), &[]))
    };
    Ok(visitor.page(&environment.name, Some((&project, Tab::Environments)), main))
}

fn line(project: &str, track: &Track, window: Interval) -> Markup {
    let length = (window.end - window.start).num_seconds().max(1) as f64;
    let share = |time: TimeDelta| time.num_seconds() as f64 / length * 100.0;
    let bars = |kind: &str, intervals: &Intervals| {
        html! { @for interval in intervals.within(window).iter() {
            // An hour that is missing from years must still be seen.
            @let width = share(interval.end - interval.start).max(0.8);
            rect class=(kind) x=(format!("{:.2}%", share(interval.start - window.start).min(100.0 - width))) width=(format!("{width:.2}%")) y="1" height="14" {
                title { (kind) ": " (interval) }
            }
        } }
    };
    html! { tr {
        th scope="row" { (verbatim(&track.model)) }
        td { @match track.failed_in {
            Some(run) => a href=(at(project, &["runs", &run.to_string()])) { (pill(Tone::Bad, "failed")) },
            None if track.is_behind => (pill(Tone::Notable, "behind")),
            None => (pill(Tone::Good, "built")),
        } }
        td.track {
            @if let Some(built) = &track.built {
                svg.time height="16" aria-hidden="true" { (bars("built", built)) (bars("missing", &track.missing)) }
                p.quiet {
                    @if let Some(hull) = built.hull() { "Built through " (words::minute(hull.end)) ". " }
                    @if !track.missing.is_empty() { "Missing: " (words::brief(&words::list(track.missing.iter(), ", "), 120)) "." }
                }
            } @else if let Some(at) = track.computed_at { span.quiet { "Computed whole, " (time(at)) } }
        }
    } }
}
