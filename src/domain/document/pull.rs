//! A plan as a comment on its pull request: where it stands first, then the evidence.

use super::Tone::*;
use super::{Detail, Document, cell};
use crate::domain::finding::Grade;
use crate::domain::plan::{PlanReport, Status};
use crate::domain::words;

impl Document {
    /// `remarks` are the bot's own. Without `values`, it holds only what a catalog may read.
    pub fn of_pull(report: &PlanReport, remarks: &[String], values: bool) -> Self {
        let (PlanReport { plan, packet, .. }, mut page) = (report, Self::default());
        if values {
            report.summary.iter().for_each(|sentence| page.item(Plain, sentence));
            page.outcome(report);
        } else {
            page.line(
                Plain,
                format!("Plan {} is {}.", plan.short_id(), words::phrase(&plan.status)),
            );
        }
        remarks.iter().for_each(|remark| page.line(Notable, remark));
        let Some(digest) = plan.digest else { return page };
        page.section("Approvals", |page| {
            page.approvals(&report.approvals);
            let suspicious = packet.findings.iter().find(|it| it.grade == Grade::Suspicious);
            if let Some(first) = suspicious.filter(|_| plan.status == Status::InReview) {
                let how = "To approve, give your reason in the review, and a line for each suspicious finding of yours:";
                page.line(Plain, format!("{how} `/accept {}`", first.id));
            }
            page.line(Faint, format!("The packet's digest is `{}`.", digest.short()));
        });
        if values {
            page.reviews(&report.reviews, plan.id);
            page.evidence(packet, Detail::Changes, plan.base_release.is_some());
            return page;
        }
        let findings = packet.findings.iter().map(|finding| {
            let model = finding.model.as_ref().map(ToString::to_string).unwrap_or_default();
            vec![
                cell(Plain, words::label(&finding.grade)),
                cell(Plain, &finding.id),
                cell(Plain, model),
            ]
        });
        page.section("Findings", |page| page.table(&["grade", "finding", "model"], findings));
        page.section("Changes", |page| page.overview(&packet.changes));
        page.caveats(&packet.caveats);
        page.line(
            Faint,
            "Values from the data are not shown in this repository. The plan's page has them.",
        );
        page
    }
}
