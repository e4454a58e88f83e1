//! A preview of a forward-only change, which moves no row until the next run: the latest interval,
//! as the released code and the proposed code each compute it now.

use uuid::Uuid;

use super::{Subject, unrendered};
use crate::compiler::Name;
use crate::domain::interval::Interval;
use crate::domain::lineup::{Lineup, Overlays, When};
use crate::python::{self, Caller};
use crate::warehouse::{Batch, Frames, Result, Rows, Rowset, Shape, Slice};

/// `None` unless the model is forward-only, has rows, and has none of them computed again.
pub fn interval(subject: &Subject, name: &Name) -> Option<Interval> {
    let model = subject
        .candidate
        .code
        .model(name)
        .filter(|_| subject.choices.forward_only.contains(name))?;
    let built = subject.tables.get(subject.served.relation(name)?)?.intervals.hull()?;
    subject.computed(name).is_empty().then(|| Interval::ending(model.schedule.unit, built.end))
}

/// What the model's query gives for that interval in `lineup`.
pub async fn rows(
    subject: &Subject<'_>,
    lineup: &Lineup,
    name: &Name,
    interval: Interval,
) -> Result<Option<Rowset>> {
    let Some((model, table)) = lineup.code.model(name).zip(lineup.relation(name)) else {
        return Ok(None);
    };
    let (when, overlays) = (When { time: subject.time, interval }, Overlays::new());
    let link = python::link(lineup, when, &overlays);
    let caller = Caller {
        runtime: subject.python,
        code: &lineup.code,
        model,
        secrets: subject.secrets,
        link: &link,
    };
    let query = match caller.frames(when) {
        Some(frames) => staged(subject, &frames).await?,
        None => {
            let rendered = lineup.renderer(when, &overlays).model(model, &table.sql());
            rendered.map_err(unrendered)?.query.unwrap_or_default()
        }
    };
    let columns = subject.warehouse.columns_of(subject.login, &query).await?;
    let in_range = Slice::of(model, interval)
        .map(|slice| subject.warehouse.condition(&slice, &columns))
        .transpose()?;
    let sql = format!(
        "(SELECT * FROM (\n{query}\n) AS batch WHERE {})",
        in_range.as_deref().unwrap_or("true")
    );
    Ok(Some(Rowset { sql, columns }))
}

/// The table lasts until the job's fence is raised again.
async fn staged(subject: &Subject<'_>, frames: &dyn Frames) -> Result<String> {
    let staging = &subject.warehouse.staging_name(subject.fence, Uuid::new_v4().into());
    let batch = Batch::whole(staging, Shape::Declared(frames.columns()), Rows::Frames(frames));
    subject.warehouse.stage(subject.fence, subject.login, batch).await?;
    Ok(format!("SELECT * FROM {}", staging.sql()))
}
