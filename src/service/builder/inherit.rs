//! Tables that start with the rows of an incumbent.

use super::{Builder, Error, Result, Work};
use crate::compiler::incremental::Strategy;
use crate::domain::schema::SchemaDiff;
use crate::domain::snapshot::Contents;
use crate::domain::takeover::{Basis, Legacy};
use crate::warehouse::{Batch, Shape};

impl Builder<'_> {
    /// They are copied again if the other tool has written since, so that a release loses none.
    pub(super) async fn inherit(&self, work: Work<'_>, legacy: &Legacy) -> Result<()> {
        let Work { model, snapshot, order } = work;
        let moving = self.warehouse.moving()?;
        let checksum = |relation| moving.checksum(order.login, relation, &legacy.columns);
        let before = self.contents(&order.table);
        if let Some(copy) = &before {
            if copy.copied_at == Some(checksum(&model.name).await?) {
                return Ok(());
            }
            let appends = model.kind.strategy() == Some(&Strategy::Unmanaged { overwrite: None });
            if appends && legacy.basis == Basis::Exported {
                return Err(Error::Failed(
                    "SQLMesh has added rows since its state was exported, and those intervals \
                     would be added twice; stop it, export again, and make a new plan"
                        .into(),
                ));
            }
        }

        let new = SchemaDiff::between(&legacy.columns, &snapshot.columns).added;
        let absent = &Vec::from_iter(new.into_iter().map(|column| column.name));
        let staging = &self.warehouse.staging_name(self.fence, snapshot.id);
        let query = format!("SELECT * FROM {}", model.name.sql());
        let shape = Shape::Declared(&snapshot.columns);
        let batch = Batch { absent, ..Batch::copy(model, staging, shape, &query) };
        let staged = self.warehouse.stage(self.fence, order.login, batch).await?;
        if staged.rows > 0 && legacy.built.is_empty() && model.kind.keeps_state() {
            // With no interval, its next batch would start over.
            let message = format!("`{}` was written while it was being copied", model.name);
            return Err(Error::Unavailable(message));
        }
        let time = Some(self.calendar.time);
        let contents = Contents {
            intervals: legacy.built.clone(),
            computed_at: time,
            restated_at: time,
            writes: before.map_or(0, |copy| copy.writes),
            copied_at: Some(checksum(staging).await?),
            ..Contents::default()
        };
        self.publish(work, staging, &staged, contents).await
    }
}
