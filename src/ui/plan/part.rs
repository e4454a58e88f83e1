//! "Your part": what is asked of the visitor, what their answer would do, and the forms for it.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::{Draft, address};
use crate::domain::allowed::Allowed;
use crate::domain::document::Tone;
use crate::domain::gate::Approval;
use crate::domain::governance::anyone_of;
use crate::domain::plan::{PlanReport, Status};
use crate::domain::review::{Decision, STEWARDS};
use crate::domain::words;
use crate::service::Briefing;
use crate::ui::parts::{action, at, pill, prose, sentence, time, verbatim};
use crate::ui::releases;
use crate::ui::visitor::Visitor;

pub(super) fn draw(visitor: &Visitor, briefing: &Briefing, draft: &Draft) -> Markup {
    let Briefing { report, allowed, fate, .. } = briefing;
    let (plan, environment) = (&report.plan, &report.plan.environment);
    let button = |action: &str, label: &str, is_primary: bool| {
        html! {
            form method="post" action=(address(plan, &[])) {
                (visitor.seal()) button.primary[is_primary] name="action" value=(action) { (label) }
            }
        }
    };
    let promote = format!("Promote to {environment}");
    html! {
        section.card.part aria-labelledby="part" {
            h2 #part { "Your part" }
            (lead(report, allowed))
            @match (&allowed.decide, &allowed.decision) {
                (Some(_), Some(given)) => {
                    p { "You " (given.decision.verb()) " this " (time(given.created_at)) "." }
                    (button("retract", if given.decision == Decision::Approve { "Take back my approval" } else { "Take back my rejection" }, false))
                }
                (Some(leave), None) => (action(leave, "Approve", review_form(visitor, briefing, draft))),
                (None, _) => {}
            }
            @if let Some(leave) = &allowed.rebase { (action(leave, "Rebase", button("rebase", "Rebase", true))) }
            // Someone who has only come to review is not shown a promotion that nobody could make yet.
            @if let Some(leave) = allowed.promote.as_ref().filter(|_| plan.status == Status::Approved || allowed.decide != Some(Ok(()))) {
                (action(leave, &promote, button("promote", &promote, true)))
            }
            @if let Some((fate, number)) = fate.as_ref().zip(plan.base_release.and(plan.release)) {
                (releases::roll_back_form(visitor, &plan.project, number, &fate.roll_back))
            }
            @if allowed.withdraw == Some(Ok(())) {
                details { summary { "More" } (button("withdraw", "Withdraw this plan", false)) }
            }
            @if let Some(note) = draft.note.as_ref().filter(|_| allowed.decide != Some(Ok(())) || allowed.decision.is_some()) {
                p.quiet { "Your note, which was not recorded:" } p.words { (verbatim(note)) }
            }
        }
        @if !report.approvals.is_empty() {
            section.card aria-labelledby="approvals" {
                h2 #approvals { "Approvals" }
                ul.approvals { @for approval in &report.approvals { (line(approval, plan.status)) } }
                @if !report.packet.told.is_empty() {
                    p.quiet { (prose(&format!("Told, and not asked: {}.", words::some_names(report.packet.told.iter().map(|it| &it.name))))) }
                }
            }
        }
    }
}

fn lead(PlanReport { plan, missing, .. }: &PlanReport, allowed: &Allowed) -> Markup {
    let environment = &plan.environment;
    html! {
        @match (plan.status, plan.release) {
            (_, Some(number)) => {
                p { "It went live in " (environment) " as " a href=(at(&plan.project, &["releases", &number.to_string()])) { "release " (number) } "." }
                @for owed in missing { p { (sentence(owed)) } }
            }
            (Status::Building, _) => p { "Nothing yet. It is being built beside " (environment) ", which it does not touch." },
            (Status::Promoting, _) => p { "Nothing more. It is going live." },
            (Status::Stale, _) => p { (environment) " has had a newer release. A rebase makes this change again on top of it, and keeps the approvals that still hold." },
            (Status::Approved, _) => p { "It has every approval that it needs." },
            (Status::Failed | Status::Superseded | Status::Withdrawn, _) => p { "Nothing. This plan will not go live." },
            _ => {}
        }
        @if allowed.decide == Some(Ok(())) && allowed.decision.is_none() {
            p { (prose(&format!("You are asked as an owner of {}.", words::some_names(allowed.theirs.iter().map(|it| &it.product))))) }
        }
        @if plan.auto_promote && Status::OPEN.contains(&plan.status) { p.quiet { "It goes live by itself as soon as its gate opens." } }
    }
}

