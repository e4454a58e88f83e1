//! Reports a job's progress on its plan, and notices when nobody wants the work any more.

use std::time::Duration;

use tokio::sync::watch;

use super::{Result, Service};
use crate::domain::job::Fence;
use crate::domain::plan::{Plan, Progress};

const INTERVAL: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Tracker(watch::Sender<Option<Progress>>);

impl Tracker {
    /// `total` is 0 for a step that has no parts to count.
    pub fn begin(&self, step: &str, total: usize) {
        self.0.send_replace(Some(Progress { step: step.into(), done: 0, total: total as u64 }));
    }

    pub fn advance(&self) {
        self.0.send_modify(|progress| progress.iter_mut().for_each(|progress| progress.done += 1));
    }
}

impl Service {
    /// Gives `None`, with `work` stopped, if the plan leaves its present status meanwhile.
    pub(super) async fn tracked<T>(
        &self,
        fence: Fence,
        plan: &Plan,
        tracker: &Tracker,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        let report = async {
            loop {
                tokio::time::sleep(INTERVAL).await;
                let progress = tracker.0.borrow().clone();
                let mut db = self.store.begin_fenced(fence).await?;
                let wanted = db.set_progress(plan.id, plan.status, progress.as_ref()).await?;
                db.commit().await?;
                if !wanted {
                    return Ok(None);
                }
            }
        };
        tokio::select! {
            done = work => done.map(Some),
            stopped = report => stopped,
        }
    }
}
