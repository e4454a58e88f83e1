//! The worker: takes jobs from the queue and keeps its leases alive while the service does them.
//! It is also the clock of the scheduler and the janitor, and drives the couriers and the GitHub bot.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt as _, TryFutureExt as _};
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument as _;

use crate::domain::job::{Fence, Job};
use crate::service::{Error, Result, Service};
use crate::turns::Shares;

/// How many subscribers one process sends to at once.
const COURIERS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// How many jobs this process does at once, beside one for each project that has none.
    pub jobs: usize,
    /// How long a job stays with a worker that has stopped answering.
    pub lease: Duration,
    /// How late a run or a sweep may start, and how often one that must wait is tried.
    pub tick: Duration,
}

/// Works until `stopping`. Jobs that are then unfinished go back to the queue, and whoever takes
/// them goes on from what is already published.
pub async fn run(service: Arc<Service>, settings: Settings, stopping: CancellationToken) {
    if settings.jobs == 0 {
        return;
    }
    let (service, stopping, lease) = (&service, &stopping, settings.lease);
    let shares = watch::Sender::new(Shares::new(settings.jobs));
    let most = shares.borrow().most();
    let work = |job: Job| {
        shares.send_modify(|shares| shares.holders.push(job.project));
        let (service, shares, stopping) = (service.clone(), shares.clone(), stopping.clone());
        let work = async move {
            let started = Instant::now();
            let done = do_job(service.clone(), job, lease, stopping.clone()).await;
            shares.send_modify(|shares| shares.give_back(&job.project));
            stopping.run_until_cancelled(service.count_job(job, started.elapsed())).await;
            done
        };
        let span = tracing::info_span!("job", task = ?job.task, attempt = job.fence.attempt);
        on_its_own_thread(work.instrument(span).boxed())
    };
    let deliver = |parcel| {
        let service = service.clone();
        async move { service.deliver(parcel).await }
    };
    let tend = |pull| {
        let service = service.clone();
        async move { service.tend(pull).await }
    };
    tokio::join!(
        drain("jobs", most, stopping, || service.next_job(lease, shares.subscribe()), work),
        drain("deliveries", COURIERS, stopping, || service.next_parcel(), deliver),
        // One at a time, as GitHub asks of an app.
        drain("pull requests", 1, stopping, || service.next_pull(), tend),
        tokio::spawn(keep_time(service.clone(), settings.tick, stopping.clone())).map(drop),
    );
}

/// A job computes for long stretches between its statements, and no request may wait behind those.
fn on_its_own_thread(job: BoxFuture<'static, Result<()>>) -> impl Future<Output = Result<()>> {
    let thread = tokio::task::spawn_blocking(move || Handle::current().block_on(job));
    thread.map(|ended| ended.map_err(Error::internal)?)
}

async fn keep_time(service: Arc<Service>, tick: Duration, stopping: CancellationToken) {
    let started = Instant::now();
    // Apart, so that a long sweep never makes a run late.
    let when_due = async |sweeps: bool| loop {
        let due = service.await_due().await;
        // What is due may have to wait for something else, so it gets one look a tick.
        let into_tick = started.elapsed().as_millis() % tick.as_millis();
        tokio::time::sleep(tick - Duration::from_millis(into_tick as u64)).await;
        let done = if sweeps { service.sweep_all().await } else { service.schedule().await };
        if let Err(error) = due.and(done) {
            tracing::warn!(%error, sweeps, "cannot look for what is due");
        }
    };
    let at_start = async {
        if let Err(error) = service.report_disagreements().await {
            tracing::warn!(%error, "cannot compare the state with the warehouse");
        }
    };
    let all = async { tokio::join!(at_start, when_due(false), when_due(true)) };
    stopping.run_until_cancelled(all).await;
}

/// One loop looks at the queue, whenever fewer than `slots` items are being worked on. Whatever
/// fails here is still in its queue, for a later attempt.
async fn drain<T, Next, Work>(
    queue: &'static str,
    slots: usize,
    stopping: &CancellationToken,
    next: impl Fn() -> Next,
    work: impl Fn(T) -> Work,
) where
    Next: Future<Output = Result<T>>,
    Work: Future<Output = Result<()>> + Send + 'static,
{
    let mut working = JoinSet::new();
    loop {
        while working.try_join_next().is_some() {}
        if working.len() == slots {
            working.join_next().await;
        }
        match stopping.run_until_cancelled(next()).await {
            Some(Ok(item)) => drop(working.spawn(work(item).inspect_err(move |error| {
                tracing::warn!(%error, queue, "left to a later attempt");
            }))),
            Some(Err(error)) => {
                tracing::warn!(%error, queue, "cannot reach the queue");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
            None => break,
        }
    }
    while working.join_next().await.is_some() {}
}

async fn do_job(
    service: Arc<Service>,
    job: Job,
    lease: Duration,
    stopping: CancellationToken,
) -> Result<()> {
    // A task of its own, since the job's stands still while a Python macro is called.
    let keeper = keep_lease(service.clone(), job.fence, lease).in_current_span();
    let leased = async {
        tokio::select! {
            done = service.work(job) => done,
            lost = AbortOnDropHandle::new(tokio::spawn(keeper)) => Err(lost.unwrap_or_else(Error::internal)),
        }
    };
    match stopping.run_until_cancelled(leased).await {
        Some(ended) => ended,
        None => service.release_job(job.fence).await,
    }
}

/// Returns only when the job is someone else's. An outage alone is no reason to stop: the fence
/// makes it safe to carry on.
async fn keep_lease(service: Arc<Service>, fence: Fence, lease: Duration) -> Error {
    loop {
        tokio::time::sleep(lease / 3).await;
        match service.renew_lease(fence, lease).await {
            Ok(()) => {}
            Err(Error::Fenced) => return Error::Fenced,
            Err(error) => tracing::warn!(%error, "cannot renew the lease"),
        }
    }
}
