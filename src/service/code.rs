//! Compiles bundles, and puts stored releases and plans back together as lineups.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Error, Result, Service};
use crate::compiler::python::{self, Python};
use crate::compiler::{Bundle, Catalog, Destination, Diagnostics, Draft, Wants};
use crate::domain::code::Code;
use crate::domain::governance;
use crate::domain::id::ProjectId;
use crate::domain::lineup::Lineup;
use crate::domain::plan::Plan;
use crate::domain::project::Project;
use crate::domain::release::{Release, ReleaseNumber};
use crate::python::Runtime;
use crate::store::Db;
use crate::turns::Turn;
use crate::warehouse::Warehouse;

impl Service {
    /// Compiles against the warehouse as it is now, unless a catalog is `given`. What Python said
    /// for `released` stands, so that upgrading sqlglot translates no unedited model anew.
    pub(super) async fn compile(
        &self,
        project: &Project,
        mut files: BTreeMap<String, String>,
        given: Option<Catalog>,
        released: &Code,
    ) -> Result<(Arc<Bundle>, Arc<Code>)> {
        let python = self.python(given.as_ref().unwrap_or(&released.catalog));
        let warehouse = self.warehouse(project).await?;
        let turn = self.allowances.compilations.take(project.id).await;
        let interpreter = python.interpreter.clone();
        let bundled = off_thread(turn, move || {
            python::settle_config(&mut files, interpreter.as_deref(), Default::default())?;
            let bundle = Arc::new(Bundle::new(files)?);
            Ok::<_, Diagnostics>((bundle.digest(), bundle))
        });
        let (bundled, turn) = bundled.await?;
        let (digest, bundle) = bundled?;
        if let Some(wants) = self.compiled.wants(project.id, digest)
            && let Some(code) = self.compiled.get(
                project.id,
                digest,
                &catalog_for(&*warehouse, &given, &wants).await?,
            )
        {
            return Ok((bundle, code));
        }

        let (shared, destination) = (bundle.clone(), destination_of(&*warehouse));
        let loaded = off_thread(turn, move || {
            let draft = Draft::load_with(&shared, python, destination);
            (draft.wants(governance::wants(&shared)), draft)
        });
        let ((wants, draft), turn) = loaded.await?;
        let (catalog, shared) = (catalog_for(&*warehouse, &given, &wants).await?, bundle.clone());
        let code = match self.compiled.get(project.id, digest, &catalog) {
            Some(code) => code,
            None => {
                let code = off_thread(turn, move || Code::compile(&shared, draft, catalog));
                self.compiled.put(project.id, digest, code.await?.0?)
            }
        };
        self.compiled.note_wants(&code, wants);
        Ok((bundle, code))
    }

    /// Compiles a stored plan's bundle against its stored catalog. Both sides of a comparison come
    /// from the same compiler in this way, so upgrading Assent rebuilds nothing.
    pub(super) async fn code_of(&self, project: ProjectId, plan: &Plan) -> Result<Arc<Code>> {
        let (catalog, digest) = (self.store.read().await?.catalog(plan.id).await?, plan.bundle);
        if let Some(code) = self.compiled.get(project, digest, &catalog) {
            return Ok(code);
        }
        let turn = self.allowances.compilations.take(project).await;
        if let Some(code) = self.compiled.get(project, digest, &catalog) {
            return Ok(code);
        }
        let files = self.store.read().await?.files(project, digest).await?;
        let (python, cache) = (self.python(&catalog), self.compiled.clone());
        // It is kept even if whoever asked has run out of patience.
        let code = off_thread(turn, move || {
            let bundle = Bundle::new(files)?;
            let draft = Draft::load_with(&bundle, python, catalog.destination.clone());
            let code = Code::compile(&bundle, draft, catalog)?;
            Ok(cache.put(project, digest, code))
        });
        code.await?.0
    }

    fn python(&self, stored: &Catalog) -> Python {
        let interpreter = self.outside.python.as_ref().map(Runtime::interpreter);
        Python { interpreter, known: stored.answers.clone() }
    }

    /// What a release served. Before the first there is nothing.
    pub(super) async fn lineup(
        &self,
        project: ProjectId,
        release: Option<ReleaseNumber>,
    ) -> Result<Lineup> {
        let Some(number) = release else { return Ok(Lineup::default()) };
        let snapshots = self.store.read().await?.served(project, number).await?;
        Ok(Lineup {
            code: self.released_code(project, release).await?,
            snapshots,
            ..Lineup::default()
        })
    }

    pub(super) async fn released_code(
        &self,
        project: ProjectId,
        release: Option<ReleaseNumber>,
    ) -> Result<Arc<Code>> {
        let Some(number) = release else { return Ok(Arc::default()) };
        let plan = released_plan(&mut self.store.read().await?, project, number).await?;
        self.code_of(project, &plan).await
    }
}

pub(super) fn destination_of(warehouse: &dyn Warehouse) -> Destination {
    Destination::new(warehouse.target(), Some(&warehouse.location().database))
}

async fn catalog_for(
    warehouse: &dyn Warehouse,
    given: &Option<Catalog>,
    wants: &Wants,
) -> Result<Catalog> {
    let catalog = match given {
        Some(catalog) => catalog.clone(),
        None => warehouse.catalog(wants).await?,
    };
    Ok(Catalog { destination: destination_of(warehouse), ..catalog })
}

pub(super) async fn find_release(
    db: &mut Db,
    project: ProjectId,
    number: ReleaseNumber,
) -> Result<Release> {
    db.release(project, number).await?.ok_or_else(|| no_release(number))
}

/// Far less to read than the record, which lists every change.
pub(super) async fn released_plan(
    db: &mut Db,
    project: ProjectId,
    number: ReleaseNumber,
) -> Result<Plan> {
    db.released_plan(project, number).await?.ok_or_else(|| no_release(number))
}

fn no_release(number: ReleaseNumber) -> Error {
    Error::NotFound(format!("there is no release {number}"))
}

/// Keeps long computations from holding up the requests that share a thread with them.
/// The turn goes with the work, which does not stop when its request does.
async fn off_thread<T: Send + 'static>(
    turn: Turn<ProjectId>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<(T, Turn<ProjectId>)> {
    tokio::task::spawn_blocking(|| (work(), turn)).await.map_err(Error::internal)
}
