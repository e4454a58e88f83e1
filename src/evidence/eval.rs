//! Consumers' evals: known answers, rankings and prompts, each asked of both versions.

use super::{Subject, agent, gather};
use crate::compiler::Name;
use crate::domain::change::Change;
use crate::domain::diff::Row;
use crate::domain::eval::{EvalResult, PassRate, Ranking, agree};
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::governance::{Consumer, Eval, Question};
use crate::domain::lineup::Lineup;
use crate::domain::reads::Query;
use crate::domain::words;
use crate::warehouse::Result;

const ROWS_SHOWN: usize = 25;

/// One eval that is to be run.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub consumer_name: &'a str,
    pub consumer: &'a Consumer,
    pub name: &'a str,
    pub eval: &'a Eval,
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    New,
    Kept,
    /// Released, and changed or removed by the plan.
    Dropped,
}

pub enum Outcome {
    Passed,
    /// It moved, and has no limit to pass.
    Moved,
    Failed,
    /// The released version fails it no less.
    FailsAlready,
    /// With why.
    NotRun(String),
}

/// What a trial saw. `verdict` holds no value where it is `restricted`.
#[derive(Default)]
pub struct Seen {
    pub verdict: String,
    pub before: Option<Vec<Row>>,
    pub after: Option<Vec<Row>>,
    pub ranking: Option<Ranking>,
    pub pass_rate: Option<PassRate>,
    pub restricted: bool,
}

/// `control` is what is served, with the released code's rows on today's sources where those have drifted.
pub async fn check(
    subject: &Subject<'_>,
    changes: &[Change],
    control: &Lineup,
) -> Result<(Vec<EvalResult>, Vec<Finding>)> {
    let work = trials(subject, changes).into_iter().map(|trial| run(subject, control, trial));
    gather(subject, work.collect()).await
}

/// Before the swap: known answers, and prompts about rows that catching up has `written`. The others
/// compare two versions, which was done as of the plan's time.
pub async fn recheck(
    subject: &Subject<'_>,
    changes: &[Change],
    written: &[&Name],
) -> Result<Vec<Finding>> {
    let trials = trials(subject, changes).into_iter().filter(|trial| match &trial.eval.question {
        Question::Sql { expect, .. } => expect.is_some(),
        Question::Retrieval { .. } => false,
        Question::Prompt(_) => {
            trial.consumer.reads.relations().any(|model| written.contains(&model))
        }
    });
    Ok(gather(subject, trials.map(|trial| run(subject, subject.served, trial)).collect()).await?.1)
}

/// The evals that are new, or whose inputs the change can reach.
fn trials<'a>(subject: &Subject<'a>, changes: &[Change]) -> Vec<Trial<'a>> {
    let (released, proposed, mut trials) = (subject.released(), subject.proposed(), vec![]);
    for (code, other, if_alone) in
        [(proposed, released, Standing::New), (released, proposed, Standing::Dropped)]
    {
        for (consumer_name, consumer) in &code.governance.consumers {
            for (name, eval) in &consumer.evals {
                let twin =
                    other.governance.consumers.get(consumer_name).and_then(|it| it.evals.get(name));
                let standing = if twin == Some(eval) { Standing::Kept } else { if_alone };
                let is_reached = changes.iter().any(|change| change.reaches(consumer.inputs(eval)));
                let is_due = match standing {
                    Standing::New => true,
                    Standing::Kept => is_reached && if_alone == Standing::New,
                    Standing::Dropped => is_reached && subject.is_proposal(),
                };
                if is_due && !proposed.governance.dangles(Check::Consumer, consumer_name) {
                    trials.push(Trial { consumer_name, consumer, name, eval, standing });
                }
            }
        }
    }
    trials
}

async fn run(
    subject: &Subject<'_>,
    control: &Lineup,
    trial: Trial<'_>,
) -> Result<(EvalResult, Vec<Finding>)> {
    let (question, (outcome, mut seen)) = match &trial.eval.question {
        Question::Prompt(prompt) => {
            (&prompt.text, agent::ask(subject, control, trial, prompt).await?)
        }
        Question::Sql { query, .. } | Question::Retrieval { query, .. } => {
            (&query.sql, ask(subject, control, trial, query).await?)
        }
    };
    let grade = match (&outcome, trial.standing) {
        (Outcome::Passed, _) | (Outcome::FailsAlready, Standing::Dropped) => None,
        (Outcome::NotRun(_), _) | (Outcome::Failed, Standing::Dropped) => Some(Grade::Suspicious),
        (Outcome::Moved, _) | (Outcome::FailsAlready, Standing::Kept) => Some(Grade::Review),
        (Outcome::Failed | Outcome::FailsAlready, _) => Some(Grade::Blocked),
    };
    let (passed, verb) = match outcome {
        Outcome::Passed => (Some(true), "passes"),
        Outcome::Moved => (Some(true), "moves"),
        Outcome::Failed => (Some(false), "fails"),
        Outcome::FailsAlready => (Some(false), "fails, with or without the change"),
        Outcome::NotRun(cause) => {
            seen.verdict = cause;
            (None, "could not run")
        }
    };
    let Trial { consumer_name, name, consumer, eval, standing } = trial;
    let released = if standing == Standing::Dropped { "released " } else { "" };
    let message =
        format!("the {released}eval `{name}` of `{consumer_name}` {verb}: {}", seen.verdict);
    let owners =
        &subject.released().governance.consumers.get(consumer_name).unwrap_or(consumer).owners;
    let finding = grade.map(|grade| {
        let (model, about) =
            (consumer.inputs(eval).relations().next(), format!("{released}{consumer_name} {name}"));
        Finding::new(Check::Eval, subject.tempered(grade), model, &about, message).asking(owners)
    });
    let shown = |rows: Option<Vec<Row>>| {
        let brief = |row: Row| {
            row.into_iter().map(|value| value.map(|text| words::brief(&text, 2000))).collect()
        };
        rows.map(|rows| rows.into_iter().take(ROWS_SHOWN).map(brief).collect())
    };
    let result = EvalResult {
        consumer: consumer_name.into(),
        name: name.into(),
        released: standing == Standing::Dropped,
        question: question.clone(),
        passed,
        verdict: seen.verdict,
        before: shown(seen.before),
        after: shown(seen.after),
        ranking: seen.ranking,
        pass_rate: seen.pass_rate,
        restricted: seen.restricted,
    };
    Ok((result, Vec::from_iter(finding)))
}

