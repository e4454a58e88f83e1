//! Trino, over an Iceberg catalog, as the warehouse. Trino does all the work on the data; what it
//! has no transaction for is made safe by a [`journal`].

mod access;
mod catalog;
mod client;
mod connect;
mod diff;
mod error;
mod janitor;
mod journal;
mod merge;
mod publish;
mod query;
mod removal;
mod scratch;
mod stage;
mod survey;
mod swap;
mod types;
mod value;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use async_trait::async_trait;
use tokio::sync::OnceCell;
use url::Url;

pub use self::access::Access;
use self::client::Client;
pub use self::connect::Settings;
use self::journal::Scope;
use super::postgres::bookkeeping;
use super::postgres::session::Pool;
use super::{
    Batch, Clearing, Error, Loan, Login, Moving, Naming, Pending, Probe, Publication, Removal,
    Result, Rowset, Shown, Slice, Staged, Turnover, Warehouse, slice,
};
use crate::compiler::model::Fittings;
use crate::compiler::{Catalog, Column, Function, Name, Target, Wants};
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

#[derive(Clone)]
pub struct Trino {
    publisher: Client,
    /// The publisher again, for publishes. They wait for the journal with a turn in
    /// hand, and must not keep it from whoever they wait for.
    writer: Client,
    builder: Client,
    runner: Client,
    books: Pool,
    /// Listing them is slow, and they change only with the cluster.
    functions: Arc<OnceCell<BTreeMap<String, Function>>>,
    url: Url,
    catalog: String,
    naming: Naming,
    concurrency: usize,
}

impl Trino {
    fn login(&self, login: Login) -> &Client {
        match login {
            Login::Builder => &self.builder,
            Login::Runner => &self.runner,
        }
    }

    fn with_clients(&self, change: impl Fn(&mut Client)) -> Self {
        let mut it = self.clone();
        [&mut it.publisher, &mut it.writer, &mut it.builder, &mut it.runner]
            .into_iter()
            .for_each(change);
        it
    }

    /// Returns once no swap of the environment is under way.
    async fn settle_swaps(&self, environment: EnvironmentId) -> Result<()> {
        self.settle(&Scope { environment: Some(environment), ..Scope::default() }).await
    }

    async fn has_any(&self, client: &Client, relation: &Name, condition: &str) -> Result<bool> {
        let sql = format!("SELECT true FROM {} WHERE {condition} LIMIT 1", relation.sql());
        Ok(!client.fetch::<(bool,)>(&sql).await?.is_empty())
    }
}

fn unable<T>(what: &str) -> Result<T> {
    Err(Error::Refused(format!("a Trino warehouse cannot {what}")))
}

#[async_trait]
impl Warehouse for Trino {
    fn discreet(&self) -> Arc<dyn Warehouse> {
        Arc::new(self.with_clients(|client| client.discreet = true))
    }

    fn for_project(&self, project: ProjectId) -> Arc<dyn Warehouse> {
        Arc::new(self.with_clients(|client| client.project = Some(project)))
    }

    fn target(&self) -> Target {
        Target::Trino
    }

    fn abilities(&self) -> Abilities {
        let caveat = |promise, message: &str| Caveat { promise, message: message.into() };
        let shared_user = (self.builder.user() == self.publisher.user()).then(|| {
            caveat(
                1,
                "Unreviewed SQL runs as the Trino user who also writes released data. Only \
                       Assent's own check of that SQL keeps it from doing so.",
            )
        });
        let always = [
            caveat(
                2,
                "Trino has no transaction over several views. Those that keep their columns \
                       switch together, by one pointer; any other changes on its own.",
            ),
            caveat(
                5,
                "Trino does not know which views read which. Assent looks for them in this \
                       catalog only, and a view that it replaces loses comments added by hand.",
            ),
        ];
        Abilities {
            filters_rows: false,
            grants: false,
            constrains: false,
            caveats: shared_user.into_iter().chain(always).collect(),
        }
    }

    fn caveats(&self, swap: &Swap, patches: &[&Name]) -> Vec<Caveat> {
        swap::caveats(swap, patches)
    }

    fn moving(&self) -> Result<&dyn Moving> {
        unable(
            "shadow or adopt another tool's relations, or leave plain tables in place of its views",
        )
    }

    fn concurrency(&self) -> usize {
        self.concurrency
    }

    async fn ping(&self) -> Result<()> {
        self.greet().await
    }

