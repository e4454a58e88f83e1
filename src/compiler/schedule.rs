//! When a model is due, and the range of time that it covers.

use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use chrono::{
    DateTime, Days, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike, Utc,
};
use chrono_tz::Tz;
use croner::parser::{CronParser, Seconds, Year};

use super::format::spelling;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    pub cron: Cron,
    /// Moves the ticks. Intervals stay aligned to UTC.
    pub zone: Tz,
    pub unit: IntervalUnit,
    pub start: Option<Moment>,
    pub end: Option<Moment>,
    pub allow_partials: bool,
}

impl Schedule {
    /// The latest cron tick at or before `now`.
    pub fn last_tick(&self, now: DateTime<Utc>) -> DateTime<Utc> {
        self.cron.last_tick(now, self.zone)
    }
}

impl Default for Schedule {
    fn default() -> Self {
        static DAILY: LazyLock<Cron> = LazyLock::new(|| "@daily".parse().expect("a valid cron"));
        let (cron, unit) = (DAILY.clone(), IntervalUnit::Day);
        Self { cron, zone: Tz::UTC, unit, start: None, end: None, allow_partials: false }
    }
}

/// A cron expression of five fields that does tick.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cron {
    pattern: Arc<croner::Cron>,
    /// The largest unit that fits between any two ticks.
    pub unit: IntervalUnit,
}

impl Cron {
    /// The latest tick at or before `now`. Before the first there ever was, the start of time.
    pub fn last_tick(&self, now: DateTime<Utc>, zone: Tz) -> DateTime<Utc> {
        let now = now.with_nanosecond(0).unwrap_or(now).with_timezone(&zone);
        let tick = self.pattern.find_previous_occurrence(&now, true);
        tick.map_or(DateTime::<Utc>::MIN_UTC, |tick| tick.to_utc())
    }

    /// The first tick after `now`.
    pub fn next_tick(&self, now: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
        let now = now.with_nanosecond(0).unwrap_or(now).with_timezone(&zone);
        self.pattern.find_next_occurrence(&now, false).ok().map(|tick| tick.to_utc())
    }

    pub fn as_str(&self) -> &str {
        self.pattern.as_str()
    }
}

impl FromStr for Cron {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        /// Enough ticks to pass through the minutes and the hours of any usual pattern.
        const SAMPLES: usize = 26;
        let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
        let pattern =
            parser.sloppy_ranges(true).build().parse(&text.replace("@midnight", "@daily"));
        let pattern =
            pattern.map_err(|error| format!("`{text}` is not a cron expression: {error}"))?;
        let unit = match text {
            "@daily" => IntervalUnit::Day,
            "@hourly" => IntervalUnit::Hour,
            _ => {
                // The search for a tick ends only at the library's last year, so it starts near that.
                let from =
                    NaiveDate::from_yo_opt(croner::YEAR_UPPER_LIMIT - 90, 1).unwrap_or_default();
                let from = from.and_time(NaiveTime::MIN).and_utc();
                let ticks: Vec<_> = pattern.iter_after(from).take(SAMPLES).collect();
                let gap = ticks.windows(2).map(|pair| pair[1] - pair[0]).min();
                let gap = gap.ok_or_else(|| format!("the cron `{text}` never ticks"))?;
                let mut units = IntervalUnit::ALL.into_iter().map(|(_, unit)| unit);
                units.find(|unit| unit.shortest() <= gap).ok_or_else(|| {
                    format!("the cron `{text}` ticks more often than every five minutes")
                })?
            }
        };
        Ok(Self { pattern: Arc::new(pattern), unit })
    }
}

/// In order of length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum IntervalUnit {
    FiveMinute,
    QuarterHour,
    HalfHour,
    Hour,
    Day,
    Month,
    Year,
}

