//! A candidate that is not built: the checks that need no rows, and a guess at the work.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Subject, analysis, changes, consumer, history, lint, promise, revert, rule, schema, tag,
    version,
};
use crate::compiler::{ChangeKind, Kind, Name};
use crate::domain::change::Change;
use crate::domain::diff::RowCounts;
use crate::domain::forecast::{ExpectedChange, Forecast};
use crate::domain::governance::Product;
use crate::domain::interval::Interval;
use crate::domain::packet::Packet;
use crate::domain::patch::Extent;
use crate::domain::requirement::{Requirement, product_of, required};
use crate::warehouse::Result;

pub async fn forecast(subject: &Subject<'_>) -> Result<Forecast> {
    // As if every diff had found nothing. New tables have no columns yet to compare.
    let unmoved = |change| Change { rows: Some(RowCounts::default()), schema: None, ..change };
    let changes = changes::of_models(subject).into_iter().map(unmoved);
    let mut packet = Packet { changes: changes.collect(), ..Packet::default() };
    let checks =
        [tag::check, history::decided, rule::check, revert::check, promise::check, lint::check];
    packet.add(checks.into_iter().flat_map(|check| check(subject)));
    let removed = packet.changes.iter().filter(|it| it.change == ChangeKind::Removed);
    let removed = &Vec::from_iter(removed.cloned());
    packet.add(schema::check(subject, removed).into_iter().chain(version::check(subject, removed)));
    packet.add(analysis::check(subject).into_iter().chain(consumer::check(subject, removed).1));

    let (mut asked, mut asked_if_moved) = (vec![], BTreeSet::new());
    if subject.protected {
        let requirements = required(subject.released(), subject.proposed(), &packet).into_iter();
        asked.extend(requirements.filter(|it| it.waived_by.is_none()).map(
            |Requirement { product, owners, needed, .. }| Product {
                name: product,
                owners,
                approvals: needed,
            },
        ));
        asked_if_moved = reached(subject, &packet.changes);
        asked_if_moved.retain(|product| !asked.contains(product));
    }
    let sizes = sizes(subject).await?;
    let changes = packet.changes.into_iter().map(|change| {
        let Change { model, kind, product, change, rebuild, reasons, .. } = change;
        let share = share_written(subject, &model);
        let rows = sizes.get(&model).map(|rows| (*rows as f64 * share).round() as u64);
        let rows = if share == 0.0 { Some(0) } else { rows };
        ExpectedChange { model, kind, product, change, rebuild, reasons, rows }
    });
    Ok(Forecast {
        environment: subject.plan.environment.clone(),
        base_release: subject.plan.base_release,
        changes: changes.collect(),
        findings: packet.findings,
        asked,
        asked_if_moved: asked_if_moved.into_iter().collect(),
    })
}

/// The owners of the models that can move, and of the metrics and consumers that read those.
fn reached(subject: &Subject, changes: &[Change]) -> BTreeSet<Product> {
    let (released, proposed) = (subject.released(), subject.proposed());
    let moving = || changes.iter().filter(|it| it.change != ChangeKind::Metadata);
    let rules = &released.governance;
    let metrics = rules.metrics.values().map(|it| (&it.reads, &it.owners));
    let readers = metrics.chain(rules.consumers.values().map(|it| (&it.reads, &it.owners)));
    let readers = readers.filter(|(reads, _)| moving().any(|change| change.reaches(reads)));
    let models = moving().map(|change| product_of(&change.model, released, proposed));
    models.chain(readers.map(|(_, owners)| owners.clone())).collect()
}

/// About how many rows each model has, or would have.
async fn sizes<'a>(subject: &Subject<'a>) -> Result<BTreeMap<&'a Name, u64>> {
    let code = subject.proposed();
    let graph = &code.project.graph;
    let served = subject.served.snapshots.values().map(|snapshot| &snapshot.relation);
    let relations = Vec::from_iter(served.chain(code.catalog.relations.keys()));
    let known = subject.warehouse.row_estimates(&relations).await?;
    let mut sizes = BTreeMap::new();
    for model in code.models() {
        let sources = graph.sources(&model.name).into_iter().map(|it| known.get(it));
        let parents = graph.parents(&model.name).into_iter().map(|it| sizes.get(it));
        let size = match &model.kind {
            Kind::Seed(seed) => Some(seed.rows.len() as u64),
            _ => {
                let own = subject.served.relation(&model.name).and_then(|it| known.get(it));
                own.or(sources.chain(parents).flatten().max()).copied()
            }
        };
        sizes.extend(size.map(|size| (&model.name, size)));
    }
    Ok(sizes)
}

/// A new table is written whole, even as a copy. A patch writes its part of the time.
fn share_written(subject: &Subject, model: &Name) -> f64 {
    let has_table = subject.proposed().model(model).is_some_and(|it| it.kind.has_table());
    let Some(snapshot) = subject.candidate.snapshots.get(model).filter(|_| has_table) else {
        return 0.0;
    };
    match subject.choices.patches.get(model).map(|patch| patch.extent) {
        None => f64::from(snapshot.plan_id == subject.plan.id),
        Some(Extent::Nothing) => 0.0,
        Some(Extent::Whole) => 1.0,
        Some(Extent::Window(window)) => {
            let length = |it: Interval| (it.end - it.start).num_seconds().max(0) as f64;
            let built = subject.built(&snapshot.relation).hull();
            built.map_or(0.0, |built| length(window.within(built)) / length(built))
        }
    }
}
