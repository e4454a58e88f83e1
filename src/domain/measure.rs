//! What the checks of `governance.yaml` measure, beside their findings.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::diff::{FLOAT_TOLERANCE, WITHHELD};
use super::governance::ConsumerKind;
use super::{DateTime, words};
use crate::compiler::Name;

/// One value, as text, in the released version and in the proposed one. Null is NULL or absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Shift {
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Shift {
    /// How far it moves, as a share of what it was. Infinite where that has no meaning.
    pub fn size(&self) -> f64 {
        let (Some(before), Some(after)) = (&self.before, &self.after) else {
            return if self.before == self.after { 0.0 } else { f64::INFINITY };
        };
        // A decimal is exact, like money, unless it has the long tail that a float or a division leaves.
        let is_inexact = |text: &str| {
            text.contains(['e', 'E'])
                || text.split_once('.').is_some_and(|(_, tail)| tail.len() > 6)
        };
        match self.numbers() {
            _ if before == after => 0.0,
            Some((old, new)) if old == new => 0.0,
            Some((old, new)) => match ((new - old) / old).abs() {
                share if share <= FLOAT_TOLERANCE && (is_inexact(before) || is_inexact(after)) => {
                    0.0
                }
                share => share,
            },
            // JSON puts a `T` in a timestamp, where people put a space.
            None if before.replacen('T', " ", 1) == after.replacen('T', " ", 1)
                && before.starts_with(char::is_numeric) =>
            {
                0.0
            }
            None => f64::INFINITY,
        }
    }

    /// Allows for the rounding in [`size`](Self::size), so that exactly the tolerance is within it.
    pub fn exceeds(&self, tolerance: f64) -> bool {
        self.size() > tolerance * (1.0 + 1e-9)
    }

    fn numbers(&self) -> Option<(f64, f64)> {
        let number =
            |text: &Option<String>| text.as_ref()?.parse().ok().filter(|it: &f64| it.is_finite());
        number(&self.before).zip(number(&self.after))
    }

    /// `+2.5%`, or nothing where it is no share.
    pub fn share(&self) -> String {
        match self.numbers().filter(|_| self.size().is_normal()) {
            Some((old, new)) => {
                format!("{}{}", if new < old { "-" } else { "+" }, words::percent(self.size()))
            }
            None => String::new(),
        }
    }

    pub fn redact(&mut self) {
        *self = Self { before: Some(WITHHELD.into()), after: Some(WITHHELD.into()) };
    }
}

/// "falls by 8.2%, from 100 to 91.8".
impl fmt::Display for Shift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] =
            [&self.before, &self.after].map(|value| words::value(value.as_deref()));
        match self.numbers().filter(|_| self.size().is_normal()) {
            _ if self.size() == 0.0 => write!(f, "stays at {after}"),
            Some((old, new)) => {
                let verb = if new < old { "falls" } else { "rises" };
                write!(f, "{verb} by {}, from {before} to {after}", words::percent(self.size()))
            }
            None => write!(f, "goes from {before} to {after}"),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MetricResult {
    pub name: String,
    pub model: Name,
    pub owners: BTreeSet<String>,
    /// The query that gives it. A new metric has none before, and a removed one none after.
    pub definition: Shift,
    /// Null where it could not be measured.
    pub total: Option<Shift>,
    /// Whether sources have drifted under it. `before` is then the released code's on today's sources.
    pub drifted: bool,
    /// Where they have: from what is served today to what the release would serve.
    pub served: Option<Shift>,
    /// Whether a forward-only change will move it from the next run on.
    pub moves_later: bool,
    pub tolerance: Option<f64>,
    pub by: Vec<Breakdown>,
    /// Whether only a steward sees its values.
    pub restricted: bool,
}

/// A metric for each value of one dimension.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Breakdown {
    pub dimension: String,
    /// How many values the dimension has, and for how many of them the metric moves.
    pub count: u64,
    pub moved: u64,
    /// Those that move most.
    pub segments: Vec<Segment>,
    /// Whether only a steward sees the segments.
    pub restricted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Segment {
    pub value: Option<String>,
    #[serde(flatten)]
    pub shift: Shift,
}

impl MetricResult {
    /// As far as it was measured, in total or in any segment.
    pub fn moves(&self) -> bool {
        self.total.as_ref().is_some_and(|total| total.exceeds(0.0))
            || self.by.iter().any(|by| by.moved > 0)
    }

    pub fn redact(&mut self) {
        self.total
            .iter_mut()
            .chain(&mut self.served)
            .filter(|_| self.restricted)
            .for_each(Shift::redact);
        self.by.iter_mut().filter(|by| by.restricted).for_each(|by| by.segments.clear());
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ContractResult {
    pub product: String,
    pub file: String,
    pub version: Shift,
    /// How many of its terms hold on the candidate.
    pub held: u64,
    pub broken: Vec<String>,
    /// What it states and no query can measure.
    pub unchecked: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Freshness {
    pub product: String,
    pub model: Name,
    pub promised_seconds: u64,
    /// How far its data reaches once it is released. Null if it has none.
    pub through: Option<DateTime>,
    pub kept: bool,
}

/// How many of a model's rows the members of a role see.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PolicyResult {
    pub model: Name,
    pub role: String,
    pub policies: BTreeSet<String>,
    /// Null where the model does not exist.
    pub before: Option<Visible>,
    pub after: Option<Visible>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Visible {
    pub rows: u64,
    pub of: u64,
}

impl fmt::Display for Visible {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", words::number(self.rows), words::count(self.of, "row"))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ConsumerImpact {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ConsumerKind,
    pub owners: BTreeSet<String>,
    /// The models through which the change can reach it.
    pub reached: Vec<Name>,
    /// Those in which what it reads does move. With none, its owners are only told.
    pub moved: Vec<Name>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shift(before: &str, after: &str) -> Shift {
        let [before, after] =
            [before, after].map(|text| (!text.is_empty()).then(|| text.to_owned()));
        Shift { before, after }
    }

    #[test]
    fn a_shift_reads_as_a_sentence() {
        for (before, after, said) in [
            ("201462.40", "184944.00", "falls by 8.2%, from 201,462.40 to 184,944.00"),
            ("-100", "-50", "rises by 50%, from -100 to -50"),
            ("1.0", "1.00", "stays at 1.00"),
            ("0.30000000000000004", "0.3", "stays at 0.3"),
            (
                "1000000000000.00",
                "1000000000000.01",
                "rises by under 0.01%, from 1,000,000,000,000.00 to 1,000,000,000,000.01",
            ),
            ("0", "5", "goes from 0 to 5"),
            ("5", "", "goes from 5 to NULL"),
            ("NaN", "NaN", "stays at NaN"),
        ] {
            assert_eq!(shift(before, after).to_string(), said);
        }
    }

    #[test]
    fn exactly_the_tolerance_is_within_it() {
        assert!(!shift("1.00", "1.01").exceeds(0.01));
        assert!(shift("100.00", "101.01").exceeds(0.01));
    }
}
