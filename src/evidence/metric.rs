//! Metrics, before and after: in total and by dimension, against their tolerance.

use std::collections::{BTreeMap, BTreeSet};

use super::{Subject, gather};
use crate::domain::change::Change;
use crate::domain::finding::{Check, Finding, Grade};
use crate::domain::governance::Metric;
use crate::domain::lineup::Lineup;
use crate::domain::measure::{Breakdown, MetricResult, Segment, Shift};
use crate::domain::reads::Query;
use crate::domain::words;
use crate::warehouse::Result;

const SEGMENTS_SHOWN: usize = 12;

/// `control` is what is served, with the released code's rows on today's sources where those have drifted.
pub async fn check(
    subject: &Subject<'_>,
    changes: &[Change],
    control: &Lineup,
) -> Result<(Vec<MetricResult>, Vec<Finding>)> {
    let [old, new] = [subject.released(), subject.proposed()].map(|code| &code.governance.metrics);
    let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let (mut work, mut edits) = (vec![], vec![]);
    for name in names {
        let (old, new) = (old.get(name), new.get(name));
        let edit = edit(name, old, new);
        let is_reached = old
            .iter()
            .chain(&new)
            .any(|metric| changes.iter().any(|change| change.reaches(&metric.reads)));
        if let Some(new) = new.filter(|_| {
            (is_reached || !edit.is_empty())
                && !subject.proposed().governance.dangles(Check::Metric, name)
        }) {
            work.push(measure(subject, control, changes, name, old, new));
        }
        edits.extend(edit);
    }
    let (results, findings) = gather(subject, work).await?;
    Ok((results, [findings, edits].concat()))
}

/// What the plan does to the metric itself, for its present owners. A new definition is always
/// theirs to see, whatever today's value.
fn edit(name: &str, old: Option<&Metric>, new: Option<&Metric>) -> Vec<Finding> {
    let Some(metric) = old.or(new) else { return vec![] };
    let finding = |check, about: &str, what: String| {
        let message = format!("the plan {what}");
        Finding::new(check, Grade::Review, Some(&metric.model), &format!("{about} {name}"), message)
            .asking(&metric.owners)
    };
    let (old, new) = match (old, new) {
        (Some(old), Some(new)) => (old, new),
        (None, _) => {
            return vec![finding(
                Check::Metric,
                "new",
                format!("defines the metric `{name}` as `{}`", metric.definition),
            )];
        }
        (_, None) => {
            return vec![finding(Check::Rule, "gone", format!("removes the metric `{name}`"))];
        }
    };
    let dimensions = |metric: &Metric| {
        BTreeSet::from_iter(metric.by.iter().map(|(dimension, _)| dimension.clone()))
    };
    let weakened = [
        (old.owners.owners != new.owners.owners).then(|| format!("passes it to {}", new.owners)),
        (new.tolerance > old.tolerance).then(|| "raises its tolerance".into()),
        (!dimensions(old).is_subset(&dimensions(new))).then(|| "drops a dimension".into()),
    ];
    let weakened = words::list(weakened.into_iter().flatten(), " and ");
    let is_tuned = (old.tolerance, dimensions(old)) != (new.tolerance, dimensions(new));
    let findings = [
        (old.definition != new.definition).then(|| {
            finding(
                Check::Metric,
                "definition",
                format!(
                    "changes the definition of `{name}` from `{}` to `{}`",
                    old.definition, new.definition
                ),
            )
        }),
        (!weakened.is_empty()).then(|| {
            finding(Check::Rule, "weaker", format!("weakens the metric `{name}`: it {weakened}"))
        }),
        (weakened.is_empty() && is_tuned).then(|| {
            finding(Check::Metric, "stricter", format!("watches the metric `{name}` more closely"))
        }),
    ];
    findings.into_iter().flatten().collect()
}

async fn measure(
    subject: &Subject<'_>,
    control: &Lineup,
    changes: &[Change],
    name: &str,
    old: Option<&Metric>,
    new: &Metric,
) -> Result<(MetricResult, Vec<Finding>)> {
    let ruling = old.unwrap_or(new);
    let shows = |query: &Query| subject.secrets.show_in(&query.sql);
    let mut result = MetricResult {
        name: name.into(),
        model: new.model.clone(),
        owners: ruling.owners.owners.clone(),
        definition: Shift {
            before: old.map(|it| it.definition.clone()),
            after: Some(new.definition.clone()),
        },
        total: None,
        served: None,
        moves_later: moves_later(changes, new).is_some(),
        drifted: ruling.reads.relations().any(|model| control.overlays.contains_key(model)),
        // The stricter, so that a plan cannot widen the tolerance that it is judged by.
        tolerance: [ruling.tolerance, new.tolerance]
            .into_iter()
            .reduce(|a, b| if a < b { a } else { b })
            .flatten(),
        by: vec![],
        restricted: [ruling, new].iter().flat_map(|metric| &metric.total).any(shows),
    };
    let verdict = match fill(subject, control, old, new, &mut result).await? {
        Err(cause) => Some((Grade::Suspicious, format!("could not be measured: {cause}"))),
        Ok(()) => old.and_then(|_| verdict(subject, &result)).or_else(|| moves_later(changes, new)),
    };
    let finding = verdict.map(|(grade, what)| {
        Finding::new(
            Check::Metric,
            grade,
            Some(&new.model),
            name,
            format!("the metric `{name}` {what}"),
        )
        .asking(&ruling.owners)
    });
    Ok((result, Vec::from_iter(finding)))
}

