//! One test's own service, warehouse and project, `shop`.

use std::collections::BTreeMap;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::{Api, Databases, Lake, Process, Reply, SECRET, Sql, TRINO, eventually, token};

pub struct World {
    pub files: BTreeMap<String, String>,
    /// With no token.
    pub api: Api,
    pub server: Process,
    /// Further ones, which end with it.
    pub replicas: Vec<Process>,
    pub settings: BTreeMap<String, String>,
    pub databases: Databases,
    /// The project's warehouse, where that is on Trino.
    pub lake: Option<Lake>,
}

impl World {
    pub fn new() -> Self {
        Self::with(&[])
    }

    pub fn with(settings: &[(&str, &str)]) -> Self {
        Self::on(Databases::create(), settings)
    }

    pub fn on(databases: Databases, settings: &[(&str, &str)]) -> Self {
        let world = Self::serving(databases, settings);
        world.ci().post("/v1/projects", json!({"name": "shop", "scheduler": false})).expect(201);
        world
    }

    /// One whose project is written in Trino's SQL, on a warehouse `lake` with a catalog of its own.
    pub fn on_trino(settings: &[(&str, &str)]) -> Self {
        let world = Self::beside_trino(settings);
        world.register_lake(&TRINO.url).expect(201);
        world.create_on_lake();
        world
    }

    /// The same before the warehouse is registered, for a test that reaches Trino in another way.
    pub fn beside_trino(settings: &[(&str, &str)]) -> Self {
        let mut world = Self::serving(Databases::create(), settings);
        world.lake = Some(Lake::create());
        world.dialect("trino");
        world
    }

    pub fn register_lake(&self, url: &str) -> Reply {
        let (catalog, user) = (&self.lake().catalog, &TRINO.user);
        let body = json!({"name": "lake", "engine": "trino", "url": url, "catalog": catalog, "user": user});
        self.ci().post("/v1/warehouses", body)
    }

    #[track_caller]
    pub fn create_on_lake(&self) {
        let project = json!({"name": "shop", "scheduler": false, "warehouse": "lake"});
        self.ci().post("/v1/projects", project).expect(201);
    }

    pub fn lake(&self) -> &Lake {
        self.lake.as_ref().expect("this world is not on Trino")
    }

    fn serving(databases: Databases, settings: &[(&str, &str)]) -> Self {
        let mut all = databases.settings();
        all.extend(settings.iter().map(|(name, value)| (name.to_string(), value.to_string())));
        Self::without_project(databases, all)
    }

    pub fn without_project(databases: Databases, settings: BTreeMap<String, String>) -> Self {
        let (server, url) = Process::serve(&settings);
        let (files, api) = (BTreeMap::new(), Api::new(&url));
        let mut world =
            Self { files, api, server, replicas: vec![], settings, databases, lake: None };
        world.dialect("postgres");
        world
    }

    /// Writes the project's configuration afresh.
    pub fn dialect(&mut self, dialect: &str) {
        let config = format!("model_defaults:\n  dialect: {dialect}\n  start: 2024-01-01\n");
        self.file("config.yaml", &config);
    }

    /// One that may send to subscribers on loopback, with a shop of three owners, not yet released.
    /// Customers' addresses are restricted, and all start with `zq`.
    pub fn shop(settings: &[(&str, &str)]) -> Self {
        let mut world =
            Self::with(&[&[("ASSENT_PRIVATE_NETWORKS", "127.0.0.1/32")], settings].concat());
        world.sql(
            "CREATE SCHEMA raw;
             CREATE TABLE raw.orders AS
             SELECT n AS id, 'zq' || n || '@example.com' AS email, n * 1000 AS total FROM generate_series(1, 9) n",
        );
        world.orders("total");
        world.model(
            "s.valid",
            "kind EMBEDDED, owner sales",
            "SELECT id, email, total FROM raw.orders WHERE id > 0",
        );
        world.model(
            "f.revenue",
            "kind FULL, owner finance",
            "SELECT SUM(total) AS revenue FROM s.orders",
        );
        world.model("h.staff", "kind FULL, owner people", "SELECT 1 AS id");
        world.file(
            "governance.yaml",
            "products: {orders: {models: [s.*], owners: [sales], version: 1.0.0}}
tags: {pii: {columns: [raw.orders.email], restricted: true}}
metrics: {sales: {model: s.orders, expression: SUM(total), owners: [sales]}}
consumers: {helper: {type: agent, owners: [support], reads: [s.orders.total]}}
",
        );
        world
    }

