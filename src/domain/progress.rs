//! How far a plan's work has come.

use std::fmt;
use std::time::Duration;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::words;

/// Is told of the work as it goes.
pub trait Steps: Sync {
    /// `total` counts models, and is 0 for a step that has no parts.
    fn begin(&self, step: &str, total: usize);

    /// One more model is done.
    fn advance(&self);
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    /// What is being done, in words.
    pub step: String,
    pub done: u64,
    pub total: u64,
    /// Of this step, going by its pace so far.
    pub seconds_left: Option<u64>,
}

impl Progress {
    pub fn of(step: &str, done: u64, total: u64, elapsed: Duration) -> Self {
        // The first moments say little about the rest.
        let has_pace = done > 0 && done < total && elapsed >= Duration::from_secs(1);
        let left = || (elapsed.as_secs_f64() * (total - done) as f64 / done as f64).ceil() as u64;
        Self { step: step.into(), done, total, seconds_left: has_pace.then(left) }
    }
}

/// "building: 120 of 800 models, about 25 seconds left".
impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { step, done, total, seconds_left } = self;
        f.write_str(step)?;
        if *total > 0 {
            write!(f, ": {} of {}", words::number(*done), words::count(*total, "model"))?;
        }
        match *seconds_left {
            None => Ok(()),
            Some(seconds @ ..120) => write!(f, ", about {} left", words::count(seconds, "second")),
            Some(seconds) => {
                write!(f, ", about {} left", words::age(TimeDelta::seconds(seconds as i64)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_the_pace_once_there_is_one() {
        let said = |done, total, millis| {
            Progress::of("building", done, total, Duration::from_millis(millis)).to_string()
        };
        assert_eq!(said(0, 0, 5000), "building");
        assert_eq!(said(0, 1, 5000), "building: 0 of 1 model");
        assert_eq!(said(3, 8, 200), "building: 3 of 8 models");
        assert_eq!(said(2, 8, 5000), "building: 2 of 8 models, about 15 seconds left");
        assert_eq!(said(1, 1001, 3000), "building: 1 of 1,001 models, about 50 minutes left");
    }
}
