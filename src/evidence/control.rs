//! The control build: the released code on today's sources. What it changes too is drift, and not
//! the plan's doing.

use uuid::Uuid;

use super::{Subject, diff, unrendered};
use crate::compiler::{Kind, Model};
use crate::domain::change::{Change, Drift, Movement};
use crate::domain::due::{self, builds_in_order};
use crate::domain::lineup::{Lineup, Overlays, When};
use crate::domain::words;
use crate::warehouse::{Batch, Error, Merge, Result, Rows, Shape, Slice, refusal};

/// Each batch takes a table. Past this many, batches are made longer.
const MAX_BATCHES: usize = 64;

/// Fills in each change's `drift`. Gives the served lineup with the control's rows wherever there is
/// drift; those are in staging, until the job's fence is raised again.
pub async fn separate_drift(subject: &Subject<'_>, changes: &mut [Change]) -> Result<Lineup> {
    let mut control = subject.served.clone();
    // Taking in what the sources say today is what a restatement is for.
    if subject.plan.rollback_of.is_some() || !subject.choices.roots.is_empty() {
        return Ok(control);
    }
    for change in changes {
        let Some((model, measured)) =
            subject.released().model(&change.model).zip(change.measured())
        else {
            continue;
        };
        if !may_have_drifted(subject, &control, model, change, &measured) {
            continue;
        }
        // Without a control, everything that moved is put down to the plan.
        let Ok(trial) = refusal(with_control(subject, &control, model).await)? else { continue };
        let Ok(Some(drift)) = refusal(drift(subject, &trial, model).await)? else { continue };
        // A table that was adopted from development may have missed the drift.
        let explains =
            drift.change.size() <= measured.size() || !change.unexplained(&measured).is_empty();
        if explains && drift.change != measured {
            (control, change.drift) = (trial, Some(drift));
        }
    }
    Ok(control)
}

/// A table that reads only tables which it has kept up with, and which have not drifted, is its own control.
fn may_have_drifted(
    subject: &Subject,
    control: &Lineup,
    model: &Model,
    change: &Change,
    measured: &Movement,
) -> bool {
    let (tables, sources) = due::inputs(subject.released(), &model.name);
    let computed_at =
        |model: &Model| subject.tables.get(subject.served.relation(&model.name)?)?.computed_at;
    let has_drifted_input = tables.iter().any(|input| control.overlays.contains_key(&input.name));
    let is_comparable = measured.rows.moved()
        && change.preview.is_none()
        && subject.candidate.relation(&model.name).is_some();
    is_comparable
        && match model.kind {
            Kind::View => has_drifted_input,
            _ if !model.kind.is_scheduled() || builds_in_order(model) => false,
            // Calling it again could fetch, or cost, anything.
            _ if model.program.is_some() => false,
            _ => {
                has_drifted_input
                    || !sources.is_empty()
                    || !change.unexplained(measured).is_empty()
                    || tables.iter().any(|input| computed_at(input) > computed_at(model))
            }
        }
}

async fn drift(subject: &Subject<'_>, control: &Lineup, model: &Model) -> Result<Option<Drift>> {
    let between = async |sides| {
        let (rows, diff) = diff::compare(subject, &model.name, sides, None).await?;
        Ok::<_, Error>(Movement::of(rows, &diff))
    };
    let source = between([subject.served, control]).await?;
    if !source.rows.moved() {
        return Ok(None);
    }
    Ok(Some(Drift { source, change: between([control, subject.candidate]).await? }))
}

/// `control`, with `model` computed again over it. A view follows by itself.
async fn with_control(subject: &Subject<'_>, control: &Lineup, model: &Model) -> Result<Lineup> {
    let mut trial = control.clone();
    let Some(snapshot) = control.snapshots.get(&model.name).filter(|_| model.kind.has_table())
    else {
        return Ok(trial);
    };
    let mut parts = vec![];
    for when in batches(subject, model) {
        let staging = &subject.warehouse.staging_name(subject.fence, Uuid::new_v4().into());
        let rendered = control
            .renderer(when, &Overlays::new())
            .model(model, &staging.sql())
            .map_err(unrendered)?;
        let batch = Batch {
            partitioned_by: &[],
            staging,
            shape: Shape::Like(&snapshot.relation),
            pre: &rendered.pre,
            rows: rendered.query.as_deref().map_or(Rows::Nothing, Rows::Query),
            post: &rendered.post,
            absent: &snapshot.vestigial,
            merge: Slice::of(model, when.interval).map_or(Merge::Replace, Merge::Slice),
            onto: None,
        };
        subject.warehouse.stage(subject.fence, subject.login, batch).await?;
        parts.push(format!("SELECT * FROM {}", staging.sql()));
    }
    if !parts.is_empty() {
        trial.overlays.extend(
            control.overlay(&model.name, format!("({})", words::list(parts, " UNION ALL "))),
        );
    }
    Ok(trial)
}

/// The time that the served table covers, cut as the released code cuts it.
fn batches(subject: &Subject, model: &Model) -> Vec<When> {
    let Some(options) = model.kind.incremental() else { return vec![When::at(subject.time)] };
    let built =
        subject.served.relation(&model.name).map(|table| subject.built(table)).unwrap_or_default();
    let split = |size| built.iter().flat_map(move |gap| gap.split(model.schedule.unit, size));
    let longer = split(options.batch_size).count().div_ceil(MAX_BATCHES).max(1);
    let size = options.batch_size.map(|size| size.saturating_mul(longer as u32));
    split(size).map(|interval| When { time: subject.time, interval }).collect()
}