    /// Computes the shop's `s.orders.total` in another way.
    pub fn orders(&mut self, total: &str) {
        let header = "kind FULL, grain id, description 'One row for each order', audits (not_null(columns := (total)))";
        self.model("s.orders", header, &format!("SELECT id, email, {total} AS total FROM s.valid"));
    }

    /// Gives the subscription.
    pub fn subscribe(&self, name: &str, channel: &str, address: &str, more: Value) -> Value {
        let mut body = json!({"name": name, "channel": channel, "address": address});
        body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.ci().post("subscriptions", body).expect(201)
    }

    pub fn restart(&mut self, signal: Signal) {
        self.server.end(signal);
        self.start();
    }

    /// In place of a service that has ended.
    pub fn start(&mut self) {
        let (server, url) = Process::serve(&self.settings);
        (self.server, self.api) = (server, Api::new(&url));
    }

    pub fn with_claims(&self, claims: Value) -> Api {
        self.api.bearer(&token(SECRET, claims))
    }

    /// The pipeline, which may do anything but review.
    pub fn ci(&self) -> Api {
        self.with_claims(json!({"sub": "ci", "roles": ["*:admin", "*:submitter", "*:releaser"]}))
    }

    pub fn reviewer(&self, sub: &str, groups: &[&str]) -> Api {
        self.with_claims(json!({"sub": sub, "groups": groups, "roles": ["shop:reviewer"]}))
    }

    /// To the warehouse. `login` is `superuser`, `publisher`, `builder` or `runner`.
    pub fn connect(&self, login: &str) -> Sql {
        Sql::connect(&self.databases.url(login))
    }

    pub fn state(&self) -> Sql {
        Sql::connect(&self.databases.state_server.url("superuser", &self.databases.state))
    }

    /// On the project's warehouse, in that engine's own SQL.
    #[track_caller]
    pub fn sql(&self, sql: &str) -> String {
        match &self.lake {
            Some(lake) => lake.run(sql),
            None => self.connect("superuser").run(sql),
        }
    }

    pub fn file(&mut self, path: &str, text: &str) {
        self.files.insert(path.into(), text.into());
    }

    /// `properties` follow the name in its header.
    pub fn model(&mut self, name: &str, properties: &str, query: &str) {
        self.file(
            &format!("models/{name}.sql"),
            &format!("MODEL (name {name}, {properties});\n{query}\n"),
        );
    }

    pub fn remove(&mut self, model: &str) {
        self.files.remove(&format!("models/{model}.sql")).unwrap();
    }

    /// Submits the files for `prod`, with `fields` over that.
    pub fn submit(&self, fields: Value) -> Reply {
        let mut body = json!({"environment": "prod", "files": self.files});
        body.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.ci().post("plans", body)
    }

    #[track_caller]
    pub fn plan(&self) -> Value {
        self.plan_with(json!({}))
    }

    #[track_caller]
    pub fn plan_with(&self, fields: Value) -> Value {
        self.settled(&self.submit(fields).expect(202))
    }

    /// The plan as it is now.
    pub fn read(&self, plan: &Value) -> Value {
        self.ci().get(&path(plan, "")).expect(200)
    }

    /// The plan once its work is over.
    pub fn settled(&self, plan: &Value) -> Value {
        self.awaited(&path(plan, ""))
    }

    /// Trino, on the same few cores, may take longer than one request can wait.
    fn awaited(&self, path: &str) -> Value {
        let read = || self.ci().get(&format!("{path}?wait=120")).expect(200);
        let working =
            |it: &Value| ["building", "promoting", "running"].iter().any(|s| it["status"] == *s);
        let more = if self.lake.is_some() { 4 } else { 0 };
        (0..more).fold(read(), |last, _| if working(&last) { read() } else { last })
    }

    pub fn review(&self, who: &Api, plan: &Value, decision: &str) -> Reply {
        self.review_with(who, plan, json!({"decision": decision, "digest": plan["digest"]}))
    }

    pub fn review_with(&self, who: &Api, plan: &Value, body: Value) -> Reply {
        who.post(&path(plan, "/reviews"), body)
    }

