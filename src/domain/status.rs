//! Whether a product is safe to use. No value from the data is in it, so a catalog may read it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::code::Code;
use super::drift::DriftedView;
use super::id::RunId;
use super::lineup::Lineup;
use super::reason::{Declaration, Reason};
use super::release::ReleaseNumber;
use super::requirement::Requirement;
use super::snapshot::Tables;
use super::{DateTime, due, words};
use crate::compiler::{Kind, Model, Name};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ProductStatus {
    pub product: String,
    pub environment: String,
    pub release: Option<ReleaseNumber>,
    pub version: Option<String>,
    pub safe_to_use: bool,
    /// Why not, in words.
    pub reasons: Vec<String>,
    /// The kind of each of those, in their order.
    pub causes: Vec<Cause>,
    /// How far its least recent model's data reaches. Null if one has none.
    pub through: Option<DateTime>,
    pub hold: Option<Declaration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = UnsafeCause)]
pub enum Cause {
    Hold,
    BreakGlass,
    FailedRun,
    Freshness,
    Drift,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewHold {
    pub reason: Reason,
}

/// A model that the last run to try it could not bring up to date.
#[derive(Clone, Debug, Deserialize)]
pub struct Failure {
    /// `None` where the run failed as a whole.
    pub model: Option<Name>,
    pub run_id: RunId,
}

/// What is known about an environment.
pub struct Facts<'a> {
    pub lineup: &'a Lineup,
    pub tables: &'a Tables,
    pub failures: &'a [Failure],
    /// The reviews that each break-glass release still lacks.
    pub unreviewed: &'a [(ReleaseNumber, Requirement)],
    pub drift: &'a [DriftedView],
    pub now: DateTime,
}

pub fn models_of<'a>(code: &'a Code, product: &str) -> Vec<&'a Model> {
    code.models().filter(|model| code.governance.product(model).name == product).collect()
}

impl Facts<'_> {
    /// Why `product` is not safe to use, and how far its data reaches.
    pub fn judge(&self, product: &str) -> (Vec<(Cause, String)>, Option<DateTime>) {
        let code = &*self.lineup.code;
        let models = models_of(code, product);
        let has = |name: &Name| models.iter().any(|model| model.name == *name);
        let mut reasons = vec![];

        for (release, owed) in self.unreviewed {
            if owed.product == product || owed.models.iter().any(has) {
                let message = format!("release {release} was a break-glass: {}", owed.owed());
                reasons.push((Cause::BreakGlass, message));
            }
        }

        // A view shows what its tables hold, whoever owns those.
        let views = models.iter().filter(|model| !model.kind.has_table());
        let shown: Vec<_> = views.flat_map(|view| due::inputs(code, &view.name).0).collect();
        let shows = |name: &Name| has(name) || shown.iter().any(|table| table.name == *name);
        let mut failed: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for failure in self.failures.iter().filter(|it| it.model.as_ref().is_none_or(shows)) {
            failed.entry(failure.run_id).or_default().extend(&failure.model);
        }
        reasons.extend(failed.into_iter().map(|(run, models)| {
            let message = match models.is_empty() {
                true => format!("run {run} failed"),
                false => format!("run {run} failed for {}", words::some_names(models)),
            };
            (Cause::FailedRun, message)
        }));

        let reaches = self.reaches();
        let timed = models.iter().filter(|it| !matches!(it.kind, Kind::Embedded | Kind::Seed(_)));
        let oldest = timed.filter_map(|it| Some((*reaches.get(&it.name)?, &it.name))).min();
        let promised = code.governance.named(product).and_then(|it| it.promises.freshness);
        if let Some(((through, model), limit)) = oldest.zip(promised)
            && through.is_none_or(|through| through + limit < self.now)
        {
            let age = through.map_or("has no data".into(), |through| {
                format!("has data that is {} old", words::age(self.now - through))
            });
            let limit = words::duration(limit);
            let message = format!("`{model}` {age}, and the product promises {limit}");
            reasons.push((Cause::Freshness, message));
        }

        let drifted = self.drift.iter().filter(|it| it.kind.changes_rows() && has(&it.model));
        reasons.extend(drifted.map(|it| (Cause::Drift, it.message.clone())));
        (reasons, oldest.map_or(Some(self.now), |(through, _)| through))
    }

    /// No model is more recent than its parents.
    fn reaches(&self) -> BTreeMap<&Name, Option<DateTime>> {
        let (code, mut reaches) = (&self.lineup.code, BTreeMap::new());
        for model in code.models() {
            let own = match self.lineup.relation(&model.name).filter(|_| model.kind.is_scheduled())
            {
                Some(table) => self.tables.get(table).and_then(|it| Some(it.intervals.hull()?.end)),
                None => Some(self.now),
            };
            let parents = code.project.graph.parents(&model.name);
            let parents = parents.iter().filter_map(|parent| reaches.get(parent).copied());
            let through = parents.fold(own, Ord::min);
            reaches.insert(&model.name, through);
        }
        reaches
    }
}
