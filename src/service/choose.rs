//! Gathers what the choice of a plan's snapshots depends on, and makes it.

use std::collections::BTreeMap;
use std::sync::Arc;

use uuid::Uuid;

use super::code::find_release;
use super::jobs::Case;
use super::projects::find_environment;
use super::rollback::changed_since;
use super::{Error, Result, Service, shapes};
use crate::compiler::{Column, Comparison, Name};
use crate::domain::candidate::{Choices, Chooser, Donors, Lender};
use crate::domain::code::Code;
use crate::domain::due::Calendar;
use crate::domain::environment::PRODUCTION;
use crate::domain::forward;
use crate::domain::interval::Interval;
use crate::domain::lineup::Lineup;
use crate::domain::options::Resolved;
use crate::domain::patch::Patch;
use crate::domain::schema::SchemaDiff;
use crate::domain::secrets::Secrets;
use crate::domain::snapshot::{Snapshots, Tables};
use crate::warehouse::Warehouse;

impl Service {
    pub(super) async fn choose(
        &self,
        case: &Case,
        served: &Lineup,
        code: &Arc<Code>,
        comparison: &Comparison,
        options: &Resolved,
        secrets: &Secrets,
    ) -> Result<(Snapshots, Choices)> {
        let Case { project, plan, environment } = case;
        let warehouse = &*self.warehouse_for(project, secrets).await?;
        // A rollback prefers the tables that it returns to, and development prefers production's.
        let mut db = self.store.read().await?;
        let (preferred, undone) = match plan.rollback_of {
            Some(number) => {
                let release = find_release(&mut db, project.id, number).await?;
                (release.base_release, db.choices(release.plan_id).await?.unwrap_or_default())
            }
            None if environment.protected => (None, Choices::default()),
            None => {
                (find_environment(&mut db, project, PRODUCTION).await?.release, Choices::default())
            }
        };
        let overtaken = match plan.rollback_of {
            Some(number) => changed_since(&mut db, project, number, plan.base_release).await?,
            None => Default::default(),
        };
        let mut donors = db.built_before(plan.id).await?;
        // What development built never read the rows that a takeover keeps.
        if plan.options.takeover.is_some() {
            donors.clear();
        } else if environment.protected {
            donors.extend(db.developed(project.id).await?);
        }
        drop(db);
        let mut preferred =
            self.lineup(project.id, preferred.filter(|r| Some(*r) != plan.base_release)).await?;
        if plan.rollback_of.is_some() {
            // The same code does not mean the same rows, below what a later release has restated.
            let graph = &code.project.graph;
            let below =
                overtaken.iter().flat_map(|it| graph.downstream(it).into_iter().chain([it]));
            below.for_each(|model| drop(preferred.snapshots.remove(model)));
            // History that has grown since in a wider table is carried back, rather than given up.
            let carried = undone
                .forward_only
                .iter()
                .filter(|name| code.model(name).is_some_and(forward::has_history));
            for model in carried {
                let Some((old, new)) =
                    preferred.snapshots.get(model).zip(served.snapshots.get(model))
                else {
                    continue;
                };
                let tables = warehouse.published(&[&old.relation, &new.relation]).await?;
                let [then, now] = [old, new]
                    .map(|it| tables.get(&it.relation).and_then(|table| table.computed_at));
                if now > then && SchemaDiff::between(&old.columns, &new.columns).removed.is_empty()
                {
                    preferred.snapshots.remove(model);
                }
            }
            // A table that stayed in place has been fed by the release that is being undone.
            let is_sound = |model: &Name, table: &Name| {
                served.relation(model) != Some(table) || undone.patches.contains_key(model)
            };
            preferred.snapshots.retain(|model, snapshot| is_sound(model, &snapshot.relation));
        }
        let mut lenders = [
            Lender::compared(&preferred, code, &plan.options.categories),
            Lender::new(served, comparison),
        ];
        if plan.rollback_of.is_some() {
            lenders.reverse();
        }

        let lent = code.models().filter(|model| model.kind.has_table()).filter_map(|model| {
            let snapshot =
                lenders.iter().find_map(|lender| lender.offer(&model.name, environment))?;
            Some((model.name.clone(), snapshot.clone()))
        });
        let lent = Lineup { code: code.clone(), snapshots: lent.collect(), ..Lineup::default() };
        let mut keeping = forward::models(served, code, comparison, plan.options.forward_only);
        keeping.retain(|model| lent.relation(model).is_none());
        let forward = new_columns(warehouse, case, &lent, &Vec::from_iter(&keeping)).await?;

        let known = served.snapshots.values().chain(lent.snapshots.values()).chain(&donors);
        let tables =
            warehouse.published(&Vec::from_iter(known.map(|snapshot| &snapshot.relation))).await?;
        let calendar = &Calendar::new(code, plan.execution_time);
        let christen = |model: &Name| {
            let id = Uuid::new_v4().into();
            (id, warehouse.snapshot_name(model, id))
        };

        let mut choices = Choices {
            roots: earlier_starts(served, calendar, &lent, &tables),
            handovers: self.handovers(case, served, &lent, secrets).await?,
            ..Choices::default()
        };
        choices.roots.extend(options.restate.clone());
        for (model, patch) in undone
            .patches
            .into_iter()
            .filter(|(model, _)| lent.relation(model) == served.relation(model))
        {
            let inverse = Patch {
                extent: patch.extent,
                rows: patch.displaced,
                displaced: christen(&model).1,
            };
            choices.patches.insert(model, inverse);
        }
        let donors = &Donors::new(&donors, served);
        let (lenders, tables, forward) = (&lenders[..], &tables, &forward);
        let chooser = Chooser {
            plan,
            options,
            environment,
            code,
            calendar,
            served,
            lenders,
            donors,
            tables,
            forward,
            christen: &christen,
        };
        Ok((chooser.choose(&mut choices), choices))
    }
}

/// The columns that the new queries of these models give.
async fn new_columns(
    warehouse: &dyn Warehouse,
    case: &Case,
    lent: &Lineup,
    models: &[&Name],
) -> Result<BTreeMap<Name, Vec<Column>>> {
    let mut columns = BTreeMap::new();
    for (model, shape) in
        shapes::describe(warehouse, lent, models, case.plan.execution_time).await?
    {
        let shape = shape.map_err(|cause| Error::Failed(format!("`{model}`: {cause}")))?;
        columns.extend(models.contains(&model).then(|| (model.clone(), shape)));
    }
    Ok(columns)
}

/// The time that each table gains where the plan moves its `start` back.
fn earlier_starts(
    served: &Lineup,
    calendar: &Calendar,
    lent: &Lineup,
    tables: &Tables,
) -> BTreeMap<Name, Interval> {
    let released = Calendar::new(&served.code, calendar.time);
    let gains =
        lent.code.models().filter(|model| model.kind.incremental().is_some()).filter_map(|model| {
            let built = &tables.get(served.relation(&model.name)?)?.intervals;
            let end = released
                .life(served.code.model(&model.name)?, built)
                .start
                .min(built.hull()?.start);
            let gained = Interval { start: calendar.life(model, built).start, end };
            (!gained.is_empty()).then(|| (model.name.clone(), gained))
        });
    gains.collect()
}
