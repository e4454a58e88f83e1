//! A product's status, which agents ask before every answer.
//!
//! Each request asks the state database for a stamp, so a hold, a release or the end of a run shows at
//! once on every replica. While the stamp stands, the facts are read again only as they age.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::products::Served;
use super::{Caller, Released, Result, Service};
use crate::domain::access::Action;
use crate::domain::environment::{PRODUCTION, normalize_name};
use crate::domain::status::{Facts, ProductStatus};
use crate::turns::Rounds;

/// After this, the next request reads the facts again.
const FRESH: Duration = Duration::from_secs(1);
/// Until this, the others do not wait for that.
const USABLE: Duration = Duration::from_secs(3);

/// The names of a project and of its environment.
type Place = (String, String);

#[derive(Default)]
pub struct Boards {
    stamps: Rounds<Place, Result<Option<String>>>,
    readings: Rounds<(Place, Option<String>), Result<Arc<Board>>>,
    kept: Mutex<BTreeMap<Place, Arc<Board>>>,
}

struct Board {
    stamp: Option<String>,
    read: Instant,
    is_renewed: AtomicBool,
    served: Arc<Served>,
    facts: Facts,
    /// Those that have been asked for.
    statuses: Mutex<BTreeMap<String, ProductStatus>>,
}

impl Boards {
    pub fn forget_unused(&self) {
        locked(&self.kept).retain(|_, board| board.read.elapsed() < USABLE);
    }
}

impl Board {
    /// Past `FRESH`, false for one caller only.
    fn will_do(&self) -> bool {
        let age = self.read.elapsed();
        // Drift is mended in the warehouse alone, which no stamp would show.
        let has_drift = self.facts.drift.iter().any(|it| it.kind.changes_rows());
        !has_drift && (age < FRESH || age < USABLE && self.is_renewed.swap(true, Ordering::Relaxed))
    }

    fn status(&self, product: &str) -> Result<ProductStatus> {
        if let Some(status) = locked(&self.statuses).get(product) {
            return Ok(status.clone());
        }
        let status = self.facts.status(&self.served.product(product)?.name);
        locked(&self.statuses).insert(product.into(), status.clone());
        Ok(status)
    }
}

impl Service {
    pub async fn product_status(
        &self,
        caller: &Caller,
        of: Released<'_>,
        product: &str,
    ) -> Result<ProductStatus> {
        caller.authorize(of.project, Action::ReadRecords)?;
        let Boards { stamps, readings, kept } = &self.boards;
        let place = (of.project.to_owned(), normalize_name(of.environment.unwrap_or(PRODUCTION)));
        let stamp = async { Ok(self.store.read().await?.stamp(&place.0, &place.1).await?) };
        let stamp = stamps.ask(place.clone(), stamp).await?;
        let standing = locked(kept).get(&place).filter(|board| board.stamp == stamp).cloned();
        if let Some(board) = standing.as_ref().filter(|board| board.will_do()) {
            return board.status(product);
        }
        let question = (place.clone(), stamp.clone());
        let read = async {
            let read = Instant::now();
            let served = match standing {
                Some(board) => board.served.clone(),
                None => Arc::new(self.visit(caller, of, Action::ReadRecords).await?),
            };
            let (facts, statuses) = (self.facts(&served).await?, Mutex::default());
            let board = Board { stamp, read, is_renewed: false.into(), served, facts, statuses };
            // Judged before anyone else sees it, so that they need not each do that.
            board.status(product).ok();
            let board = Arc::new(board);
            locked(kept).insert(place.clone(), board.clone());
            Ok(board)
        };
        readings.ask(question, Box::pin(read)).await?.status(product)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
