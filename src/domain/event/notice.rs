//! An event in a few plain sentences, for chat and mail.

use super::{Affected, Event, Happening};
use crate::domain::governance::anyone_of;
use crate::domain::words;

/// Any text in it may be a user's, so whatever sends it must keep it text.
pub struct Notice {
    /// One line.
    pub subject: String,
    pub lines: Vec<String>,
}

impl Notice {
    pub fn of(event: &Event) -> Self {
        let (subject, lines) = say(&event.happening);
        let subject = format!("[{}/{}] {subject}", event.project, event.environment);
        Self {
            subject: words::brief(&words::visible(&subject).replace(['\n', '\t'], " "), 140),
            lines: lines.into_iter().flatten().map(|line| words::visible(&line)).collect(),
        }
    }
}

fn say(happening: &Happening) -> (String, Vec<Option<String>>) {
    let titled = |lead: &str, summary: &Option<String>| match summary {
        Some(summary) => format!("{lead}: {}", summary.lines().next().unwrap_or_default()),
        None => lead.into(),
    };
    let some = |lead: &str, names: String| (!names.is_empty()).then(|| format!("{lead} {names}."));
    let concerns = |affected: &[Affected]| {
        some("It concerns", words::some_names(affected.iter().map(|it| &it.name)))
    };
    match happening {
        Happening::ReviewNeeded(plan) => {
            let waiting = plan.waiting_for.iter().map(|it| {
                Some(format!("`{}` needs approval from {}.", it.name, anyone_of(&it.owners)))
            });
            let by = Some(format!("{} submitted a plan.", plan.submitter));
            (
                titled("Your review is needed", &plan.summary),
                [by].into_iter().chain(waiting).collect(),
            )
        }
        Happening::PlanApproved(plan) => (titled("A plan is approved", &plan.summary), vec![]),
        Happening::PlanRejected(plan) => (titled("A plan was rejected", &plan.summary), vec![]),
        Happening::PlanBlocked(plan) => (titled("A plan is blocked", &plan.summary), vec![]),
        Happening::GlassBroken(glass) => {
            let owed = words::some_names(glass.affected.iter().map(|it| &it.name));
            let why = format!("A plan is going past its closed gate. The reason: {}", glass.reason);
            let owed = some("Owners must review it afterwards for", owed);
            (format!("Glass was broken by {}", glass.by), vec![Some(why), owed])
        }
        Happening::Released(release) => {
            let more = release.model_count.saturating_sub(5);
            let mut models = words::names(release.models.iter().take(5));
            models.extend((more > 0).then(|| format!(" and {more} more")));
            let lines = vec![
                release.rollback_of.map(|undone| format!("It undoes release {undone}.")),
                some("It changes", models),
                concerns(&release.affected),
                some("Approved by", words::list(&release.approvers, ", ")),
            ];
            (titled(&format!("Release {} is live", release.number), &release.summary), lines)
        }
        Happening::RunSucceeded(run) => ("A run succeeded".into(), vec![concerns(&run.affected)]),
        Happening::RunFailed(run) => {
            let failed = some("These are not up to date:", words::some_names(&run.failed));
            ("A run failed".into(), vec![failed, concerns(&run.affected)])
        }
        Happening::Held(hold) => {
            let why = hold.reason.as_ref().map(|reason| format!("{} says: {reason}", hold.by));
            (format!("`{}` is not safe to use", hold.product), vec![why, concerns(&hold.affected)])
        }
        Happening::Unheld(hold) => {
            (format!("{} lifted the hold on `{}`", hold.by, hold.product), vec![])
        }
        Happening::Drifted(drift) => {
            let views = some("No longer as released:", words::some_names(&drift.models));
            ("Views were changed outside Assent".into(), vec![views, concerns(&drift.affected)])
        }
    }
}
