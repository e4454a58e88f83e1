//! Time, cut into half-open intervals that are aligned to UTC.

use chrono::{Datelike as _, Months, NaiveDate, NaiveTime};

use super::DateTime;
use crate::compiler::schedule::IntervalUnit;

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
