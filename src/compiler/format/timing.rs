//! Reads the header's properties of time.

use std::str::FromStr;

use chrono::DateTime;
use chrono_tz::{TZ_VARIANTS, Tz};

use super::header::Header;
use crate::compiler::schedule::{Cron, IntervalUnit, Moment};
use crate::compiler::text::Text;
use crate::compiler::{Diagnostic, Schedule};

pub fn schedule(header: &Header) -> Schedule {
    let default = Schedule::default();
    let cron: Cron = header.get("cron", parse).unwrap_or(default.cron);
    let allow_partials = header.flag("allow_partials", false);
    let unit = header.get("interval_unit", |value| match value.choice(&IntervalUnit::ALL)? {
        unit if unit > cron.unit && !allow_partials => Err(value
            .error("an interval is longer than the time between the cron's ticks")
            .hint("use a shorter unit, or set `allow_partials true`")),
        unit => Ok(unit),
    });
    let start = header.get("start", parse::<Moment>);
    let end = header.get("end", |value| {
        let end: Moment = parse(value)?;
        let is_fixed = |moment| matches!(moment, Moment::Day(_) | Moment::Instant(_));
        let now = DateTime::UNIX_EPOCH;
        match start {
            None if !header.values.contains_key("start") => {
                Err(value.error("`end` needs a `start`"))
            }
            Some(start)
                if is_fixed(start) && is_fixed(end) && end.as_end(now) <= start.as_start(now) =>
            {
                Err(value.error("`end` is not after `start`"))
            }
            _ => Ok(end),
        }
    });
    let zone = header.get("cron_tz", zone).unwrap_or(default.zone);
    Schedule { unit: unit.unwrap_or(cron.unit), cron, zone, start, end, allow_partials }
}

pub fn parse<T: FromStr<Err = String>>(value: &Text) -> Result<T, Diagnostic> {
    value.string()?.parse().map_err(|message: String| value.error(message))
}

fn zone(value: &Text) -> Result<Tz, Diagnostic> {
    let name = value.string()?;
    TZ_VARIANTS.into_iter().find(|zone| zone.name().eq_ignore_ascii_case(&name)).ok_or_else(|| {
        let known = TZ_VARIANTS.iter().map(|zone| zone.name());
        value.error(format!("unknown time zone `{name}`")).suggest(&name, known)
    })
}
