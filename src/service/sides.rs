//! A plan's two sides: what its environment serves, and what it proposes, with the work between.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::builder::{Order, Orders, login_for};
use super::jobs::Case;
use super::progress::Tracker;
use super::{Error, Result, Service};
use crate::compiler::{self, ChangeKind, Comparison, ModelChange, Name};
use crate::domain::DateTime;
use crate::domain::candidate::Choices;
use crate::domain::code::Code;
use crate::domain::due::Calendar;
use crate::domain::endpoint::Endpoint;
use crate::domain::interval::{Interval, back};
use crate::domain::job::Fence;
use crate::domain::lineup::Lineup;
use crate::domain::packet::Cleared;
use crate::domain::patch::{Cascade, Extent};
use crate::domain::plan::Status;
use crate::domain::replaced::Replaced;
use crate::domain::secrets::Secrets;
use crate::domain::snapshot::{Snapshot, Snapshots, Tables};
use crate::domain::swap::{Marker, Swap};
use crate::domain::takeover::Legacy;
use crate::evidence::Subject;
use crate::warehouse::{Clearing, Login, Removal, RowPatch, Slice, Warehouse};

pub struct Sides {
    /// The project's. Discreet, if there are `secrets`.
    pub warehouse: Arc<dyn Warehouse>,
    pub served: Lineup,
    pub candidate: Lineup,
    pub comparison: Comparison,
    pub choices: Choices,
    /// The contents of both sides' tables and of the patches' rows.
    pub tables: Tables,
    pub patches: BTreeMap<Name, RowPatch>,
    legacies: BTreeMap<Name, Legacy>,
    pub cleared: Vec<(Cleared, Clearing)>,
    pub secrets: Secrets,
    endpoints: Vec<Endpoint>,
    replaced: BTreeMap<Name, Vec<Replaced>>,
    /// The plan's time, or the environment's if that has moved on.
    pub time: DateTime,
    /// Where a development plan's new tables stop.
    until: Option<DateTime>,
}

impl Service {
    /// The candidate is chosen once and stored, so a later attempt goes on with the same tables.
    /// How far they must reach is worked out afresh, from what the environment has built by `time`.
    pub(super) async fn sides(&self, fence: Fence, case: &Case, time: DateTime) -> Result<Sides> {
        let code = self.code_of(case.project.id, &case.plan).await?;
        self.sides_of(Some(fence), case, code, time).await
    }

    /// Without a fence, the choice is not stored.
    pub(super) async fn sides_of(
        &self,
        fence: Option<Fence>,
        case: &Case,
        code: Arc<Code>,
        time: DateTime,
    ) -> Result<Sides> {
        let Case { project, plan, .. } = case;
        let served = self.lineup(project.id, plan.base_release).await?;
        let comparison =
            compiler::compare(served.code.version(), code.version(), &plan.options.categories);
        let options = case.options(&served.code, &code)?;
        let production = self.production(project).await?;
        let secrets = Secrets::new(&production, &[&served.code, &code]);

        let mut db = self.store.read().await?;
        let endpoints = db.all_endpoints(project.id).await?;
        let edits = comparison.changes.iter().filter(|it| it.kind != ChangeKind::Indirect);
        let changed = Vec::from_iter(edits.map(|change| &change.model));
        let recent = self.settings.retention.rollback;
        let replaced = db.replaced(case.environment.id, &changed, recent).await?;
        let stored =
            db.candidate(plan.id, &served.snapshots).await?.zip(db.choices(plan.id).await?);
        drop(db);
        let (snapshots, choices) = match stored {
            Some(stored) => stored,
            None => {
                let (snapshots, choices) =
                    self.choose(case, &served, &code, &comparison, &options, &secrets).await?;
                if let Some(fence) = fence {
                    self.save_candidate(fence, case, &served, &snapshots, &choices).await?;
                }
                (snapshots, choices)
            }
        };
        let candidate = Lineup {
            code,
            snapshots,
            inherited: (!case.environment.protected).then_some(production),
            ..Lineup::default()
        };
        let cleared = self.cleared_elsewhere(case, &choices).await?;
        let legacies = self.legacies(case, &candidate, &choices.handovers).await?;
        let (tables, patches, until) =
            (Tables::new(), BTreeMap::new(), options.until.filter(|_| options.restate.is_empty()));
        let mut sides = Sides {
            warehouse: self.warehouse_for(project, &secrets).await?,
            served,
            candidate,
            comparison,
            choices,
            tables,
            patches,
            legacies,
            cleared,
            secrets,
            endpoints,
            replaced,
            time,
            until,
        };
        sides.read_tables().await?;
        sides.lay_patches(case)?;
        sides.list_restated();
        Ok(sides)
    }

