//! What runs on the users' data: one trait, with an engine behind it.

pub mod postgres;

use std::collections::BTreeMap;

use async_trait::async_trait;

use crate::compiler::model::{Fittings, Seed};
use crate::compiler::{Catalog, Column, Name, Statement, Wants};
use crate::domain::DateTime;
use crate::domain::diff::{Row, RowCounts, RowDiff};
use crate::domain::id::{EnvironmentId, PlanId, ProjectId, SnapshotId};
use crate::domain::job::Fence;
use crate::domain::packet::FailingRows;
use crate::domain::snapshot::Snapshot;
use crate::domain::swap::{Marker, Obstacle, Swap};
use crate::domain::words;

/// Every method that writes takes a [`Fence`], and is safe to repeat.
#[async_trait]
pub trait Warehouse: Send + Sync {
    /// Whether each of its logins can connect.
    async fn ping(&self) -> Result<()>;

    /// Looks up sources and functions. What does not exist is left out.
    async fn catalog(&self, wants: &Wants) -> Result<Catalog>;

    /// Those of `names` that are views of one of the project's environments.
    async fn own_views(&self, project: ProjectId, names: &[&Name]) -> Result<Vec<Name>>;

    /// Where a new snapshot of `model` will live.
    fn snapshot_name(&self, model: &Name, id: SnapshotId) -> Name;

    /// Where this attempt stages the rows of a snapshot.
    fn staging_name(&self, fence: Fence, id: SnapshotId) -> Name;

    /// Shuts out every earlier attempt at the job, and drops what they left in staging.
    async fn raise_fence(&self, fence: Fence) -> Result<()>;

    /// Those of these snapshots' relations that are published.
    async fn published(&self, relations: &[&Name]) -> Result<BTreeMap<Name, Published>>;

    /// Computes rows into a staging table that `login` can no longer write once this returns.
    /// Gives their number.
    async fn stage(&self, login: Login, batch: Batch<'_>) -> Result<u64>;

    /// Makes the staged rows the snapshot's, in one transaction with the record of their interval.
    async fn publish(&self, fence: Fence, publication: Publication<'_>) -> Result<()>;

    async fn discard(&self, staging: &Name) -> Result<()>;

    /// Stores a query as a snapshot's view, without evaluating it.
    async fn create_view(
        &self,
        fence: Fence,
        name: &Name,
        query: &str,
        declared: &[Column],
    ) -> Result<()>;

    /// Gives a published table exactly these indexes and constraints.
    async fn fit(&self, fence: Fence, table: &Name, fittings: &Fittings) -> Result<()>;

    /// Runs statements in one session.
    async fn execute(&self, login: Login, statements: &[String]) -> Result<()>;

    /// The name under which the probes after the one with this number can read it.
    fn scratch_name(&self, number: usize) -> Name;

    /// The columns of each probe's query, or why it has none. No query is run.
    async fn describe(
        &self,
        login: Login,
        probes: &[Probe],
    ) -> Result<Vec<std::result::Result<Vec<Column>, String>>>;

    async fn columns_of(&self, login: Login, query: &str) -> Result<Vec<Column>> {
        let described = self.describe(login, &[Probe { pre: vec![], query: query.into() }]).await?;
        described.into_iter().next().unwrap_or(Ok(vec![])).map_err(Error::Refused)
    }

    /// These columns of a small query's rows, in its order, as text that is equal where the values are.
    async fn rows(&self, login: Login, query: &str, columns: &[Column]) -> Result<Vec<Row>>;

    /// Counts and samples the rows of an audit's query, which can only read.
    async fn failing_rows(&self, login: Login, query: &str) -> Result<FailingRows>;

    /// Compares two snapshots' rows on `key`, or as multisets without one. Either may be absent.
    async fn diff(
        &self,
        login: Login,
        before: Option<&Snapshot>,
        after: Option<&Snapshot>,
        key: &[String],
    ) -> Result<(RowCounts, RowDiff)>;

    /// What the swap would damage, or be stopped by, as things stand.
    async fn obstacles(&self, swap: &Swap) -> Result<Vec<Obstacle>>;

    /// One try at changing all the views and the marker together. It gives way to readers with
    /// [`Error::Busy`].
    async fn swap(&self, fence: Fence, swap: &Swap, from: Option<PlanId>, to: PlanId)
    -> Result<()>;

    async fn marker(&self, environment: EnvironmentId) -> Result<Marker>;
}

/// Who evaluates submitted SQL. The third login, the publisher, never does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Login {
    /// For SQL that nobody has reviewed.
    Builder,
    /// For SQL that is approved for a protected environment.
    Runner,
}

pub struct Probe {
    /// They may make temporary tables that the query reads.
    pub pre: Vec<Statement>,
    pub query: String,
}

pub struct Published {
    pub columns: Vec<Column>,
    /// The end of the time that a table's rows cover.
    pub through: Option<DateTime>,
}

pub struct Batch<'a> {
    pub staging: &'a Name,
    pub shape: Shape<'a>,
    pub pre: &'a [Statement],
    pub rows: Rows<'a>,
    pub post: &'a [Statement],
}

/// What decides a staging table's columns.
#[derive(Clone, Copy)]
pub enum Shape<'a> {
    OfQuery(&'a str),
    Declared(&'a [Column]),
    /// Exactly the columns of a table that is already released.
    Like(&'a Name),
}

#[derive(Clone, Copy)]
pub enum Rows<'a> {
    Query(&'a str),
    Seed(&'a Seed),
}

pub struct Publication<'a> {
    pub staging: &'a Name,
    pub table: &'a Name,
    pub fittings: &'a Fittings,
    /// The end of the time that the rows cover.
    pub through: DateTime,
    /// For a table that is being served: the release whose code computed the rows.
    pub marker: Option<Marker>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The SQL or the data is at fault. Trying again would not help.
    #[error("{0}")]
    Refused(String),
    /// Trying again may help.
    #[error("the warehouse is unavailable: {0}")]
    Unavailable(String),
    #[error("a later attempt has taken over this job")]
    Fenced,
    #[error("the warehouse's release marker is not the release that the state database records")]
    MarkerMoved,
    #[error("waiting for {}", describe_blockers(.0))]
    Busy(Vec<String>),
    #[error("{}", words::list(.0.iter().map(|obstacle| &obstacle.message), "; "))]
    Obstructed(Vec<Obstacle>),
}

fn describe_blockers(blockers: &[String]) -> String {
    if blockers.is_empty() { "readers of the views".into() } else { words::list(blockers, ", ") }
}

pub type Result<T> = std::result::Result<T, Error>;

/// Sets apart a refusal, which a check reports as a finding, from errors that stop the work.
pub fn refusal<T>(result: Result<T>) -> Result<std::result::Result<T, String>> {
    match result {
        Err(Error::Refused(cause)) => Ok(Err(cause)),
        other => other.map(Ok),
    }
}
