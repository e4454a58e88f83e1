//! Three replicas, their users and their readers, under random faults. `scripts/soak` is the long run.
//!
//! The seed fixes what each party chooses, but not how they interleave.

mod fleet;
mod nemesis;
mod users;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use rand::SeedableRng as _;
use rand::rngs::StdRng;
use rand::seq::SliceRandom as _;

use self::fleet::Fleet;
use self::users::Receipts;
use super::ledger;
use super::points::Points;
use crate::support::*;

const BATCH: u32 = 1000;
const LEASE: Duration = Duration::from_secs(2);

/// Servers of its own, since it stops them.
static STATE: LazyLock<Cluster> = LazyLock::new(Cluster::start);
static WAREHOUSE: LazyLock<Cluster> = LazyLock::new(Cluster::start);

struct Soak {
    world: World,
    points: Points,
    fleet: Fleet,
    receipts: Mutex<Receipts>,
    /// How far runs have been asked to build.
    hour: AtomicU32,
    /// Odd while the warehouse is being brought down and up.
    outages: AtomicU32,
    reads: AtomicU64,
    is_over: AtomicBool,
}

/// However a party ends, the others do too.
struct Ending<'a>(&'a Soak);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.is_over.store(true, SeqCst);
    }
}

#[test]
fn nothing_is_mixed_or_lost_under_random_faults() {
    let setting = |name: &str, usual: u64| {
        std::env::var(format!("ASSENT_TEST_{name}")).map_or(usual, |it| it.parse().unwrap())
    };
    let (seed, faults, reads) = (setting("SEED", 0), setting("FAULTS", 10), setting("READS", 2000));
    let (points, lease) = (Points::new(), LEASE.as_secs().to_string());
    let settings = [
        points.setting(),
        ledger::SUBSCRIBER,
        ("ASSENT_LEASE_SECONDS", &lease),
        ("ASSENT_JOBS", "3"),
    ];
    let mut world = World::on(Databases::on(&STATE, &WAREHOUSE), &settings);
    let receiver = ledger::open(&world, 2, BATCH);
    world.server.end(Signal::SIGTERM);
    let soak = Soak {
        fleet: Fleet::start(&world.settings, 3),
        world,
        points,
        receipts: Mutex::default(),
        hour: 2.into(),
        outages: 0.into(),
        reads: 0.into(),
        is_over: false.into(),
    };

    let started = Instant::now();
    let (struck, seen) = std::thread::scope(|scope| {
        let (soak, random) = (&soak, |party: u64| StdRng::seed_from_u64(seed * 100 + party));
        let users: [fn(&Soak, &mut StdRng); 6] = [
            users::submit,
            users::submit,
            users::review,
            users::review,
            users::run,
            users::release,
        ];
        for (party, user) in (1..).zip(users) {
            scope.spawn(move || {
                let (_ending, mut random) = (Ending(soak), random(party));
                while !soak.is_over.load(SeqCst) {
                    user(soak, &mut random);
                }
            });
        }
        let readers =
            [11, 12].map(|party| scope.spawn(move || read(soak, random(party), reads / faults)));
        let ending = Ending(soak);
        let struck = nemesis::strike(soak, random(0), faults, reads);
        drop(ending);
        (struck, readers.map(|reader| reader.join().unwrap()))
    });

    let Soak { mut world, fleet, receipts, hour, reads, .. } = soak;
    world.api = Api::new(&fleet.urls()[0]);
    let (receipts, hour) = (receipts.into_inner().unwrap(), hour.into_inner());
    let mut state = world.state();
    eventually("the queue to empty", || {
        (state.run("SELECT count(*) FROM jobs") == "0").then_some(())
    });
    receipts.assert_honoured(&world);
    let failures = "SELECT error FROM plans UNION SELECT error FROM runs";
    let uncaused = format!(
        "SELECT * FROM ({failures}) e WHERE error !~ 'the audit .* fails on|is unavailable|^the state database: '"
    );
    assert_eq!(
        state.run(&uncaused),
        "",
        "work failed for another cause than a bad entry or an outage"
    );
    let versions: BTreeSet<_> = seen.iter().flat_map(|it| &it.versions).collect();
    assert!(versions.iter().all(|it| receipts.approved.contains(it) || **it == 0), "{versions:?}");

    // In place of waiting a minute for the lease of a courier that was killed.
    state.run("UPDATE subscriptions SET free_at = now(); NOTIFY assent, 'deliveries'");
    assert_eq!(world.run("prod", &ledger::time(hour))["status"], "succeeded");
    world.ci().post("janitor", json!({})).expect(200);
    ledger::assert_at_rest(&world, &receiver, hour);

    println!("seed {seed}, {} s", started.elapsed().as_secs());
    println!("faults: {} {struck:?}", struck.values().sum::<u64>());
    println!(
        "reads: {} of {} versions, the longest {:.1?}; {} more were cut off by an outage of the warehouse",
        reads.into_inner(),
        versions.len(),
        seen.iter().map(|it| it.longest).max().unwrap(),
        seen.iter().map(|it| it.cut_off).sum::<u64>()
    );
    let undoes = "CASE WHEN record->>'rollback_of' IS NULL THEN 'other' ELSE 'rollback' END";
    for (table, kind) in [("plans", "status"), ("runs", "status"), ("releases", undoes)] {
        let tally = state.run(&format!("SELECT {kind}, count(*) FROM {table} GROUP BY 1"));
        println!("{table}: {}", tally.replace(',', " ").replace('\n', ", "));
    }
    println!("acknowledged: {}", receipts.count());
}

#[derive(Default)]
struct Seen {
    versions: BTreeSet<u32>,
    longest: Duration,
    cut_off: u64,
}

/// Each read is one statement over four views, in a random order. Every fiftieth also checks all rows.
fn read(soak: &Soak, mut random: StdRng, reads_a_fault: u64) -> Seen {
    let (_ending, mut seen) = (Ending(soak), Seen::default());
    let url = soak.world.databases.url("superuser");
    // No faster than the faults call for, which leaves the processor to the service.
    let pause = Duration::from_secs(3) / reads_a_fault.max(1) as u32;
    let mut connection = None;
    while !soak.is_over.load(SeqCst) {
        let Some((outages, session)) = &mut connection else {
            let outages = soak.outages.load(SeqCst);
            connection = Sql::try_connect(&url).ok().map(|session| (outages, session));
            std::thread::sleep(Duration::from_millis(20));
            continue;
        };
        let mut views = ledger::VERSIONS;
        views.shuffle(&mut random);
        let started = Instant::now();
        let read = session.try_run(&format!("SELECT {}", views.join(", "))).and_then(|read| {
            seen.longest = seen.longest.max(started.elapsed());
            seen.versions.insert(ledger::whole(&read));
            if soak.reads.fetch_add(1, SeqCst).is_multiple_of(50) {
                let extents = session.try_run(&ledger::extents())?;
                assert!(!extents.contains("broken"), "{extents}");
            }
            Ok(())
        });
        if let Err(error) = read {
            let is_outage = *outages % 2 == 1 || soak.outages.load(SeqCst) != *outages;
            assert!(is_outage && session.try_run("SELECT").is_err(), "a reader got: {error}");
            (connection, seen.cut_off) = (None, seen.cut_off + 1);
        }
        std::thread::sleep(pause.saturating_sub(started.elapsed()));
    }
    seen
}