impl IntervalUnit {
    /// By their names in a header, longest first.
    pub const ALL: [(&str, Self); 7] = [
        ("year", Self::Year),
        ("month", Self::Month),
        ("day", Self::Day),
        ("hour", Self::Hour),
        ("half_hour", Self::HalfHour),
        ("quarter_hour", Self::QuarterHour),
        ("five_minute", Self::FiveMinute),
    ];

    /// The least that one interval lasts.
    pub fn shortest(self) -> TimeDelta {
        match self {
            Self::FiveMinute => TimeDelta::minutes(5),
            Self::QuarterHour => TimeDelta::minutes(15),
            Self::HalfHour => TimeDelta::minutes(30),
            Self::Hour => TimeDelta::hours(1),
            Self::Day => TimeDelta::days(1),
            Self::Month => TimeDelta::days(28),
            Self::Year => TimeDelta::days(365),
        }
    }
}

/// A time as people write it: `2024-01-31`, `2024-01-31 12:00`, `yesterday`, `2 weeks ago`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Day(NaiveDate),
    Instant(DateTime<Utc>),
    /// Counted from today's midnight, like `MonthsAgo`.
    DaysAgo(u32),
    MonthsAgo(u32),
    /// Counted from the current minute.
    MinutesAgo(u32),
}

impl Moment {
    pub fn as_start(self, now: DateTime<Utc>) -> DateTime<Utc> {
        let today = now.date_naive();
        let midnight = |day: NaiveDate| day.and_time(NaiveTime::MIN).and_utc();
        match self {
            Self::Day(day) => Some(midnight(day)),
            Self::Instant(time) => Some(time),
            Self::DaysAgo(days) => today.checked_sub_days(Days::new(days.into())).map(midnight),
            Self::MonthsAgo(months) => today.checked_sub_months(Months::new(months)).map(midnight),
            Self::MinutesAgo(minutes) => DateTime::from_timestamp(
                (now.timestamp().div_euclid(60) - i64::from(minutes)) * 60,
                0,
            ),
        }
        .unwrap_or(DateTime::<Utc>::MIN_UTC)
    }

    /// The first time that is left out: an end given as a date includes that day.
    pub fn as_end(self, now: DateTime<Utc>) -> DateTime<Utc> {
        let start = self.as_start(now);
        match self {
            Self::Day(_) => start.checked_add_days(Days::new(1)).unwrap_or(start),
            _ => start,
        }
    }

    fn relative(text: &str) -> Option<Self> {
        let words: Vec<_> = text.split_whitespace().collect();
        let (count, unit) = match words.as_slice() {
            ["now"] => (0, "minute"),
            ["today"] => (0, "day"),
            ["yesterday"] => (1, "day"),
            ["a" | "an" | "one", unit, "ago"] | ["last", unit] => (1, *unit),
            [count, unit, "ago"] => (count.parse::<u16>().ok()?.into(), *unit),
            _ => return None,
        };
        Some(match unit.trim_end_matches('s') {
            "minute" => Self::MinutesAgo(count),
            "hour" => Self::MinutesAgo(count * 60),
            "day" => Self::DaysAgo(count),
            "week" => Self::DaysAgo(count * 7),
            "month" => Self::MonthsAgo(count),
            "year" => Self::MonthsAgo(count * 12),
            _ => return None,
        })
    }

    fn absolute(text: &str) -> Option<Self> {
        let is_epoch = text.bytes().all(|b| b.is_ascii_digit());
        if is_epoch {
            let millis = text.parse().ok().filter(|millis| *millis == 0 || *millis > 99_999_999)?;
            return DateTime::from_timestamp_millis(millis).map(Self::Instant);
        }
        let text = text.trim_end_matches(" UTC").replacen('T', " ", 1);
        ["%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M"]
            .into_iter()
            .find_map(|form| {
                let zoned = DateTime::parse_from_str(&text, &format!("{form}%#z"))
                    .map(|time| time.to_utc());
                zoned
                    .or_else(|_| {
                        NaiveDateTime::parse_from_str(&text, form).map(|time| time.and_utc())
                    })
                    .ok()
            })
            .map(Self::Instant)
    }
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let day = spelling::day(text.trim())?.map(Self::Day);
        day.or_else(|| Self::absolute(text.trim()))
            .or_else(|| Self::relative(&text.to_lowercase()))
            .ok_or_else(|| {
                format!(
                    "`{text}` is not a time like '2024-01-31', '2024-01-31 12:00' or '2 weeks ago'"
                )
            })
    }
}

