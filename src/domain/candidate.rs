//! Chooses where each model of a plan gets its rows: a snapshot that exists wherever that is
//! sound, a patch to one, a copy of one, or a new build.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::DateTime;
use super::code::Code;
use super::due::{self, Calendar};
use super::environment::Environment;
use super::forward::{self, Ruling, SchemaDecision};
use super::id::SnapshotId;
use super::interval::{Interval, back};
use super::lineup::Lineup;
use super::options::Resolved;
use super::patch::{Cascade, Extent, Patch};
use super::plan::Plan;
use super::snapshot::{Origin, Snapshot, Snapshots, Tables};
use super::takeover::Handover;
use crate::compiler::{self, Category, ChangeKind, Column, Comparison, Kind, Model, Name};

/// What was settled about a plan besides its snapshots. Like those, it is stored, so that every
/// later attempt and its promotion go on from the same decisions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Choices {
    pub patches: BTreeMap<Name, Patch>,
    /// Changed models that keep their history.
    pub forward_only: BTreeSet<Name>,
    /// Where restatement begins, and over what time.
    pub roots: BTreeMap<Name, Interval>,
    pub decisions: Vec<SchemaDecision>,
    /// New models whose names another tool holds.
    pub handovers: BTreeMap<Name, Handover>,
}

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

    /// Protected environments never share a table.
    pub fn offer(&self, model: &Name, to: &Environment) -> Option<&'a Snapshot> {
        let snapshot =
            self.lineup.snapshots.get(model).filter(|_| !self.outdated.contains(model))?;
        (!snapshot.expired && (!to.protected || snapshot.environment_id == to.id))
            .then_some(snapshot)
    }
}

/// What development environments serve, and what a stale plan built before its rebase.
pub struct Donors<'a> {
    /// Each model's, the best first.
    by_model: BTreeMap<&'a Name, Vec<&'a Snapshot>>,
    /// Theirs, and those being served.
    views: BTreeMap<SnapshotId, &'a Snapshot>,
}

impl<'a> Donors<'a> {
    pub fn new(donors: &'a [Snapshot], served: &'a Lineup) -> Self {
        let mut by_model = BTreeMap::<_, Vec<_>>::new();
        donors.iter().for_each(|donor| by_model.entry(&donor.model).or_default().push(donor));
        let all = donors.iter().chain(served.snapshots.values());
        let views = all.filter(|it| it.kind == Kind::View.name()).map(|view| (view.id, view));
        Self { by_model, views: views.collect() }
    }

    /// These snapshots, with each view replaced by what it reads.
    fn tables_behind(&self, inputs: &BTreeSet<SnapshotId>) -> BTreeSet<SnapshotId> {
        let (mut seen, mut pending, mut tables) =
            (BTreeSet::new(), Vec::from_iter(inputs), BTreeSet::new());
        while let Some(id) = pending.pop() {
            match self.views.get(id) {
                Some(view) if seen.insert(id) => pending.extend(&view.inputs),
                Some(_) => {}
                None => drop(tables.insert(*id)),
            }
        }
        tables
    }
}

pub struct Chooser<'a> {
    pub plan: &'a Plan,
    pub options: &'a Resolved,
    pub environment: &'a Environment,
    pub code: &'a Code,
    pub calendar: &'a Calendar<'a>,
    pub served: &'a Lineup,
    /// The first that has a sound snapshot lends it.
    pub lenders: &'a [Lender<'a>],
    pub donors: &'a Donors<'a>,
    pub tables: &'a Tables,
    /// The columns that the new query of each forward-only model gives.
    pub forward: &'a BTreeMap<Name, Vec<Column>>,
    /// A fresh id, and the warehouse's name for a table with it.
    pub christen: &'a dyn Fn(&Name) -> (SnapshotId, Name),
}

