//! Reports a job's progress on its plan or run, and notices when nobody wants the work any more.

use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::{Error, Result, Service};
use crate::domain::id::{PlanId, RunId};
use crate::domain::job::Fence;
use crate::domain::plan::{Plan, Status};
use crate::domain::progress::{Progress, Steps};
use crate::domain::run::{ModelRun, ModelRunStatus};

const INTERVAL: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Tracker(watch::Sender<State>);

#[derive(Default)]
struct State {
    step: Option<Step>,
    models: Vec<ModelRun>,
}

struct Step {
    name: String,
    done: u64,
    total: u64,
    begun: Instant,
}

impl Steps for Tracker {
    fn begin(&self, step: &str, total: usize) {
        let step = Step { name: step.into(), done: 0, total: total as u64, begun: Instant::now() };
        self.0.send_modify(|state| state.step = Some(step));
    }

    fn advance(&self) {
        self.0.send_modify(|state| state.step.iter_mut().for_each(|step| step.done += 1));
    }
}

impl Tracker {
    /// Goes on from what earlier attempts at a run had built.
    pub fn resuming(mut models: Vec<ModelRun>) -> Self {
        models.retain(|model| model.status == ModelRunStatus::Built);
        Self(watch::Sender::new(State { step: None, models }))
    }

    /// Counts one model as done, with its result if it had anything to do.
    pub fn finish(&self, run: Option<ModelRun>) {
        self.advance();
        self.0.send_modify(|state| state.models.extend(run));
    }

    fn progress(&self) -> Option<Progress> {
        let state = self.0.borrow();
        let Step { name, done, total, begun } = state.step.as_ref()?;
        Some(Progress::of(name, *done, *total, begun.elapsed()))
    }

    pub fn models(&self) -> Vec<ModelRun> {
        self.0.borrow().models.clone()
    }
}

#[derive(Clone, Copy)]
pub enum Tracked {
    /// For as long as it has this status.
    Plan(PlanId, Status),
    /// Until it is cancelled.
    Run(RunId),
}

impl From<&Plan> for Tracked {
    fn from(plan: &Plan) -> Self {
        Self::Plan(plan.id, plan.status)
    }
}

impl Service {
    /// Gives `None`, with `work` stopped, if it is no longer wanted.
    pub(super) async fn tracked<T>(
        &self,
        fence: Fence,
        tracked: Tracked,
        tracker: &Tracker,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        let report = async {
            loop {
                tokio::time::sleep(INTERVAL).await;
                match self.is_wanted(fence, tracked, tracker).await {
                    Ok(false) => return Ok(None),
                    // An outage of the state database is no reason to throw a long statement away.
                    Ok(true) | Err(Error::Unavailable(_)) => {}
                    Err(other) => return Err(other),
                }
            }
        };
        tokio::select! {
            done = work => done.map(Some),
            stopped = report => stopped,
        }
    }

    /// Saves its progress, too.
    async fn is_wanted(&self, fence: Fence, tracked: Tracked, tracker: &Tracker) -> Result<bool> {
        let mut db = self.store.begin_fenced(fence).await?;
        let wanted = match tracked {
            Tracked::Plan(id, status) => {
                db.set_progress(id, status, tracker.progress().as_ref()).await?
            }
            Tracked::Run(id) => db.save_models(id, &tracker.models()).await?,
        };
        db.commit().await?;
        Ok(wanted)
    }
}
