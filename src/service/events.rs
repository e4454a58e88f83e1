//! The feed of events, and the same story told in OpenLineage's words.

use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::code::find_release;
use super::{Caller, Error, Result, Service};
use crate::domain::access::Action;
use crate::domain::environment::normalize_name;
use crate::domain::event::{Event, EventType, Feed, Happening};
use crate::domain::id::ProjectId;
use crate::domain::page::{Page, Window};
use crate::integrations::openlineage::Scene;
use crate::store::{EventFilter, Topic};

/// A page ends with the release or run that takes it past this.
const MAX_LINEAGE_EVENTS: usize = 2000;

impl Service {
    /// Waits up to `wait` for an event after the one with the sequence number `after`.
    pub async fn feed(
        &self,
        caller: &Caller,
        project: &str,
        mut after: i64,
        limit: u16,
        wait: Duration,
    ) -> Result<Feed> {
        let project = self.enter(caller, project, Action::ReadRecords).await?;
        let sees_plans = caller.actor.may(&project.name, Action::Read);
        let (deadline, mut news) = (Instant::now() + wait, self.news.subscribe(Topic::Events));
        loop {
            let mut items = self.store.read().await?.events_after(project.id, after, limit).await?;
            let has_more = items.len() == usize::from(limit);
            after = items.last().map_or(after, |last| last.sequence);
            items.retain(|it| sees_plans || !EventType::OF_PLANS.contains(&it.happening.kind()));
            let is_over = Instant::now() >= deadline || self.stopping.is_cancelled();
            if !items.is_empty() || (is_over && !has_more) {
                let items = items.into_iter().map(|event| event.linked(self.links())).collect();
                return Ok(Feed { items, next: after.to_string() });
            }
            if !has_more {
                let next = tokio::time::timeout_at(deadline, news.next());
                self.stopping.run_until_cancelled(next).await;
            }
        }
    }

    /// Newest first. The window counts releases and runs, whose events are never split.
    pub async fn openlineage(
        &self,
        caller: &Caller,
        project: &str,
        environment: Option<&str>,
        window: Window,
    ) -> Result<Page<Value>> {
        let project = self.enter(caller, project, Action::ReadRecords).await?;
        let environment = environment.map(normalize_name);
        let filter =
            EventFilter { types: &EventType::OF_LINEAGE, environment: environment.as_deref() };
        let page = self.store.read().await?.events(project.id, filter, window).await?;
        let mut items = vec![];
        for event in &page.items {
            if items.len() >= MAX_LINEAGE_EVENTS {
                return Ok(Page { items, next: Some((event.sequence + 1).to_string()) });
            }
            items.extend(self.lineage_events(project.id, event).await?.into_iter().rev());
        }
        Ok(Page { items, next: page.next })
    }

    /// Oldest first. They are made from the record each time, and always come out the same.
    pub(super) async fn lineage_events(
        &self,
        project: ProjectId,
        event: &Event,
    ) -> Result<Vec<Value>> {
        let mut db = self.store.read().await?;
        let (number, run) = match &event.happening {
            Happening::Released(release) => (Some(release.number), None),
            Happening::RunSucceeded(it) | Happening::RunFailed(it) => {
                (it.release, db.run(it.run_id).await?)
            }
            _ => (None, None),
        };
        let Some(number) = number else { return Ok(vec![]) };
        let release = &find_release(&mut db, project, number).await?;
        let environment = db.environment(project, &event.environment).await?;
        let environment = &environment.ok_or_else(|| Error::internal("an event has no place"))?;
        let warehouse = db.warehouse_of(project).await?;
        drop(db);
        let (location, links) = (&self.warehouse_named(&warehouse).await?.location(), self.links());
        let lineup = &self.lineup(project, Some(number)).await?;
        let scene = Scene::new(location, links, environment, release, lineup);
        Ok(match run {
            Some(run) => scene.of_run(&run),
            None => {
                let before = &self.lineup(project, release.base_release).await?;
                scene.of_release(&Scene::new(location, links, environment, release, before))
            }
        })
    }
}
