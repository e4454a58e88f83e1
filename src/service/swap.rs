//! A promotion's last step: the views are swapped while the gate is held open.

use std::pin::pin;
use std::time::Duration;

use super::gate::judged;
use super::jobs::Case;
use super::patience::Patience;
use super::progress::Tracker;
use super::{Error, Result, Service, find_project};
use crate::domain::finding::Finding;
use crate::domain::job::Fence;
use crate::domain::plan::Status;
use crate::domain::progress::Steps as _;
use crate::domain::words;
use crate::evidence::recheck::Stops;
use crate::failure;
use crate::store::Db;
use crate::warehouse::{self, Turnover, Warehouse};

/// Well within the time for which the state database lets a worker's transaction stand idle.
const HEARTBEAT: Duration = Duration::from_secs(2);

impl Service {
    /// Gives the findings that stopped it, if any did.
    pub(super) async fn swap(
        &self,
        fence: Fence,
        case: &Case,
        turnover: Turnover<'_>,
        warehouse: &dyn Warehouse,
        tracker: &Tracker,
    ) -> Result<Vec<Finding>> {
        tracker.begin("swapping the views", 0);
        let mut patience = Patience::new(self.settings.swap_patience);
        loop {
            let mut gate = self.hold_gate(fence, case).await?;
            failure::point("promotion.gated");
            match while_held(&mut gate, warehouse.swap(fence, turnover)).await? {
                // A pending swap lapses sooner than the hold on the gate, so however long this
                // process may stall here, it cannot commit after a review that closed the gate.
                Ok(pending) => return Ok(pending.commit().await.map(|()| vec![])?),
                Err(warehouse::Error::Obstructed(obstacles)) => {
                    return blockers_among(Stops::of_obstacles(&obstacles));
                }
                Err(busy @ warehouse::Error::Busy(_)) if patience.lasts() => {
                    drop(gate);
                    tracker.begin(&busy.to_string(), 0);
                    patience.wait().await;
                }
                Err(busy @ warehouse::Error::Busy(_)) => {
                    return Err(Error::Failed(format!("gave up {busy}; promote it again later")));
                }
                Err(other) => return Err(other.into()),
            }
        }
    }

    /// Asks the gate again. No review or freeze can close it while the transaction that this gives stands.
    async fn hold_gate(&self, fence: Fence, case: &Case) -> Result<Db> {
        let mut db = self.store.begin_fenced(fence).await?;
        db.lock_swap(case.plan.id.0).await?;
        db.lock_swap(case.environment.id.0).await?;
        let project = find_project(&mut db, &case.project.name).await?;
        let (report, verdict) = judged(&mut db, &project, case.plan.clone()).await?;
        let is_open = verdict == Some(Status::Approved) && report.missing.is_empty();
        match is_open || case.plan.break_glass.is_some() {
            true => Ok(db),
            false => {
                let missing = words::list(report.missing, "; ");
                Err(Error::Failed(format!("the gate has closed: {missing}")))
            }
        }
    }
}

/// Gives what `work` gives only if the transaction was still standing after it.
async fn while_held<T>(transaction: &mut Db, work: impl Future<Output = T>) -> Result<T> {
    let mut work = pin!(work);
    loop {
        let ended = tokio::time::timeout(HEARTBEAT, &mut work).await;
        transaction.confirm().await?;
        if let Ok(outcome) = ended {
            return Ok(outcome);
        }
    }
}

/// Hindrances alone fail this try, and leave the packet and its reviews as they are.
pub fn blockers_among(Stops { blockers, hindrances }: Stops) -> Result<Vec<Finding>> {
    if blockers.is_empty() && !hindrances.is_empty() {
        let causes = words::list(hindrances.iter().map(Finding::said), " ");
        return Err(Error::Failed(format!("{causes} Promote it again once that is mended")));
    }
    Ok(blockers)
}
