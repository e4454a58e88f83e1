//! The process is killed at each failure point in turn, in each operation that comes to it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use nix::sys::signal::Signal;

use super::ledger::{self, time};
use super::points::Points;
use crate::support::*;

const BATCH: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Operation {
    Build,
    Run,
    Promotion,
    Rollback,
    Janitor,
    Delivery,
}

impl Operation {
    /// A run comes between a plan and its promotion, which must then catch up.
    const ROUND: [Self; 6] =
        [Self::Build, Self::Run, Self::Promotion, Self::Rollback, Self::Janitor, Self::Delivery];

    /// Whether to kill at a point that it passes. Where operations share steps, such as a request or
    /// a build, all are tried in one of them, and in the others those that commit something.
    fn owns(self, point: &str) -> bool {
        let starts: &[&str] = match self {
            Self::Build => &["job.", "batch.", "view.", "plan."],
            Self::Run => &["act.", "run.", "batch.", "aside."],
            Self::Promotion => {
                &["batch.written", "batch.published", "promotion.", "swap.", "release."]
            }
            Self::Rollback => &["swap.", "release."],
            Self::Janitor => &["janitor.", "swap.committed"],
            Self::Delivery => &["delivery."],
        };
        starts.iter().any(|start| point.starts_with(start))
    }
}

#[test]
fn a_kill_at_any_failure_point_breaks_no_promise() {
    let points = Points::new();
    let world = World::with(&[points.setting(), ledger::SUBSCRIBER]);
    let receiver = ledger::open(&world, BATCH, BATCH);
    let mut trial =
        Trial { world, points, receiver, hour: BATCH, plan: Value::Null, version: 0, kills: 0 };

    // A first round, with no kill, shows which points each operation comes to.
    let mut pending = BTreeMap::from(Operation::ROUND.map(|operation| {
        trial.prepare(operation);
        let from = trial.world.server.log().len();
        trial.perform(operation);
        let passed = BTreeSet::from_iter(Points::passed(&trial.world.server.log()[from..]));
        (operation, VecDeque::from_iter(passed.into_iter().filter(|point| operation.owns(point))))
    }));
    assert_eq!(BTreeSet::from_iter(pending.values().flatten().cloned()), Points::all());

    while pending.values().any(|points| !points.is_empty()) {
        for operation in Operation::ROUND {
            let point = pending.get_mut(&operation).unwrap().pop_front();
            let Some(point) = point else {
                if operation <= Operation::Promotion {
                    trial.perform(operation);
                }
                continue;
            };
            println!("{operation:?}, killed at {point}");
            let kills = trial.kills;
            trial.prepare(operation);
            trial.points.arm(&point, Signal::SIGKILL);
            trial.perform(operation);
            assert_eq!(trial.kills, kills + 1, "it never came there");
            ledger::assert_at_rest(&trial.world, &trial.receiver, trial.hour);
        }
    }
    println!("{} kills at {} points", trial.kills, Points::all().len());
}

struct Trial {
    world: World,
    points: Points,
    receiver: Receiver,
    hour: u32,
    /// The latest, and its version.
    plan: Value,
    version: u32,
    kills: u32,
}

impl Trial {
    fn prepare(&mut self, operation: Operation) {
        if operation == Operation::Janitor {
            let mut proposal = ledger::proposal(1000 + self.version, self.hour, BATCH);
            (proposal["environment"], proposal["options"]) = (json!("dev"), json!({}));
            self.world.ship(&self.world.plan_with(proposal));
            let age =
                "UPDATE environments SET touched_at = now() - interval '8 days' WHERE name = 'dev'";
            self.world.state().run(age);
        }
    }

