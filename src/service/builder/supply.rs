//! What a model's parents have built, and what its sources say that they have loaded.

use super::{Builder, Error, Orders, Result, Work, failed};
use crate::compiler::{Column, Model, Name};
use crate::domain::due::{self, Supply};
use crate::domain::governance::Readiness;
use crate::domain::interval::{Interval, Intervals};
use crate::domain::lineup::{Overlays, When};
use crate::domain::snapshot::Contents;
use crate::domain::{DateTime, words};
use crate::warehouse::refusal;

const CONDITIONS_PER_QUERY: usize = 100;

impl Builder<'_> {
    /// Sources are asked only about the `missing` intervals.
    pub(super) async fn supply(
        &self,
        work: Work<'_>,
        orders: &Orders,
        missing: &Intervals,
    ) -> Result<Supply> {
        let code = &self.lineup.code;
        let (parents, sources) = due::inputs(code, &work.model.name);
        // Python can get its rows from anywhere.
        let has_source = !sources.is_empty() || work.model.program.is_some();
        let mut supply = Supply { has_source, ..Supply::default() };
        for parent in parents {
            let contents = self.as_patched(parent, orders);
            // What a preview leaves out on purpose is not worth waiting for.
            let preview =
                self.lineup.snapshots.get(&parent.name).and_then(|snapshot| snapshot.preview_start);
            let lacking =
                self.calendar.lacking(parent, &contents).within(Interval::between(preview, None));
            supply.lacking = supply.lacking.plus(&lacking);
            supply.computed_at = supply.computed_at.max(contents.computed_at);
        }
        let Some(wanted) = missing.hull() else { return Ok(supply) };
        for source in sources {
            let through = match code.governance.readiness(source) {
                None => continue,
                Some(Readiness::Loader) => {
                    self.loaded.get(source).copied().or(Some(Interval::ALL.start))
                }
                Some(Readiness::When(condition)) => {
                    self.first_unready(work, source, condition, missing).await?
                }
            };
            if let Some(through) = through {
                supply.lacking =
                    supply.lacking.plus(&Interval::between(Some(through), None).into());
                supply.is_gated |= through < wanted.end;
            }
        }
        let unready = self.unready(work, &missing.minus(&supply.lacking)).await?;
        supply.is_gated |= !unready.is_empty();
        Ok(Supply { lacking: supply.lacking.plus(&unready), ..supply })
    }

    /// The intervals that one of the model's signals holds back. Each is asked about those that the
    /// others have let through.
    async fn unready(
        &self,
        Work { model, order, .. }: Work<'_>,
        due: &Intervals,
    ) -> Result<Intervals> {
        let (overlays, mut unready) = (Overlays::new(), Intervals::default());
        let link = crate::python::link(self.lineup, When::at(self.calendar.time), &overlays);
        for signal in &model.signals {
            let asked = due.minus(&unready);
            let asked = Vec::from_iter(
                asked.iter().flat_map(|gap| gap.split(model.schedule.unit, Some(1))),
            );
            if !asked.is_empty() {
                let mut session = self.warehouse.lend(order.login).await?;
                let held = self.caller(model, &link).unready(signal, &asked, &mut *session).await?;
                unready = unready.plus(&held.into_iter().collect());
            }
        }
        Ok(unready)
    }

    /// A parent's table, with the rows of this plan's patch to it.
    fn as_patched(&self, parent: &Model, orders: &Orders) -> Contents {
        let contents =
            |table: Option<&Name>| table.and_then(|table| self.contents(table)).unwrap_or_default();
        let table = contents(self.lineup.relation(&parent.name));
        let patch = contents(orders.get(&parent.name).map(|order| &order.table));
        Contents {
            intervals: table.intervals.plus(&patch.intervals),
            computed_at: table.computed_at.max(patch.computed_at),
            ..table
        }
    }

    /// The start of the first of these intervals for which `condition` does not hold.
    async fn first_unready(
        &self,
        work: Work<'_>,
        source: &Name,
        condition: &str,
        missing: &Intervals,
    ) -> Result<Option<DateTime>> {
        let intervals: Vec<_> =
            missing.iter().flat_map(|gap| gap.split(work.model.schedule.unit, Some(1))).collect();
        for chunk in intervals.chunks(CONDITIONS_PER_QUERY) {
            let asked = chunk.iter().enumerate().map(|(at, interval)| {
                let when = When { time: self.calendar.time, interval: *interval };
                let condition =
                    self.lineup.renderer(when, &Overlays::new()).fragment(work.model, condition);
                Ok(format!(
                    "SELECT {at} AS place WHERE (\n{}\n) IS DISTINCT FROM TRUE",
                    condition.map_err(failed)?
                ))
            });
            let query = format!(
                "{} ORDER BY 1",
                words::list(asked.collect::<Result<Vec<_>>>()?, " UNION ALL ")
            );
            let place = [Column { name: "place".into(), data_type: "integer".into() }];
            let unready = refusal(self.warehouse.rows(work.order.login, &query, &place).await)?;
            let unready = unready
                .map_err(|cause| Error::Failed(format!("the `ready` of `{source}`: {cause}")))?;
            if let Some(at) =
                unready.iter().flatten().flatten().find_map(|place| place.parse::<usize>().ok())
            {
                return Ok(chunk.get(at).map(|interval| interval.start));
            }
        }
        Ok(None)
    }
}
