//! Tables that get their rows as a copy: of one that development built, of a model's history, or
//! of one that was rebuilt aside.

use super::{Builder, Error, Order, Result, Work};
use crate::compiler::Name;
use crate::domain::interval::{Interval, Intervals};
use crate::domain::lineup::When;
use crate::domain::run::ModelRun;
use crate::domain::schema::{Retyping, SchemaDiff};
use crate::domain::snapshot::{Contents, Origin};
use crate::failure;
use crate::warehouse::{self, Batch, Shape, Slice};

impl Builder<'_> {
    /// History is copied again if runs have added to it since, so that a release loses none of it.
    pub(super) async fn copy(&self, work: Work<'_>, origin: &Origin) -> Result<()> {
        let Work { model, snapshot, order } = work;
        let before = self.contents(&order.table);
        if before.is_some() && origin.adopted {
            return Ok(());
        }
        let from = self.read_contents(&origin.relation).await?;
        if before.as_ref().is_some_and(|copy| copy.copied_at == Some(from.writes)) {
            return Ok(());
        }

        let columns = self.warehouse.shapes(&[&origin.relation]).await?.remove(&origin.relation);
        let columns = &columns.unwrap_or_default();
        let mut query = format!("SELECT * FROM {}", origin.relation.sql());
        let redo = origin.redo.zip(from.intervals.hull()).map(|(redo, built)| redo.within(built));
        if let Some(slice) =
            redo.filter(|redo| !redo.is_empty()).and_then(|redo| Slice::of(model, redo))
        {
            query += &format!(
                " WHERE NOT coalesce({}, false)",
                self.warehouse.condition(&slice, columns)?
            );
        }
        let shape = if origin.adopted {
            Shape::Like(&origin.relation)
        } else {
            Shape::Declared(&snapshot.columns)
        };
        let diff = SchemaDiff::between(columns, &snapshot.columns);
        let new: Vec<_> = diff.added.into_iter().map(|column| column.name).collect();
        let narrowed = diff.retyped.into_iter().filter(|column| column.how != Retyping::Widened);
        let new_or_retyped = [new.clone(), narrowed.map(|column| column.name).collect()].concat();

        let staging = &self.warehouse.staging_name(self.fence, snapshot.id);
        let stage = |absent| {
            let batch = Batch { absent, ..Batch::copy(model, staging, shape, &query) };
            self.warehouse.stage(self.fence, order.login, batch)
        };
        // Values that do not fit their new type are lost, which is what makes that change destructive.
        let staged = match stage(&new).await {
            Err(warehouse::Error::Refused(_)) if new_or_retyped != new => {
                stage(&new_or_retyped).await?
            }
            staged => staged?,
        };
        if self.read_contents(&origin.relation).await?.writes != from.writes {
            return Err(Error::Unavailable(format!(
                "a run wrote `{}` while it was being copied",
                model.name
            )));
        }
        let contents = Contents {
            intervals: from.intervals.minus(&origin.redo.map(Intervals::from).unwrap_or_default()),
            generation: 0,
            writes: before.map_or(0, |copy| copy.writes),
            copied_at: Some(from.writes),
            ..from
        };
        self.publish(work, staging, &staged, contents).await
    }

    /// A table with state that starts over is replaced once, and not shown batch by batch.
    pub(super) async fn rebuild_aside(
        &self,
        work: Work<'_>,
        batches: &[Interval],
        run: &mut ModelRun,
    ) -> Result<()> {
        let Work { model, snapshot, order } = work;
        let aside = &self.warehouse.aside_name(self.fence, snapshot.id);
        let replaced = async {
            let mut progress = ModelRun::new(&model.name, run.status);
            let private = &Order::new(aside, order.login, None);
            for interval in batches {
                self.batch(Work { order: private, ..work }, Some(*interval), &mut progress).await?;
            }
            let (staging, query) = (
                &self.warehouse.staging_name(self.fence, snapshot.id),
                format!("SELECT * FROM {}", aside.sql()),
            );
            let batch = Batch::copy(model, staging, Shape::Like(aside), &query);
            let staged = self.warehouse.stage(self.fence, order.login, batch).await?;
            let [old, new] =
                [&order.table, aside].map(|table| self.contents(table).unwrap_or_default());
            let contents =
                Contents { intervals: new.intervals, computed_at: new.computed_at, ..old };
            self.audit_and_publish(
                work,
                When::at(self.calendar.time),
                staging,
                &staged,
                contents,
                run,
            )
            .await?;
            (run.intervals, run.rows) = (progress.intervals, staged.rows);
            Ok(())
        };
        let replaced = replaced.await;
        failure::point("aside.used");
        self.warehouse.drop_snapshot(aside).await?;
        replaced
    }

    async fn read_contents(&self, table: &Name) -> Result<Contents> {
        let found = self.warehouse.published(&[table]).await?.remove(table);
        found.ok_or_else(|| {
            Error::Failed(format!("the table {table}, which it starts from, is gone"))
        })
    }
}
