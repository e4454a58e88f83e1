//! Releases and runs in the words of OpenLineage 2-0-2.
//!
//! All are RunEvents, which every catalog reads. A release or a run is a parent, with a child for
//! each model. SQL and error messages can hold values, so they are left out.

mod columns;
mod dataset;
mod facet;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};
use uuid::Uuid;

use self::facet::Facets;
use crate::compiler::{ChangeKind, Model};
use crate::domain::DateTime;
use crate::domain::environment::Environment;
use crate::domain::lineup::Lineup;
use crate::domain::links::Links;
use crate::domain::listing::{Listing, Location};
use crate::domain::record::evidence::RecordedAudit;
use crate::domain::release::Release;
use crate::domain::run::{ModelRunStatus, Run};

pub use self::facet::{ProductFacet, ReleaseFacet};

const SCHEMA: &str = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent";

/// An environment as one release left it.
pub struct Scene<'a> {
    location: &'a Location,
    links: &'a Links,
    release: &'a Release,
    listing: Listing<'a>,
    release_facet: Value,
}

/// The release or the run that a model's events belong to.
struct Parent {
    id: Uuid,
    job: String,
    start: DateTime,
    end: DateTime,
}

/// One job's run, which makes two events.
struct Step {
    id: Uuid,
    job: Value,
    run: Facets,
    inputs: Vec<Value>,
    outputs: Vec<Value>,
    ending: &'static str,
}

impl<'a> Scene<'a> {
    pub fn new(
        location: &'a Location,
        links: &'a Links,
        environment: &'a Environment,
        release: &'a Release,
        lineup: &'a Lineup,
    ) -> Self {
        let release_facet = json!(ReleaseFacet::of(release, links));
        Self { location, links, release, listing: Listing::new(environment, lineup), release_facet }
    }

    /// With the models that it changes, and those that a catalog would now describe otherwise.
    pub fn of_release(&self, before: &Scene) -> Vec<Value> {
        let Release { plan_id, released_at, changes, evidence, .. } = self.release;
        let (job, time) = (self.job_name("release"), *released_at);
        let parent = &Parent { id: plan_id.0, job, start: time, end: time };
        let changes: BTreeMap<_, _> = changes.iter().map(|it| (&it.model, it)).collect();
        let mut audits = BTreeMap::<_, Vec<_>>::new();
        evidence.audits.iter().for_each(|it| audits.entry(it.model.as_ref()).or_default().push(it));
        let mut steps = vec![];
        for model in self.models() {
            let change = changes.get(&model.name);
            let was = before.listing.lineup.code.model(&model.name);
            let state = match change.map(|it| (it.change, it.rebuild)) {
                None if was.map(|it| before.description(it)) == Some(self.description(model)) => {
                    continue;
                }
                Some((ChangeKind::Added, _)) => "CREATE",
                Some((ChangeKind::Restated, _) | (_, true)) => "OVERWRITE",
                _ => "ALTER",
            };
            steps.push(self.writing(parent, model, Some(state)));
            let audits = audits.remove(&Some(&model.name)).unwrap_or_default();
            let rows = change.filter(|it| it.rebuild).and_then(|it| it.rows);
            let rows = rows.map(|it| it.added + it.changed + it.unchanged);
            steps.extend(self.auditing(parent, model, audits, rows));
        }
        let gone = before.models().filter(|it| self.listing.lineup.code.model(&it.name).is_none());
        steps.extend(gone.map(|model| before.writing(parent, model, Some("DROP"))));
        self.events(parent, steps, "COMPLETE")
    }