/// A length of time as people write it: `26h`, `90 minutes`, `1.5 days`.
pub fn duration(text: &str) -> Result<std::time::Duration, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let length = match &*unit.trim().to_lowercase() {
        "s" | "sec" | "second" | "seconds" => Some(1.0),
        "m" | "min" | "minute" | "minutes" => Some(60.0),
        "h" | "hr" | "hour" | "hours" => Some(3600.0),
        "d" | "day" | "days" => Some(86_400.0),
        "w" | "week" | "weeks" => Some(7.0 * 86_400.0),
        "mo" | "month" | "months" => Some(31.0 * 86_400.0),
        "y" | "yr" | "year" | "years" => Some(366.0 * 86_400.0),
        _ => None,
    };
    let seconds = number.trim().parse::<f64>().ok().zip(length).map(|(count, each)| count * each);
    let seconds = seconds.filter(|seconds| (1.0..1e11).contains(seconds));
    let invalid = || format!("`{text}` is not a length of time like `26h` or `2 days`");
    seconds.map(|seconds| std::time::Duration::from_secs(seconds as u64)).ok_or_else(invalid)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time(text: &str) -> DateTime<Utc> {
        text.parse().unwrap()
    }

    #[test]
    fn the_last_tick_may_be_now_and_follows_the_zone() {
        let daily = Schedule::default();
        assert_eq!(daily.last_tick(time("2024-01-05T00:00:00.5Z")), time("2024-01-05T00:00:00Z"));
        assert_eq!(daily.last_tick(time("2024-01-04T23:59:59Z")), time("2024-01-04T00:00:00Z"));
        let berlin = Schedule { zone: Tz::Europe__Berlin, ..daily };
        assert_eq!(berlin.last_tick(time("2024-03-31T12:00:00Z")), time("2024-03-30T23:00:00Z"));
        assert_eq!(berlin.last_tick(time("2024-04-01T12:00:00Z")), time("2024-03-31T22:00:00Z"));
    }

    #[test]
    fn the_unit_fits_the_shortest_gap() {
        let unit = |cron: &str| cron.parse::<Cron>().map(|cron| cron.unit);
        assert_eq!(unit("@weekly"), Ok(IntervalUnit::Day));
        assert_eq!(unit("@monthly"), Ok(IntervalUnit::Month));
        assert_eq!(unit("0,20 9 * * MON-FRI"), Ok(IntervalUnit::QuarterHour));
        for cron in ["* * * * *", "0 0 30 2 *", "daily", ""] {
            assert!(unit(cron).is_err(), "{cron}");
        }
    }

    #[test]
    fn only_an_end_given_as_a_date_includes_its_day() {
        let end = |text: &str| text.parse::<Moment>().unwrap().as_end(time("2024-03-10T08:30:15Z"));
        for day in
            ["2024-01-31", "20240131", "Jan 31 2024", "2024-02-01 01:00:00+01:00", "1706745600000"]
        {
            assert_eq!(end(day), time("2024-02-01T00:00:00Z"), "{day}");
        }
        assert_eq!(end("31.01.2024"), end("1/31/2024"));
        for doubtful in ["01/02/2024", "01/02/24", "24-01-31 12:00"] {
            assert!(doubtful.parse::<Moment>().is_err(), "{doubtful}");
        }
        assert_eq!(end("1 week ago"), time("2024-03-03T00:00:00Z"));
        assert_eq!(end("2 hours ago"), time("2024-03-10T06:30:00Z"));
    }
}
