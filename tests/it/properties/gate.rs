//! Several people submit, review, withdraw, rebase, promote and roll back at random. A model that
//! knows only who said what about which edit judges every release, from the rows in the warehouse.

use std::collections::{BTreeMap, BTreeSet};

use rand::rngs::StdRng;
use rand::seq::IndexedRandom as _;
use rand::{RngExt as _, SeedableRng as _};

use super::{Case, seeds};
use crate::support::*;

/// Each product has one model, `s.NAME`, and needs this many approvals.
const PRODUCTS: [(&str, usize); 2] = [("a", 1), ("b", 2)];
const PEOPLE: [(&str, &[&str]); 5] =
    [("ann", &["a"]), ("ben", &["b"]), ("bo", &["b"]), ("both", &["a", "b"]), ("none", &[])];
const RULES: &str = "products:
  a: {models: [s.a], owners: [a]}
  b: {models: [s.b], owners: [b], approvals: 2}";
const STEPS: usize = 90;

type Versions = [u32; 2];

#[derive(Clone)]
struct Plan {
    shown: Value,
    line: String,
    /// Its submitter and its authors.
    insiders: Vec<&'static str>,
    from: Versions,
    to: Versions,
    undoes_latest: bool,
}

/// What a person last said, within a line, of one product's move from one version to another.
type Words = BTreeMap<(String, &'static str, (usize, u32, u32)), &'static str>;

struct Game {
    world: World,
    random: StdRng,
    plans: Vec<Plan>,
    words: Words,
    /// What each release served, from the first on.
    releases: Vec<Versions>,
    case: Case,
}

#[test]
fn no_release_lacks_its_approvals() {
    let mut released = 0;
    for seed in seeds(0..3) {
        let mut game = Game::new(seed);
        (0..STEPS).for_each(|_| game.step());
        assert_eq!(crate::record::verdict(&game.world)["faults"], json!([]));
        released += game.releases.len() - 1;
    }
    assert!(released > 0, "nothing was released, so nothing was tested");
}

impl Game {
    fn new(seed: u64) -> Self {
        let mut world = World::new();
        world.file("governance.yaml", RULES);
        write(&mut world, [0, 0]);
        world.release();
        let (random, case) = (StdRng::seed_from_u64(seed), Case::new(seed, ""));
        Self { world, random, plans: vec![], words: Words::new(), releases: vec![[0, 0]], case }
    }

    fn live(&self) -> Versions {
        self.releases[self.releases.len() - 1]
    }

    fn step(&mut self) {
        let &(name, groups) = PEOPLE.choose(&mut self.random).unwrap();
        let roles = ["shop:submitter", "shop:reviewer", "shop:releaser"];
        let who = self.world.with_claims(json!({"sub": name, "groups": groups, "roles": roles}));
        let recent = &self.plans[self.plans.len().saturating_sub(2)..];
        let (plan, throw) =
            (recent.choose(&mut self.random).cloned(), self.random.random_range(0..100));
        let id = plan.as_ref().map(|plan| plan.shown["id"].clone());
        self.case.0 += &format!("\n{name} throws {throw} on {id:?}");
        match (throw, plan) {
            (0..10, _) | (_, None) => self.submit(name, &who),
            (10..55, Some(plan)) => self.review((name, groups), &who, &plan, "approve"),
            (55..58, Some(plan)) => self.review((name, groups), &who, &plan, "reject"),
            (58..66, Some(plan)) => self.review((name, groups), &who, &plan, "withdraw"),
            (66..68, Some(plan)) => drop(act(&who, &plan, "withdraw")),
            (68..78, Some(plan)) => self.rebase(&who, plan),
            (78..82, _) => self.roll_back(name, &who),
            (_, Some(plan)) => self.promote(&who, &plan),
        }
        let served = self.world.sql("SELECT (TABLE s.a), (TABLE s.b)");
        assert_eq!(served, format!("{},{}", self.live()[0], self.live()[1]));
    }

    fn submit(&mut self, name: &'static str, who: &Api) {
        let mut to = self.live();
        for _ in 0..self.random.random_range(1..=2) {
            to[self.random.random_range(0..2)] = self.random.random_range(0..3);
        }
        write(&mut self.world, to);
        let key = *[None, Some("one"), Some("one"), Some("two")].choose(&mut self.random).unwrap();
        let author =
            PEOPLE.choose(&mut self.random).map(|it| it.0).filter(|_| self.random.random_bool(0.3));
        let source = json!({"authors": Vec::from_iter(author)});
        let body =
            json!({"environment": "prod", "files": self.world.files, "key": key, "source": source});
        let shown = self.world.settled(&who.post("plans", body).expect(202));
        let line = key.map_or(shown["id"].to_string(), String::from);
        let insiders = author.into_iter().chain([name]).collect();
        self.plans.push(Plan {
            shown,
            line,
            insiders,
            from: self.live(),
            to,
            undoes_latest: false,
        });
    }

    fn review(
        &mut self,
        (name, groups): (&'static str, &[&str]),
        who: &Api,
        plan: &Plan,
        word: &'static str,
    ) {
        let accept = pluck(&plan.shown["findings"], "id");
        let body = json!({"decision": word, "digest": plan.shown["digest"], "accept": accept, "note": "Seen."});
        if self.world.review_with(who, &plan.shown, body).status != 201 {
            return;
        }
        if word == "withdraw" {
            self.words
                .retain(|(line, by, _), said| (line, *by, *said) != (&plan.line, name, "approve"));
        }
        for edit in plan.edits().filter(|edit| groups.contains(&PRODUCTS[edit.0].0)) {
            self.words.insert((plan.line.clone(), name, edit), word);
        }
    }

    fn rebase(&mut self, who: &Api, plan: Plan) {
        let reply = act(who, &plan, "rebase");
        if reply.status == 202 {
            let (shown, from) = (self.world.settled(&reply.body), self.live());
            let to =
                [0, 1].map(|at| if plan.to[at] == plan.from[at] { from[at] } else { plan.to[at] });
            self.plans.push(Plan { shown, from, to, undoes_latest: false, ..plan });
        }
    }

    fn roll_back(&mut self, name: &'static str, who: &Api) {
        let number = self.releases.len().saturating_sub(self.random.random_range(0..2));
        let reply = who.post(&format!("releases/{number}/rollback"), json!({}));
        if reply.status == 202 {
            let (shown, from) = (self.world.settled(&reply.body), self.live());
            let (before, after) = (self.releases[number - 2], self.releases[number - 1]);
            let to = [0, 1].map(|at| if before[at] == after[at] { from[at] } else { before[at] });
            let (line, undoes_latest) = (shown["id"].to_string(), number == self.releases.len());
            self.plans.push(Plan { shown, line, insiders: vec![name], from, to, undoes_latest });
        }
    }

    fn promote(&mut self, who: &Api, plan: &Plan) {
        if act(who, plan, "promote").status != 202 {
            return;
        }
        assert_eq!(self.world.settled(&plan.shown)["release"], self.releases.len() + 1);
        assert_eq!(plan.from, self.live(), "a stale plan was released");
        for edit in plan.edits().filter(|_| !plan.undoes_latest) {
            let who_said = |word| -> BTreeSet<_> {
                let about = self
                    .words
                    .iter()
                    .filter(|((line, _, of), _)| (line, *of) == (&plan.line, edit));
                about.filter(|(_, said)| **said == word).map(|((_, by, _), _)| *by).collect()
            };
            let approvers =
                who_said("approve").into_iter().filter(|by| !plan.insiders.contains(by));
            assert!(approvers.count() >= PRODUCTS[edit.0].1, "{edit:?} lacks approvals");
            assert_eq!(who_said("reject"), BTreeSet::new(), "{edit:?} was rejected");
        }
        self.words.retain(|(line, ..), _| *line != plan.line);
        self.releases.push(plan.to);
    }
}

impl Plan {
    fn edits(&self) -> impl Iterator<Item = (usize, u32, u32)> {
        (0..2).map(|at| (at, self.from[at], self.to[at])).filter(|(_, from, to)| from != to)
    }
}

fn write(world: &mut World, versions: Versions) {
    for ((name, _), version) in PRODUCTS.iter().zip(versions) {
        world.model(&format!("s.{name}"), "kind FULL", &format!("SELECT {version} AS version"));
    }
}

fn act(who: &Api, plan: &Plan, action: &str) -> Reply {
    let reply =
        who.post(&format!("plans/{}/{action}", plan.shown["id"].as_str().unwrap()), json!({}));
    assert!(matches!(reply.status, 200 | 202 | 409), "{reply:?}");
    reply
}
