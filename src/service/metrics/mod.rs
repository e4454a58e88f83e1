//! Metrics for Prometheus. Gauges are read from the databases at each scrape, and are the same on
//! every replica. Counters and histograms are of what this process has done.

mod gauges;
mod meters;

use std::time::Duration;

use prometheus_client::encoding::text::encode;
use prometheus_client::registry::Registry;

pub use self::meters::Meters;
use super::{Caller, Error, Result, Service};
use crate::domain::access::Action;
use crate::domain::job::Job;

type Labels = Vec<(&'static str, String)>;

fn labels<const N: usize>(pairs: [(&'static str, &str); N]) -> Labels {
    pairs.map(|(name, value)| (name, value.into())).into()
}

impl Service {
    /// As OpenMetrics text.
    pub async fn metrics(&self, caller: &Caller) -> Result<String> {
        caller.authorize("*", Action::ReadRecords)?;
        let (mut registry, mut text) = (Registry::with_prefix("assent"), String::new());
        self.meters.register(&mut registry);
        self.gauges().await?.register(&mut registry);
        encode(&mut text, &registry).map_err(Error::internal)?;
        Ok(text)
    }

    /// A worker calls this after each attempt.
    pub async fn count_job(&self, job: Job, time: Duration) -> Result<()> {
        let (project, outcome) = self.store.read().await?.outcome(job).await?;
        self.meters.job(&project, job.task.parts().0, outcome, time);
        Ok(())
    }
}
