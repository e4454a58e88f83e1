//! The code that was used last. A plan's is needed again to build, to promote and to run it.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::compiler::{Catalog, Digest, Wants};
use crate::domain::code::Code;
use crate::domain::id::ProjectId;

/// A release and a plan, for two projects at work.
const RECENT: usize = 4;
/// Beyond those, each project keeps its latest, so that a busy one does not push it out.
const SIZE: usize = 64;

/// The last used come first.
#[derive(Clone, Default)]
pub struct Cache(Arc<Mutex<VecDeque<Entry>>>);

#[derive(Clone)]
struct Entry {
    project: ProjectId,
    bundle: Digest,
    code: Arc<Code>,
    /// What it takes from the warehouse's catalog, where that was looked up for it.
    wants: Option<Arc<Wants>>,
    used: Instant,
}

impl Cache {
    pub fn get(&self, project: ProjectId, bundle: Digest, catalog: &Catalog) -> Option<Arc<Code>> {
        let mut entries = self.entries();
        let at = entries.iter().position(|it| {
            (it.project, it.bundle) == (project, bundle) && it.code.catalog == *catalog
        })?;
        let entry = Entry { used: Instant::now(), ..entries.remove(at)? };
        entries.push_front(entry.clone());
        Some(entry.code)
    }

    /// Whatever catalog it was compiled against.
    pub fn of_bundle(&self, project: ProjectId, bundle: Digest) -> Option<Arc<Code>> {
        let entries = self.entries();
        let found = entries.iter().find(|it| (it.project, it.bundle) == (project, bundle));
        found.map(|entry| entry.code.clone())
    }

    pub fn wants(&self, project: ProjectId, bundle: Digest) -> Option<Arc<Wants>> {
        let entries = self.entries();
        let mut found = entries.iter().filter(|it| (it.project, it.bundle) == (project, bundle));
        found.find_map(|entry| entry.wants.clone())
    }

    pub fn note_wants(&self, code: &Arc<Code>, wants: Wants) {
        if let Some(entry) = self.entries().iter_mut().find(|it| Arc::ptr_eq(&it.code, code)) {
            entry.wants = Some(Arc::new(wants));
        }
    }

    pub fn put(&self, project: ProjectId, bundle: Digest, code: Code) -> Arc<Code> {
        let code = Arc::new(code);
        let mut entries = self.entries();
        entries.push_front(Entry {
            project,
            bundle,
            code: code.clone(),
            wants: None,
            used: Instant::now(),
        });
        let (mut seen, mut at) = (BTreeSet::new(), 0);
        entries.retain(|entry| {
            at += 1;
            seen.insert(entry.project) || at <= RECENT
        });
        entries.truncate(SIZE);
        code
    }

    pub fn forget_unused(&self, time: Duration) {
        self.entries().retain_mut(|entry| {
            if Arc::strong_count(&entry.code) > 1 {
                entry.used = Instant::now();
            }
            entry.used.elapsed() < time
        });
    }

    fn entries(&self) -> MutexGuard<'_, VecDeque<Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
