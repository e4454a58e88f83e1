//! A plan's packet, and what to do next.

use super::text::Text;
use crate::domain::document::{Detail, Document};
use crate::domain::plan::{PlanReport, Status};

pub fn packet(report: &PlanReport, detail: Detail) -> Text {
    with_next_step(&Document::of_plan(report, detail), report)
}

/// Where the plan stands, without its evidence.
pub fn outcome(report: &PlanReport) -> Text {
    let mut page = Document::default();
    page.outcome(report);
    with_next_step(&page, report)
}

fn with_next_step(page: &Document, PlanReport { plan, .. }: &PlanReport) -> Text {
    let (mut text, id) = (Text::from(page), plan.short_id());
    match plan.status {
        Status::Approved if plan.options.is_shadow() => {
            text.commands(&[("assent adopt", "proposes taking production over")])
        }
        Status::Stale => text.commands(&[(&format!("assent rebase {id}"), "makes it again")]),
        Status::Approved if !plan.auto_promote => {
            text.commands(&[(&format!("assent promote {id}"), "makes it live")])
        }
        Status::InReview => {
            text.commands(&[(&format!("assent approve {id}"), "or `reject`, as an owner")])
        }
        _ => {}
    }
    text
}
