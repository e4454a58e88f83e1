//! The evidence on a plan's page, in the order in which an owner needs it.

use maud::{Markup, html};

use super::{address, evals, findings, metrics, rows};
use crate::domain::change::Change;
use crate::domain::document::{Document, Tone};
use crate::domain::impact::{Impact, What};
use crate::domain::plan::{Plan, PlanReport};
use crate::domain::review::{Decision, Review};
use crate::domain::takeover::TakenOver;
use crate::domain::words;
use crate::service::Briefing;
use crate::ui::diagram::{self, Node};
use crate::ui::document;
use crate::ui::parts::{action, person, pill, prose, table, time, verbatim};
use crate::ui::visitor::Visitor;

/// How many changes are shown whole, and how many more are listed.
const CARDS: usize = 6;
const LISTED: usize = 25;

pub fn draw(visitor: &Visitor, briefing: &Briefing, all: bool) -> Markup {
    let Briefing { report, allowed, impact, .. } = briefing;
    let PlanReport { plan, packet, .. } = report;
    let mut changes: Vec<_> = packet.changes.iter().collect();
    let is_theirs =
        |change: &Change| allowed.theirs.iter().any(|it| it.models.contains(&change.model));
    changes
        .sort_by_key(|it| (it.is_only_new(), !it.moved() && it.sql_diff.is_none(), !is_theirs(it)));
    let whole =
        changes.iter().take(CARDS).take_while(|it| !it.is_only_new() || changes.len() <= 2).count();
    let (cards, others) = changes.split_at(whole);
    let (mut checks, mut backfills) = (Document::default(), Document::default());
    checks.checks(packet);
    let timed: Vec<_> =
        packet.backfills.iter().filter(|it| it.intervals.is_some()).cloned().collect();
    backfills.backfills(&timed[..if all { timed.len() } else { timed.len().min(LISTED) }]);
    let mut caveats = Document::default();
    caveats.caveats(&packet.caveats);
    html! {
        (findings::draw(&packet.findings, &allowed.theirs, all))
        @if !packet.metrics.is_empty() {
            h2 { "Metrics" }
            @for metric in &packet.metrics { (metrics::card(metric)) }
        }
        @if !packet.evals.is_empty() || !packet.attached.is_empty() {
            h2 { "Agents and searches" }
            (evals::draw(&packet.evals, &packet.attached))
        }
        @if impact.nodes.iter().any(|node| !node.fed_by.is_empty()) && plan.base_release.is_some() {
            h2 { "How far it reaches" }
            .card { (graph(plan, impact, cards)) }
        }
        @if !changes.is_empty() {
            h2 { "Rows and SQL" }
            @for change in cards { (rows::card(change)) }
            (list(plan, others, all))
        }
        @if !packet.files.is_empty() {
            h2 { "Other files" }
            @for (at, file) in packet.files.iter().enumerate().take(if all { usize::MAX } else { LISTED }) {
                details.file open[plan.base_release.is_some() && at < CARDS] { summary { (verbatim(&file.path)) } (document::diff(&file.diff)) }
            }
            (more(plan, packet.files.len(), all, "files"))
        }
        @if !checks.0.is_empty() { h2 { "Checks" } .card { (document::draw(&checks, 3)) } }
        @if let Some(takeover) = &packet.takeover {
            h2 { (takeover.title()) }
            .card { (taken_over(plan, &takeover.models, all)) }
        }
        h2 { "Going live, and going back" }
        .card {
            (document::draw(&backfills, 3))
            (more(plan, timed.len(), all, "backfills"))
            @for other in &packet.environments { p { "In " (other.name) ": " (prose(&other.effect)) } }
            (document::draw(&caveats, 3))
            h3 { "Rollback" }
            p { (prose(&packet.rollback.how.replace("`assent rollback`", "a rollback"))) }
            ul { @for limit in &packet.rollback.limits { li { (prose(&words::brief(limit, if all { usize::MAX } else { 400 }))) } } }
        }
        (conversation(visitor, briefing))
    }
}

