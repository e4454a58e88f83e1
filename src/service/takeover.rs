//! What a plan that shadows or adopts finds under its models' names.

use std::collections::BTreeMap;

use super::jobs::Case;
use super::{Error, Result, Service, shapes};
use crate::compiler::{Column, Kind, Model, Name};
use crate::domain::DateTime;
use crate::domain::due::Calendar;
use crate::domain::interval::{Interval, Intervals};
use crate::domain::lineup::Lineup;
use crate::domain::secrets::Secrets;
use crate::domain::takeover::sqlmesh::Built;
use crate::domain::takeover::{
    Basis, Handover, Legacy, Mode, Predecessor, Takeover, merges_batches,
};
use crate::warehouse::{self, Slice, Warehouse, refusal};

impl Service {
    /// One for each model that is not served yet, and whose name something else holds.
    pub(super) async fn handovers(
        &self,
        Case { project, plan, .. }: &Case,
        served: &Lineup,
        lent: &Lineup,
        secrets: &Secrets,
    ) -> Result<BTreeMap<Name, Handover>> {
        let Some(Takeover { mode, from }) = &plan.options.takeover else {
            return Ok(BTreeMap::new());
        };
        let code = &lent.code;
        let new = code
            .models()
            .filter(|it| it.kind != Kind::Embedded && served.relation(&it.name).is_none());
        let warehouse = &*self.warehouse_for(project, secrets).await?;
        let incumbents = warehouse.incumbents(&Vec::from_iter(new.map(|it| &it.name))).await?;
        if incumbents.is_empty() {
            return Err(Error::Failed(format!(
                "the warehouse has nothing of {}'s under the name of a new model. If the names and \
                 the warehouse are right, an ordinary plan will do",
                from.name()
            )));
        }
        let names = Vec::from_iter(incumbents.iter().map(|it| &it.name));
        let shapes = shapes::describe(warehouse, lent, &names, plan.execution_time).await?;
        // Parents first, so that the fault which is named is a cause.
        for model in code.models() {
            if let Some(Err(cause)) = shapes.get(&model.name) {
                return Err(Error::Failed(format!("`{}`: {cause}", model.name)));
            }
        }
        let handovers = incumbents.into_iter().filter_map(|incumbent| {
            let model = code.model(&incumbent.name)?;
            let gives = shapes.get(&model.name)?.clone().ok()?;
            Some((
                model.name.clone(),
                Handover::new(&plan.short_id(), mode.keeps_rows(model), incumbent, gives),
            ))
        });
        Ok(handovers.collect())
    }

    /// Read before the rows are, so that no interval is taken as built whose rows a copy lacks.
    pub(super) async fn legacies(
        &self,
        Case { project, plan, .. }: &Case,
        candidate: &Lineup,
        handovers: &BTreeMap<Name, Handover>,
    ) -> Result<BTreeMap<Name, Legacy>> {
        let kept = candidate.code.models().filter_map(|model| {
            Some((model, handovers.get(&model.name).filter(|it| it.keeps_rows)?))
        });
        let kept: Vec<_> = kept.collect();
        let Some(takeover) = plan.options.takeover.as_ref().filter(|_| !kept.is_empty()) else {
            return Ok(BTreeMap::new());
        };
        let warehouse = &*self.warehouse(project).await?;
        let models = Vec::from_iter(kept.iter().map(|(model, _)| &model.name));
        let (mut recorded, basis) = recorded(warehouse, takeover, &models).await?;
        let calendar = Calendar::new(&candidate.code, plan.execution_time);
        let mut legacies = BTreeMap::new();
        for (model, Handover { incumbent, .. }) in kept {
            let columns = incumbent.columns.clone();
            let (built, basis) = match recorded.remove(&model.name).filter(|it| !it.is_empty()) {
                Some(built) => (built, basis),
                None => {
                    let assumed = refusal(assumed(warehouse, model, &columns, &calendar).await)?;
                    let fault = |cause| Error::Failed(format!("`{}`: {cause}", model.name));
                    (assumed.map_err(fault)?, Basis::Assumed)
                }
            };
            legacies.insert(model.name.clone(), Legacy { columns, built, basis });
        }
        Ok(legacies)
    }
}

async fn recorded(
    warehouse: &dyn Warehouse,
    Takeover { mode, from }: &Takeover,
    models: &[&Name],
) -> Result<(Built, Basis)> {
    match from {
        Predecessor::Dbt => Ok((Built::new(), Basis::Assumed)),
        Predecessor::Assent => {
            Ok((warehouse.moving()?.built_under(models).await?, Basis::Recorded))
        }
        Predecessor::SqlmeshExport { built } => {
            let built = built.iter().map(|(model, spans)| {
                (model.clone(), spans.iter().map(|it| it.within(Interval::ALL)).collect())
            });
            Ok((built.collect(), Basis::Exported))
        }
        Predecessor::Sqlmesh { schema } => {
            match refusal(warehouse.moving()?.built_by_sqlmesh(schema).await)? {
                Ok(built) => Ok((built, Basis::Recorded)),
                // A first look should not have to wait for an export.
                Err(_) if *mode == Mode::Shadow => Ok((Built::new(), Basis::Assumed)),
                Err(cause) => Err(Error::Failed(format!(
                    "SQLMesh's state cannot be read from the schema `{schema}`: {cause}. If it \
                     is kept elsewhere, give the file from `sqlmesh state export` as `--state`"
                ))),
            }
        }
    }
}

/// With no record to go by, a table with state is taken to be up to date: its query finds its
/// own place. A time-range one is complete up to its latest interval with rows, which may not be.
async fn assumed(
    warehouse: &dyn Warehouse,
    model: &Model,
    columns: &[Column],
    calendar: &Calendar<'_>,
) -> warehouse::Result<Intervals> {
    let (unit, span) =
        (model.schedule.unit, calendar.span(model, &Intervals::default(), Interval::ALL));
    if model.kind.keeps_state() {
        let latest = Interval::ending(unit, calendar.horizon(model));
        let mut whole = latest.hull(span);
        // The latest batch may have been loaded only in part, or not yet.
        if merges_batches(model) && whole.start < latest.start {
            whole.end = latest.start;
        }
        let has_rows = warehouse.moving()?.has_rows(&model.name, None).await?;
        return Ok(has_rows.then_some(whole).into_iter().collect());
    }
    let starts: Vec<DateTime> = span.split(unit, Some(1)).map(|it| it.start).collect();
    // Rows lie at or after `starts[filled]`, unless that is the first, and none after `starts[bare]`.
    let (mut filled, mut bare) = (0, starts.len());
    while filled + 1 < bare {
        let middle = filled.midpoint(bare);
        let slice = Slice::of(model, Interval { start: starts[middle], ..span });
        let condition = slice.map(|it| warehouse.condition(&it, columns)).transpose()?;
        match warehouse.moving()?.has_rows(&model.name, condition.as_deref()).await? {
            true => filled = middle,
            false => bare = middle,
        }
    }
    Ok(starts.get(filled).map(|&end| Interval { end, ..span }).into_iter().collect())
}
