//! The analysis against PostgreSQL itself, on generated projects; the diff against a naive one.
//!
//! `ASSENT_TEST_SEEDS=100..200` tries those seeds instead of the usual few.

mod dice;
mod diff;
mod gate;
mod project;
mod query;
mod reads;
mod rebuilds;

use std::ops::Range;

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("ASSENT_TEST_SEEDS") else { return usual };
    let (start, end) = range.split_once("..").expect("ASSENT_TEST_SEEDS is a range such as 0..50");
    start.parse().unwrap()..end.parse().unwrap()
}

/// Says which case was being tried if the test fails, wherever it does.
struct Case(String);

impl Case {
    fn new(seed: u64, files: impl std::fmt::Display) -> Self {
        Self(format!("{files}\nTo repeat this case: ASSENT_TEST_SEEDS={seed}..{}", seed + 1))
    }
}

impl Drop for Case {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}
