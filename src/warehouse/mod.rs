//! What runs on the users' data: one trait, with an engine behind it.

mod connector;
mod diff;
mod frames;
mod merge;
mod moving;
mod naming;
pub mod postgres;
mod slice;
pub mod trino;
mod work;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use async_trait::async_trait;

pub use self::connector::Connector;
pub use self::frames::{Frames, Loan};
pub use self::moving::Moving;
pub use self::naming::Naming;
pub use self::work::*;
use crate::compiler::model::Fittings;
use crate::compiler::{Catalog, Column, Name, Target, Wants};
use crate::domain::abilities::{Abilities, Caveat};
use crate::domain::checkup::{Ailment, Needs};
use crate::domain::diff::{DiffRules, Row, RowCounts, RowDiff};
use crate::domain::drift::DriftedView;
use crate::domain::id::{EnvironmentId, ProjectId, SnapshotId};
use crate::domain::job::Fence;
use crate::domain::listing::Location;
use crate::domain::packet::FailingRows;
use crate::domain::reconciliation::Views;
use crate::domain::snapshot::Tables;
use crate::domain::suggestion::Reader;
use crate::domain::swap::{Marker, Obstacle, Swap};
use crate::domain::takeover::Incumbent;
use crate::domain::words;

/// How many rows a sample has, and how many characters of each value.
const SAMPLE_ROWS: usize = 5;
const SAMPLE_CHARACTERS: usize = 200;
/// Of a small query: far more than a test's fixture, and few enough to compare in memory.
const MAX_ROWS: usize = 10_000;
const MAX_CHARACTERS: usize = 4000;

/// Every method that writes takes a [`Fence`], and is safe to repeat.
#[async_trait]
pub trait Warehouse: Send + Sync {
    /// The same warehouse, but with errors that never quote a value from the data.
    fn discreet(&self) -> Arc<dyn Warehouse>;

    /// The same warehouse, whose work takes this project's turns at the connections.
    fn for_project(&self, project: ProjectId) -> Arc<dyn Warehouse>;

    /// The SQL that it speaks.
    fn target(&self) -> Target;

    fn abilities(&self) -> Abilities;

    /// Refuses where the engine has no way to move in or out.
    fn moving(&self) -> Result<&dyn Moving>;

    /// How many models one job should build or examine at once.
    fn concurrency(&self) -> usize;

    /// Whether each of its logins can connect, and the publisher write.
    async fn ping(&self) -> Result<()>;

