//! A plan's packet: the summary and the findings first, the detail after them, and the gate at the end.

use super::Tone::{self, *};
use super::{Block, Document, cell};
use crate::compiler::Category;
use crate::domain::abilities::Caveat;
use crate::domain::change::Change;
use crate::domain::finding::{Finding, Grade};
use crate::domain::gate::Approval;
use crate::domain::governance::anyone_of;
use crate::domain::id::PlanId;
use crate::domain::packet::{AuditOutcome, Backfill, Packet};
use crate::domain::plan::{Intent, PlanReport, Status};
use crate::domain::review::Review;
use crate::domain::words;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Changes,
    /// Also what is new, and so has nothing to be compared with.
    Everything,
}

pub fn status_tone(status: Status) -> Tone {
    match status {
        Status::Approved | Status::Released => Good,
        Status::Building | Status::InReview | Status::Promoting => Notable,
        Status::Blocked | Status::Failed | Status::Rejected => Bad,
        Status::Stale | Status::Superseded | Status::Withdrawn => Faint,
    }
}

impl Document {
    pub fn of_plan(report: &PlanReport, detail: Detail) -> Self {
        let plan = &report.plan;
        let base = match plan.base_release {
            _ if plan.options.is_shadow() => "beside production".into(),
            Some(number) => format!("against release {number}"),
            None => "as its first release".into(),
        };
        let mut page = Self(vec![Block::Title(format!(
            "Plan {} for {} in {}, {base}",
            plan.short_id(),
            plan.project,
            plan.environment
        ))]);
        page.line(Faint, format!("submitted by {}", plan.submitter.sub));
        if let Some(digest) = plan.digest {
            page.section("Summary", |page| {
                report.summary.iter().for_each(|sentence| page.item(Plain, sentence))
            });
            page.section("Expected effect", |page| page.intent(&plan.intent));
            page.evidence(&report.packet, detail, plan.base_release.is_some());
            page.section("Approvals", |page| {
                page.approvals(&report.approvals);
                let told = words::names(report.packet.told.iter().map(|product| &product.name));
                if !told.is_empty() {
                    page.line(Faint, format!("Told, and not asked: {told}."));
                }
            });
            page.reviews(&report.reviews, plan.id);
            page.heading("Rollback");
            page.line(Plain, &report.packet.rollback.how);
            report.packet.rollback.limits.iter().for_each(|limit| page.item(Faint, limit));
            page.heading("Status");
            page.line(Faint, format!("digest {digest}"));
        }
        page.outcome(report);
        page
    }

    /// Where the plan stands.
    pub fn outcome(&mut self, PlanReport { plan, missing, .. }: &PlanReport) {
        let (id, tone) = (plan.short_id(), status_tone(plan.status));
        match plan.release {
            Some(number) => self.line(
                tone,
                format!("Plan {id} is live in {} as release {number}.", plan.environment),
            ),
            None if plan.options.is_shadow() && plan.status == Status::Approved => {
                self.line(tone, format!("Plan {id} is built, and no check blocks it."))
            }
            None => self.line(tone, format!("Plan {id} is {}.", words::phrase(&plan.status))),
        }
        plan.error.iter().for_each(|error| self.item(Removed, error));
        if let Some(glass) = &plan.break_glass {
            self.item(Bad, format!("Glass was broken {}", glass.declared));
            glass.passed.iter().for_each(|what| self.item(Faint, format!("passed over: {what}")));
        }
        if Status::AT_THE_GATE.contains(&plan.status) || plan.release.is_some() {
            missing.iter().for_each(|what| self.item(Plain, what));
        }
        if plan.auto_promote && Status::OPEN.contains(&plan.status) {
            self.item(Faint, "It will be promoted as soon as its gate opens.");
        }
    }