    async fn ailments(&self, needs: &Needs<'_>) -> Result<Vec<Ailment>> {
        connect::ailments(self, needs).await
    }

    async fn catalog(&self, wants: &Wants) -> Result<Catalog> {
        catalog::look_up(self, wants).await
    }

    async fn holders(&self, names: &[&Name]) -> Result<Vec<(Name, EnvironmentId)>> {
        survey::holders(self, names).await
    }

    async fn incumbents(&self, names: &[&Name]) -> Result<Vec<Incumbent>> {
        survey::incumbents(self, names).await
    }

    /// Assent grants nothing here, so no role is missed.
    async fn missing_roles(&self, _: &[&str]) -> Result<BTreeSet<String>> {
        Ok(BTreeSet::new())
    }

    async fn type_named(&self, written: &str) -> Result<String> {
        let data_type = types::checked(written)?;
        let query = query::nulls(&[Column { name: "value".into(), data_type }]);
        Ok(self
            .columns_of(Login::Builder, &query)
            .await?
            .into_iter()
            .map(|it| it.data_type)
            .collect())
    }

    fn snapshot_name(&self, model: &Name, id: SnapshotId) -> Name {
        // Metastores take fewer characters in a name than Trino does, and `$` starts a table's metadata.
        let name = self.naming.snapshot(model, id);
        let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' };
        Name::new(name.schema, String::from_iter(name.table.chars().map(plain)))
    }

    fn staging_name(&self, fence: Fence, id: SnapshotId) -> Name {
        self.naming.staging(fence, id)
    }

    fn aside_name(&self, fence: Fence, id: SnapshotId) -> Name {
        self.naming.aside(fence, id)
    }

    async fn raise_fence(&self, fence: Fence) -> Result<()> {
        scratch::raise_fence(self, fence).await
    }

    async fn published(&self, relations: &[&Name]) -> Result<Tables> {
        let scope = Scope { tables: relations.into(), ..Scope::default() };
        self.settle_lapsed(&scope).await?;
        // A publish is recorded after its rows are in, but a swap before.
        self.settle(&Scope { only_swaps: true, ..scope }).await?;
        bookkeeping::published(&mut self.books.session().await?, relations).await
    }

    async fn shapes(&self, relations: &[&Name]) -> Result<BTreeMap<Name, Vec<Column>>> {
        catalog::shapes(&self.publisher, relations).await
    }

    async fn row_estimates(&self, relations: &[&Name]) -> Result<BTreeMap<Name, u64>> {
        catalog::totals(&self.builder, relations, "total-records").await
    }

    async fn stage(&self, fence: Fence, login: Login, batch: Batch<'_>) -> Result<Staged> {
        stage::stage(self, fence, self.login(login), batch).await
    }

    fn condition(&self, slice: &Slice, columns: &[Column]) -> Result<String> {
        slice::condition(slice, columns, removal::instant)
    }

    fn overlay(&self, table: &Name, columns: &[Column], removal: &Removal, rows: &Name) -> String {
        removal::overlay(table, columns, removal, rows)
    }

    async fn clear(&self, fence: Fence, clearings: &[Clearing]) -> Result<()> {
        let tables = clearings.iter().map(|clearing| &clearing.table).collect();
        let mut session = self.begin_alone(fence, &Scope { tables, ..Scope::default() }).await?;
        bookkeeping::clear(&mut session, clearings).await?;
        session.commit().await
    }

    async fn publish(&self, fence: Fence, publication: Publication<'_>) -> Result<()> {
        publish::publish(self, fence, publication).await
    }

    async fn discard(&self, staging: &Name) -> Result<()> {
        stage::discard(self, staging).await
    }

    async fn create_view(
        &self,
        fence: Fence,
        name: &Name,
        query: &str,
        declared: &[Column],
    ) -> Result<()> {
        publish::create_view(self, fence, name, query, declared).await
    }

    /// The files that it has stay as they are.
    async fn fit(&self, fence: Fence, table: &Name, fittings: &Fittings) -> Result<()> {
        self.begin_fenced(fence).await?.commit().await?;
        let by = stage::partitioning(&fittings.partitioned_by);
        self.publisher
            .write(&format!("ALTER TABLE {} SET PROPERTIES {by}", table.sql()))
            .await
            .map(drop)
    }

