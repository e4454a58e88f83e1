//! A project in which every broken promise shows, and the invariants that must hold of it.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{NaiveDate, TimeDelta};

use crate::support::*;

/// The version of each view that has one. A consumer's own view is among them.
pub const VERSIONS: [&str; 4] = [
    "(SELECT version FROM s.amounts LIMIT 1)",
    "(SELECT version FROM s.top)",
    "(SELECT version FROM s.face)",
    "(SELECT version FROM public.report)",
];

const TABLES: [&str; 4] = ["s.amounts", "s.plain", "s.journal", "s.keyed"];

/// The source has one entry an hour, so at this time the tables should hold entries 1 to `hour`.
pub fn time(hour: u32) -> String {
    let start = NaiveDate::from_ymd_opt(2024, 1, 1).unwrap().and_hms_opt(0, 30, 0).unwrap();
    (start + TimeDelta::hours(hour.into())).and_utc().to_rfc3339()
}

/// A plan for `prod`. It rebuilds tables, replaces views or changes their shape, and patches
/// `s.plain`. Each run then adds to `s.journal`, which doubles whatever is written twice, and builds
/// `s.keyed` afresh, `batch` hours at a time.
pub fn proposal(version: u32, hour: u32, batch: u32) -> Value {
    let entries = |more: &str| {
        format!(
            "SELECT id, at, amount{more} FROM raw.entries WHERE at BETWEEN @start_dt AND @end_dt"
        )
    };
    let by_time = "INCREMENTAL_BY_TIME_RANGE (time_column at)";
    let by_key = format!(
        "INCREMENTAL_BY_UNIQUE_KEY (unique_key id, batch_size {batch}, auto_restatement_cron '@hourly')"
    );
    let padding = if version % 2 == 1 { "0 AS padding, " } else { "" };
    let models = [
        ("s.amounts", by_time, entries(&format!(", {version} AS version"))),
        ("s.plain", by_time, entries("")),
        ("s.journal", "INCREMENTAL_UNMANAGED", entries("")),
        ("s.keyed", &by_key, entries("")),
        ("s.top", "FULL", format!("SELECT {padding}MAX(version) AS version FROM s.amounts")),
        ("s.face", "VIEW", format!("SELECT {version} AS version")),
    ];
    let mut files = BTreeMap::from(models.map(|(name, kind, query)| {
        let audits = if TABLES.contains(&name) {
            ", grain id, audits (forall(criteria := (amount > 0)))"
        } else {
            ""
        };
        (
            format!("models/{name}.sql"),
            format!("MODEL (name {name}, kind {kind}{audits});\n{query}\n"),
        )
    }));
    let config = "model_defaults: {dialect: postgres, start: 2024-01-01, cron: '@hourly'}\n";
    files.insert("config.yaml".into(), config.into());
    let restate = if version == 0 { json!([]) } else { json!(["s.plain"]) };
    json!({"environment": "prod", "files": files, "execution_time": time(hour), "options": {"restate": restate}})
}

/// Releases version 0, with a consumer's view and grant on it, and gives its subscriber.
pub fn open(world: &World, hour: u32, batch: u32) -> Receiver {
    world.sql(
        "CREATE SCHEMA raw;
         CREATE TABLE raw.entries AS
         SELECT n AS id, TIMESTAMP '2024-01-01' + (n - 1) * INTERVAL '1 hour' AS at, n AS amount
         FROM generate_series(1, 20000) n;
         ALTER TABLE raw.entries ADD PRIMARY KEY (id); CREATE INDEX ON raw.entries (at); ANALYZE raw.entries",
    );
    let receiver = Receiver::start();
    world.subscribe("auditor", "webhook", &receiver.url, json!({"events": ["release.published"]}));
    world.ship(&world.plan_with(proposal(0, hour, batch)));
    world.sql(
        "CREATE VIEW public.report AS SELECT version FROM s.top;
         GRANT CREATE ON SCHEMA public TO assent_publisher; ALTER VIEW public.report OWNER TO assent_publisher;
         GRANT SELECT ON s.top, public.report TO pg_monitor",
    );
    receiver
}

pub const SUBSCRIBER: (&str, &str) = ("ASSENT_PRIVATE_NETWORKS", "127.0.0.1/32");

/// A review that accepts whatever is suspicious.
pub fn review(plan: &Value, decision: &str) -> Value {
    let findings = plan["findings"].as_array().unwrap().iter();
    let accept = findings.filter(|it| it["grade"] == "suspicious").map(|it| &it["id"]);
    json!({"decision": decision, "digest": plan["digest"], "accept": Vec::from_iter(accept), "note": "Seen."})
}

/// How many entries each table has, or `broken` unless they are the source's first, once each, and
/// none has failed its audit.
pub fn extents() -> String {
    let extent = |table| {
        format!(
            "(SELECT CASE WHEN count(*) = max(id) AND count(*) = count(DISTINCT id) AND bool_and(amount = id)
                     THEN count(*)::text ELSE 'broken' END FROM {table})"
        )
    };
    format!("SELECT {}", TABLES.map(extent).join(", "))
}

