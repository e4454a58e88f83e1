//! The binary's failure points, as `src/failure.rs` describes them.

use std::collections::BTreeSet;

use nix::sys::signal::Signal;
use tempfile::TempDir;

use crate::support::*;

pub struct Points(TempDir);

impl Points {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Every one that the source has, but for the journal's, which only Trino has.
    pub fn all() -> BTreeSet<String> {
        let files = walkdir::WalkDir::new(repository().join("src")).into_iter();
        let texts = files.filter_map(|file| std::fs::read_to_string(file.unwrap().path()).ok());
        let source: String = texts.collect();
        let calls = source.split("failure::point(\"").skip(1);
        let points = calls.map(|rest| rest.split('"').next().unwrap());
        points.filter(|point| !point.starts_with("journal.")).map(String::from).collect()
    }

    /// Those that a process has come to, in order, from its log.
    pub fn passed(log: &str) -> Vec<String> {
        let events = log.lines().filter_map(|line| line.parse::<Value>().ok());
        events.filter_map(|event| event["point"].as_str().map(String::from)).collect()
    }

    pub fn setting(&self) -> (&str, &str) {
        ("ASSENT_FAILURE_POINTS", self.0.path().to_str().unwrap())
    }

    pub fn arm(&self, point: &str, signal: Signal) {
        std::fs::write(self.0.path().join(format!("{point}.{signal}")), "").unwrap();
    }

    /// False if a process got there first.
    pub fn disarm(&self, point: &str, signal: Signal) -> bool {
        std::fs::remove_file(self.0.path().join(format!("{point}.{signal}"))).is_ok()
    }

    /// The id of the process that has come to the armed point, once.
    pub fn struck(&self) -> Option<u32> {
        std::fs::read_dir(self.0.path()).unwrap().find_map(|file| {
            let file = file.unwrap();
            let id = file.file_name().to_str()?.strip_prefix("struck-")?.parse().unwrap();
            std::fs::remove_file(file.path()).unwrap();
            Some(id)
        })
    }
}