    pub fn of_run(&self, run: &Run) -> Vec<Value> {
        let (job, end) = (self.job_name("run"), run.finished_at.unwrap_or(run.created_at));
        let parent = &Parent { id: run.id.0, job, start: run.created_at, end };
        let mut steps = vec![];
        for done in &run.models {
            let Some(model) = self.listing.lineup.code.model(&done.model) else { continue };
            let mut step = self.writing(parent, model, None);
            step.ending = match done.status {
                ModelRunStatus::Waiting => continue,
                ModelRunStatus::Built => "COMPLETE",
                ModelRunStatus::Failed => "FAIL",
                ModelRunStatus::Held => "ABORT",
            };
            let covered = done.intervals.first().zip(done.intervals.last());
            if let Some((first, last)) = covered.filter(|_| model.kind.incremental().is_some()) {
                let times = json!({"nominalStartTime": first.start, "nominalEndTime": last.end});
                step.run.add(facet::NOMINAL_TIME, times);
            }
            steps.push(step);
            let audits: Vec<_> = done.audits.iter().map(RecordedAudit::of).collect();
            steps.extend(self.auditing(parent, model, audits.iter().collect(), None));
        }
        let ending = match (&run.cancelled_by, &run.error) {
            (_, None) => "COMPLETE",
            (Some(_), _) => "ABORT",
            (None, _) => "FAIL",
        };
        self.events(parent, steps, ending)
    }

    /// Those that have a view.
    fn models(&self) -> impl Iterator<Item = &'a Model> {
        let Lineup { code, snapshots, .. } = self.listing.lineup;
        code.models().filter(|model| snapshots.contains_key(&model.name))
    }

    fn writing(&self, parent: &Parent, model: &Model, state: Option<&str>) -> Step {
        let mut facets = Facets::default();
        facets.add(facet::JOB_OWNERSHIP, self.ownership(model));
        if let Some(description) = &model.fittings.description {
            facets.add(facet::JOB_DOCUMENTATION, json!({"description": description}));
        }
        let inputs = if state == Some("DROP") { vec![] } else { self.inputs(model) };
        let step = self.child(parent, &model.name.to_string(), facets);
        Step { inputs, outputs: vec![self.output(model, state)], ..step }
    }

    /// Assertions belong to an input, so they get a job that reads the model. On the model's own
    /// job they would make it its own parent.
    fn auditing(
        &self,
        parent: &Parent,
        model: &Model,
        audits: Vec<&RecordedAudit>,
        rows: Option<u64>,
    ) -> Option<Step> {
        let step = self.child(parent, &format!("{}.audits", model.name), Facets::default());
        let has_failed = audits.iter().any(|it| it.blocking && it.failing_rows != Some(0));
        (!audits.is_empty()).then(|| Step {
            inputs: vec![self.audited(model, &audits, rows)],
            ending: if has_failed { "FAIL" } else { "COMPLETE" },
            ..step
        })
    }

    fn child(&self, parent: &Parent, name: &str, facets: Facets) -> Step {
        let job = self.job_name(name);
        let hash = Sha256::new().chain_update(parent.id).chain_update(&job).finalize();
        let id = uuid::Builder::from_custom_bytes(std::array::from_fn(|at| hash[at])).into_uuid();
        let mut run = self.run_facets();
        let parent_job = json!({"namespace": self.namespace(), "name": parent.job});
        run.add(facet::PARENT, json!({"run": {"runId": parent.id}, "job": parent_job}));
        let job = json!({"namespace": self.namespace(), "name": job, "facets": facets});
        Step { id, job, run, inputs: vec![], outputs: vec![], ending: "COMPLETE" }
    }

    fn events(&self, parent: &Parent, steps: Vec<Step>, ending: &'static str) -> Vec<Value> {
        let job = json!({"namespace": self.namespace(), "name": parent.job});
        let (inputs, outputs) = Default::default();
        let whole = Step { id: parent.id, job, run: self.run_facets(), inputs, outputs, ending };
        let event = |step: &Step, kind: &str, time: DateTime| {
            json!({
                "eventType": kind, "eventTime": time, "producer": facet::PRODUCER, "schemaURL": SCHEMA,
                "run": {"runId": step.id, "facets": step.run}, "job": step.job,
                "inputs": step.inputs, "outputs": step.outputs,
            })
        };
        let both =
            |step| [event(step, "START", parent.start), event(step, step.ending, parent.end)];
        let [start, end] = both(&whole);
        [start].into_iter().chain(steps.iter().flat_map(both)).chain([end]).collect()
    }

    fn run_facets(&self) -> Facets {
        let mut facets = Facets::default();
        facets.add_own(self.links, "release", "ReleaseFacet", self.release_facet.clone());
        facets
    }

    fn namespace(&self) -> String {
        format!("assent://{}", self.release.project.name)
    }

    fn job_name(&self, name: &str) -> String {
        format!("{}.{name}", self.listing.environment.name)
    }
}
