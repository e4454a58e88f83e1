//! Runs, backfills, environments and sweeps.

use indicatif::HumanBytes;

use super::text::*;
use crate::domain::environment::EnvironmentReport;
use crate::domain::housekeeping::Sweep;
use crate::domain::packet::{AuditOutcome, AuditResult};
use crate::domain::run::{ModelRunStatus, Run, RunStatus};
use crate::domain::words;

fn status(run: &Run) -> Cell {
    let style = match run.status {
        RunStatus::Running => NOTABLE,
        RunStatus::Succeeded => GOOD,
        RunStatus::Failed => BAD,
    };
    cell(style, words::label(&run.status))
}

fn passed(audits: &[AuditResult]) -> String {
    let passed =
        audits.iter().filter(|audit| matches!(audit.outcome, AuditOutcome::Passed)).count();
    if audits.is_empty() { String::new() } else { format!("{passed} of {}", audits.len()) }
}

pub fn run(run: &Run) -> Text {
    let rows = run.models.iter().map(|model| {
        let style = match model.status {
            ModelRunStatus::Built => GOOD,
            ModelRunStatus::Failed => BAD,
            ModelRunStatus::Waiting | ModelRunStatus::Held => NOTABLE,
        };
        let waiting = model.waiting.iter().map(|interval| format!("waiting for {interval}"));
        vec![
            cell(STRONG, &model.model),
            cell(style, words::label(&model.status)),
            cell(
                PLAIN,
                words::list(model.intervals.iter().map(ToString::to_string).chain(waiting), ", "),
            ),
            cell(PLAIN, words::number(model.rows)),
            cell(PLAIN, format!("{:.1} s", model.milliseconds as f64 / 1000.0)),
            cell(PLAIN, passed(&model.audits)),
        ]
    });
    let mut text = Text::list(
        &["model", "status", "intervals", "rows", "time", "audits"],
        rows.collect(),
        "No model was built.",
    );
    for audit in run
        .audits
        .iter()
        .filter(|audit| !audit.blocking && !matches!(audit.outcome, AuditOutcome::Passed))
    {
        text.line(0, NOTABLE, format!("The audit {} did not pass.", audit.audit));
    }
    let (style, status) = status(run);
    text.line(0, style, format!("Run {:.8} of {}: {status}.", run.id.to_string(), run.environment));
    run.error.iter().for_each(|error| text.line(2, REMOVED, error));
    text
}

pub fn runs(runs: &[Run]) -> Text {
    let rows = runs.iter().map(|run| {
        vec![
            cell(STRONG, format!("{:.8}", run.id.to_string())),
            cell(PLAIN, &run.environment),
            status(run),
            cell(PLAIN, words::minute(run.created_at)),
            cell(PLAIN, run.starter.as_ref().map_or("the scheduler", |starter| &starter.sub)),
            cell(
                PLAIN,
                run.models.iter().filter(|model| model.status == ModelRunStatus::Built).count(),
            ),
        ]
    });
    Text::list(
        &["run", "environment", "status", "started", "by", "built"],
        rows.collect(),
        "There are no runs yet.",
    )
}

pub fn environments(environments: &[EnvironmentReport]) -> Text {
    let rows = environments.iter().map(|EnvironmentReport { environment, bytes }| {
        let kind = if environment.protected {
            "protected"
        } else if environment.pinned {
            "pinned"
        } else {
            "expires"
        };
        let release = environment.release.map(|number| number.to_string()).unwrap_or_default();
        vec![
            cell(STRONG, &environment.name),
            cell(PLAIN, kind),
            cell(PLAIN, release),
            cell(PLAIN, HumanBytes(*bytes)),
            cell(BAD, environment.frozen(chrono::Utc::now()).unwrap_or_default()),
        ]
    });
    Text::list(
        &["environment", "kind", "release", "storage"],
        rows.collect(),
        "There are no environments.",
    )
}

pub fn sweep(sweep: &Sweep) -> Text {
    let (verb, tables) = (
        if sweep.dry_run { "Would drop" } else { "Dropped" },
        words::count(sweep.dropped.len() as u64, "unused object"),
    );
    let mut text = Text::of(format!("{verb} {tables}, of {}.", HumanBytes(sweep.bytes)));
    sweep.dropped.iter().for_each(|relation| text.line(2, FAINT, relation));
    sweep
        .environments
        .iter()
        .for_each(|name| text.line(0, PLAIN, format!("The environment `{name}` has expired.")));
    sweep.kept.iter().for_each(|why| text.line(0, NOTABLE, format!("Kept {why}")));
    text
}