/// The one version that a read of [`VERSIONS`] has seen.
#[track_caller]
pub fn whole(read: &str) -> u32 {
    let versions: BTreeSet<_> = read.split(',').collect();
    assert_eq!(versions.len(), 1, "a read saw parts of several releases: {read}");
    versions.first().unwrap().parse().unwrap()
}

/// What holds at every instant, even while the service is dead. Gives the version that is live.
#[track_caller]
pub fn assert_whole(warehouse: &mut Sql) -> u32 {
    let extents = warehouse.run(&extents());
    assert!(!extents.contains("broken"), "rows were lost, doubled or not audited: {extents}");
    let granted = "SELECT has_table_privilege('pg_monitor', 's.top', 'SELECT')
                      AND has_table_privilege('pg_monitor', 'public.report', 'SELECT')";
    assert_eq!(warehouse.run(granted), "t", "a consumer's grant is gone");
    whole(&warehouse.run(&format!("SELECT {}", VERSIONS.join(", "))))
}

/// What holds whenever no work is going on, with the tables built as far as `hour`.
pub fn assert_at_rest(world: &World, receiver: &Receiver, hour: u32) {
    let (mut warehouse, mut state) = (world.connect("superuser"), world.state());
    eventually("the queue to empty", || {
        (state.run("SELECT count(*) FROM jobs") == "0").then_some(())
    });
    let working = "SELECT id FROM plans WHERE status IN ('building', 'promoting')
                   UNION ALL SELECT id FROM runs WHERE status = 'running'";
    assert_eq!(state.run(working), "", "work was left without a job");

    let version = assert_whole(&mut warehouse);
    assert_eq!(warehouse.run(&extents()), vec![hour.to_string(); TABLES.len()].join(","));

    // The state agrees with the warehouse: on the plan, its code, and the table under each view.
    let marked = "SELECT e.id, plan_id FROM environments e
                  JOIN releases r ON (r.project_id, r.number) = (e.project_id, e.release) ORDER BY 1";
    assert_eq!(
        warehouse.run("SELECT environment, plan FROM _assent.markers ORDER BY 1"),
        state.run(marked)
    );
    let release = state.run("SELECT release FROM environments WHERE name = 'prod'");
    let files = world.ci().get(&format!("releases/{release}/files")).expect(200);
    assert_contains(&files["files"]["models/s.face.sql"], &format!("SELECT {version} AS"));
    let shown = "SELECT 's.' || view_name, table_schema || '.' || table_name
                 FROM information_schema.view_table_usage WHERE view_schema = 's' ORDER BY 1";
    let served = "SELECT v.model, relation FROM served v JOIN snapshots s ON s.id = snapshot_id
                  JOIN environments e ON e.id = v.environment_id WHERE until IS NULL AND e.name = 'prod' ORDER BY 1";
    assert_eq!(warehouse.run(shown), state.run(served));

    // No table is leaked: each is in the warehouse's books, and in the janitor's.
    let lines = |text: String| BTreeSet::from_iter(text.lines().map(String::from));
    let present = lines(warehouse.run(
        "SELECT relnamespace::regnamespace || '.' || relname FROM pg_class
         WHERE relnamespace::regnamespace::text ^@ '_assent_' AND relkind IN ('r', 'v')",
    ));
    assert_eq!(
        present,
        lines(warehouse.run("SELECT '_assent_data.' || name FROM _assent.snapshots"))
    );
    let known = lines(state.run(
        "SELECT relation FROM snapshots WHERE NOT dropped UNION SELECT relation FROM patch_tables",
    ));
    assert_eq!(present.difference(&known).next(), None, "the janitor will never drop this");

    // The chain is unbroken, and each release is one plan's and was told of under one id.
    let verdict = crate::record::verdict(world);
    assert_eq!(verdict["verified"], true, "{verdict:#}");
    let releases = state.run("SELECT count(*) FROM releases");
    assert_eq!(state.run("SELECT count(*) FROM plans WHERE status = 'released'"), releases);
    let events =
        lines(state.run("SELECT event->>'id' FROM events WHERE type = 'release.published'"));
    assert_eq!(events.len().to_string(), releases);
    let owed = lines(state.run(
        "SELECT event->>'id' FROM events JOIN deliveries USING (sequence) WHERE type = 'release.published'",
    ));
    let protected = state.run("SELECT count(*) FROM releases WHERE (record->'protected')::bool");
    assert!(owed.len() >= protected.parse().unwrap());
    eventually("every release to be told of", || {
        let told =
            receiver.received().into_iter().map(|it| it.body["id"].as_str().unwrap().to_owned());
        (BTreeSet::from_iter(told) == owed).then_some(())
    });
}
