//! The way that a change travels: from the columns that it edits, through models, to metrics and consumers.

use std::collections::{BTreeMap, BTreeSet};

use super::change::Change;
use super::code::Code;
use super::packet::Packet;
use super::words;
use crate::compiler::{ChangeKind, Name};

/// More than this cannot be taken in as a picture.
const MAX_MODELS: usize = 14;
const MAX_READERS: usize = 10;

#[derive(Debug, Default)]
pub struct Impact {
    /// Each after those that feed it.
    pub nodes: Vec<Reached>,
    /// How many more there are. A way through one of those is drawn as if it were direct.
    pub left_out: usize,
}

#[derive(Debug)]
pub struct Reached {
    pub what: What,
    pub detail: String,
    pub moves: bool,
    /// Places in `nodes`.
    pub fed_by: BTreeSet<usize>,
}

#[derive(Debug)]
pub enum What {
    Edited(Name),
    Model(Name),
    Metric(String),
    Consumer(String),
}

impl Impact {
    pub fn of(packet: &Packet, released: &Code, proposed: &Code) -> Self {
        let changes: Vec<_> =
            packet.changes.iter().filter(|it| it.change != ChangeKind::Metadata).collect();
        let read = packet
            .metrics
            .iter()
            .map(|it| &it.model)
            .chain(packet.consumers.iter().flat_map(|it| &it.reached));
        let read: BTreeSet<_> = read.collect();
        let mut ranked = changes.clone();
        ranked.sort_by_key(|it| {
            (it.change != ChangeKind::Direct, !read.contains(&it.model), !it.moved())
        });
        let shown: BTreeSet<_> = ranked.iter().take(MAX_MODELS).map(|it| &it.model).collect();

        let (mut nodes, mut places) = (vec![], BTreeMap::<&Name, BTreeSet<usize>>::new());
        let feeding = |places: &BTreeMap<_, BTreeSet<usize>>,
                       inputs: Vec<&Name>|
         -> BTreeSet<usize> {
            inputs.into_iter().filter_map(|input| places.get(input)).flatten().copied().collect()
        };
        for change in &changes {
            let code = if change.change == ChangeKind::Removed { released } else { proposed };
            let mut fed_by = feeding(&places, code.project.graph.parents(&change.model));
            if shown.contains(&change.model) {
                let is_edited = !matches!(change.change, ChangeKind::Indirect);
                let what = if is_edited { What::Edited } else { What::Model }(change.model.clone());
                let fed_by = std::mem::replace(&mut fed_by, [nodes.len()].into());
                nodes.push(Reached { what, detail: detail(change), moves: change.moved(), fed_by });
            }
            places.insert(&change.model, fed_by);
        }

        let metrics = packet.metrics.iter().map(|metric| {
            let rule = [proposed, released]
                .into_iter()
                .find_map(|it| it.governance.metrics.get(&metric.name));
            let share =
                metric.total.as_ref().map(|total| total.share()).filter(|it| !it.is_empty());
            let moves = metric.moves();
            Reached {
                what: What::Metric(metric.name.clone()),
                detail: share.unwrap_or(if moves { "moves" } else { "does not move" }.into()),
                fed_by: feeding(&places, rule.iter().flat_map(|it| it.reads.relations()).collect()),
                moves,
            }
        });
        let consumers = packet.consumers.iter().map(|consumer| Reached {
            what: What::Consumer(consumer.name.clone()),
            detail: if consumer.moved.is_empty() { "its data stays" } else { "its data moves" }
                .into(),
            fed_by: feeding(&places, consumer.reached.iter().collect()),
            moves: !consumer.moved.is_empty(),
        });
        let mut readers: Vec<_> =
            metrics.chain(consumers).filter(|it| !it.fed_by.is_empty()).collect();
        readers.sort_by_key(|reader| !reader.moves);
        let all = changes.len() + readers.len();
        nodes.extend(readers.into_iter().take(MAX_READERS));
        Self { left_out: all - nodes.len(), nodes }
    }
}

fn detail(change: &Change) -> String {
    let moved = change.caused().filter(|it| it.rows.moved());
    match (change.change, moved) {
        (ChangeKind::Added, _) => "new".into(),
        (ChangeKind::Removed, _) => "removed".into(),
        (_, Some(moved)) if !moved.columns.is_empty() => words::list(&moved.columns, ", "),
        (_, Some(moved)) => format!("{} moved", words::count(moved.size(), "row")),
        _ if change.schema.is_some() => "its columns change".into(),
        _ => "no row moves".into(),
    }
}