/// Asks the warehouse.
async fn ask(
    subject: &Subject<'_>,
    control: &Lineup,
    trial: Trial<'_>,
    query: &Query,
) -> Result<(Outcome, Seen)> {
    let rows = async |lineup| subject.answer(lineup, &query.sql).await;
    let mut seen = Seen { restricted: subject.secrets.show_in(&query.sql), ..Seen::default() };
    let is_new_model =
        |name| subject.proposed().model(name).is_some() && subject.released().model(name).is_none();
    let before =
        if query.reads.relations().any(is_new_model) { None } else { Some(rows(control).await?) };
    let (before, after) = match (before.transpose(), rows(subject.candidate).await?) {
        (_, Err(cause)) => return Ok((Outcome::NotRun(cause), seen)),
        (Err(cause), _) if trial.standing != Standing::New => {
            return Ok((Outcome::NotRun(format!("on today's rows: {cause}")), seen));
        }
        (before, Ok(after)) => (before.ok().flatten(), after),
    };
    (seen.before, seen.after) = (before, Some(after));
    let outcome = match &trial.eval.question {
        Question::Retrieval { k, min_overlap, .. } => rank(&mut seen, *k, *min_overlap),
        Question::Sql { expect, .. } => compare(
            &mut seen,
            expect.as_deref(),
            query.sql.contains("order by"),
            trial.eval.tolerance,
        ),
        Question::Prompt(_) => Outcome::Passed,
    };
    Ok((outcome, seen))
}

fn compare(
    seen: &mut Seen,
    expect: Option<&[Option<String>]>,
    is_ordered: bool,
    tolerance: f64,
) -> Outcome {
    let width = seen.after.iter().flatten().map(Vec::len).max().unwrap_or(1).max(1);
    let mut expect: Option<Vec<Row>> =
        expect.map(|values| values.chunks(width).map(Vec::from).collect());
    if !is_ordered {
        [&mut expect, &mut seen.before, &mut seen.after]
            .into_iter()
            .flatten()
            .for_each(|rows| rows.sort());
    }
    let say = |rows: &[Row]| match rows.concat().as_slice() {
        _ if seen.restricted => "a restricted value".into(),
        [] => "no rows".into(),
        values => words::brief(
            &words::list(values.iter().map(|value| words::value(value.as_deref())), ", "),
            120,
        ),
    };
    let after = seen.after.as_deref().unwrap_or_default();
    let is = |rows: &[Row]| agree(rows.iter().flatten(), after.iter().flatten(), tolerance);
    let (outcome, against) = match (&expect, &seen.before) {
        (Some(expect), _) if is(expect) => (Outcome::Passed, ", as expected".into()),
        (Some(expect), before) => {
            let outcome = if before.as_deref().is_some_and(is) {
                Outcome::FailsAlready
            } else {
                Outcome::Failed
            };
            (outcome, format!(", and {} is expected", say(expect)))
        }
        (None, Some(before)) if is(before) => (Outcome::Passed, ", as before".into()),
        (None, Some(before)) => (
            Outcome::Failed,
            format!(
                ", and was {}; if that is meant, give it the new answer as `expect`",
                say(before)
            ),
        ),
        (None, None) => (Outcome::Passed, String::new()),
    };
    seen.verdict = format!("the answer is {}{against}", say(after));
    outcome
}

fn rank(seen: &mut Seen, k: Option<u32>, min_overlap: Option<f64>) -> Outcome {
    for rows in [&mut seen.before, &mut seen.after].into_iter().flatten() {
        rows.truncate(k.map_or(usize::MAX, |k| k as usize));
        rows.iter_mut().for_each(|row| row.truncate(1));
    }
    let Some((before, after)) = seen.before.as_ref().zip(seen.after.as_ref()) else {
        seen.verdict = "there is no ranking before to compare it with".into();
        return Outcome::Passed;
    };
    let ranking = Ranking::of(before, after);
    let limit = min_overlap
        .map(|limit| format!(", and {} must", words::percent(limit)))
        .unwrap_or_default();
    let Ranking { k, overlap, mean_shift, max_shift } = ranking;
    let shift =
        format!("; they move by {mean_shift:.1} places on average, and {max_shift} at most");
    let shift = if overlap > 0.0 { &shift } else { "" };
    seen.verdict = format!("{} of the top {k} stay{limit}{shift}", words::percent(overlap));
    seen.ranking = Some(ranking);
    match min_overlap {
        Some(limit) if ranking.overlap < limit => Outcome::Failed,
        None if before != after => Outcome::Moved,
        _ => Outcome::Passed,
    }
}