    pub(super) fn evidence(&mut self, packet: &Packet, detail: Detail, has_base: bool) {
        let is_full = detail == Detail::Everything;
        self.section("Findings", |page| page.findings(&packet.findings));
        self.section("Metrics", |page| page.metrics(&packet.metrics));
        self.section("Changes", |page| page.overview(&packet.changes));
        if let Some(takeover) = &packet.takeover {
            self.section(takeover.title(), |page| page.taken_over(&takeover.models));
        }
        self.section("Downstream, and not affected", |page| {
            page.table(
                &["model", "why"],
                packet
                    .downstream
                    .iter()
                    .map(|it| vec![cell(Plain, &it.model), cell(Faint, &it.reason)]),
            );
        });
        packet
            .changes
            .iter()
            .filter(|change| is_full || !change.is_only_new())
            .for_each(|change| self.change(change));
        for file in packet.files.iter().filter(|_| is_full || has_base) {
            self.heading(&file.path);
            self.0.push(Block::Diff(file.diff.clone()));
        }
        self.checks(packet);
        self.section("Consumers", |page| page.consumers(&packet.consumers));
        self.section("Evals", |page| page.evals(&packet.evals, &packet.attached));
        self.section("Other environments", |page| {
            packet
                .environments
                .iter()
                .for_each(|other| page.item(Plain, format!("{}: {}", other.name, other.effect)));
        });
        self.backfills(&packet.backfills);
        self.caveats(&packet.caveats);
    }

    pub fn caveats(&mut self, caveats: &[Caveat]) {
        self.section("Weaker on this warehouse", |page| {
            for Caveat { promise, message } in caveats {
                page.item(Notable, format!("Promise {promise}: {message}"));
            }
        });
    }

    /// Those that pass or fail.
    pub fn checks(&mut self, packet: &Packet) {
        self.section("Audits", |page| {
            let passed = packet
                .audits
                .iter()
                .filter(|audit| matches!(audit.outcome, AuditOutcome::Passed))
                .count();
            page.0.extend((!packet.audits.is_empty()).then(|| {
                Block::Line(Plain, format!("{passed} of {} passed.", packet.audits.len()))
            }));
            page.failed_audits(&packet.audits);
        });
        if !packet.tests.is_empty() {
            self.section("Unit tests", |page| page.tests(&packet.tests));
        }
        self.section("Contracts", |page| page.contracts(&packet.contracts));
        self.section("Freshness", |page| page.freshness(&packet.freshness));
        self.section("Row policies", |page| page.policies(&packet.policies));
    }

    pub fn intent(&mut self, intent: &Intent) {
        intent.summary.iter().for_each(|summary| self.line(Plain, summary));
        for expected in &intent.expect {
            let model =
                expected.model.as_ref().map_or("any model".into(), |model| format!("`{model}`"));
            let columns = if expected.columns.is_empty() {
                "rows".into()
            } else {
                words::names(&expected.columns)
            };
            let size = expected
                .max_changed
                .map(|share| format!(", in at most {} of the rows", words::percent(share)));
            self.item(
                Plain,
                format!("{columns} of {model} will change{}", size.unwrap_or_default()),
            );
        }
    }

    pub(super) fn findings(&mut self, findings: &[Finding]) {
        let rows = findings.iter().flat_map(|finding| {
            let (tone, accept) = match finding.grade {
                Grade::Expected => (Faint, String::new()),
                Grade::Review => (Notable, String::new()),
                Grade::Suspicious => (Odd, format!(" [--accept {}]", finding.id)),
                Grade::Blocked => (Bad, String::new()),
            };
            let model = finding.model.as_ref().map(ToString::to_string).unwrap_or_default();
            let head = vec![
                cell(tone, words::label(&finding.grade)),
                cell(Faint, words::label(&finding.check)),
                cell(Plain, model),
                cell(Plain, format!("{}{accept}", finding.message)),
            ];
            let effects = finding.effects.iter().map(|it| {
                vec![
                    cell(Plain, ""),
                    cell(Faint, "and"),
                    cell(Faint, &it.model),
                    cell(Faint, &it.message),
                ]
            });
            [head].into_iter().chain(effects)
        });
        self.table(&["grade", "check", "model", "finding"], rows);
    }

