//! Whether a product is safe to use. No value from the data is in it, so a catalog may read it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::break_glass::Owed;
use super::drift::DriftedView;
use super::id::RunId;
use super::lineup::Lineup;
use super::reason::{Declaration, Reason};
use super::release::ReleaseNumber;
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
    /// How old its data may be.
    pub freshness_seconds: Option<u64>,
    /// The latest that changed one of its models, or its version.
    pub last_release: Option<ProductRelease>,
    pub hold: Option<Declaration>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ProductRelease {
    pub number: ReleaseNumber,
    pub released_at: DateTime,
    pub summary: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = UnsafeCause)]
pub enum Cause {
    Hold,
    BreakGlass,
    FailedRun,
    /// Something that it is computed from has failed, is on hold, or had its break-glass rejected.
    Upstream,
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
    /// By product.
    pub holds: &'a BTreeMap<String, Declaration>,
    /// The reviews that each break-glass release still lacks.
    pub unreviewed: &'a [(ReleaseNumber, Owed)],
    pub drift: &'a [DriftedView],
    pub now: DateTime,
}

impl Facts<'_> {
    /// Why `product` is not safe to use, and how far its data reaches.
    pub fn judge(&self, product: &str) -> (Vec<(Cause, String)>, Option<DateTime>) {
        let code = &*self.lineup.code;
        let models: Vec<_> = code.models_of(product).collect();
        let has = |name: &Name| models.iter().any(|model| model.name == *name);
        let held = self.holds.get(product).map(|it| (Cause::Hold, format!("it is on hold {it}")));
        let mut reasons = Vec::from_iter(held);

        for (release, owed) in self.unreviewed {
            if owed.requirement.product == product || owed.requirement.models.iter().any(has) {
                let message = format!("release {release} was a break-glass: {owed}");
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

        let upstream = self.upstream(product, &models, shows);
        reasons.extend(upstream.into_iter().map(|message| (Cause::Upstream, message)));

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

    /// What is wrong above `models`, apart from the failures that are `told` already.
    fn upstream(
        &self,
        product: &str,
        models: &[&Model],
        told: impl Fn(&Name) -> bool,
    ) -> Vec<String> {
        if self.failures.is_empty() && self.holds.is_empty() && self.unreviewed.is_empty() {
            return vec![];
        }
        let code = &self.lineup.code;
        let above: BTreeSet<_> =
            models.iter().flat_map(|model| code.project.graph.upstream(&model.name)).collect();
        let failed = self.failures.iter().filter_map(|failure| failure.model.as_ref());
        let failed = words::some_names(failed.filter(|it| above.contains(it) && !told(it)));
        let failed = (!failed.is_empty()).then(|| format!("upstream, a run failed for {failed}"));
        let held = self.holds.iter().filter(|(other, _)| {
            *other != product && code.models_of(other).any(|model| above.contains(&model.name))
        });
        let held = held.map(|(other, hold)| format!("upstream, `{other}` is on hold {hold}"));
        let rejected = self.unreviewed.iter().filter(|(_, Owed { requirement, rejected_by })| {
            !rejected_by.is_empty()
                && requirement.product != product
                && requirement.models.iter().any(|model| above.contains(model))
        });
        let rejected = rejected.map(|(release, owed)| {
            format!("upstream, release {release} was a break-glass: {owed}")
        });
        failed.into_iter().chain(held).chain(rejected).collect()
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