fn taken_over(plan: &Plan, models: &[TakenOver], all: bool) -> Markup {
    let mut table = Document::default();
    table.taken_over(&models[..if all { models.len() } else { models.len().min(LISTED) }]);
    html! { (document::draw(&table, 3)) (more(plan, models.len(), all, "models")) }
}

fn more(plan: &Plan, count: usize, all: bool, what: &str) -> Markup {
    html! { @if !all && count > LISTED {
        p.more { a.button href={ (address(plan, &[])) "?all=true" } { "Show all " (words::number(count as u64)) " " (what) } }
    } }
}

fn graph(plan: &Plan, impact: &Impact, cards: &[&Change]) -> Markup {
    let nodes = impact.nodes.iter().map(|node| {
        let (kind, name, model) = match &node.what {
            What::Edited(model) => ("Edited model", model.to_string(), Some(model)),
            What::Model(model) => ("Model", model.to_string(), Some(model)),
            What::Metric(name) => ("Metric", name.clone(), None),
            What::Consumer(name) => ("Consumer", name.clone(), None),
        };
        let href = model.map(|model| match cards.iter().any(|it| it.model == *model) {
            true => format!("#{}", rows::anchor(model)),
            false => address(plan, &["changes", &name]),
        });
        let fed_by = node.fed_by.iter().copied().collect();
        Node {
            kind: kind.into(),
            name,
            detail: node.detail.clone(),
            is_marked: node.moves,
            href,
            fed_by,
        }
    });
    html! {
        (diagram::draw("From the edit to its readers", &Vec::from_iter(nodes)))
        @if impact.left_out > 0 { p.quiet { (words::number(impact.left_out as u64)) " more are left out of the picture." } }
    }
}

fn list(plan: &Plan, changes: &[&Change], all: bool) -> Markup {
    let lines = html! { @for change in changes.iter().take(if all { usize::MAX } else { LISTED }) { tr {
        td { a href=(address(plan, &["changes", &change.model.to_string()])) { (verbatim(&change.model)) } }
        td { (rows::how(change)) }
        td.quiet { (verbatim(&change.product)) }
        td { @if let Some(counts) = change.rows { (counts) } }
    } } };
    html! { @if !changes.is_empty() {
        .card { (table("More models", &["Model", "Change", "Product", "Rows"], lines)) }
        (more(plan, changes.len(), all, "models"))
    } }
}

fn conversation(visitor: &Visitor, Briefing { report, allowed, .. }: &Briefing) -> Markup {
    let plan = &report.plan;
    let form = html! { form method="post" action=(address(plan, &[])) {
        (visitor.seal())
        label for="comment" { "Add a comment" }
        textarea #comment name="note" rows="2" required {}
        .buttons { button name="action" value="comment" { "Comment" } }
    } };
    html! {
        h2 { "Reviews and comments" }
        .card {
            @if report.reviews.is_empty() { p.quiet { "Nobody has said anything yet." } }
            ol.reviews { @for review in &report.reviews { (entry(review, plan)) } }
            @if let Some(leave) = &allowed.comment { (action(leave, "Comment", form)) }
        }
    }
}

fn entry(review: &Review, plan: &Plan) -> Markup {
    let tone = match review.decision {
        Decision::Approve => Tone::Good,
        Decision::Reject => Tone::Bad,
        Decision::Comment | Decision::Withdraw => Tone::Faint,
    };
    html! { li {
        p {
            strong { (person(&review.reviewer)) } " " (pill(tone, review.decision.verb())) " "
            span.quiet { (time(review.created_at)) @if review.plan_id != plan.id { ", on an earlier plan with the same evidence" } }
        }
        @if let Some(note) = &review.note { p.words { (verbatim(note)) } }
        @if !review.accept.is_empty() { p.quiet { "Accepted " (words::count(review.accept.len() as u64, "finding")) "." } }
    } }
}
