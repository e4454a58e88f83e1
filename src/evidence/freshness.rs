//! Whether the candidate's data is as recent as its product promises, and its schedule can keep it so.

use std::collections::BTreeMap;
use std::time::Duration;

use chrono::TimeDelta;

use super::{Subject, fold};
use crate::compiler::name::quote_identifier;
use crate::compiler::{Column, Kind, Model, Name};
use crate::domain::due::{self, Calendar};
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::lineup::Lineup;
use crate::domain::measure::Freshness;
use crate::domain::{DateTime, diff, words};
use crate::warehouse::Result;

/// How far a model's data reaches, and how old it gets before runs bring more. A parent limits both.
#[derive(Clone, Copy)]
struct Reach {
    through: Option<DateTime>,
    oldest: TimeDelta,
}

pub async fn check(subject: &Subject<'_>) -> Result<(Vec<Freshness>, Vec<Finding>)> {
    let (released, proposed) = (subject.released(), subject.proposed());
    let promised = |model: &Name| {
        [released, proposed].map(|code| code.governance.promises(model).and_then(|it| it.freshness))
    };
    let (mut results, mut findings) = (vec![], vec![]);
    if proposed.models().all(|model| promised(&model.name) == [None; 2]) {
        return Ok((results, findings));
    }
    let (before, after) = (reaches(subject, subject.served), reaches(subject, subject.candidate));
    for model in
        proposed.models().filter(|model| !matches!(model.kind, Kind::Embedded | Kind::Seed(_)))
    {
        let (name, [old, new]) = (&model.name, promised(&model.name));
        let Some((limit, mut now)) = old.into_iter().chain(new).min().zip(after.get(name).copied())
        else {
            continue;
        };
        let was = before.get(name).filter(|_| old == Some(limit));
        if was.is_some_and(|was| was.oldest == now.oldest)
            && !subject.replaces(name)
            && subject.change(name).is_none()
        {
            continue;
        }
        now.through = newest_if_cut(subject, model)
            .await?
            .map_or(now.through, |newest| now.through.min(newest));
        let is_late = now.through.is_none_or(|through| through + limit < subject.time);
        let promise = format!("its product promises {}", words::duration(limit));
        let age = now.through.map_or("it has no data".into(), |through| {
            format!("its data is {} old", words::age(subject.time - through))
        });
        let trouble = match (is_late, is_slow(now.oldest, limit)) {
            (_, true) if was.is_none_or(|was| now.oldest > was.oldest) => Some((
                Grade::Suspicious,
                format!(
                    "on its schedule its data gets {} old, and {promise}",
                    words::age(now.oldest)
                ),
            )),
            (true, _) if was.is_none_or(|was| now.through < was.through) => {
                Some((Grade::Suspicious, format!("{age}, and {promise}")))
            }
            (true, _) => Some((Grade::Expected, format!("{age}, as it is today, and {promise}"))),
            _ => None,
        };
        let product = proposed.governance.product(model).name;
        results.push(Freshness {
            product,
            model: name.clone(),
            promised_seconds: limit.as_secs(),
            through: now.through,
            kept: trouble.is_none(),
        });
        findings.extend(trouble.map(|(grade, message)| {
            Finding::new(Check::Freshness, subject.tempered(grade), Some(name), "", message)
        }));
    }
    Ok((results, fold::by_cause(subject, findings)))
}

fn is_slow(oldest: TimeDelta, limit: Duration) -> bool {
    oldest.to_std().is_ok_and(|oldest| oldest > limit)
}

fn reaches<'a>(subject: &Subject, lineup: &'a Lineup) -> BTreeMap<&'a Name, Reach> {
    let (code, time) = (&lineup.code, subject.time);
    let (calendar, mut reaches) = (Calendar::new(code, time), BTreeMap::<_, Reach>::new());
    for model in code.models() {
        let mut reach = Reach { through: Some(time), oldest: TimeDelta::zero() };
        if let Some(snapshot) =
            lineup.snapshots.get(&model.name).filter(|_| model.kind.is_scheduled())
        {
            let schedule = &model.schedule;
            let is_by_interval = model.kind.incremental().is_some() && !schedule.allow_partials;
            let due =
                if is_by_interval { calendar.horizon(model) } else { schedule.last_tick(time) };
            let next = schedule
                .cron
                .next_tick(time, schedule.zone)
                .filter(|_| model.kind != Kind::Managed);
            reach.oldest = next.map_or(TimeDelta::zero(), |next| next - due);
            let is_gated = due::inputs(code, &model.name)
                .1
                .iter()
                .any(|source| code.governance.readiness(source).is_some());
            reach.through = match subject.built(&snapshot.relation).hull().map(|built| built.end) {
                // A plan's own table stops where the served one does, until its promotion catches it up.
                built if snapshot.plan_id == subject.plan.id && !is_gated => {
                    built.max(Some(if model.kind.is_refreshed() { time } else { due }))
                }
                built => built,
            };
        }
        for parent in
            code.project.graph.parents(&model.name).into_iter().filter_map(|it| reaches.get(it))
        {
            reach = Reach {
                through: reach.through.min(parent.through),
                oldest: reach.oldest.max(parent.oldest),
            };
        }
        reaches.insert(&model.name, reach);
    }
    reaches
}

/// The time of a time-range model's newest row, if the candidate has lost newer ones. Its intervals
/// would not show that.
async fn newest_if_cut(subject: &Subject<'_>, model: &Model) -> Result<Option<Option<DateTime>>> {
    let column = diff::time_column(&[model]).filter(|_| subject.replaces(&model.name));
    let mut newest = vec![];
    for lineup in [subject.served, subject.candidate] {
        let mut columns =
            lineup.snapshots.get(&model.name).into_iter().flat_map(|snapshot| &snapshot.columns);
        let Some(column) = columns.find(|it| {
            Some(&it.name) == column.as_ref() && !subject.secrets.covers(&model.name, &it.name)
        }) else {
            return Ok(None);
        };
        newest.extend(extreme(subject, lineup, &model.name, column, "max").await?);
    }
    Ok(match newest[..] {
        [before, after] if after < before => Some(after),
        _ => None,
    })
}

/// The `max` or the `min` of a column of times. A date lasts until its day is over.
pub async fn extreme(
    subject: &Subject<'_>,
    lineup: &Lineup,
    model: &Name,
    column: &Column,
    end: &str,
) -> Result<Result<Option<DateTime>, String>> {
    let sql = format!(
        "SELECT CAST({end}({}) AS timestamp(6) with time zone) FROM {model}",
        quote_identifier(&column.name)
    );
    let day = TimeDelta::days((column.data_type == "date").into());
    let parse = |text: String| {
        text.parse::<DateTime>()
            .map(|time| time + day)
            .map_err(|_| "it holds an infinite time".into())
    };
    Ok(subject.value(lineup, &sql).await?.and_then(|value| value.map(parse).transpose()))
}
