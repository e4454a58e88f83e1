//! PostgreSQL as the warehouse.

mod audit;
pub(super) mod bookkeeping;
mod catalog;
mod checkup;
mod connect;
mod diff;
mod drift;
mod eject;
mod error;
pub(super) mod fence;
mod fittings;
mod frames;
pub(super) mod guest;
mod handover;
mod incumbent;
mod janitor;
mod merge;
mod moving;
mod neighbours;
mod patch;
mod policy;
mod publish;
mod query;
mod readers;
mod rebind;
mod reconcile;
mod removal;
pub(super) mod session;
mod show;
mod sqlmesh;
mod stage;
mod survey;
mod swap;
mod view;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use async_trait::async_trait;

pub use self::connect::{Identity, OLDEST_VERSION, Settings};
use self::session::{Pool, Session};
use super::{
    Batch, Clearing, Loan, Login, Moving, Naming, Pending, Probe, Publication, Removal, Result,
    Rowset, Shown, Slice, Staged, Turnover, Warehouse, slice,
};
use crate::compiler::model::Fittings;
use crate::compiler::name::{quote_identifier, quote_literal};
use crate::compiler::{Catalog, Column, Name, Target, Wants};
use crate::domain::abilities::Abilities;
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

/// Creates the roles that Assent needs.
pub const ROLES_SQL: &str = include_str!("roles.sql");
/// The role in `ROLES_SQL` that owns the queries of VIEW models.
pub const VIEW_OWNER: &str = "assent_views";
/// Opens a trial warehouse to those roles.
pub const SANDBOX_SQL: &str = include_str!("sandbox.sql");

pub fn password_sql(role: &str, password: &str) -> String {
    format!("ALTER ROLE {} PASSWORD {};\n", quote_identifier(role), quote_literal(password))
}

#[derive(Clone)]
pub struct Postgres {
    publisher: Pool,
    builder: Pool,
    runner: Pool,
    /// The role, without a login, that owns the queries of VIEW models.
    view_owner: String,
    naming: Naming,
    concurrency: usize,
}

impl Postgres {
    fn login(&self, login: Login) -> &Pool {
        match login {
            Login::Builder => &self.builder,
            Login::Runner => &self.runner,
        }
    }

    /// The roles that may read snapshots, as SQL.
    fn readers(&self) -> String {
        let roles = [&self.builder.role, &self.runner.role, &self.view_owner];
        words::list(roles.map(|role| quote_identifier(role)), ", ")
    }

    /// A publisher's transaction that no later attempt at the job can overtake.
    async fn begin_fenced(&self, fence: Fence) -> Result<Session> {
        let mut session = self.publisher.session().await?;
        session.begin("").await?;
        fence::check(&mut session, fence).await?;
        Ok(session)
    }
}

#[async_trait]
impl Warehouse for Postgres {
    fn discreet(&self) -> Arc<dyn Warehouse> {
        let [publisher, builder, runner] =
            [&self.publisher, &self.builder, &self.runner].map(Pool::discreet);
        Arc::new(Self { publisher, builder, runner, ..self.clone() })
    }

    fn for_project(&self, project: ProjectId) -> Arc<dyn Warehouse> {
        let mut warehouse = self.clone();
        for pool in [&mut warehouse.publisher, &mut warehouse.builder, &mut warehouse.runner] {
            pool.project = Some(project);
        }
        Arc::new(warehouse)
    }

    fn target(&self) -> Target {
        Target::Postgres
    }

    fn abilities(&self) -> Abilities {
        Abilities::RELATIONAL
    }

    fn moving(&self) -> Result<&dyn Moving> {
        Ok(self)
    }

    fn concurrency(&self) -> usize {
        self.concurrency
    }

    async fn missing_roles(&self, roles: &[&str]) -> Result<BTreeSet<String>> {
        policy::missing_roles(&self.publisher, roles).await
    }

    async fn type_named(&self, written: &str) -> Result<String> {
        query::type_named(self.builder.session().await?, written).await
    }

    async fn answer(&self, login: Login, query: &str) -> Result<Vec<Row>> {
        query::answer(self.login(login).session().await?, query).await
    }

    async fn show(&self, fence: Fence, shown: Shown<'_>) -> Result<Name> {
        show::show(self, fence, shown).await
    }

    async fn ping(&self) -> Result<()> {
        // It touches no row, but a standby refuses it, and so does a warehouse that is not set up.
        let write = self.publisher.ping("DELETE FROM fences WHERE false");
        tokio::try_join!(write, self.builder.ping("SELECT"), self.runner.ping("SELECT"))?;
        Ok(())
    }

    async fn ailments(&self, needs: &Needs<'_>) -> Result<Vec<Ailment>> {
        checkup::ailments(self, needs).await
    }

    async fn catalog(&self, wants: &Wants) -> Result<Catalog> {
        catalog::look_up(&mut self.publisher.session().await?, wants).await
    }

    async fn holders(&self, names: &[&Name]) -> Result<Vec<(Name, EnvironmentId)>> {
        bookkeeping::holders(&mut self.publisher.session().await?, names).await
    }

    async fn incumbents(&self, names: &[&Name]) -> Result<Vec<Incumbent>> {
        incumbent::find(&mut self.publisher.session().await?, names).await
    }

    fn snapshot_name(&self, model: &Name, id: SnapshotId) -> Name {
        self.naming.snapshot(model, id)
    }

    fn staging_name(&self, fence: Fence, id: SnapshotId) -> Name {
        self.naming.staging(fence, id)
    }