fn review_form(
    visitor: &Visitor,
    Briefing { report, allowed, frozen, .. }: &Briefing,
    draft: &Draft,
) -> Markup {
    let PlanReport { plan, packet, .. } = report;
    let ids: BTreeSet<_> = allowed.theirs.iter().flat_map(|it| &it.must_accept).collect();
    let suspicious: Vec<_> = packet.findings.iter().filter(|it| ids.contains(&it.id)).collect();
    html! { form method="post" action=(address(plan, &[])) {
        (visitor.seal())
        input type="hidden" name="digest" value=[plan.digest];
        input type="hidden" name="opened_at" value=(chrono::Utc::now().to_rfc3339());
        @if !suspicious.is_empty() {
            fieldset {
                legend { "To approve, accept " @if suspicious.len() == 1 { "this" } @else { "each of these" } }
                @for finding in &suspicious { label.tick {
                    input type="checkbox" name="accept" value=(finding.id) required checked[draft.accept.contains(&finding.id)];
                    span { (sentence(&words::brief(&finding.said(), 220))) }
                } }
            }
        }
        label for="note" { @if suspicious.is_empty() { "Note" span.quiet { " (needed to reject)" } } @else { "Why is that acceptable?" } }
        textarea #note name="note" rows="3" required[!suspicious.is_empty()] { (draft.note.as_deref().unwrap_or_default()) }
        .buttons {
            button.primary name="action" value="approve" { "Approve" }
            button.danger name="action" value="reject" formnovalidate { "Reject" }
        }
        p.quiet { (outlook(report, allowed, frozen.is_some())) }
    } }
}

/// What their approval would do.
fn outlook(
    PlanReport { plan, approvals, .. }: &PlanReport,
    allowed: &Allowed,
    is_frozen: bool,
) -> Markup {
    let is_met = |it: &&Approval| {
        let is_theirs = allowed.theirs.iter().any(|own| own.evidence == it.evidence);
        it.satisfied
            || (is_theirs
                && it.rejected_by.is_empty()
                && it.approved_by.len() + 1 >= it.needed as usize)
    };
    let others = words::some_names(approvals.iter().filter(|it| !is_met(it)).map(|it| &it.product));
    prose(&match (plan.release, others.is_empty(), plan.auto_promote) {
        (Some(_), ..) => "It is live already. If you approve, the break-glass no longer marks your products as unsafe.".into(),
        (_, false, _) => format!("If you approve, it still waits for the owners of {others}."),
        _ if is_frozen => format!("Yours is the last approval. If you give it, this waits only for the freeze of {} to end.", plan.environment),
        (_, true, true) => format!("Yours is the last approval. If you give it, this goes live in {} at once.", plan.environment),
        (_, true, false) => format!("Yours is the last approval. If you give it, this can be put live in {}.", plan.environment),
    })
}

fn line(approval: &Approval, status: Status) -> Markup {
    let Approval { product, owners, needed, approved_by, rejected_by, .. } = approval;
    let asked = anyone_of(owners).replace(STEWARDS, "a steward");
    let (tone, word, who) = match approval.waived_by {
        _ if !rejected_by.is_empty() => {
            (Tone::Bad, "rejected", format!("by {}", words::list(rejected_by, ", ")))
        }
        Some(_) => (Tone::Good, "approved", "by its own rule, as nothing moves".into()),
        None if approval.satisfied => {
            (Tone::Good, "approved", format!("by {}", words::list(approved_by, ", ")))
        }
        None if status == Status::Released => {
            (Tone::Bad, "passed over", format!("asked of {asked}"))
        }
        None if matches!(status, Status::Superseded | Status::Withdrawn | Status::Failed) => {
            (Tone::Faint, "not given", format!("asked of {asked}"))
        }
        None if *needed > 1 => {
            (Tone::Notable, "waiting", format!("{} of {needed} from {asked}", approved_by.len()))
        }
        None => (Tone::Notable, "waiting", format!("asked of {asked}")),
    };
    html! { li { div { strong { (verbatim(product.trim_start_matches("consumer:"))) } p.quiet { (verbatim(who)) } } (pill(tone, word)) } }
}
