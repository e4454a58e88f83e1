//! The worker: takes jobs from the queue and keeps its leases alive while the service does them.
//! It is also the clock of the scheduler and the janitor.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tracing::Instrument as _;

use crate::domain::job::{Fence, Job};
use crate::service::{Error, Service};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// How many jobs this process does at once.
    pub jobs: usize,
    /// How long a job stays with a worker that has stopped answering.
    pub lease: Duration,
    /// How often it looks for runs and sweeps that have come due.
    pub tick: Duration,
}

/// Works until `stopping`. Jobs that are then unfinished go back to the queue, and whoever takes
/// them goes on from what is already published.
pub async fn run(service: Arc<Service>, settings: Settings, stopping: CancellationToken) {
    let mut slots = JoinSet::new();
    for _ in 0..settings.jobs {
        slots.spawn(take_jobs(service.clone(), settings.lease, stopping.clone()));
    }
    if settings.jobs > 0 {
        slots.spawn(keep_time(service, settings.tick, stopping));
    }
    slots.join_all().await;
}

async fn keep_time(service: Arc<Service>, tick: Duration, stopping: CancellationToken) {
    // Apart, so that a long sweep never makes a run late.
    let every_tick = async |sweeps: bool| loop {
        tokio::time::sleep(tick).await;
        if let Err(error) =
            if sweeps { service.sweep_all().await } else { service.schedule().await }
        {
            tracing::warn!(%error, sweeps, "cannot look for what is due");
        }
    };
    stopping.run_until_cancelled(async { tokio::join!(every_tick(false), every_tick(true)) }).await;
}

async fn take_jobs(service: Arc<Service>, lease: Duration, stopping: CancellationToken) {
    while let Some(next) = stopping.run_until_cancelled(service.next_job(lease)).await {
        match next {
            Ok(job) => {
                let span =
                    tracing::info_span!("job", task = ?job.task, attempt = job.fence.attempt);
                do_job(&service, job, lease, &stopping).instrument(span).await;
            }
            Err(error) => {
                tracing::warn!(%error, "cannot reach the job queue");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        }
    }
}

async fn do_job(service: &Service, job: Job, lease: Duration, stopping: &CancellationToken) {
    let leased = async {
        tokio::select! {
            done = service.work(job) => done,
            lost = keep_lease(service, job.fence, lease) => Err(lost),
        }
    };
    let ended = match stopping.run_until_cancelled(leased).await {
        Some(ended) => ended,
        None => service.release_job(job.fence).await,
    };
    if let Err(error) = ended {
        tracing::warn!(%error, "left the job to a later attempt");
    }
}

/// Returns only when the job is someone else's. An outage alone is no reason to stop: the fence
/// makes it safe to carry on.
async fn keep_lease(service: &Service, fence: Fence, lease: Duration) -> Error {
    loop {
        tokio::time::sleep(lease / 3).await;
        match service.renew_lease(fence, lease).await {
            Ok(()) => {}
            Err(Error::Fenced) => return Error::Fenced,
            Err(error) => tracing::warn!(%error, "cannot renew the lease"),
        }
    }
}