impl Chooser<'_> {
    /// `choices` brings the roots of restatement, the handovers, and any patches that a rollback inverts.
    pub fn choose(&self, choices: &mut Choices) -> Snapshots {
        let cascade = Cascade::from(self.code, &choices.roots);
        let mut chosen = Snapshots::new();
        // What a reader of each model really reads: an embedded model passes on its own inputs.
        let mut exposes: BTreeMap<&Name, BTreeSet<SnapshotId>> = BTreeMap::new();
        for model in self.code.models() {
            let parents = self.code.project.graph.parents(&model.name);
            let inputs = parents.iter().filter_map(|parent| exposes.get(parent)).flatten().copied();
            let inputs: BTreeSet<_> = inputs.collect();
            if model.kind == Kind::Embedded {
                exposes.insert(&model.name, inputs);
                continue;
            }
            let redo = cascade.reached.get(&model.name).copied().filter(|_| model.kind.has_table());
            let snapshot =
                match choices.handovers.get(&model.name).filter(|_| model.kind.has_table()) {
                    Some(handover) => handover.shape(self.new_snapshot(model, inputs, &chosen)),
                    None => self.one(model, inputs, redo, &chosen, choices),
                };
            exposes.insert(&model.name, [snapshot.id].into());
            chosen.insert(model.name.clone(), snapshot);
        }
        choices.decisions.extend(self.lost_history(&chosen));
        let restated = cascade.reached.keys().filter(|name| choices.patches.contains_key(name));
        let restated =
            restated.filter(|name| self.code.model(name).is_some_and(forward::has_history));
        choices.decisions.extend(restated.map(|model| SchemaDecision {
            model: model.clone(),
            what: "restates the model whole, and so loses history that cannot be recomputed".into(),
            destructive: true,
            ruling: Ruling::Restated,
        }));
        chosen
    }

    fn one(
        &self,
        model: &Model,
        inputs: BTreeSet<SnapshotId>,
        redo: Option<Extent>,
        chosen: &Snapshots,
        choices: &mut Choices,
    ) -> Snapshot {
        let mut offers =
            self.lenders.iter().filter_map(|lender| lender.offer(&model.name, self.environment));
        // A view holds no rows of its own: it must follow its parents to their current tables.
        let lent = offers.find(|snapshot| model.kind.has_table() || snapshot.inputs == inputs);
        if let Some(lent) = lent.filter(|_| redo.is_none()) {
            return lent.clone();
        }
        let mut new = self.new_snapshot(model, inputs, chosen);
        let forward = self.forward.get(&model.name).zip(model.kind.incremental());
        let (old, extent) = match (lent, forward.zip(self.served.snapshots.get(&model.name))) {
            (Some(lent), _) => {
                (new.columns, new.vestigial) = (lent.columns.clone(), lent.vestigial.clone());
                (lent, redo.unwrap_or(Extent::Whole))
            }
            (None, Some(((columns, options), old))) => {
                let allowed = self.allows_loss(&model.name);
                let reshaped = forward::reshape(
                    &model.name,
                    options,
                    (&old.columns, &old.vestigial),
                    columns,
                    allowed,
                );
                (new.columns, new.vestigial) = (reshaped.columns, reshaped.vestigial);
                choices.decisions.extend(reshaped.decisions);
                choices.forward_only.insert(model.name.clone());
                (old, self.forward_extent(model, redo))
            }
            (None, None) => {
                new.origin = self
                    .donor(model, &new, chosen)
                    .filter(|_| choices.patches.is_empty() && redo.is_none());
                return new;
            }
        };
        if old.environment_id == self.environment.id
            && (&old.columns, &old.vestigial) == (&new.columns, &new.vestigial)
        {
            let [rows, displaced] = [(); 2].map(|()| (self.christen)(&model.name).1);
            choices.patches.insert(model.name.clone(), Patch { extent, rows, displaced });
            return old.clone();
        }
        // The table is another environment's, or has other columns: the change is made to a copy.
        if extent != Extent::Whole {
            let (snapshot, relation) = (old.id, old.relation.clone());
            new.origin = Some(Origin { snapshot, relation, adopted: false, redo: extent.window() });
            new.preview_start = old.preview_start;
        }
        new
    }

    /// A rollback may undo what its release added; the loss still shows as a finding.
    fn allows_loss(&self, model: &Name) -> bool {
        self.options.allow_destructive.contains(model) || self.plan.rollback_of.is_some()
    }

    fn forward_extent(&self, model: &Model, restated: Option<Extent>) -> Extent {
        let effective = self.options.effective_from.filter(|_| !model.kind.keeps_state());
        let (unit, lookback) =
            (model.schedule.unit, model.kind.incremental().map_or(0, |it| it.lookback));
        let effective = effective.map(|from| back(unit, from, lookback));
        let effective = effective.map(|from| Interval::between(Some(from), None).widened(unit));
        match (restated, effective) {
            (Some(Extent::Window(window)), Some(effective)) => {
                Extent::Window(window.hull(effective))
            }
            (Some(extent), _) => extent,
            (None, effective) => effective.map_or(Extent::Nothing, Extent::Window),
        }
    }

    fn new_snapshot(
        &self,
        model: &Model,
        inputs: BTreeSet<SnapshotId>,
        chosen: &Snapshots,
    ) -> Snapshot {
        let (id, relation) = (self.christen)(&model.name);
        let tables = due::inputs(self.code, &model.name)
            .0
            .into_iter()
            .filter_map(|input| chosen.get(&input.name));
        let tables: Vec<_> = tables.collect();
        let generation = |input: &&Snapshot| {
            self.tables.get(&input.relation).map_or(0, |table| table.generation)
        };
        let bound = self.options.preview_starts.get(&model.name).copied();
        let bound: Option<DateTime> =
            bound.filter(|start| *start > self.calendar.life(model, &Default::default()).start);
        Snapshot {
            id,
            model: model.name.clone(),
            kind: model.kind.name().into(),
            fingerprint: self.code.project.graph.fingerprint(&model.name),
            relation,
            columns: vec![],
            vestigial: vec![],
            inputs,
            basis: tables.iter().map(generation).sum(),
            origin: None,
            preview_start: tables.iter().filter_map(|input| input.preview_start).chain(bound).max(),
            plan_id: self.plan.id,
            environment_id: self.environment.id,
            expired: false,
        }
    }

    /// A table that was built from the same code, and from the very tables and generations
    /// that this plan will serve.
    fn donor(&self, model: &Model, new: &Snapshot, chosen: &Snapshots) -> Option<Origin> {
        let donors = self.donors.by_model.get(&model.name)?;
        let inputs = due::inputs(self.code, &model.name).0;
        let as_built = |input: &&Model| {
            let snapshot = chosen.get(&input.name)?;
            let adopted = snapshot
                .origin
                .as_ref()
                .filter(|origin| origin.adopted && snapshot.plan_id == self.plan.id);
            Some(adopted.map_or(snapshot.id, |origin| origin.snapshot))
        };
        let inputs: BTreeSet<_> = inputs.iter().filter_map(as_built).collect();
        let start = self.calendar.life(model, &Default::default()).start;
        let is_sound = |donor: &&Snapshot| {
            let is_whole = self.tables.get(&donor.relation).is_some_and(|table| {
                let first = table.intervals.hull().map(|built| built.start);
                table.generation == 0
                    && table.computed_at <= Some(self.calendar.time)
                    && (model.kind.is_refreshed() || first == Some(start))
            });
            (donor.fingerprint, donor.basis) == (new.fingerprint, new.basis)
                && (donor.origin.is_none() && donor.preview_start.is_none() && is_whole)
                && self.donors.tables_behind(&donor.inputs) == inputs
        };
        let donor = donors.iter().copied().find(is_sound)?;
        Some(Origin {
            snapshot: donor.id,
            relation: donor.relation.clone(),
            adopted: true,
            redo: None,
        })
    }

    /// History that cannot be recomputed never goes without a decision. In development it is only borrowed.
    fn lost_history(&self, chosen: &Snapshots) -> Vec<SchemaDecision> {
        let lost =
            self.served.code.models().filter(|model| forward::has_history(model)).filter_map(
                |model| {
                    let old = self
                        .served
                        .snapshots
                        .get(&model.name)
                        .filter(|_| self.environment.protected)?;
                    let what = match chosen.get(&model.name) {
                        None => "removes the model, with history that cannot be recomputed",
                        Some(new)
                            if new.plan_id != self.plan.id
                                || new.origin.as_ref().is_some_and(|o| o.snapshot == old.id) =>
                        {
                            return None;
                        }
                        Some(_) => "builds the model afresh, without its history",
                    };
                    let allowed = self.allows_loss(&model.name);
                    let ruling = if allowed { Ruling::AllowedByPlan } else { Ruling::Refused };
                    Some(SchemaDecision {
                        model: model.name.clone(),
                        what: what.into(),
                        destructive: true,
                        ruling,
                    })
                },
            );
        lost.collect()
    }
}
