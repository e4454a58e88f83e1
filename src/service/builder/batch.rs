//! One batch: stage, audit, publish.

use super::{Builder, Error, Result, Work, failed};
use crate::compiler::incremental::Strategy;
use crate::compiler::{Kind, Name, Rendered};
use crate::domain::interval::{Interval, Intervals, floor};
use crate::domain::lineup::{self, Overlays, Renderer, When};
use crate::domain::packet::AuditOutcome;
use crate::domain::run::ModelRun;
use crate::domain::snapshot::Contents;
use crate::evidence::audit;
use crate::failure;
use crate::python;
use crate::warehouse::{self, Batch, Merge, Publication, Removal, Rows, Shape, Slice, Staged};

impl Builder<'_> {
    /// Without an interval, it only makes the table.
    pub(super) async fn batch(
        &self,
        work: Work<'_>,
        interval: Option<Interval>,
        run: &mut ModelRun,
    ) -> Result<()> {
        let Work { model, snapshot, order } = work;
        let time = self.calendar.time;
        let when = match interval.filter(|_| model.kind.incremental().is_some()) {
            Some(interval) => When { time, interval },
            None => When::at(time),
        };
        let before = self.contents(&order.table);
        // A kind with state starts over once all of its intervals have been cleared.
        let starts_over =
            model.kind.keeps_state() && before.as_ref().is_some_and(|it| it.intervals.is_empty());
        let onto = Some(&order.table).filter(|_| before.is_some() && !starts_over);
        let staging = &self.warehouse.staging_name(self.fence, snapshot.id);

        let itself: Overlays = match onto {
            Some(_) if self.lineup.overlays.contains_key(&model.name) => Overlays::new(),
            _ => [(model.name.clone(), Some(onto.unwrap_or(staging).sql()))].into(),
        };
        let (Rendered { pre, query, post }, merge) = {
            let renderer = self.lineup.renderer(when, &itself);
            let render = if onto.is_some() { Renderer::later_batch } else { Renderer::model };
            (
                render(&renderer, model, &staging.sql()).map_err(failed)?,
                merge(work, when, &renderer)?,
            )
        };
        let (query, added) = (query.as_deref().unwrap_or_default(), lineup::added_columns(model));
        let declared = [&*model.declared_columns, &added].concat();
        let shape = match () {
            () if before.is_some() => Shape::Like(&order.table),
            () if work.is_patch() => Shape::Like(&snapshot.relation),
            () if !snapshot.columns.is_empty() => Shape::Declared(&snapshot.columns),
            () if model.declared_columns.is_empty() => Shape::OfQuery { query, then: &added },
            () => Shape::Declared(&declared),
        };
        let link = python::link(self.lineup, when, &itself);
        // A function that gives all of its rows at once is told all of the model's time.
        let whole = self.calendar.span(model, &Intervals::default(), Interval::ALL);
        let covered = if model.kind.is_refreshed() { whole } else { when.interval };
        let frames = self.caller(model, &link).frames(When { time, interval: covered });
        let rows = match (&model.kind, &frames) {
            _ if interval.is_none() => Rows::Nothing,
            (Kind::Seed(seed), _) => Rows::Seed(seed),
            (_, Some(frames)) => Rows::Frames(frames),
            _ => Rows::Query(query),
        };
        let validity =
            model.kind.strategy().into_iter().flat_map(Strategy::added_columns).map(String::from);
        let absent = &Vec::from_iter(snapshot.vestigial.iter().cloned().chain(validity));
        let post = if interval.is_some() { &post[..] } else { &[] };
        let partitioned_by = &model.fittings.partitioned_by;
        let batch =
            Batch { staging, shape, pre: &pre, rows, post, absent, merge, onto, partitioned_by };
        let warehouse =
            if self.secrets.are_handled_by(model) { &self.warehouse } else { &self.frank };
        let mut staged = warehouse.stage(self.fence, order.login, batch).await?;
        if starts_over {
            staged.removal = Removal::All;
        }

        let after = self.contents_after(work, before, interval);
        match interval {
            Some(_) => self.audit_and_publish(work, when, staging, &staged, after, run).await?,
            None => self.publish(work, staging, &staged, after).await?,
        }
        run.rows += staged.rows;
        let built = interval.filter(|_| model.kind.incremental().is_some());
        run.intervals =
            run.intervals.iter().copied().chain(built).collect::<Intervals>().iter().collect();
        Ok(())
    }

    pub(super) async fn audit_and_publish(
        &self,
        work: Work<'_>,
        when: When,
        staging: &Name,
        staged: &Staged,
        after: Contents,
        run: &mut ModelRun,
    ) -> Result<()> {
        let is_released = work.order.released.is_some();
        let is_under_view = is_released && !self.lineup.views_above(&work.model.name).is_empty();
        let _turn = if is_under_view { Some(self.under_views.lock().await) } else { None };
        if is_released && let Err(error) = self.audit(work, when, staging, staged, run).await {
            return self.give_up(staging, error).await;
        }
        failure::point("batch.audited");
        self.publish(work, staging, staged, after).await
    }

    fn contents_after(
        &self,
        Work { model, .. }: Work,
        before: Option<Contents>,
        interval: Option<Interval>,
    ) -> Contents {
        let time = Some(self.calendar.time);
        let mut contents = before.unwrap_or(Contents { restated_at: time, ..Contents::default() });
        let Some(interval) = interval else { return contents };
        contents.computed_at = time;
        contents.intervals = match model.kind {
            // An unfinished interval is not recorded, so that it is built again.
            Kind::Incremental(_) => contents.intervals.plus(
                &Interval { end: floor(model.schedule.unit, interval.end), ..interval }.into(),
            ),
            _ => interval.into(),
        };
        contents
    }

    pub(super) async fn publish(
        &self,
        work: Work<'_>,
        staging: &Name,
        staged: &Staged,
        contents: Contents,
    ) -> Result<()> {
        let (table, marker) = (&work.order.table, work.order.released);
        let (removal, fittings) = (&staged.removal, &lineup::fittings(work.model));
        let publication =
            Publication { staging, removal, table, fittings, contents: &contents, marker };
        if let Err(error) = self.warehouse.publish(self.fence, publication).await {
            let error = match error {
                // A release came between. The next attempt finds its plan stale.
                warehouse::Error::MarkerMoved => Error::Unavailable(error.to_string()),
                other => other.into(),
            };
            return self.give_up(staging, error).await;
        }
        let published = Contents { writes: contents.writes + 1, ..contents };
        self.tables().insert(table.clone(), published);
        Ok(())
    }

    async fn give_up(&self, staging: &Name, error: Error) -> Result<()> {
        self.warehouse.discard(staging).await?;
        Err(error)
    }

    /// The model's audits, and the blocking ones of the views above it, which would show the new
    /// rows the moment that they are published. All see the table as it would then look, but a
    /// time-range model's own, which see the batch.
    async fn audit(
        &self,
        work: Work<'_>,
        when: When,
        staging: &Name,
        staged: &Staged,
        run: &mut ModelRun,
    ) -> Result<()> {
        let Work { model, order, .. } = work;
        let after = self.warehouse.overlay(&order.table, &staged.columns, &staged.removal, staging);
        let overlays = self.lineup.overlay(&model.name, after);
        run.audits.clear();
        for audited in [model].into_iter().chain(self.lineup.views_above(&model.name)) {
            let is_own = audited.name == model.name;
            let rows =
                (is_own && matches!(staged.removal, Removal::Where(_))).then(|| staging.sql());
            let audits = self.lineup.renderer(when, &overlays).audits(
                &self.lineup.code,
                &audited.name,
                rows,
            );
            for rendered in audits.map_err(failed)?.iter().filter(|audit| audit.blocking || is_own)
            {
                run.audits.push(
                    audit::run(
                        &*self.warehouse,
                        order.login,
                        self.secrets,
                        Some(&audited.name),
                        rendered,
                    )
                    .await?,
                );
            }
        }
        let mut failing =
            run.audits.iter().filter(|a| a.blocking && !matches!(a.outcome, AuditOutcome::Passed));
        match failing.find_map(|result| Some((result.model.as_ref()?, audit::finding(result)?))) {
            Some((on, finding)) if *on == model.name => Err(Error::Failed(finding.message)),
            Some((view, finding)) => {
                Err(Error::Failed(format!("on `{view}` above it, {}", finding.message)))
            }
            None => Ok(()),
        }
    }
}

fn merge<'a>(Work { model, .. }: Work<'a>, when: When, renderer: &Renderer) -> Result<Merge<'a>> {
    let fragment = |sql: &Option<String>| {
        sql.as_ref().map(|sql| renderer.fragment(model, sql).map_err(failed)).transpose()
    };
    Ok(match model.kind.strategy() {
        Some(Strategy::DeleteInsert { key, filter }) => {
            Merge::DeleteInsert { key, filter: fragment(filter)? }
        }
        Some(Strategy::UniqueKey { key, when_matched, merge_filter, kept }) => Merge::Key {
            kept,
            key,
            when_matched: fragment(when_matched)?,
            filter: fragment(merge_filter)?,
        },
        Some(Strategy::Partition { by } | Strategy::Unmanaged { overwrite: Some(by) })
            if !by.is_empty() =>
        {
            Merge::Partitions(by)
        }
        Some(Strategy::Unmanaged { overwrite: None }) => Merge::Append,
        Some(Strategy::Scd(scd)) => Merge::History { scd, time: when.time },
        _ => Slice::of(model, when.interval).map_or(Merge::Replace, Merge::Slice),
    })
}
