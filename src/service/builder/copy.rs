//! Starts a plan's table as a copy: of one that development built, or of a model's history.

use super::{Builder, Error, Result, Work};
use crate::compiler::Name;
use crate::domain::diff::SchemaDiff;
use crate::domain::interval::Intervals;
use crate::domain::snapshot::{Contents, Origin};
use crate::warehouse::{self, Batch, Merge, Rows, Shape, Slice};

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

        let mut query = format!("SELECT * FROM {}", origin.relation.sql());
        let redo = origin.redo.zip(from.intervals.hull()).map(|(redo, built)| redo.within(built));
        if let Some(slice) =
            redo.filter(|redo| !redo.is_empty()).and_then(|redo| Slice::of(model, redo))
        {
            query += &format!(
                " WHERE ({}) IS NOT TRUE",
                self.warehouse.condition(&slice, &from.columns)?
            );
        }
        let shape = if origin.adopted {
            Shape::Like(&origin.relation)
        } else {
            Shape::Declared(&snapshot.columns)
        };
        let diff = SchemaDiff::between(&from.columns, &snapshot.columns);
        let new: Vec<_> = diff.added.into_iter().map(|column| column.name).collect();
        let new_or_retyped =
            [new.clone(), diff.retyped.into_iter().map(|column| column.name).collect()].concat();

        let staging = &self.warehouse.staging_name(self.fence, snapshot.id);
        let stage = |absent| {
            let (rows, merge) = (Rows::Query(&query), Merge::Replace);
            self.warehouse.stage(
                order.login,
                Batch { staging, shape, pre: &[], rows, post: &[], absent, merge, onto: None },
            )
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

    async fn read_contents(&self, table: &Name) -> Result<Contents> {
        let found = self.warehouse.published(&[table]).await?.remove(table);
        found.ok_or_else(|| {
            Error::Failed(format!("the table {table}, which it starts from, is gone"))
        })
    }
}