    pub(super) async fn save_candidate(
        &self,
        fence: Fence,
        case: &Case,
        served: &Lineup,
        chosen: &Snapshots,
        choices: &Choices,
    ) -> Result<()> {
        let mut db = self.store.begin_fenced(fence).await?;
        db.save_candidate(case.project.id, case.plan.id, &served.snapshots, chosen, choices)
            .await?;
        Ok(db.commit().await?)
    }

    pub(super) fn subject<'a>(
        &'a self,
        fence: Fence,
        case: &'a Case,
        sides: &'a Sides,
        swap: &'a Swap,
        login: Login,
        steps: &'a Tracker,
    ) -> Subject<'a> {
        Subject {
            warehouse: &*sides.warehouse,
            fence,
            login,
            concurrency: sides.warehouse.concurrency(),
            steps,
            time: sides.time,
            plan: &case.plan,
            protected: case.environment.protected,
            rollback_window: self.settings.retention.rollback,
            served: &sides.served,
            candidate: &sides.candidate,
            comparison: &sides.comparison,
            changes: sides.comparison.changes.iter().map(|it| (&it.model, it)).collect(),
            choices: &sides.choices,
            tables: &sides.tables,
            patches: &sides.patches,
            legacies: &sides.legacies,
            swap,
            secrets: &sides.secrets,
            endpoints: &sides.endpoints,
            replaced: &sides.replaced,
            outbound: &self.outside.outbound,
            python: self.outside.python.as_ref(),
        }
    }
}

impl Sides {
    pub async fn read_tables(&mut self) -> Result<()> {
        let snapshots = self.served.snapshots.values().chain(self.candidate.snapshots.values());
        let relations = snapshots
            .map(|snapshot| &snapshot.relation)
            .chain(self.choices.patches.values().map(|p| &p.rows));
        let relations: BTreeSet<_> = relations.collect();
        self.tables = self.warehouse.published(&Vec::from_iter(relations)).await?;
        Ok(())
    }

    /// Works each patch out against its table, and lets the candidate's SQL see its rows.
    fn lay_patches(&mut self, case: &Case) -> Result<()> {
        let Sides { candidate, choices, tables, patches, time, warehouse, .. } = self;
        let code = candidate.code.clone();
        let calendar = Calendar::new(&code, *time);
        for (name, patch) in &choices.patches {
            let gone = || {
                Error::Failed(format!("`{name}`: its table, or the rows to bring back, are gone"))
            };
            let (model, Snapshot { relation: table, columns, .. }) =
                code.model(name).zip(candidate.snapshots.get(name).cloned()).ok_or_else(gone)?;
            let contents = tables.get(&table).ok_or_else(gone)?;
            let interval =
                match (patch.extent, patch.extent.of(contents).zip(contents.intervals.hull())) {
                    (Extent::Whole, _) => Some(Interval::ALL),
                    (_, None) => None,
                    // A rollback also takes out what lies before the start that it returns to.
                    (_, Some((window, built))) if case.plan.rollback_of.is_some() => {
                        Some(window.within(built))
                    }
                    (_, Some((window, _))) => {
                        Some(calendar.span(model, &contents.intervals, window))
                    }
                };
            let interval = interval.filter(|interval| !interval.is_empty());
            let removal =
                match (patch.extent, interval.and_then(|interval| Slice::of(model, interval))) {
                    (Extent::Whole, _) => Removal::All,
                    (_, Some(slice)) => Removal::Where(warehouse.condition(&slice, &columns)?),
                    (_, None) => Removal::Nothing,
                };
            if removal != Removal::Nothing {
                let rows = warehouse.overlay(&table, &columns, &removal, &patch.rows);
                candidate.overlays.extend(candidate.overlay(name, rows));
            }
            let (rows, displaced) = (patch.rows.clone(), patch.displaced.clone());
            patches.insert(
                name.clone(),
                RowPatch {
                    table,
                    rows,
                    displaced,
                    removal,
                    interval: interval.unwrap_or(Interval::ALL),
                },
            );
        }
        Ok(())
    }

    pub fn swap(&self, case: &Case) -> Swap {
        // A new environment is compared with production, but shows nothing yet.
        let nothing = Lineup::default();
        let shown = if case.environment.release.is_some() { &self.served } else { &nothing };
        // A shadow changes no view at all.
        let next = if case.plan.options.is_shadow() { shown } else { &self.candidate };
        Swap::between(case.project.id, &case.environment, shown, next)
            .taking_over(&self.choices.handovers)
    }