    /// Gets every approval, accepting every suspicious finding.
    #[track_caller]
    pub fn approve(&self, plan: &Value) {
        let suspicious =
            plan["findings"].as_array().unwrap().iter().filter(|f| f["grade"] == "suspicious");
        let accept: Vec<_> = suspicious.map(|finding| &finding["id"]).collect();
        for approval in plan["approvals"].as_array().unwrap() {
            for n in 0..approval["needed"].as_u64().unwrap() {
                let (sub, roles) =
                    (format!("{} {n}", approval["product"]), ["shop:reviewer", "shop:steward"]);
                let owner = self
                    .with_claims(json!({"sub": sub, "groups": approval["owners"], "roles": roles}));
                let body = json!({"decision": "approve", "digest": plan["digest"], "accept": accept, "note": "Fine."});
                self.review_with(&owner, plan, body).expect(201);
            }
        }
    }

    pub fn start_promotion(&self, plan: &Value) -> Reply {
        self.act(plan, "promote", json!({}))
    }

    pub fn act(&self, plan: &Value, action: &str, body: Value) -> Reply {
        self.ci().post(&path(plan, &format!("/{action}")), body)
    }

    #[track_caller]
    pub fn promote(&self, plan: &Value) -> Value {
        self.settled(&self.start_promotion(plan).expect(202))
    }

    /// Approves and promotes it, which must work.
    #[track_caller]
    pub fn ship(&self, plan: &Value) -> Value {
        assert_ne!(plan["status"], "failed", "{}", plan["error"]);
        self.approve(plan);
        let plan = self.promote(plan);
        assert_eq!(plan["status"], "released", "{}", plan["error"]);
        plan
    }

    #[track_caller]
    pub fn release(&self) -> Value {
        self.ship(&self.plan())
    }

    #[track_caller]
    pub fn release_at(&self, time: &str) -> Value {
        self.ship(&self.plan_with(json!({"execution_time": time})))
    }

    #[track_caller]
    pub fn run(&self, environment: &str, time: &str) -> Value {
        self.run_with(environment, json!({"execution_time": time}))
    }

    #[track_caller]
    pub fn run_with(&self, environment: &str, body: Value) -> Value {
        let run = self.ci().post(&format!("environments/{environment}/runs"), body).expect(202);
        self.awaited(&format!("runs/{}", run["id"].as_str().unwrap()))
    }

    /// A diff on demand, once it has ended.
    #[track_caller]
    pub fn diff(&self, request: Value) -> Value {
        let diff = self.ci().post("diffs", request).expect(202);
        self.awaited(&format!("diffs/{}", diff["id"].as_str().unwrap()))
    }

    /// Makes `SELECT … FROM raw.turnstile` wait until the connection that this gives is dropped.
    pub fn close_turnstile(&self) -> Sql {
        let mut holder = self.connect("superuser");
        holder.run(
            "CREATE SCHEMA IF NOT EXISTS raw;
             CREATE OR REPLACE VIEW raw.turnstile AS SELECT pg_advisory_xact_lock_shared(1)::text AS passed;
             SELECT pg_advisory_lock(1)",
        );
        holder
    }

    pub fn await_at_turnstile(&self, queries: usize) {
        let mut watcher = self.connect("superuser");
        let sql = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
        eventually("queries at the turnstile", || {
            (watcher.run(sql) == queries.to_string()).then_some(())
        });
    }

    /// How many tables are left in staging.
    pub fn staged(&self) -> String {
        self.sql("SELECT count(*) FROM pg_tables WHERE schemaname = '_assent_stage'")
    }
}

fn path(plan: &Value, rest: &str) -> String {
    format!("plans/{}{rest}", plan["id"].as_str().unwrap())
}

#[track_caller]
pub fn change<'a>(plan: &'a Value, model: &str) -> &'a Value {
    let found = plan["changes"].as_array().unwrap().iter().find(|change| change["model"] == model);
    found.unwrap_or_else(|| panic!("{model} does not change in {plan:#}"))
}

/// Added, removed, changed and unchanged, of whatever has `rows`.
#[track_caller]
pub fn counts(of: &Value) -> [u64; 4] {
    let count = |what| of["rows"][what].as_u64().unwrap_or_else(|| panic!("no rows in {of:#}"));
    ["added", "removed", "changed", "unchanged"].map(count)
}

/// Each of one check's findings as `grade model: message`.
pub fn findings(plan: &Value, check: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let found =
        plan["findings"].as_array().unwrap().iter().filter(|finding| finding["check"] == check);
    found
        .map(|f| format!("{} {}: {}", text(&f["grade"]), text(&f["model"]), text(&f["message"])))
        .collect()
}
