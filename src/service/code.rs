//! Compiles bundles, and puts stored releases and plans back together as lineups.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Error, Result, Service};
use crate::compiler::python::{self, Python};
use crate::compiler::{Bundle, Catalog, Diagnostics, Digest, Draft};
use crate::domain::code::Code;
use crate::domain::governance;
use crate::domain::id::ProjectId;
use crate::domain::lineup::Lineup;
use crate::domain::plan::Plan;
use crate::domain::project::Project;
use crate::domain::release::{Release, ReleaseNumber};
use crate::python::Runtime;
use crate::store::Db;

/// The code that was compiled last. A plan's is needed again to build, to promote and to run it.
#[derive(Default)]
pub struct Cache(Mutex<VecDeque<(Digest, Arc<Code>)>>);

impl Cache {
    const SIZE: usize = 6;

    fn get(&self, bundle: Digest, catalog: &Catalog) -> Option<Arc<Code>> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let at =
            entries.iter().position(|(key, code)| *key == bundle && code.catalog == *catalog)?;
        let entry = entries.remove(at)?;
        entries.push_front(entry.clone());
        Some(entry.1)
    }

    fn put(&self, bundle: Digest, code: Code) -> Arc<Code> {
        let code = Arc::new(code);
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        entries.push_front((bundle, code.clone()));
        entries.truncate(Self::SIZE);
        code
    }
}

impl Service {
    /// Compiles against the warehouse as it is now, unless a `catalog` is given. What Python said
    /// for `released` stands, so that upgrading sqlglot translates no unedited model anew.
    pub(super) async fn compile(
        &self,
        project: &Project,
        mut files: BTreeMap<String, String>,
        catalog: Option<Catalog>,
        released: &Code,
    ) -> Result<(Arc<Bundle>, Arc<Code>)> {
        let python = self.python(catalog.as_ref().unwrap_or(&released.catalog));
        let loaded = off_thread(move || {
            python::settle_config(&mut files, python.interpreter.as_deref(), Default::default())?;
            let bundle = Arc::new(Bundle::new(files)?);
            let (draft, of_rules) = (Draft::load_with(&bundle, python), governance::wants(&bundle));
            Ok::<_, Diagnostics>((bundle, draft, of_rules))
        });
        let (bundle, draft, of_rules) = loaded.await??;
        let catalog = match catalog {
            Some(catalog) => catalog,
            None => self.warehouse(project).await?.catalog(&draft.wants(of_rules)).await?,
        };
        if let Some(code) = self.compiled.get(bundle.digest(), &catalog) {
            return Ok((bundle, code));
        }
        let shared = bundle.clone();
        let code = off_thread(move || Code::compile(&shared, draft, catalog)).await??;
        let code = self.compiled.put(bundle.digest(), code);
        Ok((bundle, code))
    }

    /// Compiles a stored plan's bundle against its stored catalog. Both sides of a comparison come
    /// from the same compiler in this way, so upgrading Assent rebuilds nothing.
    pub(super) async fn code_of(&self, project: ProjectId, plan: &Plan) -> Result<Arc<Code>> {
        let mut db = self.store.read().await?;
        let catalog = db.catalog(plan.id).await?;
        if let Some(code) = self.compiled.get(plan.bundle, &catalog) {
            return Ok(code);
        }
        let files = db.files(project, plan.bundle).await?;
        drop(db);
        let python = self.python(&catalog);
        let code = off_thread(move || {
            let bundle = Bundle::new(files)?;
            Code::compile(&bundle, Draft::load_with(&bundle, python), catalog)
        });
        Ok(self.compiled.put(plan.bundle, code.await??))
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
        let mut db = self.store.read().await?;
        let plan = find_release(&mut db, project, number).await?.plan_id;
        let plan = db.plan(plan).await?.ok_or_else(|| Error::internal("a release has no plan"))?;
        drop(db);
        self.code_of(project, &plan).await
    }
}

pub(super) async fn find_release(
    db: &mut Db,
    project: ProjectId,
    number: ReleaseNumber,
) -> Result<Release> {
    let release = db.release(project, number).await?;
    release.ok_or_else(|| Error::NotFound(format!("there is no release {number}")))
}

/// Keeps long computations from holding up the requests that share a thread with them.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}
