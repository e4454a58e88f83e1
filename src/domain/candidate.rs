//! Chooses the snapshot of each model in a plan: one that exists wherever that is sound.

use std::collections::{BTreeMap, BTreeSet};

use super::code::Code;
use super::id::SnapshotId;
use super::lineup::Lineup;
use super::snapshot::{Snapshot, Snapshots};
use crate::compiler::{self, Category, ChangeKind, Comparison, Kind, Model, Name};

/// A released lineup whose snapshots a plan may use.
pub struct Lender<'a> {
    lineup: &'a Lineup,
    /// Models whose snapshot there was built from code that means something else.
    outdated: BTreeSet<Name>,
}

impl<'a> Lender<'a> {
    pub fn new(lineup: &'a Lineup, comparison: &Comparison) -> Self {
        let outdated =
            comparison.changes.iter().filter(|change| change.kind != ChangeKind::Metadata);
        Self { lineup, outdated: outdated.map(|change| change.model.clone()).collect() }
    }

    pub fn compared(
        lineup: &'a Lineup,
        code: &Code,
        categories: &BTreeMap<Name, Category>,
    ) -> Self {
        Self::new(lineup, &compiler::compare(lineup.code.version(), code.version(), categories))
    }

    fn lend(&self, model: &Model, inputs: &BTreeSet<SnapshotId>) -> Option<&'a Snapshot> {
        let snapshot = self.lineup.snapshots.get(&model.name)?;
        // A view holds no rows of its own: it must follow its parents to their current tables.
        let follows = model.kind.has_table() || snapshot.inputs == *inputs;
        (follows && !self.outdated.contains(&model.name)).then_some(snapshot)
    }
}

/// Takes each model's snapshot from the first lender that has a sound one, or else from `create`.
pub fn choose(
    code: &Code,
    lenders: &[Lender],
    mut create: impl FnMut(&Model, BTreeSet<SnapshotId>) -> Snapshot,
) -> Snapshots {
    let mut chosen = Snapshots::new();
    // What a reader of each model really reads: an embedded model passes on its own inputs.
    let mut exposes: BTreeMap<&Name, BTreeSet<SnapshotId>> = BTreeMap::new();
    for model in code.models() {
        let parents = code.project.graph.parents(&model.name);
        let inputs = parents.iter().filter_map(|parent| exposes.get(parent)).flatten().copied();
        let inputs: BTreeSet<_> = inputs.collect();
        if model.kind == Kind::Embedded {
            exposes.insert(&model.name, inputs);
            continue;
        }
        let lent = lenders.iter().find_map(|lender| lender.lend(model, &inputs)).cloned();
        let snapshot = lent.unwrap_or_else(|| create(model, inputs));
        exposes.insert(&model.name, [snapshot.id].into());
        chosen.insert(model.name.clone(), snapshot);
    }
    chosen
}
