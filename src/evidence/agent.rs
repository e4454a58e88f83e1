//! Asks a real agent a prompt, with views of the released version and then of the proposed one.

use std::collections::BTreeMap;

use super::eval::{Outcome, Seen, Trial};
use super::{Subject, rowset};
use crate::compiler::Name;
use crate::domain::diff::Row;
use crate::domain::endpoint::{Ask, Endpoint, Side};
use crate::domain::eval::PassRate;
use crate::domain::governance::Prompt;
use crate::domain::lineup::{Lineup, When};
use crate::domain::words;
use crate::integrations::agent;
use crate::warehouse::{Result, Shown, refusal};

/// `control` is what is served, but on today's sources, so that their drift is not blamed on the plan.
pub async fn ask(
    subject: &Subject<'_>,
    control: &Lineup,
    trial: Trial<'_>,
    prompt: &Prompt,
) -> Result<(Outcome, Seen)> {
    let reads = &trial.consumer.reads;
    let mut seen = Seen {
        restricted: reads.columns().any(|it| subject.secrets.covers(&it.relation, &it.column)),
        ..Seen::default()
    };
    let Some(endpoint) = subject.endpoints.iter().find(|endpoint| endpoint.name == prompt.endpoint)
    else {
        return Ok((
            Outcome::NotRun(format!("no admin has registered the endpoint `{}`", prompt.endpoint)),
            seen,
        ));
    };
    let after =
        match answers(subject, trial, prompt, endpoint, (Side::After, subject.candidate)).await? {
            Ok(answers) => answers,
            Err(cause) => return Ok((Outcome::NotRun(cause), seen)),
        };
    let is_released = |name: &Name| {
        subject.served.relation(name).is_some() || subject.candidate.relation(name).is_none()
    };
    let before = match reads.relations().all(is_released) {
        true => answers(subject, trial, prompt, endpoint, (Side::Before, control)).await?.ok(),
        false => None,
    };

    let matching = |answers: &[String]| {
        answers
            .iter()
            .filter(|answer| {
                prompt.matchers.iter().all(|it| it.accepts(answer, trial.eval.tolerance))
            })
            .count()
    };
    let share = |answers: &[String]| matching(answers) as f64 / f64::from(prompt.repeats);
    let rate = PassRate { before: before.as_deref().map(share), after: share(&after) };
    let earlier = before
        .as_deref()
        .map(|answers| format!(", and {} did before", matching(answers)))
        .unwrap_or_default();
    seen.verdict = format!(
        "{} of {} match{earlier}",
        matching(&after),
        words::count(prompt.repeats.into(), "answer")
    );
    let outcome = match rate.before {
        _ if rate.after >= prompt.pass_rate => Outcome::Passed,
        Some(before) if before <= rate.after => Outcome::FailsAlready,
        _ => Outcome::Failed,
    };
    let rows = |answers: Vec<String>| {
        answers.into_iter().map(|answer| vec![Some(answer)]).collect::<Vec<Row>>()
    };
    Ok((
        outcome,
        Seen { before: before.map(rows), after: Some(rows(after)), pass_rate: Some(rate), ..seen },
    ))
}

async fn answers(
    subject: &Subject<'_>,
    trial: Trial<'_>,
    prompt: &Prompt,
    endpoint: &Endpoint,
    (version, lineup): (Side, &Lineup),
) -> Result<Result<Vec<String>, String>> {
    let views = match refusal(show(subject, trial, endpoint, lineup).await)? {
        Ok(views) => views,
        Err(cause) => return Ok(Err(format!("its views could not be made: {cause}"))),
    };
    let mut answers = vec![];
    for repeat in 1..=prompt.repeats {
        let (project, plan) = (subject.plan.project.as_str(), subject.plan.id);
        let ask = Ask {
            prompt: &prompt.text,
            project,
            plan,
            consumer: trial.consumer_name,
            eval: trial.name,
            version,
            repeat,
            views: &views,
        };
        match agent::ask(subject.outbound, endpoint, &ask).await {
            Ok(answer) => answers.push(answer),
            Err(cause) => return Ok(Err(format!("the endpoint `{}` {cause}", endpoint.name))),
        }
    }
    Ok(Ok(answers))
}

/// Views of the models that the consumer reads, under their row policies. A restricted column is
/// there only if the consumer says that it reads it.
async fn show(
    subject: &Subject<'_>,
    trial: Trial<'_>,
    endpoint: &Endpoint,
    lineup: &Lineup,
) -> Result<BTreeMap<Name, String>> {
    let (reads, mut views) = (&trial.consumer.reads, BTreeMap::new());
    for model in reads.relations() {
        let Some(mut rows) = rowset(lineup, model, When::at(subject.time))? else { continue };
        rows.columns
            .retain(|it| reads.has(model, &it.name) || !subject.secrets.covers(model, &it.name));
        let shown = Shown {
            model,
            rows: &rows,
            filters: &lineup.filters(model),
            reader: endpoint.role.as_deref(),
        };
        views.insert(model.clone(), subject.warehouse.show(subject.fence, shown).await?.sql());
    }
    Ok(views)
}