    fn aside_name(&self, fence: Fence, id: SnapshotId) -> Name {
        self.naming.aside(fence, id)
    }

    async fn raise_fence(&self, fence: Fence) -> Result<()> {
        fence::raise(&mut self.publisher.session().await?, &self.naming, fence).await
    }

    async fn published(&self, relations: &[&Name]) -> Result<Tables> {
        bookkeeping::published(&mut self.publisher.session().await?, relations).await
    }

    async fn shapes(&self, relations: &[&Name]) -> Result<BTreeMap<Name, Vec<Column>>> {
        catalog::columns_of(&mut self.publisher.session().await?, relations).await
    }

    async fn row_estimates(&self, relations: &[&Name]) -> Result<BTreeMap<Name, u64>> {
        // The builder's connections may all be in long statements.
        let mut publisher = self.publisher.session().await?;
        catalog::row_estimates(&mut publisher, &self.builder.role, relations).await
    }

    async fn stage(&self, fence: Fence, login: Login, batch: Batch<'_>) -> Result<Staged> {
        stage::stage(self, fence, self.login(login), batch).await
    }

    async fn publish(&self, fence: Fence, publication: Publication<'_>) -> Result<()> {
        publish::publish(self.begin_fenced(fence).await?, publication).await
    }

    async fn discard(&self, staging: &Name) -> Result<()> {
        stage::discard(&mut self.publisher.session().await?, staging).await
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

    async fn fit(&self, fence: Fence, table: &Name, fittings: &Fittings) -> Result<()> {
        let mut session = self.begin_fenced(fence).await?;
        // The table is being read: waiting long for its lock would queue its readers behind us.
        session.script("SET LOCAL lock_timeout = '500ms'").await?;
        fittings::fit(&mut session, table, fittings).await?;
        session.commit().await
    }

    async fn rehearse(&self, login: Login, rows: &str, fittings: &Fittings) -> Result<()> {
        fittings::rehearse(self.login(login).session().await?, rows, fittings).await
    }

    async fn lend(&self, login: Login) -> Result<Box<dyn Loan>> {
        Ok(Box::new(self.login(login).session().await?))
    }

    async fn execute(&self, login: Login, statements: &[String]) -> Result<()> {
        let mut session = self.login(login).session().await?;
        for statement in statements {
            session.execute(statement).await?;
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
    ) -> Result<Vec<std::result::Result<Vec<Column>, String>>> {
        query::describe(self.login(login).session().await?, probes).await
    }

    async fn rows(&self, login: Login, query: &str, columns: &[Column]) -> Result<Vec<Row>> {
        query::rows(self.login(login).session().await?, query, columns).await
    }

    async fn failing_rows(&self, login: Login, query: &str) -> Result<FailingRows> {
        audit::failing_rows(self.login(login).session().await?, query).await
    }

    async fn diff(
        &self,
        login: Login,
        before: Option<&Rowset>,
        after: Option<&Rowset>,
        rules: &DiffRules,
    ) -> Result<(RowCounts, RowDiff)> {
        diff::diff(self.login(login), before, after, rules).await
    }

    async fn obstacles(&self, swap: &Swap) -> Result<Vec<Obstacle>> {
        Ok(survey::survey(&mut self.publisher.session().await?, swap).await?.obstacles)
    }

    async fn swap(&self, fence: Fence, turnover: Turnover<'_>) -> Result<Box<dyn Pending>> {
        Ok(Box::new(swap::swap(self, fence, turnover).await?))
    }

    fn condition(&self, slice: &Slice, columns: &[Column]) -> Result<String> {
        slice::condition(slice, columns, removal::instant)
    }

    fn overlay(&self, table: &Name, columns: &[Column], removal: &Removal, rows: &Name) -> String {
        removal::overlay(table, columns, removal, rows)
    }

    async fn clear(&self, fence: Fence, clearings: &[Clearing]) -> Result<()> {
        let mut session = self.begin_fenced(fence).await?;
        bookkeeping::clear(&mut session, clearings).await?;
        session.commit().await
    }

    async fn drift(&self, released: &Swap) -> Result<Vec<DriftedView>> {
        drift::drift(&mut self.publisher.session().await?, &self.naming, released).await
    }

    async fn readers(&self, views: &[Name]) -> Result<Vec<Reader>> {
        readers::readers(self, views).await
    }

    fn location(&self) -> Location {
        self.publisher.location()
    }

    async fn sizes(&self, relations: &[&Name]) -> Result<BTreeMap<Name, u64>> {
        janitor::sizes(&mut self.publisher.session().await?, relations).await
    }

    async fn drop_snapshot(&self, relation: &Name) -> Result<()> {
        janitor::drop_snapshot(&mut self.publisher.session().await?, relation).await
    }

    async fn drop_empty_schemas(&self, schemas: &[&str]) -> Result<()> {
        janitor::drop_empty_schemas(&mut self.publisher.session().await?, schemas).await
    }

    async fn marker(&self, environment: EnvironmentId) -> Result<Marker> {
        bookkeeping::marker(&mut self.publisher.session().await?, environment).await
    }

    async fn markers(&self, project: ProjectId) -> Result<Vec<Marker>> {
        bookkeeping::markers(&mut self.publisher.session().await?, project).await
    }

    async fn let_go(&self, marker: Marker, views: Views) -> Result<()> {
        reconcile::let_go(&mut self.publisher.session().await?, marker, views).await
    }

    async fn tidy(&self) -> Result<()> {
        fence::tidy(&mut self.publisher.session().await?, &self.naming).await
    }
}
