//! Waits for long work, showing its progress on standard error.

use std::time::Duration;

use anyhow::Result;
use indicatif::ProgressBar;
use serde::de::DeserializeOwned;

use super::client::Client;
use super::print;
use crate::domain::inquiry::Inquiry;
use crate::domain::plan::PlanReport;
use crate::domain::progress::Progress;
use crate::domain::run::{Run, RunStatus};
use crate::domain::words;

pub async fn plan(client: &Client, mut report: PlanReport) -> Result<PlanReport> {
    let (id, mut meter) = (report.plan.id.to_string(), Meter::start());
    while report.plan.status.is_working() {
        match &report.plan.progress {
            Some(progress) => meter.show(progress),
            None => meter.bar.set_message(report.plan.status.to_string()),
        }
        // Each answer brings the packet again, so a large one is asked for less often, and held once.
        let wait = (1 + report.packet.changes.len() / 500).min(10).to_string();
        drop(report);
        report = client.get(&["plans", &id], &[("wait", &wait)]).await?;
    }
    Ok(report)
}

pub async fn run(client: &Client, mut run: Run) -> Result<Run> {
    let meter = Meter::start();
    meter.bar.set_message(format!("running {}", words::visible(&run.environment)));
    while run.status == RunStatus::Running {
        run = client.get(&["runs", &run.id.to_string()], &[("wait", "30")]).await?;
    }
    Ok(run)
}

/// `resource` is where `report` is read, and `inquiry` finds its status in it.
pub async fn inquiry<T: DeserializeOwned>(
    client: &Client,
    resource: &str,
    mut report: T,
    inquiry: fn(&T) -> &Inquiry,
) -> Result<T> {
    let (id, meter) = (inquiry(&report).id.to_string(), Meter::start());
    meter.bar.set_message("reading the warehouse");
    while inquiry(&report).status == RunStatus::Running {
        report = client.get(&[resource, &id], &[("wait", "30")]).await?;
    }
    Ok(report)
}

/// A spinner on a terminal. In a log, a line for each step and each tenth of one.
struct Meter {
    bar: ProgressBar,
    logged: Option<(String, u64)>,
}

impl Meter {
    fn start() -> Self {
        let bar = ProgressBar::new_spinner();
        bar.enable_steady_tick(Duration::from_millis(100));
        Self { bar, logged: None }
    }

    fn show(&mut self, progress @ Progress { step, done, total, .. }: &Progress) {
        let message = words::visible(&progress.to_string());
        let milestone = Some((step.clone(), (done * 10).checked_div(*total).unwrap_or(0)));
        if self.bar.is_hidden() && self.logged != milestone {
            print::note(&message);
            self.logged = milestone;
        }
        self.bar.set_message(message);
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
