//! The sentences that a packet opens with, for an owner who does not read SQL.

use std::collections::BTreeSet;

use crate::compiler::ChangeKind;
use crate::domain::change::Change;
use crate::domain::finding::Grade;
use crate::domain::governance::anyone_of;
use crate::domain::packet::Packet;
use crate::domain::review::STEWARDS;
use crate::domain::words;

const METRICS_NAMED: usize = 3;
const OWNERS_NAMED: usize = 5;

/// What moves and by how much, who is affected, what is risky, and how to undo it.
pub fn summary(packet: &Packet) -> Vec<String> {
    let sentences = [
        packet.takeover.iter().flat_map(|takeover| takeover.sentences(packet)).collect(),
        metrics(packet),
        data(packet),
        people(packet),
        risks(packet),
        vec![packet.rollback.how.clone()],
    ];
    sentences.concat()
}

fn metrics(packet: &Packet) -> Vec<String> {
    let (mut moved, mut steady, mut drifted) = (vec![], vec![], vec![]);
    for metric in packet.metrics.iter().filter(|metric| metric.definition.before.is_some()) {
        let (name, Some(total)) = (&metric.name, &metric.total) else { continue };
        let is_redefined = metric.definition.before != metric.definition.after;
        let redefined = if is_redefined { " is defined anew, and" } else { "" };
        let served = metric.served.iter().filter(|it| !metric.restricted && it.size() > 0.0);
        drifted.extend(
            served.map(|it| format!("With what its sources have done since, `{name}` {it}.")),
        );
        match metric.by.iter().find(|by| by.moved > 0) {
            _ if metric.moves_later && total.size() == 0.0 => {
                moved.push(format!("`{name}` will move from the next run on."))
            }
            _ if metric.restricted => {}
            Some(by) if total.size() == 0.0 => moved.push(format!(
                "`{name}`{redefined} {total} in total, but moves by `{}`.",
                by.dimension
            )),
            None if total.size() == 0.0 && !is_redefined => steady.push(name),
            _ => moved.push(format!("`{name}`{redefined} {total}.")),
        }
    }
    let more = moved.split_off(moved.len().min(METRICS_NAMED)).len() as u64;
    moved.extend(
        (more > 0).then(|| format!("The change also moves {}.", words::count(more, "more metric"))),
    );
    moved.extend(
        (!steady.is_empty())
            .then(|| format!("The change does not move {}.", words::some_names(steady))),
    );
    moved.extend(drifted.into_iter().take(METRICS_NAMED));
    moved
}

fn data(packet: &Packet) -> Vec<String> {
    let of_kind = |kind| {
        packet
            .changes
            .iter()
            .filter(move |change| change.change == kind && !change.has_incumbent)
            .map(|change| &change.model)
    };
    let existing = || {
        packet
            .changes
            .iter()
            .filter(|it| !matches!(it.change, ChangeKind::Added | ChangeKind::Removed))
    };
    let moving: Vec<_> =
        existing().filter_map(|it| Some((it, it.caused().filter(|it| it.rows.moved())?))).collect();
    let mut sentences = vec![];
    if let Some(((first, movement), rest)) = moving.split_first() {
        let when = if first.preview.is_some() {
            "From the next run on, going by a preview of"
        } else {
            "In"
        };
        let rest = words::some_names(rest.iter().map(|(change, _)| &change.model));
        let also = if rest.is_empty() { rest } else { format!(" Rows also move in {rest}.") };
        sentences.push(format!("{when} `{}`: {movement}.{also}", first.model));
    } else if existing().any(|change| change.rows.is_some()) {
        sentences.push("In the rows that were compared, no existing value changes.".into());
    }
    let listed =
        |what: &str, names: String| (!names.is_empty()).then(|| format!("{what} {names}."));
    let such = |is: fn(&Change) -> bool| {
        words::some_names(existing().filter(|it| is(it)).map(|it| &it.model))
    };
    sentences.extend(listed("Columns change in", such(|change| change.schema.is_some())));
    sentences.extend(listed("The plan adds", words::some_names(of_kind(ChangeKind::Added))));
    sentences.extend(listed("The plan removes", words::some_names(of_kind(ChangeKind::Removed))));
    sentences.extend(listed(
        "Apart from the change, sources have moved under",
        such(|change| change.drift.is_some()),
    ));
    if sentences.is_empty() && packet.takeover.is_none() {
        sentences.push("No row or column changes.".into());
    }
    let access = packet.policies.iter().filter_map(|it| {
        let (before, after) =
            it.before.zip(it.after).filter(|(a, b)| a.of == b.of && a.rows != b.rows)?;
        Some(format!(
            "In `{}`, the role `{}` will see {after}, and sees {before} today.",
            it.model, it.role
        ))
    });
    sentences.extend(access.take(METRICS_NAMED));
    sentences
}

fn people(packet: &Packet) -> Vec<String> {
    let asked = packet.requirements.iter().filter(|requirement| requirement.waived_by.is_none());
    let asked: BTreeSet<_> = asked
        .map(|requirement| anyone_of(&requirement.owners).replace(STEWARDS, "a steward"))
        .collect();
    let affected = words::some_names(
        packet.consumers.iter().filter(|it| !it.moved.is_empty()).map(|it| &it.name),
    );
    let approval = match Vec::from_iter(asked).as_slice() {
        [] => "It needs no approval.".into(),
        [one] => format!("It needs approval from {one}."),
        many if many.len() > OWNERS_NAMED + 1 => format!(
            "It needs approval from {}, and from {} more.",
            words::list(&many[..OWNERS_NAMED], ", from "),
            many.len() - OWNERS_NAMED
        ),
        [some @ .., last] => {
            format!("It needs approval from {}, and from {last}.", words::list(some, ", from "))
        }
    };
    vec![if affected.is_empty() {
        approval
    } else {
        format!("It changes data that is read by {affected}. {approval}")
    }]
}

fn risks(packet: &Packet) -> Vec<String> {
    let risks = [(Grade::Blocked, "It is blocked"), (Grade::Suspicious, "It needs a close look")]
        .map(|(grade, lead)| {
            let mut found = packet.findings.iter().filter(|finding| finding.grade == grade);
            let first = found.next()?;
            let place =
                first.model.as_ref().map(|model| format!(" on `{model}`")).unwrap_or_default();
            let more = Some(found.count() as u64).filter(|more| *more > 0);
            let more = more
                .map(|more| format!(" See also {}.", words::count(more, "more such finding")))
                .unwrap_or_default();
            Some(format!(
                "{lead}{place}: {}.{more}",
                words::brief(first.message.trim_end_matches('.'), 300)
            ))
        });
    let risks: Vec<_> = risks.into_iter().flatten().collect();
    // Development and rollbacks grade a failed eval as something to see, which is no clean bill.
    let is_clean = risks.is_empty() && packet.evals.iter().all(|eval| eval.passed == Some(true));
    if is_clean { vec!["No check found anything suspicious.".into()] } else { risks }
}
