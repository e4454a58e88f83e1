//! Lists and short records: plans, reviews, releases and tests.

use super::document::style;
use super::text::*;
use crate::domain::document::{self, Block, Document, Tone, status_tone};
use crate::domain::endpoint::Endpoint;
use crate::domain::log::Entry;
use crate::domain::plan::Plan;
use crate::domain::registration::Registration;
use crate::domain::release::Release;
use crate::domain::review::{Decision, ReviewReceipt};
use crate::domain::unit_test::TestResult;
use crate::domain::words::{self, minute};

pub fn plans(plans: &[Plan]) -> Text {
    let rows = plans.iter().map(|plan| {
        vec![
            cell(STRONG, plan.short_id()),
            cell(PLAIN, &plan.environment),
            cell(style(status_tone(plan.status)), plan.status),
            cell(PLAIN, minute(plan.created_at)),
            cell(PLAIN, &plan.submitter.sub),
            cell(PLAIN, plan.intent.summary.as_deref().unwrap_or_default()),
        ]
    });
    let header = ["plan", "environment", "status", "submitted", "by", "summary"];
    Text::list(&header, rows.collect(), "There are no plans. `assent plan` submits one.")
}

pub fn releases(releases: &[Release]) -> Text {
    let rows = releases.iter().map(|release| {
        let approvers = release.approvals.iter().flat_map(|approval| &approval.approved_by);
        let approvers = words::list(approvers.collect::<std::collections::BTreeSet<_>>(), ", ");
        let remark = match (&release.break_glass, release.self_approval_allowed) {
            (Some(_), _) => " (break-glass)",
            (None, true) => " (self-approval allowed)",
            (None, false) => "",
        };
        vec![
            cell(STRONG, release.number),
            cell(PLAIN, &release.environment),
            cell(PLAIN, minute(release.released_at)),
            cell(PLAIN, release.changes.len()),
            cell(PLAIN, format!("{approvers}{remark}").trim()),
            cell(PLAIN, release.summary.as_deref().unwrap_or_default()),
        ]
    });
    let header = ["release", "environment", "released", "models", "approved by", "summary"];
    Text::list(&header, rows.collect(), "There are no releases yet.")
}

pub fn release(release: &Release) -> Text {
    let Release { number, environment, .. } = release;
    let mut page = Document(vec![Block::Title(format!(
        "Release {number} in {environment}, {}",
        minute(release.released_at)
    ))]);
    let facts = [
        ("summary", release.summary.clone()),
        ("undoes", release.rollback_of.map(|number| format!("release {number}"))),
        ("plan", Some(release.plan_id.to_string())),
        ("packet", release.digest.map(String::from)),
        ("commit", release.source.commit.clone()),
        ("record", release.record_digest.map(String::from)),
        ("signed by", Some(release.key_id.to_string())),
        ("submitted by", Some(release.submitter.to_string())),
        ("promoted by", release.promoter.as_ref().map(ToString::to_string)),
        ("glass broken", release.break_glass.as_ref().map(|glass| glass.declared.to_string())),
        ("self-approval", release.self_approval_allowed.then(|| "was allowed".into())),
    ];
    for (name, value) in facts {
        value.iter().for_each(|value| page.item(Tone::Plain, format!("{name}: {value}")));
    }
    let changes = release.changes.iter().map(|change| {
        let rows = change.rows.map(|rows| rows.to_string()).unwrap_or_default();
        vec![
            document::cell(Tone::Strong, &change.model),
            (Tone::Plain, words::label(&change.change)),
            (Tone::Plain, rows),
        ]
    });
    page.section("Changes", |page| page.table(&["model", "change", "rows"], changes));
    page.backfills(&release.backfills);
    for it in &release.decisions {
        page.item(Tone::Plain, format!("{}: {} ({})", it.model, it.what, words::label(&it.ruling)));
    }
    page.reviews(&release.reviews, release.plan_id);
    Text::from(&page)
}

pub fn receipt(receipt: &ReviewReceipt) -> Text {
    let (who, verb) = (&receipt.review.reviewer.sub, receipt.review.decision.verb());
    let mut text = Text::of(match (receipt.review.decision, receipt.products.is_empty()) {
        (Decision::Comment, _) => format!("{who} {verb}."),
        (_, true) => format!(
            "{who} {verb}, but owns nothing that this plan needs approved, so it does not count."
        ),
        (_, false) => format!("{who} {verb} for {}.", words::names(&receipt.products)),
    });
    let status = receipt.plan_status;
    text.line(0, style(status_tone(status)), format!("The plan is {}.", words::phrase(&status)));
    receipt.missing.iter().for_each(|what| text.line(2, PLAIN, what));
    text
}

pub fn tests(tests: &[TestResult]) -> Text {
    let mut page = Document::default();
    page.tests(tests);
    Text::from(&page)
}

pub fn endpoints(endpoints: &[Endpoint]) -> Text {
    let rows = endpoints.iter().map(|it| {
        vec![
            cell(STRONG, &it.name),
            cell(PLAIN, &it.url),
            cell(PLAIN, it.role.as_deref().unwrap_or_default()),
        ]
    });
    Text::list(&["endpoint", "url", "role"], rows.collect(), "There are no endpoints.")
}

pub fn warehouses(warehouses: &[Registration]) -> Text {
    let rows = warehouses.iter().map(|it| {
        let concurrency = it.concurrency.map_or("the service's".into(), |it| it.to_string());
        vec![cell(STRONG, &it.name), cell(PLAIN, it.engine.name()), cell(PLAIN, concurrency)]
    });
    Text::list(&["warehouse", "engine", "concurrency"], rows.collect(), "There are no warehouses.")
}

pub fn log(entries: &[Entry]) -> Text {
    let rows = entries.iter().map(|Entry { at, actor, act, refusal, .. }| {
        vec![
            cell(FAINT, at.format("%F %T")),
            cell(PLAIN, actor.as_ref().map_or("the service", |actor| &actor.sub)),
            cell(STRONG, &act.action),
            cell(PLAIN, act.subject.as_deref().unwrap_or_default()),
            cell(BAD, refusal.as_ref().map(|why| format!("refused: {why}")).unwrap_or_default()),
        ]
    });
    Text::list(&["at (UTC)", "by", "action", "subject"], rows.collect(), "Nothing matches.")
}
