//! What a plan does to time and to history: its backfills, and its decisions about columns.

use super::Subject;
use crate::compiler::lexer::{self, TokenKind};
use crate::compiler::{Model, Name};
use crate::domain::due::Calendar;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::forward::{Ruling, SchemaDecision};
use crate::domain::interval::{Interval, Intervals};
use crate::domain::packet::{Backfill, Method};
use crate::domain::patch::Cascade;
use crate::domain::words;

pub fn backfills(subject: &Subject) -> Vec<Backfill> {
    let backfills = subject
        .candidate
        .code
        .models()
        .filter(|model| model.kind.has_table())
        .filter_map(|model| {
            let snapshot = subject.candidate.snapshots.get(&model.name)?;
            let is_own = snapshot.plan_id == subject.plan.id;
            let method = match &snapshot.origin {
                _ if subject.choices.forward_only.contains(&model.name) => Method::ForwardOnly,
                _ if subject.candidate.overlays.contains_key(&model.name) => Method::Patched,
                _ if !is_own => return None,
                _ if subject.legacies.contains_key(&model.name) => Method::TakenOver,
                None => Method::Built,
                Some(origin) if origin.adopted => Method::Adopted,
                Some(_) => Method::Patched,
            };
            let intervals =
                model.kind.incremental().map(|_| subject.computed(&model.name).iter().collect());
            Some(Backfill { model: model.name.clone(), method, intervals })
        });
    backfills.collect()
}

pub fn check(subject: &Subject) -> Vec<Finding> {
    let (code, mut findings) = (subject.proposed(), decided(subject));
    for model in subject.comparison.changes.iter().filter_map(|change| code.model(&change.model)) {
        findings.extend(short_patch(subject, model));
        findings.extend(short_day(subject, model));
    }
    findings
}

/// What is settled before anything is built.
pub fn decided(subject: &Subject) -> Vec<Finding> {
    let code = &subject.candidate.code;
    let mut findings: Vec<_> = subject.choices.decisions.iter().filter_map(of_decision).collect();
    findings.extend(Cascade::from(code, &subject.choices.roots).skipped.iter().map(|model| {
        let message = "it cannot be restated, so it keeps its rows and intervals, and so does what reads only it";
        Finding::new(Check::Intervals, Grade::Expected, Some(model), "skipped", message)
    }));
    findings
}

fn of_decision(
    SchemaDecision { model, what, destructive, ruling }: &SchemaDecision,
) -> Option<Finding> {
    let setting = if *destructive { "on_destructive_change" } else { "on_additive_change" };
    let (grade, why) = match ruling {
        Ruling::Refused => {
            (Grade::Blocked, "to go ahead, name the model in `allow_destructive`".into())
        }
        Ruling::AllowedByPlan => (Grade::Suspicious, "the plan allows that".into()),
        Ruling::Restated => (Grade::Suspicious, "`disable_restatement` would prevent that".into()),
        Ruling::Warned => (Grade::Review, format!("its `{setting}` is `warn`")),
        Ruling::Allowed if *destructive => (Grade::Review, format!("its `{setting}` is `allow`")),
        Ruling::Allowed => return None,
        Ruling::Ignored => {
            (Grade::Expected, format!("its `{setting}` is `ignore`, so the table stays as it is"))
        }
    };
    Some(Finding::new(
        Check::Destructive,
        grade,
        Some(model),
        what,
        format!("the plan {what}; {why}"),
    ))
}

/// Rows that are served today must not vanish because a parent or a source was not ready.
fn short_patch(subject: &Subject, model: &Model) -> Option<Finding> {
    model.kind.incremental()?;
    let built = |name: Option<&Name>| Some(&subject.tables.get(name?)?.intervals);
    let served = built(subject.served.relation(&model.name)).filter(|_| subject.protected)?;
    let after = match subject.patches.get(&model.name).filter(|_| subject.replaces(&model.name)) {
        Some(patch) => served.minus(&patch.interval.into()).plus(built(Some(&patch.rows))?),
        None => built(subject.candidate.relation(&model.name))?.clone(),
    };
    let span =
        Calendar::new(&subject.candidate.code, subject.time).span(model, &after, Interval::ALL);
    let lost: Intervals = served.within(span).minus(&after);
    let message = format!(
        "it has {} today, but its inputs are not ready to build that again",
        words::list(lost.iter(), ", ")
    );
    let was_incremental = subject.served.code.model(&model.name)?.kind.incremental().is_some();
    (was_incremental && !lost.is_empty()).then(|| {
        Finding::new(Check::Intervals, Grade::Suspicious, Some(&model.name), "short", message)
    })
}

/// `at BETWEEN @start_ds AND @end_ds` stops at the last day's midnight, where `at` is a timestamp.
fn short_day(subject: &Subject, model: &Model) -> Option<Finding> {
    let code = &subject.candidate.code;
    let graph = &code.project.graph;
    let tokens = lexer::significant(
        code.files.get(&model.file).filter(|_| model.kind.incremental().is_some())?,
    );
    let is_date_end = |at: &usize| {
        let token = &tokens[*at];
        token.kind == TokenKind::Macro
            && ["@end_ds", "@end_date"].iter().any(|name| token.text.eq_ignore_ascii_case(name))
            && !tokens.get(at + 1).is_some_and(|next| next.is_symbol("+") || next.is_symbol("||"))
    };
    let bounded = (0..tokens.len()).filter(is_date_end).filter_map(|at| match &tokens[..at] {
        [.., before, column, less] if less.is_symbol("<=") && !before.is_symbol("::") => {
            column.identifier()
        }
        [.., before, column, between, _, _]
            if between.is_word("between") && !before.is_symbol("::") =>
        {
            column.identifier()
        }
        _ => None,
    });
    let parents = graph
        .parents(&model.name)
        .into_iter()
        .filter_map(|parent| Some(&subject.candidate.snapshots.get(parent)?.columns));
    let sources = graph
        .sources(&model.name)
        .into_iter()
        .filter_map(|source| code.catalog.relations.get(source));
    let timestamps: Vec<_> = parents
        .chain(sources)
        .flatten()
        .filter(|column| column.data_type.starts_with("timestamp"))
        .collect();
    let column =
        bounded.into_iter().find(|name| timestamps.iter().any(|column| column.name == *name))?;
    let message = format!(
        "the timestamp `{column}` is bounded by a date, so most of each batch's last day is lost; use `@end_ts` or `@end_dt`"
    );
    Some(Finding::new(Check::Intervals, Grade::Review, Some(&model.name), "date bound", message))
}