    /// Only its partitions, and on no row: those that a table has stay where they are.
    async fn rehearse(&self, login: Login, rows: &str, fittings: &Fittings) -> Result<()> {
        let by = &stage::partitioning(&fittings.partitioned_by);
        let tried = scratch::with_table(self, |table| async move {
            let query = format!("SELECT * FROM {rows} AS model WITH NO DATA");
            self.login(login)
                .write(&format!("CREATE TABLE {} WITH ({by}) AS {query}", table.sql()))
                .await
        });
        tried.await.map(drop)
    }

    async fn lend(&self, login: Login) -> Result<Box<dyn Loan>> {
        Ok(Box::new(self.login(login).clone()))
    }

    async fn execute(&self, login: Login, statements: &[String]) -> Result<()> {
        let mut client = self.login(login).clone();
        for statement in statements {
            client.execute(statement).await?;
        }
        Ok(())
    }

    fn scratch_name(&self, number: usize) -> Name {
        query::scratch_name(number)
    }

    async fn describe(
        &self,
        login: Login,
        probes: &[Probe],
    ) -> Result<Vec<Result<Vec<Column>, String>>> {
        query::describe(self.login(login), probes).await
    }

    async fn rows(&self, login: Login, query: &str, columns: &[Column]) -> Result<Vec<Row>> {
        query::rows(self.login(login), query, columns).await
    }

    async fn answer(&self, login: Login, query: &str) -> Result<Vec<Row>> {
        query::answer(self.login(login), query).await
    }

    async fn show(&self, fence: Fence, shown: Shown<'_>) -> Result<Name> {
        if !shown.filters.is_empty() {
            return unable("enforce row policies");
        }
        let (name, mut session) = (self.naming.shown(fence), self.begin_fenced(fence).await?);
        scratch::note(&mut session, Some(fence), &name, true).await?;
        session.commit().await?;
        drop(session);
        let create =
            format!("CREATE VIEW {} AS SELECT * FROM {} AS shown", name.sql(), shown.rows.sql);
        self.publisher.write(&create).await.map(|_| name)
    }

    async fn failing_rows(&self, login: Login, query: &str) -> Result<FailingRows> {
        query::failing_rows(self.login(login), query).await
    }

    async fn diff(
        &self,
        login: Login,
        before: Option<&Rowset>,
        after: Option<&Rowset>,
        rules: &DiffRules,
    ) -> Result<(RowCounts, RowDiff)> {
        diff::diff(self, self.login(login), (before, after), rules).await
    }

    async fn obstacles(&self, swap: &Swap) -> Result<Vec<Obstacle>> {
        Ok(survey::survey(self, swap).await?.1)
    }

    async fn swap(&self, fence: Fence, turnover: Turnover<'_>) -> Result<Box<dyn Pending>> {
        Ok(Box::new(swap::swap(self, fence, turnover).await?))
    }

    async fn drift(&self, released: &Swap) -> Result<Vec<DriftedView>> {
        self.settle_swaps(released.environment).await?;
        survey::drift(self, released).await
    }

    async fn readers(&self, views: &[Name]) -> Result<Vec<Reader>> {
        survey::readers(self, views).await
    }

    fn location(&self) -> Location {
        Location {
            engine: "trino",
            host: self.url.host_str().unwrap_or_default().into(),
            port: self.url.port_or_known_default().unwrap_or_default(),
            database: self.catalog.clone(),
        }
    }

    async fn sizes(&self, relations: &[&Name]) -> Result<BTreeMap<Name, u64>> {
        catalog::totals(&self.publisher, relations, "total-files-size").await
    }

    async fn drop_snapshot(&self, relation: &Name) -> Result<()> {
        janitor::drop_snapshot(self, relation).await
    }

    async fn drop_empty_schemas(&self, schemas: &[&str]) -> Result<()> {
        janitor::drop_empty_schemas(self, schemas).await
    }

    async fn tidy(&self) -> Result<()> {
        scratch::tidy(self).await
    }

    async fn marker(&self, environment: EnvironmentId) -> Result<Marker> {
        self.settle_swaps(environment).await?;
        self.decided(environment).await
    }

    async fn decided(&self, environment: EnvironmentId) -> Result<Marker> {
        bookkeeping::marker(&mut self.books.session().await?, environment).await
    }

    async fn markers(&self, project: ProjectId) -> Result<Vec<Marker>> {
        bookkeeping::markers(&mut self.books.session().await?, project).await
    }

    async fn let_go(&self, marker: Marker, views: Views) -> Result<()> {
        janitor::let_go(self, marker, views).await
    }
}