    pub(super) fn overview(&mut self, changes: &[Change]) {
        let rows = changes.iter().map(|change| {
            let category = change
                .category
                .map(|it| if it == Category::Breaking { ", breaking" } else { ", non-breaking" });
            vec![
                cell(Strong, &change.model),
                cell(
                    Plain,
                    format!("{}{}", words::label(&change.change), category.unwrap_or_default()),
                ),
                cell(
                    Faint,
                    format!("{}{}", change.kind, if change.rebuild { ", new table" } else { "" }),
                ),
                cell(
                    if change.moved() { Notable } else { Plain },
                    change.rows.map(|rows| rows.to_string()).unwrap_or_default(),
                ),
                cell(
                    Faint,
                    change.preview.map(|interval| interval.to_string()).unwrap_or_default(),
                ),
            ]
        });
        self.table(&["model", "change", "kind", "rows", "preview of"], rows);
    }

    fn change(&mut self, change: &Change) {
        self.heading(format!("{} ({})", change.model, change.product));
        change.reasons.iter().for_each(|reason| self.item(Faint, reason));
        if !change.columns.is_empty() && !change.row_set {
            self.item(Faint, format!("columns that can move: {}", words::names(&change.columns)));
        }
        self.0.extend(change.sql_diff.clone().map(Block::Diff));
        change.schema.iter().for_each(|schema| self.schema_diff(schema));
        if let Some(drift) = &change.drift {
            self.line(
                Notable,
                format!(
                    "Source drift: {}. The change itself: {}.",
                    drift.source.rows, drift.change.rows
                ),
            );
        }
        if let Some((rows, diff)) =
            change.rows.zip(change.diff.as_ref()).filter(|(rows, _)| rows.moved())
        {
            self.row_diff(rows, diff);
        }
    }

    /// Those of incremental models. For the others, the list of changes says it all.
    pub fn backfills(&mut self, backfills: &[Backfill]) {
        let rows = backfills.iter().filter_map(|backfill| {
            let intervals = words::list(backfill.intervals.as_ref()?, ", ");
            let intervals = if intervals.is_empty() { "no interval".into() } else { intervals };
            Some(vec![
                cell(Plain, &backfill.model),
                cell(Faint, words::label(&backfill.method).replace('_', "-")),
                cell(Plain, intervals),
            ])
        });
        self.section("Backfills", |page| page.table(&["model", "how", "computes"], rows));
    }

    pub(super) fn approvals(&mut self, approvals: &[Approval]) {
        if approvals.is_empty() {
            self.line(Plain, "None needed.");
        }
        let rows = approvals.iter().map(|approval| {
            let state = match (approval.satisfied, approval.rejected_by.is_empty()) {
                (true, _) => cell(Good, "approved"),
                (_, true) => cell(Notable, "waiting"),
                (_, false) => cell(Bad, "rejected"),
            };
            let count = match approval.waived_by {
                Some(rule) => format!("by its rule `auto_approve: {}`", words::label(&rule)),
                None => format!(
                    "{} of {} from {}",
                    approval.approved_by.len(),
                    approval.needed,
                    anyone_of(&approval.owners)
                ),
            };
            vec![state, cell(Plain, &approval.product), cell(Plain, count)]
        });
        self.table(&["", "product", "approvals"], rows);
    }

    pub fn reviews(&mut self, reviews: &[Review], plan: PlanId) {
        let rows = reviews.iter().map(|review| {
            let when = match review.plan_id == plan {
                true if review.afterwards => " afterwards".into(),
                true => String::new(),
                false => format!(" on plan {:.8}", review.plan_id.to_string()),
            };
            vec![
                cell(Plain, &review.reviewer.sub),
                cell(Plain, format!("{}{when}", review.decision.verb())),
                cell(Faint, words::minute(review.created_at)),
                cell(Plain, review.note.as_deref().unwrap_or_default()),
            ]
        });
        self.section("Reviews", |page| page.table(&["who", "", "when", "note"], rows));
    }
}
