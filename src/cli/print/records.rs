//! Lists and short records: plans, reviews, releases and tests.

use super::packet::{movement, short_id, status_style};
use super::text::*;
use crate::domain::plan::Plan;
use crate::domain::release::Release;
use crate::domain::review::{Decision, Review, ReviewReceipt};
use crate::domain::unit_test::TestResult;
use crate::domain::{DateTime, words};

pub fn minute(time: DateTime) -> String {
    time.format("%Y-%m-%d %H:%M UTC").to_string()
}

pub fn plans(plans: &[Plan]) -> Text {
    let rows = plans.iter().map(|plan| {
        vec![
            cell(STRONG, short_id(plan)),
            cell(PLAIN, &plan.environment),
            cell(status_style(plan.status), plan.status),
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
        let remark = if release.self_approval_allowed { " (self-approval allowed)" } else { "" };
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
    let mut text = Text::default();
    let Release { number, environment, .. } = release;
    text.line(
        0,
        STRONG,
        format!("Release {number} in {environment}, {}", minute(release.released_at)),
    );
    let facts = [
        ("summary", release.summary.clone()),
        ("undoes", release.rollback_of.map(|number| format!("release {number}"))),
        ("plan", Some(release.plan_id.to_string())),
        ("packet", release.digest.map(String::from)),
        ("commit", release.source.commit.clone()),
        ("submitted by", Some(release.submitter.sub.clone())),
        ("promoted by", release.promoter.as_ref().map(|promoter| promoter.sub.clone())),
        ("self-approval", release.self_approval_allowed.then(|| "was allowed".into())),
    ];
    text.table(
        2,
        facts
            .into_iter()
            .filter_map(|(name, value)| Some(vec![cell(FAINT, name), cell(PLAIN, value?)])),
    );
    text.heading("Changes");
    let changes = release.changes.iter().map(|change| {
        vec![
            cell(STRONG, &change.model),
            cell(PLAIN, words::label(&change.change)),
            cell(PLAIN, movement(change.rows)),
        ]
    });
    text.table(2, changes);
    super::runs::backfills(&mut text, &release.backfills);
    release.decisions.iter().for_each(|it| {
        text.line(2, PLAIN, format!("{}: {} ({})", it.model, it.what, words::label(&it.ruling)))
    });
    reviews(&mut text, &release.reviews);
    text
}

fn verb(decision: Decision) -> Cell {
    match decision {
        Decision::Approve => cell(GOOD, "approved"),
        Decision::Reject => cell(BAD, "rejected"),
        Decision::Comment => cell(PLAIN, "commented"),
    }
}

pub fn reviews(text: &mut Text, reviews: &[Review]) {
    if reviews.is_empty() {
        return;
    }
    text.heading("Reviews");
    let rows = reviews.iter().map(|review| {
        let note = review.note.as_deref().unwrap_or_default();
        vec![
            cell(PLAIN, &review.reviewer.sub),
            verb(review.decision),
            cell(FAINT, minute(review.created_at)),
            cell(PLAIN, note),
        ]
    });
    text.table(2, rows);
}

pub fn receipt(receipt: &ReviewReceipt) -> Text {
    let (who, (_, verb)) = (&receipt.review.reviewer.sub, verb(receipt.review.decision));
    let mut text = Text::of(match (receipt.review.decision, receipt.products.is_empty()) {
        (Decision::Comment, _) => format!("{who} {verb}."),
        (_, true) => format!(
            "{who} {verb}, but owns nothing that this plan needs approved, so it does not count."
        ),
        (_, false) => format!("{who} {verb} for {}.", words::names(&receipt.products)),
    });
    let status = receipt.plan_status;
    text.line(
        0,
        status_style(status),
        format!("The plan is {}.", status.to_string().replace('_', " ")),
    );
    receipt.missing.iter().for_each(|what| text.line(2, PLAIN, what));
    text
}

pub fn tests(tests: &[TestResult]) -> Text {
    let mut text = Text::default();
    test_failures(&mut text, 0, tests);
    text
}

pub fn test_failures(text: &mut Text, indent: usize, tests: &[TestResult]) {
    let failed: Vec<_> =
        tests.iter().filter_map(|test| Some((test, test.failure.as_ref()?))).collect();
    for (test, failure) in &failed {
        text.line(indent, BAD, format!("{} ({}) fails on {}", test.name, test.file, test.model));
        text.line(indent + 2, PLAIN, failure.replace("; ", "\n"));
    }
    text.line(indent, PLAIN, format!("{} of {} passed.", tests.len() - failed.len(), tests.len()));
}