async fn fill(
    subject: &Subject<'_>,
    control: &Lineup,
    old: Option<&Metric>,
    new: &Metric,
    result: &mut MetricResult,
) -> Result<Result<(), String>> {
    let mut total = Shift::default();
    for (metric, lineup, value) in
        [(old, control, &mut total.before), (Some(new), subject.candidate, &mut total.after)]
    {
        let measured = match metric.map(|metric| &metric.total) {
            None => continue,
            Some(Ok(query)) => subject.value(lineup, &query.sql).await?,
            Some(Err(cause)) => Err(cause.clone()),
        };
        match measured {
            Ok(measured) => *value = measured,
            Err(cause) => return Ok(Err(cause)),
        }
    }
    if let Some(Ok(query)) = old.filter(|_| result.drifted).map(|old| &old.total)
        && let Ok(before) = subject.value(subject.served, &query.sql).await?
    {
        result.served = Some(Shift { before, after: total.after.clone() });
    }
    result.total = Some(total);
    for (dimension, query) in &new.by {
        let before = old
            .and_then(|old| old.by.iter().find(|(other, _)| other == dimension))
            .map(|(_, query)| query);
        match breakdown(subject, control, dimension, before, query).await? {
            Ok(breakdown) => result.by.push(breakdown),
            Err(cause) => return Ok(Err(format!("by `{dimension}`, {cause}"))),
        }
    }
    Ok(Ok(()))
}

async fn breakdown(
    subject: &Subject<'_>,
    control: &Lineup,
    dimension: &str,
    before: Option<&Query>,
    after: &Query,
) -> Result<Result<Breakdown, String>> {
    let mut shifts: BTreeMap<Option<String>, Shift> = BTreeMap::new();
    for (query, lineup, is_after) in
        [(before, control, false), (Some(after), subject.candidate, true)]
    {
        let Some(query) = query else { continue };
        let rows = match subject.answer(lineup, &query.sql).await? {
            Ok(rows) => rows,
            Err(cause) => return Ok(Err(cause)),
        };
        for [segment, value] in rows.into_iter().filter_map(|row| <[_; 2]>::try_from(row).ok()) {
            let shift = shifts.entry(segment).or_default();
            *if is_after { &mut shift.after } else { &mut shift.before } = value;
        }
    }
    let mut segments: Vec<_> =
        shifts.into_iter().map(|(value, shift)| Segment { value, shift }).collect();
    // With nothing before, a new dimension has not moved.
    let size = |segment: &Segment| if before.is_some() { segment.shift.size() } else { 0.0 };
    segments.sort_by(|a, b| size(b).total_cmp(&size(a)));
    let (count, moved) =
        (segments.len() as u64, segments.iter().filter(|it| size(it) > 0.0).count() as u64);
    segments.truncate(SEGMENTS_SHOWN);
    let restricted =
        before.into_iter().chain([after]).any(|query| subject.secrets.show_in(&query.sql));
    Ok(Ok(Breakdown { dimension: dimension.into(), count, moved, segments, restricted }))
}

/// `None` if nothing moved.
fn verdict(subject: &Subject, result: &MetricResult) -> Option<(Grade, String)> {
    let total = result.total.as_ref()?;
    let worst = result
        .by
        .iter()
        .filter(|by| by.moved > 0)
        .filter_map(|by| Some((by, by.segments.first()?)));
    let worst = worst.max_by(|a, b| a.1.shift.size().total_cmp(&b.1.shift.size()));
    let shifts = || worst.iter().map(|(_, segment)| &segment.shift).chain([total]);
    if shifts().all(|shift| shift.size() == 0.0) {
        return None;
    }
    let (grade, against) = match result.tolerance {
        None => (Grade::Review, String::new()),
        Some(limit) if shifts().any(|shift| shift.exceeds(limit)) => {
            (Grade::Suspicious, format!("; its tolerance is {}", words::percent(limit)))
        }
        Some(limit) => (
            Grade::Expected,
            format!("; that is within its tolerance of {}", words::percent(limit)),
        ),
    };
    let place = worst.map(|(by, Segment { value, shift })| match by.restricted {
        true => format!("; it moves by `{}`", by.dimension),
        false => {
            format!("; where `{}` is {}, it {shift}", by.dimension, words::value(value.as_deref()))
        }
    });
    let total =
        if result.restricted { "moves, by a restricted amount".into() } else { total.to_string() };
    let aside = if result.drifted { " (source drift aside)" } else { "" };
    Some((subject.tempered(grade), format!("{total}{aside}{}{against}", place.unwrap_or_default())))
}

/// A forward-only change moves no row of today's.
fn moves_later(changes: &[Change], metric: &Metric) -> Option<(Grade, String)> {
    let change = changes.iter().find(|change| change.moves_later(&metric.reads))?;
    let cause = change.follows.as_ref().unwrap_or(&change.model);
    Some((Grade::Review, format!("will move from the next run on, with `{cause}`")))
}
