//! How things stand: the inbox, a product's status, and drift.

use super::text::*;
use crate::domain::drift::{DriftKind, DriftReport};
use crate::domain::inbox::{InboxItem, Part};
use crate::domain::reconciliation::{Reconciliation, Views};
use crate::domain::status::ProductStatus;
use crate::domain::words;

pub fn inbox(items: &[InboxItem]) -> Text {
    let rows = items.iter().map(|InboxItem { part, products, plan, .. }| {
        let (style, verb) = match part {
            Part::Review => (NOTABLE, "review"),
            Part::ReviewAfterwards => (BAD, "review the break-glass"),
            Part::Promote => (GOOD, "promote"),
            Part::Mend => (BAD, "mend"),
            Part::Rebase => (NOTABLE, "rebase"),
            Part::Told => (FAINT, "nothing; it reaches"),
        };
        vec![
            cell(STRONG, plan.short_id()),
            cell(PLAIN, format!("{}/{}", plan.project, plan.environment)),
            cell(style, format!("{verb} {}", words::some_names(products)).trim_end()),
            cell(PLAIN, &plan.submitter.sub),
            cell(PLAIN, plan.intent.summary.as_deref().unwrap_or_default()),
        ]
    });
    let header = ["plan", "for", "your part", "by", "summary"];
    Text::list(&header, rows.collect(), "Nothing is waiting for you.")
}

pub fn status(status: &ProductStatus) -> Text {
    let (style, verdict) = if status.safe_to_use { (GOOD, "safe") } else { (BAD, "not safe") };
    let mut text = Text::default();
    text.line(
        0,
        style,
        format!("`{}` is {verdict} to use in {}.", status.product, status.environment),
    );
    status.reasons.iter().for_each(|reason| text.line(2, PLAIN, reason));
    let facts = [
        status.version.as_ref().map(|version| format!("version {version}")),
        status.through.map(|through| format!("data through {}", words::minute(through))),
        status.last_release.as_ref().map(|it| format!("last changed by release {}", it.number)),
    ];
    text.line(0, FAINT, words::list(facts.into_iter().flatten(), ", "));
    text
}

pub fn drift(DriftReport { environment, drift, restored, .. }: &DriftReport) -> Text {
    let mut text = Text::default();
    restored.iter().for_each(|it| text.line(0, FAINT, format!("restored: {}", it.message)));
    if drift.is_empty() {
        text.line(0, GOOD, format!("The views of {environment} are as they were released."));
        return text;
    }
    text.line(0, BAD, format!("Views of {environment} were changed outside Assent."));
    drift.iter().for_each(|it| text.line(2, PLAIN, &it.message));
    if drift.iter().any(|it| it.kind != DriftKind::Replaced) {
        let revoke = drift.iter().any(|it| it.kind.is_surplus());
        let command = format!(
            "assent drift {environment} --restore{}",
            if revoke { " --revoke" } else { "" }
        );
        text.commands(&[(&command, "puts them back")]);
    }
    text
}

pub fn reconciliation(Reconciliation { disagreements, let_go }: &Reconciliation) -> Text {
    let mut text = Text::default();
    let_go.iter().for_each(|it| text.line(0, FAINT, format!("let go: {it}")));
    if disagreements.is_empty() {
        text.line(0, GOOD, "The state database and the warehouse agree.");
    } else {
        text.line(0, BAD, "The state database and the warehouse are out of step.");
        disagreements.iter().for_each(|it| text.line(2, PLAIN, it.to_string()));
        text.line(
            0,
            PLAIN,
            "If you can, restore the one that is behind to a later point. Otherwise:",
        );
        text.commands(&[
            ("assent promote PLAN", "records the live plan again, if the state has it"),
            ("assent reconcile --let-go", "keeps the views of prod, and drops the others'"),
        ]);
    }
    if let_go.iter().any(|it| it.views() == Views::Kept) {
        text.commands(&[(
            "assent adopt --from assent",
            "takes prod up again, from the files that are live",
        )]);
    }
    text
}