    /// It must end just as it would without the kill.
    fn perform(&mut self, operation: Operation) {
        match operation {
            Operation::Build => {
                self.version += 1;
                let plan = self.post("plans", ledger::proposal(self.version, self.hour, BATCH));
                self.plan = self.settled("plans", &plan, "in_review");
                self.world.approve(&self.plan);
            }
            Operation::Run => {
                self.hour += 1;
                let run =
                    self.post("environments/prod/runs", json!({"execution_time": time(self.hour)}));
                self.settled("runs", &run, "succeeded");
                let runs = self.world.state().run("SELECT count(*) FROM runs");
                assert_eq!(
                    runs,
                    (self.hour - BATCH).to_string(),
                    "a repeated request made two runs"
                );
            }
            Operation::Promotion => self.promote(self.version),
            Operation::Rollback => {
                let base = format!("releases/{}/files", self.plan["base_release"]);
                let plan =
                    self.post(&format!("releases/{}/rollback", self.plan["release"]), json!({}));
                let face = self.world.ci().get(&base).expect(200)["files"]["models/s.face.sql"]
                    .to_string();
                let version = face.split(' ').find_map(|word| word.parse().ok()).unwrap();
                self.plan = self.call("GET", &format!("plans/{}?wait=120", id(&plan)), json!(null));
                self.world.approve(&self.plan);
                self.promote(version);
            }
            Operation::Janitor => self.sweep(),
            Operation::Delivery => self.deliver(),
        }
    }

    fn promote(&mut self, version: u32) {
        let plan = self.post(&format!("plans/{}/promote", id(&self.plan)), json!({}));
        self.plan = self.settled("plans", &plan, "released");
        assert_eq!(ledger::assert_whole(&mut self.world.connect("superuser")), version);
    }

    /// One sweep takes the expired environment's views, and the next its tables.
    fn sweep(&mut self) {
        let mut state = self.world.state();
        self.post("janitor", json!({}));
        self.until("the environment to go", || state.run("SELECT count(*) FROM jobs") == "0");
        self.post("janitor", json!({}));
        let left = "SELECT count(*) FROM snapshots s JOIN environments e ON e.id = environment_id
                    WHERE e.name = 'dev' AND NOT dropped";
        assert_eq!(state.run(left), "0");
        assert_eq!(self.world.sql("SELECT to_regnamespace('s__dev')"), "\\N");
    }

    fn deliver(&mut self) {
        let mut state = self.world.state();
        let mut is_idle =
            || state.run("SELECT count(*) FROM deliveries WHERE status = 'pending'") == "0";
        self.until("earlier deliveries", &mut is_idle);
        let before = self.receiver.received().len();
        let last: u64 =
            self.world.state().run("SELECT max(sequence) FROM deliveries").parse().unwrap();
        self.post("subscriptions/auditor/replay", json!({"from": last, "all": true}));
        self.until("the delivery", &mut is_idle);
        assert!(self.receiver.received().len() > before);
    }

    #[track_caller]
    fn settled(&mut self, list: &str, item: &Value, status: &str) -> Value {
        let item = self.call("GET", &format!("{list}/{}?wait=120", id(item)), json!(null));
        assert_eq!(item["status"], status, "{item:#}");
        item
    }

    fn post(&mut self, path: &str, body: Value) -> Value {
        self.call("POST", path, body)
    }

    /// As a careful client does: a request that gets no answer is repeated under its key.
    fn call(&mut self, method: &str, path: &str, body: Value) -> Value {
        let key = uuid::Uuid::new_v4().to_string();
        loop {
            match self.world.ci().header("idempotency-key", &key).try_send(
                method,
                path,
                body.to_string(),
            ) {
                Ok(reply) if reply.status < 300 => return reply.body,
                // The dead process's transaction has not ended yet.
                Ok(reply) if reply.body.to_string().contains("is still going on") => {}
                Ok(reply) => panic!("{method} {path}: {reply:?}"),
                Err(error) => assert!(self.revive(), "{error}"),
            }
        }
    }

    fn until(&mut self, what: &str, mut is_done: impl FnMut() -> bool) {
        eventually(what, || (!self.revive() && is_done()).then_some(()));
    }

    /// Whether the process had died at its point.
    fn revive(&mut self) -> bool {
        if self.points.struck().is_none() {
            return false;
        }
        self.kills += 1;
        self.world.server.end(Signal::SIGKILL);
        ledger::assert_whole(&mut self.world.connect("superuser"));
        // In place of waiting for its leases to run out.
        self.world
            .state()
            .run("UPDATE jobs SET available_at = now(); UPDATE subscriptions SET free_at = now()");
        self.world.start();
        true
    }
}

fn id(item: &Value) -> &str {
    item["id"].as_str().unwrap()
}
