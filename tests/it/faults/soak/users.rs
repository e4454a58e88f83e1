//! What the service's users do, one step at a time, and what it has told them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::MutexGuard;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::sleep;
use std::time::Duration;

use rand::RngExt as _;
use rand::rngs::StdRng;

use super::super::ledger;
use super::{BATCH, Soak};
use crate::support::*;

/// Everything that the service has acknowledged.
#[derive(Default)]
pub struct Receipts {
    /// Each plan and run by its path, with the last answer about it.
    works: BTreeMap<String, Value>,
    /// A plan's path, and the note of one review of it.
    reviews: Vec<(String, String)>,
    /// The versions that anyone has set out to approve.
    pub approved: BTreeSet<u32>,
    unreviewed: VecDeque<(u32, Value)>,
    versions: u32,
}

impl Receipts {
    pub fn count(&self) -> usize {
        self.works.len() + self.reviews.len()
    }

    pub fn show_progress(&self) -> bool {
        let has = |status| {
            self.works.values().any(|it| it["status"] == status && it["environment"] == "prod")
        };
        has("released") && has("succeeded")
    }

    /// Each is there, once, and whatever had ended has stayed as it ended.
    pub fn assert_honoured(&self, world: &World) {
        let now = BTreeMap::from_iter(
            self.works.keys().map(|path| (path, world.ci().get(path).expect(200))),
        );
        for (path, then) in &self.works {
            if ["released", "succeeded", "failed"].iter().any(|it| then["status"] == *it) {
                for field in ["status", "release", "digest"] {
                    assert_eq!(now[path][field], then[field], "{path}");
                }
            }
        }
        let mut state = world.state();
        let stored = state.run("SELECT 'plans/' || plan_id, review->>'note' FROM reviews");
        let mut stored = Vec::from_iter(stored.lines().filter(|line| !line.ends_with("Fine.")));
        let mut given =
            Vec::from_iter(self.reviews.iter().map(|(plan, note)| format!("{plan},{note}")));
        stored.sort();
        given.sort();
        assert_eq!(stored, given);
        // The first plan was made before any of these.
        let made =
            state.run("SELECT (SELECT count(*) FROM plans) + (SELECT count(*) FROM runs) - 1");
        assert_eq!(made, self.works.len().to_string(), "a repeated request was carried out twice");
    }
}

impl Soak {
    fn receipts(&self) -> MutexGuard<'_, Receipts> {
        self.receipts.lock().unwrap()
    }

    /// Asks for work and follows it to its end. `None` where it lost a race, and was refused.
    fn work(&self, random: &mut StdRng, path: &str, body: &Value, list: &str) -> Option<Value> {
        let ci = self.world.ci();
        let mut reply = self.fleet.call(&ci, random, "POST", path, body);
        if matches!(reply.status, 409 | 422) {
            sleep(Duration::from_millis(50));
            return None;
        }
        assert_eq!(reply.status, 202, "{path}: {reply:?}");
        let path = format!("{list}/{}", reply.body["id"].as_str().unwrap());
        loop {
            let is_working =
                ["building", "promoting", "running"].iter().any(|it| reply.body["status"] == *it);
            self.receipts().works.insert(path.clone(), reply.body.clone());
            if !is_working || self.is_over.load(SeqCst) {
                return Some(reply.body);
            }
            reply = self.fleet.call(&ci, random, "GET", &format!("{path}?wait=2"), &json!(null));
            assert_eq!(reply.status, 200, "{path}: {reply:?}");
        }
    }

    fn promote(&self, random: &mut StdRng, plan: &Value) {
        self.work(
            random,
            &format!("plans/{}/promote", plan["id"].as_str().unwrap()),
            &json!({}),
            "plans",
        );
    }

    fn decide(&self, random: &mut StdRng, plan: &Value, decision: &str) {
        let (path, note) =
            (format!("plans/{}", plan["id"].as_str().unwrap()), uuid::Uuid::new_v4().to_string());
        let mut body = ledger::review(plan, decision);
        body["note"] = note.clone().into();
        let owner = self
            .world
            .with_claims(json!({"sub": "owner", "roles": ["shop:reviewer", "shop:steward"]}));
        match self.fleet.call(&owner, random, "POST", &format!("{path}/reviews"), &body) {
            Reply { status: 201, .. } => self.receipts().reviews.push((path, note)),
            refused => drop(refused.expect(409)),
        }
    }
}

/// Proposes a new version, now and then for development.
pub fn submit(soak: &Soak, random: &mut StdRng) {
    sleep(Duration::from_millis(random.random_range(0..1500)));
    let version = {
        let mut receipts = soak.receipts();
        receipts.versions += 1;
        receipts.versions
    };
    let mut proposal = ledger::proposal(version, soak.hour.load(SeqCst), BATCH);
    if random.random_bool(0.1) {
        (proposal["environment"], proposal["options"]) = (json!("dev"), json!({}));
    }
    match soak.work(random, "plans", &proposal, "plans") {
        Some(plan) if plan["status"] == "in_review" => {
            soak.receipts().unreviewed.push_back((version, plan))
        }
        Some(plan) if plan["environment"] == "dev" => soak.promote(random, &plan),
        _ => {}
    }
}

/// Approves, rejects or ignores a plan, and tries to promote it in any case.
pub fn review(soak: &Soak, random: &mut StdRng) {
    let next = soak.receipts().unreviewed.pop_front();
    let Some((version, plan)) = next else { return sleep(Duration::from_millis(20)) };
    match random.random_range(0..8) {
        0 => {}
        1 => soak.decide(random, &plan, "reject"),
        _ => {
            soak.receipts().approved.insert(version);
            soak.decide(random, &plan, "approve");
        }
    }
    soak.promote(random, &plan);
}

/// Runs the next hour. Now and then its entry is bad at first, and no reader may ever see that.
pub fn run(soak: &Soak, random: &mut StdRng) {
    sleep(Duration::from_millis(random.random_range(0..3000)));
    let hour = soak.hour.load(SeqCst) + 1;
    let url = soak.world.databases.url("superuser");
    let set = |amount: &str| {
        let update = format!("UPDATE raw.entries SET amount = {amount} WHERE id = {hour}");
        eventually("the source", || Sql::try_connect(&url).ok()?.try_run(&update).ok());
    };
    let is_bad = random.random_bool(0.15);
    if is_bad {
        set("-1");
    }
    soak.hour.store(hour, SeqCst);
    let run = soak.work(
        random,
        "environments/prod/runs",
        &json!({"execution_time": ledger::time(hour)}),
        "runs",
    );
    if is_bad {
        assert_ne!(run.unwrap()["status"], "succeeded");
        set("id");
    }
}

/// Sweeps, or undoes the latest release.
pub fn release(soak: &Soak, random: &mut StdRng) {
    sleep(Duration::from_millis(random.random_range(0..4000)));
    let ci = soak.world.ci();
    if random.random_bool(0.6) {
        soak.fleet.call(&ci, random, "POST", "janitor", &json!({})).expect(200);
        return;
    }
    let prod = soak.fleet.call(&ci, random, "GET", "environments/prod", &json!(null)).expect(200);
    let path = format!("releases/{}/rollback", prod["release"]);
    let Some(plan) = soak.work(random, &path, &json!({}), "plans") else { return };
    if plan["status"] == "in_review" {
        soak.decide(random, &plan, "approve");
    }
    soak.promote(random, &plan);
}
