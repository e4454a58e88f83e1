//! Whether a product is safe to use. No value from the data is in it, so a catalog may read it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::break_glass::Owed;
use super::code::Code;
use super::drift::DriftedView;
use super::environment::Environment;
use super::id::RunId;
use super::lineup::Lineup;
use super::reason::{Declaration, Reason};
use super::release::ReleaseNumber;
use super::snapshot::Tables;
use super::{DateTime, due, words};
use crate::compiler::{Kind, Name};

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
pub struct Facts {
    pub environment: Environment,
    pub code: Arc<Code>,
    /// As [`reaches`] gives it.
    pub reaches: BTreeMap<Name, Option<DateTime>>,
    pub failures: Vec<Failure>,
    /// By product, as is `latest`.
    pub holds: BTreeMap<String, Declaration>,
    pub latest: BTreeMap<String, ProductRelease>,
    /// The reviews that each break-glass release still lacks.
    pub unreviewed: Vec<(ReleaseNumber, Owed)>,
    pub drift: Vec<DriftedView>,
    pub now: DateTime,
}

impl Facts {
    pub fn status(&self, product: &str) -> ProductStatus {
        let (found, through) = self.judge(product);
        let (causes, reasons): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        let promises = self.code.governance.named(product).map(|it| &it.promises);
        ProductStatus {
            product: product.into(),
            environment: self.environment.name.clone(),
            release: self.environment.release,
            version: promises.and_then(|it| it.version).map(|it| it.to_string()),
            safe_to_use: causes.is_empty(),
            reasons,
            causes,
            through,
            freshness_seconds: promises.and_then(|it| Some(it.freshness?.as_secs())),
            last_release: self.latest.get(product).cloned(),
            hold: self.holds.get(product).cloned(),
        }
    }

    /// Why `product` is not safe to use, and how far its data reaches.
    fn judge(&self, product: &str) -> (Vec<(Cause, String)>, Option<DateTime>) {
        let code = &*self.code;
        let models: Vec<_> = code.models_of(product).collect();
        let own: BTreeSet<_> = models.iter().map(|model| &model.name).collect();
        let has = |name: &Name| own.contains(name);
        let held = self.holds.get(product).map(|it| (Cause::Hold, format!("it is on hold {it}")));
        let mut reasons = Vec::from_iter(held);

        for (release, owed) in &self.unreviewed {
            if owed.requirement.product == product || owed.requirement.models.iter().any(has) {
                let message = format!("release {release} was a break-glass: {owed}");
                reasons.push((Cause::BreakGlass, message));
            }
        }

        // A view shows what its tables hold, whoever owns those.
        let views = models.iter().filter(|model| !model.kind.has_table());
        let shown = views.flat_map(|view| due::inputs(code, &view.name).0);
        let shown: BTreeSet<_> = shown.map(|table| &table.name).collect();
        let shows = |name: &Name| has(name) || shown.contains(name);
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

        let upstream = self.upstream(product, &own, shows);
        reasons.extend(upstream.into_iter().map(|message| (Cause::Upstream, message)));

        let timed = models.iter().filter(|it| !matches!(it.kind, Kind::Embedded | Kind::Seed(_)));
        let oldest = timed.filter_map(|it| Some((*self.reaches.get(&it.name)?, &it.name))).min();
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
        models: &BTreeSet<&Name>,
        told: impl Fn(&Name) -> bool,
    ) -> Vec<String> {
        if self.failures.is_empty() && self.holds.is_empty() && self.unreviewed.is_empty() {
            return vec![];
        }
        let code = &self.code;
        let above = code.project.graph.upstream_of(models.iter().copied());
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
}

/// How far each model's data reaches. None is more recent than its parents.
pub fn reaches(
    lineup: &Lineup,
    tables: &Tables,
    now: DateTime,
) -> BTreeMap<Name, Option<DateTime>> {
    let (code, mut reaches) = (&lineup.code, BTreeMap::new());
    for model in code.models() {
        let own = match lineup.relation(&model.name).filter(|_| model.kind.is_scheduled()) {
            Some(table) => tables.get(table).and_then(|it| Some(it.intervals.hull()?.end)),
            None => Some(now),
        };
        let parents = code.project.graph.parents(&model.name);
        let parents = parents.into_iter().filter_map(|parent| reaches.get(parent).copied());
        let through = parents.fold(own, Ord::min);
        reaches.insert(model.name.clone(), through);
    }
    reaches
}
