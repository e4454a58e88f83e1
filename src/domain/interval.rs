//! Time, cut into half-open intervals that are aligned to UTC.

use std::fmt;

use chrono::{Datelike as _, Months, NaiveDate, NaiveTime, TimeDelta};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::DateTime;
use crate::compiler::schedule::IntervalUnit;

/// From `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Interval {
    pub start: DateTime,
    pub end: DateTime,
}

impl Interval {
    /// The years 1 to 9998, which every warehouse can write down.
    pub const ALL: Self = Self {
        start: DateTime::from_timestamp(-62_135_596_800, 0).expect("in range"),
        end: DateTime::from_timestamp(253_370_764_800, 0).expect("in range"),
    };

    /// An absent bound is no bound.
    pub fn between(start: Option<DateTime>, end: Option<DateTime>) -> Self {
        Self { start: start.unwrap_or(Self::ALL.start), end: end.unwrap_or(Self::ALL.end) }
            .within(Self::ALL)
    }

    /// The one interval that ends at `end`.
    pub fn ending(unit: IntervalUnit, end: DateTime) -> Self {
        Self { start: step(unit, end, -1), end }
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub fn within(self, bounds: Self) -> Self {
        Self { start: self.start.max(bounds.start), end: self.end.min(bounds.end) }
    }

    /// The least that covers both.
    pub fn hull(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// Grown to whole intervals.
    pub fn widened(self, unit: IntervalUnit) -> Self {
        let end = floor(unit, self.end);
        Self {
            start: floor(unit, self.start),
            end: if end < self.end { step(unit, end, 1) } else { end },
        }
    }

    /// Its last microsecond.
    pub fn last(self) -> DateTime {
        self.end - TimeDelta::microseconds(1)
    }

    /// In pieces of at most `size` intervals.
    pub fn split(self, unit: IntervalUnit, size: Option<u32>) -> impl Iterator<Item = Self> {
        let size = size.and_then(|size| i32::try_from(size).ok()).unwrap_or(i32::MAX);
        let from = move |start| {
            Some(Self { start, end: step(unit, start, size).min(self.end) })
                .filter(|i| !i.is_empty())
        };
        std::iter::successors(from(self.start), move |piece| from(piece.end))
    }
}

/// Whole days read as people say them, with both ends included.
impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, last) = (self.start.date_naive(), self.last().date_naive());
        match self.widened(IntervalUnit::Day) == *self {
            true if first == last => write!(f, "{first}"),
            true => write!(f, "{first} to {last}"),
            false => write!(f, "{} until {}", self.start.format("%F %R"), self.end.format("%F %R")),
        }
    }
}

/// A set of instants: intervals in order, none empty and no two touching.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Interval>")]
pub struct Intervals(Vec<Interval>);

impl Intervals {
    pub fn iter(&self) -> impl Iterator<Item = Interval> + '_ {
        self.0.iter().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// From its first instant to its last.
    pub fn hull(&self) -> Option<Interval> {
        self.iter().reduce(Interval::hull)
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.iter().chain(other.iter()).collect()
    }

    pub fn minus(&self, other: &Self) -> Self {
        let starts = [Interval::ALL.start].into_iter().chain(other.iter().map(|taken| taken.end));
        let ends = other.iter().map(|taken| taken.start).chain([Interval::ALL.end]);
        let gaps = starts.zip(ends).map(|(start, end)| Interval { start, end });
        gaps.flat_map(|gap| self.iter().map(move |own| own.within(gap))).collect()
    }

    pub fn within(&self, bounds: Interval) -> Self {
        self.iter().map(|own| own.within(bounds)).collect()
    }
}

impl FromIterator<Interval> for Intervals {
    fn from_iter<I: IntoIterator<Item = Interval>>(intervals: I) -> Self {
        let mut sorted: Vec<_> =
            intervals.into_iter().filter(|interval| !interval.is_empty()).collect();
        sorted.sort_by_key(|interval| interval.start);
        sorted.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                *kept = kept.hull(*next);
            }
            touches
        });
        Self(sorted)
    }
}

impl From<Vec<Interval>> for Intervals {
    fn from(intervals: Vec<Interval>) -> Self {
        intervals.into_iter().collect()
    }
}

impl From<Interval> for Intervals {
    fn from(interval: Interval) -> Self {
        [interval].into_iter().collect()
    }
}

/// The start of the interval that holds `time`.
pub fn floor(unit: IntervalUnit, time: DateTime) -> DateTime {
    let first_of = |month| {
        NaiveDate::from_ymd_opt(time.year(), month, 1)
            .map(|day| day.and_time(NaiveTime::MIN).and_utc())
    };
    match unit {
        IntervalUnit::Year => first_of(1),
        IntervalUnit::Month => first_of(time.month()),
        _ => {
            let (seconds, length) = (time.timestamp(), unit.shortest().num_seconds());
            DateTime::from_timestamp(seconds - seconds.rem_euclid(length), 0)
        }
    }
    .unwrap_or(time)
}

/// `count` intervals on from `time`, or back from it.
pub fn step(unit: IntervalUnit, time: DateTime, count: i32) -> DateTime {
    let months = |each: u32| {
        let months = Months::new(count.unsigned_abs().saturating_mul(each));
        if count < 0 { time.checked_sub_months(months) } else { time.checked_add_months(months) }
    };
    match unit {
        IntervalUnit::Year => months(12),
        IntervalUnit::Month => months(1),
        _ => unit.shortest().checked_mul(count).and_then(|length| time.checked_add_signed(length)),
    }
    .unwrap_or(if count < 0 { DateTime::MIN_UTC } else { DateTime::MAX_UTC })
}

/// `count` intervals back from `time`.
pub fn back(unit: IntervalUnit, time: DateTime, count: u32) -> DateTime {
    step(unit, time, -i32::try_from(count).unwrap_or(i32::MAX))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::rngs::StdRng;
    use rand::{RngExt as _, SeedableRng as _};

    use super::*;

    fn between(start: &str, end: &str) -> Interval {
        let [start, end] = [start, end].map(|time| format!("{time}:00:00Z").parse().unwrap());
        Interval { start, end }
    }

    #[test]
    fn sets_of_intervals_behave_like_sets_of_seconds() {
        let mut random = StdRng::seed_from_u64(1);
        let mut any = || -> Intervals {
            let mut time = || DateTime::from_timestamp(random.random_range(0..30), 0).unwrap();
            (0..4).map(|_| Interval { start: time(), end: time() }).collect()
        };
        let seconds = |set: &Intervals| -> BTreeSet<i64> {
            set.iter().flat_map(|i| i.start.timestamp()..i.end.timestamp()).collect()
        };
        for _ in 0..500 {
            let (a, b) = (any(), any());
            assert_eq!(seconds(&a.plus(&b)), &seconds(&a) | &seconds(&b));
            assert_eq!(seconds(&a.minus(&b)), &seconds(&a) - &seconds(&b));
            assert!(a.plus(&b).0.windows(2).all(|pair| pair[0].end < pair[1].start));
        }
    }

    #[test]
    fn months_are_as_long_as_the_calendar_makes_them() {
        let widened = between("2024-01-31T12", "2024-03-01T01").widened(IntervalUnit::Month);
        let pieces: Vec<_> =
            widened.split(IntervalUnit::Month, Some(2)).map(|piece| piece.to_string()).collect();
        assert_eq!(pieces, ["2024-01-01 to 2024-02-29", "2024-03-01 to 2024-03-31"]);
        assert_eq!(widened.split(IntervalUnit::Day, None).collect::<Vec<_>>(), [widened]);
    }
}