    /// What must be built: the plan's own snapshots and its patches, by `login`, and the tables that
    /// a rollback brings back, which may have come due since. Until its promotion, none goes past the
    /// table that it replaces, so that a diff compares like with like.
    pub fn orders(&self, case: &Case, login: Login, marker: Marker) -> Orders {
        let calendar = Calendar::new(&self.candidate.code, self.time);
        let orders = self.candidate.code.models().filter_map(|model| {
            let snapshot = self.candidate.snapshots.get(&model.name)?;
            let served = self.served.snapshots.get(&model.name);
            let history = served
                .filter(|served| served.kind == snapshot.kind)
                .and_then(|s| self.tables.get(&s.relation));
            let history = history.map(|contents| contents.intervals.clone()).unwrap_or_default();
            let reached =
                history.hull().map(|built| built.end).filter(|end| *end < calendar.horizon(model));
            let mut order = match self.patches.get(&model.name) {
                Some(patch) if patch.removal == Removal::Nothing => return None,
                Some(patch) => {
                    Order { bounds: patch.interval, ..Order::new(&patch.rows, login, None) }
                }
                None if snapshot.plan_id == case.plan.id => {
                    Order::new(&snapshot.relation, login, None)
                }
                None if Some(snapshot) == served
                    || snapshot.environment_id != case.environment.id =>
                {
                    return None;
                }
                None => Order::new(&snapshot.relation, login_for(&case.environment), Some(marker)),
            };
            let reached = reached.filter(|_| {
                case.plan.status != Status::Promoting || order.table != snapshot.relation
            });
            let end = reached.into_iter().chain(self.until).min();
            order.bounds = order.bounds.within(Interval::between(snapshot.preview_start, end));
            if order.table != snapshot.relation
                || snapshot.origin.as_ref().is_some_and(|origin| !origin.adopted)
            {
                order.history = history;
            }
            order.legacy = self.legacies.get(&model.name).cloned();
            Some((model.name.clone(), order))
        });
        orders.collect()
    }

    /// The rows of patches that runs have overtaken since the plan was built. Applied as they are,
    /// they would undo what a lookback or an automatic restatement has brought in.
    pub fn overtaken(&self, case: &Case) -> Vec<Clearing> {
        let planned = Calendar::new(&self.candidate.code, case.plan.execution_time);
        let patches = self.patches.iter().filter(|_| case.plan.rollback_of.is_none());
        let overtaken = patches.filter_map(|(name, patch)| {
            let (table, rows) = self.tables.get(&patch.table).zip(self.tables.get(&patch.rows))?;
            let model =
                self.candidate.code.model(name).filter(|_| table.computed_at > rows.computed_at)?;
            let lookback = Slice::of(model, Interval::ALL).and(model.kind.incremental())?.lookback;
            let looked_back = back(model.schedule.unit, planned.horizon(model), lookback);
            let start = (table.restated_at <= rows.computed_at).then_some(looked_back);
            Some(Clearing {
                table: patch.rows.clone(),
                interval: Interval::between(start, None),
                restated_at: None,
            })
        });
        overtaken.chain(self.outrun(case)).collect()
    }

    /// An adoption's tables that are computed whole. The other tool may have refreshed its own since.
    fn outrun(&self, case: &Case) -> impl Iterator<Item = Clearing> {
        let refreshed = self.candidate.code.models().filter(|model| model.kind.is_refreshed());
        let snapshots = refreshed.filter_map(|model| self.candidate.snapshots.get(&model.name));
        let own = snapshots.filter(|snapshot| {
            snapshot.plan_id == case.plan.id && !self.choices.handovers.is_empty()
        });
        own.map(|snapshot| Clearing {
            table: snapshot.relation.clone(),
            interval: Interval::ALL,
            restated_at: None,
        })
    }

    /// Adds to the comparison the models whose rows are computed again with no change to their code.
    fn list_restated(&mut self) {
        let code = &self.candidate.code;
        let reached = Cascade::from(code, &self.choices.roots).reached;
        let changes = &mut self.comparison.changes;
        let listed: BTreeSet<_> = changes.iter().map(|change| change.model.clone()).collect();
        let is_restated = |model: &&Name| {
            reached.contains_key(model) || self.candidate.overlays.contains_key(model)
        };
        let unlisted = code
            .project
            .graph
            .order()
            .iter()
            .filter(is_restated)
            .filter(|model| !listed.contains(model));
        let restated = unlisted.map(|model| {
            let reason = if self.choices.roots.contains_key(model) {
                "it is restated"
            } else {
                "it reads rows that are restated"
            };
            ModelChange {
                reasons: vec![reason.into()],
                row_set: true,
                ..ModelChange::new(model, ChangeKind::Restated)
            }
        });
        changes.extend(restated.collect::<Vec<_>>());
        let places: BTreeMap<_, _> = code.project.graph.order().iter().zip(0..).collect();
        changes.sort_by_key(|change| places.get(&change.model).copied().unwrap_or(usize::MAX));
    }
}
