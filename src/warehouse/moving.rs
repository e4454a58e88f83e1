//! Moving in and out: what it takes to adopt another tool's relations, and to leave plain ones behind.

use std::collections::BTreeMap;

use async_trait::async_trait;

use super::{Login, Result};
use crate::compiler::{Column, Name};
use crate::domain::ejection::Departure;
use crate::domain::job::Fence;
use crate::domain::swap::{Marker, Obstacle};
use crate::domain::takeover::sqlmesh::Built;

#[async_trait]
pub trait Moving: Send + Sync {
    /// SQL for an administrator that puts an incumbent back from `aside`, with the views on its name.
    fn restoration(&self, name: &Name, aside: &Name) -> String;

    /// What SQLMesh's state in this schema says that its `prod` has built.
    async fn built_by_sqlmesh(&self, schema: &str) -> Result<Built>;

    /// What is built in the snapshots under these views, which were let go of.
    async fn built_under(&self, views: &[&Name]) -> Result<Built>;

    /// Whether a relation has any row, or any for which a [`condition`](super::Warehouse::condition) holds.
    async fn has_rows(&self, relation: &Name, condition: Option<&str>) -> Result<bool>;

    /// A number that changes whenever these columns of a relation's rows do.
    async fn checksum(&self, login: Login, relation: &Name, columns: &[Column]) -> Result<i64>;

    /// What an ejection would damage, or be stopped by. It refuses an owner that will not do.
    async fn obstacles_to_leaving(&self, departure: &Departure) -> Result<Vec<Obstacle>>;

    /// One try at putting what remains in place of all the views, and at removing the marker.
    /// `staged` has the rows of each table, by its name. It gives way to readers with [`Error::Busy`].
    async fn eject(
        &self,
        fence: Fence,
        departure: &Departure,
        staged: &BTreeMap<Name, Name>,
        from: Marker,
    ) -> Result<()>;
}
