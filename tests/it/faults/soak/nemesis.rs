//! The faults.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::sleep;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use rand::RngExt as _;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom as _, SliceRandom as _};

use super::super::points::Points;
use super::{LEASE, STATE, Soak, WAREHOUSE};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Kill,
    KillAtPoint,
    Shutdown,
    /// Until its leases have lapsed.
    Pause,
    PauseAtPoint,
    StateCrash,
    StateRestart,
    WarehouseCrash,
    WarehouseRestart,
}

/// Dealt in a random order, again and again, so that even a short run has each kind.
const DECK: [Fault; 10] = {
    use Fault::*;
    [
        Kill,
        KillAtPoint,
        KillAtPoint,
        Shutdown,
        Pause,
        PauseAtPoint,
        StateCrash,
        StateRestart,
        WarehouseCrash,
        WarehouseRestart,
    ]
};

/// Goes on until there have been this many faults and reads, and some work has got through them.
pub fn strike(soak: &Soak, mut random: StdRng, faults: u64, reads: u64) -> BTreeMap<Fault, u64> {
    let (mut struck, mut deck, mut paused) = (BTreeMap::new(), vec![], vec![]);
    let points = Vec::from_iter(Points::all());
    let wake = |paused: &mut Vec<(u32, Instant)>| {
        for (id, _) in
            paused.extract_if(.., |(_, since)| since.elapsed() > LEASE + Duration::from_secs(1))
        {
            soak.fleet.signal(id, Signal::SIGCONT);
        }
    };
    let rest = |paused: &mut Vec<_>, time: Duration| {
        let end = Instant::now() + time;
        while Instant::now() < end || paused.len() > 1 {
            sleep(Duration::from_millis(10));
            wake(paused);
        }
    };
    while (struck.values().sum::<u64>() < faults || soak.reads.load(SeqCst) < reads)
        && !soak.is_over.load(SeqCst)
    {
        if deck.is_empty() {
            deck = DECK.into();
            deck.shuffle(&mut random);
        }
        let mut fault = deck.pop().unwrap();
        let mut awake = soak.fleet.ids();
        awake.retain(|id| paused.iter().all(|(other, _)| other != id));
        let mut victim = *awake.choose(&mut random).unwrap();
        if let Fault::KillAtPoint | Fault::PauseAtPoint = fault {
            let (signal, anywhere) = match fault {
                Fault::KillAtPoint => (Signal::SIGKILL, Fault::Kill),
                _ => (Signal::SIGSTOP, Fault::Pause),
            };
            // One after another, until a process comes to one.
            let found = points.sample(&mut random, 8).find_map(|point| {
                soak.points.arm(point, signal);
                rest(&mut paused, Duration::from_millis(150));
                (!soak.points.disarm(point, signal)).then(|| soak.points.struck().unwrap())
            });
            (victim, fault) = found.map_or((victim, anywhere), |id| (id, fault));
        }
        let outage = |cause: &dyn Fn()| {
            soak.outages.fetch_add(1, SeqCst);
            cause();
            soak.outages.fetch_add(1, SeqCst);
        };
        match fault {
            Fault::Kill | Fault::KillAtPoint => soak.fleet.replace(victim, Signal::SIGKILL),
            Fault::Shutdown => soak.fleet.replace(victim, Signal::SIGTERM),
            Fault::Pause | Fault::PauseAtPoint => {
                soak.fleet.signal(victim, Signal::SIGSTOP);
                paused.push((victim, Instant::now()));
            }
            Fault::StateCrash => STATE.crash(),
            Fault::StateRestart => STATE.restart(),
            Fault::WarehouseCrash => outage(&|| WAREHOUSE.crash()),
            Fault::WarehouseRestart => outage(&|| WAREHOUSE.restart()),
        }
        *struck.entry(fault).or_default() += 1;
        rest(&mut paused, Duration::from_millis(random.random_range(0..1200)));
    }
    while !paused.is_empty() {
        rest(&mut paused, Duration::from_millis(100));
    }
    crate::support::eventually("a release and a run", || {
        (soak.is_over.load(SeqCst) || soak.receipts.lock().unwrap().show_progress()).then_some(())
    });
    struck
}