    /// Where its rights and settings fall short of what a project needs. It changes nothing.
    async fn ailments(&self, needs: &Needs<'_>) -> Result<Vec<Ailment>>;

    /// Looks up sources and functions. What does not exist is left out.
    async fn catalog(&self, wants: &Wants) -> Result<Catalog>;

    /// Those of `names` that are views of an environment, with that environment.
    async fn holders(&self, names: &[&Name]) -> Result<Vec<(Name, EnvironmentId)>>;

    /// Whatever else holds these names.
    async fn incumbents(&self, names: &[&Name]) -> Result<Vec<Incumbent>>;

    /// Those of these roles that it does not have.
    async fn missing_roles(&self, roles: &[&str]) -> Result<BTreeSet<String>>;

    /// A type as it reports it, given any of its spellings.
    async fn type_named(&self, written: &str) -> Result<String>;

    /// Where a new snapshot of `model` will live.
    fn snapshot_name(&self, model: &Name, id: SnapshotId) -> Name;

    /// Where this attempt stages the rows of a snapshot.
    fn staging_name(&self, fence: Fence, id: SnapshotId) -> Name;

    /// Where this attempt builds a snapshot's rows afresh, batch by batch, out of sight.
    fn aside_name(&self, fence: Fence, id: SnapshotId) -> Name;

    /// Shuts out every earlier attempt at the job, and drops what the job has staged, shown or
    /// built aside.
    async fn raise_fence(&self, fence: Fence) -> Result<()>;

    /// Those of these relations that are published.
    async fn published(&self, relations: &[&Name]) -> Result<Tables>;

    /// The columns of those of these relations that exist.
    async fn shapes(&self, relations: &[&Name]) -> Result<BTreeMap<Name, Vec<Column>>>;

    /// About how many rows each has, where that is known without reading it.
    async fn row_estimates(&self, relations: &[&Name]) -> Result<BTreeMap<Name, u64>>;

    /// Computes rows into a staging table that `login` can no longer write once this returns.
    async fn stage(&self, fence: Fence, login: Login, batch: Batch<'_>) -> Result<Staged>;

    /// The condition that holds for the rows of a slice.
    fn condition(&self, slice: &Slice, columns: &[Column]) -> Result<String>;

    /// SQL for `table` as it would look with `rows` in place of what `removal` takes.
    fn overlay(&self, table: &Name, columns: &[Column], removal: &Removal, rows: &Name) -> String;

    async fn clear(&self, fence: Fence, clearings: &[Clearing]) -> Result<()>;

    /// Makes the staged rows the snapshot's, at one stroke, and records their interval.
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

    /// Gives a published table exactly these indexes, constraints and partitions.
    async fn fit(&self, fence: Fence, table: &Name, fittings: &Fittings) -> Result<()>;

    /// Tries them on a temporary table like `rows`.
    async fn rehearse(&self, login: Login, rows: &str, fittings: &Fittings) -> Result<()>;

    async fn lend(&self, login: Login) -> Result<Box<dyn Loan>>;

    /// Runs statements in one session.
    async fn execute(&self, login: Login, statements: &[String]) -> Result<()>;

    /// The name under which the probes after the one with this number can read it.
    fn scratch_name(&self, number: usize) -> Name;

    /// The columns of each probe's query, or why it has none. No query is run.
    async fn describe(
        &self,
        login: Login,
        probes: &[Probe],
    ) -> Result<Vec<Result<Vec<Column>, String>>>;

    async fn columns_of(&self, login: Login, query: &str) -> Result<Vec<Column>> {
        let described = self.describe(login, &[Probe { pre: vec![], query: query.into() }]).await?;
        described.into_iter().next().unwrap_or(Ok(vec![])).map_err(Error::Refused)
    }

    /// These columns of a small query's rows, in its order, as text that is equal where the values are.
    async fn rows(&self, login: Login, query: &str, columns: &[Column]) -> Result<Vec<Row>>;

    /// All the rows of a small query, which can only read, in its order.
    async fn answer(&self, login: Login, query: &str) -> Result<Vec<Row>>;

    /// Makes a view for an agent to read, until the job's fence is raised again. Gives its name.
    async fn show(&self, fence: Fence, shown: Shown<'_>) -> Result<Name>;

    /// Counts and samples the rows of an audit's query, which can only read.
    async fn failing_rows(&self, login: Login, query: &str) -> Result<FailingRows>;

    /// Compares two sets of rows. Either may be absent.
    async fn diff(
        &self,
        login: Login,
        before: Option<&Rowset>,
        after: Option<&Rowset>,
        rules: &DiffRules,
    ) -> Result<(RowCounts, RowDiff)>;

    /// What the swap would damage, or be stopped by, as things stand.
    async fn obstacles(&self, swap: &Swap) -> Result<Vec<Obstacle>>;

    /// How the swap would fall short of one instant for its readers.
    fn caveats(&self, _swap: &Swap, _patches: &[&Name]) -> Vec<Caveat> {
        vec![]
    }

    /// One try at changing all the views, the patched rows and the marker together. It gives way
    /// to readers with [`Error::Busy`].
    async fn swap(&self, fence: Fence, turnover: Turnover<'_>) -> Result<Box<dyn Pending>>;

    /// Where the views that `released` makes are no longer as it made them.
    async fn drift(&self, released: &Swap) -> Result<Vec<DriftedView>>;

    /// Whatever is known to read these views, Assent's own objects and logins aside.
    async fn readers(&self, views: &[Name]) -> Result<Vec<Reader>>;

    fn location(&self) -> Location;

    /// The bytes that each of these takes, if it exists.
    async fn sizes(&self, relations: &[&Name]) -> Result<BTreeMap<Name, u64>>;

    /// Succeeds if it is gone already. Refuses if anything depends on it.
    async fn drop_snapshot(&self, relation: &Name) -> Result<()>;

    async fn drop_empty_schemas(&self, schemas: &[&str]) -> Result<()>;

    /// Drops what attempts that are over had to leave behind.
    async fn tidy(&self) -> Result<()>;

    async fn marker(&self, environment: EnvironmentId) -> Result<Marker>;

    /// The same, without waiting until a swap that can no longer be stopped is over.
    async fn decided(&self, environment: EnvironmentId) -> Result<Marker> {
        self.marker(environment).await
    }

    /// One for each environment that shows a plan of the project.
    async fn markers(&self, project: ProjectId) -> Result<Vec<Marker>>;

    /// Forgets what an environment shows. Its views go, or stay as nobody's.
    async fn let_go(&self, marker: Marker, views: Views) -> Result<()>;
}

/// A swap that lacks only its commit. It holds readers up, so it lapses within seconds.
#[async_trait]
pub trait Pending: Send {
    async fn commit(self: Box<Self>) -> Result<()>;
}

/// Who evaluates submitted SQL. The third login, the publisher, never does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Login {
    /// For SQL that nobody has reviewed.
    Builder,
    /// For SQL that is approved for a protected environment.
    Runner,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The SQL or the data is at fault. Trying again would not help.
    #[error("{0}")]
    Refused(String),
    /// It ran out of time, room or memory, which says nothing about the data. Trying again at once
    /// would only use as much again.
    #[error("{0}")]
    Exhausted(String),
    /// Trying again may help.
    #[error("the warehouse is unavailable: {0}")]
    Unavailable(String),
    #[error("a later attempt has taken over this job")]
    Fenced,
    #[error(
        "the warehouse's release marker is not the release that the state database records; `assent reconcile` says more"
    )]
    MarkerMoved,
    #[error("waiting for {}", describe_blockers(.0))]
    Busy(Vec<String>),
    #[error("{}", words::list(.0, "; "))]
    Obstructed(Vec<Obstacle>),
}

fn describe_blockers(blockers: &[String]) -> String {
    if blockers.is_empty() { "readers of the views".into() } else { words::list(blockers, ", ") }
}

fn too_many_rows() -> Error {
    Error::Refused(format!("it gives more than {}", words::count(MAX_ROWS as u64, "row")))
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Sets apart a refusal, which a check reports as a finding, from errors that stop the work.
pub fn refusal<T>(result: Result<T>) -> Result<Result<T, String>> {
    match result {
        Err(Error::Refused(cause) | Error::Exhausted(cause)) => Ok(Err(cause)),
        other => other.map(Ok),
    }
}
